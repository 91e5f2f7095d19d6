package benchmarks

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/orderrow"
)

// size describes made-up stock with a history of sales. Warehouses are W1, W2, … and SKUs P0, P1, ….
type size struct {
	warehouses, skus int
	days             int // each batch is received on the first, and sells a unit on each of the others
}

const (
	shelvesPerWarehouse = 2000
	commonSKUs          = 1000 // the first ones, which every warehouse stocks
	lotsPerShelf        = 5
)

var (
	smallShop = size{warehouses: 2, skus: 2000, days: 10}
	chain     = size{warehouses: 100, skus: 50_000, days: 10}
)

func (s size) withoutHistory() size { return size{s.warehouses, s.skus, 1} }

func (s size) shelves() int { return s.warehouses * shelvesPerWarehouse }
func (s size) batches() int { return s.shelves() * lotsPerShelf }

// Its ids lie below those that requests get.
const firstID, lastID = 1_000_000_000, 1_000_000_000_000

// Batches arrive in deliveries of ten SKUs, to each warehouse in turn.
const stockSQL = `
INSERT INTO warehouses SELECT n, 'W' || n, 'Shop ' || n, 'UTC', 1 FROM generate_series(1, {warehouses})
n ON CONFLICT DO NOTHING;
INSERT INTO products SELECT 'P' || n, 'Product ' || md5(n::text), '', 0, n % 3, 'P' || n, 1,
	upper('Product ' || md5(n::text) || ' P' || n)
FROM generate_series(0, {skus} - 1) n;
INSERT INTO batches (id, version, received_at, warehouse_id, expires_on, sku, lot, lot_key, location, location_key,
status, quantity, unit_cost, total_cost)
	SELECT {first} + n, {days}, now() - interval '{days} days', warehouse + 1, current_date + 20 + lot * 60 +
	product % 60,
		'P' || product, product || '-' || lot, product || '-' || lot, 'A-' || place % 400, 'A-' || place % 400,
		'active', 1000001 - {days}, 2, 2 * (1000001 - {days})
	FROM generate_series(0, {batches} - 1) n,
		LATERAL (SELECT n / {shelves} AS lot, n / 10 % {warehouses} AS warehouse,
		n % {shelves} / (10 * {warehouses}) * 10 + n % 10 AS place) a,
		LATERAL (SELECT CASE WHEN place < {common} THEN place ELSE {common} + (warehouse
		* 490 + place) % ({skus} - {common}) END AS product) b;
INSERT INTO shelves (warehouse_id, sku) SELECT warehouse_id, sku FROM batches WHERE id >= {first}
AND id < {first} + {shelves};
INSERT INTO ledger SELECT id + {batches}, id, 1, received_at, 0, 0, warehouse_id, false, 'receipt', 0, 1000000,
1000000, 0, 0, 0, 0, 2000000, 'ada', ''
	FROM batches WHERE id BETWEEN {first} AND {last};`

// A day sells each delivery as one basket, with its stored reply and event.
const daySQL = `
CREATE TEMPORARY VIEW sold AS SELECT *, {ids} + (id - {first}) / 10 AS order_id,
received_at + interval '{day} days' AS at FROM batches WHERE id BETWEEN {first} AND {last};
INSERT INTO ledger SELECT {ids} + {batches} + id - {first}, id, {day} + 1, at, order_id, warehouse_id,
warehouse_id, false, 'sale',
	1000001 - {day}, -1, 1000000 - {day}, 0, 0, 0, 0, -2, 'till', '' FROM sold;
INSERT INTO operations SELECT order_id, at, 1, warehouse_id, false, md5(order_id::text), '\x00', 'till',
'allocation.confirmed', warehouse_id || '-' || order_id,
	format('{"id":"%s-%s","status":"confirmed","version":1,"mode":"sell","warehouse":"W%1$s",'
		'"order_ref":"T-%2$s","total_cost":"20","lines":[%s],"created_at":%s}',
		warehouse_id, order_id,
		string_agg(format(
			'{"sku":"%s","requested":"1","allocated":"1","picks":[{"batch_id":"%s-%s","warehouse":"W%2$s",'
			'"lot":"%4$s","expires_on":"%s","location":"%s","quantity":"1","cost":"2"}]}', sku, warehouse_id, id,
			lot, expires_on, location), ','), to_json(at))
	FROM sold GROUP BY order_id, warehouse_id, at ORDER BY order_id;
INSERT INTO feed SELECT (SELECT coalesce(max(position), 0) FROM feed) + id - {ids} + 1, ARRAY[id],
ARRAY[warehouse_id] FROM operations WHERE id BETWEEN {ids} AND {last};
DROP VIEW sold;`

// fill writes by SQL, in minutes, what requests would take much longer to. The books agree afterwards.
func (s size) fill(t testing.TB, url string) {
	t.Helper()
	execute(t, url, s.expand(stockSQL, 0))
	for day := 1; day < s.days; day++ {
		execute(t, url, s.expand(daySQL, day))
		fillOrders(t, url, s.expand(`SELECT reply FROM operations WHERE id BETWEEN {ids} AND {last} ORDER BY id`, day))
	}
}

// fillOrders stores the sales whose JSON a statement selects, since SQL cannot write their forms.
func fillOrders(t testing.TB, url, sql string) {
	t.Helper()
	reader, writer := connect(t, url), connect(t, url)
	defer reader.Close(t.Context())
	defer writer.Close(t.Context())
	rows, _ := reader.Query(t.Context(), sql)
	columns := []string{"id", "warehouse_id", "version", "created_at", "status", "order_ref", "form"}
	heads := pgx.CopyFromFunc(func() ([]any, error) {
		if !rows.Next() {
			return nil, rows.Err()
		}
		var a allocation.Allocation
		err := json.Unmarshal(rows.RawValues()[0], &a)
		form := orderrow.Of(&a).Form
		return []any{a.ID.Number, a.ID.Warehouse, a.Version, a.CreatedAt, a.Status, a.OrderRef, form}, err
	})
	_, err := writer.CopyFrom(t.Context(), pgx.Identifier{"allocations"}, columns, heads)
	must(t, err)
}

func (s size) expand(sql string, day int) string {
	for name, value := range map[string]int{
		"warehouses": s.warehouses, "skus": s.skus, "days": s.days, "shelves": s.shelves(), "batches": s.batches(),
		"common": commonSKUs, "first": firstID, "last": lastID, "day": day, "ids": firstID + 2*day*s.batches(),
	} {
		sql = strings.ReplaceAll(sql, "{"+name+"}", fmt.Sprint(value))
	}
	return sql
}

func connect(t testing.TB, url string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	must(t, err)
	return conn
}

func execute(t testing.TB, url, sql string) {
	t.Helper()
	conn := connect(t, url)
	defer conn.Close(t.Context())
	_, err := conn.Exec(t.Context(), sql)
	must(t, err)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
