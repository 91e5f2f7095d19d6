// Package stocktaking holds a stocktake's lines against the books, a part at a time,
// by the rules of package allocation.
package stocktaking

import (
	"maps"
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/store"
)

// ProductsPerPart bounds the shelves whose batches are in memory at once.
const ProductsPerPart = 2000

// RequireRoom refuses more lines than a stocktake can take.
func RequireRoom(t *store.Txn, stocktake *allocation.Stocktake, more int) error {
	lines, err := t.CountLines(stocktake.ID)
	if err != nil {
		return err
	}
	return stocktake.RequireRoom(lines + more)
}

// product is one of a stocktake's, and its plan once that is made.
type product struct {
	allocation.ShelfTask
	key  allocation.ShelfKey
	plan *allocation.ShelfPlan
}

func (p *product) makePlan(s *allocation.Stock) { p.plan = s.PlanShelf(p.ShelfTask) }

// run is one pass over a stocktake.
type run struct {
	t         *store.Txn
	stocktake *allocation.Stocktake
	products  []*product // in the order of their locks
	findings  allocation.StocktakeFindings
}

// begin reads the lines, and finds the products that have one, or have stock in the scope.
func begin(t *store.Txn, stocktake *allocation.Stocktake, zeroUncounted bool) (*run, error) {
	lines, err := t.Lines(stocktake.ID)
	if err != nil {
		return nil, err
	}
	skus := stocktake.SKUs
	if len(skus) == 0 {
		skus, err = t.StockedSKUs(stocktake)
	}
	r := &run{t: t, stocktake: stocktake}
	r.findings.LineCount, r.findings.Revision = len(lines), int64(len(lines))
	bySKU := make(map[string][]*allocation.StocktakeLine, len(skus))
	for _, sku := range skus {
		bySKU[sku] = nil
	}
	for _, line := range lines {
		if line.TakenBackBy == "" {
			bySKU[line.SKU] = append(bySKU[line.SKU], line)
		} else {
			r.findings.Revision++
		}
	}
	scope := stocktake.Scope()
	r.products = allocation.Map(slices.Sorted(maps.Keys(bySKU)), func(sku string) *product {
		return &product{
			ShelfTask: allocation.ShelfTask{StocktakeScope: scope, Lines: bySKU[sku], ZeroUncounted: zeroUncounted},
			key:       allocation.ShelfKey{Warehouse: stocktake.ID.Warehouse, SKU: sku},
		}
	})
	return r, err
}

// planUnlocked plans each part from books that may move on, and hands it over.
func (r *run) planUnlocked(take func(part []*product) error) error {
	for part := range slices.Chunk(r.products, ProductsPerPart) {
		books, err := r.t.ShelfBooks(r.stocktake, allocation.Map(part, func(p *product) string { return p.key.SKU }))
		if err != nil {
			return err
		}
		err = store.DecideEach(r.t, part, func(s *allocation.Stock, p *product) error {
			p.Books = books[p.key.SKU]
			p.makePlan(s)
			return nil
		})
		if err != nil {
			return err
		}
		if err := take(part); err != nil {
			return err
		}
	}
	return nil
}

// finish takes in a product's findings, and lets go of its batches.
func (r *run) finish(p *product) {
	r.findings.Add(p.plan)
	*p = product{}
}

// Report returns what a stocktake has booked, or would book now. It locks nothing.
func Report(t *store.Txn, id allocation.ID) (*allocation.StocktakeReport, error) {
	stocktake, err := t.ReadStocktake(id)
	if err != nil {
		return nil, err
	}
	report := &allocation.StocktakeReport{Stocktake: *stocktake}
	switch stocktake.Status {
	case allocation.StocktakePosted:
		report.StocktakeFindings, err = t.PostedFindings(id)
	case allocation.StocktakeCancelled:
		report.LineCount, err = t.CountLines(id)
	default:
		report.StocktakeFindings, err = preview(t, stocktake)
	}
	return report, err
}

func preview(t *store.Txn, stocktake *allocation.Stocktake) (none allocation.StocktakeFindings, err error) {
	r, err := begin(t, stocktake, false)
	if err != nil {
		return none, err
	}
	err = r.planUnlocked(func(part []*product) error {
		for _, p := range part {
			r.finish(p)
		}
		return nil
	})
	r.findings.Sort()
	return r.findings, err
}
