-- Append-only. The note of one adjustment to many batches. Their ledger entries have its id as their reference.
CREATE TABLE clearings (
    id           bigint NOT NULL,
    warehouse_id integer NOT NULL,
    head         text NOT NULL, -- an allocation.ClearingHead, as JSON
    document     text NOT NULL, -- the whole allocation.Clearing
    PRIMARY KEY (id, warehouse_id)
);
