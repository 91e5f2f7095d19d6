-- An offline sale's entries get the time at which it took place.
UPDATE ledger l SET sold_at = a.sold_at FROM allocations a
    WHERE a.sold_at IS NOT NULL AND l.kind = 'sale' AND l.reference_id = a.id AND l.warehouse_id = a.warehouse_id;

-- A hold that was sold gets the time of that event. A sale that never was a hold is confirmed at version 1.
UPDATE allocations a SET confirmed_at = o.at FROM operations o
    WHERE o.event_type = 'allocation.confirmed' AND o.object_version > 1 AND o.warehouse_id = a.warehouse_id
    AND o.object_id = a.warehouse_id::text || '-' || a.id::text;

DROP TABLE former_allocations;
DROP TABLE moved_orders;
