package txn

import (
	"slices"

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

const lockedBatchColumns = `b.ctid, ` + table.BatchColumns

// Batch returns nil unless the batch is loaded.
func (t *Txn) Batch(id allocation.ID) *Batch {
	if b := t.batches[id.Serial]; b != nil && b.ID == id {
		return b
	}
	return nil
}

// queueBatches runs a statement that locks batches, and files them on their
// shelves. A batch that is loaded already keeps its changes.
func (t *Txn) queueBatches(each func(*Batch), sql string, args ...any) {
	t.locksQueued = true
	var read Batch
	fields := table.BatchFields([]any{&read.row}, &read.Batch)
	t.QueueEach(func(rows pgx.Rows) error {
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
	}, sql, args...)
}

func (t *Txn) file(b *Batch, shelf *Shelf) {
	b.Shelf, b.Warehouse = shelf, shelf.Site.Code
	t.batches[b.ID.Serial] = b
	shelf.batches = append(shelf.batches, &b.Batch)
	shelf.sorted = len(shelf.batches) == 1
}

const batchesByIDSQL = `SELECT b.* FROM unnest($2::int[], $3::bigint[]) k(warehouse_id, id), LATERAL (
	SELECT ` + lockedBatchColumns + ` FROM batches b WHERE id = k.id AND warehouse_id = coalesce($1, k.warehouse_id) FOR UPDATE) b`

// QueueBatches locks those of the batches that are not loaded yet. Their shelves must be locked.
func (t *Txn) QueueBatches(ids ...allocation.ID) {
	ids = slices.DeleteFunc(slices.Clone(ids), func(id allocation.ID) bool { return t.Batch(id) != nil })
	slices.SortFunc(ids, allocation.ID.Compare)
	eachShard(t, slices.Compact(ids), idWarehouse, func(pin *allocation.WarehouseID, ids []allocation.ID) {
		t.queueBatches(nil, batchesByIDSQL, pin, Column(ids, idWarehouse), Column(ids, idSerial))
	})
}

// Each ORDER BY below is there to choose the index.
const (
	stockedBatchesSQL = `SELECT b.* FROM unnest($2::int[], $3::text[]) k(warehouse_id, sku), LATERAL (
		SELECT ` + lockedBatchColumns + ` FROM batches b WHERE warehouse_id = coalesce($1, k.warehouse_id) AND sku = k.sku AND stocked
		ORDER BY expires_on, received_at, id FOR UPDATE) b`
	lotBatchesSQL = `SELECT b.* FROM unnest($2::int[], $3::text[], $4::text[]) k(warehouse_id, sku, lot_key), LATERAL (
		SELECT ` + lockedBatchColumns + ` FROM batches b WHERE warehouse_id = coalesce($1, k.warehouse_id) AND sku = k.sku
		AND lot_key BETWEEN k.lot_key AND k.lot_key AND NOT deleted AND quantity > 0 ORDER BY lot_key, id FOR UPDATE) b`
	recallableBatchesSQL = `SELECT b.* FROM unnest($2::int[], $3::text[]) k(warehouse_id, sku), LATERAL (
		SELECT ` + lockedBatchColumns + ` FROM batches b WHERE warehouse_id = coalesce($1, k.warehouse_id) AND sku = k.sku AND NOT deleted
		AND ($4::text[] IS NULL OR lot_key = ANY($4)) AND ($5::bigint = 0 OR $5 = ANY(recall_ids)) ORDER BY lot_key, id FOR UPDATE) b`
)

// QueueStocked locks every batch with stock on the shelves, sellable or not.
func (t *Txn) QueueStocked(shelves ...*Shelf) {
	var keys []ShelfKey
	for _, shelf := range shelves {
		if !shelf.whole {
			shelf.whole, keys = true, append(keys, shelf.ShelfKey)
		}
	}
	eachShard(t, keys, keyWarehouse, func(pin *allocation.WarehouseID, keys []ShelfKey) {
		t.queueBatches(nil, stockedBatchesSQL, pin, Column(keys, keyWarehouse), Column(keys, keySKU))
	})
}

// BatchFilter narrows QueueEvery. Its zero value takes all.
type BatchFilter struct {
	LotKeys  []string
	RecallID int64
}

// QueueEvery locks the shelves' batches, empty ones too: a return could refill them.
func (t *Txn) QueueEvery(keys []ShelfKey, filter BatchFilter, each func(*Batch)) {
	eachShard(t, keys, keyWarehouse, func(pin *allocation.WarehouseID, keys []ShelfKey) {
		t.queueBatches(each, recallableBatchesSQL, pin, Column(keys, keyWarehouse), Column(keys, keySKU), filter.LotKeys, filter.RecallID)
	})
}

// NewBatch files an empty batch with the labels of like. Its first entry fills it.
func (t *Txn) NewBatch(shelf *Shelf, like *allocation.Batch, origin Origin) (*Batch, error) {
	id, err := t.NewID(shelf.Warehouse)
	if err != nil {
		return nil, err
	}
	b := &Batch{origin: origin, Batch: allocation.Batch{
		ID: id, SKU: shelf.SKU, Lot: like.Lot, ExpiresOn: like.ExpiresOn, Location: like.Location, ReceivedAt: like.ReceivedAt,
		Status: allocation.Active,
	}}
	t.file(b, shelf)
	return b, nil
}
