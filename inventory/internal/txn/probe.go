package txn

import (
	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
)

const (
	probedShelf   = `SELECT FROM shelves WHERE sku = k.sku AND warehouse_id = coalesce($1, k.warehouse_id)`
	probedBatches = `SELECT FROM batches WHERE warehouse_id = coalesce($1, k.warehouse_id) AND sku = k.sku AND stocked ORDER BY expires_on, received_at, id`

	// A shelf is busy when some of its rows can be seen but not locked.
	busyShelvesSQL = `SELECT warehouse_id, sku FROM unnest($2::int[], $3::text[]) k(warehouse_id, sku)
	WHERE CASE WHEN (SELECT count(*) FROM (` + probedShelf + `) seen) > (SELECT count(*) FROM (` + probedShelf + ` FOR NO KEY UPDATE SKIP LOCKED) locked) THEN true
		ELSE (SELECT count(*) FROM (` + probedBatches + `) seen) > (SELECT count(*) FROM (` + probedBatches + ` FOR UPDATE SKIP LOCKED) locked) END`
)

// Busy returns those of the shelves that another transaction has locked, or
// whose batches it has. It decides who waits, never what sells.
func (s *Source) Busy(keys []ShelfKey, limits Limits) (map[ShelfKey]bool, error) {
	t, err := s.Begin(limits)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	t.locksQueued = false
	busy := map[ShelfKey]bool{}
	eachShard(t, SortShelves(keys), keyWarehouse, func(pin *allocation.WarehouseID, keys []ShelfKey) {
		t.QueueEach(func(rows pgx.Rows) error {
			var key ShelfKey
			err := rows.Scan(&key.Warehouse, &key.SKU)
			busy[key] = true
			return err
		}, busyShelvesSQL, pin, Column(keys, keyWarehouse), Column(keys, keySKU))
	})
	t.Queue(`ROLLBACK`)
	return busy, t.Send()
}
