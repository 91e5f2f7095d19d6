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

// ProductRequest creates or changes a product. A field that is left out keeps its value.
type ProductRequest struct {
	Name             *string  `json:"name,omitzero" doc:"Required for a new product."`
	Unit             *string  `json:"unit,omitzero" doc:"Such as box. With a unit of mass, such as kg, a label's weight is converted to it."`
	GTINs            []string `json:"gtins,omitzero" doc:"All its barcodes: EAN-8, UPC, EAN-13 or GTIN-14."`
	QuantityDecimals *int     `json:"quantity_decimals,omitzero" doc:"How many places its quantities may have, from 0 to 6."`
	StopSaleDays     *int     `json:"stop_sale_days,omitzero" doc:"Stop selling this many days before expiry."`
	ExpectedVersion  *int64   `json:"expected_version,omitzero" doc:"Refuse unless the product is at this version; 0 for one that does not exist yet."`
	RenameUnit       bool     `json:"rename_unit,omitzero" doc:"The new unit is only another name for the one that the stock is counted in."`
}

// check also brings the barcodes into their stored form.
func (r *ProductRequest) check(sku string) error {
	if len(r.GTINs) > MaxGTINs {
		return fault.Invalid("gtins", "must have at most %d barcodes", MaxGTINs)
	}
	r.GTINs = slices.Clone(r.GTINs)
	for i, text := range r.GTINs {
		gtin, err := gs1.NormalizeGTIN(text)
		if err != nil {
			return fault.Invalid(fmt.Sprintf("gtins[%d]", i), "is not a GTIN: %v", err)
		}
		r.GTINs[i] = gtin
	}
	slices.Sort(r.GTINs)
	r.GTINs = slices.Compact(r.GTINs)
	given := r.applyTo(allocation.Product{Name: sku})
	return cmp.Or(checkCode("sku", sku, MaxSKU), fault.RequireText("name", given.Name, MaxName), fault.CheckText("unit", given.Unit, MaxUnit),
		fault.CheckRange("quantity_decimals", given.QuantityDecimals, 0, allocation.MaxPlaces),
		fault.CheckRange("stop_sale_days", given.StopSaleDays, 0, MaxShelfLifeDays))
}

func (r *ProductRequest) applyTo(p allocation.Product) allocation.Product {
	p.Name, p.Unit = *cmp.Or(r.Name, &p.Name), *cmp.Or(r.Unit, &p.Unit)
	p.QuantityDecimals, p.StopSaleDays = *cmp.Or(r.QuantityDecimals, &p.QuantityDecimals), *cmp.Or(r.StopSaleDays, &p.StopSaleDays)
	if r.GTINs != nil {
		p.GTINs = r.GTINs
	}
	return p
}

// PutProduct changes nothing, and announces nothing, when the product is as asked already.
// The catalogue is shared by all warehouses.
func (s *Store) PutProduct(ctx context.Context, call Call, sku string, request ProductRequest) (Result[allocation.Product], error) {
	if err := cmp.Or(call.Actor.Require(access.EditProducts), request.check(sku)); err != nil {
		return Result[allocation.Product]{}, err
	}
	return runUnkeyed[allocation.Product](ctx, s, call.Actor, func(t *txn.Txn) ([]byte, error) { return request.decide(t, call.Actor, sku) })
}

func (r *ProductRequest) decide(t *txn.Txn, actor access.Actor, sku string) ([]byte, error) {
	was, err := lockProduct(t, sku, r.GTINs)
	if err != nil {
		return nil, err
	}
	p := r.applyTo(was)
	switch {
	case was.Version > 0 && reflect.DeepEqual(p, was):
		return json.Marshal(p)
	case r.ExpectedVersion != nil && *r.ExpectedVersion != was.Version:
		return nil, fault.New(fault.VersionConflict, "someone else has changed %s, so nothing was saved; check it as it is now (version %d, not %d)", sku, was.Version, *r.ExpectedVersion)
	case was.Version == 0:
		if err := cmp.Or(fault.RequireText("name", p.Name, MaxName), checkSurvivesExport("sku", sku)); err != nil {
			return nil, err
		}
		createProducts(t, []allocation.Product{p})
	default:
		if err := r.update(t, actor, was, p); err != nil {
			return nil, err
		}
	}
	if !slices.Equal(p.GTINs, was.GTINs) {
		t.Queue(`DELETE FROM gtins WHERE sku = $1`, p.SKU)
		t.Queue(`INSERT INTO gtins (gtin, sku) SELECT unnest($2::text[]), $1`, p.SKU, p.GTINs)
	}
	p.Version++
	return t.Announce(txn.Event{Type: ProductSaved, ObjectID: p.SKU, Version: p.Version}, p)
}

// lockProduct returns version 0 for a product that does not exist. It refuses barcodes that another has.
func lockProduct(t *txn.Txn, sku string, gtins []string) (allocation.Product, error) {
	p := allocation.Product{SKU: sku}
	var conflict error
	t.LockProducts([]string{sku}, txn.ForRecall)
	t.QueueEach(func(rows pgx.Rows) error {
		return rows.Scan(&p.Name, &p.Unit, &p.QuantityDecimals, &p.StopSaleDays, &p.Version)
	}, `SELECT name, unit, quantity_decimals, stop_sale_days, version FROM products WHERE sku = $1`, sku)
	t.QueueEach(func(rows pgx.Rows) error { return rows.Scan(&p.GTINs) }, `SELECT ARRAY(SELECT gtin FROM gtins WHERE sku = $1)`, sku)
	t.QueueEach(func(rows pgx.Rows) error {
		var gtin, owner string
		err := rows.Scan(&gtin, &owner)
		conflict = fault.Invalid("gtins", "has %s, which belongs to %s", gtin, owner)
		return err
	}, `SELECT gtin, sku FROM gtins WHERE gtin = ANY($2) AND sku <> $1`, sku, gtins)
	err := t.Send()
	slices.Sort(p.GTINs)
	return p, cmp.Or(err, conflict)
}

func (r *ProductRequest) update(t *txn.Txn, actor access.Actor, was, p allocation.Product) error {
	changesTerms := p.QuantityDecimals != was.QuantityDecimals || p.StopSaleDays != was.StopSaleDays || p.Unit != was.Unit
	losesBarcode := slices.ContainsFunc(was.GTINs, func(gtin string) bool { return !slices.Contains(p.GTINs, gtin) })
	if changesTerms || losesBarcode {
		stock, err := readProductStock(t, p.SKU)
		if err := cmp.Or(err, r.suitsStock(actor, was, p, stock)); err != nil {
			return err
		}
		if p.StopSaleDays != was.StopSaleDays {
			t.ReviewHoldsOn(stock.held)
		}
	}
	if changesTerms {
		t.ChangeCatalogue()
	}
	t.Queue(`UPDATE products SET name = $2, unit = $3, quantity_decimals = $4, stop_sale_days = $5, version = $6 WHERE sku = $1`,
		p.SKU, p.Name, p.Unit, p.QuantityDecimals, p.StopSaleDays, p.Version+1)
	return nil
}

// productStock is what a change to a product's terms would reach.
type productStock struct {
	warehouses []string      // those that have some, or await some
	held       []int64       // the serials of the batches with held units
	finest     allocation.ID // the batch whose quantities have the most places
	places     int
}

func readProductStock(t *txn.Txn, sku string) (stock productStock, err error) {
	t.QueueEach(func(rows pgx.Rows) error {
		var code string
		var id allocation.ID
		var places int
		var held bool
		err := rows.Scan(&code, &id.Warehouse, &id.Serial, &places, &held)
		stock.warehouses = append(stock.warehouses, code)
		if held {
			stock.held = append(stock.held, id.Serial)
		}
		if places > stock.places {
			stock.finest, stock.places = id, places
		}
		return err
	}, `SELECT w.code, s.warehouse_id, coalesce(b.id, 0), coalesce(greatest(min_scale(quantity), min_scale(frozen_quantity),
			min_scale(damaged_quantity), min_scale(locked_quantity)), 0), coalesce(locked_quantity > 0, false)
		FROM shelves s JOIN warehouses w ON w.id = s.warehouse_id LEFT JOIN batches b ON b.warehouse_id = s.warehouse_id AND b.sku = s.sku AND b.stocked
		WHERE s.sku = $1 AND (b.id IS NOT NULL OR s.in_transit > 0)`, sku)
	err = t.Send()
	return stock, err
}

func (r *ProductRequest) suitsStock(actor access.Actor, was, p allocation.Product, stock productStock) error {
	switch {
	case slices.ContainsFunc(stock.warehouses, func(code string) bool { return !actor.Reaches(code) }):
		return fault.New(fault.Forbidden, "%s is also stocked in a warehouse that is closed to %s, and this change would apply there too", p.SKU, actor.Name)
	case p.QuantityDecimals < stock.places && p.QuantityDecimals < was.QuantityDecimals:
		// A fraction of a unit would be left on a shelf that no request could name.
		return fault.Invalid("quantity_decimals", "cannot fall to %d while batch %s has finer quantities; count it first", p.QuantityDecimals, stock.finest)
	case len(stock.warehouses) > 0 && was.Unit != "" && !allocation.SameUnit(p.Unit, was.Unit) && !r.RenameUnit:
		return fault.Invalid("unit", "cannot change from %q while there is stock, whose quantities would not be converted; "+
			"make a new product, or say that it is only another name (rename_unit)", was.Unit)
	}
	return nil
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
