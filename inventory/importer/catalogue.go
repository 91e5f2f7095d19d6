package importer

import (
	"cmp"
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/stockfile"
	"github.com/fefo/fefo/inventory/internal/store"
)

// noteAmended leaves to the last stage the known products that the rows have something to add to.
func (run *importRun) noteAmended(products []productRows, shelves []*allocation.Shelf) error {
	var gainingUnit productRows
	for i, rows := range eachSKU(products) {
		terms := shelves[i].ProductTerms
		gainsUnit := terms.InCatalogue && takesUnit(terms) && rows.unit() != ""
		if gainsUnit {
			gainingUnit = append(gainingUnit, rows[0])
		}
		if gainsUnit || terms.InCatalogue && len(rows.missingGTINs(terms.Packaging)) > 0 {
			run.amended = append(run.amended, rows)
		}
	}
	stocked, err := withStock(run.t, gainingUnit) // now, before the file's own stock is among it
	for _, r := range stocked {
		run.hadStock[r.SKU] = true
	}
	return err
}

// withStock returns the rows whose products have some.
func withStock(t *store.Txn, rows productRows) (productRows, error) {
	return store.Decide(t, func(s *allocation.Stock) (productRows, error) {
		return slices.DeleteFunc(slices.Clone(rows), func(r *stockfile.Row) bool { return !s.IsStocked(r.SKU) }), nil
	})
}

func (p *fileProblems) unitGivenToStock(r *stockfile.Row, unit string) {
	p.at(r, stockfile.FieldUnit, "import.unit_given_to_stock", fault.SKU("product", r.SKU), fault.Quote("unit", unit))
}

// addToCatalogue creates the products and shelves that the plans lack.
func (run *importRun) addToCatalogue(plans []*productPlan) error {
	var missing []productRows
	for i, rows := range eachSKU(allocation.Map(plans, func(plan *productPlan) productRows { return plan.rows })) {
		if !plans[i].shelf.InCatalogue {
			missing = append(missing, rows)
		}
	}
	products, err := run.newProducts(missing)
	if err != nil || !run.writes() {
		return err
	}
	run.t.CreateProducts(products)
	var shelves []allocation.ShelfKey
	for _, plan := range plans {
		if len(plan.arrivals) > 0 || !plan.shelf.InCatalogue {
			shelves = append(shelves, plan.shelf.Key)
		}
	}
	run.t.CreateShelves(shelves)
	return nil
}

func (run *importRun) newProducts(missing []productRows) (products []allocation.Product, err error) {
	findings, err := store.Decide(run.t, func(s *allocation.Stock) (*importFindings, error) {
		findings := new(run.newFindings())
		products = allocation.Map(missing, productRows.product)
		for i := range products {
			request, added := run.addBarcodes(s, products[i], missing[i], &findings.goodsWarnings)
			products[i].GTINs, findings.barcodesAdded = request.GTINs, findings.barcodesAdded+added
		}
		return findings, nil
	})
	if err != nil {
		return nil, err
	}
	run.unlocked.add(findings)
	run.unlocked.productsCreated += len(missing)
	firstRows := allocation.Map(missing, func(rows productRows) *stockfile.Row { return rows[0] })
	return products, run.newSKUs.warnOfNearMatches(run.t, firstRows, &run.unlocked.nearMatches)
}

// amendPart gives known products the barcodes and the unit that they lack. Unless it only looks, they are locked.
func (run *importRun) amendPart(products []productRows) error {
	findings, err := store.Decide(run.t, func(s *allocation.Stock) (*importFindings, error) {
		findings := new(run.newFindings())
		for _, rows := range products {
			run.amend(s, rows, findings)
		}
		return findings, nil
	})
	if err != nil {
		return err
	}
	if !run.writes() {
		run.t.Stock.Undo()
	}
	run.locked.add(findings)
	return run.t.FlushWithEvents()
}

// amend refuses nothing: the stock is booked all the same.
func (run *importRun) amend(s *allocation.Stock, rows productRows, findings *importFindings) {
	was := s.ProductOnRecord(rows.sku())
	if was.Version == 0 { // it is not loaded yet
		return
	}
	request, added := run.addBarcodes(s, was, rows, &findings.goodsWarnings)
	if takesUnit(was.Terms()) {
		request.Unit = new(rows.unit())
	}
	_, err := s.SaveProduct(was.SKU, &request, allocation.BarcodeMoves{})
	if err != nil {
		findings.goodsWarnings.at(rows[0], stockfile.FieldUnit, "import.unit_not_kept",
			fault.Nested("cause", fault.MessageOf(err)))
		request.Unit = nil
		_, err = s.SaveProduct(was.SKU, &request, allocation.BarcodeMoves{})
	}
	if err != nil {
		return
	}
	findings.barcodesAdded += added
	if request.Unit != nil && run.hadStock[was.SKU] {
		findings.warnings.unitGivenToStock(rows[0], *request.Unit)
	}
}

// product has the first name and unit that the rows give, and the places that the unit or their quantities need.
func (p productRows) product() allocation.Product {
	product := allocation.Product{SKU: p.sku(), Unit: p.unit(), Version: 1}
	for _, r := range p {
		product.Name = cmp.Or(product.Name, r.Name)
	}
	product.Name = cmp.Or(product.Name, product.SKU)
	product.QuantityDecimals = max(p.places(), allocation.DecimalsOf(product.Unit))
	return product
}

func (p productRows) places() (places int) {
	for _, r := range p {
		for _, quantity := range [...]amount{r.Quantity, r.Frozen, r.Damaged} {
			for !quantity.HasPlaces(places) {
				places++
			}
		}
	}
	return places
}
