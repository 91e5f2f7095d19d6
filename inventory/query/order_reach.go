package query

import (
	"context"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
)

// OpenOrders tells which of the ids are of orders that the actor may read, which takes all of their warehouses.
func (r *Reader) OpenOrders(
	ctx context.Context, actor access.Actor, ids []allocation.ID,
) (map[allocation.ID]bool, error) {
	return read(ctx, r, r.display, actor, func(v *view) (map[allocation.ID]bool, error) {
		w, err := v.ordersPlacedIn("")
		if err != nil {
			return nil, err
		}
		w.and("a.id = ANY(?) AND a.warehouse_id = ANY(?)",
			allocation.Map(ids, func(id allocation.ID) int64 { return id.Number }),
			allocation.Map(ids, func(id allocation.ID) allocation.WarehouseID { return id.Warehouse }))
		open := map[allocation.ID]bool{}
		var id allocation.ID
		err = v.each([]any{&id.Number, &id.Warehouse}, func() { open[id] = true },
			`SELECT a.id, a.warehouse_id FROM allocations a`+w.String(), w.args...)
		return open, err
	})
}
