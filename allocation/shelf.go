package allocation

import (
	"cmp"
	"slices"
	"time"
)

// ShelfKey names a SKU in a warehouse.
type ShelfKey struct {
	Warehouse WarehouseID
	SKU       string
}

// Compare is the order in which shelves are locked.
func (k ShelfKey) Compare(other ShelfKey) int {
	return cmp.Or(cmp.Compare(k.Warehouse, other.Warehouse), cmp.Compare(k.SKU, other.SKU))
}

// Shelf is the parent of a SKU's batches in one warehouse. While it is locked, nobody else can make them sellable.
type Shelf struct {
	Key       ShelfKey
	Warehouse *Warehouse
	ProductTerms
	// Unchecked holds the recalls that await a shelf check here. A lifted one may be among them.
	Unchecked []int64
	// Exists is false when the warehouse never had the SKU, so there was no row to lock.
	Exists bool

	loaded
}

// ProductTerms is what the catalogue says about selling a SKU.
type ProductTerms struct {
	InCatalogue          bool
	Name, Unit           string
	QuantityDecimals     int
	StopSaleDays         int
	PickTolerancePercent int
	Retired              bool
	Recalls              []Net // the active ones, without their steps
	Packaging
}

// loaded is the part of a shelf's stock that is in memory.
type loaded struct {
	batches []*Batch
	sorted  bool
	spent   map[Date]int        // so many of the first batches have nothing to sell that expires from then on
	byLot   map[string][]*Batch // by LotKey, once it is needed
	whole   bool                // every batch with stock is loaded
	window  window
	wanted  Window
}

func (l *loaded) reordered() { l.sorted, l.spent, l.byLot = false, nil, nil }

// Terms returns what may sell from the shelf at an instant, to an order that asks for no shelf life.
func (s *Shelf) Terms(at time.Time) Terms { return s.TermsFor(at, ShelfLife{}) }

// TermsFor is Terms for any order.
func (s *Shelf) TermsFor(at time.Time, life ShelfLife) Terms {
	return Terms{Today: s.Warehouse.DateAt(at), StopSaleDays: s.StopSaleDays, ShelfLife: life}
}

// PackObstacle judges a pack on this shelf by its scanned label.
func (s *Shelf) PackObstacle(terms Terms, pack Label) Obstacle {
	return terms.PackObstacle(pack, s.Warehouse.Code, s.Recalls)
}

// Batches returns the loaded batches in FEFO order.
func (s *Shelf) Batches() []*Batch {
	if !s.sorted {
		slices.SortFunc(s.batches, CompareFEFO)
		s.sorted = true
	}
	return s.batches
}

// Lot returns the loaded batches of a lot in FEFO order.
func (s *Shelf) Lot(lot string) []*Batch {
	if s.byLot == nil {
		s.byLot = map[string][]*Batch{}
		for _, b := range s.Batches() {
			key := LotKey(b.Lot)
			s.byLot[key] = append(s.byLot[key], b)
		}
	}
	return s.byLot[LotKey(lot)]
}

// AwaitsCheck reports whether staff have yet to look for the recall's packs on this shelf.
func (s *Shelf) AwaitsCheck(recall ID) bool {
	return slices.Contains(s.Unchecked, recall.Number)
}

// Add puts a batch on the shelf.
func (s *Shelf) Add(b *Batch) {
	b.Shelf, b.Warehouse = s, s.Warehouse.Code
	s.batches = append(s.batches, b)
	s.reordered()
}

func (s *Shelf) remove(b *Batch) {
	for i, other := range slices.Backward(s.batches) {
		if other == b {
			s.batches = slices.Delete(s.batches, i, i+1)
			break
		}
	}
	s.reordered()
}

// MarkWhole says that every batch with stock is being loaded. It reports whether that is news.
func (s *Shelf) MarkWhole() (isNews bool) {
	isNews, s.whole = !s.whole, true
	return isNews
}

// Shown returns a batch that is on a shelf as callers see it at an instant.
func (b *Batch) Shown(at time.Time) Batch { return b.Shelf.Terms(at).Show(b) }
