package query_test

import (
	"slices"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/stocktest"
	"github.com/fefo/fefo/inventory/query"
	"github.com/fefo/fefo/inventory/reconcile"
	"github.com/fefo/fefo/test/fefotest"
)

func wantFound(t *testing.T, r *query.Reader, filter query.AllocationFilter, refs ...string) {
	t.Helper()
	wantRows(t, everyPage(t, func(p query.Paging) (query.Page[allocation.Allocation], error) {
		filter.Paging = p
		return r.Allocations(t.Context(), viewer, filter)
	}), refOf, refs...)
}

func TestOrdersAreFoundByCustomerAndSerial(t *testing.T) {
	c, r, _ := newChain(t)
	c.Product("MILK", allocation.ProductRequest{GTINs: []string{"09506000134352"}})
	c.Stock("W1", "MILK", "A", "2027-04-01", "10")
	order := func(ref, customer string, serials ...string) allocation.OrderRequest {
		request := allocation.OrderRequest{Warehouse: "W1", OrderRef: ref, CustomerRef: customer}
		for _, serial := range serials {
			request.Lines = append(request.Lines, allocation.Item{Barcode: "(01)09506000134352(21)" + serial})
		}
		return request
	}
	hold := order("held", "ann", "S2", "S4")
	hold.Mode = allocation.Hold
	id := c.Order(hold).ID
	c.Order(order("first", "ann", "S1", "S2"))
	c.Order(order("second", "bob", "S3"))
	wantFound(t, r, query.AllocationFilter{CustomerRef: "ann"}, "first", "held")
	wantFound(t, r, query.AllocationFilter{Serial: "S2"}, "first", "held")
	wantFound(t, r, query.AllocationFilter{Serial: "S2", CustomerRef: "bob"})

	offline := order("", "", "S4", "S5")
	offline.Mode, offline.SoldAt, offline.AllocationID = allocation.Offline, c.Now(), id
	c.Order(offline)
	for serial, refs := range map[string][]string{"S2": {"first"}, "S4": {"held"}, "S5": {"held"}, "S": nil} {
		wantFound(t, r, query.AllocationFilter{Serial: serial}, refs...)
	}
}

func TestAnOrdersDateIsThatOfItsSaleInItsOwnWarehouse(t *testing.T) {
	c, r, ctx := newChain(t)
	c.Warehouse("W2", "Pacific/Auckland") // where the 11th has begun
	for _, warehouse := range []string{"W1", "W2"} {
		c.Stock(warehouse, "MILK", "A", "2027-04-01", "10")
	}
	place := func(request allocation.OrderRequest) allocation.ID {
		request.Lines = stocktest.Items("MILK", "1")
		return c.Order(request).ID
	}
	place(allocation.OrderRequest{Warehouse: "W1", OrderRef: "noon"})
	place(allocation.OrderRequest{Warehouse: "W2", OrderRef: "auckland"})
	hold := place(allocation.OrderRequest{
		Warehouse: "W1", OrderRef: "hold", Mode: allocation.Hold, HoldSeconds: new(0),
	})
	c.Wait(12 * time.Hour)
	place(allocation.OrderRequest{Warehouse: "W1", OrderRef: "midnight"})
	lastMoment := c.Now().Add(-time.Microsecond)
	place(allocation.OrderRequest{Warehouse: "W1", OrderRef: "offline", Mode: allocation.Offline, SoldAt: lastMoment})

	tenth, eleventh := allocation.MustDate("2027-03-10"), allocation.MustDate("2027-03-11")
	wantFound(t, r, query.AllocationFilter{From: tenth, To: tenth}, "offline", "hold", "noon")
	must(c.Confirm(ctx, c.Call(), hold, allocation.ConfirmRequest{}))
	wantFound(t, r, query.AllocationFilter{To: tenth}, "offline", "noon")
	wantFound(t, r, query.AllocationFilter{From: eleventh}, "midnight", "hold", "auckland")
	lastDay := allocation.MustDate("9999-12-31")
	wantFound(t, r, query.AllocationFilter{From: eleventh, To: lastDay, Warehouse: "W2"}, "auckland")
	backwards := query.AllocationFilter{From: eleventh, To: tenth}
	wantCode(t, fault.InvalidRequest, errorOf(r.Allocations(ctx, viewer, backwards)))
}

func TestNoOrderDependsOnAStoredReplyOrEvent(t *testing.T) {
	c, r, ctx := newChain(t)
	batch := c.Stock("W1", "MILK", "A", "2027-04-01", "10")
	c.Stock("W1", "MILK", "BAD", "2027-05-01", "10")
	c.RecallLot("BAD")
	sale := c.Order(allocation.OrderRequest{Warehouse: "W1", CustomerRef: "ann", Lines: stocktest.Items("MILK", "3")})
	hold := c.Hold("W1", "MILK", "2")
	c.Exec(`DELETE FROM operations`)

	want(t, line(len(sale.Notices), sale.Notices[0].Lots), "1 [BAD]")
	want(t, string(must(json.Marshal(must(r.Allocation(ctx, viewer, sale.ID))))), string(must(json.Marshal(sale))))
	must(c.Pick(ctx, c.Call(), hold, allocation.PickRequest{BatchID: batch, Quantity: allocation.Int(2)}))
	c.Exec(`DELETE FROM operations`)
	want(t, must(r.PickList(ctx, viewer, hold)).Items[0].Picked.String(), "2")
	must(c.Confirm(ctx, c.Call(), hold, allocation.ConfirmRequest{}))
	must(c.Return(ctx, c.Call(), sale.ID, allocation.ReturnRequest{Lines: stocktest.Items("MILK", "1")}))
	recall := c.RecallLot("A")
	c.Exec(`DELETE FROM operations`)

	wantRows(t, must(r.Trace(ctx, viewer, recall, query.Paging{})).Items, func(item query.TraceItem) string {
		return line(item.AllocationID, item.CustomerRef, item.Quantity, item.Returned)
	}, line(sale.ID, "ann 3 1"), line(hold, " 2 0"))
	want(t, line(must(reconcile.Books(ctx, c.Router.History())).Problems), "[]")
	want(t, line(fefotest.Value[int](t, c.URL, `SELECT count(*) FROM allocation_parts`)), "0")
}

func TestAPickWritesTheSameFewBytesHoweverLargeItsOrder(t *testing.T) {
	c, _, ctx := newChain(t)
	c.Stock("W1", "EGGS", "E", "2027-04-01", "1000")
	milk := c.Stock("W1", "MILK", "A", "2027-04-01", "10")
	written := func(otherLines int) string {
		lines := append(slices.Repeat(stocktest.Items("EGGS", "1"), otherLines), stocktest.Items("MILK", "1")...)
		hold := c.Order(allocation.OrderRequest{Warehouse: "W1", Mode: allocation.Hold, Lines: lines}).ID
		must(c.Pick(ctx, c.Call(), hold, allocation.PickRequest{BatchID: milk, Quantity: allocation.Int(1)}))
		return fefotest.Value[string](t, c.URL, `SELECT concat_ws(' ', count(*), max(pg_column_size(a.*)) < 128,
				max(pg_column_size(p.*)) < 128)
			FROM allocations a JOIN allocation_parts p ON p.allocation_id = a.id AND p.warehouse_id = a.warehouse_id
			WHERE a.id = $1 AND p.xmin = a.xmin`, hold.Number)
	}
	want(t, written(1), "1 t t")
	want(t, written(400), "1 t t")
}

func TestTraceShowsTheScannedLotAndSerialWhicheverBatchStoodIn(t *testing.T) {
	c, r, ctx := newChain(t)
	c.Product("MILK", allocation.ProductRequest{GTINs: []string{"09506000134352"}})
	c.Stock("W1", "MILK", "OLD", "2027-04-01", "1")
	c.Stock("W1", "MILK", "NEW", "2027-05-01", "10")
	c.Sell("W1", "MILK", "1")
	c.Order(allocation.OrderRequest{
		Warehouse: "W1", Lines: []allocation.Item{{Barcode: "(01)09506000134352(10)OLD(21)S1"}},
	})
	show := func(item query.TraceItem) string { return line(item.Match, item.Lot, item.ScannedLot, item.Serials) }
	traceOf := func(lot string) []query.TraceItem {
		return must(r.Trace(ctx, viewer, c.RecallLot(lot), query.Paging{})).Items
	}
	wantRows(t, traceOf("OLD"), show, "assigned OLD  []", "scanned OLD OLD [S1]")
	wantRows(t, traceOf("NEW"), show, "assigned NEW OLD [S1]", "possible OLD  []")
}

func TestTraceAndReportShowARecalledPackOnATrolleyWhicheverBatchStoodIn(t *testing.T) {
	c, r, ctx := newChain(t)
	c.Product("MILK", allocation.ProductRequest{GTINs: []string{"09506000134352"}})
	c.Stock("W1", "MILK", "OLD", "2027-04-01", "1")
	fresh := c.Stock("W1", "MILK", "NEW", "2027-05-01", "10")
	c.Sell("W1", "MILK", "1")
	hold := c.Order(allocation.OrderRequest{
		Warehouse: "W1", Mode: allocation.Hold, Lines: []allocation.Item{{Barcode: "(01)09506000134352(10)OLD"}},
	})
	must(c.Pick(ctx, c.Call(), hold.ID, allocation.PickRequest{BatchID: fresh, Quantity: allocation.Int(1)}))
	recall := c.RecallLot("OLD")
	show := func(item query.TraceItem) string { return line(item.Stage, item.Lot, item.ScannedLot) }
	wantRows(t, must(r.Trace(ctx, viewer, recall, query.Paging{})).Items, show, "sold OLD ", "to_put_back NEW OLD")
	want(t, line(len(must(r.Recall(ctx, viewer, recall)).PutBacks)), "1")
}
