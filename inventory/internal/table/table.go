// Package table says how rows of the stock tables become Go values, for both
// the code that writes them and the code that reports on them.
package table

import (
	"github.com/go-json-experiment/json"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

// BatchColumns selects from "batches b" what BatchFields scans. Amounts come as
// text, which is the cheaper form to parse.
const BatchColumns = `b.id, b.warehouse_id, b.sku, b.lot, b.expires_on, b.location, b.received_at,
	b.quantity::text, b.frozen_quantity::text, b.missing_quantity::text, b.damaged_quantity::text,
	b.locked_quantity::text,
	b.sellable_quantity::text, b.unit_cost::text, b.total_cost::text, b.status, b.version, b.deleted,
	coalesce(b.split_from, 0), b.former_labels, b.catches, b.counted_out_sellable::text,
	b.counted_out_frozen::text, b.counted_out_damaged::text, b.location_use`

// BatchFields appends the scan targets of BatchColumns. The caller sets b.Warehouse.
func BatchFields(fields []any, b *allocation.Batch) []any {
	return append(fields, &b.ID.Number, &b.ID.Warehouse, &b.SKU, &b.Lot, (*date)(&b.ExpiresOn), &b.Location,
		&b.ReceivedAt,
		(*amount)(&b.Quantity), (*amount)(&b.Frozen), (*amount)(&b.Missing), (*amount)(&b.Damaged),
		(*amount)(&b.Locked),
		(*amount)(&b.Sellable), (*amount)(&b.UnitCost), (*amount)(&b.TotalCost), (*string)(&b.Status), &b.Version,
		&b.Deleted,
		&b.SplitFrom, (*formerLabels)(&b.FormerLabels), (*catches)(&b.Catches),
		(*amount)(&b.CountedOut.Sellable), (*amount)(&b.CountedOut.Frozen), (*amount)(&b.CountedOut.Damaged),
		(*string)(&b.Use))
}

// LabelColumns selects from "batches b" what a recall needs to judge a batch.
const LabelColumns = `b.id, b.warehouse_id, b.lot, b.expires_on, b.status, coalesce(b.split_from, 0),
	b.former_labels, b.catches,
	b.quantity::text, b.sellable_quantity::text, b.locked_quantity::text`

// LabelFields returns the scan targets of LabelColumns.
func LabelFields(b *allocation.Batch) []any {
	return []any{
		&b.ID.Number, &b.ID.Warehouse, &b.Lot, (*date)(&b.ExpiresOn), (*string)(&b.Status), &b.SplitFrom,
		(*formerLabels)(&b.FormerLabels), (*catches)(&b.Catches), (*amount)(&b.Quantity), (*amount)(&b.Sellable),
		(*amount)(&b.Locked),
	}
}

// CorrectedBatchesSQL selects the LabelColumns of the batches of some SKUs that make up allocation.LineLabels.
const CorrectedBatchesSQL = `SELECT ` + LabelColumns +
	` FROM batches b WHERE former_labels IS NOT NULL AND sku = ANY($1)`

// RecallsWithStockSQL selects the numbers of the recalls that have caught stock in some warehouses.
const RecallsWithStockSQL = `SELECT DISTINCT (catch->>'recall')::bigint
	FROM batches b, jsonb_array_elements(b.catches) catch
	WHERE b.catches IS NOT NULL AND b.warehouse_id = ANY($1)`

// SightingsSQL selects, for a SKU, each scanned lot and date that the books
// did not expect, with its warehouse and first time.
var SightingsSQL = []string{
	`SELECT lot, expires_on, warehouse_id, min(sold_at) FROM scanned_labels WHERE sku = $1 GROUP BY 1, 2, 3`,
	`SELECT lot, expires_on, warehouse_id, min(sold_at) FROM discrepancies WHERE sku = $1
		AND kind IN ('shortfall', 'unbooked') GROUP BY 1, 2, 3`,
}

// HoldsAnyOf is the condition that "allocations a" holds or must put back a batch whose number is in the parameter.
func HoldsAnyOf(parameter string) string {
	return `a.id = ANY(ARRAY(SELECT allocation_id FROM allocation_parts WHERE batch_id = ANY(` + parameter + `)))`
}

// RecalledForCertain is the condition that a recall blocks "batches b" on more than suspicion.
const RecalledForCertain = `jsonb_path_exists(b.catches, '$[*] ? (!exists(@.freed_at) && (@.why == "named" || @.why ` +
	`== "unlabelled"))')`

// These take pgx's direct way into a value, without the conversions of sql.Scanner.
type (
	amount       allocation.Amount
	date         allocation.Date
	formerLabels []allocation.FormerLabel
	catches      []allocation.Catch
)

func (l *formerLabels) ScanBytes(document []byte) error {
	return scanList(document, (*[]allocation.FormerLabel)(l))
}

func (c *catches) ScanBytes(document []byte) error {
	return scanList(document, (*[]allocation.Catch)(c))
}

func scanList[T any](document []byte, list *[]T) error {
	*list = nil
	if document == nil {
		return nil
	}
	return json.Unmarshal(document, list)
}

func (a *amount) ScanBytes(text []byte) error {
	*a = (amount{})
	if string(text) == "0" {
		return nil
	}
	return (*allocation.Amount)(a).Scan(string(text))
}

func (d *date) ScanDate(column pgtype.Date) error {
	*d = (date{})
	if column.InfinityModifier == pgtype.Finite {
		*d = date(allocation.DateOf(column.Time))
	}
	return nil
}

// DiscrepancyColumns selects from "discrepancies d" what ScanDiscrepancy reads.
const DiscrepancyColumns = `d.id, d.warehouse_id, d.allocation_id, d.batch_id, d.kind, d.sku, d.lot, d.expires_on, ` +
	`d.quantity::text,
	d.detail, d.sold_at, d.resolved_at, d.resolved_by, d.resolution, d.serial, d.message`

// ScanDiscrepancy leaves Warehouse to the caller.
func ScanDiscrepancy(row pgx.Row) (d allocation.Discrepancy, err error) {
	var resolvedAt pgtype.Timestamptz
	var message []byte
	err = row.Scan(&d.ID.Number, &d.ID.Warehouse, &d.AllocationID.Number, &d.BatchID.Number, &d.Kind, &d.SKU, &d.Lot,
		&d.ExpiresOn, &d.Quantity,
		&d.Detail, &d.SoldAt, &resolvedAt, &d.ResolvedBy, &d.Resolution, &d.Serial, &message)
	d.Message = fault.UnpackOr(message, d.Detail)
	for _, id := range []*allocation.ID{&d.AllocationID, &d.BatchID} {
		if !id.IsZero() {
			id.Warehouse = d.ID.Warehouse
		}
	}
	d.SoldAt, d.ResolvedAt = d.SoldAt.UTC(), resolvedAt.Time.UTC()
	return d, err
}
