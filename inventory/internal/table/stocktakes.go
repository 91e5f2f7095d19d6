package table

import (
	"bytes"
	"cmp"
	"compress/gzip"

	"github.com/go-json-experiment/json"

	"github.com/fefo/fefo/allocation"
)

// LineColumns selects from "stocktake_lines l" what LineFields scans.
const LineColumns = `l.id, l.warehouse_id, l.sku, l.lot, l.expires_on, l.location, l.quantity::text,
	l.frozen_quantity::text, l.damaged_quantity::text, l.on_trolleys::text, l.recount, l.counted_at, l.counted_by,
	l.taken_back_by, l.serial, l.gtin`

// LineFields returns the scan targets of LineColumns. The caller brings CountedAt to UTC.
func LineFields(l *allocation.StocktakeLine) []any {
	return []any{
		&l.ID.Number, &l.ID.Warehouse, &l.SKU, &l.Lot, (*date)(&l.ExpiresOn), &l.Location, (*amount)(&l.Quantity),
		(*amount)(&l.Frozen), (*amount)(&l.Damaged), (*amount)(&l.OnTrolleys), &l.Recount, &l.CountedAt, &l.CountedBy,
		&l.TakenBackBy, &l.Serial, &l.GTIN,
	}
}

// PackFindings compresses them here, since tills may be waiting and PostgreSQL is much slower at it.
func PackFindings(findings *allocation.StocktakeFindings) ([]byte, error) {
	var packed bytes.Buffer
	zipper, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // fails only for a level that does not exist
	err := cmp.Or(json.MarshalWrite(zipper, findings), zipper.Close())
	return packed.Bytes(), err
}

// UnpackFindings reads what PackFindings wrote.
func UnpackFindings(packed []byte) (findings allocation.StocktakeFindings, err error) {
	unzipper, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return findings, err
	}
	err = json.UnmarshalRead(unzipper, &findings)
	return findings, err
}
