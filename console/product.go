package console

import (
	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/query"
)

// goneBatches is how many of its empty and voided batches a product's page lists.
const goneBatches = 10

type product struct {
	allocation.Product
	Shelves    []shelf
	NextCursor string
	Gone       query.Page[query.Batch]
}

// shelf is a product's stock in one warehouse.
type shelf struct {
	Product   allocation.Product
	Warehouse string
	Levels    *query.Stock
	Batches   []query.Batch // in the order that they sell
	Next      allocation.ID // the one that the next sale takes
}

func loadProduct(v *visit) (_ any, err error) {
	var p product
	p.Product, err = v.Reader.Product(v.ctx, v.actor, v.query.Get("sku"))
	if err != nil {
		return nil, err
	}
	p.Gone, err = v.Reader.BatchesIn(v.ctx, v.actor, query.StateFilter{
		State: query.Gone, SKU: p.SKU, Warehouse: v.scope, Paging: query.Paging{Limit: goneBatches},
	})
	if err != nil {
		return nil, err
	}
	p.Shelves, p.NextCursor, err = v.shelvesOf(p.Product)
	return p, err
}

func (v *visit) shelvesOf(p allocation.Product) (shelves []shelf, nextCursor string, _ error) {
	batches, err := v.Reader.SellingOrder(v.ctx, v.actor, query.ShelfFilter{
		SKU: p.SKU, Warehouse: v.scope, Paging: v.paging(),
	})
	if err != nil {
		return nil, "", err
	}
	stock, err := v.Reader.Stock(v.ctx, v.actor, query.StockFilter{
		SKUs: []string{p.SKU}, Warehouse: v.scope, Paging: query.Paging{Limit: query.MaxLimit},
	})
	levels := map[string]*query.Stock{}
	for _, s := range stock.Items {
		levels[s.Warehouse] = &s
	}
	for _, b := range batches.Items {
		if len(shelves) == 0 || shelves[len(shelves)-1].Warehouse != b.Warehouse {
			shelves = append(shelves, shelf{Product: p, Warehouse: b.Warehouse, Levels: levels[b.Warehouse]})
		}
		s := &shelves[len(shelves)-1]
		s.Batches = append(s.Batches, b)
		// On a later page, the first shelf may have begun on the page before.
		isWhole := len(shelves) > 1 || !v.query.Has("cursor")
		if isWhole && s.Next.IsZero() && b.Available.IsPositive() {
			s.Next = b.ID
		}
	}
	return shelves, batches.NextCursor, err
}
