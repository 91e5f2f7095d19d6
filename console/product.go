package console

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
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
	p.Shelves, p.NextCursor, err = v.shelvesOf(p.SKU)
	return p, err
}

func (v *visit) shelvesOf(sku string) (shelves []shelf, nextCursor string, _ error) {
	batches, err := v.Reader.SellingOrder(v.ctx, v.actor, query.ShelfFilter{
		SKU: sku, Warehouse: v.scope, Paging: v.paging(),
	})
	if err != nil {
		return nil, "", err
	}
	stock, err := v.Reader.Stock(v.ctx, v.actor, query.StockFilter{
		SKUs: []string{sku}, Warehouse: v.scope, Paging: query.Paging{Limit: query.MaxLimit},
	})
	levels := map[string]*query.Stock{}
	for _, s := range stock.Items {
		levels[s.Warehouse] = &s
	}
	for _, b := range batches.Items {
		if len(shelves) == 0 || shelves[len(shelves)-1].Warehouse != b.Warehouse {
			shelves = append(shelves, shelf{Warehouse: b.Warehouse, Levels: levels[b.Warehouse]})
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
	request.RefuseNearMatch = v.mindsNearMatch()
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
	return done{to: productPath(sku), message: v.say("catalogue.saved")}, v.showAnew(err)
}

// mindsNearMatch holds until the person has said that a new SKU which looks like another is meant.
func (v *visit) mindsNearMatch() bool { return !v.typed.Has("another_product") }

// MetNearMatch reports whether the form was refused for such a SKU.
func (f form) MetNearMatch() bool {
	return f.problem != nil && slices.ContainsFunc(f.problem.Errors, func(e fault.FieldError) bool {
		return e.Message.Key == "product.near_match"
	})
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
