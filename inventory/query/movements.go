package query

import (
	"cmp"
	"context"
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/sheet"
)

// MovementFilter says which days, and of what.
type MovementFilter struct {
	From allocation.Date `query:"from" doc:"The first day, in each warehouse's zone. The first of to's month unless given."`
	To   allocation.Date `query:"to" doc:"The last day. Today unless given."`
	Breakdown
}

// Movement is what one kind of entry added. It is negative for what went out.
type Movement struct {
	Kind allocation.EntryKind `json:"kind" doc:"A kind of ledger entry, or in_transit for the change in what is on its way."`
	Units
}

// RollForward leads from the opening stock to the closing stock.
type RollForward struct {
	Opening   Balance    `json:"opening" doc:"At the end of the day before from."`
	Movements []Movement `json:"movements" doc:"Their costs add up to the closing total_cost less the opening one."`
	Closing   Balance    `json:"closing" doc:"At the end of to."`
}

// MovedStock is a row of MovementReport.
type MovedStock struct {
	Subject
	RollForward
}

// MovementReport is how the stock's value changed over some days.
type MovementReport struct {
	From allocation.Date `json:"from"`
	To   allocation.Date `json:"to"`
	Page[MovedStock]
	Total RollForward `json:"total" doc:"Of every page."`
	Final bool        `json:"final" doc:"The last day ended over an hour ago in every warehouse, so the figures will stay."`
}

// movementKinds are all that change a quantity or a cost, in the order of an account.
var movementKinds = []allocation.EntryKind{
	allocation.ReceiptEntry, allocation.Void, allocation.ReturnToSupplier,
	allocation.SaleEntry, allocation.ReturnEntry, allocation.RebookEntry,
	allocation.TransferInEntry, allocation.TransferOutEntry, allocation.TransferCancelEntry, InTransitKind,
	allocation.MoveEntry, allocation.MixUpEntry, allocation.RepackEntry,
	allocation.Dispose, allocation.Deduct, allocation.TransferLossEntry, allocation.Count,
	allocation.Revalue, allocation.ReconcileEntry,
}

func rollForward(opening, closing account) RollForward {
	r := RollForward{Opening: opening.balance(), Movements: []Movement{}, Closing: closing.balance()}
	for _, kind := range movementKinds {
		if moved := closing[kind].add(opening[kind].neg()); !moved.Quantity.IsZero() || !moved.Cost.IsZero() {
			r.Movements = append(r.Movements, Movement{kind, moved})
		}
	}
	return r
}

// Moved is what one kind added.
func (r RollForward) Moved(kind allocation.EntryKind) Units {
	if at := slices.IndexFunc(r.Movements, func(m Movement) bool { return m.Kind == kind }); at >= 0 {
		return r.Movements[at].Units
	}
	return Units{}
}

// Movements gives the opening stock, each kind of movement and the closing stock, by warehouse or by product.
func (r *Reader) Movements(ctx context.Context, actor access.Actor, f MovementFilter) (MovementReport, error) {
	return read(ctx, r, r.history, actor, func(v *view) (MovementReport, error) {
		report, err := f.byWarehouse(v)
		if err == nil && f.By == BySKU {
			report.Page, err = f.products().page(v, f.Paging)
		}
		return report, err
	})
}

// latestToday is the date in the warehouse that is furthest ahead.
func (v *view) latestToday(s scope) allocation.Date {
	if len(s.ids) == 0 {
		return allocation.DateOf(v.now.UTC())
	}
	todays := mapped(s.ids, func(id allocation.WarehouseID) allocation.Date { return v.terms(id, 0).Today })
	return slices.MaxFunc(todays, allocation.Date.Compare)
}

// period is the accounts at both ends of some days.
type period struct {
	days
	opening, closing accounts
}

func (f MovementFilter) period(v *view, s scope, skus []string) (p period, err error) {
	p.to = cmp.Or(f.To, v.latestToday(s))
	p.from = cmp.Or(f.From, p.to.StartOfMonth())
	if err := p.check(); err != nil {
		return p, err
	}
	p.opening, err = v.accountsAt(endOf(p.from.AddDays(-1)), s, skus)
	if err == nil {
		p.closing, err = v.accountsAt(endOf(p.to), s, skus)
	}
	return p, err
}

func (f MovementFilter) byWarehouse(v *view) (report MovementReport, _ error) {
	s, err := f.scope(v)
	if err != nil {
		return report, err
	}
	p, err := f.period(v, s, nil)
	if err != nil {
		return report, err
	}
	report.From, report.To, report.Final = p.from, p.to, v.isFinal(endOf(p.to))
	report.Total, report.Items = rollForward(p.opening.total(), p.closing.total()), []MovedStock{}
	v.warehouseRows(s, func(h holder, warehouse Subject) {
		report.Items = append(report.Items, MovedStock{warehouse, rollForward(p.opening[h], p.closing[h])})
	})
	return report, nil
}

// products leaves out those that had neither stock nor a movement.
func (f MovementFilter) products() list[MovedStock] {
	return list[MovedStock]{"movements", func(v *view, after position, limit int) ([]listed[MovedStock], error) {
		return productRows(v, f.Breakdown, after, limit,
			func(s scope, products []Subject) (rows []listed[MovedStock], _ error) {
				p, err := f.period(v, s, skusOfSubjects(products))
				for _, product := range products {
					h := holder{sku: product.SKU}
					if r := rollForward(p.opening[h], p.closing[h]); !r.Opening.isZero() || len(r.Movements) > 0 {
						rows = append(rows, listed[MovedStock]{MovedStock{product, r}, position{Code: product.SKU}})
					}
				}
				return rows, err
			})
	}}
}

// ExportMovements is Movements as a file, with two columns for each kind.
func (r *Reader) ExportMovements(
	ctx context.Context, actor access.Actor, f MovementFilter, format sheet.Format,
) (*Export, error) {
	rows := f.products()
	if f.By != BySKU {
		rows = allAtOnce(rows.name, func(v *view) ([]MovedStock, error) {
			report, err := f.byWarehouse(v)
			return report.Items, err
		})
	}
	columns := slices.Concat(subjectColumns(f.By, func(s *MovedStock) Subject { return s.Subject }),
		balanceColumns("opening_", func(s *MovedStock) Balance { return s.Opening }))
	for _, kind := range movementKinds {
		columns = append(columns,
			amount(string(kind)+"_quantity", func(s *MovedStock) allocation.Amount { return s.Moved(kind).Quantity }),
			amount(string(kind)+"_cost", func(s *MovedStock) allocation.Amount { return s.Moved(kind).Cost }))
	}
	columns = append(columns, balanceColumns("closing_", func(s *MovedStock) Balance { return s.Closing })...)
	return export(ctx, r, actor, format, rows, columns)
}
