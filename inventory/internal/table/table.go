// Package table says how rows of the stock tables become Go values, for both
// the code that writes them and the code that reports on them.
package table

import (
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/fefo/fefo/allocation"
)

// BatchColumns selects from "batches b" what BatchFields scans. Amounts come as
// text, which is the cheaper form to parse.
const BatchColumns = `b.id, b.warehouse_id, b.sku, b.lot, b.expires_on, b.location, b.received_at,
	b.quantity::text, b.frozen_quantity::text, b.missing_quantity::text, b.damaged_quantity::text, b.locked_quantity::text,
	b.sellable_quantity::text, b.unit_cost::text, b.total_cost::text, b.status, b.version, b.recall_ids, b.deleted`

// BatchFields appends the scan targets of BatchColumns. The caller sets b.Warehouse.
func BatchFields(fields []any, b *allocation.Batch) []any {
	return append(fields, &b.ID.Serial, &b.ID.Warehouse, &b.SKU, &b.Lot, (*date)(&b.ExpiresOn), &b.Location, &b.ReceivedAt,
		(*amount)(&b.Quantity), (*amount)(&b.Frozen), (*amount)(&b.Missing), (*amount)(&b.Damaged), (*amount)(&b.Locked),
		(*amount)(&b.Sellable), (*amount)(&b.UnitCost), (*amount)(&b.TotalCost), (*string)(&b.Status), &b.Version, &b.RecallIDs, &b.Deleted)
}

// amount and date take pgx's direct way into a value, without the conversions of sql.Scanner.
type (
	amount allocation.Amount
	date   allocation.Date
)

func (a *amount) ScanBytes(text []byte) error {
	if *a = (amount{}); string(text) == "0" {
		return nil
	}
	return (*allocation.Amount)(a).Scan(string(text))
}

func (d *date) ScanDate(column pgtype.Date) error {
	if *d = (date{}); column.InfinityModifier == pgtype.Finite {
		*d = date(allocation.DateOf(column.Time))
	}
	return nil
}

// OrderDocument selects, for a row of "allocations a", the JSON of its allocation.Allocation.
const OrderDocument = `(SELECT coalesce(o.data, o.reply) FROM operations o WHERE o.id = a.event_id AND o.warehouse_id = a.warehouse_id)`
