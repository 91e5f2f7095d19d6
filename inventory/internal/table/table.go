// Package table says how rows of the stock tables become Go values, for both
// the code that writes them and the code that reports on them.
package table

import "github.com/fefo/fefo/allocation"

// BatchColumns selects from "batches b" what BatchFields scans. Amounts come as
// text, which is the cheaper form to parse.
const BatchColumns = `b.id, b.warehouse_id, b.sku, b.lot, b.expires_on, b.location, b.received_at,
	b.quantity::text, b.frozen_quantity::text, b.missing_quantity::text, b.damaged_quantity::text, b.locked_quantity::text,
	b.sellable_quantity::text, b.unit_cost::text, b.total_cost::text, b.status, b.version, b.recall_ids, b.deleted`

// BatchFields appends the scan targets of BatchColumns. The caller sets b.Warehouse.
func BatchFields(fields []any, b *allocation.Batch) []any {
	return append(fields, &b.ID.Serial, &b.ID.Warehouse, &b.SKU, &b.Lot, &b.ExpiresOn, &b.Location, &b.ReceivedAt,
		&b.Quantity, &b.Frozen, &b.Missing, &b.Damaged, &b.Locked,
		&b.Sellable, &b.UnitCost, &b.TotalCost, (*string)(&b.Status), &b.Version, &b.RecallIDs, &b.Deleted)
}

// OrderDocument selects, for a row of "allocations a", the JSON of its allocation.Allocation.
const OrderDocument = `(SELECT coalesce(o.data, o.reply) FROM operations o WHERE o.id = a.event_id AND o.warehouse_id = a.warehouse_id)`
