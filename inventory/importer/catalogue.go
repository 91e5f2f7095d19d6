package importer

import (
	"cmp"
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/stockfile"
)

// addToCatalogue creates the products and shelves that the plans lack.
func (run *importRun) addToCatalogue(plans []*productPlan) error {
	var missing []productRows
	var shelves []allocation.ShelfKey
	for _, plan := range plans {
		if !plan.shelf.InCatalogue {
			missing = append(missing, plan.rows)
		}
		if len(plan.arrivals) > 0 || !plan.shelf.InCatalogue {
			shelves = append(shelves, plan.shelf.Key)
		}
	}
	run.unlocked.productsCreated += len(missing)
	if err := run.warnOfNearMatches(missing); err != nil || !run.writes() {
		return err
	}
	if len(missing) > 0 {
		run.t.CreateProducts(allocation.Map(missing, productRows.product))
	}
	run.t.CreateShelves(shelves)
	return nil
}

// warnOfNearMatches warns of each new SKU that looks like another, in the catalogue or in the file.
func (run *importRun) warnOfNearMatches(missing []productRows) error {
	nearMatches := &run.unlocked.nearMatches
	var keys []string
	for _, rows := range missing {
		key := allocation.LookalikeKey(rows.sku())
		if first := run.newSKUs[key]; first != nil {
			nearMatches.at(rows[0], stockfile.FieldSKU, "import.near_match_in_file",
				fault.Quote("code", rows.sku()), fault.Quote("other", first.SKU))
		} else {
			run.newSKUs[key], keys = rows[0], append(keys, key)
		}
	}
	if len(keys) == 0 {
		return nil
	}
	skus, err := run.t.Lookalikes(keys)
	for _, sku := range skus {
		r := run.newSKUs[allocation.LookalikeKey(sku)]
		nearMatches.at(r, stockfile.FieldSKU, "import.near_match_in_catalogue",
			fault.Quote("code", r.SKU), fault.Quote("other", sku))
	}
	return err
}

// product has the first name that the rows give, and as many places as their quantities.
func (p productRows) product() allocation.Product {
	product := allocation.Product{SKU: p.sku(), QuantityDecimals: p.places()}
	for _, r := range p {
		product.Name = cmp.Or(product.Name, r.Name)
	}
	product.Name = cmp.Or(product.Name, product.SKU)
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

func (p productRows) checkPlaces(shelf *allocation.Shelf, errors *fileProblems) {
	if shelf.InCatalogue {
		for _, r := range p {
			errors.check(r, cmp.Or(shelf.CheckQuantity(r.Quantity), shelf.CheckQuantity(r.Frozen),
				shelf.CheckQuantity(r.Damaged)))
		}
	}
}

// checkPlacesAgain catches a product whose quantity_decimals fell while its rows were being staged.
func (run *importRun) checkPlacesAgain() error {
	if run.t.CatalogueVersion() == run.catalogueVersion {
		return nil
	}
	fractional := slices.DeleteFunc(slices.Clone(run.products), func(p productRows) bool { return p.places() == 0 })
	shelves, err := run.t.UnlockedShelves(run.shelfKeys(fractional))
	if err != nil {
		return err
	}
	for i, rows := range fractional {
		rows.checkPlaces(shelves[i], &run.locked.errors)
	}
	return nil
}
