package query_test

import (
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/sheet"
	"github.com/fefo/fefo/inventory/internal/stocktest"
	"github.com/fefo/fefo/inventory/query"
)

func showBatch(b query.Batch) string { return line(b.Warehouse, b.SKU, b.Lot, b.Quantity) }

func lotOf(b query.Batch) string { return b.Lot }

func TestBatchListsHaveEmptyBatchesButNotVoidedOnes(t *testing.T) {
	c, r, ctx := newChain(t)
	c.Stock("W2", "MILK", "a", "2027-04-01", "1")
	c.Stock("W1", "MILK", "B", "2027-05-01", "2")
	c.Stock("W1", "MILK", "A", "2027-04-01", "3")
	c.Stock("W1", "EGGS", "A", "", "4")
	voided := c.Stock("W1", "EGGS", "V", "", "5")
	c.Change(voided, allocation.Void, "")
	c.Sell("W2", "MILK", "1")
	for filter, expected := range map[query.BatchFilter][]string{
		{}:                            {"W1 EGGS A 4", "W1 MILK A 3", "W1 MILK B 2", "W2 MILK a 0"},
		{Warehouse: "W1"}:             {"W1 EGGS A 4", "W1 MILK A 3", "W1 MILK B 2"},
		{SKU: "MILK", Lot: " a"}:      {"W1 MILK A 3", "W2 MILK a 0"},
		{SKU: "MILK", Stocked: true}:  {"W1 MILK A 3", "W1 MILK B 2"},
		{ExpiresBefore: "2027-05-01"}: {"W1 MILK A 3", "W2 MILK a 0"},
		{SKU: "' OR true --?"}:        nil,
	} {
		wantRows(t, everyPage(t, func(p query.Paging) (query.Page[query.Batch], error) {
			filter.Paging = p
			return r.Batches(ctx, viewer, filter)
		}), showBatch, expected...)
	}
	wantCode(t, fault.NotFound, errorOf(r.Batch(ctx, viewer, voided)),
		errorOf(r.Batch(ctx, viewer, allocation.ID{Warehouse: 99, Number: 1})))
}

func TestEachUnitOnHandIsCountedInOneState(t *testing.T) {
	c, r, ctx := newChain(t)
	c.Product("MILK", allocation.ProductRequest{Name: new("Whole milk"), StopSaleDays: new(2)})
	good := c.Stock("W1", "MILK", "GOOD", "2027-03-12", "100")
	c.Stock("W1", "MILK", "NEVER", "", "1")
	c.Stock("W1", "MILK", "SHORT", "2027-03-10", "20")
	c.Stock("W1", "MILK", "OLD", "2027-03-09", "30")
	c.Stock("W1", "MILK", "BAD", "2027-03-01", "40")
	c.RecallLot("BAD")
	c.Change(good, allocation.Freeze, "2")
	c.Change(good, allocation.Damage, "3")
	c.Hold("W1", "MILK", "4")
	c.Send("W1", "W2", "MILK", "5")
	c.Stock("W3", "EGGS", "E", "", "1")
	c.Sell("W3", "EGGS", "1")
	c.Change(c.Stock("W1", "EGGS", "V", "", "5"), allocation.Void, "")

	stock := everyPage(t, func(p query.Paging) (query.Page[query.Stock], error) {
		return r.Stock(ctx, viewer, query.StockFilter{Paging: p})
	})
	wantRows(t, stock, func(s query.Stock) string {
		return line(s.Warehouse, s.Name, s.OnHand, s.Available, s.Frozen, s.Damaged, s.Locked, s.ShortDated, s.Expired,
			s.Recalled, s.InTransit, s.NextExpiry)
	}, "W3 Free-range eggs 0 0 0 0 0 0 0 0 0 ", "W1 Whole milk 186 87 2 3 4 20 30 40 0 2027-03-12",
		"W2 Whole milk 0 0 0 0 0 0 0 0 5 ")

	shelf := everyPage(t, func(p query.Paging) (query.Page[query.Batch], error) {
		return r.SellingOrder(ctx, viewer, query.ShelfFilter{SKU: "MILK", Paging: p})
	})
	wantRows(t, shelf, func(b query.Batch) string { return line(b.Lot, b.Obstacle) }, "BAD recalled", "OLD expired",
		"SHORT short_dated", "GOOD ", "NEVER ")

	value := must(r.Valuation(ctx, viewer, query.WarehouseFilter{}))
	wantRows(t, value.Items, func(v query.WarehouseValue) string { return line(v.Warehouse, v.Value) },
		"W1 {5 372 60 80 0 372}", "W2 {0 0 0 0 10 10}", "W3 {0 0 0 0 0 0}")
	want(t, value.Total.TotalCost.String(), "382")

	o := must(r.Overview(ctx, viewer, query.WarehouseFilter{}))
	wantRows(t, o.SellFirst, lotOf, "GOOD")
	wantRows(t, o.WriteOff, lotOf, "OLD", "SHORT")
	want(t, line(o.Outlook.Expired, o.Outlook.Weeks[0], o.Outlook.Later, o.Outlook.Undated, o.Open),
		"{2 140} {2 230} {0 0} {1 2} {1 0 1 0 0 1}")
}

func TestExpiryGoesByEachWarehousesOwnDate(t *testing.T) {
	c, r, ctx := newChain(t)
	for _, warehouse := range []string{"W1", "W2"} {
		for lot, date := range map[string]string{
			"10": "2027-03-10", "11": "2027-03-11", "17": "2027-03-17", "far": "2027-06-03", "never": "",
		} {
			c.Stock(warehouse, "MILK", lot, date, "1")
		}
	}
	expired := func() string {
		return must(r.Stock(ctx, viewer, query.StockFilter{Warehouse: "W2"})).Items[0].Expired.String()
	}
	want(t, expired(), "0")
	c.Warehouse("W2", "Pacific/Auckland") // where it is already the 11th
	want(t, expired(), "1")

	var report query.ExpiryReport
	wantRows(t, everyPage(t, func(p query.Paging) (query.Page[query.Batch], error) {
		report = must(r.Expiring(ctx, viewer, query.ExpiryFilter{Days: 6, Paging: p}))
		return report.Page, nil
	}), func(b query.Batch) string { return line(b.Warehouse, b.Lot, *b.DaysLeft) }, "W1 10 0", "W2 10 -1", "W1 11 1",
		"W2 11 0", "W2 17 6")
	want(t, line(report.Batches, report.TotalCost), "5 10")
	want(t, line(len(csvOf(t,
		must(r.ExportExpiring(ctx, viewer, query.ExpiryFilter{Days: query.MaxExpiryDays}, sheet.CSV))))), "9")

	o := must(r.Overview(ctx, viewer, query.WarehouseFilter{})).Outlook
	want(t, line(o.Expired, o.Weeks[0], o.Weeks[1], o.Weeks[11], o.Later, o.Undated),
		"{1 2} {4 8} {1 2} {0 0} {2 4} {2 4}")
	want(t, must(r.Valuation(ctx, viewer, query.WarehouseFilter{})).Total.Expired.String(), "2")
}

func TestTheLedgerExplainsEachChangeInOrder(t *testing.T) {
	c, r, ctx := newChain(t)
	milk := c.Stock("W1", "MILK", "A", "2027-04-01", "10")
	c.Stock("W2", "EGGS", "E", "", "1")
	sale := c.Sell("W1", "MILK", "3")
	c.Change(milk, allocation.Freeze, "1")
	ledger := func(f query.LedgerFilter) []query.Entry {
		return everyPage(t, func(p query.Paging) (query.Page[query.Entry], error) {
			f.Paging = p
			return r.Ledger(ctx, viewer, f)
		})
	}
	entries := ledger(query.LedgerFilter{BatchID: milk.String()})
	wantRows(t, entries, func(e query.Entry) string {
		return line(e.Version, e.Warehouse, e.SKU, e.Lot, e.Kind, e.QuantityBefore, e.QuantityChange, e.QuantityAfter,
			e.FrozenChange, e.CostChange, e.Actor, e.Reason)
	}, "1 W1 MILK A receipt 0 10 10 0 20 ada PO-A", "2 W1 MILK A sale 10 -3 7 0 -6 ada ",
		"3 W1 MILK A freeze 7 0 7 1 0 ada because")
	want(t, line(entries[1].Reference, entries[1].At), line(sale, stocktest.Start))
	kind := func(e query.Entry) string { return line(e.Warehouse, e.Kind) }
	wantRows(t, ledger(query.LedgerFilter{}), kind, "W1 receipt", "W2 receipt", "W1 sale", "W1 freeze")
	wantRows(t, ledger(query.LedgerFilter{Warehouse: "W1", NewestFirst: true}), kind, "W1 freeze", "W1 sale",
		"W1 receipt")
	wantRows(t, ledger(query.LedgerFilter{BatchID: milk.String(), NewestFirst: true}), kind, "W1 freeze", "W1 sale",
		"W1 receipt")
}

func TestSearchFindsByNameSKULotOrScan(t *testing.T) {
	c, r, ctx := newChain(t)
	c.Product("0042", allocation.ProductRequest{Name: new("Crème fraîche 30%"), GTINs: []string{"4006381333931"}})
	c.Stock("W1", "0042", "K7P", "2027-04-01", "3")
	c.Stock("W2", "0042", "k7p", "2027-04-02", "4")
	c.Stock("W2", "0042", "Z", "2027-03-01", "5")
	c.Stock("W1", "MILK", "K70", "2027-04-01", "1")
	c.Sell("W1", "MILK", "1")
	showLot := func(l query.Lot) string { return line(l.SKU, l.Lot, l.OnHand, l.Warehouses, l.LastExpiry) }
	const cream, creamLot, milkLot = "0042 12 7", "0042 K7P 7 2 2027-04-02", "MILK K70 0 1 2027-04-01"
	for text, expected := range map[string][2][]string{
		"":                               {{cream, "EGGS 0 0", "MILK 0 0"}},
		"FRAÎCHE  crème":                 {{cream}},
		"004":                            {{cream}},
		"%":                              {{cream}},
		"4006381333931":                  {{cream}},
		"010400638133393110K7P\x1d21900": {{cream}, {creamLot}},
		"010950110153000310K7P\x1d21900": {},
		"k7":                             {nil, {milkLot, creamLot}},
	} {
		wantRows(t, everyPage(t, func(p query.Paging) (query.Page[query.ProductStock], error) {
			found, err := r.Search(ctx, viewer, query.SearchFilter{Text: text, Paging: p})
			if p.Cursor == "" {
				wantRows(t, found.Lots, showLot, expected[1]...)
			}
			return found.Page, err
		}), func(p query.ProductStock) string { return line(p.SKU, p.OnHand, p.Available) }, expected[0]...)
	}
	wantRows(t, everyPage(t, func(p query.Paging) (query.Page[query.Lot], error) {
		return r.Lots(ctx, inW2, query.LotFilter{SKU: "0042", Paging: p})
	}), showLot, "0042 k7p 4 1 2027-04-02", "0042 Z 5 1 2027-03-01")
	wantRows(t, everyPage(t, func(p query.Paging) (query.Page[allocation.Product], error) {
		return r.Products(ctx, viewer, query.ProductFilter{Search: "r", Paging: p})
	}), func(p allocation.Product) string { return line(p.SKU, p.GTINs) }, "0042 [04006381333931]", "EGGS []")
	want(t, must(r.Product(ctx, viewer, "MILK")).Name, "Whole milk")
	wantCode(t, fault.NotFound, errorOf(r.Product(ctx, viewer, "42")), errorOf(r.Warehouse(ctx, viewer, "W9")))
}
