-- What the books must remember when they and the packs may differ. The step in labels.go fills it in for existing stock.

-- A table without a key takes no updates or deletes while a publication covers it.
ALTER TABLE catalogue REPLICA IDENTITY FULL;
ALTER TABLE outbox REPLICA IDENTITY FULL;

ALTER TABLE batches
    ADD COLUMN split_from          bigint, -- the batch of its receipt line that was received; null for that one itself
    ADD COLUMN former_labels       jsonb,  -- what corrections replaced; null for none
    ADD COLUMN catches             jsonb,  -- every recall that caught it, why, and when it was freed; null for none
    -- Units that counts did not find, by bucket. They go back to it if a later count does.
    ADD COLUMN counted_out_sellable numeric NOT NULL DEFAULT 0,
    ADD COLUMN counted_out_frozen  numeric NOT NULL DEFAULT 0,
    ADD COLUMN counted_out_damaged numeric NOT NULL DEFAULT 0;
CREATE INDEX batches_corrected ON batches (sku) WHERE former_labels IS NOT NULL;
CREATE INDEX batches_caught ON batches (sku) WHERE catches IS NOT NULL;

-- The recalls that await a shelf check here, or did when they were lifted; null for none.
ALTER TABLE shelves ADD COLUMN unchecked_recalls bigint[];

-- When the goods left, for a sale that was booked later; otherwise null.
ALTER TABLE ledger ADD COLUMN sold_at timestamptz;
-- Where the batch was, for a move of all of it; otherwise null.
ALTER TABLE ledger ADD COLUMN moved_from text;

ALTER TABLE discrepancies
    ADD COLUMN expires_on date NOT NULL DEFAULT 'infinity',
    ADD COLUMN serial     text NOT NULL DEFAULT '',
    ADD COLUMN detail     text NOT NULL DEFAULT '';

CREATE INDEX recalls_reference ON recalls ((document->>'reference'));

-- Append-only. A sale of a pack whose scanned label differs from that of the batch which the books gave it.
CREATE TABLE scanned_labels (
    id                      bigint NOT NULL,
    batch_id                bigint NOT NULL,
    allocation_id           bigint NOT NULL,
    sold_at                 timestamptz NOT NULL,
    allocation_warehouse_id integer NOT NULL,
    warehouse_id            integer NOT NULL,
    expires_on              date NOT NULL, -- infinity when the scan had no date
    sku                     text COLLATE "C" NOT NULL,
    lot                     text NOT NULL,
    quantity                numeric NOT NULL,
    stood_in_for            text COLLATE "C", -- the lot's key, where the batch is of another lot
    PRIMARY KEY (id, warehouse_id)
);
CREATE INDEX scanned_labels_sku ON scanned_labels (sku, warehouse_id, stood_in_for);

-- Append-only. When a batch was counted, whether or not that changed it.
CREATE TABLE counts (
    batch_id     bigint NOT NULL,
    count_id     bigint NOT NULL, -- shared by the batches of one file
    counted_at   timestamptz NOT NULL,
    warehouse_id integer NOT NULL,
    sku          text COLLATE "C" NOT NULL,
    PRIMARY KEY (batch_id, count_id, warehouse_id)
);
CREATE INDEX counts_shelf ON counts (sku, warehouse_id, counted_at);
