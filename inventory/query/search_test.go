package query_test

import (
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/sheet"
	"github.com/fefo/fefo/inventory/internal/stocktest"
	"github.com/fefo/fefo/inventory/query"
)

func TestASearchForARecallFindsWhatThatRecallWouldCatch(t *testing.T) {
	c, r, ctx := newChain(t)
	c.Product("MILK", allocation.ProductRequest{GTINs: []string{"4006381333931"}})
	c.Stock("W1", "MILK", "M100", "2027-04-01", "3")
	c.Stock("W1", "MILK", "M1005", "2027-04-01", "3")
	c.Stock("W2", "EGGS", "M-100", "2027-04-01", "3")
	const pack = "(01)04006381333931(10)"
	for text, expected := range map[string]string{
		"m-100": "[M100] ", "Lot # M100": "[M100] ", "MIOO": "[M100] ", "M100": "[M100 M1005] ", "M101": "[] ",
		pack + "M100": "[M100 M1005] ", pack + "M10": "[M100 M1005] M10", pack + "Z9": "[] Z9",
	} {
		found := must(r.Search(ctx, inW1, query.SearchFilter{Text: text, Lookalikes: true}))
		want(t, line(lotNumbers(found.Lots), found.NewLot), expected)
	}
}

func TestSearchIgnoresCaseAndAccentsOnBothSides(t *testing.T) {
	c, r, ctx := newChain(t)
	for sku, name := range map[string]string{
		"C1": "Crème fraîche", "C2": "CREME EGG", "R": "Молоко", "S": "Süßrahm Œuf Smørrebrød", "Z": "纯牛奶 ２５０",
		"K1": "パン", "K2": "ハン", "T": "Işık", "É9": "Old name",
	} {
		c.Product(sku, allocation.ProductRequest{Name: &name})
	}
	c.Product("É9", allocation.ProductRequest{Name: new("Baker’s pâté")})
	for text, expected := range map[string]string{
		"creme": "[C1 C2]", "CRÈME": "[C1 C2]", "cre\u0300me fraiche": "[C1]", "МОЛОКО": "[R]", "牛奶 250": "[Z]",
		"sussrahm oeuf smorrebrod": "[S]", "パン": "[K1]", "isik": "[T]", "baker's pate e9": "[É9]",
		"old": "[]", "%": "[]",
	} {
		var skus []string
		for _, p := range must(r.Search(ctx, viewer, query.SearchFilter{Text: text})).Items {
			skus = append(skus, p.SKU)
		}
		want(t, line(text, skus), line(text, expected))
	}
}

func TestTotalsAndExportHaveWhatASearchFinds(t *testing.T) {
	c, r, ctx := newChain(t)
	c.Product("MILK", allocation.ProductRequest{Name: new("Lait écrémé"), GTINs: []string{"4006381333931"}})
	c.Stock("W1", "MILK", "M1", "2027-04-01", "3")
	c.Stock("W1", "MILK", "M2", "2027-04-01", "3")
	c.Stock("W2", "MILK", "M1", "2027-04-01", "3")
	c.Stock("W1", "EGGS", "LA7", "2027-04-01", "3")
	c.Change(c.Stock("W1", "MILK", "M3", "2027-04-01", "3"), allocation.Deduct, "3")
	check := func(text, expected string) {
		t.Helper()
		totals := must(r.SearchTotals(ctx, inW1, query.SearchFilter{Text: text}))
		rows := csvOf(t, must(r.ExportBatches(ctx, inW1, query.BatchFilter{Search: text, Stocked: true}, sheet.CSV)))
		want(t, line(totals.Products, totals.Batches, totals.TotalCost, len(rows)-1), expected)
	}
	check("", "2 3 18 3")
	check("ecreme", "1 2 12 2")
	check("m2", "1 1 6 1")
	check("4006381333931", "1 2 12 2")
	check("nothing", "0 0 0 0")
	check("la", "2 3 18 3")
	c.Exec(`INSERT INTO products SELECT n, '', '', 0, 0, n, 1, 'LAGER' FROM generate_series(1, 200) n`)
	check("la", "2 3 18 3") // too many products to list
}

func TestOrderIsFoundByItsReferenceInAnyCase(t *testing.T) {
	c, r, ctx := newChain(t)
	c.Stock("W1", "MILK", "A", "2027-04-01", "9")
	for _, ref := range []string{"Web-7", "WEB-7", "WEB-70", "Заказ-1", "ÉTÉ-2"} {
		c.Order(allocation.OrderRequest{Warehouse: "W1", OrderRef: ref, Lines: stocktest.Items("MILK", "1")})
	}
	find := func(f query.AllocationFilter, expected ...string) {
		t.Helper()
		found := must(r.Allocations(ctx, viewer, f)).Items
		wantRows(t, found, func(a allocation.Allocation) string { return a.OrderRef }, expected...)
	}
	find(query.AllocationFilter{Search: "web-7"}, "WEB-7", "Web-7")
	find(query.AllocationFilter{Search: "заказ-1"}, "Заказ-1")
	find(query.AllocationFilter{Search: "été-2"}, "ÉTÉ-2")
	find(query.AllocationFilter{OrderRef: "Web-7"}, "Web-7")
}

func TestARetiredProductLeavesTheListsOnceItIsEmpty(t *testing.T) {
	c, r, ctx := newChain(t)
	c.Product("MILK", allocation.ProductRequest{GTINs: []string{"4006381333931"}})
	last := c.Stock("W1", "MILK", "M1", "2027-04-01", "3")
	c.Product("MILK", allocation.ProductRequest{Retired: new(true)})
	listed := func(retired query.RetiredFilter) string {
		return line(len(must(r.Products(ctx, viewer, query.ProductFilter{Search: "milk", Retired: retired})).Items),
			len(must(r.Search(ctx, viewer, query.SearchFilter{Text: "milk", Retired: retired})).Items),
			len(must(r.Stock(ctx, viewer, query.StockFilter{SKUs: []string{"MILK"}})).Items))
	}
	want(t, listed(""), "1 1 1")
	c.Change(last, allocation.Deduct, "3")
	want(t, listed(""), "0 0 0")
	want(t, listed(query.OnlyRetired), "1 1 0")
	want(t, listed(query.WithRetired), "1 1 0")
	want(t, line(must(r.Product(ctx, viewer, "MILK")).Retired,
		must(r.Search(ctx, viewer, query.SearchFilter{Text: "4006381333931"})).Items[0].Retired), "true true")
}
