package query_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/inventory/internal/stocktest"
	"github.com/fefo/fefo/inventory/query"
)

func showTotals(t query.RecallTotals) string {
	return fmt.Sprintf("%s + %s - %s = on hand %s + transit %s + sold %s - %s + disposed %s + adjusted %s + %s",
		t.Received, t.TransferredIn, t.TransferredOut, t.OnHand, t.InTransit, t.Sold, t.Returned, t.Disposed,
		t.Adjusted, t.Unaccounted)
}

func showSource(s query.Source) string { return line(s.Warehouse, s.SupplierRef, s.Quantity) }

func TestARecallAccountsForEveryUnit(t *testing.T) {
	c, r, ctx := newChain(t)
	bad := c.Stock("W1", "MILK", "BAD", "2027-04-01", "100")
	c.Stock("W1", "MILK", "GOOD", "2027-05-01", "100")
	mistake := c.Stock("W3", "MILK", "BAD", "2027-04-01", "1000")
	c.Change(mistake, allocation.Void, "")
	must(c.Return(ctx, c.Call(), c.Sell("W1", "MILK", "10"),
		allocation.ReturnRequest{Lines: stocktest.Items("MILK", "3")}))
	transfer := c.Send("W1", "W2", "MILK", "20")
	must(c.ReceiveTransfer(ctx, c.Call(), transfer, stocktest.Part("MILK", "8")))
	must(c.CancelTransfer(ctx, c.Call(), transfer, stocktest.Part("MILK", "4")))
	must(c.LoseTransfer(ctx, c.Call(), transfer, stocktest.Part("MILK", "2")))
	must(c.Move(ctx, c.Call(), bad, allocation.MoveRequest{Location: "B-1", Quantity: allocation.Int(7)}))
	c.Change(bad, allocation.Deduct, "1")
	picked := c.Hold("W1", "MILK", "2")
	must(c.Pick(ctx, c.Call(), picked, allocation.PickRequest{BatchID: bad, Quantity: allocation.Int(2)}))
	recall := c.RecallLot("bad")
	c.Change(bad, allocation.Dispose, "5")
	must(c.CheckShelf(ctx, c.Call(), recall, allocation.ShelfCheckRequest{
		Warehouse: "W1", Reason: "none left", SetAside: true,
	}))

	report := must(r.Recall(ctx, viewer, recall))
	want(t, showTotals(report.Totals),
		"100 + 0 - 0 = on hand 79 + transit 6 + sold 10 - 3 + disposed 5 + adjusted 3 + 0")
	wantRows(t, report.Batches, func(b query.RecalledBatch) string { return showBatch(b.Batch) }, "W1 MILK BAD 7",
		"W1 MILK BAD 64", "W2 MILK BAD 8")
	wantRows(t, report.Receipts, showSource, "W1 PO-BAD 100")
	wantRows(t, report.Disposals, func(e query.Entry) string {
		return line(e.QuantityChange, e.Actor, e.Reason)
	}, "-5 ada because")
	wantRows(t, report.PutBacks, func(p allocation.OwedPutBack) string {
		return line(p.AllocationID, p.Quantity)
	}, line(picked, 2))
	want(t, line(report.AwaitingShelfChecks), "[W2]")

	narrowed := must(r.Recall(ctx, inW2, recall))
	want(t, showTotals(narrowed.Totals),
		"0 + 14 - 0 = on hand 8 + transit 6 + sold 0 - 0 + disposed 0 + adjusted 0 + 0")
	want(t, line(narrowed.Receipts, narrowed.Disposals, narrowed.PutBacks, len(narrowed.Steps)), "[] [] [] 1")

	c.Exec(`UPDATE batches SET quantity = quantity - 4, frozen_quantity = 0 WHERE id = $1`, bad.Number)
	want(t, must(r.Recall(ctx, viewer, recall)).Totals.Unaccounted.String(), "4")
}

func TestARecallOfSomeWarehousesCountsWhatCrossesItsBorder(t *testing.T) {
	c, r, ctx := newChain(t)
	depot := c.Stock("W1", "MILK", "BAD", "2027-04-01", "100")
	must(c.Move(ctx, c.Call(), depot, allocation.MoveRequest{Location: "B-1", Quantity: allocation.Int(99)}))
	c.Sell("W1", "MILK", "1")
	must(c.ReceiveTransfer(ctx, c.Call(), c.Send("W1", "W2", "MILK", "30"), allocation.SettleRequest{}))
	must(c.ReceiveTransfer(ctx, c.Call(), c.Send("W2", "W3", "MILK", "9"), allocation.SettleRequest{}))
	c.Sell("W3", "MILK", "1")
	coming := c.Send("W1", "W2", "MILK", "5")
	c.Send("W1", "W3", "MILK", "7")
	recall := c.RecallLot("BAD", "W2")

	report := must(r.Recall(ctx, viewer, recall))
	want(t, showTotals(report.Totals), "0 + 35 - 9 = on hand 21 + transit 5 + sold 0 - 0 + disposed 0 + adjusted 0 + 0")
	wantRows(t, report.Receipts, showSource, "W1 PO-BAD 100")
	must(c.ReceiveTransfer(ctx, c.Call(), coming, allocation.SettleRequest{}))
	want(t, showTotals(must(r.Recall(ctx, viewer, recall)).Totals),
		"0 + 35 - 9 = on hand 26 + transit 0 + sold 0 - 0 + disposed 0 + adjusted 0 + 0")
}

func TestATraceListsWhoGotTheLotAndWhoMayHave(t *testing.T) {
	c, r, ctx := newChain(t)
	place := func(ref, warehouse, lot, quantity string, mode allocation.Mode, soldAt time.Time) allocation.ID {
		c.Wait(time.Minute)
		return c.Order(allocation.OrderRequest{Warehouse: warehouse, OrderRef: ref, CustomerRef: "c-" + ref, Mode: mode,
			SoldAt: soldAt,
			Lines:  []allocation.Item{{SKU: "MILK", Lot: lot, Quantity: stocktest.Amount(quantity)}}}).ID
	}
	sell := func(ref, warehouse, lot string) { place(ref, warehouse, lot, "1", allocation.Sell, time.Time{}) }
	for _, warehouse := range []string{"W1", "W2", "W3"} {
		c.Stock(warehouse, "MILK", "GOOD", "2027-05-01", "100")
	}
	sell("before it came", "W1", "")
	c.Wait(time.Minute)
	bad := c.Stock("W1", "MILK", "BAD", "2027-04-01", "5")
	c.Stock("W2", "MILK", "BAD", "2027-06-01", "5")
	sell("assigned", "W1", "")
	sell("scanned", "W1", "BAD")
	sell("scanned another", "W1", "GOOD")
	sell("earlier lot", "W2", "")
	sell("never had it", "W3", "")
	hold := place("trolley", "W1", "", "1", allocation.Hold, time.Time{})
	must(c.Pick(ctx, c.Call(), hold, allocation.PickRequest{BatchID: bad, Quantity: allocation.Int(1)}))
	recall := c.RecallLot("BAD")
	sell("before the check", "W1", "")
	exposed := c.Now()
	c.Wait(time.Minute)
	must(c.CheckShelf(ctx, c.Call(), recall, allocation.ShelfCheckRequest{
		Warehouse: "W1", Reason: "cleared", SetAside: true,
	}))
	sell("after the check", "W1", "")
	sell("unchecked", "W2", "")
	place("offline too early", "W1", "", "1", allocation.Offline, stocktest.Start)
	place("offline in time", "W1", "", "1", allocation.Offline, exposed)
	place("offline too late", "W1", "", "1", allocation.Offline, c.Now())
	place("offline short", "W1", "bad", "5", allocation.Offline, exposed)
	place("short of another", "W1", "OTHER", "5", allocation.Offline, exposed)
	must(c.LiftRecall(ctx, c.Call(), recall, allocation.ReasonRequest{Reason: "false alarm"}))
	sell("after the lift", "W2", "")
	place("held again", "W2", "BAD", "2", allocation.Hold, time.Time{})

	trace := func(actor access.Actor) []query.TraceItem {
		return everyPage(t, func(p query.Paging) (query.Page[query.TraceItem], error) {
			return r.Trace(ctx, actor, recall, p)
		})
	}
	items := trace(viewer)
	wantRows(t, items, func(i query.TraceItem) string {
		return line(i.OrderRef+":", i.Warehouse, i.Lot, i.Quantity, i.Status, i.Stage, i.Match)
	},
		"assigned: W1 BAD 1 confirmed sold assigned", "scanned: W1 BAD 1 confirmed sold scanned",
		"offline short: W1 BAD 3 confirmed sold scanned",
		"offline short: W1 bad 2 confirmed unbooked scanned",
		"before the check: W1 GOOD 1 confirmed sold possible", "offline in time: W1 GOOD 1 confirmed sold possible",
		"earlier lot: W2 GOOD 1 confirmed sold possible", "unchecked: W2 GOOD 1 confirmed sold possible")
	want(t, line(items[2].CustomerRef, items[2].At), line("c-offline short", exposed))
	wantRows(t, trace(inW2), func(i query.TraceItem) string { return i.OrderRef }, "earlier lot", "unchecked")
}
