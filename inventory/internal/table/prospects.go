package table

import "github.com/fefo/fefo/allocation"

// ProspectColumns selects from "batches b" what a forecast needs of a batch.
const ProspectColumns = `b.id, b.warehouse_id, b.sku, b.lot, b.expires_on, b.location_use, b.received_at, b.status,
	b.version, b.quantity::text, b.sellable_quantity::text, b.locked_quantity::text, b.unit_cost::text,
	b.total_cost::text`

// ProspectFields returns the scan targets of ProspectColumns.
func ProspectFields(b *allocation.Batch) []any {
	return []any{
		&b.ID.Number, &b.ID.Warehouse, &b.SKU, &b.Lot, (*date)(&b.ExpiresOn), (*string)(&b.Use), &b.ReceivedAt,
		(*string)(&b.Status), &b.Version, (*amount)(&b.Quantity), (*amount)(&b.Sellable), (*amount)(&b.Locked),
		(*amount)(&b.UnitCost), (*amount)(&b.TotalCost),
	}
}
