package store

import (
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
)

const (
	productSQL = `SELECT name, unit, quantity_decimals, stop_sale_days, version,
		ARRAY(SELECT gtin FROM gtins WHERE sku = $1) FROM products WHERE sku = $1`
	productStockSQL = `SELECT w.code, s.warehouse_id, coalesce(b.id, 0), coalesce(locked_quantity > 0, false), coalesce(
			greatest(min_scale(quantity), min_scale(frozen_quantity), min_scale(damaged_quantity),
			min_scale(locked_quantity)), 0)
		FROM shelves s JOIN warehouses w ON w.id = s.warehouse_id
			LEFT JOIN batches b ON b.warehouse_id = s.warehouse_id AND b.sku = s.sku AND b.stocked
		WHERE s.sku = $1 AND (b.id IS NOT NULL OR s.in_transit > 0)`
)

func (t *Txn) queueProductFacts() {
	needs := &t.Stock.Needs
	for _, sku := range needs.ProductRows.Take() {
		t.queueEach(func(rows pgx.Rows) error {
			p := allocation.Product{SKU: sku}
			err := rows.Scan(&p.Name, &p.Unit, &p.QuantityDecimals, &p.StopSaleDays, &p.Version, &p.GTINs)
			slices.Sort(p.GTINs)
			needs.ProductRows.Set(sku, p)
			return err
		}, productSQL, sku)
	}
	if gtins := needs.BarcodeOwners.Take(); len(gtins) > 0 {
		t.queueEach(func(rows pgx.Rows) error {
			var gtin, sku string
			err := rows.Scan(&gtin, &sku)
			needs.BarcodeOwners.Set(gtin, sku)
			return err
		}, barcodeOwnersSQL, gtins)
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
	} else {
		t.queue(`UPDATE products SET name = $2, unit = $3, quantity_decimals = $4, stop_sale_days = $5,
			version = $6 WHERE sku = $1`,
			p.SKU, p.Name, p.Unit, p.QuantityDecimals, p.StopSaleDays, p.Version)
	}
	if !slices.Equal(p.GTINs, saved.Was.GTINs) {
		t.queue(`DELETE FROM gtins WHERE sku = $1`, p.SKU)
		t.queue(`INSERT INTO gtins (gtin, sku) SELECT unnest($2::text[]), $1`, p.SKU, p.GTINs)
	}
}

// CreateProducts fails the transaction, to be run again, if another creates one of them first.
func (t *Txn) CreateProducts(products []allocation.Product) {
	type product = allocation.Product
	t.ownProducts = true
	t.queue(`INSERT INTO products (sku, lookalike_key, name, unit, quantity_decimals, stop_sale_days, version)
		SELECT *, 1 FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::int[], $6::int[])`,
		allocation.Map(products, func(p product) string { return p.SKU }),
		allocation.Map(products, func(p product) string { return allocation.LookalikeKey(p.SKU) }),
		allocation.Map(products, func(p product) string { return p.Name }),
		allocation.Map(products, func(p product) string { return p.Unit }),
		allocation.Map(products, func(p product) int { return p.QuantityDecimals }),
		allocation.Map(products, func(p product) int { return p.StopSaleDays }))
}
