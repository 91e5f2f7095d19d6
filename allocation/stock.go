package allocation

import (
	"errors"
	"iter"
	"maps"
	"time"
)

// ErrLacksRows is the outcome of a decision that asked for rows which are not in memory. It has changed nothing.
var ErrLacksRows = errors.New("the decision needs rows that are not loaded")

// Stock is the part of the books that one transaction has in memory. Every rule is a function of it.
//
// A rule asks for whatever it needs. What is not there yet is noted in Needs, and the rule gets an empty answer. It
// may go on, so that one run finds many needs, since Decide throws the outcome of such a run away.
type Stock struct {
	// Now is a time after every lock that is held. It moves on between the runs of a decision, and Began does not.
	Now, Began time.Time
	Actor      Actor

	Needs   Needs
	Changes Changes

	shelves map[ShelfKey]*Shelf
	batches map[int64]*Batch
	orders  map[int64]*Allocation
	ids     idSupply
	lacking bool
	undo    undoLog
}

// Actor is who asks for a change.
type Actor struct {
	Name    string
	Reaches func(warehouse string) bool
}

// NewStock returns one with nothing loaded.
func NewStock(now time.Time) *Stock {
	return &Stock{
		Now: now, Began: now,
		shelves: map[ShelfKey]*Shelf{}, batches: map[int64]*Batch{}, orders: map[int64]*Allocation{},
	}
}

// Decide runs a rule, which has one of three outcomes: its changes are added to the stock's, it is refused,
// or it returns ErrLacksRows, to be run again once Needs are met.
func Decide[Reply any](s *Stock, rule func(*Stock) (Reply, error)) (reply Reply, err error) {
	s.beginDecision()
	found, err := rule(s)
	switch {
	case s.lacking:
		s.Undo()
		return reply, ErrLacksRows
	case err != nil:
		s.undoTo(s.undo.standing)
		return reply, err
	}
	return found, nil
}

// stopIfLacking is for a rule that cannot go on without the rows that it has asked for.
func (s *Stock) stopIfLacking() error {
	if s.lacking {
		return ErrLacksRows
	}
	return nil
}

// Shelf returns nil unless the shelf is locked.
func (s *Stock) Shelf(warehouse WarehouseID, sku string) *Shelf {
	return s.shelves[ShelfKey{warehouse, sku}]
}

// Shelves returns those that are locked.
func (s *Stock) Shelves() iter.Seq[*Shelf] { return maps.Values(s.shelves) }

// Batch returns nil unless the batch is locked or new.
func (s *Stock) Batch(id ID) *Batch {
	if b := s.batches[id.Number]; b != nil && b.ID == id {
		return b
	}
	return nil
}

// Order returns nil unless the order is locked or new. The value is shared, so a rule changes a Clone.
func (s *Stock) Order(id ID) *Allocation {
	if order := s.orders[id.Number]; order != nil && order.ID == id {
		return order
	}
	return nil
}

// Size returns how many shelves and batches are loaded.
func (s *Stock) Size() (shelves, batches int) { return len(s.shelves), len(s.batches) }

// LoadShelf adds a shelf that is locked.
func (s *Stock) LoadShelf(shelf *Shelf) { s.shelves[shelf.Key] = shelf }

// LoadBatch adds a copy of a locked row, and returns it. A batch that is loaded already keeps its changes.
// It returns nil for a batch whose shelf is not locked, since that is not ours to use.
func (s *Stock) LoadBatch(row *Batch) *Batch {
	if b := s.batches[row.ID.Number]; b != nil {
		return b
	}
	shelf := s.Shelf(row.ID.Warehouse, row.SKU)
	if shelf == nil || !shelf.Exists {
		return nil
	}
	b := new(*row)
	s.LoadBatchOn(shelf, b)
	return b
}

// LoadBatchOn adds a batch that nobody else can see yet, so that its shelf need not be locked.
func (s *Stock) LoadBatchOn(shelf *Shelf, b *Batch) {
	s.batches[b.ID.Number] = b
	shelf.Add(b)
}

// LoadOrder adds an order that is locked.
func (s *Stock) LoadOrder(order *Allocation) { s.orders[order.ID.Number] = order }

// Forget drops the batches and all that was looked up, and keeps the locks on products, shelves and orders.
func (s *Stock) Forget() {
	for _, b := range s.batches {
		b.Shelf.loaded = loaded{}
	}
	clear(s.batches)
	s.Needs = Needs{Products: s.Needs.Products, IDs: s.Needs.IDs}
	s.undo = undoLog{}
}

// Map returns one value for each item.
func Map[T, V any](items []T, valueOf func(T) V) []V {
	values := make([]V, len(items))
	for i, item := range items {
		values[i] = valueOf(item)
	}
	return values
}
