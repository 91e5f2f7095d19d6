package query_test

import (
	"testing"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory"
	"github.com/fefo/fefo/inventory/internal/stocktest"
	"github.com/fefo/fefo/inventory/query"
)

func oneOfLot(lot string) inventory.Item {
	return inventory.Item{SKU: "MILK", Lot: lot, Quantity: stocktest.Amount("1")}
}

func recallDate(c *stocktest.Chain, date string) allocation.ID {
	day := allocation.MustDate(date)
	request := inventory.RecallRequest{SKU: "MILK", Reason: "glass"}
	request.ExpiresFrom, request.ExpiresTo = day, day
	return stocktest.Value(c.Recall(c.T.Context(), c.Call(), request)).ID
}

func TestASaleThatIsRebookedToAnUncaughtBatchStaysInTheTrace(t *testing.T) {
	c, r, ctx := newChain(t)
	c.Stock("W1", "MILK", "FIRST", "2027-04-01", "5")
	c.Stock("W1", "MILK", "OTHER", "2027-05-01", "5")
	c.Stock("W1", "MILK", "BAD", "2027-06-01", "5")
	order := sellAs(c, "unscanned", oneOfLot(""))
	recall := c.RecallLot("BAD")
	must(c.Return(ctx, c.Call(), order, inventory.ReturnRequest{Lines: []inventory.Item{oneOfLot("OTHER")}}))
	traced := must(r.Trace(ctx, viewer, recall, query.Paging{})).Items
	wantRows(t, traced, showTraced, "unscanned: FIRST returned possible 1")
}

func TestARecallByExpiryTracesItsLotsWhereTheBooksGiveThemAnotherDate(t *testing.T) {
	c, r, ctx := newChain(t)
	c.Stock("W1", "MILK", "BAD", "2027-04-01", "5")
	c.Stock("W1", "MILK", "BAD", "2027-05-01", "5")
	c.Stock("W1", "MILK", "GOOD", "2027-06-01", "5")
	sellAs(c, "same lot", oneOfLot("BAD"))
	sellAs(c, "other lot", oneOfLot("GOOD"))
	traced := must(r.Trace(ctx, viewer, recallDate(c, "2027-05-01"), query.Paging{})).Items
	wantRows(t, traced, showTraced, "same lot: BAD sold possible 0")
}

func TestAnUnbookedSaleIsTracedByALotThatACaughtBatchHadOrLooksLike(t *testing.T) {
	c, r, ctx := newChain(t)
	batch := c.Stock("W1", "MILK", "K100", "2027-04-01", "1")
	c.Change(batch, allocation.Deduct, "1")
	c.Wait(time.Minute)
	for _, lot := range []string{"K100", "K-100", "K200"} {
		c.Order(inventory.OrderRequest{
			Warehouse: "W1", OrderRef: lot, Mode: allocation.Offline, SoldAt: c.Now(),
			Lines: []inventory.Item{oneOfLot(lot)},
		})
	}
	recall := recallDate(c, "2027-04-01")
	correctLot(c, batch, "K010")
	traced := must(r.Trace(ctx, viewer, recall, query.Paging{})).Items
	wantRows(t, traced, showTraced, "K100: K100 unbooked scanned 0", "K-100: K-100 unbooked scanned 0")
}
