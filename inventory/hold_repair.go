package inventory

import (
	"cmp"
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// hold reserves sellable units for a line.
func hold(t *txn.Txn, order *txn.Order, line *allocation.Line, b *txn.Batch, quantity amount) {
	t.Book(b, allocation.Change{Locked: quantity}, txn.Cause{Kind: allocation.HoldEntry, Reference: order.ID})
	line.Add(&b.Batch, quantity, b.CostOf(quantity))
}

func unlock(t *txn.Txn, order *txn.Order, p *allocation.Pick, quantity amount, reason string) {
	t.Book(t.Batch(p.BatchID), allocation.Change{Locked: quantity.Neg()}, txn.Cause{Kind: allocation.ReleaseEntry, Reference: order.ID, Reason: reason})
}

// drop takes units out of a hold and leaves it short. It returns how many of them had been picked.
func drop(t *txn.Txn, order *txn.Order, line *allocation.Line, p *allocation.Pick, quantity amount, reason string) (picked amount) {
	if quantity.IsZero() {
		return quantity
	}
	unlock(t, order, p, quantity, reason)
	return line.Drop(p, quantity)
}

// letGo ends a hold without a sale.
func letGo(t *txn.Txn, order *txn.Order, status allocation.Status, reason string) {
	for line, p := range order.Picks() {
		unlock(t, order, p, p.Quantity, reason)
		order.OwePutBack(line, p, p.Picked)
		p.Unpick(p.Picked)
	}
	order.Status = status
}

// tend brings a hold up to the present: it lapses, or moves off batches that have stopped selling.
func tend(t *txn.Txn, order *txn.Order, topsUp bool) error {
	if order.Status != allocation.Held {
		return nil
	}
	if !order.ExpiresAt.IsZero() && !t.Now.Before(order.ExpiresAt) {
		order = order.Edit()
		letGo(t, order, allocation.Expired, "the hold lapsed")
		_, err := save(t, order, AllocationExpired)
		return err
	}
	order = order.Edit()
	if topsUp {
		return repair(t, order, false)
	}
	if !dropUnsuitable(t, order) {
		return nil
	}
	_, err := save(t, order, AllocationChanged)
	return err
}

// repair moves an edited hold off batches that no longer suit it, tops it up,
// and saves it if that changed anything. It leaves alone the lines whose shelves are not locked.
func repair(t *txn.Txn, order *txn.Order, changed bool) error {
	dropped := dropUnsuitable(t, order)
	topped, err := topUp(t, order)
	if err == nil && (changed || dropped || topped) {
		_, err = save(t, order, AllocationChanged)
	}
	return err
}

// dropUnsuitable also brings the picks' labels up to date. It reports whether it changed anything.
func dropUnsuitable(t *txn.Txn, order *txn.Order) (changed bool) {
	for line, p := range order.Picks() {
		b := t.Batch(p.BatchID)
		if b == nil {
			continue
		}
		terms := b.Shelf.Terms(t.Now, order.MinShelfLifeDays)
		reason := string(terms.Obstacle(&b.Batch))
		for _, pack := range line.Packs(p) {
			reason = cmp.Or(reason, string(b.Shelf.PackObstacle(terms, pack)))
		}
		if line.Lot != "" && !b.HasLot(line.Lot) {
			reason = "the lot was corrected"
		}
		changed = changed || reason != "" || p.Lot != b.Lot || p.ExpiresOn != b.ExpiresOn || p.Location != b.Location
		p.Describe(&b.Batch)
		if reason != "" {
			order.OwePutBack(line, p, drop(t, order, line, p, p.Quantity, reason))
		}
	}
	return changed
}

// topUp replaces what a hold has lost, under the hold's own terms.
func topUp(t *txn.Txn, order *txn.Order) (topped bool, err error) {
	for _, site := range order.SiteIDs {
		var lines []*allocation.Line
		var wants []txn.Want
		for i := range order.Lines {
			line := &order.Lines[i]
			shelf := t.Shelf(site, line.SKU)
			if shelf == nil || line.Short.IsZero() {
				continue
			}
			// No other batch can make up for a scanned pack whose own label bars it.
			if terms := shelf.Terms(t.Now, order.MinShelfLifeDays); shelf.PackObstacle(terms, line.Pack()) == allocation.NoObstacle {
				lines = append(lines, line)
				wants = append(wants, txn.Want{Shelf: shelf, Quantity: line.Short, Lot: line.Lot, Terms: terms, Avoid: hasMissingUnits})
			}
		}
		if len(wants) == 0 {
			continue
		}
		fills, err := t.Plan(wants)
		if err != nil {
			return false, err
		}
		for i, fill := range fills {
			lines[i].Short = fill.Short
			for _, draw := range fill.Draws {
				hold(t, order, lines[i], t.Batch(draw.Batch.ID), draw.Quantity)
				topped = true
			}
		}
	}
	return topped, nil
}

// Where a picker has just come up empty, the rest of the batch is in doubt too.
func hasMissingUnits(b *allocation.Batch) bool { return b.Missing.IsPositive() }

// manyHolds is so many that reading their shelves whole is quicker than a round trip for each.
const manyHolds = 16

// repairHoldsOn repairs the holds on batches whose labels have changed, oldest first, and returns their ids.
func repairHoldsOn(t *txn.Txn, batches ...*txn.Batch) ([]allocation.ID, error) {
	ids, err := t.LockHoldsOn(batches...)
	if len(ids) > manyHolds {
		t.QueueStocked(txn.Column(batches, func(b *txn.Batch) *txn.Shelf { return b.Shelf })...)
	}
	for _, id := range ids {
		if err == nil {
			err = repair(t, t.Order(id).Edit(), false)
		}
	}
	return ids, err
}

// displacingHolds calls book, which applies the change to b. If the change
// reaches into held units, their holds first let go of them, and afterwards
// move to the next batches. The newest holds give way first, and picked units last.
func displacingHolds(t *txn.Txn, b *txn.Batch, change allocation.Change, book func()) error {
	needed := b.HeldUnitsReached(change)
	if needed.IsZero() {
		book()
		return nil
	}
	ids, err := t.LockHoldsOn(b)
	if err != nil {
		return err
	}
	displaced := map[allocation.ID]*txn.Order{}
	for _, yields := range []func(*allocation.Pick) amount{(*allocation.Pick).Unpicked, func(p *allocation.Pick) amount { return p.Quantity }} {
		for _, id := range slices.Backward(ids) {
			order := cmp.Or(displaced[id], t.Order(id).Edit())
			for line, p := range order.Picks() {
				if quantity := needed.Min(yields(p)); p.BatchID == b.ID && quantity.IsPositive() {
					order.OwePutBack(line, p, drop(t, order, line, p, quantity, "the units are no longer sellable"))
					displaced[id], needed = order, needed.Sub(quantity)
				}
			}
		}
	}
	book()
	for _, id := range ids {
		if order := displaced[id]; order != nil && err == nil {
			err = repair(t, order, true)
		}
	}
	return err
}
