package store

import (
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
)

func keyWarehouse(k allocation.ShelfKey) allocation.WarehouseID { return k.Warehouse }

func keySKU(k allocation.ShelfKey) string { return k.SKU }

func skuColumn(keys []allocation.ShelfKey) []column {
	return []column{columnOf("sku", "text", keys, keySKU)}
}

// SortShelves puts keys in lock order and drops repeats, in place.
func SortShelves(keys []allocation.ShelfKey) []allocation.ShelfKey {
	slices.SortFunc(keys, allocation.ShelfKey.Compare)
	return slices.Compact(keys)
}

var lockShelves = forEachKey(`SELECT warehouse_id, sku, unchecked_recalls FROM shelves WHERE sku = {sku}
	AND warehouse_id = {warehouse} FOR NO KEY UPDATE`)

func (t *Txn) queueShelfLocks(keys []allocation.ShelfKey) error {
	keys = slices.DeleteFunc(SortShelves(keys), func(key allocation.ShelfKey) bool {
		return t.Stock.Shelf(key.Warehouse, key.SKU) != nil
	})
	if len(keys) == 0 {
		return nil
	}
	shelves := newShelves(keys)
	for _, shelf := range shelves {
		t.Stock.LoadShelf(shelf)
	}
	err := t.describe(shelves)
	var key allocation.ShelfKey
	var unchecked []int64
	fields := []any{&key.Warehouse, &key.SKU, &unchecked}
	queueLocks(t, lockShelves, keys, keyWarehouse, skuColumn, func(rows pgx.Rows) error {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		shelf := t.Stock.Shelf(key.Warehouse, key.SKU)
		shelf.Exists, shelf.Unchecked = true, unchecked
		return nil
	})
	return err
}

func newShelves(keys []allocation.ShelfKey) []*allocation.Shelf {
	return allocation.Map(keys, func(key allocation.ShelfKey) *allocation.Shelf { return &allocation.Shelf{Key: key} })
}

// UnlockedShelves returns them with their terms as of now or a little earlier.
// They can take new batches, which no other transaction sees before the commit.
func (t *Txn) UnlockedShelves(keys []allocation.ShelfKey) ([]*allocation.Shelf, error) {
	shelves := newShelves(keys)
	if err := t.describe(shelves); err != nil {
		return nil, err
	}
	return shelves, t.send()
}

var insertShelves = insertOr("shelves", "DO NOTHING")

// CreateShelves adds those that are missing, and locks nothing.
func (t *Txn) CreateShelves(keys []allocation.ShelfKey) {
	queueWrite(t, insertShelves, keys, keyWarehouse, func(keys []allocation.ShelfKey) []column {
		return append(skuColumn(keys), columnOf("warehouse_id", "int", keys, keyWarehouse))
	})
}
