package txn

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
)

// maxCachedProducts bounds the cache to about 30 MB. Further products are read with each sale.
const maxCachedProducts = 200_000

// catalogue caches what sales need of warehouses and products, as of one
// version or later. Each transaction reads the version after its locks, and
// reads the rows again if it has moved, so the cache never decides anything stale.
type catalogue struct {
	version  int64
	sites    sync.Map // WarehouseID to *Site
	products sync.Map // SKU to ProductTerms
	size     atomic.Int64
}

// ProductTerms is what the catalogue says about selling a SKU.
type ProductTerms struct {
	InCatalogue      bool
	Unit             string
	QuantityDecimals int
	StopSaleDays     int
	Recalls          []allocation.Net // the active ones, without their steps
}

func cached[V any, K comparable](cache *sync.Map, key K) (value V) {
	found, _ := cache.Load(key)
	value, _ = found.(V)
	return value
}

// ChangeCatalogue must go with every change to a time zone or to a product's terms, and with a recall's start, clearances and end.
func (t *Txn) ChangeCatalogue() { t.Write(`UPDATE catalogue SET version = version + 1`) }

// CreatesProducts keeps this transaction from caching products, since a rollback would take back those of its own making.
func (t *Txn) CreatesProducts() { t.ownProducts = true }

// CatalogueVersion is as of the latest locks.
func (t *Txn) CatalogueVersion() int64 { return t.catalogue.version }

// RecalledSKUs returns the products that have an active recall. Product is then as fresh.
func (t *Txn) RecalledSKUs() (map[string]bool, error) {
	skus := map[string]bool{}
	t.QueueEach(func(rows pgx.Rows) error {
		sku, err := pgx.RowTo[string](rows)
		skus[sku] = true
		return err
	}, `SELECT DISTINCT sku FROM recalls WHERE status = 'active'`)
	t.AfterLocks()
	return skus, t.Send()
}

// Product returns a SKU's terms as of the latest locks.
func (t *Txn) Product(sku string) (ProductTerms, error) {
	shelf := &Shelf{ProductTerms: cached[ProductTerms](&t.catalogue.products, sku)}
	if !shelf.InCatalogue {
		t.queueProducts(map[string][]*Shelf{sku: {shelf}})
	}
	err := t.Send()
	return shelf.ProductTerms, err
}

// Site returns the warehouse of a locked shelf.
func (t *Txn) Site(id allocation.WarehouseID) *Site { return t.sites[id] }

// describe gives each shelf its warehouse and its product's terms, at once if they are cached, else with the next trip.
func (t *Txn) describe(shelves []*Shelf) {
	var sites []allocation.WarehouseID
	var unknown map[string][]*Shelf
	for _, shelf := range shelves {
		if t.sites[shelf.Warehouse] == nil {
			t.sites[shelf.Warehouse] = &Site{ID: shelf.Warehouse}
			if site := cached[*Site](&t.catalogue.sites, shelf.Warehouse); site != nil {
				*t.sites[shelf.Warehouse] = *site
			} else {
				sites = append(sites, shelf.Warehouse)
			}
		}
		shelf.Site = t.sites[shelf.Warehouse]
		if shelf.ProductTerms = cached[ProductTerms](&t.catalogue.products, shelf.SKU); !shelf.InCatalogue {
			if unknown == nil {
				unknown = map[string][]*Shelf{}
			}
			unknown[shelf.SKU] = append(unknown[shelf.SKU], shelf)
		}
	}
	t.queueSites(sites)
	t.queueProducts(unknown)
}

func (t *Txn) queueSites(ids []allocation.WarehouseID) {
	if len(ids) == 0 {
		return
	}
	t.QueueEach(func(rows pgx.Rows) error {
		site, err := scanSite(rows)
		if err == nil {
			*t.sites[site.ID] = *site
			t.catalogue.sites.Store(site.ID, site)
		}
		return err
	}, siteSQL+`id = ANY($1)`, ids)
}

func (t *Txn) queueProducts(shelvesOf map[string][]*Shelf) {
	if len(shelvesOf) == 0 {
		return
	}
	t.QueueEach(func(rows pgx.Rows) error {
		var sku string
		var recalls []*allocation.Recall
		terms := ProductTerms{InCatalogue: true}
		if err := rows.Scan(&sku, &terms.Unit, &terms.QuantityDecimals, &terms.StopSaleDays, &recalls); err != nil {
			return err
		}
		terms.Recalls = Column(recalls, allocation.NewNet)
		for _, shelf := range shelvesOf[sku] {
			shelf.ProductTerms = terms
		}
		if !t.ownProducts && t.catalogue.size.Add(1) <= maxCachedProducts {
			t.catalogue.products.Store(sku, terms)
		}
		return nil
	}, `SELECT sku, unit, quantity_decimals, stop_sale_days, (SELECT jsonb_agg(document - 'steps' ORDER BY id) FROM recalls r WHERE r.sku = p.sku AND status = 'active')
		FROM products p WHERE sku = ANY($1)`, slices.Collect(maps.Keys(shelvesOf)))
}

// refreshCatalogue starts an empty cache at a version that was just read, and describes the shelves anew.
func (t *Txn) refreshCatalogue(version int64) error {
	if err := t.source.checkSites(t.ctx, t.conn); err != nil {
		return err
	}
	t.catalogue = &catalogue{version: version}
	t.source.catalogue.Store(t.catalogue)
	t.queueSites(slices.Collect(maps.Keys(t.sites)))
	t.describe(slices.Collect(maps.Values(t.shelves)))
	return t.Send()
}
