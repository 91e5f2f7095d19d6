package migrations

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/gs1"
)

// formerOrder is an order of the first format, in which its only copy was the JSON of its latest event.
type formerOrder struct {
	allocation.Allocation
	reviewAt pgtype.Timestamptz
	filledBy []allocation.WarehouseID
	size     int // of that JSON
}

const formerOrdersSQL = `SELECT a.warehouse_id, a.id, a.review_at, a.site_ids,
	(SELECT coalesce(o.data, o.reply) FROM operations o WHERE o.id = a.event_id AND o.warehouse_id = a.warehouse_id)
	FROM former_allocations a`

func scanFormerOrder(rows pgx.Rows) (*formerOrder, error) {
	o := &formerOrder{}
	var id allocation.ID
	var document pgtype.DriverBytes
	if err := rows.Scan(&id.Warehouse, &id.Number, &o.reviewAt, &o.filledBy, &document); err != nil {
		return nil, err
	}
	// Were a member renamed since, it would otherwise be lost without a word.
	err := json.Unmarshal(document, &o.Allocation, json.RejectUnknownMembers(true))
	if err == nil && (o.ID != id || len(o.Lines) == 0) {
		err = errors.New("it is not that order")
	}
	if err != nil {
		return nil, fmt.Errorf("the latest event of order %s is missing or damaged: %w", id, err)
	}
	o.size = len(document)
	// Holding it and starting to pick make two versions. Any other may have changed a list that is on paper.
	o.ListChanged = o.Status == allocation.Held && o.Picking && o.Version > 2
	return o, nil
}

// scan is all that a line's barcode says. The first format ignored its date.
func (o *formerOrder) scan(line *allocation.Line) allocation.Scan {
	if line.Barcode == "" {
		return allocation.Scan{}
	}
	scan, _ := gs1.Parse(line.Barcode, allocation.DateOf(o.CreatedAt)) // one that today's rules refuse says nothing
	return scan
}

// datePacks gives a hold the dates of its barcodes, and has the sweeper judge it by them.
func (o *formerOrder) datePacks() {
	for i := range o.Lines {
		line := &o.Lines[i]
		line.PackExpiresOn = o.scan(line).ExpiresOn
		if !line.PackExpiresOn.IsZero() {
			o.reviewAt = pgtype.Timestamptz{Time: time.Unix(0, 0), Valid: true}
		}
	}
}

// listSerials takes each serial for one unit, since the first format had no packs.
func (o *formerOrder) listSerials() {
	for i := range o.Lines {
		line := &o.Lines[i]
		if line.Serial == "" {
			continue
		}
		serial := allocation.Serial{Number: line.Serial, Warehouse: o.ID.Warehouse, PackSize: allocation.Int(1)}
		serial.GTIN, serial.Quantity = o.scan(line).GTIN, line.Requested.Min(serial.PackSize)
		for _, p := range slices.Backward(line.Picks) {
			serial.Warehouse = p.BatchID.Warehouse
			serial.Returned = serial.Returned.Add(p.Returned).Min(serial.Quantity)
		}
		line.Serials = []allocation.Serial{serial}
	}
}
