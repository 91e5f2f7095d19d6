package allocation

import (
	"slices"

	"github.com/fefo/fefo/internal/fault"
)

func (b *plannedBatch) isRedated() bool { return b.ExpiresOn != b.onRecord.ExpiresOn }

func (f *foundStock) isRedated() bool { return f.source != nil && f.ExpiresOn != f.source.ExpiresOn }

// ChangesStock reports whether posting needs the shelf's lock. Tills wait for no other product.
func (plan *ShelfPlan) ChangesStock() bool {
	changes := func(b *plannedBatch) bool { return !b.change.IsZero() || b.isRedated() }
	return len(plan.found) > 0 || slices.ContainsFunc(plan.batches, changes)
}

// ProductLock returns the one that posting needs before the shelf's, if any.
func (plan *ShelfPlan) ProductLock() (mode LockMode, needed bool) {
	if slices.ContainsFunc(plan.batches, (*plannedBatch).isRedated) ||
		slices.ContainsFunc(plan.found, (*foundStock).isRedated) {
		return ForRelabel, true
	}
	return ForIntake, len(plan.found) > 0
}

// PostShelf carries out a plan. One that ChangesStock must hold for the batches as they are locked.
// It takes losses last, so that a hold which loses its units can move to any that were found.
func (s *Stock) PostShelf(task ShelfTask, plan *ShelfPlan) error {
	mode, needed := plan.ProductLock()
	if needed {
		s.lockProducts(mode, task.Books.Key.SKU)
	}
	if err := s.stopIfLacking(); err != nil {
		return err
	}
	reason := fault.Say("reason.stocktake")
	cause := Cause{Kind: Count, Reference: task.ID}.WithReason(reason)
	found, redatings := s.bringInFound(task, plan, cause)
	for _, b := range plan.batches {
		if !b.countedAt.IsZero() {
			s.RecordCount(CountTaken{task.ID, b.countedAt, []*Batch{b.onRecord}})
		}
		if !b.change.IsZero() && !b.change.Sellable().IsNegative() {
			s.BookCount(s.Batch(b.ID), b.change, cause)
		}
		if b.isRedated() {
			redatings = append(redatings, Redating{Batch: s.Batch(b.ID), ExpiresOn: b.ExpiresOn})
		}
	}
	for _, b := range plan.batches {
		if b.change.Sellable().IsNegative() {
			s.BookCount(s.Batch(b.ID), b.change, cause)
		}
	}
	if len(redatings) == 0 {
		return nil
	}
	return s.Redate(redatings, found, reason)
}

// bringInFound returns the new batches of known lots, and those of them whose packs have an earlier date.
func (s *Stock) bringInFound(task ShelfTask, plan *ShelfPlan, cause Cause) (offshoots []*Batch, redatings []Redating) {
	for _, f := range plan.found {
		like := &Batch{Lot: f.Lot, ExpiresOn: f.ExpiresOn, Location: f.Location, ReceivedAt: s.Now}
		if f.source != nil {
			like = f.source.Offshoot(f.Location)
		}
		b := s.BringIn(task.Books.Shelf, like, f.inflow, cause)
		s.RecordCount(CountTaken{task.ID, f.countedAt, []*Batch{b}})
		f.Frozen = b.Frozen
		if f.source != nil {
			offshoots = append(offshoots, b)
		}
		if f.isRedated() {
			redatings = append(redatings, Redating{Batch: b, ExpiresOn: f.ExpiresOn})
		}
	}
	return offshoots, redatings
}
