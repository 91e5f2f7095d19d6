package query

import (
	"cmp"
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/sheet"
)

// CountDueFilter narrows CountDue.
type CountDueFilter struct {
	Warehouse string `query:"warehouse"`
	SKU       string `query:"sku"`
	Location  string `query:"location"`
	Paging
}

// CountDue is a batch with stock, and how long nobody has counted it. It has no quantity, so that counters may see it.
type CountDue struct {
	BatchID   allocation.ID   `json:"batch_id"`
	Warehouse string          `json:"warehouse"`
	SKU       string          `json:"sku"`
	Name      string          `json:"name"`
	Lot       string          `json:"lot"`
	ExpiresOn allocation.Date `json:"expires_on"`
	Location  string          `json:"location"`
	CountedAt time.Time       `json:"counted_at,omitzero" doc:"Absent if it was never counted."`
	Since     time.Time       `json:"since" doc:"That, or else when it was received."`
}

const countDueSQL = `SELECT b.id, b.warehouse_id, b.sku, p.name, b.lot, b.expires_on, b.location, max(c.counted_at),
	` + countedOrReceived + ` FROM batches b JOIN products p ON p.sku = b.sku
	LEFT JOIN counts c ON c.batch_id = b.id AND c.warehouse_id = b.warehouse_id`

const countedOrReceived = `coalesce(max(c.counted_at), b.received_at)`

func (f CountDueFilter) list() list[CountDue] {
	return list[CountDue]{"count-due", func(v *view, after position, limit int) ([]listed[CountDue], error) {
		s, err := v.scope(f.Warehouse)
		if err := cmp.Or(err, checkFilter("sku", f.SKU), checkFilter("location", f.Location)); err != nil {
			return nil, err
		}
		w := new(where).and("b.stocked").onShelves(s, f.SKU).
			given("b.location_key = ?", allocation.LocationKey(f.Location))
		beyond := w.bind("("+countedOrReceived+", b.id) > (?, ?)", after.Time, after.Number)
		return collect(v, v.scanCountDue, countDueSQL+w.String()+
			` GROUP BY b.id, b.warehouse_id, b.sku, p.name, b.lot, b.expires_on, b.location, b.received_at HAVING `+
			beyond+new(where).first(limit, countedOrReceived+", b.id"), w.args...)
	}}
}

func (v *view) scanCountDue(row pgx.CollectableRow) (listed[CountDue], error) {
	var d CountDue
	var countedAt pgtype.Timestamptz
	err := row.Scan(&d.BatchID.Number, &d.BatchID.Warehouse, &d.SKU, &d.Name, &d.Lot, &d.ExpiresOn, &d.Location,
		&countedAt, &d.Since)
	d.Warehouse, d.CountedAt, d.Since = v.warehouses.Code(d.BatchID.Warehouse), countedAt.Time.UTC(), d.Since.UTC()
	return listed[CountDue]{d, position{Time: d.Since, Number: d.BatchID.Number}}, err
}

// CountDue lists the stock that has gone longest without a count.
func (r *Reader) CountDue(ctx context.Context, actor access.Actor, f CountDueFilter) (Page[CountDue], error) {
	return f.list().read(ctx, r, r.history, actor, f.Paging)
}

// ExportCountDue is CountDue as a file. Since each page sorts all the stock, it is of one warehouse.
func (r *Reader) ExportCountDue(
	ctx context.Context, actor access.Actor, f CountDueFilter, format sheet.Format,
) (*Export, error) {
	if f.Warehouse == "" {
		return nil, fault.BadField("warehouse", "value.required")
	}
	return export(ctx, r, actor, format, f.list(), countDueColumns)
}

var countDueColumns = []column[CountDue]{
	text("batch_id", func(d *CountDue) string { return idCell(d.BatchID) }),
	text("warehouse", func(d *CountDue) string { return d.Warehouse }),
	text("location", func(d *CountDue) string { return d.Location }),
	text("sku", func(d *CountDue) string { return d.SKU }),
	text("name", func(d *CountDue) string { return d.Name }),
	text("lot", func(d *CountDue) string { return d.Lot }),
	text("expires_on", func(d *CountDue) string { return expiryCell(d.ExpiresOn) }),
	text("counted_at", func(d *CountDue) string { return timeCell(d.CountedAt) }),
	text("since", func(d *CountDue) string { return timeCell(d.Since) }),
}
