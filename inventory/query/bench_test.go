package query_test

import (
	"cmp"
	"flag"
	"fmt"
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/sheet"
	"github.com/fefo/fefo/inventory/internal/stocktest"
	"github.com/fefo/fefo/inventory/query"
	"github.com/fefo/fefo/inventory/reconcile"
)

var (
	benchBatches = flag.Int("batches", 200_000, "how many batches the chain has, each with ten ledger entries")
	benchSales   = flag.Int("sales", 100_000, "how many sales the recalled lot has")
)

// chainSQL fills 100 warehouses with 50,000 SKUs. Its blank is the number of batches.
const chainSQL = `
INSERT INTO warehouses SELECT n, 'S' || n, 'Shop ' || n, 'UTC', 1 FROM generate_series(101, 200) n;
INSERT INTO products SELECT 'P' || n, 'Product ' || md5(n::text), '', 0, n %% 3, 'P' || n, 1,
	upper('Product ' || md5(n::text) || ' P' || n) FROM generate_series(1, 50000) n;
INSERT INTO batches (id, version, received_at, warehouse_id, expires_on, sku, lot, lot_key, location, status,
quantity, unit_cost, total_cost)
	SELECT 1e9 + n, 10, '2027-01-01', 101 + n / 499 %% 100, date '2027-03-01' + n %% 367, 'P' || 1 + n %% 49999,
	'L' || n / 3, 'L' || n / 3,
		'A-' || n %% 40, 'active', 91, 2, 182 FROM generate_series(1, %d) n;
INSERT INTO shelves (warehouse_id, sku) SELECT DISTINCT warehouse_id, sku FROM batches ON CONFLICT DO NOTHING;
INSERT INTO ledger SELECT id + v * 1e9, id, v, '2027-01-01', 0, 0, warehouse_id, false,
CASE v WHEN 1 THEN 'receipt' ELSE 'deduct' END,
		101 - v - change, change, 101 - v, 0, 0, 0, 0, 2 * change, 'ada', ''
	FROM generate_series(1, 10) v, LATERAL (SELECT CASE v WHEN 1 THEN 100 ELSE -1 END change, * FROM batches
	WHERE id > 1e9 OFFSET 0) b;`

// salesSQL repeats the one real sale. Its blank is the number of sales in all.
const salesSQL = `
CREATE TABLE copies AS SELECT 2e10::bigint + n AS id, n FROM generate_series(2, %[1]d) n;
INSERT INTO allocations (id, version, created_at, warehouse_id, status, order_ref, customer_ref, form)
	SELECT c.id, version, created_at + n * interval '1 minute', warehouse_id, status, 'T-' || n, 'C-' || n / 9, form
	FROM copies c, allocations;
INSERT INTO ledger SELECT c.id, batch_id, n + 1, at, c.id, warehouse_id, warehouse_id, false, kind,
quantity_before - n + 1, -1, quantity_after - n + 1,
	0, 0, 0, 0, cost_change, actor, '' FROM copies c, ledger WHERE kind = 'sale';
UPDATE batches SET version = %[1]d + 1, quantity = 0, total_cost = 0 WHERE sku = 'MILK';`

func newLargeChain(b *testing.B) (c *stocktest.Chain, batch, recall allocation.ID) {
	c = stocktest.New(b)
	batch = c.Stock("W1", "MILK", "BAD", "2027-04-01", fmt.Sprint(*benchSales))
	c.Sell("W1", "MILK", "1")
	c.Exec(fmt.Sprintf(salesSQL, *benchSales))
	c.Exec(fmt.Sprintf(chainSQL, *benchBatches))
	recall = c.RecallLot("BAD")
	c.Exec("VACUUM ANALYZE")
	return c, batch, recall
}

// pageAfter turns so many pages of 500 and returns where the next begins.
func pageAfter[T any](pages int, get func(query.Paging) (query.Page[T], error)) query.Paging {
	var cursor string
	for range pages {
		cursor = cmp.Or(must(get(query.Paging{Limit: query.MaxLimit, Cursor: cursor})).NextCursor, cursor)
	}
	return query.Paging{Cursor: cursor}
}

func BenchmarkReadsOfAChain(b *testing.B) {
	c, batch, recall := newLargeChain(b)
	r, ctx := query.New(c.Router, c.Now), b.Context()
	batches := func(p query.Paging) (query.Page[query.Batch], error) {
		return r.Batches(ctx, viewer, query.BatchFilter{Paging: p})
	}
	trace := func(p query.Paging) (query.Page[query.TraceItem], error) { return r.Trace(ctx, viewer, recall, p) }
	deepBatches, deepTrace := pageAfter(100, batches), pageAfter(100, trace)
	send := func(export *query.Export, err error) error {
		return must(export, err).Close()
	}
	run := func(name string, read func() error) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := read(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	run("batches", func() error { return errorOf(batches(query.Paging{})) })
	run("batches-deep", func() error { return errorOf(batches(deepBatches)) })
	run("batches-of-sku", func() error { return errorOf(r.Batches(ctx, viewer, query.BatchFilter{SKU: "P777"})) })
	run("batches-of-lot", func() error { return errorOf(r.Batches(ctx, viewer, query.BatchFilter{Lot: "L777"})) })
	run("selling-order", func() error { return errorOf(r.SellingOrder(ctx, viewer, query.ShelfFilter{SKU: "P777"})) })
	run("stock", func() error { return errorOf(r.Stock(ctx, viewer, query.StockFilter{})) })
	run("stock-of-warehouse", func() error {
		return errorOf(r.Stock(ctx, viewer, query.StockFilter{Warehouse: "S150"}))
	})
	run("stock-of-shelf", func() error {
		return errorOf(r.Stock(ctx, viewer, query.StockFilter{Warehouse: "W1", SKUs: []string{"MILK"}}))
	})
	run("ledger", func() error { return errorOf(r.Ledger(ctx, viewer, query.LedgerFilter{NewestFirst: true})) })
	run("ledger-of-warehouse", func() error {
		return errorOf(r.Ledger(ctx, viewer, query.LedgerFilter{Warehouse: "S150"}))
	})
	run("ledger-of-new-warehouse", func() error {
		return errorOf(r.Ledger(ctx, viewer, query.LedgerFilter{Warehouse: "W1"}))
	})
	run("ledger-of-empty-warehouse", func() error {
		return errorOf(r.Ledger(ctx, viewer, query.LedgerFilter{Warehouse: "W2"}))
	})
	run("ledger-of-batch", func() error {
		return errorOf(r.Ledger(ctx, viewer, query.LedgerFilter{BatchID: batch.String()}))
	})
	run("allocations", func() error { return errorOf(r.Allocations(ctx, viewer, query.AllocationFilter{})) })
	day := allocation.DateOf(stocktest.Start).AddDays(2)
	for name, filter := range map[string]query.AllocationFilter{
		"customer": {CustomerRef: "C-5"}, "day": {From: day, To: day},
	} {
		run("allocations-by-"+name, func() error { return errorOf(r.Allocations(ctx, viewer, filter)) })
	}
	run("allocations-by-ref", func() error {
		return errorOf(r.Allocations(ctx, viewer, query.AllocationFilter{OrderRef: "T-5"}))
	})
	run("picking-queue", func() error { return errorOf(r.PickingQueue(ctx, viewer, query.QueueFilter{})) })
	run("search-all", func() error { return errorOf(r.Search(ctx, viewer, query.SearchFilter{})) })
	run("search-rare", func() error { return errorOf(r.Search(ctx, viewer, query.SearchFilter{Text: "milk"})) })
	for _, text := range []string{"", "milk", "product"} {
		run("search-totals-"+text, func() error {
			return errorOf(r.SearchTotals(ctx, viewer, query.SearchFilter{Text: text}))
		})
	}
	run("gone-batches", func() error {
		return errorOf(r.BatchesIn(ctx, viewer, query.StateFilter{State: query.Gone, SKU: "P777"}))
	})
	run("search-lots", func() error { return errorOf(r.Search(ctx, viewer, query.SearchFilter{Text: "l"})) })
	run("expiring", func() error { return errorOf(r.Expiring(ctx, viewer, query.ExpiryFilter{Days: 30})) })
	run("valuation", func() error { return errorOf(r.Valuation(ctx, viewer, query.WarehouseFilter{})) })
	run("overview", func() error { return errorOf(r.Overview(ctx, viewer, query.WarehouseFilter{})) })
	run("recall", func() error { return errorOf(r.Recall(ctx, viewer, recall)) })
	run("trace", func() error { return errorOf(trace(query.Paging{})) })
	run("trace-deep", func() error { return errorOf(trace(deepTrace)) })
	run("export-trace", func() error { return send(r.ExportTrace(ctx, viewer, []allocation.ID{recall}, sheet.CSV)) })
	run("export-batches", func() error { return send(r.ExportBatches(ctx, viewer, query.BatchFilter{}, sheet.CSV)) })
	run("export-stock", func() error { return send(r.ExportStock(ctx, viewer, query.StockFilter{}, sheet.CSV)) })
	run("export-ledger", func() error { return send(r.ExportLedger(ctx, viewer, query.LedgerFilter{}, sheet.CSV)) })
	watcher := reconcile.NewWatcher(c.Router.History())
	must(watcher.Batches(ctx, []allocation.ID{batch})) // reads the whole history, once
	run("watcher", func() error { return errorOf(watcher.Batches(ctx, []allocation.ID{batch})) })
	run("reconciliation", func() error {
		report, err := r.Reconciliation(ctx, viewer, query.WarehouseFilter{})
		if err == nil && !report.OK {
			err = fmt.Errorf("the books disagree: %v", report.Problems[0])
		}
		return err
	})
}
