package query_test

import (
	"slices"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/sheet"
	"github.com/fefo/fefo/inventory"
	"github.com/fefo/fefo/inventory/drill"
	"github.com/fefo/fefo/inventory/internal/stocktest"
	"github.com/fefo/fefo/inventory/query"
)

func asJSON[T any](value T) string { return string(must(json.Marshal(value))) }

func drillOf(lot string) allocation.RecallRequest {
	return allocation.RecallRequest{
		SKU: "MILK", Reason: "practice", Drill: true, Selection: allocation.Selection{Lots: []string{lot}},
	}
}

func TestALotAndADrillHaveTheTotalsAndTraceThatARecallThenHas(t *testing.T) {
	c, r, ctx := newChain(t)
	c.Stock("W1", "EGGS", "GOOD", "2027-03-25", "1")
	sack := c.Stock("W1", "MILK", "A10", "2027-04-01", "30")
	c.Stock("W2", "MILK", "AIO", "2027-04-01", "4")
	correctLot(c, c.Stock("W3", "MILK", "A10", "2027-04-01", "2"), "B")
	c.Sell("W1", "MILK", "1")
	c.RepackInto("W1", sack, "25", "EGGS", "B1", "100")
	c.Sell("W1", "EGGS", "4")
	must(c.ReceiveTransfer(ctx, c.Call(), c.Send("W1", "W2", "EGGS", "20"), stocktest.Part("EGGS", "15")))
	c.Sell("W2", "EGGS", "2")

	lot := query.TracedLot{SKU: "MILK", Lot: " a10"}
	answers := func(actor access.Actor) string {
		found := must(r.Whereabouts(ctx, actor, lot))
		traced := everyPage(t, func(p query.Paging) (query.Page[query.TraceItem], error) {
			return r.TraceLot(ctx, actor, query.TraceFilter{TracedLot: lot, Paging: p})
		})
		return line(asJSON(found.TotalsBySKU), asJSON(found.Receipts), len(found.Batches), asJSON(traced))
	}
	before, beforeInW2 := answers(viewer), answers(inW2)
	mock := stocktest.Value(drill.Runner{Store: c.Store, Reader: r}.Run(ctx, c.Call(), drillOf("A10")))
	want(t, line(mock.Totals.Received, *mock.Traced, len(must(r.Recalls(ctx, viewer, query.RecallFilter{})).Items)),
		"36 {0 3 1 0} 0")
	want(t, line(asJSON(mock.TotalsBySKU), asJSON(mock.Receipts), len(mock.Batches), asJSON(mock.Trace)), before)

	recall := c.RecallLot("A10")
	for actor, expected := range map[*access.Actor]string{&viewer: before, &inW2: beforeInW2} {
		report, traced := must(r.Recall(ctx, *actor, recall)), must(r.Trace(ctx, *actor, recall, query.Paging{}))
		want(t, line(asJSON(report.TotalsBySKU), asJSON(report.Receipts), len(report.Batches), asJSON(traced.Items)),
			expected)
	}
	want(t, answers(viewer), before)
	want(t, line(must(r.Whereabouts(ctx, viewer, lot)).Overlaps[0].RecallID), recall.String())
	file := csvOf(t, must(r.ExportSummary(ctx, viewer, query.SummaryFilter{TracedLot: lot}, sheet.CSV)))
	want(t, line(len(file)), "6")
	wantCode(t, fault.UnknownProduct, errorOf(r.Whereabouts(ctx, viewer, query.TracedLot{SKU: "NONE", Lot: "A"})))
	wantCode(t, fault.InvalidRequest, errorOf(r.Whereabouts(ctx, viewer, query.TracedLot{SKU: "MILK", Lot: " "})),
		errorOf(r.Whereabouts(ctx, viewer, query.TracedLot{SKU: "MILK", Lot: "K100 to K150"})))
}

func TestARepackedLotNamesItsIngredientsToThoseWhoMaySeeTheRepack(t *testing.T) {
	c, r, ctx := newChain(t)
	c.RepackInto("W1", c.Stock("W1", "MILK", "A", "2027-04-01", "30"), "25", "EGGS", "B1", "100")
	must(c.ReceiveTransfer(ctx, c.Call(), c.Send("W1", "W2", "EGGS", "20"), stocktest.Part("EGGS", "20")))
	made := query.TracedLot{SKU: "EGGS", Lot: "B1"}
	wantRows(t, must(r.Whereabouts(ctx, viewer, made)).MadeFrom,
		func(i query.Ingredient) string { return line(i.Warehouse, i.SKU, i.Lot, i.Quantity) }, "W1 MILK A 25")
	file := csvOf(t, must(r.ExportSummary(ctx, viewer, query.SummaryFilter{TracedLot: made}, sheet.CSV)))
	want(t, file[2][slices.Index(file[0], "made_from")], "MILK A")
	want(t, line(len(must(r.Whereabouts(ctx, inW2, made)).MadeFrom),
		len(must(r.Whereabouts(ctx, viewer, query.TracedLot{SKU: "MILK", Lot: "A"})).MadeFrom)), "0 0")
}

func TestTheLedgersFileHasTheDayThatEachEntryCountsOn(t *testing.T) {
	c, r, ctx := newChain(t)
	c.Exec(`UPDATE warehouses SET time_zone = CASE code WHEN 'W1' THEN 'Etc/GMT-14' ELSE 'Etc/GMT+12' END`)
	c.Stock("W1", "MILK", "A", "2027-04-01", "1")
	c.Stock("W2", "MILK", "A", "2027-04-01", "1")
	dayAt := func(offset time.Duration) string { return c.Now().UTC().Add(offset).Format(time.DateOnly) }
	file := csvOf(t, must(r.ExportLedger(ctx, viewer, query.LedgerFilter{}, sheet.CSV)))
	day := slices.Index(file[0], "booked_on")
	want(t, line(file[1][day], file[2][day]), line(dayAt(14*time.Hour), dayAt(-12*time.Hour)))
}

func TestADrillIsKeptAsItStoodOnceForAKeyAndLeavesTheKeyForARecall(t *testing.T) {
	c, r, ctx := newChain(t)
	c.Stock("W1", "MILK", "A", "2027-04-01", "30")
	c.Sell("W1", "MILK", "1")
	c.Sell("W1", "MILK", "2")
	drills, call := drill.Runner{Store: c.Store, Reader: r}, c.Call()
	first := stocktest.Value(drills.Run(ctx, call, drillOf("A"))).DrillID
	c.Sell("W1", "MILK", "4")
	again := must(drills.Run(ctx, call, drillOf("A")))
	want(t, line(again.Replayed, must(again.Value()).DrillID), line(true, first))
	must(drills.Run(ctx, call, drillOf("B")))
	shop := inventory.Call{Actor: access.Actor{Name: "uno", Roles: call.Actor.Roles, Warehouses: []string{"W1"}}}
	must(drills.Run(ctx, shop, drillOf("A")))
	must(drills.Run(ctx, shop, drillOf("A")))
	must(c.Recall(ctx, call, drillOf("A"))) // a preview

	count := func(actor access.Actor) int { return len(must(r.Drills(ctx, actor, query.DrillFilter{})).Items) }
	want(t, line(count(viewer), count(inW1), count(inW2)), "4 2 0")
	kept := must(r.Drill(ctx, viewer, first))
	want(t, line(kept.Actor, kept.Totals.Sold, kept.Batches[0].Quantity), line(call.Actor.Name, 3, 27))
	wantRows(t, everyPage(t, func(p query.Paging) (query.Page[query.TraceItem], error) {
		return r.DrillTrace(ctx, viewer, first, p)
	}), func(i query.TraceItem) string { return i.Quantity.String() }, "1", "2")
	wantCode(t, fault.Forbidden, errorOf(r.Drill(ctx, inW1, first)),
		errorOf(r.DrillTrace(ctx, inW1, first, query.Paging{})))
	wantCode(t, fault.NotFound, errorOf(r.Recall(ctx, viewer, first)))

	earnest := drillOf("A")
	earnest.Drill = false
	want(t, string(stocktest.Value(drills.RecallOrDrill(ctx, call, earnest)).Status), "active")
}

func TestADeliveryIsFoundAsTypedAndShownAsItWasBooked(t *testing.T) {
	c, r, ctx := newChain(t)
	c.Stock("W2", "MILK", "B", "2027-04-01", "1")
	c.Wait(48 * time.Hour)
	milk := allocation.ReceiptLine{
		Item: stocktest.Items("MILK", "10")[0], ExpiresOn: allocation.DateOf(c.Now()).AddDays(30),
		UnitCost: stocktest.Amount("1.5"),
	}
	milk.Lot = "A"
	booked := stocktest.Value(c.Receive(ctx, c.Call(), allocation.ReceiptRequest{
		Warehouse: "W1", Supplier: "Müller Dairy ", SupplierRef: " DN-77", Lines: []allocation.ReceiptLine{milk, milk},
	}))
	c.Sell("W1", "MILK", "3")
	correctLot(c, booked.Batches[0].ID, "C")

	found := func(actor access.Actor, f query.ReceiptFilter) int {
		return len(everyPage(t, func(p query.Paging) (query.Page[query.Receipt], error) {
			f.Paging = p
			return r.Receipts(ctx, actor, f)
		}))
	}
	want(t, line(found(viewer, query.ReceiptFilter{}), found(viewer, query.ReceiptFilter{SupplierRef: "dn-77 "}),
		found(viewer, query.ReceiptFilter{Supplier: "MULLER dairy"}),
		found(inW2, query.ReceiptFilter{SupplierRef: "DN-77"}),
		found(viewer, query.ReceiptFilter{From: allocation.DateOf(c.Now()).AddDays(-1)})), "2 1 1 0 1")
	receipt := must(r.Receipt(ctx, viewer, booked.ID))
	wantRows(t, receipt.Batches, func(b query.ReceivedBatch) string {
		return line(b.Lot, b.Quantity, b.UnitCost, b.LabelNow().Lot)
	}, "A 10 1.5 C", "A 10 1.5 A")
	file := csvOf(t, must(r.ExportReceipts(ctx, viewer, query.ReceiptFilter{}, sheet.CSV)))
	want(t, line(receipt.TotalCost, len(file)), "30 4")
	want(t, must(r.Recall(ctx, viewer, c.RecallLot("A"))).Receipts[0].Supplier, "Müller Dairy")
	wantCode(t, fault.Forbidden, errorOf(r.Receipt(ctx, inW2, booked.ID)))
}

func TestTheLedgerIsSearchedByGoodsKindPersonAndDay(t *testing.T) {
	c, r, ctx := newChain(t)
	batch := c.Stock("W1", "MILK", "A", "2027-04-01", "10")
	c.Stock("W2", "EGGS", "A", "2027-04-01", "5")
	c.Sell("W1", "MILK", "1")
	c.Wait(72 * time.Hour)
	correctLot(c, batch, "B")
	cashier := c.Call()
	cashier.Actor.Name = "Cass"
	must(c.Allocate(ctx, cashier, allocation.OrderRequest{
		Warehouse: "W1", CustomerRef: "C-1", Lines: stocktest.Items("MILK", "2"),
	}))
	today := allocation.DateOf(c.Now())
	for filter, expected := range map[query.LedgerFilter][]string{
		{SKU: "EGGS"}:                           {"receipt A 5"},
		{Lot: " a"}:                             {"receipt A 10", "receipt A 5", "sale A -1"},
		{SKU: "MILK", Lot: "b"}:                 {"correct B 0", "sale B -2"},
		{SKU: "NONE"}:                           nil,
		{Kind: "sale"}:                          {"sale A -1", "sale B -2"},
		{Actor: "cass "}:                        {"sale B -2"},
		{From: today.AddDays(-1)}:               {"correct B 0", "sale B -2"},
		{SKU: "MILK", To: today.AddDays(-2)}:    {"receipt A 10", "sale A -1"},
		{Kind: "receipt", Warehouse: "W2"}:      {"receipt A 5"},
		{BatchID: batch.String(), Kind: "sale"}: {"sale A -1", "sale B -2"},
	} {
		for _, filter.NewestFirst = range []bool{false, true} {
			wantRows(t, everyPage(t, func(p query.Paging) (query.Page[query.Entry], error) {
				filter.Paging = p
				return r.Ledger(ctx, viewer, filter)
			}), func(e query.Entry) string { return line(e.Kind, e.Lot, e.QuantityChange) }, expected...)
			slices.Reverse(expected)
		}
	}
	wantCode(t, fault.InvalidRequest, errorOf(r.Ledger(ctx, viewer, query.LedgerFilter{Kind: "sales"})))
	got := csvOf(t, must(r.ExportGoods(ctx, viewer, query.AllocationFilter{CustomerRef: "C-1"}, sheet.CSV)))
	want(t, line(len(got), got[1][2], got[1][9], got[1][12]), "2 C-1 B 2")
}

func TestASearchOfALongLedgerMissesNoEntry(t *testing.T) {
	c, r, ctx := newChain(t)
	c.Stock("W1", "MILK", "A", "2027-04-01", "10")
	c.Exec(`INSERT INTO ledger SELECT id + n::bigint * n, batch_id, n + 1, at, 0, 0, warehouse_id, false, 'count',
		10, 0, 10, 0, 0, 0, 0, 0, CASE WHEN n % 1000 < 600 THEN 'bo' ELSE 'cy' END, ''
		FROM ledger, generate_series(1, 3000) n ORDER BY n % 7`)
	c.Exec(`UPDATE batches SET version = 3001`)
	for _, newestFirst := range []bool{false, true} {
		entries := must(query.EveryItem(func(p query.Paging) (query.Page[query.Entry], error) {
			p.Limit = 100
			return r.Ledger(ctx, viewer, query.LedgerFilter{Actor: "bo", NewestFirst: newestFirst, Paging: p})
		}))
		if newestFirst {
			slices.Reverse(entries)
		}
		inOrder := slices.IsSortedFunc(entries, func(a, b query.Entry) int { return a.ID.Compare(b.ID) })
		want(t, line(len(entries), inOrder), "1800 true")
	}
}
