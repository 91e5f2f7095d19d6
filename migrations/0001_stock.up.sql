-- Every stock table has the warehouse in each of its keys, so that it can be
-- sharded by warehouse. Warehouse 0 holds what belongs to none.
--
-- Keys lead with the id, and the other indexes of a hot table are partial. A
-- plan that was cached while the table was empty then has no wrong index to pick.

-- One nextval reserves a block of ids for a transaction.
CREATE SEQUENCE id_blocks START 1000 INCREMENT 1000;

CREATE TABLE warehouses (
    id        integer PRIMARY KEY,
    code      text COLLATE "C" NOT NULL UNIQUE,
    name      text NOT NULL,
    time_zone text NOT NULL,
    version   bigint NOT NULL
);

CREATE TABLE products (
    sku               text COLLATE "C" PRIMARY KEY,
    name              text NOT NULL,
    unit              text NOT NULL,
    quantity_decimals integer NOT NULL,
    stop_sale_days    integer NOT NULL,
    lookalike_key     text COLLATE "C" NOT NULL, -- equal for SKUs that people mistake for each other
    version           bigint NOT NULL
);
CREATE INDEX products_lookalike ON products (lookalike_key);

-- One row. It rises with each change to a time zone, to a product's terms or to
-- the active recalls, which tells every server to drop what it has cached of them.
CREATE TABLE catalogue (version bigint NOT NULL);
INSERT INTO catalogue VALUES (1);

CREATE TABLE gtins (
    gtin text COLLATE "C" PRIMARY KEY, -- 14 digits
    sku  text COLLATE "C" NOT NULL REFERENCES products
);
CREATE INDEX gtins_sku ON gtins (sku);

-- The parent of a SKU's batches in one warehouse. Its lock puts their writers in line.
CREATE TABLE shelves (
    warehouse_id integer NOT NULL,
    in_transit   numeric NOT NULL DEFAULT 0, -- on its way here
    sku          text COLLATE "C" NOT NULL,
    notices      text NOT NULL DEFAULT '',   -- JSON: the recalls that await a shelf check here
    PRIMARY KEY (sku, warehouse_id)
) WITH (fillfactor = 90);

CREATE TABLE batches (
    id                bigint NOT NULL,
    version           bigint NOT NULL, -- equals the number of its ledger entries
    received_at       timestamptz NOT NULL,
    warehouse_id      integer NOT NULL,
    expires_on        date NOT NULL, -- infinity when undated
    deleted           boolean NOT NULL DEFAULT false,
    -- Indexes name this and never a quantity, so that a sale's update stays heap-only.
    stocked           boolean GENERATED ALWAYS AS (quantity > 0) STORED,
    sku               text COLLATE "C" NOT NULL,
    lot               text NOT NULL,
    lot_key           text COLLATE "C" NOT NULL,
    location          text NOT NULL,
    status            text NOT NULL, -- active or recalled
    quantity          numeric NOT NULL,
    frozen_quantity   numeric NOT NULL DEFAULT 0,
    missing_quantity  numeric NOT NULL DEFAULT 0, -- part of frozen_quantity
    damaged_quantity  numeric NOT NULL DEFAULT 0,
    locked_quantity   numeric NOT NULL DEFAULT 0,
    sellable_quantity numeric GENERATED ALWAYS AS (quantity - frozen_quantity - damaged_quantity - locked_quantity) STORED,
    unit_cost         numeric NOT NULL,
    total_cost        numeric NOT NULL,
    recall_ids        bigint[], -- every recall that caught it, lifted ones too; null for none
    supplier_ref      text NOT NULL DEFAULT '',
    origin_id         bigint, -- the batch that a move or transfer took it from
    origin_warehouse_id integer,
    PRIMARY KEY (id, warehouse_id),
    CONSTRAINT nothing_negative CHECK (least(sellable_quantity, frozen_quantity, missing_quantity, damaged_quantity, locked_quantity, unit_cost, total_cost) >= 0),
    -- NaN passes ">= 0", and sorts above infinity.
    CONSTRAINT all_finite CHECK (greatest(sellable_quantity, missing_quantity, unit_cost, total_cost) < 'Infinity')
) WITH (fillfactor = 70);
CREATE INDEX batches_fefo ON batches (warehouse_id, sku, expires_on, received_at, id) WHERE stocked;
CREATE INDEX batches_shelf ON batches (warehouse_id, sku, lot_key, id) WHERE NOT deleted;
CREATE INDEX batches_lot ON batches (lot_key) WHERE NOT deleted AND lot_key <> '';
CREATE INDEX batches_expiry ON batches (expires_on, warehouse_id, id) WHERE stocked AND expires_on <> 'infinity';
CREATE INDEX batches_recalled ON batches (sku) WHERE recall_ids IS NOT NULL;

-- Append-only. A batch's entries are ordered by version, from 1 without gaps.
CREATE TABLE ledger (
    id                     bigint NOT NULL,
    batch_id               bigint NOT NULL,
    version                bigint NOT NULL, -- the batch's, after this entry
    at                     timestamptz NOT NULL,
    reference_id           bigint NOT NULL, -- the allocation, transfer, recall or receipt; 0 for none
    reference_warehouse_id integer NOT NULL,
    warehouse_id           integer NOT NULL,
    scanned                boolean NOT NULL, -- a sale whose lot was scanned or named, not assigned
    kind                   text NOT NULL,
    quantity_before        numeric NOT NULL,
    quantity_change        numeric NOT NULL,
    quantity_after         numeric NOT NULL,
    frozen_change          numeric NOT NULL,
    missing_change         numeric NOT NULL,
    damaged_change         numeric NOT NULL,
    locked_change          numeric NOT NULL,
    cost_change            numeric NOT NULL,
    actor                  text NOT NULL,
    reason                 text NOT NULL,
    PRIMARY KEY (id, warehouse_id)
);
CREATE UNIQUE INDEX ledger_batch ON ledger (batch_id, version, warehouse_id);
ALTER TABLE ledger ALTER quantity_before SET STATISTICS 0, ALTER quantity_after SET STATISTICS 0, ALTER cost_change SET STATISTICS 0;

-- Append-only. A row is an idempotency record when it has a key, and an event
-- when it has a type. Most rows are both.
CREATE TABLE operations (
    id             bigint NOT NULL,
    at             timestamptz NOT NULL,
    object_version bigint NOT NULL,
    warehouse_id   integer NOT NULL,
    refused        boolean NOT NULL,
    key            text COLLATE "C",
    request_hash   bytea, -- null when an offline sale claimed the key, so that any request replays it
    actor          text NOT NULL,
    event_type     text,
    object_id      text NOT NULL,
    reply          text, -- JSON
    data           text, -- JSON: the event's data, where it is not the reply
    PRIMARY KEY (id, warehouse_id)
) WITH (toast_tuple_target = 8160); -- compressing an ordinary reply would cost more than the sale
CREATE UNIQUE INDEX operations_key ON operations (key, warehouse_id) WHERE key IS NOT NULL;
-- Nothing searches these, and sorting a sample of them is most of what ANALYZE would cost.
ALTER TABLE operations ALTER reply SET STATISTICS 0, ALTER data SET STATISTICS 0, ALTER request_hash SET STATISTICS 0, ALTER object_id SET STATISTICS 0;

-- One row for each transaction that made events, until the feed has numbered it.
CREATE TABLE outbox (
    warehouse_id     integer NOT NULL, -- of the first event
    event_ids        bigint[] NOT NULL, -- operations, in order
    event_warehouses integer[] NOT NULL
);

-- The order itself is the data of its latest event. This row finds and locks it.
CREATE TABLE allocations (
    id           bigint NOT NULL,
    event_id     bigint NOT NULL,
    version      bigint NOT NULL,
    review_at    timestamptz, -- when the hold lapses, or its first batch stops selling
    warehouse_id integer NOT NULL,
    short        boolean NOT NULL,
    status       text NOT NULL,
    order_ref    text COLLATE "C" NOT NULL,
    batch_ids    bigint[], -- those that it holds or must put back; null for none
    site_ids     integer[], -- the warehouses that fill it; null when that is just its own
    PRIMARY KEY (id, warehouse_id)
);
CREATE INDEX allocations_order_ref ON allocations (order_ref) WHERE order_ref <> '';
CREATE INDEX allocations_unsold ON allocations (status, id) WHERE status IN ('released', 'expired');
CREATE INDEX allocations_open ON allocations (review_at) WHERE status = 'held' OR batch_ids IS NOT NULL;

CREATE TABLE discrepancies (
    id            bigint NOT NULL,
    allocation_id bigint NOT NULL,
    batch_id      bigint NOT NULL, -- 0 for a shortfall
    sold_at       timestamptz NOT NULL,
    resolved_at   timestamptz,
    warehouse_id  integer NOT NULL,
    kind          text NOT NULL,
    sku           text COLLATE "C" NOT NULL,
    lot           text NOT NULL,
    quantity      numeric NOT NULL,
    resolved_by   text NOT NULL DEFAULT '',
    resolution    text NOT NULL DEFAULT '',
    PRIMARY KEY (id, warehouse_id)
);
CREATE INDEX discrepancies_open ON discrepancies (warehouse_id, id) WHERE resolved_at IS NULL;
CREATE INDEX discrepancies_sku ON discrepancies (sku);

CREATE TABLE transfers (
    id              bigint NOT NULL,
    warehouse_id    integer NOT NULL, -- the sender
    to_warehouse_id integer NOT NULL,
    status          text NOT NULL,
    document        jsonb NOT NULL, -- the transfer, as the API shows it
    PRIMARY KEY (id, warehouse_id)
);
CREATE INDEX transfers_open ON transfers (to_warehouse_id) WHERE status = 'in_transit';

CREATE TABLE recalls (
    id       bigint PRIMARY KEY,
    sku      text COLLATE "C" NOT NULL REFERENCES products,
    status   text NOT NULL, -- active or lifted
    document jsonb NOT NULL -- the recall with its steps, as the API shows it
);
CREATE INDEX recalls_sku ON recalls (sku);
