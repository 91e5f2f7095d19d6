package txn

import (
	"cmp"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/table"
)

// LockHoldsOn locks the open orders on the batches, and returns the holds among them, oldest first.
// The batches' shelves are locked, so no hold can take or leave them meanwhile.
func (t *Txn) LockHoldsOn(batches ...*Batch) ([]allocation.ID, error) {
	held := map[int64]bool{}
	for _, b := range batches {
		if b.Locked.IsPositive() {
			held[b.ID.Serial] = true
		}
	}
	if len(held) == 0 {
		return nil, nil
	}
	var unlocked []allocation.ID
	t.QueueEach(func(rows pgx.Rows) error {
		var id allocation.ID
		err := rows.Scan(&id.Warehouse, &id.Serial)
		if o := t.Order(id); o == nil || !o.row.Valid {
			unlocked = append(unlocked, id)
		}
		return err
	}, `SELECT DISTINCT warehouse_id, allocation_id FROM allocation_parts WHERE batch_id = ANY($1)`,
		slices.Collect(maps.Keys(held)))
	if err := t.Send(); err != nil {
		return nil, err
	}
	t.QueueOrders(unlocked)
	if err := t.Send(); err != nil {
		return nil, err
	}
	if err := t.LockOrders(unlocked); err != nil {
		return nil, err
	}
	// The rows know nothing of the holds that this transaction has made or moved, so ask the orders in memory.
	var ids []allocation.ID
	for _, o := range t.orders {
		if o.Status == allocation.Held && (o.row.Valid || o.changed) && o.drawsOn(held) {
			ids = append(ids, o.ID)
		}
	}
	slices.SortFunc(ids, func(a, b allocation.ID) int { return cmp.Compare(a.Serial, b.Serial) })
	return ids, nil
}

func (o *Order) drawsOn(batches map[int64]bool) bool {
	for _, p := range o.Picks() {
		if batches[p.BatchID.Serial] {
			return true
		}
	}
	return false
}

// ReviewHoldsOn has the sweeper look at the holds on some batches, whose terms are changing.
func (t *Txn) ReviewHoldsOn(serials []int64) {
	if len(serials) > 0 {
		// With the status bare, a plan for a small table would compare every open hold with every one that was found.
		t.Write(`UPDATE allocations a SET review_at = $2 WHERE status || '' = 'held' AND `+table.HoldsAnyOf("$1"),
			serials, t.Now)
	}
}

// ReviewHoldsIn has the sweeper look at the holds that a warehouse fills, whose calendar is changing.
func (t *Txn) ReviewHoldsIn(warehouse allocation.WarehouseID) {
	t.Write(`UPDATE allocations SET review_at = $2 WHERE status = 'held' AND (warehouse_id = $1 OR $1 = ANY(site_ids))`, warehouse, t.Now)
}
