package console_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"
)

// fillSQL adds to the demo 10 warehouses, 10,000 products, 200,000 stocked
// batches with 10 ledger entries each, and 300,000 past sales. The ids are
// above the demo's, and below those given out afterwards.
const fillSQL = `
INSERT INTO warehouses SELECT 10 + w, 'W' || w, 'Shop ' || w, 'UTC', 1 FROM generate_series(0, 9) w;
INSERT INTO products (sku, name, unit, quantity_decimals, stop_sale_days, lookalike_key, version, search_key)
	SELECT 'P' || p, 'Product ' || md5(p::text), 'box', 0, 0, 'P' || p, 1,
		upper('Product ' || md5(p::text) || ' P' || p) FROM generate_series(0, 9999) p;
INSERT INTO shelves (warehouse_id, sku) SELECT 10 + n / 10000, 'P' || n % 10000 FROM generate_series(0, 99999) n;
INSERT INTO batches (id, version, received_at, warehouse_id, expires_on, sku, lot, lot_key, location, status,
quantity, unit_cost, total_cost)
	SELECT 1e7 + n, 10, now() - interval '60 days', 10 + n / 10000 % 10, current_date - 10 + (n % 10000
	* 7 + n / 100000 * 90) % 400, 'P' || n % 10000,
		'LOT' || n % 10000 || '-' || n / 100000, 'LOT' || n % 10000 || '-' || n / 100000, 'A-' || n % 500,
		'active', 91, 1.25, 113.75
	FROM generate_series(0, 199999) n;
INSERT INTO ledger (id, batch_id, version, at, reference_id, reference_warehouse_id, warehouse_id, scanned, kind,
quantity_before, quantity_change,
		quantity_after, frozen_change, missing_change, damaged_change, locked_change, cost_change, actor, reason)
	SELECT 2e7 + v * 200000 + n, 1e7 + n, v + 1, now() - (60 - v) * interval '1 day',
	CASE WHEN v > 0 THEN 3e7 + (v * 200000 + n) % 300000 ELSE 0 END,
		10 + n / 10000 % 10, 10 + n / 10000 % 10, false, CASE WHEN v > 0 THEN 'sale' ELSE 'receipt' END,
		CASE WHEN v > 0 THEN 101 - v ELSE 0 END,
		CASE WHEN v > 0 THEN -1 ELSE 100 END, 100 - v, 0, 0, 0, 0, CASE WHEN v > 0 THEN -1.25 ELSE 125 END, 'till', ''
	FROM generate_series(0, 9) v, generate_series(0, 199999) n;
INSERT INTO operations (id, at, object_version, warehouse_id, refused, actor, event_type, object_id, reply)
	SELECT 4e7 + n, now(), 1, w, false, 'till', 'allocation.confirmed', id, json_build_object('id', id, 'status',
	'confirmed', 'version', 1, 'mode', 'sell',
		'warehouse', 'W' || w - 10, 'order_ref', 'S-' || n, 'total_cost', '7.5', 'created_at', now(), 'lines',
		'[]'::json)
	FROM generate_series(0, 299999) n, LATERAL (SELECT 10 + n / 10000 % 10) site(w),
	LATERAL (SELECT w || '-' || 30000000 + n) name(id);
INSERT INTO allocations (id, version, created_at, warehouse_id, status, order_ref, form)
	SELECT 3e7 + n, 1, now(), 10 + n / 10000 % 10, 'confirmed', 'S-' || n, sale.form
	FROM generate_series(0, 299999) n, (SELECT form FROM allocations WHERE status = 'confirmed' LIMIT 1) sale;`

// BenchmarkPages fetches every page of a large shop over HTTP, as an admin who sees all warehouses.
func BenchmarkPages(b *testing.B) {
	s := demoShop(b)
	for _, sql := range []string{"SET LOCAL statement_timeout = 0;" + fillSQL, "VACUUM ANALYZE", "CHECKPOINT"} {
		if _, err := s.Primary.Exec(b.Context(), sql); err != nil {
			b.Fatal(err)
		}
	}
	pages := append(s.busySubjects().screens(),
		screen{"search-name", "/stock?q=product+ab"}, screen{"search-nothing", "/stock?q=nothing"},
		screen{"order-search", "/orders?q=S-1234"})
	c := s.as("admin")
	for _, page := range pages {
		b.Run(page.name, func(b *testing.B) {
			c.t = b
			var times []time.Duration
			for b.Loop() {
				start := time.Now()
				c.get(page.path).has(http.StatusOK)
				times = append(times, time.Since(start))
			}
			b.ReportMetric(slices.Max(times).Seconds()*1000, "worst-ms")
		})
	}
}

// busySubjects opens 200 orders of 10 lines, a transfer and a recall among the filled stock.
func (s shop) busySubjects() subjects {
	post := func(path, body string) string { return s.Admin.Must(s.t, "POST /v1/"+path, body).Get("id") }
	about := subjects{sku: "P5000", lot: "LOT5000-0", batch: s.id("batches WHERE sku = 'P5000'")}
	lines := func(first int) (text string) {
		for p := range 10 {
			text += fmt.Sprintf(`, {"sku": "P%d", "quantity": "1"}`, first+p)
		}
		return "[" + text[1:] + "]"
	}
	for n := range 200 {
		about.hold = post("allocations",
			fmt.Sprintf(`{"warehouse": "W%d", "mode": "hold", "hold_seconds": 0, "lines": %s}`, n%10, lines(5000)))
	}
	s.as("admin").post("/picking/"+about.hold, "do=print").has(http.StatusOK)
	about.sale = post("allocations", `{"warehouse": "W1", "lines": `+lines(6000)+`}`)
	about.transfer = post("transfers", `{"from": "W1", "to": "W2", "lines": `+lines(7000)+`}`)
	about.recall = post("recalls", `{"sku": "P5001", "lots": ["LOT5001-0"], "reason": "A benchmark"}`)
	return about
}
