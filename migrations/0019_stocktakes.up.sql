CREATE TABLE stocktakes (
    id           bigint NOT NULL,
    warehouse_id integer NOT NULL,
    status       text NOT NULL,
    document     jsonb NOT NULL, -- an allocation.Stocktake
    totals       jsonb,          -- the allocation.StocktakeTotals of one that is posted
    findings     bytea,          -- its allocation.StocktakeFindings, as JSON in gzip
    PRIMARY KEY (id, warehouse_id)
);
ALTER TABLE stocktakes ALTER findings SET STORAGE EXTERNAL;

-- Counters only add rows, so they never wait for each other. Only taken_back_by ever changes.
CREATE TABLE stocktake_lines (
    stocktake_id     bigint NOT NULL,
    id               bigint NOT NULL,
    counted_at       timestamptz NOT NULL,
    warehouse_id     integer NOT NULL,
    expires_on       date NOT NULL, -- infinity when undated
    recount          boolean NOT NULL,
    sku              text COLLATE "C" NOT NULL,
    lot              text NOT NULL,
    serial           text NOT NULL,
    gtin             text NOT NULL, -- within which the serial is unique
    location         text NOT NULL,
    quantity         numeric NOT NULL,
    frozen_quantity  numeric NOT NULL,
    damaged_quantity numeric NOT NULL,
    on_trolleys      numeric NOT NULL, -- picks leave no ledger entry, so this is noted at the time
    counted_by       text NOT NULL,
    taken_back_by    text NOT NULL DEFAULT '',
    PRIMARY KEY (stocktake_id, id, warehouse_id)
);
