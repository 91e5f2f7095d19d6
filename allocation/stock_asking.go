package allocation

import (
	"cmp"
	"slices"
	"time"
)

func (s *Stock) lockProducts(mode LockMode, skus ...string) {
	for _, sku := range skus {
		s.Needs.Products.get(s, ProductLock{sku, mode})
	}
}

// LockShelves asks for all the shelves of a decision at once. To add one later costs a new transaction.
func (s *Stock) LockShelves(keys ...ShelfKey) {
	for _, key := range keys {
		if s.shelves[key] == nil {
			s.Needs.Shelves, s.lacking = append(s.Needs.Shelves, key), true
		}
	}
}

// lockShelvesToFill is LockShelves for a decision that brings stock in.
func (s *Stock) lockShelvesToFill(keys ...ShelfKey) {
	for _, key := range keys {
		s.Needs.NewShelves.get(s, key)
	}
	s.LockShelves(keys...)
}

// lockBatches takes batches whose shelves are locked, or asked for. Those that do not exist stay nil in Batch.
func (s *Stock) lockBatches(ids ...ID) {
	for _, id := range ids {
		if s.Batch(id) == nil {
			s.Needs.Batches.get(s, id)
		}
	}
}

// lockStocked asks for every batch with stock on the shelves, sellable or not.
func (s *Stock) lockStocked(shelves ...*Shelf) {
	for _, shelf := range shelves {
		if !shelf.whole {
			s.Needs.Stocked, s.lacking = append(s.Needs.Stocked, shelf), true
		}
	}
}

// LockEveryBatch asks for the shelves' batches, empty ones too.
func (s *Stock) LockEveryBatch(keys ...ShelfKey) {
	for _, key := range keys {
		s.Needs.EveryBatch.get(s, key)
	}
}

// lockCaughtBy locks the shelves, and returns the batches there that the recall ever caught.
func (s *Stock) lockCaughtBy(recall ID, keys ...ShelfKey) (caught []*Batch, err error) {
	s.LockShelves(keys...)
	for _, key := range keys {
		s.Needs.EverCaught.get(s, key)
	}
	if err := s.stopIfLacking(); err != nil {
		return nil, err
	}
	for _, key := range keys {
		for _, b := range s.shelves[key].Batches() {
			if _, found := b.CatchOf(recall); found && !b.Deleted {
				caught = append(caught, b)
			}
		}
	}
	slices.SortFunc(caught, func(a, b *Batch) int { return a.ID.Compare(b.ID) })
	return caught, nil
}

// UnlockedBatch reads one batch without a lock. It can only be changed by an Adjustment.
func (s *Stock) UnlockedBatch(id ID) (*Batch, error) {
	b := s.Needs.UnlockedBatch.get(s, id)
	if b == nil || b.Deleted {
		return nil, NoBatch(id)
	}
	return b, nil
}

// UnlockedStock returns a shelf's batches, empty ones too. None of them can be changed.
func (s *Stock) UnlockedStock(key ShelfKey) []*Batch { return s.Needs.UnlockedStock.get(s, key) }

// lockBatch returns a batch under the locks of its product, its shelf and its row.
func (s *Stock) lockBatch(id ID) (*Batch, error) {
	unlocked, err := s.UnlockedBatch(id)
	if err != nil {
		return nil, err
	}
	s.lockProducts(ForIntake, unlocked.SKU)
	s.LockShelves(unlocked.Shelf.Key)
	s.lockBatches(id)
	return s.existingBatch(id)
}

func (s *Stock) existingBatch(id ID) (*Batch, error) {
	if b := s.Batch(id); b != nil && !b.Deleted {
		return b, nil
	}
	return nil, NoBatch(id)
}

// holdsOn returns the open holds on locked batches, oldest first.
func (s *Stock) holdsOn(batches ...*Batch) (holds []ID) {
	held := map[ID]bool{}
	for _, b := range batches {
		if b.Locked.IsPositive() {
			held[b.ID] = true
			s.Needs.HoldsOnBatch.get(s, b.ID)
		}
	}
	if len(held) == 0 {
		return nil
	}
	for _, order := range s.orders {
		for batch := range order.HeldUnits() {
			if held[batch] {
				holds = append(holds, order.ID)
				break
			}
		}
	}
	slices.SortFunc(holds, func(a, b ID) int { return cmp.Compare(a.Number, b.Number) })
	return holds
}

// Since returns what has happened to a batch since an instant, or since a version if that is earlier and not 0.
// The instant must be the same in each run.
func (s *Stock) Since(b *Batch, at time.Time, version int64) Since {
	return s.Needs.History.get(s, Lookback{b.ID, at, cmp.Or(version, b.Row.Version), b.Row.Version})
}

// recall returns a copy, with its steps.
func (s *Stock) recall(id ID) *Recall {
	for _, write := range slices.Backward(s.Changes.Writes) {
		if saved, isRecall := write.(*Recall); isRecall && saved.ID == id {
			return new(*saved)
		}
	}
	if stored := s.Needs.Recalls.get(s, id); stored != nil {
		return new(*stored)
	}
	return &Recall{}
}
