package allocation

import (
	"cmp"
	"slices"

	"github.com/fefo/fefo/internal/fault"
)

// updateHold brings a hold up to the present: it lapses, or moves off batches that have stopped selling.
func (s *Stock) updateHold(order *Allocation, topsUp bool) {
	if order.Status != Held {
		return
	}
	order = order.Clone()
	if !order.ExpiresAt.IsZero() && !s.Now.Before(order.ExpiresAt) {
		endHold(s, order, Expired, fault.Say("reason.lapsed"))
		s.saveOrder(order, AllocationExpired)
		return
	}
	dropped := dropUnsuitable(s, order)
	topped := topsUp && topUp(s, order)
	if dropped || topped {
		s.saveOrder(order, AllocationChanged)
	}
}

// repair moves an edited hold off batches that no longer suit it, tops it up, and saves it if that changed anything.
// It leaves alone the lines whose shelves are not locked.
func repair(s *Stock, order *Allocation, changed bool) {
	dropped := dropUnsuitable(s, order)
	topped := topUp(s, order)
	if changed || dropped || topped {
		s.saveOrder(order, AllocationChanged)
	}
}

// dropUnsuitable also brings the picks' labels up to date. It reports whether it changed anything.
func dropUnsuitable(s *Stock, order *Allocation) (changed bool) {
	changed = freeBlockedPutBacks(s, order)
	for line, p := range order.Picks() {
		b := s.Batch(p.BatchID)
		if b == nil {
			continue
		}
		terms := b.Shelf.TermsFor(s.Now, order.ShelfLifeOf(line))
		obstacle := terms.Obstacle(b)
		for _, pack := range line.Labels(p) {
			obstacle = cmp.Or(obstacle, b.Shelf.PackObstacle(terms, pack))
		}
		var reason fault.Message
		if obstacle != NoObstacle {
			reason = fault.Say("reason.obstacle", fault.Choice("obstacle", obstacle))
		} else if !s.mayKeepLot(order, line, p, terms) {
			reason = fault.Say("reason.lot_corrected")
		}
		changed = changed || !reason.IsZero() || p.Lot != b.Lot || p.ExpiresOn != b.ExpiresOn ||
			p.Location != b.Location
		p.Describe(b)
		if !reason.IsZero() {
			dropIntoTote(s, order, line, p, p.Quantity, reason)
		}
	}
	return changed
}

// mayKeepLot reports whether a held batch is still of its line's lot, or can still stand in for it.
func (s *Stock) mayKeepLot(order *Allocation, line *Line, p *Pick, terms Terms) bool {
	b := s.Batch(p.BatchID)
	if p.ScannedLot == "" {
		return !line.standsIn(b)
	}
	var stoodIn Amount
	for other, pick := range order.Picks() {
		if other.SKU == line.SKU && SameLot(pick.ScannedLot, p.ScannedLot) {
			stoodIn = stoodIn.Add(pick.Quantity)
		}
	}
	return !s.unbookedUnits(b.Shelf, line.Label(), terms).Less(stoodIn)
}

// topUp replaces what a hold has lost, under the hold's own terms.
func topUp(s *Stock, order *Allocation) (topped bool) {
	for _, warehouse := range order.WarehouseIDs {
		var lines []*Line
		var demands []shelfDemand
		for i := range order.Lines {
			line := &order.Lines[i]
			shelf := s.Shelf(warehouse, line.SKU)
			if shelf == nil || line.Short.IsZero() {
				continue
			}
			// No other batch can make up for a scanned pack whose own label bars it.
			terms := shelf.TermsFor(s.Now, order.ShelfLifeOf(line))
			if shelf.PackObstacle(terms, line.Label()) == NoObstacle {
				demand := Demand{Quantity: line.Short, Lot: line.Lot, Terms: terms, Avoid: hasMissingUnits}
				lines, demands = append(lines, line), append(demands, shelfDemand{demand, shelf})
			}
		}
		if len(demands) == 0 {
			continue
		}
		fills, lacking := s.plan(demands)
		if lacking != nil {
			return topped // other holds may have needs to add
		}
		for i, fill := range fills {
			lines[i].Short = fill.Short
			for _, draw := range fill.Draws {
				hold(s, order, lines[i], draw.Batch, draw.Quantity)
				topped = true
			}
		}
	}
	return topped
}

// Where a picker has just come up empty, the rest of the batch is in doubt too.
func hasMissingUnits(b *Batch) bool { return b.Missing.IsPositive() }

// holdsToMove is holdsOn for holds that are about to move to other batches.
func (s *Stock) holdsToMove(batches ...*Batch) []ID {
	const many = 16 // so many that reading their shelves whole is quicker than planning them again and again
	holds := s.holdsOn(batches...)
	if len(holds) > many {
		s.lockStocked(Map(batches, func(b *Batch) *Shelf { return b.Shelf })...)
	}
	return holds
}

// repairHoldsOn repairs the holds on batches whose labels have changed, oldest first.
func (s *Stock) repairHoldsOn(batches ...*Batch) {
	for _, id := range s.holdsToMove(batches...) {
		repair(s, s.Order(id).Clone(), false)
	}
}

// unpickedFirst is what each pick gives up in the first round, and in the second, when a hold must lose units.
var unpickedFirst = []func(*Pick) Amount{(*Pick).Unpicked, func(p *Pick) Amount { return p.Quantity }}

// displacingHolds calls book, which applies the change to b. If the change
// reaches into held units, their holds first let go of them, and afterwards
// move to the next batches. The newest holds give way first, and picked units last.
func (s *Stock) displacingHolds(b *Batch, change Change, book func()) {
	needed := b.HeldUnitsReached(change)
	if needed.IsZero() {
		book()
		return
	}
	holds, displaced := s.holdsToMove(b), map[ID]*Allocation{}
	reason := fault.Say("reason.not_sellable")
	for _, yields := range unpickedFirst {
		for _, id := range slices.Backward(holds) {
			order := cmp.Or(displaced[id], s.Order(id).Clone())
			for line, p := range order.Picks() {
				if quantity := needed.Min(yields(p)); p.BatchID == b.ID && quantity.IsPositive() {
					dropOwing(s, order, line, p, quantity, reason)
					displaced[id], needed = order, needed.Sub(quantity)
				}
			}
			for i, owed := range order.PutBacks {
				if quantity := needed.Min(owed.Held); owed.BatchID == b.ID && quantity.IsPositive() {
					freePutBack(s, order, &order.PutBacks[i], quantity, reason)
					displaced[id], needed = order, needed.Sub(quantity)
				}
			}
		}
	}
	book()
	for _, id := range holds {
		if order := displaced[id]; order != nil {
			repair(s, order, true)
		}
	}
}
