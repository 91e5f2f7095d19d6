-- The products that a hold lacks, so that the sweeper can top it up when they come; null for none.
ALTER TABLE allocations ADD COLUMN short_skus text[];
CREATE INDEX allocations_short ON allocations (id) WHERE status = 'held' AND short_skus IS NOT NULL;
UPDATE allocations a SET short_skus = ARRAY(SELECT line->>'sku' FROM jsonb_array_elements(coalesce(o.data, o.reply)::jsonb->'lines') line WHERE line ? 'short')
    FROM operations o WHERE a.status = 'held' AND a.short AND o.id = a.event_id AND o.warehouse_id = a.warehouse_id;

-- An order's discrepancies are read from here, and not from its document.
CREATE INDEX discrepancies_allocation ON discrepancies (allocation_id);

ALTER TABLE accounts ADD COLUMN version bigint NOT NULL DEFAULT 1; -- of its role and warehouses
