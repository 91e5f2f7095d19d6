package store

import (
	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
)

const (
	probedShelf   = `SELECT FROM shelves WHERE sku = {sku} AND warehouse_id = {warehouse}`
	probedBatches = `SELECT FROM batches WHERE warehouse_id = {warehouse} AND sku = {sku}
		AND stocked ORDER BY expires_on, location_use, received_at, id`
)

// A shelf is busy when some of its rows can be seen but not locked.
var busyShelves = forEachKey(`SELECT {warehouse} AS warehouse_id, {sku} AS sku
	WHERE CASE WHEN (SELECT count(*) FROM (` + probedShelf + `) seen) > (SELECT count(*) FROM (` + probedShelf +
	` FOR NO KEY UPDATE SKIP LOCKED) locked) THEN true
		ELSE (SELECT count(*) FROM (` + probedBatches + `) seen) > (SELECT count(*) FROM (` + probedBatches +
	` FOR UPDATE SKIP LOCKED) locked) END`)

// Busy returns those of the shelves that another transaction has locked, or
// whose batches it has. It decides who waits, never what sells.
func (s *Store) Busy(keys []allocation.ShelfKey, limits Limits) (map[allocation.ShelfKey]bool, error) {
	t, err := s.Begin(limits)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	t.needsIDs = false
	busy := map[allocation.ShelfKey]bool{}
	queueRead(t, busyShelves, SortShelves(keys), keyWarehouse, skuColumn, func(rows pgx.Rows) error {
		var key allocation.ShelfKey
		err := rows.Scan(&key.Warehouse, &key.SKU)
		busy[key] = true
		return err
	})
	t.queue(`ROLLBACK`)
	return busy, t.send()
}
