package allocation

import (
	"slices"
	"time"

	"github.com/fefo/fefo/internal/fault"
)

// count is the adjustment of that kind.
func (a *Adjustment) count(s *Stock, b *Batch, cause Cause) error {
	count, at := ShelfCount{Batches: []*Batch{b}, Found: *a.Quantity}, s.Now
	if !a.CountedAt.IsZero() {
		given, err := CheckCountTime(a.CountedAt, s.Began)
		if err != nil {
			return err
		}
		at, count.Since = given, map[ID]Since{b.ID: s.Since(b, given, 0)}
	}
	if count.IsSuperseded() {
		return withBatch(s, b, fault.InvalidState.Because("count.superseded"))
	}
	if count.PrecedesItsStock() {
		return fault.BadField("counted_at", "count.before_arrival")
	}
	s.RecordCount(CountTaken{s.NewID(b.ID.Warehouse), at, count.Batches})
	change := count.Changes()[0]
	if change.Quantity.IsPositive() {
		keepLotBlocked(s, b, &change)
	}
	unbooked := count.Unbooked([]Change{change})
	s.BookCount(b, change, cause)
	if unbooked.IsPositive() {
		return s.spillLoss(count, unbooked, at, cause)
	}
	return nil
}

// spillLoss follows a loss to where its units have been moved.
func (s *Stock) spillLoss(count ShelfCount, loss Amount, at time.Time, cause Cause) error {
	shelf := count.Batches[0].Shelf
	s.LockEveryBatch(shelf.Key)
	if err := s.stopIfLacking(); err != nil {
		return err
	}
	offshoots := slices.DeleteFunc(slices.Clone(shelf.Batches()), func(b *Batch) bool { return !count.IsOffshoot(b) })
	for _, b := range offshoots {
		count.Since[b.ID] = s.Since(b, at, 0)
	}
	for _, spilled := range count.Spill(loss, offshoots) {
		s.BookCount(spilled.Batch, spilled.Change, cause)
		s.announceBatch(BatchAdjusted, spilled.Batch)
	}
	return nil
}

// keepLotBlocked freezes as much of a gain as counts have lost of the lot's blocked units in other places.
func keepLotBlocked(s *Stock, b *Batch, gain *Change) {
	var guard KeepBlocked
	for _, other := range s.UnlockedStock(b.Shelf.Key) {
		if other.ID != b.ID && other.Label().Equal(b.Label()) {
			guard.Note(other.CountedOut)
		}
	}
	guard.Apply(gain)
}

// RecordCount lets later counts and late sales know of this one.
func (s *Stock) RecordCount(count CountTaken) {
	if len(count.Batches) > 0 {
		s.write(count)
	}
}

// BookCount books one of a ShelfCount's changes. Recalled packs that turn up show that the shelf needs another look.
func (s *Stock) BookCount(b *Batch, change Change, cause Cause) {
	if change.Quantity.IsPositive() || change.Sellable().IsPositive() {
		callForChecks(s, b)
	}
	s.displacingHolds(b, change, func() { s.book(b, change, cause) })
}
