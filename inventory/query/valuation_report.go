package query

import (
	"cmp"
	"context"
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/sheet"
)

// ValuationFilter says when, and of what.
type ValuationFilter struct {
	AsOf string `query:"as_of" doc:"A date, for its end in each warehouse's zone, or an RFC 3339 time. Now unless given."`
	Breakdown
}

// Only the batches tell what state the stock is in, and only now.
func (f ValuationFilter) isOfBatches() bool { return f.AsOf == "" && f.By != BySKU }

// Worth is a Value of the batches, or with as_of or by=sku, a Balance of the ledger.
// omitzero would also drop an amount of 0.
type Worth struct {
	Batches           *int64             `json:"batches,omitzero" doc:"Those that have stock. Not with as_of or by=sku."`
	Quantity          *allocation.Amount `json:"quantity,omitempty" doc:"On hand. With as_of or by=sku."`
	OnHand            allocation.Amount  `json:"on_hand_cost"`
	Expired           *allocation.Amount `json:"expired_cost,omitempty" doc:"The part of on_hand_cost that is expired, and not recalled. Not with as_of or by=sku."`
	Recalled          *allocation.Amount `json:"recalled_cost,omitempty" doc:"The part of on_hand_cost that is recalled. Not with as_of or by=sku."`
	InTransitQuantity *allocation.Amount `json:"in_transit_quantity,omitempty" doc:"With as_of or by=sku."`
	InTransit         allocation.Amount  `json:"in_transit_cost" doc:"Counted at the destination, as at the end of the sender's day."`
	TotalCost         allocation.Amount  `json:"total_cost" doc:"On hand and in transit."`
}

func (v Value) worth() Worth {
	return Worth{
		Batches: &v.Batches, OnHand: v.OnHand, Expired: &v.Expired, Recalled: &v.Recalled, InTransit: v.InTransit,
		TotalCost: v.TotalCost,
	}
}

func (b Balance) worth() Worth {
	return Worth{
		Quantity: &b.Quantity, OnHand: b.OnHand, InTransitQuantity: &b.InTransitQuantity, InTransit: b.InTransit,
		TotalCost: b.TotalCost,
	}
}

// ValuedStock is a row of a valuation.
type ValuedStock struct {
	Subject
	Worth
}

// ValuationReport is the value of the stock at some time.
type ValuationReport struct {
	Page[ValuedStock]
	Total Worth `json:"total" doc:"Of every page."`
	Final *bool `json:"final,omitzero" doc:"With as_of: it is over an hour ago in every warehouse, so the figures will stay."`
}

// ValueStock values the stock at cost, by warehouse or by product, now or in the past.
func (r *Reader) ValueStock(ctx context.Context, actor access.Actor, f ValuationFilter) (ValuationReport, error) {
	from := r.history
	if f.isOfBatches() {
		from = r.display
	}
	return read(ctx, r, from, actor, func(v *view) (ValuationReport, error) {
		report, err := f.byWarehouse(v)
		if err == nil && f.By == BySKU {
			report.Page, err = f.products().page(v, f.Paging)
		}
		return report, err
	})
}

func (f ValuationFilter) byWarehouse(v *view) (report ValuationReport, _ error) {
	s, scopeErr := f.scope(v)
	cut, err := v.cutoffOf(f.AsOf)
	if err := cmp.Or(scopeErr, err); err != nil {
		return report, err
	}
	if f.isOfBatches() {
		now, err := v.valuation(s)
		report.Total, report.Items = now.Total.worth(), mapped(now.Items, func(w WarehouseValue) ValuedStock {
			return ValuedStock{Subject{Warehouse: w.Warehouse, Name: w.Name}, w.worth()}
		})
		return report, err
	}
	all, err := v.accountsAt(cut, s, nil)
	report.Total, report.Items = all.total().balance().worth(), []ValuedStock{}
	v.warehouseRows(s, func(h holder, warehouse Subject) {
		report.Items = append(report.Items, ValuedStock{warehouse, all[h].balance().worth()})
	})
	if f.AsOf != "" {
		report.Final = new(v.isFinal(cut))
	}
	return report, err
}

// products leaves out those of which there was nothing.
func (f ValuationFilter) products() list[ValuedStock] {
	return list[ValuedStock]{"valuation", func(v *view, after position, limit int) ([]listed[ValuedStock], error) {
		cut, err := v.cutoffOf(f.AsOf)
		if err != nil {
			return nil, err
		}
		return productRows(v, f.Breakdown, after, limit,
			func(s scope, products []Subject) (rows []listed[ValuedStock], _ error) {
				all, err := v.accountsAt(cut, s, skusOfSubjects(products))
				for _, p := range products {
					if balance := all[holder{sku: p.SKU}].balance(); !balance.isZero() {
						rows = append(rows, listed[ValuedStock]{ValuedStock{p, balance.worth()}, position{Code: p.SKU}})
					}
				}
				return rows, err
			})
	}}
}

// ExportValuation is ValueStock as a file.
func (r *Reader) ExportValuation(
	ctx context.Context, actor access.Actor, f ValuationFilter, format sheet.Format,
) (*Export, error) {
	rows := f.products()
	if f.By != BySKU {
		rows = allAtOnce(rows.name, func(v *view) ([]ValuedStock, error) {
			report, err := f.byWarehouse(v)
			return report.Items, err
		})
	}
	return export(ctx, r, actor, format, rows, f.columns())
}

func (f ValuationFilter) columns() []column[ValuedStock] {
	subject := subjectColumns(f.By, func(s *ValuedStock) Subject { return s.Subject })
	if f.isOfBatches() {
		return append(subject,
			whole("batches", func(s *ValuedStock) int64 { return *s.Batches }),
			amount("on_hand_cost", func(s *ValuedStock) allocation.Amount { return s.OnHand }),
			amount("expired_cost", func(s *ValuedStock) allocation.Amount { return *s.Expired }),
			amount("recalled_cost", func(s *ValuedStock) allocation.Amount { return *s.Recalled }),
			amount("in_transit_cost", func(s *ValuedStock) allocation.Amount { return s.InTransit }),
			amount("total_cost", func(s *ValuedStock) allocation.Amount { return s.TotalCost }))
	}
	return slices.Concat(subject, balanceColumns("", func(s *ValuedStock) Balance {
		return Balance{*s.Quantity, s.OnHand, *s.InTransitQuantity, s.InTransit, s.TotalCost}
	}))
}
