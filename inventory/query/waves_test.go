package query_test

import (
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/stocktest"
	"github.com/fefo/fefo/inventory/query"
)

func TestWaveFollowsItsOrdersAndNamesTheTote(t *testing.T) {
	c, r, ctx := newChain(t)
	bad := c.Stock("W1", "MILK", "BAD", "2027-04-01", "7")
	c.Stock("W1", "MILK", "GOOD", "2027-05-01", "10")
	first, second := c.Hold("W1", "MILK", "3"), c.Hold("W1", "MILK", "4")
	id := stocktest.Value(c.StartWave(ctx, c.Call(), allocation.WaveRequest{Warehouse: "W1", MaxOrders: 9})).ID
	must(c.Pick(ctx, c.Call(), second, allocation.PickRequest{BatchID: bad, Quantity: allocation.Int(4)}))
	c.RecallLot("BAD")
	other := c.Call()
	other.Actor.Name = "bob"
	must(c.StartPicking(ctx, other, first, allocation.StartRequest{TakeOver: true}))

	wave := must(r.Wave(ctx, viewer, id))
	wantRows(t, wave.Items, func(i allocation.WaveItem) string { return line(i.Tote, i.Quantity, i.Lot) }, "2 4 GOOD")
	wantRows(t, wave.PutBacks, func(p allocation.WavePutBack) string { return line(p.Tote, p.Lot) }, "2 BAD")
	wantRows(t, wave.Totes, func(tote allocation.Tote) string { return tote.TakenBy }, "bob", "")
	outsider := access.Actor{Name: "w2", Roles: viewer.Roles, Warehouses: []string{"W2"}}
	wantCode(t, fault.Forbidden, errorOf(r.Wave(ctx, outsider, id)))
	wantCode(t, fault.NotFound, errorOf(r.Wave(ctx, viewer, first)))
}

func TestQueueGoesByDeliveryDateAndLeavesOutWhatIsNotReady(t *testing.T) {
	c, r, ctx := newChain(t)
	c.Stock("W1", "MILK", "A", "2027-05-01", "10")
	hold := func(ref string, inDays int, notReady bool) allocation.ID {
		return c.Order(allocation.OrderRequest{
			Warehouse: "W1", Mode: allocation.Hold, OrderRef: ref, Lines: stocktest.Items("MILK", "1"),
			DeliverOn: allocation.DateOf(c.Now()).AddDays(inDays), NotReady: notReady,
		}).ID
	}
	hold("later", 2, false)
	hold("unpaid", 0, true)
	must(c.StartPicking(ctx, c.Call(), hold("sooner", 1, false), allocation.StartRequest{}))
	hold("last", 2, false)
	wantRows(t, everyPage(t, func(p query.Paging) (query.Page[query.QueuedOrder], error) {
		return r.PickingQueue(ctx, viewer, query.QueueFilter{Paging: p})
	}), func(q query.QueuedOrder) string { return line(q.OrderRef, len(q.Claims)) }, "sooner 1", "later 0", "last 0")
}

func TestStockAnswersForADeliveryDateAndSeveralProducts(t *testing.T) {
	c, r, ctx := newChain(t)
	for _, sku := range []string{"EGGS", "HAM"} {
		c.Product(sku, allocation.ProductRequest{Name: new(sku)})
		c.Stock("W1", sku, "A", "2027-04-01", "3")
		c.Stock("W1", sku, "B", "2027-04-02", "4")
	}
	c.Stock("W1", "MILK", "A", "2027-04-01", "10")
	stock := must(r.Stock(ctx, viewer, query.StockFilter{
		SKUs: []string{"MILK", "EGGS"}, DeliverOn: allocation.MustDate("2027-03-30"), MinShelfLifeDays: 3,
	}))
	wantRows(t, stock.Items, func(s query.Stock) string { return line(s.SKU, s.Available, s.ShortDated) },
		"EGGS 4 3", "MILK 0 10")
}
