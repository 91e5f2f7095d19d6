package query

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/sheet"
	"github.com/fefo/fefo/inventory/daybook"
)

const (
	// MaxWasteDays is a little over five years.
	MaxWasteDays      = 1830
	defaultWasteWeeks = 12
	dearestWaste      = 50 // reasons, and products
)

// WasteFilter narrows Waste.
type WasteFilter struct {
	Warehouse string          `query:"warehouse" doc:"A warehouse's code."`
	From      allocation.Date `query:"from" doc:"The first day, in each warehouse's zone. Unless given, the Monday that makes 12 weeks."`
	To        allocation.Date `query:"to" doc:"The last day. Today unless given."`
	Paging
}

// Loss is what went of one product in one week, for one reason. It is negative where counts found more than they lost.
type Loss struct {
	Week       allocation.Date      `json:"week" doc:"Its Monday."`
	SKU        string               `json:"sku"`
	Name       string               `json:"name"`
	Unit       string               `json:"unit,omitzero"`
	Kind       allocation.EntryKind `json:"kind" enum:"dispose,deduct,transfer_loss,count"`
	ReasonCode string               `json:"reason_code" doc:"The entry's own, or else expired, recalled, damaged, frozen, missing, deducted, lost_in_transit or count_difference."`
	Units
}

// LossTotal is some losses together.
type LossTotal struct {
	Units
	CountCost allocation.Amount `json:"count_cost" doc:"The part of cost that counts lost, less what they found."`
}

// WrittenOff is the cost of the losses that are not differences of counts.
func (t LossTotal) WrittenOff() allocation.Amount { return t.Cost.Sub(t.CountCost) }

func (t LossTotal) plus(more LossTotal) LossTotal {
	return LossTotal{t.add(more.Units), t.CountCost.Add(more.CountCost)}
}

// ReasonLoss is the losses for one reason.
type ReasonLoss struct {
	ReasonCode string `json:"reason_code"`
	LossTotal
}

// ProductLoss is the losses of one product.
type ProductLoss struct {
	Subject
	LossTotal
}

// WeekLoss is the losses of one week.
type WeekLoss struct {
	Week allocation.Date `json:"week" doc:"Its Monday."`
	LossTotal
}

// WasteReport is what was thrown away or lost.
type WasteReport struct {
	From allocation.Date `json:"from"`
	To   allocation.Date `json:"to"`
	Page[Loss]
	Reasons  []ReasonLoss  `json:"by_reason" doc:"The 50 dearest."`
	Products []ProductLoss `json:"by_product" doc:"The 50 dearest."`
	Weeks    []WeekLoss    `json:"by_week" doc:"Every week, oldest first."`
	Total    LossTotal     `json:"total"`
}

// Waste lists losses by week, product and reason. Its totals are of every page.
func (r *Reader) Waste(ctx context.Context, actor access.Actor, f WasteFilter) (WasteReport, error) {
	return read(ctx, r, r.history, actor, func(v *view) (WasteReport, error) {
		report, err := f.totals(v)
		if err == nil {
			report.Page, err = f.list().page(v, f.Paging)
		}
		return report, err
	})
}

// WasteTotals is Waste without its items.
func (r *Reader) WasteTotals(ctx context.Context, actor access.Actor, f WasteFilter) (WasteReport, error) {
	return read(ctx, r, r.history, actor, f.totals)
}

// ExportWaste is the items of Waste as a file.
func (r *Reader) ExportWaste(
	ctx context.Context, actor access.Actor, f WasteFilter, format sheet.Format,
) (*Export, error) {
	return export(ctx, r, actor, format, f.list(), []column[Loss]{
		text("week", func(l *Loss) string { return l.Week.String() }),
		text("sku", func(l *Loss) string { return l.SKU }),
		text("name", func(l *Loss) string { return l.Name }),
		text("unit", func(l *Loss) string { return l.Unit }),
		text("kind", func(l *Loss) string { return string(l.Kind) }),
		text("reason_code", func(l *Loss) string { return l.ReasonCode }),
		amount("quantity", func(l *Loss) allocation.Amount { return l.Quantity }),
		amount("cost", func(l *Loss) allocation.Amount { return l.Cost }),
	})
}

// lossReasonSQL falls back on the state that the units were in. Those in no bucket of their own were recalled or
// expired. A batch that a recall caught without an entry came in under it.
const lossReasonSQL = `coalesce(l.reason_code, CASE
	WHEN l.kind = 'count' THEN 'count_difference'
	WHEN l.kind = 'deduct' THEN 'deducted'
	WHEN l.kind = 'transfer_loss' THEN 'lost_in_transit'
	WHEN l.damaged_change < 0 THEN 'damaged'
	WHEN l.missing_change = l.quantity_change THEN 'missing'
	WHEN l.frozen_change < 0 THEN 'frozen'
	WHEN b.catches IS NULL THEN 'expired'
	WHEN (SELECT coalesce(
			max(e.version) FILTER (WHERE e.version < l.version AND e.kind = 'recall') >
			coalesce(max(e.version) FILTER (WHERE e.version < l.version AND e.kind <> 'recall'), 0),
			count(*) FILTER (WHERE e.version < l.version OR e.kind = 'recall') = 0)
		FROM ledger e WHERE e.batch_id = l.batch_id AND e.warehouse_id = l.warehouse_id
		AND e.kind IN ('recall', 'lift', 'clear')) THEN 'recalled'
	ELSE 'expired' END)`

// losses is a subquery of the entries that a filter covers. Their weeks are numbered from 0.
type losses struct {
	days
	mondays []allocation.Date
	sql     string
	args    []any
}

func mondayOf(day allocation.Date) allocation.Date {
	return day.AddDays(-(int(day.Start(time.UTC).Weekday()) + 6) % 7)
}

// losses leaves out the weeks before the one with that number.
func (f WasteFilter) losses(v *view, firstWeek int) (l losses, _ error) {
	s, err := v.scope(f.Warehouse)
	if err != nil {
		return l, err
	}
	l.to = cmp.Or(f.To, v.latestToday(s))
	l.from = cmp.Or(f.From, mondayOf(l.to).AddDays(-7*(defaultWasteWeeks-1)))
	if l.to.DaysAfter(l.from) >= MaxWasteDays {
		return l, fault.BadField("from", "value.too_many_days", fault.Int("max", MaxWasteDays))
	}
	for monday := mondayOf(l.from); !l.to.Before(monday); monday = monday.AddDays(7) {
		l.mondays = append(l.mondays, monday)
	}
	w := new(where).within("l.warehouse_id", s).
		and("l.kind IN ('dispose', 'deduct', 'transfer_loss', 'count') AND l.quantity_change <> 0")
	wanted := l.days
	if firstWeek > 0 && firstWeek < len(l.mondays) {
		wanted.from = l.mondays[firstWeek]
	}
	v.onDays(w, "l.at", "l.warehouse_id", wanted)
	l.sql = ` FROM (SELECT ` + v.weekSQL(w, l.mondays) + ` AS week, b.sku, l.kind COLLATE "C" AS kind,
			` + lossReasonSQL + ` COLLATE "C" AS reason, -l.quantity_change AS quantity, -l.cost_change AS cost
		FROM ledger l JOIN batches b ON b.id = l.batch_id AND b.warehouse_id = l.warehouse_id` + w.String() + `) losses`
	l.args = w.args
	return l, cmp.Or(l.check(), daybook.PlanEachTime(v.ctx, v.tx))
}

// weekSQL numbers the week of "ledger l" in its warehouse's zone.
func (v *view) weekSQL(w *where, mondays []allocation.Date) string {
	sql := "CASE WHEN false THEN 0"
	for _, ids := range v.warehousesByZone() {
		zone := v.warehouses.ByID[ids[0]].Zone
		starts := mapped(mondays, func(monday allocation.Date) time.Time { return monday.Start(zone) })
		sql += w.bind(" WHEN l.warehouse_id = ANY(?) THEN width_bucket(l.at, ?::timestamptz[]) - 1", ids, starts)
	}
	return sql + " END"
}

const lossTotalSQL = `sum(quantity)::text, sum(cost)::text, coalesce(sum(cost) FILTER (WHERE kind = 'count'), 0)::text`

func (f WasteFilter) totals(v *view) (report WasteReport, _ error) {
	l, err := f.losses(v, 0)
	if err != nil {
		return report, err
	}
	report.From, report.To, report.Reasons = l.from, l.to, []ReasonLoss{}
	report.Weeks = mapped(l.mondays, func(monday allocation.Date) WeekLoss { return WeekLoss{Week: monday} })
	byReason := map[string]LossTotal{}
	var week int
	var reason string
	var sum LossTotal
	err = v.each([]any{&week, &reason, &sum.Quantity, &sum.Cost, &sum.CountCost}, func() {
		report.Weeks[week].LossTotal = report.Weeks[week].plus(sum)
		byReason[reason], report.Total = byReason[reason].plus(sum), report.Total.plus(sum)
	}, `SELECT week, reason, `+lossTotalSQL+l.sql+` GROUP BY week, reason`, l.args...)
	if err != nil {
		return report, err
	}
	for reason, total := range byReason {
		report.Reasons = append(report.Reasons, ReasonLoss{reason, total})
	}
	slices.SortFunc(report.Reasons, func(a, b ReasonLoss) int {
		return cmp.Or(b.Cost.Cmp(a.Cost), cmp.Compare(a.ReasonCode, b.ReasonCode))
	})
	report.Reasons = report.Reasons[:min(len(report.Reasons), dearestWaste)]
	report.Products, err = l.dearestProducts(v)
	return report, err
}

func (l losses) dearestProducts(v *view) ([]ProductLoss, error) {
	products := []ProductLoss{}
	var p ProductLoss
	err := v.each([]any{&p.SKU, &p.Quantity, &p.Cost, &p.CountCost}, func() { products = append(products, p) },
		`SELECT sku, `+lossTotalSQL+l.sql+` GROUP BY sku`+
			new(where).first(dearestWaste, "sum(cost) DESC, sum(quantity) DESC, sku"), l.args...)
	if err != nil {
		return nil, err
	}
	labels, err := v.labels(mapped(products, func(p ProductLoss) string { return p.SKU }))
	for i, p := range products {
		products[i].Name, products[i].Unit = labels[p.SKU].name, labels[p.SKU].unit
	}
	return products, err
}

func (f WasteFilter) list() list[Loss] { return list[Loss]{"waste", f.fetch} }

func (f WasteFilter) fetch(v *view, after position, limit int) (rows []listed[Loss], _ error) {
	l, err := f.losses(v, after.Part)
	if err != nil {
		return nil, err
	}
	const order = "week, sku, kind || ' ' || reason"
	w := (&where{args: l.args}).and("("+order+") > (?::bigint, ?, ?)", after.Part, after.Code, after.LotKey)
	var loss Loss
	var week int
	err = v.each([]any{&week, &loss.SKU, (*string)(&loss.Kind), &loss.ReasonCode, &loss.Quantity, &loss.Cost}, func() {
		loss.Week = l.mondays[week]
		at := position{Part: week, Code: loss.SKU, LotKey: string(loss.Kind) + " " + loss.ReasonCode}
		rows = append(rows, listed[Loss]{loss, at})
	}, `SELECT week, sku, kind, reason, sum(quantity)::text, sum(cost)::text`+l.sql+w.String()+
		` GROUP BY week, sku, kind, reason HAVING sum(quantity) <> 0 OR sum(cost) <> 0`+new(where).first(limit, order),
		w.args...)
	if err != nil {
		return nil, err
	}
	labels, err := v.labels(mapped(rows, func(row listed[Loss]) string { return row.item.SKU }))
	for i, row := range rows {
		rows[i].item.Name, rows[i].item.Unit = labels[row.item.SKU].name, labels[row.item.SKU].unit
	}
	return rows, err
}
