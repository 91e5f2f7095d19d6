-- What is held to be sent counts as on its way.
CREATE INDEX transfers_held ON transfers (to_warehouse_id) WHERE status = 'held';
-- For the overview. A sale leaves frozen_quantity as it is, so its update stays heap-only.
CREATE INDEX batches_frozen ON batches (warehouse_id) WHERE stocked AND frozen_quantity > 0;
