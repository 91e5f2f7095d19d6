package store

import (
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/orderrow"
)

var (
	putParts = insertOr("allocation_parts", `(allocation_id, line, pick, warehouse_id)
		DO UPDATE SET batch_id = excluded.batch_id, short_sku = excluded.short_sku, label_sku = excluded.label_sku,
		form = excluded.form`)
	putSerials = insertOr("allocation_serials",
		`(serial, sku, gtin, allocation_id, warehouse_id) DO UPDATE SET sold = excluded.sold,
		picked = excluded.picked`)
)

// queueOrderParts sends nothing for a sale without serial numbers. The lock on a head covers the order's other rows.
func (t *Txn) queueOrderParts(changes orderrow.Changes) {
	eachShard(t, changes.Closed, idWarehouse, func(ids []allocation.ID) {
		const sql = `DELETE FROM allocation_parts WHERE allocation_id = ANY($1)`
		numbers := allocation.Map(ids, idNumber)
		if t.sharded() {
			t.queue(sql+` AND warehouse_id = $2`, numbers, ids[0].Warehouse)
		} else {
			t.queue(sql, numbers)
		}
	})
	// Single rows seldom go.
	for _, p := range changes.GoneParts {
		t.queue(`DELETE FROM allocation_parts WHERE allocation_id = $1 AND warehouse_id = $2
			AND line = $3 AND pick = $4`, p.Order.Number, p.Order.Warehouse, p.Line, p.Pick)
	}
	for _, s := range changes.GoneSerials {
		t.queue(`DELETE FROM allocation_serials WHERE allocation_id = $1 AND warehouse_id = $2
			AND serial = $3 AND sku = $4 AND gtin = $5`, s.Order, s.Warehouse, s.Number, s.SKU, s.GTIN)
	}
	queueWrite(t, putParts, changes.Parts, partWarehouse, partColumns)
	queueWrite(t, putSerials, changes.Serials, serialWarehouse, serialColumns)
}

func partWarehouse(p orderrow.Part) allocation.WarehouseID { return p.Order.Warehouse }

func partColumns(parts []orderrow.Part) []column {
	return []column{
		columnOf("allocation_id", "bigint", parts, func(p orderrow.Part) int64 { return p.Order.Number }),
		columnOf("warehouse_id", "int", parts, partWarehouse),
		columnOf("line", "int", parts, func(p orderrow.Part) int32 { return p.Line }),
		columnOf("pick", "int", parts, func(p orderrow.Part) int32 { return p.Pick }),
		columnOf("batch_id", "bigint", parts, func(p orderrow.Part) pgtype.Int8 { return nullIfZero(p.Batch) }),
		columnOf("short_sku", "text", parts, func(p orderrow.Part) pgtype.Text { return nullIfEmpty(p.ShortSKU) }),
		columnOf("label_sku", "text", parts, func(p orderrow.Part) pgtype.Text { return nullIfEmpty(p.LabelSKU) }),
		bytesColumn("form", "bytea", parts, func(p orderrow.Part) []byte { return p.Form }),
	}
}

func serialWarehouse(s orderrow.Serial) allocation.WarehouseID { return s.Warehouse }

func serialColumns(serials []orderrow.Serial) []column {
	return []column{
		columnOf("allocation_id", "bigint", serials, func(s orderrow.Serial) int64 { return s.Order }),
		columnOf("warehouse_id", "int", serials, serialWarehouse),
		columnOf("serial", "text", serials, func(s orderrow.Serial) string { return s.Number }),
		columnOf("sku", "text", serials, func(s orderrow.Serial) string { return s.SKU }),
		columnOf("gtin", "text", serials, func(s orderrow.Serial) string { return s.GTIN }),
		amountColumn("sold", serials, func(s orderrow.Serial) allocation.Amount { return s.Sold }),
		amountColumn("picked", serials, func(s orderrow.Serial) allocation.Amount { return s.Picked }),
	}
}
