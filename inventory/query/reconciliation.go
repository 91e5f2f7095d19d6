package query

import (
	"context"

	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/inventory/reconcile"
)

// WarehouseFilter narrows a report to one warehouse.
type WarehouseFilter struct {
	Warehouse string `query:"warehouse" doc:"A warehouse's code."`
}

// Reconciliation checks the books of the actor's warehouses. It reads their whole history.
func (r *Reader) Reconciliation(ctx context.Context, actor access.Actor, f WarehouseFilter) (reconcile.Report, error) {
	var codes []string
	s, err := read(ctx, r, r.display, actor, func(v *view) (scope, error) {
		s, err := v.scope(f.Warehouse)
		codes = mapped(s.ids, v.warehouses.Code)
		return s, err
	})
	switch {
	case err != nil:
		return reconcile.Report{}, err
	case s.all:
		return reconcile.Books(ctx, r.history)
	case len(codes) == 0: // the actor's warehouses do not exist yet
		return reconcile.Report{OK: true, Problems: []reconcile.Problem{}}, nil
	}
	return reconcile.Books(ctx, r.history, codes...)
}
