package store

import (
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/table"
)

// lockBatches needs an ORDER BY wherever the table has several indexes to choose from.
func lockBatches(conditions string) *statement {
	return forEachKey(`SELECT b.ctid, ` + table.BatchColumns + ` FROM batches b WHERE warehouse_id = {warehouse} AND ` +
		conditions + ` FOR UPDATE`)
}

var (
	batchesByID    = lockBatches(`id = {id}`)
	stockedBatches = bounded(lockBatches(`sku = {sku} AND stocked ORDER BY expires_on, location_use, received_at, id`))
	everyBatch     = bounded(lockBatches(`sku = {sku} AND NOT deleted ORDER BY lot_key, id`))
	caughtBatches  = lockBatches(`sku = {sku} AND catches IS NOT NULL AND NOT deleted ORDER BY lot_key, id`)
)

var (
	// No SKIP LOCKED: it would sell later stock first.
	// The date only narrows the search; allocation.Terms decides what sells.
	sellableBatches = lockBatches(`sku = {sku} AND stocked AND expires_on >= {from} AND sellable_quantity > 0
		AND status = 'active' AND location_use <> 'staging'
		ORDER BY expires_on, location_use, received_at, id LIMIT {depth}`)
	lotBatches = bounded(lockBatches(
		`sku = {sku} AND lot_key BETWEEN {lot} AND {lot} AND NOT deleted AND quantity > 0 ORDER BY lot_key, id`))
)

// loadingBatches reads the rows of a statement that locks batches into the stock. Each may be nil.
func (t *Txn) loadingBatches(each func(*allocation.Batch)) func(pgx.Rows) error {
	return scanningLocked(func(row *allocation.Batch) {
		if b := t.Stock.LoadBatch(row); b != nil && each != nil {
			each(b)
		}
	})
}

// scanningLocked passes each row in the same variable.
func scanningLocked(each func(*allocation.Batch)) func(pgx.Rows) error {
	var row allocation.Batch
	var address pgtype.TID
	fields := table.BatchFields([]any{&address}, &row)
	return func(rows pgx.Rows) error {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		row.ReceivedAt = row.ReceivedAt.UTC()
		row.Row = allocation.Row{
			Address: uint64(address.BlockNumber)<<16 | uint64(address.OffsetNumber), Version: row.Version,
		}
		each(&row)
		return nil
	}
}

// addressOf stays put while the row is locked, and spares its update an index search.
func addressOf(b *allocation.Batch) pgtype.TID {
	return pgtype.TID{BlockNumber: uint32(b.Row.Address >> 16), OffsetNumber: uint16(b.Row.Address), Valid: true}
}

func (t *Txn) queueBatches() {
	needs := &t.Stock.Needs
	t.queueBatchesByID(needs.Batches.Take())
	if len(needs.Windows) > 0 {
		t.queueWindows(needs.Windows)
	}
	if lots := needs.Lots.Take(); len(lots) > 0 {
		t.queueLots(lots)
	}
	var stocked []allocation.ShelfKey
	for _, shelf := range needs.Stocked {
		if shelf.MarkWhole() {
			stocked = append(stocked, shelf.Key)
		}
	}
	needs.Windows, needs.Stocked = nil, nil
	t.queueShelfBatches(stockedBatches, stocked, t.skusAndBound)
	every := needs.EveryBatch.Take()
	for _, key := range every {
		t.Stock.Shelf(key.Warehouse, key.SKU).MarkWhole()
	}
	t.queueShelfBatches(everyBatch, every, t.skusAndBound)
	t.queueShelfBatches(caughtBatches, needs.EverCaught.Take(), skuColumn)
}

func (t *Txn) queueShelfBatches(
	s *statement, keys []allocation.ShelfKey, columns func([]allocation.ShelfKey) []column,
) {
	if len(keys) > 0 {
		queueLocks(t, s, keys, keyWarehouse, columns, t.loadingBatches(nil))
	}
}

func (t *Txn) queueBatchesByID(ids []allocation.ID) {
	ids = slices.DeleteFunc(ids, func(id allocation.ID) bool { return t.Stock.Batch(id) != nil })
	slices.SortFunc(ids, allocation.ID.Compare)
	ids = slices.Compact(ids)
	if len(ids) > 0 && t.mayLoad(len(ids)) {
		queueLocks(t, batchesByID, ids, idWarehouse, idColumn, t.loadingBatches(nil))
	}
}

func (t *Txn) queueLots(lots []allocation.ShelfLot) {
	type lot = allocation.ShelfLot
	queueLocks(t, lotBatches, lots, func(l lot) allocation.WarehouseID { return l.Warehouse },
		func(lots []lot) []column {
			return []column{
				columnOf("sku", "text", lots, func(l lot) string { return l.SKU }),
				columnOf("lot", "text", lots, func(l lot) string { return l.LotKey }),
				t.boundColumn(),
			}
		}, t.loadingBatches(nil))
}

func (t *Txn) queueWindows(shelves []*allocation.Shelf) {
	type window struct {
		allocation.ShelfKey
		allocation.Window
	}
	windows, deep := make([]window, len(shelves)), 0
	for i, shelf := range shelves {
		windows[i] = window{shelf.Key, shelf.OpenWindow()}
		if windows[i].IsDeep() {
			deep += windows[i].Depth
		}
	}
	if !t.mayLoad(deep) {
		return
	}
	queueLocks(t, sellableBatches, windows, func(w window) allocation.WarehouseID { return w.Warehouse },
		func(windows []window) []column {
			return []column{
				columnOf("sku", "text", windows, func(w window) string { return w.SKU }),
				columnOf("from", "date", windows, func(w window) time.Time { return w.From.Start(time.UTC) }),
				columnOf("depth", "int", windows, func(w window) int32 { return int32(w.Depth) }),
			}
		}, t.loadingBatches(func(b *allocation.Batch) { b.Shelf.FoundInWindow(b) }))
}
