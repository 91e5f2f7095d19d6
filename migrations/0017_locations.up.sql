-- The locations that have been given a use. Any other is for picking.
CREATE TABLE locations (
    warehouse_id integer NOT NULL,
    version      bigint NOT NULL,
    changed_at   timestamptz NOT NULL,
    key          text COLLATE "C" NOT NULL,
    name         text NOT NULL,
    use          text NOT NULL,
    reason       text NOT NULL,
    changed_by   text NOT NULL,
    PRIMARY KEY (warehouse_id, key)
);

ALTER TABLE batches
    ADD COLUMN location_key text COLLATE "C" NOT NULL DEFAULT '', -- the step in locations.go fills it in
    ADD COLUMN location_use text COLLATE "C" NOT NULL DEFAULT ''; -- empty for picking, which thus sorts first
DROP INDEX batches_fefo;

ALTER TABLE ledger ADD COLUMN reason_code text;
