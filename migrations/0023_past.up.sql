-- Append-only. The head of a delivery. Its lines are the first ledger entries of its batches.
CREATE TABLE receipts (
    id               bigint NOT NULL,
    at               timestamptz NOT NULL,
    warehouse_id     integer NOT NULL,
    actor            text NOT NULL,
    supplier         text NOT NULL DEFAULT '',
    supplier_key     text COLLATE "C" NOT NULL DEFAULT '',
    supplier_ref     text NOT NULL,
    supplier_ref_key text COLLATE "C" NOT NULL DEFAULT '', -- the step in receipts.go fills it in
    batch_ids        bigint[] NOT NULL, -- in line order
    PRIMARY KEY (id, warehouse_id)
);

-- An import's entries are of the same kind, but their reason is not their batch's reference.
INSERT INTO receipts (id, at, warehouse_id, actor, supplier_ref, batch_ids)
SELECT l.reference_id, min(l.at), l.warehouse_id, min(l.actor), min(l.reason), array_agg(b.id ORDER BY b.id)
FROM ledger l JOIN batches b ON b.id = l.batch_id AND b.warehouse_id = l.warehouse_id
WHERE l.kind = 'receipt' AND l.reference_id <> 0 AND l.reason = b.supplier_ref
GROUP BY l.warehouse_id, l.reference_id;

CREATE INDEX receipts_supplier ON receipts (supplier_key, id);
CREATE INDEX receipts_supplier_ref ON receipts (supplier_ref_key, id);
CREATE INDEX receipts_time ON receipts (at);

-- Append-only. The record of a mock recall.
CREATE TABLE drills (
    id       bigint PRIMARY KEY,
    sku      text COLLATE "C" NOT NULL,
    reach    text[], -- the warehouses that were open to whoever ran it; null for all
    head     text NOT NULL, -- a query.DrillHead, as JSON
    document text NOT NULL  -- the whole query.Drill
);

-- Its trace as it was then, in parts of equal length.
CREATE TABLE drill_traces (
    drill_id bigint NOT NULL REFERENCES drills,
    part     integer NOT NULL,
    items    text NOT NULL, -- JSON
    PRIMARY KEY (drill_id, part)
);

-- Says which stretches of the ledger can have what a search wants, and gives no entry a row of its own.
-- The id is an expression, so that the planner cannot take the primary key instead.
CREATE INDEX ledger_stretches ON ledger USING brin (
    (id + 0),
    at,
    lower(actor COLLATE "C") text_bloom_ops (n_distinct_per_range = 200, false_positive_rate = 0.005),
    kind text_bloom_ops (n_distinct_per_range = 16, false_positive_rate = 0.001),
    warehouse_id int4_bloom_ops (n_distinct_per_range = 100)
) WITH (pages_per_range = 64, autosummarize = on);
