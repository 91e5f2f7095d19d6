package store

import (
	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
)

const (
	saveWaveSQL = `INSERT INTO waves (warehouse_id, id, document) VALUES ($1, $2, $3)`
	// One that is due for review may have lapsed.
	awaitingPickerSQL = `SELECT warehouse_id, id FROM allocations WHERE queued_on IS NOT NULL
		AND $1 = ANY(awaits_picker) AND coalesce(review_at > $2, true) ORDER BY queued_on, id LIMIT $3`
)

// LockForWave locks the orders that a request names, or else the first in the queue that nobody has, and returns them.
// A warehouse's waves are made one at a time, so that pickers who ask at once get the next orders, and not none.
func (t *Txn) LockForWave(warehouse allocation.WarehouseID, r allocation.WaveRequest) ([]allocation.ID, error) {
	t.queue(`SELECT pg_advisory_xact_lock(`+waveLocks+`, $1)`, warehouse)
	ids := r.AllocationIDs
	if ids == nil {
		t.queue(awaitingPickerSQL, warehouse, t.Stock.Now, r.MaxOrders).Query(func(rows pgx.Rows) (err error) {
			ids, err = pgx.CollectRows(rows, pgx.RowToStructByPos[allocation.ID])
			return err
		})
	}
	if err := t.send(); err != nil || len(ids) == 0 {
		return nil, err
	}
	orders, err := t.OrdersToLock(ids)
	if err != nil {
		return nil, err
	}
	for _, order := range orders {
		if order != nil {
			t.LockOrder(order.ID)
		}
	}
	return ids, t.Load()
}
