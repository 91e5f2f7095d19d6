CREATE INDEX batches_fefo ON batches (warehouse_id, sku, expires_on, location_use, received_at, id) WHERE stocked;
CREATE INDEX batches_location ON batches (warehouse_id, location_key, stocked, sku)
    WHERE location_key <> '' AND NOT deleted;
