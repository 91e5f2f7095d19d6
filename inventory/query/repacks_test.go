package query_test

import (
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/stocktest"
	"github.com/fefo/fefo/inventory/query"
)

func showProductTotals(t query.ProductTotals) string {
	return line(t.SKU, "in", t.Received, t.FromRepacks, t.TransferredIn, "on hand", t.OnHand, "transit", t.InTransit,
		"sold", t.Sold, "repacked", t.Repacked, "sent back", t.ReturnedToSupplier, "unaccounted", t.Unaccounted)
}

func TestARecallAccountsForAndTracesEachProductThatItsStockBecame(t *testing.T) {
	c, r, ctx := newChain(t)
	c.Stock("W1", "EGGS", "GOOD", "2027-03-25", "1")
	sack := c.Stock("W1", "MILK", "A", "2027-04-01", "30")
	c.Sell("W1", "MILK", "1")
	repack := c.RepackInto("W1", sack, "25", "EGGS", "B1", "100")
	c.Sell("W1", "EGGS", "4")
	transfer := c.Send("W1", "W2", "EGGS", "20")
	must(c.ReceiveTransfer(ctx, c.Call(), transfer, stocktest.Part("EGGS", "15")))
	c.Sell("W2", "EGGS", "2")
	recall := c.RecallLot("A")
	must(c.Adjust(ctx, c.Call(), sack, allocation.Adjustment{
		Kind: allocation.ReturnToSupplier, From: allocation.RecalledBucket, Quantity: stocktest.Amount("3"),
		Reason: "x",
	}))

	report := must(r.Recall(ctx, viewer, recall))
	wantRows(t, report.TotalsBySKU, showProductTotals,
		"MILK in 30 0 0 on hand 1 transit 0 sold 1 repacked 25 sent back 3 unaccounted 0",
		"EGGS in 0 100 0 on hand 90 transit 5 sold 5 repacked 0 sent back 0 unaccounted 0")
	want(t, line(report.AwaitingShelfChecks, len(report.Batches), len(report.Disposals)), "[W1 W2] 3 1")
	traced := everyPage(t, func(p query.Paging) (query.Page[query.TraceItem], error) {
		return r.Trace(ctx, viewer, recall, p)
	})
	wantRows(t, traced, func(i query.TraceItem) string { return line(i.SKU, i.Warehouse, i.Lot, i.Quantity, i.Match) },
		"MILK W1 A 1 assigned", "EGGS W1 B1 3 assigned", "EGGS W2 B1 2 assigned", "EGGS W1 GOOD 1 possible")

	inW2 := access.Actor{Name: "shop", Roles: viewer.Roles, Warehouses: []string{"W2"}}
	seen := must(r.Recall(ctx, inW2, recall))
	want(t, line(len(seen.Repacked), showProductTotals(seen.TotalsBySKU[1])),
		"0 EGGS in 0 0 20 on hand 13 transit 5 sold 2 repacked 0 sent back 0 unaccounted 0")
	want(t, line(seen.UnmatchedLots, seen.Warnings), "[] []")
	wantCode(t, fault.Forbidden, errorOf(r.Repack(ctx, inW2, repack.ID)))
	want(t, line(len(must(r.Repacks(ctx, inW2, query.RepackFilter{})).Items),
		len(must(r.Repacks(ctx, viewer, query.RepackFilter{SKU: "EGGS"})).Items),
		len(must(r.Recalls(ctx, viewer, query.RecallFilter{SKU: "EGGS"})).Items)), "0 1 1")
}

func TestUnitsThatRejoinedAnotherBatchStayAccountedFor(t *testing.T) {
	c, r, ctx := newChain(t)
	unlabelled := c.Stock("W1", "MILK", "", "2027-04-01", "10")
	part := allocation.MoveRequest{Location: "B-1", Quantity: allocation.Int(2)}
	twin := stocktest.Value(c.Move(ctx, c.Call(), unlabelled, part)).ID
	must(c.Move(ctx, c.Call(), unlabelled, part))
	must(c.Adjust(ctx, c.Call(), twin, allocation.Adjustment{
		Kind: allocation.Correct, Scope: allocation.ScopeBatch, Lot: new("GOOD"), Reason: "read",
	}))
	want(t, showTotals(must(r.Recall(ctx, viewer, c.RecallLot("A"))).Totals),
		"10 + 0 - 4 = on hand 6 + transit 0 + sold 0 - 0 + disposed 0 + adjusted 0 + 0")
}
