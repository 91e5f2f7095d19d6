package allocation

import "slices"

// Spilled is a loss on a batch that nobody counted, such as one to which counted units have been moved since.
type Spilled struct {
	Batch  *Batch
	Change Change
}

// Difference shows it as units that were expected, and not found.
func (s Spilled) Difference() Difference {
	return Difference{
		SKU: s.Batch.SKU, Lot: s.Batch.Lot, Location: s.Batch.Location, Expected: s.Change.Quantity.Neg(),
		Change: s.Change.Quantity, CostChange: s.Change.Cost,
	}
}

// Unbooked returns how much of the count's loss its own batches cannot bear, because moves have taken it elsewhere.
func (c ShelfCount) Unbooked(changes []Change) Amount {
	left, movedOut := c.Expected().Sub(c.Found), Amount{}
	for i, b := range c.Batches {
		left = left.Add(changes[i].Quantity)
		if !c.Since[b.ID].Counted {
			movedOut = movedOut.Add(c.Since[b.ID].MovedOut)
		}
	}
	return left.Min(movedOut).Max(Amount{})
}

// IsOffshoot reports whether moves can have taken units from the count's batches to this one.
func (c ShelfCount) IsOffshoot(other *Batch) bool {
	return slices.ContainsFunc(c.Batches, func(b *Batch) bool {
		return b.ID != other.ID && b.ReceiptLine() == other.ReceiptLine()
	})
}

// Spill takes an Unbooked loss from the units that were moved to some offshoots, which Since must cover.
// What counts have taken from those since is part of that loss, and a later count of one stands.
func (c ShelfCount) Spill(loss Amount, offshoots []*Batch) (spilled []Spilled) {
	for _, b := range offshoots {
		since := c.Since[b.ID]
		loss = loss.Sub(since.CountedChange.Neg().Max(Amount{}).Min(since.MovedIn))
	}
	for _, b := range offshoots {
		since := c.Since[b.ID]
		units := loss.Min(since.MovedIn).Min(b.Quantity)
		if units.IsPositive() && !since.Counted {
			spilled = append(spilled, Spilled{b, b.unseenLoss(units)})
			loss = loss.Sub(units)
		}
	}
	return spilled
}

// unseenLoss is a count's loss on a batch that nobody looked at, so that no missing units turn up.
func (b *Batch) unseenLoss(units Amount) Change {
	c := b.Loss(units)
	c.CountedOut = CountedOut{Frozen: c.Missing.Sub(c.Frozen), Damaged: c.Damaged.Neg()}
	c.CountedOut.Sellable = units.Sub(c.CountedOut.Blocked())
	return c
}
