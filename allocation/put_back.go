package allocation

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/fefo/fefo/internal/fault"
)

// Picked units that leave an open hold are still in its tote, so it keeps them locked until they are put back.
// A release frees everything at once, since its shop may never report a put-back.

// PackLot is the lot that the packs have, as far as is known.
func (p PutBack) PackLot() string { return cmp.Or(p.ScannedLot, p.Lot) }

// HeldUnits visits all that the order has locked, by batch. A batch may come more than once.
func (a *Allocation) HeldUnits() iter.Seq2[ID, Amount] {
	return func(yield func(ID, Amount) bool) {
		if a.Status != Held {
			return
		}
		for _, p := range a.Picks() {
			if !yield(p.BatchID, p.Quantity) {
				return
			}
		}
		for _, owed := range a.PutBacks {
			if owed.Held.IsPositive() && !yield(owed.BatchID, owed.Held) {
				return
			}
		}
	}
}

// HeldOf returns what the order has locked in a batch.
func (a *Allocation) HeldOf(batch ID) (held Amount) {
	for id, units := range a.HeldUnits() {
		if id == batch {
			held = held.Add(units)
		}
	}
	return held
}

// dropOwing is drop for units that may be picked. It returns their put-back, or nil.
func dropOwing(s *Stock, order *Allocation, line *Line, p *Pick, quantity Amount, reason fault.Message) *PutBack {
	asPicked := *p // with the dates that were scanned
	return order.OwePutBack(line, &asPicked, drop(s, order, line, p, quantity, reason))
}

// dropIntoTote is dropOwing for units that other orders could have.
func dropIntoTote(s *Stock, order *Allocation, line *Line, p *Pick, quantity Amount, reason fault.Message) *PutBack {
	b, picked := s.Batch(p.BatchID), quantity.Sub(p.Unpicked())
	owed := dropOwing(s, order, line, p, quantity, reason)
	if owed != nil && s.isGoodStock(b) {
		holdPutBack(s, order, owed, picked)
	}
	return owed
}

// isGoodStock reports whether the batch's loose units can sell, if only after a move out of staging.
func (s *Stock) isGoodStock(b *Batch) bool {
	obstacle := b.Shelf.Terms(s.Now).Obstacle(b)
	return obstacle == NoObstacle || obstacle == IsStaged
}

func holdPutBack(s *Stock, order *Allocation, owed *PutBack, units Amount) {
	cause := Cause{Kind: HoldEntry, Reference: order.ID}.WithReason(fault.Say("reason.awaits_put_back"))
	s.book(s.Batch(owed.BatchID), Change{Locked: units}, cause)
	owed.Held = owed.Held.Add(units)
}

// reviewPutBacks is for locked batches that have moved or been freed. What is owed to them goes to their present
// location, and is locked again if it could sell.
func (s *Stock) reviewPutBacks(batches ...*Batch) {
	setAside := map[ID]Amount{} // which may be the very units that are in the totes
	for _, b := range batches {
		s.Needs.HoldsOnBatch.get(s, b.ID)
		setAside[b.ID] = b.Frozen.Sub(b.Missing).Add(b.Damaged)
	}
	for _, number := range slices.Sorted(maps.Keys(s.orders)) {
		if len(s.orders[number].PutBacks) == 0 {
			continue
		}
		order, changed := s.orders[number].Clone(), false
		for i := range order.PutBacks {
			owed := &order.PutBacks[i]
			aside, isReviewed := setAside[owed.BatchID]
			if !isReviewed {
				continue
			}
			b, unheld := s.Batch(owed.BatchID), owed.Quantity.Sub(owed.Held)
			setAside[b.ID] = aside.Sub(unheld).Max(Amount{})
			loose := unheld.Sub(aside).Min(b.Sellable)
			if order.Status == Held && loose.IsPositive() && s.isGoodStock(b) {
				holdPutBack(s, order, owed, loose)
				changed = true
			}
			if owed.Location != b.Location {
				owed.Location, changed = b.Location, true
			}
		}
		if changed {
			s.saveOrder(order, AllocationChanged)
		}
	}
}

// freePutBack unlocks units that are still owed.
func freePutBack(s *Stock, order *Allocation, owed *PutBack, units Amount, reason fault.Message) {
	if units.IsPositive() {
		unhold(s, order, owed.BatchID, units, reason)
		owed.Held = owed.Held.Sub(units)
	}
}

// freeBlockedPutBacks lets staff dispose of units that nobody can order any more. It reports whether there were any.
func freeBlockedPutBacks(s *Stock, order *Allocation) (freed bool) {
	for i := range order.PutBacks {
		owed := &order.PutBacks[i]
		if b := s.Batch(owed.BatchID); b != nil && owed.Held.IsPositive() && !s.isGoodStock(b) {
			freePutBack(s, order, owed, owed.Held, fault.Say("reason.not_sellable"))
			freed = true
		}
	}
	return freed
}

// PutBack takes units off the trolley: first those that left the order, then those that are still on it.
func (s *Stock) PutBack(id ID, r PickRequest, pack IdentifiedItem) (*PickList, error) {
	step, err := s.beginStep(id, r, pack)
	if err := cmp.Or(notAllowed("final", r.Final, "pick.final_put_back"), err); err != nil {
		return nil, err
	}
	order, before := step.order, step.order.Clone()
	if excess := order.PutBack(r.BatchID, step.quantity, pack.Scan.Serial); excess.IsPositive() {
		return nil, fault.InvalidState.Because("pick.not_on_trolley",
			fault.Amount("available", step.quantity.Sub(excess)), Goods(step.batch.SKU, step.batch.Lot),
			fault.Amount("requested", step.quantity))
	}
	if freed := before.HeldOf(r.BatchID).Sub(order.HeldOf(r.BatchID)); freed.IsPositive() {
		unhold(s, order, r.BatchID, freed, fault.Say("reason.put_back"))
	}
	for i := range order.Lines {
		if line := &order.Lines[i]; line.Ordered.IsPositive() && line.Picked().Less(before.Lines[i].Picked()) {
			step.reopenLine(line)
		}
	}
	return step.save(), nil
}

// requireNotInTote refuses to call units missing that the tote of a released order accounts for.
func (step *pickStep) requireNotInTote() error {
	b := step.batch
	step.s.holdsOn(b)   // which loads those that owe put-backs too
	spare := b.Sellable // on the shelf, beyond this order's
	var owing *Allocation
	for _, other := range step.s.orders {
		for _, p := range other.Picks() {
			if p.BatchID == b.ID && other.Status == Held && other.ID != step.order.ID {
				spare = spare.Add(p.Unpicked())
			}
		}
		for _, owed := range other.PutBacks {
			if owed.BatchID != b.ID || other.Status != Released {
				continue
			}
			spare = spare.Sub(owed.Quantity)
			if owing == nil || other.ID.Number < owing.ID.Number {
				owing = other
			}
		}
	}
	if spare.IsNegative() {
		return fault.InvalidState.Because("pick.in_other_tote", Goods(b.SKU, b.Lot), fault.Text("order", owing.name()))
	}
	return nil
}
