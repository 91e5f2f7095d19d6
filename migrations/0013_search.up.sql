-- The name and SKU without case or accents. The step in search.go fills it in.
ALTER TABLE products ADD COLUMN search_key text COLLATE "C" NOT NULL DEFAULT '';

DROP INDEX allocations_order_ref;
CREATE INDEX allocations_order_ref ON allocations (lower(order_ref)) WHERE order_ref <> '';

CREATE INDEX batches_voided ON batches (sku) WHERE deleted;

-- Many products may have a lot of the same name, such as a date.
DROP INDEX batches_lot;
CREATE INDEX batches_lot ON batches (lot_key, sku) WHERE NOT deleted AND lot_key <> '';
