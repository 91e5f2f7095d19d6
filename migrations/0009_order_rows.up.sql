-- Orders get rows of their own. The step in orders.go fills them, and the next script drops the former table.
ALTER TABLE allocations RENAME TO former_allocations;
ALTER INDEX allocations_pkey RENAME TO former_allocations_pkey;
DROP INDEX allocations_order_ref;
DROP INDEX allocations_unsold;
DROP INDEX allocations_open;

-- One row: how far that step has come.
CREATE TABLE moved_orders (last_id bigint PRIMARY KEY);
INSERT INTO moved_orders VALUES (0);

-- The head of an order, and all of one that has ended. Package orderrow reads and writes the forms.
CREATE TABLE allocations (
    id             bigint NOT NULL,
    version        bigint NOT NULL,
    created_at     timestamptz NOT NULL,
    confirmed_at   timestamptz, -- when a hold became a sale
    sold_at        timestamptz, -- when an offline sale took place
    review_at      timestamptz, -- when the hold lapses, or its first batch stops selling
    warehouse_id   integer NOT NULL,
    queued_on      date, -- its place in the picking queue; null while it has no work for a picker
    parts_size     integer NOT NULL DEFAULT 0, -- the bytes of its form that lie in allocation_parts
    short          boolean NOT NULL DEFAULT false,
    owes_put_backs boolean NOT NULL DEFAULT false,
    status         text NOT NULL,
    order_ref      text COLLATE "C" NOT NULL,
    customer_ref   text COLLATE "C" NOT NULL DEFAULT '',
    form           bytea NOT NULL,
    filled_by      integer[], -- the warehouses that fill it; null when that is just its own
    awaits_picker  integer[], -- the warehouses where a wave may take it
    PRIMARY KEY (id, warehouse_id)
) WITH (toast_tuple_target = 8160); -- as for operations
ALTER TABLE allocations ALTER form SET STATISTICS 0;
CREATE INDEX allocations_order_ref ON allocations (order_ref) WHERE order_ref <> '';
CREATE INDEX allocations_customer_ref ON allocations (customer_ref, id) WHERE customer_ref <> '';
CREATE INDEX allocations_unsold ON allocations (status, id) WHERE status IN ('released', 'expired');
CREATE INDEX allocations_open ON allocations (review_at) WHERE status = 'held' OR owes_put_backs;
CREATE INDEX allocations_queue ON allocations (queued_on, id) WHERE queued_on IS NOT NULL;
-- Rows lie nearly in the order of time. With several intervals for each range, a late upload does not widen it.
CREATE INDEX allocations_sale_time ON allocations
    USING brin (coalesce(sold_at, confirmed_at, created_at) timestamptz_minmax_multi_ops) WITH (autosummarize = on);

-- The lines, picks and put-backs of an order, while it is held or owes put-backs.
CREATE TABLE allocation_parts (
    allocation_id bigint NOT NULL,
    batch_id      bigint, -- that it holds or must put back
    warehouse_id  integer NOT NULL, -- the order's
    line          integer NOT NULL,
    pick          integer NOT NULL,
    short_sku     text COLLATE "C", -- what a held line lacks, so that the sweeper can top it up when that comes
    label_sku     text COLLATE "C", -- set where a scan of its packs contradicts the batch, so that a recall finds it
    form          bytea NOT NULL,
    PRIMARY KEY (allocation_id, line, pick, warehouse_id)
) WITH (fillfactor = 80, vacuum_truncate = false); -- as for outbox: every row is soon deleted
ALTER TABLE allocation_parts ALTER form SET STATISTICS 0;
CREATE INDEX allocation_parts_batch ON allocation_parts (batch_id) WHERE batch_id IS NOT NULL;
CREATE INDEX allocation_parts_short ON allocation_parts (short_sku) WHERE short_sku IS NOT NULL;
CREATE INDEX allocation_parts_label ON allocation_parts (label_sku) WHERE label_sku IS NOT NULL;

-- The serial numbers that were scanned for an order.
CREATE TABLE allocation_serials (
    allocation_id bigint NOT NULL,
    warehouse_id  integer NOT NULL, -- where the pack was
    serial        text COLLATE "C" NOT NULL,
    sku           text COLLATE "C" NOT NULL,
    gtin          text COLLATE "C" NOT NULL, -- empty for a trace code
    sold          numeric NOT NULL, -- the units of the pack that the order has sold, and not got back
    picked        numeric NOT NULL DEFAULT 0, -- those on its trolley, while it is held
    PRIMARY KEY (serial, sku, gtin, allocation_id, warehouse_id)
);

-- Readers take an order's discrepancies from here, as they are now.
CREATE INDEX discrepancies_allocation ON discrepancies (allocation_id);
