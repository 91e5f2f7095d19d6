package query_test

import (
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/stocktest"
)

func TestClearingARecallTakesWhatWasRepackedAndShowsInItsTotals(t *testing.T) {
	c, r, ctx := newChain(t)
	c.Stock("W1", "EGGS", "GOOD", "2027-03-25", "1")
	c.RepackInto("W1", c.Stock("W1", "MILK", "A", "2027-04-01", "30"), "25", "EGGS", "B1", "100")
	request := allocation.ClearingRequest{Warehouse: "W1", Kind: allocation.ReturnToSupplier, Reason: "Glass"}
	request.RecallID = c.RecallLot("A")
	booked := stocktest.Value(c.AdjustMany(ctx, c.Call(), request))

	wantRows(t, must(r.Recall(ctx, viewer, request.RecallID)).TotalsBySKU, showProductTotals,
		"MILK in 30 0 0 on hand 0 transit 0 sold 0 repacked 25 sent back 5 unaccounted 0",
		"EGGS in 0 100 0 on hand 0 transit 0 sold 0 repacked 0 sent back 100 unaccounted 0")
	wantRows(t, must(r.Clearing(ctx, viewer, booked.ID)).Items,
		func(item allocation.ClearingItem) string { return line(item.SKU, item.Lot, item.Quantity) },
		"EGGS B1 100", "MILK A 5")
}
