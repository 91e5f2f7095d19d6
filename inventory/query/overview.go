package query

import (
	"context"
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
)

const (
	// OutlookWeeks is how many weeks an Outlook tells apart.
	OutlookWeeks = 12
	// UrgentBatches is how many batches each list of an Overview has at most.
	UrgentBatches = 10
	// urgentCandidates bounds the search among the batches that expire next for ones that still sell.
	urgentCandidates = 300
)

// Slice is the stock whose expiry is in one span of time.
type Slice struct {
	Batches   int64             `json:"batches"`
	TotalCost allocation.Amount `json:"total_cost"`
}

// Outlook is the value of the stock by time to expiry.
type Outlook struct {
	Expired Slice   `json:"expired"`
	Weeks   []Slice `json:"weeks" doc:"Twelve weeks. The first is today and the next six days."`
	Later   Slice   `json:"later"`
	Undated Slice   `json:"undated"`
}

// Open counts what awaits someone.
type Open struct {
	Holds         int64 `json:"holds"`
	ShortHolds    int64 `json:"short_holds"`
	Transfers     int64 `json:"transfers"`
	Discrepancies int64 `json:"discrepancies"`
	Missing       int64 `json:"missing" doc:"Batches with units that a picker could not find."`
	ToInspect     int64 `json:"to_inspect" doc:"Batches with returns or other frozen units, unless they are recalled."`
}

// Overview is the state of the stock at a glance.
type Overview struct {
	ForecastTotals
	Forecast Freshness `json:"forecast" doc:"Of the four figures before it, which are 0 while it is pending."`

	Outlook   Outlook `json:"outlook"`
	SellFirst []Batch `json:"sell_first" doc:"The batches that expire next and still sell."`
	WriteOff  []Batch `json:"write_off" doc:"The costliest batches that their date keeps from selling."`
	Open      Open    `json:"open"`
}

// Overview says what will expire unsold, what is about to expire, and what to do first.
func (r *Reader) Overview(ctx context.Context, actor access.Actor, f WarehouseFilter) (Overview, error) {
	found, err := r.forecast(ctx, actor, forecastRequest{
		warehouse: f.Warehouse, days: DefaultForecastDays, transitDays: DefaultTransitDays, withOthers: true,
		noWait: true, liveUpTo: MaxOverviewBatches,
	})
	if err != nil {
		return Overview{}, err
	}
	return read(ctx, r, r.display, actor, func(v *view) (o Overview, _ error) {
		o.ForecastTotals, o.Forecast = found.totalsIn(f.Warehouse), found.Freshness
		s, err := v.scope(f.Warehouse)
		if err != nil {
			return o, err
		}
		o.Outlook, err = v.outlook(s)
		if err != nil {
			return o, err
		}
		o.SellFirst, o.WriteOff, err = v.urgent(s)
		if err != nil {
			return o, err
		}
		o.Open, err = v.open(f.Warehouse, s)
		return o, err
	})
}

func (v *view) outlook(s scope) (Outlook, error) {
	spans := make([]Slice, 1+OutlookWeeks+2) // expired, the weeks, later, undated
	for today, part := range v.byToday(s) {
		var starts []string
		for week := range OutlookWeeks + 1 {
			starts = append(starts, today.AddDays(7*week).Column())
		}
		w := new(where).and("b.stocked").within("b.warehouse_id", part)
		span := w.bind("width_bucket(b.expires_on, ?::date[])", append(starts, allocation.Date{}.Column()))
		var i int
		var more Slice
		err := v.each([]any{&i, &more.Batches, &more.TotalCost}, func() {
			spans[i] = Slice{spans[i].Batches + more.Batches, spans[i].TotalCost.Add(more.TotalCost)}
		}, `SELECT `+span+`, count(*), sum(b.total_cost)::text FROM batches b`+w.String()+` GROUP BY 1`, w.args...)
		if err != nil {
			return Outlook{}, err
		}
	}
	return Outlook{spans[0], spans[1 : 1+OutlookWeeks], spans[1+OutlookWeeks], spans[2+OutlookWeeks]}, nil
}

// urgent fetches candidates by date, and leaves it to their Obstacle which list they belong on.
func (v *view) urgent(s scope) (sell, writeOff []Batch, _ error) {
	past, err := v.batches(v.expiring(s, "<=", -1).and("b.status = 'active'"), UrgentBatches, "b.total_cost DESC, b.id",
		expiryPosition)
	if err != nil {
		return nil, nil, err
	}
	next, err := v.batches(v.expiring(s, ">", -1).and("b.sellable_quantity > 0"), urgentCandidates, byExpiry,
		expiryPosition)
	for _, b := range itemsOf(append(past, next...)) {
		switch b.Obstacle {
		case allocation.NoObstacle:
			sell = append(sell, b)
		case allocation.IsExpired, allocation.IsShortDated:
			writeOff = append(writeOff, b)
		}
	}
	slices.SortStableFunc(sell, func(a, b Batch) int { return a.LastSaleDay.Compare(b.LastSaleDay) })
	slices.SortStableFunc(writeOff, func(a, b Batch) int { return b.TotalCost.Cmp(a.TotalCost) })
	return sell[:min(len(sell), UrgentBatches)], writeOff[:min(len(writeOff), UrgentBatches)], err
}

func (v *view) open(warehouse string, s scope) (o Open, _ error) {
	holds, err := v.ordersPlacedIn(warehouse)
	if err != nil {
		return o, err
	}
	for _, count := range []struct {
		sql     string
		where   *where
		targets []any
	}{
		{
			`SELECT count(*), count(*) FILTER (WHERE a.short) FROM allocations a`, holds.and("a.status = 'held'"),
			[]any{&o.Holds, &o.ShortHolds},
		},
		{`SELECT count(*) FROM transfers t`, transfersTouching(s).and("t.status = 'in_transit'"), []any{&o.Transfers}},
		{
			`SELECT count(*) FROM discrepancies d`, new(where).within("d.warehouse_id", s).and("d.resolved_at IS NULL"),
			[]any{&o.Discrepancies},
		},
		{
			`SELECT count(*) FILTER (WHERE ` + hasMissingUnits + `), count(*) FILTER (WHERE ` + hasUnitsToInspect +
				`) FROM batches b`, new(where).within("b.warehouse_id", s).and("b.stocked AND b.frozen_quantity > 0"),
			[]any{&o.Missing, &o.ToInspect},
		},
	} {
		if err := v.tx.QueryRow(v.ctx, count.sql+count.where.String(),
			count.where.args...).Scan(count.targets...); err != nil {
			return o, err
		}
	}
	return o, nil
}
