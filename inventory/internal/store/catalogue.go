package store

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/catalogue"
)

// describe gives each shelf its warehouse, and its product's terms: at
// once if they are cached, else with the next trip.
func (t *Txn) describe(shelves []*allocation.Shelf) error {
	var unknown map[string][]*allocation.Shelf
	for _, shelf := range shelves {
		warehouse, err := t.warehouse(shelf.Key.Warehouse)
		if err != nil {
			return err
		}
		shelf.Warehouse, shelf.ProductTerms = warehouse, t.catalogue.Product(shelf.Key.SKU)
		if shelf.InCatalogue {
			continue
		}
		if unknown == nil {
			unknown = map[string][]*allocation.Shelf{}
		}
		unknown[shelf.Key.SKU] = append(unknown[shelf.Key.SKU], shelf)
	}
	if unknown != nil {
		t.queueTerms(slices.Collect(maps.Keys(unknown)), func(sku string, terms allocation.ProductTerms) {
			for _, shelf := range unknown[sku] {
				shelf.ProductTerms = terms
			}
		})
	}
	return nil
}

// warehouse gives one that a restore or a failover has taken no code.
func (t *Txn) warehouse(id allocation.WarehouseID) (*allocation.Warehouse, error) {
	if known := t.catalogue.Warehouses().ByID[id]; known != nil {
		return known, nil
	}
	all, err := t.catalogue.CheckWarehouses(t.ctx, t.conn)
	if err != nil {
		return nil, err
	}
	return cmp.Or(all.ByID[id], &allocation.Warehouse{ID: id, Zone: time.UTC}), nil
}

// HasLost reports whether a warehouse that was looked up earlier is gone. Its id may be another's now.
func (t *Txn) HasLost(was *allocation.Warehouse) (bool, error) {
	now, err := t.warehouse(was.ID)
	return err == nil && now.Code != was.Code, err
}

func (t *Txn) queueTerms(skus []string, each func(sku string, terms allocation.ProductTerms)) {
	t.queueEach(func(rows pgx.Rows) error {
		sku, terms, err := catalogue.ScanProduct(rows)
		if err != nil {
			return err
		}
		if !t.ownProducts {
			t.catalogue.Remember(sku, terms)
		}
		each(sku, terms)
		return nil
	}, catalogue.ProductsSQL, skus)
}

// Terms returns a SKU's as of the latest locks.
func (t *Txn) Terms(sku string) (allocation.ProductTerms, error) {
	terms := t.catalogue.Product(sku)
	if terms.InCatalogue {
		return terms, nil
	}
	t.queueTerms([]string{sku}, func(_ string, found allocation.ProductTerms) { terms = found })
	err := t.send()
	return terms, err
}

func (t *Txn) loadTerms() error {
	terms := &t.Stock.Needs.Terms
	var unknown []string
	for _, sku := range terms.Take() {
		terms.Set(sku, t.catalogue.Product(sku))
		if !terms.Answer(sku).InCatalogue {
			unknown = append(unknown, sku)
		}
	}
	if unknown != nil {
		t.queueTerms(unknown, terms.Set)
	}
	return t.send()
}

// CatalogueVersion is as of the latest locks.
func (t *Txn) CatalogueVersion() int64 { return t.catalogue.Version }

// renewCatalogue describes the locked shelves anew, at the version that was just read.
func (t *Txn) renewCatalogue() error {
	renewed, err := t.store.catalogue.Renew(t.ctx, t.conn, t.catalogueVersion)
	if err != nil {
		return err
	}
	t.catalogue = renewed
	if err := t.describe(slices.Collect(t.Stock.Shelves())); err != nil {
		return err
	}
	return t.send()
}
