package query_test

import (
	"testing"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/stocktest"
	"github.com/fefo/fefo/inventory/query"
)

func showTraced(i query.TraceItem) string {
	return line(i.OrderRef+":", i.Lot, i.Stage, i.Match, i.Returned)
}

func sellAs(c *stocktest.Chain, ref string, item allocation.Item) allocation.ID {
	c.Wait(time.Minute)
	return c.Order(allocation.OrderRequest{Warehouse: "W1", OrderRef: ref, Lines: []allocation.Item{item}}).ID
}

func correctLot(c *stocktest.Chain, batch allocation.ID, lot string) {
	must(c.Adjust(c.T.Context(), c.Call(), batch, allocation.Adjustment{
		Kind: allocation.Correct, Reason: "typo", Lot: &lot,
	}))
}

func TestACorrectionRewritesNeitherTheLedgerNorARecall(t *testing.T) {
	c, r, ctx := newChain(t)
	batch := c.Stock("W1", "MILK", "AAA", "2027-04-01", "20")
	sellAs(c, "scanned", allocation.Item{SKU: "MILK", Lot: "AAA", Quantity: stocktest.Amount("5")})
	correctLot(c, batch, "BBB")
	recall := c.RecallLot("AAA")
	c.Change(batch, allocation.Dispose, "3")
	correctLot(c, batch, "CCC")

	wantRows(t, must(r.Ledger(ctx, viewer, query.LedgerFilter{})).Items, func(e query.Entry) string {
		return line(e.Kind, e.Lot, e.ExpiresOn)
	},
		"receipt AAA 2027-04-01", "sale AAA 2027-04-01", "correct BBB 2027-04-01", "recall BBB 2027-04-01",
		"dispose BBB 2027-04-01", "correct CCC 2027-04-01")
	report := must(r.Recall(ctx, viewer, recall))
	want(t, showTotals(report.Totals), "20 + 0 - 0 = on hand 12 + transit 0 + sold 5 - 0 + disposed 3 + adjusted 0 + 0")
	want(t, line(report.Suspected, report.Receipts[0].Lot, report.Steps[1].Kind),
		line("[{"+batch.String(), "former_label}] AAA corrected"))
	wantRows(t, must(r.Trace(ctx, viewer, recall, query.Paging{})).Items, showTraced, "scanned: AAA sold scanned 0")
}

func TestAFreedBatchStaysInTheReportAsItStoodThen(t *testing.T) {
	for _, how := range []string{"lift", "clearance"} {
		t.Run(how, func(t *testing.T) {
			c, r, ctx := newChain(t)
			batch := c.Stock("W1", "MILK", "B-AD", "2027-04-01", "20")
			sellAs(c, "before", stocktest.Items("MILK", "2")[0])
			transfer := c.Send("W1", "W2", "MILK", "7")
			recall := c.RecallLot("BAD")
			must(c.ReceiveTransfer(ctx, c.Call(), transfer, stocktest.Part("MILK", "3")))
			const totals = "20 + 0 - 0 = on hand 14 + transit 4 + sold 2 - 0 + disposed 0 + adjusted 0 + 0"
			want(t, showTotals(must(r.Recall(ctx, viewer, recall)).Totals), totals)
			c.Wait(time.Minute)
			if how == "lift" {
				must(c.LiftRecall(ctx, c.Call(), recall, allocation.ReasonRequest{Reason: "safe"}))
			} else {
				must(c.Clear(ctx, c.Call(), recall, allocation.ClearanceRequest{BatchID: batch, Reason: "safe"}))
			}
			sellAs(c, "after", stocktest.Items("MILK", "5")[0])
			want(t, showTotals(must(r.Recall(ctx, viewer, recall)).Totals), totals)
			must(c.ReceiveTransfer(ctx, c.Call(), transfer, allocation.SettleRequest{}))
			must(c.Move(ctx, c.Call(), batch, allocation.MoveRequest{Location: "B-1", Quantity: allocation.Int(1)}))
			report := must(r.Recall(ctx, viewer, recall))
			want(t, line(showTotals(report.Totals), report.Totals.Freed),
				"20 + 0 - 0 = on hand 18 + transit 0 + sold 2 - 0 + disposed 0 + adjusted 0 + 0 18")
			wantRows(t, must(r.Trace(ctx, viewer, recall, query.Paging{})).Items, showTraced,
				"before: B-AD sold assigned 0")
		})
	}
}

func TestATraceFollowsScannedDatesAndReturns(t *testing.T) {
	c, r, ctx := newChain(t)
	const gtin = "09506000134352"
	c.Product("MILK", allocation.ProductRequest{Name: new("Milk"), GTINs: []string{gtin}})
	c.Stock("W1", "MILK", "GOOD", "2027-04-01", "20")
	c.Stock("W1", "MILK", "BAD", "2027-05-01", "20")
	sellAs(c, "dated", allocation.Item{Barcode: "(01)" + gtin + "(17)270501"})
	sellAs(c, "misdated", allocation.Item{Barcode: "(01)" + gtin + "(17)270501(10)GOOD"})
	back, part := sellAs(c, "back", stocktest.Items("MILK", "1")[0]), sellAs(c, "part", stocktest.Items("MILK", "3")[0])
	day := allocation.MustDate("2027-05-01")
	recall := stocktest.Value(c.Recall(ctx, c.Call(), allocation.RecallRequest{
		SKU: "MILK", Reason: "glass", Selection: allocation.Selection{ExpiresFrom: day, ExpiresTo: day},
	})).ID
	must(c.Return(ctx, c.Call(), back, allocation.ReturnRequest{
		Lines: []allocation.Item{{SKU: "MILK", Lot: "BAD", Quantity: stocktest.Amount("1")}},
	}))
	must(c.Return(ctx, c.Call(), part, allocation.ReturnRequest{Lines: stocktest.Items("MILK", "1")}))

	items := everyPage(t, func(p query.Paging) (query.Page[query.TraceItem], error) {
		return r.Trace(ctx, viewer, recall, p)
	})
	wantRows(t, items, showTraced, "back: BAD returned scanned 1", "dated: GOOD sold scanned 0",
		"misdated: GOOD sold scanned 0", "part: GOOD sold possible 1")
	want(t, showTotals(must(r.Recall(ctx, viewer, recall)).Totals),
		"20 + 0 - 0 = on hand 20 + transit 0 + sold 1 - 1 + disposed 0 + adjusted 0 + 0")
}

func TestADepotThatIsSentRecalledStockSeesTheRecall(t *testing.T) {
	c, r, ctx := newChain(t)
	batch := c.Stock("W1", "MILK", "BAD", "2027-04-01", "20")
	c.Stock("W3", "MILK", "BAD", "2027-04-01", "6")
	recall := c.RecallLot("BAD", "W1")
	want(t, string(fault.CodeOf(errorOf(r.Recall(ctx, inW2, recall)))), "forbidden")
	lines := []allocation.TransferLine{
		{BatchID: batch, Bucket: allocation.RecalledBucket, Item: allocation.Item{Quantity: stocktest.Amount("20")}},
	}
	transfer := stocktest.Value(c.Dispatch(ctx, c.Call(),
		allocation.TransferRequest{From: "W1", To: "W2", Lines: lines})).ID
	must(c.ReceiveTransfer(ctx, c.Call(), transfer, allocation.SettleRequest{}))

	seen := must(r.Recall(ctx, inW2, recall))
	want(t, line(seen.OnlyElsewhere, seen.Totals.OnHand, seen.AwaitingShelfChecks, seen.StillSelling),
		"true 20 [W2] []")
	want(t, line(len(must(r.Recalls(ctx, inW2, query.RecallFilter{})).Items),
		len(must(r.Recalls(ctx, inW3, query.RecallFilter{})).Items)), "1 0")
	must(c.CheckShelf(ctx, c.Call(), recall,
		allocation.ShelfCheckRequest{Warehouse: "W2", Reason: "in the returns cage"}))
	want(t, line(must(r.Recall(ctx, viewer, recall)).StillSelling), "[{W3  6}]")
	lot := must(r.Lots(ctx, viewer, query.LotFilter{Text: "BAD"})).Items[0]
	want(t, line(lot.Recalled, lot.Suspected, lot.NotRecalled), "true false 6")
}

func TestANoticeIsReadForItsProductsAndLots(t *testing.T) {
	c, r, ctx := newChain(t)
	c.Product("MILK", allocation.ProductRequest{Name: new("Whole milk")})
	c.Product("EGGS", allocation.ProductRequest{Name: new("Free-range eggs"), GTINs: []string{"09506000134352"}})
	c.Product("RICE", allocation.ProductRequest{Name: new("Rice")})
	for _, lot := range []string{"K-100", "K202", "K900"} {
		c.Stock("W1", "MILK", lot, "2027-04-01", "5")
	}
	c.Stock("W1", "EGGS", "E777", "2027-04-01", "5")
	c.Stock("W1", "RICE", "R555", "2027-04-01", "5")
	reading := must(r.ReadNotice(ctx, stocktest.Admin, query.NoticeRequest{
		Text: "Recall of 2027-03-09\nWhole Milk 500ml, lots K100, K150 and K201 to K203.\fAlso barcode 9 506000 " +
			"134352, lot E888.",
	}))
	lots := func(all []query.Lot) (names []string) {
		for _, lot := range all {
			names = append(names, lot.Lot)
		}
		return names
	}
	wantRows(t, reading.Products, func(p query.NoticeProduct) string {
		return line(p.SKU, p.ByCode, p.ByName, lots(p.NamedLots), lots(p.OtherLots))
	},
		"MILK true true [K-100 K202] [K900]", "EGGS true false [] [E777]")
	want(t, line(reading.Codes), "[K150 K201 K203 E888]")
}
