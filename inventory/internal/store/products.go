package store

import (
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/table"
)

const (
	productsSQL     = `SELECT ` + table.ProductColumns + ` FROM products p WHERE sku = ANY($1)`
	productStockSQL = `SELECT w.code, s.warehouse_id, coalesce(b.id, 0), coalesce(locked_quantity > 0, false), coalesce(
			greatest(min_scale(quantity), min_scale(frozen_quantity), min_scale(damaged_quantity),
			min_scale(locked_quantity)), 0)
		FROM shelves s JOIN warehouses w ON w.id = s.warehouse_id
			LEFT JOIN batches b ON b.warehouse_id = s.warehouse_id AND b.sku = s.sku AND b.stocked
		WHERE s.sku = $1 AND (b.id IS NOT NULL OR s.in_transit > 0)`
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
	for _, sku := range needs.ProductStock.Take() {
		t.queueProductStock(sku)
	}
}

func (t *Txn) queueProductStock(sku string) {
	var stock allocation.ProductStock
	t.queueEach(func(rows pgx.Rows) error {
		var code string
		var batch allocation.ID
		var held bool
		var places int
		err := rows.Scan(&code, &batch.Warehouse, &batch.Number, &held, &places)
		stock.Warehouses = append(stock.Warehouses, code)
		if held {
			stock.Held = append(stock.Held, batch)
		}
		if places > stock.Places {
			stock.Finest, stock.Places = batch, places
		}
		t.Stock.Needs.ProductStock.Set(sku, stock)
		return err
	}, productStockSQL, sku)
}

func (t *Txn) queueProduct(saved allocation.SavedProduct) {
	p := saved.Now
	if saved.Was.Version == 0 {
		t.CreateProducts([]allocation.Product{p})
		return
	}
	t.queue(`UPDATE products SET name = $2, unit = $3, quantity_decimals = $4, stop_sale_days = $5, retired = $6,
		packaging = $7, version = $8, search_key = $9 WHERE sku = $1`,
		p.SKU, p.Name, p.Unit, p.QuantityDecimals, p.StopSaleDays, p.Retired, packagingOf(p), p.Version, p.SearchKey())
	if !slices.Equal(p.Barcodes(), saved.Was.Barcodes()) {
		t.queue(`DELETE FROM barcodes WHERE sku = $1`, p.SKU)
		t.queueBarcodes([]allocation.Product{p})
	}
}

func packagingOf(p allocation.Product) string {
	document, _ := json.Marshal(p.Packaging) // plain data, whose text has been checked
	return string(document)
}

// CreateProducts fails the transaction, to be run again, if another creates one of them first.
func (t *Txn) CreateProducts(products []allocation.Product) {
	type product = allocation.Product
	t.ownProducts = true
	t.queue(`INSERT INTO products (sku, lookalike_key, search_key, name, unit, quantity_decimals, stop_sale_days,
		retired, packaging, version) SELECT *, 1 FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::text[],
		$6::int[], $7::int[], $8::bool[], $9::text[]::jsonb[])`,
		allocation.Map(products, func(p product) string { return p.SKU }),
		allocation.Map(products, func(p product) string { return allocation.LookalikeKey(p.SKU) }),
		allocation.Map(products, product.SearchKey),
		allocation.Map(products, func(p product) string { return p.Name }),
		allocation.Map(products, func(p product) string { return p.Unit }),
		allocation.Map(products, func(p product) int { return p.QuantityDecimals }),
		allocation.Map(products, func(p product) int { return p.StopSaleDays }),
		allocation.Map(products, func(p product) bool { return p.Retired }),
		allocation.Map(products, packagingOf))
	t.queueBarcodes(products)
}
