package txn

import (
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/table"
)

// Batch is a batch that the transaction has locked or created.
type Batch struct {
	allocation.Batch
	Shelf *Shelf

	row           pgtype.TID // stays put while the row is locked, and spares the update an index search
	storedVersion int64      // 0 until it is inserted
	relabelled    bool       // more than its amounts changed
	origin        Origin
}

// Origin is where a new batch came from: a supplier, or another batch.
type Origin struct {
	SupplierRef string
	Batch       allocation.ID
}

// Shown returns the batch as callers see it at an instant.
func (b *Batch) Shown(at time.Time) allocation.Batch { return b.Shelf.Terms(at, 0).Show(&b.Batch) }

// lockBatches needs an ORDER BY wherever the table has several indexes to choose from.
func lockBatches(conditions string) *statement {
	return forEachKey(`SELECT b.ctid, ` + table.BatchColumns + ` FROM batches b WHERE warehouse_id = {warehouse} AND ` + conditions + ` FOR UPDATE`)
}

// Batch returns nil unless the batch is loaded.
func (t *Txn) Batch(id allocation.ID) *Batch {
	if b := t.batches[id.Serial]; b != nil && b.ID == id {
		return b
	}
	return nil
}

// fileBatches reads the rows of a statement that locks batches, and files them on
// their shelves. A batch that is loaded already keeps its changes.
func (t *Txn) fileBatches(each func(*Batch)) func(pgx.Rows) error {
	var read Batch
	fields := table.BatchFields([]any{&read.row}, &read.Batch)
	return func(rows pgx.Rows) error {
		read = Batch{}
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		b := t.batches[read.ID.Serial]
		if b == nil {
			shelf := t.Shelf(read.ID.Warehouse, read.SKU)
			if shelf == nil || !shelf.exists {
				return nil // without its shelf's lock, a batch is not ours to use
			}
			b = new(read)
			b.ReceivedAt, b.storedVersion = b.ReceivedAt.UTC(), b.Version
			t.file(b, shelf)
		}
		if each != nil {
			each(b)
		}
		return nil
	}
}

func (t *Txn) file(b *Batch, shelf *Shelf) {
	b.Shelf, b.Warehouse = shelf, shelf.Site.Code
	t.batches[b.ID.Serial] = b
	shelf.batches = append(shelf.batches, &b.Batch)
	shelf.reordered()
}

var (
	batchesByID    = lockBatches(`id = {id}`)
	stockedBatches = bounded(lockBatches(`sku = {sku} AND stocked ORDER BY expires_on, received_at, id`))
	everyBatch     = bounded(lockBatches(`sku = {sku} AND NOT deleted ORDER BY lot_key, id`))
	caughtBatches  = lockBatches(`sku = {sku} AND catches IS NOT NULL AND NOT deleted ORDER BY lot_key, id`)
)

// QueueBatches locks those of the batches that are not loaded yet. Their shelves must be locked.
func (t *Txn) QueueBatches(ids ...allocation.ID) {
	ids = slices.DeleteFunc(slices.Clone(ids), func(id allocation.ID) bool { return t.Batch(id) != nil })
	slices.SortFunc(ids, allocation.ID.Compare)
	if ids = slices.Compact(ids); t.mayLoad(len(ids)) {
		queueLocks(t, batchesByID, ids, idWarehouse, idColumn, t.fileBatches(nil))
	}
}

// QueueStocked locks every batch with stock on the shelves, sellable or not.
func (t *Txn) QueueStocked(shelves ...*Shelf) {
	var keys []ShelfKey
	for _, shelf := range shelves {
		if !shelf.whole {
			shelf.whole, keys = true, append(keys, shelf.ShelfKey)
		}
	}
	queueLocks(t, stockedBatches, keys, keyWarehouse, t.skusAndBound, t.fileBatches(nil))
}

// QueueEvery locks the shelves' batches, empty ones too.
func (t *Txn) QueueEvery(shelves ...*Shelf) {
	for _, shelf := range shelves {
		shelf.whole = true
	}
	queueLocks(t, everyBatch, Column(shelves, func(s *Shelf) ShelfKey { return s.ShelfKey }), keyWarehouse, t.skusAndBound, t.fileBatches(nil))
}

// LockCaughtBy locks the batches on the shelves that the recall ever caught, empty ones too: a return could refill them.
func (t *Txn) LockCaughtBy(recall allocation.ID, shelves []ShelfKey) (caught []*Batch, err error) {
	queueLocks(t, caughtBatches, shelves, keyWarehouse, skuColumn, t.fileBatches(func(b *Batch) {
		if _, found := b.CatchOf(recall); found {
			caught = append(caught, b)
		}
	}))
	err = t.Send()
	return caught, err
}

// LockBatches is QueueBatches for a caller that wants them at once.
func (t *Txn) LockBatches(ids []allocation.ID) ([]*Batch, error) {
	t.QueueBatches(ids...)
	err := t.Send()
	return Column(ids, t.Batch), err
}

// LoadOwnBatches reads back batches that this transaction has created and flushed. Their shelf need not be locked.
func (t *Txn) LoadOwnBatches(key ShelfKey, serials []int64) ([]*Batch, error) {
	if t.shelves[key] == nil {
		t.shelves[key] = t.Describe([]ShelfKey{key})[0]
		t.shelves[key].exists = true
		defer delete(t.shelves, key)
	}
	return t.LockBatches(Column(serials, func(serial int64) allocation.ID { return allocation.ID{Warehouse: key.Warehouse, Serial: serial} }))
}

var unlockedBatches = forEachKey(`SELECT ` + table.BatchColumns + ` FROM batches b
	WHERE warehouse_id = {warehouse} AND sku = {sku} AND NOT deleted ORDER BY lot_key, id`)

// Glance reads the shelves' batches, empty ones too, and locks none. So none of them can be booked.
func (t *Txn) Glance(keys []ShelfKey) (map[ShelfKey][]*allocation.Batch, error) {
	found := make(map[ShelfKey][]*allocation.Batch, len(keys))
	var read allocation.Batch
	fields := table.BatchFields(nil, &read)
	queueRead(t, unlockedBatches, keys, keyWarehouse, skuColumn, func(rows pgx.Rows) error {
		err := rows.Scan(fields...)
		key := ShelfKey{read.ID.Warehouse, read.SKU}
		found[key] = append(found[key], new(read))
		return err
	})
	return found, t.Send()
}

// NewBatch files an empty batch with the labels of like. Its first entry fills it.
func (t *Txn) NewBatch(shelf *Shelf, like *allocation.Batch, origin Origin) (*Batch, error) {
	id, err := t.NewID(shelf.Warehouse)
	if err != nil {
		return nil, err
	}
	b := &Batch{origin: origin, Batch: allocation.Batch{
		ID: id, SKU: shelf.SKU, Lot: like.Lot, ExpiresOn: like.ExpiresOn, Location: like.Location, ReceivedAt: like.ReceivedAt,
		Status: allocation.Active, SplitFrom: like.SplitFrom, Catches: like.Catches,
	}}
	t.file(b, shelf)
	return b, nil
}
