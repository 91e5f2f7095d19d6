package txn

import (
	"cmp"
	"slices"
	"time"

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

// ShelfColumns returns keys as two array parameters.
func ShelfColumns(keys []ShelfKey) ([]allocation.WarehouseID, []string) {
	return Column(keys, keyWarehouse), Column(keys, keySKU)
}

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
	// Unchecked holds the serials of the recalls that await a shelf check here. A lifted one may be among them.
	Unchecked []int64

	exists bool // false when the warehouse never had the SKU, so there was no row to lock
	loaded
}

// loaded is the part of a shelf's stock that is in memory.
type loaded struct {
	batches []*allocation.Batch
	sorted  bool
	spent   map[allocation.Date]int        // so many of the first batches have nothing to sell that expires from then on
	byLot   map[string][]*allocation.Batch // by LotKey, once it is needed
	window  window
	lots    map[string]bool // the keys of the lots that are loaded whole
	whole   bool            // every batch with stock is loaded
}

func (l *loaded) reordered() { l.sorted, l.spent, l.byLot = false, nil, nil }

// Terms returns what may sell from the shelf at an instant.
func (s *Shelf) Terms(at time.Time, minShelfLifeDays int) allocation.Terms {
	return allocation.Terms{Today: s.Site.DateAt(at), StopSaleDays: s.StopSaleDays, MinShelfLifeDays: minShelfLifeDays}
}

// PackObstacle judges a pack on this shelf by its scanned label.
func (s *Shelf) PackObstacle(terms allocation.Terms, pack allocation.Label) allocation.Obstacle {
	return terms.PackObstacle(pack, s.Site.Code, s.Recalls)
}

// Batches returns the loaded batches in FEFO order.
func (s *Shelf) Batches() []*allocation.Batch {
	if !s.sorted {
		slices.SortFunc(s.batches, allocation.CompareFEFO)
		s.sorted = true
	}
	return s.batches
}

// Lot returns the loaded batches of a lot in FEFO order.
func (s *Shelf) Lot(lot string) []*allocation.Batch {
	if s.byLot == nil {
		s.byLot = map[string][]*allocation.Batch{}
		for _, b := range s.Batches() {
			key := allocation.LotKey(b.Lot)
			s.byLot[key] = append(s.byLot[key], b)
		}
	}
	return s.byLot[allocation.LotKey(lot)]
}

// Shelf returns nil unless the transaction has locked it.
func (t *Txn) Shelf(warehouse allocation.WarehouseID, sku string) *Shelf {
	return t.shelves[ShelfKey{warehouse, sku}]
}

var lockShelves = forEachKey(`SELECT warehouse_id, sku, unchecked_recalls FROM shelves WHERE sku = {sku} AND warehouse_id = {warehouse} FOR NO KEY UPDATE`)

// LockShelves queues the locks of all the shelves that the transaction will
// touch. Only one that can start over may call it twice. Batches are read by later statements: a
// statement that waited for a lock would miss a batch that became sellable meanwhile.
func (t *Txn) LockShelves(keys []ShelfKey) {
	keys = slices.DeleteFunc(slices.Clone(SortShelves(keys)), func(key ShelfKey) bool { return t.shelves[key] != nil })
	for _, shelf := range t.Describe(keys) {
		t.shelves[shelf.ShelfKey] = shelf
	}
	var key ShelfKey
	var unchecked []int64
	fields := []any{&key.Warehouse, &key.SKU, &unchecked}
	queueLocks(t, lockShelves, keys, keyWarehouse, skuColumn, func(rows pgx.Rows) error {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		t.shelves[key].exists, t.shelves[key].Unchecked = true, unchecked
		return nil
	})
}

// Describe returns shelves that are not locked, with their terms as of the next round trip or
// a little earlier. They can take new batches, which no other transaction sees before the commit.
func (t *Txn) Describe(keys []ShelfKey) []*Shelf {
	shelves := Column(keys, func(key ShelfKey) *Shelf { return &Shelf{ShelfKey: key} })
	t.describe(shelves)
	return shelves
}

// CreateAndLockShelves is LockShelves for a transaction that brings stock in.
func (t *Txn) CreateAndLockShelves(keys []ShelfKey) {
	keys = SortShelves(keys)
	t.CreateShelves(keys)
	t.LockShelves(keys)
}

var insertShelves = insertMissing("shelves")

// CreateShelves adds those that are missing, and locks nothing.
func (t *Txn) CreateShelves(keys []ShelfKey) {
	queueWrite(t, insertShelves, keys, keyWarehouse, func(keys []ShelfKey) []column {
		return append(skuColumn(keys), columnOf("warehouse_id", "int", keys, keyWarehouse))
	})
}

// AwaitsCheck reports whether staff have yet to look for the recall's packs on this shelf.
func (s *Shelf) AwaitsCheck(recall allocation.ID) bool {
	return slices.Contains(s.Unchecked, recall.Serial)
}

// SetAwaitsCheck begins or ends the recall's notice on the shelf's sales.
func (t *Txn) SetAwaitsCheck(shelf *Shelf, recall allocation.ID, awaits bool) {
	if shelf.AwaitsCheck(recall) == awaits {
		return
	}
	shelf.Unchecked = slices.DeleteFunc(slices.Clone(shelf.Unchecked), func(serial int64) bool { return serial == recall.Serial })
	if awaits {
		shelf.Unchecked = append(shelf.Unchecked, recall.Serial)
	}
	t.Write(`UPDATE shelves SET unchecked_recalls = nullif($3::bigint[], '{}') WHERE warehouse_id = $1 AND sku = $2`,
		shelf.Warehouse, shelf.SKU, shelf.Unchecked)
}

// AddInTransit changes the quantity that is on its way to the shelf.
func (t *Txn) AddInTransit(shelf *Shelf, quantity allocation.Amount) {
	t.Write(`UPDATE shelves SET in_transit = in_transit + $3 WHERE warehouse_id = $1 AND sku = $2`, shelf.Warehouse, shelf.SKU, quantity.String())
}
