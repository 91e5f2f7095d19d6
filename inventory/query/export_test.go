package query_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/fefo/fefo/inventory/importer"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/sheet"
	"github.com/fefo/fefo/inventory/internal/stocktest"
	"github.com/fefo/fefo/inventory/query"
)

func TestABatchExportImportsAgain(t *testing.T) {
	c, r, ctx := newChain(t)
	id := c.Stock("W1", "MILK", "=1+1", "", "3")
	c.Change(c.Stock("W1", "MILK", "0042", "2027-04-01", "5"), allocation.Freeze, "2")
	rows := csvOf(t, must(r.ExportBatches(ctx, viewer, query.BatchFilter{}, sheet.CSV)))
	want(t, strings.Join(rows[0], " "),
		"id warehouse sku name lot expires_on location received_at quantity frozen_quantity damaged_quantity "+
			"locked_quantity sellable_quantity unit_cost total_cost status version available obstacle suspected")
	want(t, strings.Join(rows[2], ","),
		id.String()+",W1,MILK,Whole milk,'=1+1,never,,2027-03-10T12:00:00Z,3,0,0,0,3,2,6,active,1,3,,false")
	for warehouse, format := range map[string]sheet.Format{"W2": sheet.CSV, "W3": sheet.XLSX} {
		file := must(r.ExportBatches(ctx, inW1, query.BatchFilter{}, format))
		must(c.Import(ctx, c.Call(), importer.Options{Warehouse: warehouse}, file))
		want(t, line(file.Close()), "<nil>")
		wantRows(t, must(r.Batches(ctx, viewer, query.BatchFilter{Warehouse: warehouse})).Items,
			func(b query.Batch) string {
				return line(b.Lot, b.ExpiresOn, b.Quantity, b.Sellable, b.TotalCost)
			}, "0042 2027-04-01 5 3 10", "=1+1  3 3 6")
	}
}

func TestAnExportHasEveryRowAndHoldsNoTransactionWhileItIsSent(t *testing.T) {
	c, r, ctx := newChain(t)
	c.Stock("W1", "MILK", "A", "2027-04-01", "1500")
	c.Stock("W1", "MILK", "A", "2027-04-02", "1500")
	for range 3 {
		c.Order(allocation.OrderRequest{Warehouse: "W1", Lines: slices.Repeat(stocktest.Items("MILK", "1"), 700)})
	}
	trace := must(r.ExportTrace(ctx, viewer, []allocation.ID{c.RecallLot("A")}, sheet.CSV))
	want(t, line(len(csvOf(t, trace))), "2101")

	ledger := must(r.ExportLedger(ctx, viewer, query.LedgerFilter{Paging: query.Paging{Limit: 1}}, sheet.CSV))
	c.Exec(`DO $$ BEGIN ASSERT NOT EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database()
		AND state = 'idle in transaction'); END $$`)
	want(t, line(len(csvOf(t, ledger))), "2105")
}

func TestAnExportIsOneSnapshot(t *testing.T) {
	c, r, ctx := newChain(t)
	c.Stock("W1", "EGGS", "E", "2027-04-01", "100")
	for range 3 {
		lines := slices.Repeat([]allocation.ReceiptLine{{Item: stocktest.Items("MILK", "1")[0], NoExpiry: true}},
			allocation.MaxLines)
		must(c.Receive(ctx, c.Call(), allocation.ReceiptRequest{Warehouse: "W1", Lines: lines}))
	}
	stop, stopped := make(chan struct{}, 1), make(chan struct{})
	go func() {
		defer close(stopped)
		for from, to := "W1", "W2"; len(stop) == 0; from, to = to, from {
			must(c.ReceiveTransfer(ctx, c.Call(), c.Send(from, to, "EGGS", "100"), allocation.SettleRequest{}))
		}
	}()
	for range 10 {
		stocked := slices.DeleteFunc(csvOf(t, must(r.ExportBatches(ctx, viewer, query.BatchFilter{Stocked: true},
			sheet.CSV))), func(row []string) bool { return row[2] != "EGGS" })
		if len(stocked) > 1 {
			t.Errorf("the file has the same eggs twice: %v", stocked)
		}
	}
	stop <- struct{}{}
	<-stopped
}
