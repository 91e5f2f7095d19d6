-- Append-only. Which batches were made of which.
CREATE TABLE repacks (
    id           bigint NOT NULL,
    warehouse_id integer NOT NULL,
    input_skus   text[] NOT NULL,
    output_skus  text[] NOT NULL,
    document     jsonb NOT NULL, -- an allocation.Repack
    PRIMARY KEY (id, warehouse_id)
);
CREATE INDEX repacks_input_skus ON repacks USING gin (input_skus) WITH (fastupdate = off);

-- A recall is among the terms of each product that its stock was repacked into.
ALTER TABLE recalls ADD repacked_skus jsonb
    GENERATED ALWAYS AS (nullif(jsonb_path_query_array(document, '$.repacked[*].sku'), '[]')) STORED;
CREATE INDEX recalls_repacked_skus ON recalls USING gin (repacked_skus) WITH (fastupdate = off);
