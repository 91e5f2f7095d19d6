package orderrow

import (
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/fefo/fefo/allocation"
)

// Expressions on a row of "allocations a".
const (
	// HeadSQL selects what HeadFields scans.
	HeadSQL = `a.id, a.warehouse_id, a.version, a.status, a.order_ref, a.customer_ref,
		a.created_at, a.confirmed_at, a.sold_at`
	// FormSQL selects what Decode reads. It is null if a part is missing.
	FormSQL = `CASE WHEN a.parts_size = 0 THEN a.form ELSE (
		SELECT a.form || string_agg(p.form, ''::bytea ORDER BY p.line, p.pick) FROM allocation_parts p
		WHERE p.allocation_id = a.id AND p.warehouse_id = a.warehouse_id
		HAVING sum(octet_length(p.form)) = a.parts_size) END`
	// SizeSQL is the bytes of that form, without reading it.
	SizeSQL = `(octet_length(a.form) + a.parts_size)`
	// SaleTimeSQL is Allocation.SaleTime, as its index has it.
	SaleTimeSQL = `coalesce(a.sold_at, a.confirmed_at, a.created_at)`
)

// HeadFields returns the scan targets of HeadSQL.
func HeadFields(a *allocation.Allocation) []any {
	return []any{
		&a.ID.Number, &a.ID.Warehouse, &a.Version, (*string)(&a.Status), &a.OrderRef, &a.CustomerRef,
		(*moment)(&a.CreatedAt), (*moment)(&a.ConfirmedAt), (*moment)(&a.SoldAt),
	}
}

// moment is in UTC, and zero for null.
type moment time.Time

func (m *moment) ScanTimestamptz(column pgtype.Timestamptz) error {
	*m = moment(column.Time.UTC())
	return nil
}

// Decode completes an order that has only its HeadFields. It keeps no part of form.
// A notice gets only its recall and warehouse.
func Decode(form []byte, a *allocation.Allocation) error {
	c := &coder{data: form, reading: true}
	c.terms(a)
	for c.begin(lineGroup) {
		a.Lines = append(a.Lines, allocation.Line{Picks: []allocation.Pick{}})
		line := &a.Lines[len(a.Lines)-1]
		c.line(line)
		c.end(lineGroup)
		list(c, pickGroup, &line.Picks, (*coder).pick)
	}
	list(c, putBackGroup, &a.PutBacks, (*coder).putBack)
	c.remarks(a)
	if c.damaged || len(c.data) > 0 || len(form) == 0 {
		return fmt.Errorf("the rows of order %s are missing or damaged", a.ID)
	}
	a.Total()
	return nil
}
