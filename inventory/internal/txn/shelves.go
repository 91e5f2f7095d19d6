package txn

import (
	"cmp"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
)

// ShelfKey names a SKU in a warehouse.
type ShelfKey struct {
	Warehouse allocation.WarehouseID
	SKU       string
}

func compareShelfKeys(a, b ShelfKey) int {
	return cmp.Or(cmp.Compare(a.Warehouse, b.Warehouse), cmp.Compare(a.SKU, b.SKU))
}

func keyWarehouse(k ShelfKey) allocation.WarehouseID { return k.Warehouse }

func keySKU(k ShelfKey) string { return k.SKU }

func skuColumn(keys []ShelfKey) []column { return []column{columnOf("sku", "text", keys, keySKU)} }

// SortShelves puts keys in lock order and drops repeats, in place.
func SortShelves(keys []ShelfKey) []ShelfKey {
	slices.SortFunc(keys, compareShelfKeys)
	return slices.Compact(keys)
}

// Shelf is the locked parent of a SKU's batches in one warehouse. While it is
// held, no other transaction can make any of them sellable.
type Shelf struct {
	ShelfKey
	Site *Site

	ProductTerms
	Notices []allocation.Notice

	exists  bool                // false when the warehouse never had the SKU, so there was no row to lock
	batches []*allocation.Batch // those loaded so far
	sorted  bool
	window  window
	lots    []string // the keys of the lots that are loaded whole
	whole   bool     // every batch with stock is loaded
}

// Terms returns what may sell from the shelf at an instant.
func (s *Shelf) Terms(at time.Time, minShelfLifeDays int) allocation.Terms {
	return allocation.Terms{Today: s.Site.DateAt(at), StopSaleDays: s.StopSaleDays, MinShelfLifeDays: minShelfLifeDays}
}

// Batches returns the loaded batches in FEFO order.
func (s *Shelf) Batches() []*allocation.Batch {
	if !s.sorted {
		slices.SortFunc(s.batches, allocation.CompareFEFO)
		s.sorted = true
	}
	return s.batches
}

// Shelf returns nil unless the transaction has locked it.
func (t *Txn) Shelf(warehouse allocation.WarehouseID, sku string) *Shelf {
	return t.shelves[ShelfKey{warehouse, sku}]
}

var lockShelves = forEachKey(`SELECT warehouse_id, sku, notices FROM shelves WHERE sku = {sku} AND warehouse_id = {warehouse} FOR NO KEY UPDATE`)

// LockShelves queues the locks of all the shelves that the transaction will
// touch, so it is called once. Batches are read by later statements: a
// statement that waited for a lock would miss a batch that became sellable meanwhile.
func (t *Txn) LockShelves(keys []ShelfKey) {
	keys = SortShelves(keys)
	t.describe(Column(keys, func(key ShelfKey) *Shelf {
		shelf := &Shelf{ShelfKey: key}
		t.shelves[key] = shelf
		return shelf
	}))
	var key ShelfKey
	var notices string
	fields := []any{&key.Warehouse, &key.SKU, &notices}
	queueLocks(t, lockShelves, keys, keyWarehouse, skuColumn, func(rows pgx.Rows) error {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		shelf := t.shelves[key]
		if shelf.exists = true; notices == "" {
			return nil
		}
		return json.Unmarshal([]byte(notices), &shelf.Notices)
	})
}

// CreateAndLockShelves is LockShelves for a transaction that brings stock in.
func (t *Txn) CreateAndLockShelves(keys []ShelfKey) {
	keys = SortShelves(keys)
	t.CreateShelves(keys)
	t.LockShelves(keys)
}

var insertShelves = insertMissing("shelves")

// CreateShelves locks nothing, which is enough for products that the transaction has created: no other can see them.
func (t *Txn) CreateShelves(keys []ShelfKey) {
	t.intake = true
	queueWrite(t, insertShelves, keys, keyWarehouse, func(keys []ShelfKey) []column {
		return append(skuColumn(keys), columnOf("warehouse_id", "int", keys, keyWarehouse))
	})
}

// SetNotices replaces what the shelf's sales tell the till.
func (t *Txn) SetNotices(shelf *Shelf, notices []allocation.Notice) error {
	var text []byte
	if len(notices) > 0 {
		var err error
		if text, err = json.Marshal(notices); err != nil {
			return err
		}
	}
	shelf.Notices = notices
	t.Write(`UPDATE shelves SET notices = $3 WHERE warehouse_id = $1 AND sku = $2`, shelf.Warehouse, shelf.SKU, string(text))
	return nil
}

// AddInTransit changes the quantity that is on its way to the shelf.
func (t *Txn) AddInTransit(shelf *Shelf, quantity allocation.Amount) {
	t.Write(`UPDATE shelves SET in_transit = in_transit + $3 WHERE warehouse_id = $1 AND sku = $2`, shelf.Warehouse, shelf.SKU, quantity.String())
}
