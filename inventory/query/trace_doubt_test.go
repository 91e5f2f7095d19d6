package query_test

import (
	"testing"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/stocktest"
	"github.com/fefo/fefo/inventory/query"
)

func oneOfLot(lot string) allocation.Item {
	return allocation.Item{SKU: "MILK", Lot: lot, Quantity: stocktest.Amount("1")}
}

func recallDate(c *stocktest.Chain, date string) allocation.ID {
	day := allocation.MustDate(date)
	request := allocation.RecallRequest{SKU: "MILK", Reason: "glass"}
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
	must(c.Return(ctx, c.Call(), order, allocation.ReturnRequest{Lines: []allocation.Item{oneOfLot("OTHER")}}))
	traced := must(r.Trace(ctx, viewer, recall, query.Paging{})).Items
	wantRows(t, traced, showTraced, "unscanned: FIRST rebooked possible 0")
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
		c.Order(allocation.OrderRequest{
			Warehouse: "W1", OrderRef: lot, Mode: allocation.Offline, SoldAt: c.Now(),
			Lines: []allocation.Item{oneOfLot(lot)},
		})
	}
	recall := recallDate(c, "2027-04-01")
	correctLot(c, batch, "K010")
	traced := must(r.Trace(ctx, viewer, recall, query.Paging{})).Items
	wantRows(t, traced, showTraced, "K100: K100 unbooked scanned 0", "K-100: K-100 unbooked scanned 0")
}

func TestStraysPutEarlierUnscannedSalesInTheTrace(t *testing.T) {
	c, r, ctx := newChain(t)
	c.Stock("W1", "MILK", "GOOD", "2027-06-01", "20")
	sellAs(c, "before", stocktest.Items("MILK", "1")[0])
	c.Wait(time.Minute)
	recall := c.RecallLot("BAD")
	strays := []allocation.StrayPack{{Label: allocation.Label{Lot: "BAD"}, Quantity: allocation.Int(2)}}
	must(c.CheckShelf(ctx, c.Call(), recall,
		allocation.ShelfCheckRequest{Warehouse: "W1", Reason: "found", Strays: strays}))
	c.Wait(time.Minute)
	sellAs(c, "after", stocktest.Items("MILK", "1")[0])
	wantRows(t, must(r.Trace(ctx, viewer, recall, query.Paging{})).Items, showTraced, "before: GOOD sold possible 0")

	c.Wait(time.Minute)
	c.Stock("W2", "MILK", "BAD", "2027-06-01", "5") // the strays cannot be of this delivery
	wantRows(t, must(r.Trace(ctx, viewer, recall, query.Paging{})).Items, showTraced, "before: GOOD sold possible 0")
}

func TestSalesBeforeASightingStayInTheTraceWhenTheLotIsDeliveredLater(t *testing.T) {
	c, r, ctx := newChain(t)
	c.Stock("W1", "MILK", "GOOD", "2027-06-01", "20")
	sellAs(c, "before", oneOfLot(""))
	c.Wait(time.Minute)
	c.Order(allocation.OrderRequest{
		Warehouse: "W1", OrderRef: "seen", Mode: allocation.Offline, SoldAt: c.Now(),
		Lines: []allocation.Item{oneOfLot("BAD")},
	})
	recall := c.RecallLot("BAD")
	c.Wait(time.Minute)
	c.Stock("W1", "MILK", "BAD", "2027-06-01", "5")
	wantRows(t, must(r.Trace(ctx, viewer, recall, query.Paging{})).Items, showTraced,
		"seen: BAD unbooked scanned 0", "before: GOOD sold possible 0")
}

func TestAnOrderThatWasOnATrolleyAtTheShelfCheckIsWarnedAndTraced(t *testing.T) {
	c, r, ctx := newChain(t)
	good := c.Stock("W1", "MILK", "GOOD", "2027-06-01", "20")
	c.Stock("W1", "MILK", "BAD", "2027-07-01", "20")
	picked, untouched := c.Hold("W1", "MILK", "2"), c.Hold("W1", "MILK", "1")
	must(c.Pick(ctx, c.Call(), picked, allocation.PickRequest{BatchID: good, Quantity: allocation.Int(2)}))
	recall := c.RecallLot("BAD")
	must(c.CheckShelf(ctx, c.Call(), recall,
		allocation.ShelfCheckRequest{Warehouse: "W1", Reason: "done", SetAside: true}))
	c.Wait(time.Minute)
	for order, notices := range map[allocation.ID]int{picked: 1, untouched: 0} {
		want(t, line(len(stocktest.Value(c.Confirm(ctx, c.Call(), order, allocation.ConfirmRequest{})).Notices)),
			line(notices))
	}
	traced := must(r.Trace(ctx, viewer, recall, query.Paging{})).Items
	want(t, line(len(traced), traced[0].AllocationID), line(1, picked))
}
