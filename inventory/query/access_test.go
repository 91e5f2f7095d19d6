package query_test

import (
	"strings"
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/sheet"
	"github.com/fefo/fefo/inventory/internal/stocktest"
	"github.com/fefo/fefo/inventory/query"
)

func TestALimitedActorSeesOnlyTheirWarehouses(t *testing.T) {
	c, r, ctx := newChain(t)
	milk := c.Stock("W1", "MILK", "A", "2027-03-20", "10")
	c.Stock("W2", "EGGS", "E", "2027-03-20", "10")
	sale, transfer, recall := c.Sell("W1", "MILK", "1"), c.Send("W1", "W2", "MILK", "1"), c.RecallLot("X", "W1", "W2")
	c.Exec(`UPDATE batches SET total_cost = 1 WHERE sku = 'MILK'`)
	for _, outsider := range []access.Actor{
		inW3, {Name: "early", Roles: []access.Role{access.Viewer}, Warehouses: []string{"not opened yet"}},
	} {
		o := must(r.Overview(ctx, outsider, query.WarehouseFilter{}))
		want(t, line(
			must(r.Batches(ctx, outsider, query.BatchFilter{})).Items,
			must(r.Stock(ctx, outsider, query.StockFilter{})).Items,
			must(r.SellingOrder(ctx, outsider, query.ShelfFilter{SKU: "MILK"})).Items,
			must(r.Ledger(ctx, outsider, query.LedgerFilter{})).Items,
			must(r.Allocations(ctx, outsider, query.AllocationFilter{})).Items,
			must(r.Transfers(ctx, outsider, query.TransferFilter{})).Items,
			must(r.Recalls(ctx, outsider, query.RecallFilter{})).Items,
			must(r.Expiring(ctx, outsider, query.ExpiryFilter{Days: 30})).Items,
			must(r.Lots(ctx, outsider, query.LotFilter{})).Items,
			csvOf(t, must(r.ExportLedger(ctx, outsider, query.LedgerFilter{}, sheet.CSV)))[1:],
			o.SellFirst, o.Outlook.Weeks[1], o.Open,
			must(r.Valuation(ctx, outsider, query.WarehouseFilter{})).Total.TotalCost,
			must(r.Search(ctx, outsider, query.SearchFilter{Text: "milk"})).Items[0].OnHand,
			must(r.Reconciliation(ctx, outsider, query.WarehouseFilter{})).OK,
		), "[] [] [] [] [] [] [] [] [] [] [] {0 0} {0 0 0 0 0 0} 0 0 true")
	}
	want(t, line(must(r.Reconciliation(ctx, inW1, query.WarehouseFilter{})).OK,
		must(r.Reconciliation(ctx, viewer, query.WarehouseFilter{})).OK), "false false")
	wantCode(t, fault.Forbidden,
		errorOf(r.Warehouse(ctx, inW3, "W1")), errorOf(r.Batch(ctx, inW3, milk)),
		errorOf(r.Allocation(ctx, inW3, sale)), errorOf(r.PickList(ctx, inW3, sale)),
		errorOf(r.Transfer(ctx, inW3, transfer)), errorOf(r.Recall(ctx, inW3, recall)),
		errorOf(r.ExportTrace(ctx, inW3, []allocation.ID{recall}, sheet.CSV)),
		errorOf(r.Ledger(ctx, inW3, query.LedgerFilter{BatchID: milk.String()})),
		errorOf(r.Stock(ctx, inW3, query.StockFilter{Warehouse: "W1"})),
		errorOf(r.ExportBatches(ctx, inW3, query.BatchFilter{Warehouse: "W9"}, sheet.CSV)),
		errorOf(r.Reconciliation(ctx, inW3, query.WarehouseFilter{Warehouse: "W1"})),
		errorOf(r.Products(ctx, access.Actor{Name: "nobody"}, query.ProductFilter{})))

	want(t, line(must(r.Transfer(ctx, inW2, transfer)).From,
		len(must(r.Transfers(ctx, inW2, query.TransferFilter{Status: "in_transit"})).Items)), "W1 1")
	wantRows(t, must(r.Recalls(ctx, inW2, query.RecallFilter{})).Items, func(r query.Recall) string {
		return line(r.Name, r.Warehouses)
	}, "Whole milk [W2]")
	wantRows(t, everyPage(t, func(p query.Paging) (query.Page[allocation.Warehouse], error) {
		return r.Warehouses(ctx, access.Actor{Roles: []access.Role{access.POS}, Warehouses: []string{"W3", "W1"}}, p)
	}), func(w allocation.Warehouse) string { return w.Code }, "W1", "W3")
}

func TestASplitOrderNeedsAllItsWarehousesButItsPickListOnlyOne(t *testing.T) {
	c, r, ctx := newChain(t)
	c.Stock("W1", "MILK", "A", "2027-04-01", "1")
	c.Stock("W2", "EGGS", "E", "2027-04-01", "1")
	id := c.Order(allocation.OrderRequest{Warehouse: "W1", OrderRef: "split", FallbackWarehouses: []string{"W2"},
		AllowSplit: true, Mode: allocation.Hold,
		Lines: append(stocktest.Items("MILK", "1"), stocktest.Items("EGGS", "1")...)}).ID
	both := access.Actor{Roles: []access.Role{access.Viewer}, Warehouses: []string{"W1", "W2"}}
	wantCode(t, fault.Forbidden, errorOf(r.Allocation(ctx, inW1, id)), errorOf(r.Allocation(ctx, inW2, id)))
	want(t, must(r.Allocation(ctx, both, id)).OrderRef, "split")
	wantRows(t, must(r.Allocations(ctx, inW1, query.AllocationFilter{})).Items, refOf)
	wantRows(t, must(r.Allocations(ctx, both, query.AllocationFilter{})).Items, refOf, "split")
	wantRows(t, must(r.PickList(ctx, inW2, id)).Items, func(i allocation.PickItem) string { return i.Name },
		"Free-range eggs")
	items := func(q query.QueuedOrder) string { return line(q.Items) }
	wantRows(t, must(r.PickingQueue(ctx, inW2, query.QueueFilter{})).Items, items, "1")
	wantRows(t, must(r.PickingQueue(ctx, inW3, query.QueueFilter{})).Items, items)
}

func TestABadFilterIsRefusedByName(t *testing.T) {
	c, r, ctx := newChain(t)
	id := c.Stock("W1", "MILK", "A", "", "1")
	for _, bad := range []string{"a\x00", "\xff", strings.Repeat("x", 9000)} {
		wantCode(t, fault.InvalidRequest,
			errorOf(r.Product(ctx, viewer, bad)), errorOf(r.Products(ctx, viewer, query.ProductFilter{Search: bad})),
			errorOf(r.Batches(ctx, viewer, query.BatchFilter{Warehouse: bad})),
			errorOf(r.Batches(ctx, viewer, query.BatchFilter{SKU: bad})),
			errorOf(r.Batches(ctx, viewer, query.BatchFilter{Lot: bad})),
			errorOf(r.Batches(ctx, viewer, query.BatchFilter{ExpiresBefore: bad})),
			errorOf(r.SellingOrder(ctx, viewer, query.ShelfFilter{SKU: bad})),
			errorOf(r.ExportStock(ctx, viewer, query.StockFilter{SKUs: []string{bad}}, sheet.CSV)),
			errorOf(r.Ledger(ctx, viewer, query.LedgerFilter{BatchID: bad})),
			errorOf(r.Allocations(ctx, viewer, query.AllocationFilter{OrderRef: bad})),
			errorOf(r.Allocations(ctx, viewer, query.AllocationFilter{Status: bad})),
			errorOf(r.Transfers(ctx, viewer, query.TransferFilter{Status: bad})),
			errorOf(r.Discrepancies(ctx, viewer, query.DiscrepancyFilter{SKU: bad})),
			errorOf(r.Recalls(ctx, viewer, query.RecallFilter{SKU: bad})),
			errorOf(r.Search(ctx, viewer, query.SearchFilter{Text: bad})),
			errorOf(r.Lots(ctx, viewer, query.LotFilter{Text: bad})),
			errorOf(r.Lots(ctx, viewer, query.LotFilter{SKU: bad})),
			errorOf(r.Warehouses(ctx, viewer, query.Paging{Cursor: bad})))
	}
	foreign := must(r.Warehouses(ctx, viewer, query.Paging{Limit: 1})).NextCursor
	wantCode(t, fault.InvalidRequest,
		errorOf(r.Warehouses(ctx, viewer, query.Paging{Limit: query.MaxLimit + 1})),
		errorOf(r.Warehouses(ctx, viewer, query.Paging{Limit: -1})),
		errorOf(r.Stock(ctx, viewer, query.StockFilter{Paging: query.Paging{Cursor: foreign}})),
		errorOf(r.Expiring(ctx, viewer, query.ExpiryFilter{Days: -1})),
		errorOf(r.Search(ctx, viewer, query.SearchFilter{Text: strings.Repeat("a ", query.MaxSearchWords+1)})))
	wantCode(t, fault.UnknownWarehouse, errorOf(r.Stock(ctx, viewer, query.StockFilter{Warehouse: "W9"})))
	wantCode(t, fault.NotFound, errorOf(r.Allocation(ctx, viewer, id)), errorOf(r.PickList(ctx, viewer, id)),
		errorOf(r.Transfer(ctx, viewer, id)),
		errorOf(r.Recall(ctx, viewer, id)), errorOf(r.Trace(ctx, viewer, id, query.Paging{})))
}
