package query

import (
	"cmp"
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/inventory/internal/table"
)

// DiscrepancyFilter narrows Discrepancies.
type DiscrepancyFilter struct {
	Warehouse string `query:"warehouse" doc:"A warehouse's code."`
	SKU       string `query:"sku"`
	Status    string `query:"status" enum:"open,resolved"`
	Paging
}

// Discrepancies lists where the books and what happened disagreed, newest first.
func (r *Reader) Discrepancies(
	ctx context.Context, actor access.Actor, f DiscrepancyFilter,
) (Page[allocation.Discrepancy], error) {
	return list[allocation.Discrepancy]{"discrepancies",
		func(v *view, after position, limit int) ([]listed[allocation.Discrepancy], error) {
			s, err := v.scope(f.Warehouse)
			if err := cmp.Or(err, checkFilter("sku", f.SKU),
				checkChoice("status", f.Status, "open", "resolved")); err != nil {
				return nil, err
			}
			w := new(where).within("d.warehouse_id", s).given("d.sku = ?", f.SKU).beyond("d.id", after.Number, true)
			switch f.Status {
			case "open":
				w.and("d.resolved_at IS NULL")
			case "resolved":
				w.and("d.resolved_at IS NOT NULL")
			}
			return v.discrepancies(w.first(limit, "d.id DESC"), w.args...)
		}}.read(ctx, r, r.display, actor, f.Paging)
}

// discrepancies reads "discrepancies d" with the rest of a statement.
func (v *view) discrepancies(rest string, args ...any) ([]listed[allocation.Discrepancy], error) {
	return collect(v, func(row pgx.CollectableRow) (listed[allocation.Discrepancy], error) {
		d, err := table.ScanDiscrepancy(row)
		d.Warehouse = v.warehouses.Code(d.ID.Warehouse)
		return listed[allocation.Discrepancy]{d, position{Number: d.ID.Number}}, err
	}, `SELECT `+table.DiscrepancyColumns+` FROM discrepancies d`+rest, args...)
}
