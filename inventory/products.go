package inventory

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/gs1"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// ProductRequest creates or replaces a product.
type ProductRequest struct {
	Name             string   `json:"name"`
	Unit             string   `json:"unit,omitzero" doc:"Such as kg or box. It is only shown."`
	GTINs            []string `json:"gtins,omitempty" doc:"Its barcodes: EAN-8, UPC, EAN-13 or GTIN-14."`
	QuantityDecimals int      `json:"quantity_decimals,omitzero" doc:"How many places its quantities may have, from 0 to 6."`
	StopSaleDays     int      `json:"stop_sale_days,omitzero" doc:"Stop selling this many days before expiry."`
}

func (r ProductRequest) product(sku string) (allocation.Product, error) {
	p := allocation.Product{SKU: sku, Name: r.Name, Unit: r.Unit, GTINs: []string{}, QuantityDecimals: r.QuantityDecimals, StopSaleDays: r.StopSaleDays}
	if len(r.GTINs) > MaxGTINs {
		return p, fault.Invalid("gtins", "must have at most %d barcodes", MaxGTINs)
	}
	for i, text := range r.GTINs {
		gtin, err := gs1.NormalizeGTIN(text)
		if err != nil {
			return p, fault.Invalid(fmt.Sprintf("gtins[%d]", i), "is not a GTIN: %v", err)
		}
		p.GTINs = append(p.GTINs, gtin)
	}
	slices.Sort(p.GTINs)
	p.GTINs = slices.Compact(p.GTINs)
	return p, cmp.Or(checkCode("sku", sku, MaxSKU), fault.RequireText("name", r.Name, MaxName), fault.CheckText("unit", r.Unit, MaxUnit),
		fault.CheckRange("quantity_decimals", r.QuantityDecimals, 0, allocation.MaxPlaces),
		fault.CheckRange("stop_sale_days", r.StopSaleDays, 0, MaxShelfLifeDays))
}

// PutProduct changes nothing, and announces nothing, when the product is as asked already.
// The catalogue is shared by all warehouses.
func (s *Store) PutProduct(ctx context.Context, call Call, sku string, request ProductRequest) (Result[allocation.Product], error) {
	product, err := request.product(sku)
	if err := cmp.Or(call.Actor.Require(access.EditProducts), err); err != nil {
		return Result[allocation.Product]{}, err
	}
	return runUnkeyed[allocation.Product](ctx, s, call.Actor, func(t *txn.Txn) ([]byte, error) { return putProduct(t, product) })
}

func putProduct(t *txn.Txn, p allocation.Product) ([]byte, error) {
	was := allocation.Product{SKU: p.SKU}
	var conflict error
	t.LockProducts([]string{p.SKU}, txn.ForRecall)
	t.QueueEach(func(rows pgx.Rows) error {
		return rows.Scan(&was.Name, &was.Unit, &was.QuantityDecimals, &was.StopSaleDays, &was.Version)
	}, `SELECT name, unit, quantity_decimals, stop_sale_days, version FROM products WHERE sku = $1`, p.SKU)
	t.QueueEach(func(rows pgx.Rows) error { return rows.Scan(&was.GTINs) }, `SELECT ARRAY(SELECT gtin FROM gtins WHERE sku = $1)`, p.SKU)
	t.QueueEach(func(rows pgx.Rows) error {
		var gtin, owner string
		err := rows.Scan(&gtin, &owner)
		conflict = fault.Invalid("gtins", "has %s, which belongs to %s", gtin, owner)
		return err
	}, `SELECT gtin, sku FROM gtins WHERE gtin = ANY($2) AND sku <> $1`, p.SKU, p.GTINs)
	if err := t.Send(); err != nil || conflict != nil {
		return nil, cmp.Or(err, conflict)
	}
	slices.Sort(was.GTINs)
	if p.Version = was.Version; reflect.DeepEqual(p, was) {
		return json.Marshal(p)
	}
	if p.QuantityDecimals < was.QuantityDecimals {
		if err := requireNoFinerStock(t, p); err != nil {
			return nil, err
		}
	}
	if p.Version++; p.Version == 1 {
		createProducts(t, []allocation.Product{p})
	} else {
		t.Queue(`UPDATE products SET name = $2, unit = $3, quantity_decimals = $4, stop_sale_days = $5, version = $6 WHERE sku = $1`,
			p.SKU, p.Name, p.Unit, p.QuantityDecimals, p.StopSaleDays, p.Version)
	}
	if p.Version > 1 && (p.QuantityDecimals != was.QuantityDecimals || p.StopSaleDays != was.StopSaleDays) {
		t.ChangeCatalogue()
	}
	if !slices.Equal(p.GTINs, was.GTINs) {
		t.Queue(`DELETE FROM gtins WHERE sku = $1`, p.SKU)
		t.Queue(`INSERT INTO gtins (gtin, sku) SELECT unnest($2::text[]), $1`, p.SKU, p.GTINs)
	}
	return announceProduct(t, p)
}

// createProducts fails the transaction, to be run again, if another creates one of them first.
func createProducts(t *txn.Txn, products []allocation.Product) {
	type product = allocation.Product
	t.CreatesProducts()
	t.Queue(`INSERT INTO products (sku, lookalike_key, name, unit, quantity_decimals, stop_sale_days, version)
		SELECT *, 1 FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::int[], $6::int[])`,
		txn.Column(products, func(p product) string { return p.SKU }),
		txn.Column(products, func(p product) string { return allocation.LookalikeKey(p.SKU) }),
		txn.Column(products, func(p product) string { return p.Name }),
		txn.Column(products, func(p product) string { return p.Unit }),
		txn.Column(products, func(p product) int { return p.QuantityDecimals }),
		txn.Column(products, func(p product) int { return p.StopSaleDays }))
}

func announceProduct(t *txn.Txn, p allocation.Product) ([]byte, error) {
	return t.Announce(txn.Event{Type: ProductSaved, ObjectID: p.SKU, Version: p.Version}, p)
}

// requireNoFinerStock keeps a fraction of a unit from being left on a shelf that no request could name.
func requireNoFinerStock(t *txn.Txn, p allocation.Product) error {
	var finer error
	t.QueueEach(func(rows pgx.Rows) error {
		var id allocation.ID
		err := rows.Scan(&id.Warehouse, &id.Serial)
		finer = fault.Invalid("quantity_decimals", "cannot fall to %d while batch %s has finer quantities; count it first", p.QuantityDecimals, id)
		return err
	}, `SELECT b.warehouse_id, b.id FROM shelves s JOIN batches b ON b.warehouse_id = s.warehouse_id AND b.sku = s.sku
		WHERE s.sku = $1 AND b.stocked AND greatest(min_scale(quantity), min_scale(frozen_quantity), min_scale(damaged_quantity), min_scale(locked_quantity)) > $2
		LIMIT 1`, p.SKU, p.QuantityDecimals)
	if err := t.Send(); err != nil {
		return err
	}
	return finer
}
