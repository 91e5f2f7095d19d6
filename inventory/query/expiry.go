package query

import (
	"cmp"
	"context"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
)

// MaxExpiryDays bounds how far the expiry report looks ahead.
const MaxExpiryDays = 3660

// datedStock is the predicate of the index batches_expiry, and byExpiry its order.
const (
	datedStock = "b.stocked AND b.expires_on <> 'infinity'"
	byExpiry   = "b.expires_on, b.warehouse_id, b.id"
)

// ExpiryPart is the stock on one side of today.
type ExpiryPart string

// Stock sells through its expiry date, so that of today is unexpired.
const (
	Expired   ExpiryPart = "expired"
	Unexpired ExpiryPart = "unexpired"
)

// ExpiryFilter narrows Expiring.
type ExpiryFilter struct {
	Warehouse string     `query:"warehouse" doc:"A warehouse's code."`
	Days      int        `query:"days" minimum:"0" maximum:"3660" default:"30" doc:"How many days ahead to look; 0 is today."`
	Only      ExpiryPart `query:"only" enum:"expired,unexpired" doc:"Leaves out the other part."`
	Paging
}

// ExpiryReport is a page of batches, with the totals of all its pages.
type ExpiryReport struct {
	Page[Batch]
	Batches   int64             `json:"batches"`
	TotalCost allocation.Amount `json:"total_cost"`
}

// Expiring lists the stock that has expired or will within some days, earliest first.
func (r *Reader) Expiring(ctx context.Context, actor access.Actor, f ExpiryFilter) (ExpiryReport, error) {
	return read(ctx, r, r.display, actor, func(v *view) (report ExpiryReport, err error) {
		report.Page, err = f.list().page(v, f.Paging)
		if err != nil {
			return report, err
		}
		w, err := f.where(v)
		if err != nil {
			return report, err
		}
		err = v.tx.QueryRow(ctx, `SELECT count(*), coalesce(sum(b.total_cost), 0)::text FROM batches b`+w.String(),
			w.args...).
			Scan(&report.Batches, &report.TotalCost)
		return report, err
	})
}

func (f ExpiryFilter) where(v *view) (*where, error) {
	s, err := v.scope(f.Warehouse)
	if err := cmp.Or(err, fault.CheckRange("days", f.Days, 0, MaxExpiryDays),
		checkChoice("only", string(f.Only), Expired, Unexpired)); err != nil {
		return nil, err
	}
	switch f.Only {
	case Expired:
		return v.expiring(s, "<=", -1), nil
	case Unexpired:
		return v.keepExpiring(v.expiring(s, ">", -1), s, "<=", f.Days), nil
	}
	return v.expiring(s, "<=", f.Days), nil
}

func (f ExpiryFilter) list() list[Batch] {
	return list[Batch]{"expiring", func(v *view, after position, limit int) ([]listed[Batch], error) {
		w, err := f.where(v)
		if err != nil {
			return nil, err
		}
		if !after.isStart() {
			w.and("("+byExpiry+") > (?, ?, ?)", after.Date, after.Warehouse, after.Number)
		}
		return v.batches(w, limit, byExpiry, expiryPosition)
	}}
}

// expiring matches stock whose expiry is "<=" or ">" the date so many days from today in its warehouse.
func (v *view) expiring(s scope, comparison string, days int) *where {
	return v.keepExpiring(new(where).and(datedStock).within("b.warehouse_id", s), s, comparison, days)
}

func (v *view) keepExpiring(w *where, s scope, comparison string, days int) *where {
	parts := v.byToday(s)
	var loosest allocation.Date
	var exact []string
	for today, part := range parts {
		bound := today.AddDays(days)
		if loosest.IsZero() || loosest.Before(bound) == (comparison == "<=") {
			loosest = bound
		}
		if len(parts) > 1 {
			exact = append(exact, w.bind("b.warehouse_id = ANY(?) AND b.expires_on "+comparison+" ?", part.ids, bound))
		}
	}
	if len(exact) > 0 {
		w.and(strings.Join(exact, " OR "))
	}
	return w.and("b.expires_on "+comparison+" ?", loosest) // for the index
}
