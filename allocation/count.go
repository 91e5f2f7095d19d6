package allocation

import "slices"

// CountedOut is the units that counts did not find, by the bucket that they were in.
// Should a later count find them, they go back to it.
type CountedOut struct{ Sellable, Frozen, Damaged Amount }

// Blocked returns those that were frozen or damaged.
func (c CountedOut) Blocked() Amount { return c.Frozen.Add(c.Damaged) }

// IsZero reports whether there are none.
func (c CountedOut) IsZero() bool {
	return c.Sellable.IsZero() && c.Frozen.IsZero() && c.Damaged.IsZero()
}

// Add returns the sum.
func (c CountedOut) Add(more CountedOut) CountedOut {
	return CountedOut{c.Sellable.Add(more.Sellable), c.Frozen.Add(more.Frozen), c.Damaged.Add(more.Damaged)}
}

// Count brings the batch to the quantity found. It settles the missing units,
// as lost or as sellable again, and releases nothing else that is blocked.
func (b *Batch) Count(found Amount) Change {
	var c Change
	if gain := found.Sub(b.Quantity); gain.IsNegative() {
		c = b.unseenLoss(gain.Neg())
	} else {
		c = b.gain(gain)
	}
	turnedUp := b.Missing.Add(c.Missing)
	c.Frozen, c.Missing = c.Frozen.Sub(turnedUp), b.Missing.Neg()
	return c
}

// gain puts units back into the buckets from which counts took them, blocked ones first.
func (b *Batch) gain(quantity Amount) Change {
	damaged := quantity.Min(b.CountedOut.Damaged)
	frozen := quantity.Sub(damaged).Min(b.CountedOut.Frozen)
	sellable := quantity.Sub(damaged).Sub(frozen).Min(b.CountedOut.Sellable)
	c := Change{
		Quantity: quantity, Cost: quantity.Mul(b.UnitCost), Frozen: frozen, Damaged: damaged,
		CountedOut: CountedOut{sellable.Neg(), frozen.Neg(), damaged.Neg()},
	}
	if b.IsWhollySetAside() {
		c.Frozen = quantity.Sub(damaged).Sub(sellable)
	}
	return c
}

// IsWhollySetAside reports whether staff have set aside all that they
// knew of, so that more of the same is in doubt too.
func (b *Batch) IsWhollySetAside() bool {
	return b.Use == ForQuarantine ||
		b.Sellable.Add(b.Locked).Add(b.Missing).IsZero() && b.Frozen.Add(b.Damaged).IsPositive()
}

// Blocking adds to a freeze, a damage or a disposal what it means for units that later counts find. If it
// leaves nothing to sell, it was meant for the whole batch, so those must not come back sellable.
func (b *Batch) Blocking(c Change) Change {
	switch {
	case b.Sellable.Add(b.Locked).Add(c.Sellable()).IsPositive():
	case c.Quantity.IsZero():
		c.CountedOut = CountedOut{Sellable: b.CountedOut.Sellable.Neg(), Frozen: b.CountedOut.Sellable}
	case b.Quantity.Add(c.Quantity).IsZero():
		c.CountedOut = CountedOut{Frozen: c.Missing.Sub(c.Frozen), Damaged: c.Damaged.Neg()}
	}
	return c
}

// Explained takes back part of a count's loss, for a sale from before the count that is booked next.
func (b *Batch) Explained(units Amount) Change {
	c := Inflow(SellableBucket, units, units.Mul(b.UnitCost))
	c.CountedOut.Sellable = units.Min(b.CountedOut.Sellable).Neg()
	return c
}

// Since is what has happened to a batch since an instant. A sale goes by when it took place, not when it was booked.
type Since struct {
	Moved         Amount  // the change in quantity through real movements, which leaves out counts
	CameIn        Amount  // the part of those that raised it
	MovedIn       Amount  // what moves brought from other batches
	MovedOut      Amount  // what moves took to other batches
	NextVersion   int64   // its first after the instant, or 0
	WentMissing   Amount  // units that pickers reported missing
	Counted       bool    // there is a later count
	CountedChange Amount  // what counts have changed
	Traded        bool    // units were sold, returned or transferred
	Arrived       bool    // the batch itself came in since
	FormerPlace   *string // where it was, if all of it has been moved since
	// ChangedSinceVersion is about a version of the batch instead, where one was given.
	ChangedSinceVersion bool
}

// Expected returns what the books say that the batch had at the instant.
func (s Since) Expected(b *Batch) Amount { return b.Quantity.Sub(s.Moved).Max(Amount{}) }

// WasThere reports whether a count of the instant covers the batch. An empty one counts if it had stock at the time, or
// if blocked units may come back to it.
func (s Since) WasThere(b *Batch) bool {
	return b.Quantity.IsPositive() || b.CountedOut.Blocked().IsPositive() || s.Expected(b).IsPositive() || s.Counted
}

// Regained returns the units that the batch had at the instant, by the books, and that a later count did not find.
func (s Since) Regained() Amount {
	if !s.Counted {
		return Amount{}
	}
	return s.CountedChange.Neg().Max(Amount{})
}

// ShelfCount says that, at one instant, so many units of some batches were in one place.
// It is the one rule behind every way to count.
type ShelfCount struct {
	Batches []*Batch     // in FEFO order
	Since   map[ID]Since // the instant
	Found   Amount
	// Frozen and Damaged are parts of Found. They become so, if the books have fewer.
	Frozen, Damaged Amount
}

// Expected returns what the books say that the place had at the instant.
func (c ShelfCount) Expected() (expected Amount) {
	for _, b := range c.Batches {
		expected = expected.Add(c.Since[b.ID].Expected(b))
	}
	return expected
}

// IsSuperseded reports whether every batch has been counted again since.
func (c ShelfCount) IsSuperseded() bool {
	return !slices.ContainsFunc(c.Batches, func(b *Batch) bool { return !c.Since[b.ID].Counted })
}

// PrecedesItsStock reports whether units were found before any of the batches came in.
// They may be the same units, booked late.
func (c ShelfCount) PrecedesItsStock() bool {
	return c.Found.IsPositive() && !slices.ContainsFunc(c.Batches, func(b *Batch) bool {
		return !c.Since[b.ID].Arrived
	})
}

// Changes returns one for each batch. They book the difference from the books of the instant, so
// what has moved since stays moved. A batch that was counted again since is left as that count has it.
func (c ShelfCount) Changes() []Change {
	changes := make([]Change, len(c.Batches))
	frozen, damaged := c.Frozen, c.Damaged
	for i, difference := range c.differences() {
		b := c.Batches[i]
		if since := c.Since[b.ID]; !since.Counted && !since.Arrived {
			changes[i] = b.countKeepingMissing(b.Quantity.Add(difference), since.WentMissing)
		}
		frozen, damaged = frozen.Sub(b.Frozen).Sub(changes[i].Frozen), damaged.Sub(b.Damaged).Sub(changes[i].Damaged)
	}
	for i, b := range c.Batches {
		free := b.Sellable.Add(b.Locked).Add(changes[i].Sellable())
		toDamage := damaged.Max(Amount{}).Min(free)
		toFreeze := frozen.Max(Amount{}).Min(free.Sub(toDamage))
		changes[i].Damaged, changes[i].Frozen = changes[i].Damaged.Add(toDamage), changes[i].Frozen.Add(toFreeze)
		damaged, frozen = damaged.Sub(toDamage), frozen.Sub(toFreeze)
	}
	return changes
}

// Difference is where a count and the books disagree.
type Difference struct {
	Warehouse  string `json:"warehouse,omitzero" doc:"In an import that names no warehouse."`
	SKU        string `json:"sku"`
	Lot        string `json:"lot"`
	Location   string `json:"location"`
	Expected   Amount `json:"expected" doc:"By the books, at the time of the count."`
	Counted    Amount `json:"counted"`
	Change     Amount `json:"change" doc:"What is booked. It is less than the difference where less is left, or a later count stands."`
	CostChange Amount `json:"cost_change"`
}

// Difference sums up the count's changes.
func (c ShelfCount) Difference(changes []Change) Difference {
	first := c.Batches[0]
	d := Difference{SKU: first.SKU, Lot: first.Lot, Location: first.Location, Expected: c.Expected(), Counted: c.Found}
	for i, change := range changes {
		d.Change, d.CostChange = d.Change.Add(change.Quantity), d.CostChange.Add(change.Cost)
		if LocationKey(c.Batches[i].Location) != LocationKey(first.Location) {
			d.Location = ""
		}
	}
	return d
}

// differences shares the difference out. A loss falls on the batches that sell first.
// A gain goes to those that lost blocked units, and then to the last.
func (c ShelfCount) differences() []Amount {
	shares := make([]Amount, len(c.Batches))
	left, last := c.Found.Sub(c.Expected()), -1
	for i, b := range c.Batches {
		if since := c.Since[b.ID]; since.Counted || since.Arrived {
			continue
		}
		shares[i] = left.Max(b.Quantity.Neg()).Min(b.CountedOut.Blocked())
		left = left.Sub(shares[i])
		if last < 0 || b.Quantity.IsPositive() || c.Batches[last].Quantity.IsZero() {
			last = i
		}
	}
	if left.IsPositive() && last >= 0 {
		shares[last] = shares[last].Add(left)
	}
	return shares
}

// countKeepingMissing is Count for a batch of which some units went missing only after it was counted.
func (b *Batch) countKeepingMissing(found, later Amount) Change {
	then := *b
	later = later.Min(b.Missing)
	then.Missing = b.Missing.Sub(later)
	c := then.Count(found)
	c.Missing = later.Min(b.Frozen.Add(c.Frozen)).Sub(b.Missing)
	return c
}

// IsZero reports whether the change leaves every amount as it is.
func (c Change) IsZero() bool {
	return c.Quantity.IsZero() && c.Frozen.IsZero() && c.Missing.IsZero() && c.Damaged.IsZero() && c.Locked.IsZero() &&
		c.Cost.IsZero()
}
