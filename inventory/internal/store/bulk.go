package store

import (
	"cmp"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
)

// LockImports puts the imports into a warehouse in line, so that each sees the stock of the one before.
// It leaves an id for each.
func (t *Txn) LockImports(warehouses []allocation.WarehouseID) error {
	t.needsIDs, t.Stock.Needs.IDs = true, max(t.Stock.Needs.IDs, len(warehouses))
	t.queue(`SELECT pg_advisory_xact_lock(`+importLocks+`, id) FROM unnest($1::int[]) id`,
		slices.Sorted(slices.Values(warehouses)))
	return t.send()
}

// Flush writes all but the orders and events so far, and has the stock forget its batches, so that a large import runs
// in bounded memory. From then on only a rollback takes the request back, so it cannot store a refusal.
func (t *Txn) Flush() error {
	changes := &t.Stock.Changes
	if err := t.ReserveIDs(len(changes.Entries)); err != nil {
		return err
	}
	t.queueStock()
	changes.Entries = slices.Delete(changes.Entries, 0, len(changes.Entries))
	if err := t.queueWrites(); err != nil {
		return err
	}
	t.Stock.Forget()
	return t.send()
}

// FlushWithEvents is Flush for work that has an event for each of its many objects.
func (t *Txn) FlushWithEvents() error {
	if _, err := t.Encode(nil); err != nil {
		return err
	}
	if err := t.ReserveIDs(len(t.operations)); err != nil {
		return err
	}
	t.numberOperations()
	t.queueOperations()
	t.operations = nil
	return t.Flush()
}

// Checkpoint makes the work so far safe from StartOver. It must have locked no shelf and changed no order.
func (t *Txn) Checkpoint() error {
	if err := t.Flush(); err != nil {
		return err
	}
	t.queue(`SAVEPOINT checkpoint`)
	return t.send()
}

// StartOver takes back all since the checkpoint, and lets go of its locks.
// It also ends the state of a failed statement.
func (t *Txn) StartOver() error {
	was := t.Stock
	t.Stock = allocation.NewStock(was.Now)
	t.Stock.Actor = was.Actor
	t.trip, t.needsIDs, t.toLock = &pgx.Batch{}, true, nil
	clear(t.orders)
	_, err := t.conn.Exec(t.ctx, `ROLLBACK TO SAVEPOINT checkpoint; RELEASE SAVEPOINT checkpoint`)
	return err
}

// LoadOwnBatches reads back batches that this transaction has created and flushed. Their shelf need not be locked.
func (t *Txn) LoadOwnBatches(key allocation.ShelfKey, ids []allocation.ID) ([]*allocation.Batch, error) {
	shelves, err := t.UnlockedShelves([]allocation.ShelfKey{key})
	if err != nil {
		return nil, err
	}
	shelf := cmp.Or(t.Stock.Shelf(key.Warehouse, key.SKU), shelves[0])
	queueLocks(t, batchesByID, ids, idWarehouse, idColumn, scanningLocked(func(row *allocation.Batch) {
		t.Stock.LoadBatchOn(shelf, new(*row))
	}))
	err = t.send()
	return allocation.Map(ids, t.Stock.Batch), err
}

// RecalledSKUs returns the products that have an active recall. Terms is then as fresh.
func (t *Txn) RecalledSKUs() (map[string]bool, error) {
	skus := map[string]bool{}
	t.queueEach(func(rows pgx.Rows) error {
		sku, err := pgx.RowTo[string](rows)
		skus[sku] = true
		return err
	}, `SELECT DISTINCT sku FROM recalls WHERE status = 'active'`)
	t.needsIDs = true
	return skus, t.send()
}

// RunningRecall is a recall in another transaction.
type RunningRecall struct {
	SKUHash    int32
	WaitsForUs bool // as far as this server can see, which on Citus is only for products
}

// RunningRecalls lists those that are starting.
func (t *Txn) RunningRecalls() (running []RunningRecall, err error) {
	t.queueEach(func(rows pgx.Rows) error {
		recall, err := pgx.RowToStructByPos[RunningRecall](rows)
		running = append(running, recall)
		return err
	}, `SELECT objid::int, pg_backend_pid() = ANY(pg_blocking_pids(pid)) FROM pg_locks WHERE locktype = 'advisory'
		AND classid = `+waitingRecall+
		` AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`)
	err = t.send()
	return running, err
}

// Lookalikes returns the SKUs in the catalogue that have any of some LookalikeKeys, in the order of those.
func (t *Txn) Lookalikes(keys []string) (skus []string, err error) {
	t.queueEach(func(rows pgx.Rows) error {
		sku, err := pgx.RowTo[string](rows)
		skus = append(skus, sku)
		return err
	}, `SELECT sku FROM products WHERE lookalike_key = ANY($1) ORDER BY lookalike_key`, keys)
	err = t.send()
	return skus, err
}
