-- An offline sale's entries get the time at which it took place.
UPDATE ledger l SET sold_at = a.sold_at FROM allocations a
    WHERE a.sold_at IS NOT NULL AND l.kind = 'sale' AND l.reference_id = a.id AND l.warehouse_id = a.warehouse_id;

DROP TABLE former_allocations;
DROP TABLE moved_orders;
