package console

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/query"
)

const defaultExpiryDays = "30"

func (c *Console) stockScreens() []screen {
	return []screen{
		{path: "/stock", section: "stock", template: "stock", load: loadStock},
		{path: "/stock/expiring", section: "stock", template: "expiring", load: loadExpiring},
		{path: "/product", section: "stock", template: "product", load: loadProduct},
		{
			path: "/product/edit", section: "stock", template: "product-edit", needs: access.EditProducts,
			load: loadProductForm, actions: actions{"save": once(saveProduct)},
		},
	}
}

type findings struct {
	query.Findings
	Batch *query.Batch // the one whose id was scanned from a printed list
}

func loadStock(v *visit) (_ any, err error) {
	var found findings
	text := strings.TrimSpace(v.query.Get("q"))
	if id, err := allocation.ParseID(text); err == nil {
		if b, err := v.Reader.Batch(v.ctx, v.actor, id); err == nil {
			found.Batch = &b
		}
	}
	found.Findings, err = v.Reader.Search(v.ctx, v.actor, query.SearchFilter{
		Text: text, Warehouse: v.scope, Paging: v.paging(),
	})
	return found, err
}

func (v *visit) expiryFilter() (query.ExpiryFilter, error) {
	days, err := strconv.Atoi(cmp.Or(v.query.Get("days"), defaultExpiryDays))
	if err != nil {
		return query.ExpiryFilter{}, fault.BadField("days", "value.not_whole")
	}
	return query.ExpiryFilter{Warehouse: v.scope, Days: days, Paging: v.paging()}, nil
}

type expiring struct {
	query.ExpiryReport
	Days int
}

func loadExpiring(v *visit) (any, error) {
	filter, err := v.expiryFilter()
	if err != nil {
		return nil, err
	}
	report, err := v.Reader.Expiring(v.ctx, v.actor, filter)
	return expiring{report, filter.Days}, err
}

type product struct {
	allocation.Product
	Shelves    []shelf
	NextCursor string
}

// shelf is a product's stock in one warehouse.
type shelf struct {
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
	batches, err := v.Reader.SellingOrder(v.ctx, v.actor, query.ShelfFilter{
		SKU: p.SKU, Warehouse: v.scope, Paging: v.paging(),
	})
	if err != nil {
		return nil, err
	}
	stock, err := v.Reader.Stock(v.ctx, v.actor, query.StockFilter{
		SKU: p.SKU, Warehouse: v.scope, Paging: query.Paging{Limit: query.MaxLimit},
	})
	levels := map[string]*query.Stock{}
	for _, s := range stock.Items {
		levels[s.Warehouse] = &s
	}
	for _, b := range batches.Items {
		if len(p.Shelves) == 0 || p.Shelves[len(p.Shelves)-1].Warehouse != b.Warehouse {
			p.Shelves = append(p.Shelves, shelf{Warehouse: b.Warehouse, Levels: levels[b.Warehouse]})
		}
		s := &p.Shelves[len(p.Shelves)-1]
		s.Batches = append(s.Batches, b)
		// On a later page, the first shelf may have begun on the page before.
		if whole := len(p.Shelves) > 1 || !v.query.Has("cursor"); whole && s.Next.IsZero() &&
			b.Obstacle == allocation.NoObstacle && b.Sellable.IsPositive() {
			s.Next = b.ID
		}
	}
	p.NextCursor = batches.NextCursor
	return p, err
}

func loadProductForm(v *visit) (any, error) {
	if !v.query.Has("sku") {
		return allocation.Product{}, nil
	}
	return v.Reader.Product(v.ctx, v.actor, v.query.Get("sku"))
}

func saveProduct(v *visit) (done, error) {
	request, err := decode[allocation.ProductRequest](v.typed)
	if err != nil {
		return done{}, err
	}
	// The form shows every field, so a blank one is a value.
	request.GTINs = append([]string{}, linesOf(v.typed.Get("gtins"))...)
	request.Name, request.Unit = cmp.Or(request.Name, new("")), cmp.Or(request.Unit, new(""))
	request.QuantityDecimals, request.StopSaleDays = cmp.Or(request.QuantityDecimals, new(0)),
		cmp.Or(request.StopSaleDays, new(0))
	sku := v.query.Get("sku")
	if sku == "" {
		sku, request.ExpectedVersion = strings.TrimSpace(v.typed.Get("sku")), new(int64(0))
		if taken, err := v.Reader.Product(v.ctx, v.actor, sku); err == nil {
			return done{}, fault.BadField("sku", "form.sku_taken", fault.Text("name", taken.Name))
		} else if fault.CodeOf(err) != fault.NotFound {
			return done{}, err
		}
	}
	_, err = send(v, about(sku, v.Store.PutProduct), request)
	return done{to: productPath(sku), message: "The product is saved."}, v.showAnew(err)
}

// linesOf reads a box with one value on each line.
func linesOf(text string) (values []string) {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line != "" {
			values = append(values, line)
		}
	}
	return values
}
