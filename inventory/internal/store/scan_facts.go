package store

import (
	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
)

var serialSales = forEachKey(`SELECT {place} AS place, allocation_id, sold::text, picked::text FROM allocation_serials
	WHERE serial = {serial} AND sku = {sku} AND gtin = {gtin} AND warehouse_id = {warehouse}`)

// An order's returns count against its own unscanned sales only.
const lotPastSQL = `SELECT coalesce(min(b.expires_on), 'infinity'), coalesce(bool_or(b.status = 'recalled'), false),
		coalesce(bool_or(orders.set_aside OR b.location_use = 'quarantine'), false),
		coalesce(sum(greatest(orders.unscanned, 0)), 0)::text,
		(SELECT coalesce(sum(quantity), 0)::text FROM scanned_labels
			WHERE sku = $2 AND warehouse_id = $1 AND stood_in_for = $3)
	FROM (SELECT id, expires_on, status, location_use FROM batches WHERE warehouse_id = $1 AND sku = $2
		AND lot_key BETWEEN $3 AND $3 AND NOT deleted ORDER BY lot_key, id) b,
	LATERAL (SELECT bool_or(frozen_change > 0 OR damaged_change > 0 OR kind IN ('dispose', 'return_to_supplier'))
				AS set_aside,
			-sum(quantity_change) FILTER (WHERE kind = 'sale' AND NOT scanned OR kind IN ('return', 'rebook'))
				AS unscanned
		FROM (SELECT * FROM ledger WHERE batch_id = b.id AND warehouse_id = $1 ORDER BY version) entries
		GROUP BY reference_id) orders`

func (t *Txn) queueScanFacts() {
	needs := &t.Stock.Needs
	if asked := needs.SerialSales.Take(); len(asked) > 0 {
		t.queueSerialSales(asked)
	}
	for _, lot := range needs.LotPasts.Take() {
		t.queueEach(func(rows pgx.Rows) error {
			var past allocation.LotPast
			err := rows.Scan(&past.FirstExpiry, &past.Recalled, &past.SetAside, &past.Unscanned, &past.StoodInFor)
			needs.LotPasts.Set(lot, past)
			return err
		}, lotPastSQL, lot.Warehouse, lot.SKU, lot.LotKey)
	}
}

func (t *Txn) queueSerialSales(asked []allocation.ShelfSerial) {
	warehouseOf := func(i int32) allocation.WarehouseID { return asked[i].Warehouse }
	queueRead(t, serialSales, placesOf(asked), warehouseOf, func(places []int32) []column {
		return []column{
			placeColumn(places),
			columnOf("serial", "text", places, func(i int32) string { return asked[i].Number }),
			columnOf("sku", "text", places, func(i int32) string { return asked[i].SKU }),
			columnOf("gtin", "text", places, func(i int32) string { return asked[i].GTIN }),
		}
	}, func(rows pgx.Rows) error {
		var place int32
		var sale allocation.SerialSale
		err := rows.Scan(&place, &sale.Order, &sale.Kept, &sale.Picked)
		sales := &t.Stock.Needs.SerialSales
		sales.Set(asked[place], append(sales.Answer(asked[place]), sale))
		return err
	})
}
