-- {orders} sales of three lines in the first format, over four warehouses, with books that agree.
-- Every tenth has a customer and scanned packs, whose date is not their batch's. Every hundredth was sold offline.
INSERT INTO warehouses SELECT w, 'W' || w, 'Shop ' || w, 'UTC', 1 FROM generate_series(1, 4) w;
INSERT INTO products SELECT 'P' || p, 'Product ' || p, '', 0, 0, 'P' || p, 1 FROM generate_series(1, 3) p;
INSERT INTO shelves (warehouse_id, sku) SELECT w, 'P' || p FROM generate_series(1, 4) w, generate_series(1, 3) p;
INSERT INTO batches (id, version, received_at, warehouse_id, expires_on, sku, lot, lot_key, location, status,
        quantity, unit_cost, total_cost)
    SELECT 10 * w + p, {orders} / 4 + 1, '2026-01-01', w, '2060-01-01', 'P' || p, 'L1', 'L1', 'A-1', 'active', 0, 2, 0
    FROM generate_series(1, 4) w, generate_series(1, 3) p;
INSERT INTO ledger SELECT 100 + 10 * w + p, 10 * w + p, 1, '2026-01-01', 0, 0, w, false, 'receipt',
        0, {orders} / 4, {orders} / 4, 0, 0, 0, 0, {orders} / 2, 'ada', ''
    FROM generate_series(1, 4) w, generate_series(1, 3) p;

CREATE TEMPORARY VIEW sales AS SELECT 1000 + 5::bigint * n AS id, n, n % 4 + 1 AS w, n / 4 AS earlier,
    timestamptz '2026-01-02Z' + n * interval '10 seconds' AS at FROM generate_series(0, {orders} - 1) n;
INSERT INTO ledger SELECT id + p, 10 * w + p, earlier + 2, at, id, w, w, false, 'sale',
        {orders} / 4 - earlier, -1, {orders} / 4 - earlier - 1, 0, 0, 0, 0, -2, 'till', ''
    FROM sales, generate_series(1, 3) p;
INSERT INTO allocations SELECT id, id + 4, 1, NULL, w, false, 'confirmed', 'T-' || n FROM sales;
INSERT INTO operations SELECT id + 4, at, 1, w, false, 'key-' || n, '\x00', 'till', 'allocation.confirmed',
    w || '-' || id, json_strip_nulls(json_build_object(
        'id', w || '-' || id, 'status', 'confirmed', 'version', 1,
        'mode', CASE WHEN n % 100 = 1 THEN 'offline' ELSE 'sell' END, 'warehouse', 'W' || w, 'order_ref', 'T-' || n,
        'customer_ref', CASE WHEN n % 10 = 0 THEN 'C-' || n % 9973 END, 'total_cost', '6',
        'lines', (SELECT json_agg(json_build_object('sku', 'P' || p,
            'barcode', CASE WHEN n % 10 = 0 AND p = 1 THEN '(01)09506000134352(17)591231(21)S' || n END,
            'serial', CASE WHEN n % 10 = 0 AND p = 1 THEN 'S' || n END, 'requested', '1', 'allocated', '1',
            'picks', json_build_array(json_build_object('batch_id', w || '-' || 10 * w + p, 'warehouse', 'W' || w,
                'lot', 'L1', 'expires_on', '2060-01-01', 'location', 'A-1', 'quantity', '1', 'cost', '2'))))
            FROM generate_series(1, 3) p),
        'created_at', at, 'sold_at', CASE WHEN n % 100 = 1 THEN at - interval '1 hour' END))::text
    FROM sales;
DROP VIEW sales;
SELECT setval('id_blocks', 1000 * ({orders} + 2::bigint));
