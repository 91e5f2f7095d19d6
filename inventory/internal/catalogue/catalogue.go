// Package catalogue is the one cache: warehouses, the uses of their locations, the terms of products,
// their barcodes, and recalls.
//
// Whoever decides reads the catalogue's version after taking its locks, and renews the cache if that has moved.
// So the cache never decides anything stale.
package catalogue

import (
	"context"
	"sync"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/table"
)

// maxProducts bounds an edition to about 70 MB. Further products are read with each sale.
const maxProducts = 200_000

// Database is a connection, a transaction or a pool.
type Database interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

// Cache is safe for concurrent use. What reads from replicas has one of its own, since they lag.
type Cache struct {
	Barcodes Barcodes

	current atomic.Pointer[Edition]
	notices *lru.Cache[int64, *noticeText]
}

// New returns an empty cache.
func New() *Cache {
	c := &Cache{}
	c.notices, _ = lru.New[int64, *noticeText](rememberedRecalls) // fails only for a size below 1
	c.current.Store(newEdition(0, &Warehouses{}))
	return c
}

// Edition is the catalogue as of one version, or later.
type Edition struct {
	Version int64

	warehouses atomic.Pointer[Warehouses]
	products   sync.Map // SKU to allocation.ProductTerms
	size       atomic.Int64
	uses       *lru.Cache[allocation.WarehouseID, uses]
}

func newEdition(version int64, warehouses *Warehouses) *Edition {
	e := &Edition{Version: version}
	e.uses, _ = lru.New[allocation.WarehouseID, uses](rememberedWarehouses) // fails only for a size below 1
	e.warehouses.Store(warehouses)
	return e
}

// Current returns the latest edition that is known.
func (c *Cache) Current() *Edition { return c.current.Load() }

// Renew starts an edition at a version that was just read.
func (c *Cache) Renew(ctx context.Context, db Database, version int64) (*Edition, error) {
	warehouses, err := c.Current().Warehouses().checked(ctx, db)
	if err != nil {
		return nil, err
	}
	e := newEdition(version, warehouses)
	c.current.Store(e)
	return e, nil
}

// Product returns terms that are not InCatalogue unless they are remembered.
func (e *Edition) Product(sku string) allocation.ProductTerms {
	found, _ := e.products.Load(sku)
	terms, _ := found.(allocation.ProductTerms)
	return terms
}

// Remember takes terms that were read after the edition's version.
func (e *Edition) Remember(sku string, terms allocation.ProductTerms) {
	if e.size.Add(1) <= maxProducts {
		e.products.Store(sku, terms)
	}
}

// ProductsSQL selects what ScanProduct reads, for a list of SKUs.
const ProductsSQL = `SELECT ` + table.ProductColumns + `,
	(SELECT jsonb_agg(document - 'steps' ORDER BY id) FROM recalls r
		WHERE (r.sku = p.sku OR r.repacked_skus @> to_jsonb(p.sku)) AND status = 'active')
	FROM products p WHERE sku = ANY($1)`

// ScanProduct reads a row of ProductsSQL.
func ScanProduct(row pgx.Row) (sku string, terms allocation.ProductTerms, err error) {
	var product allocation.Product
	var recalls []*allocation.Recall
	err = row.Scan(append(table.ProductFields(&product), &recalls)...)
	terms = product.Terms()
	terms.Recalls = allocation.Map(recalls, func(recall *allocation.Recall) allocation.Net {
		return allocation.NewNet(recall).For(product.SKU)
	})
	return product.SKU, terms, err
}
