package inventory

import (
	"cmp"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/stockfile"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// queueNearMatches warns of each new SKU that looks like another, in the catalogue or in the file.
func (run *importRun) queueNearMatches() {
	warn := func(r *stockfile.Row, other, where string) {
		run.nearMatches.at(r, stockfile.FieldSKU, "%q becomes a new product, but is a near match of %q in the %s: if they are the same, correct the file", r.SKU, other, where)
	}
	firsts := make(map[string]*stockfile.Row, len(run.products)-len(run.known))
	var keys []string
	for _, rows := range run.products {
		if run.known[rows.sku()] {
			continue
		}
		if key := allocation.LookalikeKey(rows.sku()); firsts[key] == nil {
			firsts[key], keys = rows[0], append(keys, key)
		} else {
			warn(rows[0], firsts[key].SKU, "file")
		}
	}
	run.t.QueueEach(func(rows pgx.Rows) error {
		var key, sku string
		err := rows.Scan(&key, &sku)
		if r := firsts[key]; r != nil {
			warn(r, sku, "catalogue")
		}
		return err
	}, `SELECT lookalike_key, sku FROM products WHERE lookalike_key = ANY($1) ORDER BY lookalike_key`, keys)
}

// shelvesOf returns each product's shelf, and creates the products that are missing.
func (run *importRun) shelvesOf(products []productRows) []*txn.Shelf {
	var missing []allocation.Product
	shelves := txn.Column(products, func(rows productRows) *txn.Shelf {
		if run.known[rows.sku()] {
			return run.t.Shelf(run.site.ID, rows.sku())
		}
		missing = append(missing, rows.product())
		return &txn.Shelf{ShelfKey: run.shelfKey(rows.sku()), Site: run.site}
	})
	if run.reply.ProductsCreated += len(missing); len(missing) > 0 && run.writes() {
		createProducts(run.t, missing)
		run.t.CreateShelves(txn.Column(missing, func(p allocation.Product) txn.ShelfKey { return run.shelfKey(p.SKU) }))
	}
	return shelves
}

// product has the first name that the rows give, and as many places as their quantities.
func (p productRows) product() allocation.Product {
	product := allocation.Product{SKU: p.sku()}
	for _, r := range p {
		product.Name = cmp.Or(product.Name, r.Name)
		for _, quantity := range [...]amount{r.Quantity, r.Frozen, r.Damaged} {
			for !quantity.HasPlaces(product.QuantityDecimals) {
				product.QuantityDecimals++
			}
		}
	}
	product.Name = cmp.Or(product.Name, product.SKU)
	return product
}

func (run *importRun) checkPlaces(rows productRows, shelf *txn.Shelf) {
	if run.known[shelf.SKU] {
		for _, r := range rows {
			run.errors.check(r, cmp.Or(checkSoldAs(shelf, r.Quantity), checkSoldAs(shelf, r.Frozen), checkSoldAs(shelf, r.Damaged)))
		}
	}
}
