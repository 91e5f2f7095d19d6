package store

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/table"
)

const (
	productsSQL     = `SELECT ` + table.ProductColumns + ` FROM products p WHERE sku = ANY($1)`
	productStockSQL = `SELECT s.sku, w.code, s.warehouse_id, coalesce(b.id, 0), coalesce(locked_quantity > 0, false),
			coalesce(greatest(min_scale(quantity), min_scale(frozen_quantity), min_scale(damaged_quantity),
			min_scale(locked_quantity)), 0)
		FROM shelves s JOIN warehouses w ON w.id = s.warehouse_id
			LEFT JOIN batches b ON b.warehouse_id = s.warehouse_id AND b.sku = s.sku AND b.stocked
		WHERE s.sku = ANY($1) AND (b.id IS NOT NULL OR s.in_transit > 0)`
)

func (t *Txn) queueProductFacts() {
	needs := &t.Stock.Needs
	if skus := needs.ProductRows.Take(); len(skus) > 0 {
		t.queueEach(func(rows pgx.Rows) error {
			var p allocation.Product
			err := rows.Scan(table.ProductFields(&p)...)
			needs.ProductRows.Set(p.SKU, p)
			return err
		}, productsSQL, skus)
	}
	t.queueBarcodeOwners()
	for _, key := range needs.Lookalikes.Take() {
		t.queueEach(func(rows pgx.Rows) error {
			sku, err := pgx.RowTo[string](rows)
			needs.Lookalikes.Set(key, sku)
			return err
		}, `SELECT sku FROM products WHERE lookalike_key = $1 ORDER BY sku LIMIT 1`, key)
	}
	if skus := needs.ProductStock.Take(); len(skus) > 0 {
		t.queueEach(t.scanProductStock, productStockSQL, skus)
	}
}

func (t *Txn) scanProductStock(rows pgx.Rows) error {
	var sku, code string
	var batch allocation.ID
	var held bool
	var places int
	err := rows.Scan(&sku, &code, &batch.Warehouse, &batch.Number, &held, &places)
	stock := t.Stock.Needs.ProductStock.Answer(sku)
	stock.Warehouses = append(stock.Warehouses, code)
	if held {
		stock.Held = append(stock.Held, batch)
	}
	if places > stock.Places {
		stock.Finest, stock.Places = batch, places
	}
	t.Stock.Needs.ProductStock.Set(sku, stock)
	return err
}

// Products reads those of some SKUs that exist, without a lock.
func (s *Store) Products(ctx context.Context, skus []string) (map[string]allocation.Product, error) {
	rows, _ := s.primary.Query(ctx, productsSQL, pgx.QueryExecModeCacheDescribe, skus) // planned each time
	defer rows.Close()
	products := map[string]allocation.Product{}
	for rows.Next() {
		var p allocation.Product
		if err := rows.Scan(table.ProductFields(&p)...); err != nil {
			return nil, err
		}
		products[p.SKU] = p
	}
	return products, rows.Err()
}

// queueProducts writes any number in a few statements. None may be among them twice.
func (t *Txn) queueProducts(all []allocation.SavedProduct) {
	var created, changed, relabelled []allocation.Product
	for _, saved := range all {
		if saved.Was.Version == 0 {
			created = append(created, saved.Now)
			continue
		}
		changed = append(changed, saved.Now)
		if !slices.Equal(saved.Now.Barcodes(), saved.Was.Barcodes()) {
			relabelled = append(relabelled, saved.Now)
		}
	}
	t.queueProductRows(updateProductsSQL, changed)
	if len(relabelled) > 0 {
		t.queue(`DELETE FROM barcodes WHERE sku = ANY($1)`, allocation.Map(relabelled, productSKU))
		t.queueBarcodes(relabelled)
	}
	t.CreateProducts(created)
}

func productSKU(p allocation.Product) string { return p.SKU }

func packagingOf(p allocation.Product) string {
	document, _ := json.Marshal(p.Packaging) // plain data, whose text has been checked
	return string(document)
}

// CreateProducts fails the transaction, to be run again, if another creates one of them first.
func (t *Txn) CreateProducts(products []allocation.Product) {
	t.queueProductRows(insertProductsSQL, products)
	t.queueBarcodes(products)
}

const (
	insertProductsSQL = `INSERT INTO products (sku, lookalike_key, search_key, name, unit, quantity_decimals,
		stop_sale_days, retired, packaging, version, pick_tolerance_percent)
		SELECT * FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::text[], $6::int[], $7::int[],
		$8::bool[], $9::text[]::jsonb[], $10::bigint[], $11::int[])`
	// Unlike an UPDATE with a join, this finds each row by its key whatever the statistics say.
	updateProductsSQL = insertProductsSQL + ` ON CONFLICT (sku) DO UPDATE SET name = excluded.name,
		unit = excluded.unit, quantity_decimals = excluded.quantity_decimals, stop_sale_days = excluded.stop_sale_days,
		retired = excluded.retired, packaging = excluded.packaging, version = excluded.version,
		search_key = excluded.search_key, pick_tolerance_percent = excluded.pick_tolerance_percent`
)

func (t *Txn) queueProductRows(sql string, products []allocation.Product) {
	type product = allocation.Product
	if len(products) == 0 {
		return
	}
	t.ownProducts = true
	t.queue(sql, allocation.Map(products, productSKU),
		allocation.Map(products, func(p product) string { return allocation.LookalikeKey(p.SKU) }),
		allocation.Map(products, product.SearchKey),
		allocation.Map(products, func(p product) string { return p.Name }),
		allocation.Map(products, func(p product) string { return p.Unit }),
		allocation.Map(products, func(p product) int { return p.QuantityDecimals }),
		allocation.Map(products, func(p product) int { return p.StopSaleDays }),
		allocation.Map(products, func(p product) bool { return p.Retired }),
		allocation.Map(products, packagingOf),
		allocation.Map(products, func(p product) int64 { return p.Version }),
		allocation.Map(products, func(p product) int { return p.PickTolerancePercent }))
}
