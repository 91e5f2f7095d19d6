package allocation

// Bucket is one of the states that a unit on hand can be in.
type Bucket string

// The buckets. Expired and recalled units are sellable-bucket units of a batch
// that its date or a recall blocks.
const (
	SellableBucket Bucket = "sellable"
	FrozenBucket   Bucket = "frozen"
	DamagedBucket  Bucket = "damaged"
	ExpiredBucket  Bucket = "expired"
	RecalledBucket Bucket = "recalled"
)

// Change is what one ledger entry does to a batch. Each field is a difference.
type Change struct {
	Quantity, Frozen, Missing, Damaged, Locked, Cost Amount
	CountedOut                                       CountedOut
}

// Sellable is the change's effect on the batch's sellable quantity.
func (c Change) Sellable() Amount { return c.Quantity.Sub(c.Frozen).Sub(c.Damaged).Sub(c.Locked) }

// Neg is the change that takes c back.
func (c Change) Neg() Change {
	return Change{
		Quantity: c.Quantity.Neg(), Frozen: c.Frozen.Neg(), Missing: c.Missing.Neg(), Damaged: c.Damaged.Neg(),
		Locked: c.Locked.Neg(), Cost: c.Cost.Neg(),
	}
}

// Inflow puts units that cost so much in all into a bucket.
func Inflow(bucket Bucket, quantity, cost Amount) Change {
	c := Change{Quantity: quantity, Cost: cost}
	switch bucket {
	case FrozenBucket:
		c.Frozen = quantity
	case DamagedBucket:
		c.Damaged = quantity
	}
	return c
}

// Outflow takes units out of a bucket of the batch, at their cost.
func (b *Batch) Outflow(bucket Bucket, quantity Amount) Change {
	c := Inflow(bucket, quantity.Neg(), b.CostOf(quantity).Neg())
	if bucket == FrozenBucket {
		c.Missing = b.Unfreeze(quantity).Missing
	}
	return c
}

// Unfreeze makes frozen units sellable, those that are not missing first.
func (b *Batch) Unfreeze(quantity Amount) Change {
	return Change{Frozen: quantity.Neg(), Missing: b.Frozen.Sub(quantity).Sub(b.Missing).Min(Amount{})}
}

// In returns how many units the bucket holds.
func (b *Batch) In(bucket Bucket) Amount {
	switch bucket {
	case FrozenBucket:
		return b.Frozen
	case DamagedBucket:
		return b.Damaged
	}
	return b.Sellable
}

// Loss takes out units that are known to be gone: first those frozen as
// missing, then sellable, held, other frozen and damaged ones. Held units
// count as sellable here; their holds must move before the change is applied.
func (b *Batch) Loss(quantity Amount) Change {
	left := quantity
	take := func(there Amount) Amount {
		taken := left.Min(there)
		left = left.Sub(taken)
		return taken
	}
	missing := take(b.Missing)
	take(b.Sellable.Add(b.Locked))
	frozen := take(b.Frozen.Sub(b.Missing))
	return Change{
		Quantity: quantity.Neg(), Cost: b.CostOf(quantity).Neg(),
		Missing: missing.Neg(), Frozen: missing.Add(frozen).Neg(), Damaged: left.Neg(),
	}
}

// HeldUnitsReached returns how many held units the change needs, beyond the sellable ones.
func (b *Batch) HeldUnitsReached(c Change) Amount {
	return b.Sellable.Add(c.Sellable()).Neg().Max(Amount{})
}

// Since returns the change that turned was into b.
func (b *Batch) Since(was *Batch) Change {
	return Change{
		Quantity: b.Quantity.Sub(was.Quantity), Frozen: b.Frozen.Sub(was.Frozen), Missing: b.Missing.Sub(was.Missing),
		Damaged: b.Damaged.Sub(was.Damaged), Locked: b.Locked.Sub(was.Locked), Cost: b.TotalCost.Sub(was.TotalCost),
	}
}
