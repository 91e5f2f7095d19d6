-- Sums of the ledger, which package daybook makes anew if all three tables are emptied.

-- A warehouse's entries from before an instant are summed. Its first closing has nothing before it.
CREATE TABLE closings (
    until        timestamptz NOT NULL,
    warehouse_id integer NOT NULL,
    parts        timestamptz[] NOT NULL, -- the closings whose sums add up to all of those entries
    PRIMARY KEY (warehouse_id, until)
);

-- The entries since the closing before, or since the beginning for a closing that is its own only part.
CREATE TABLE product_sums (
    until          timestamptz NOT NULL,
    warehouse_id   integer NOT NULL,
    sender_id      integer NOT NULL, -- of units that went into or out of transit; otherwise 0
    destination_id integer NOT NULL,
    sku            text COLLATE "C" NOT NULL,
    kind           text COLLATE "C" NOT NULL,
    quantity       numeric NOT NULL,
    cost           numeric NOT NULL,
    PRIMARY KEY (until, sku, warehouse_id, kind, sender_id, destination_id)
);
CREATE INDEX product_sums_transit ON product_sums (until, sku) WHERE sender_id <> 0;

-- The same over all products.
CREATE TABLE warehouse_sums (
    until          timestamptz NOT NULL,
    warehouse_id   integer NOT NULL,
    sender_id      integer NOT NULL,
    destination_id integer NOT NULL,
    kind           text COLLATE "C" NOT NULL,
    quantity       numeric NOT NULL,
    cost           numeric NOT NULL,
    PRIMARY KEY (until, warehouse_id, kind, sender_id, destination_id)
);
