package allocation

import (
	"cmp"
	"strings"

	"github.com/fefo/fefo/internal/fault"
)

// Adjusted is a batch after an adjustment, and as it was read. Unless it is a correction, it is stored only if its row
// is still like that, so most adjustments need no lock.
type Adjusted struct {
	Batch *Batch
	Was   Batch
	Reply *Batch
}

// Adjust changes one batch, by any kind but Correct. UnderLock makes sure that its row cannot change meanwhile.
func (s *Stock) Adjust(id ID, a *Adjustment, underLock bool) (*Adjusted, error) {
	b, err := s.UnlockedBatch(id)
	if err != nil {
		return nil, err
	}
	change, err := s.JudgeAdjustment(b, a)
	if err != nil {
		return nil, err
	}
	// Sales rely on the shelf's lock to stop stock from becoming sellable, and holds from moving, under them.
	if underLock || a.Kind == Count || change.Sellable().IsPositive() || b.HeldUnitsReached(change).IsPositive() {
		b, err = s.lockBatch(id)
		if err != nil {
			return nil, err
		}
		change, err = s.JudgeAdjustment(b, a)
		if err != nil {
			return nil, err
		}
	}
	a, err = a.inUnits(b.Shelf)
	if err != nil {
		return nil, err
	}
	was := *b
	if err := a.apply(s, b, change, ID{}); err != nil {
		return nil, err
	}
	if a.Kind == Unfreeze {
		s.reviewPutBacks(b)
	}
	return &Adjusted{b, was, s.announceBatch(BatchAdjusted, b)}, nil
}

// JudgeAdjustment returns the change to the batch as it was read, or the refusal. A count's change requires more.
func (s *Stock) JudgeAdjustment(b *Batch, a *Adjustment) (none Change, err error) {
	a, err = a.inUnits(b.Shelf)
	if err != nil {
		return none, err
	}
	if a.ExpectedVersion != nil && *a.ExpectedVersion != b.Version {
		return none, versionConflict(s, b, *a.ExpectedVersion)
	}
	quantity := *cmp.Or(a.Quantity, &Amount{})
	require := func(what fault.Message, there Amount) error {
		if there.Less(quantity) {
			return shortOf(s, b, what, quantity, there)
		}
		return nil
	}
	sellableOrHeld := fault.Say("units.sellable_or_held")
	switch a.Kind {
	case Deduct:
		if b.Status != Active {
			return none, batchRecalled(s, b, fault.Say("recalled.dispose"))
		}
		return b.Outflow(SellableBucket, quantity), require(unitsIn(SellableBucket), b.Sellable)
	case Freeze:
		return b.Blocking(Change{Frozen: quantity}), require(sellableOrHeld, b.Sellable.Add(b.Locked))
	case Damage:
		return b.Blocking(Change{Damaged: quantity}), require(sellableOrHeld, b.Sellable.Add(b.Locked))
	case Unfreeze:
		return b.Unfreeze(quantity), cmp.Or(requireOutOfQuarantine(s, b), require(unitsIn(FrozenBucket), b.Frozen))
	case Dispose, ReturnToSupplier:
		from := cmp.Or(a.From, SellableBucket)
		there := b.In(from)
		if from == ExpiredBucket {
			there = there.Add(b.Locked) // holds that the sweeper has yet to move
		}
		refusal := cmp.Or(requireBucket(s, b, from), require(unitsIn(from), there))
		return b.Blocking(b.Outflow(from, quantity)), refusal
	case Revalue:
		return Change{Cost: b.Quantity.Mul(*a.UnitCost).Sub(b.TotalCost)}, nil
	case Void:
		return b.Loss(b.Quantity), nil // an import can bring units in frozen or damaged
	}
	return none, nil
}

// dateObstacle is what the batch's date alone has against it.
func dateObstacle(s *Stock, b *Batch) Obstacle {
	return b.Shelf.Terms(s.Now).Obstacle(&Batch{ExpiresOn: b.ExpiresOn})
}

// RemovesSellable reports whether the adjustment takes units off the books that are neither set aside nor blocked.
func (s *Stock) RemovesSellable(b *Batch, a *Adjustment) bool {
	return a.Kind.Removes() && cmp.Or(a.From, SellableBucket) == SellableBucket && b.Status != Recalled &&
		dateObstacle(s, b) == NoObstacle
}

// requireBucket refuses to treat a batch as expired or recalled when it is not.
func requireBucket(s *Stock, b *Batch, bucket Bucket) error {
	byDate := dateObstacle(s, b)
	if bucket == ExpiredBucket && byDate == NoObstacle || bucket == RecalledBucket && b.Status != Recalled {
		return withBatch(s, b, fault.InvalidState.Because("batch.not_in_bucket",
			fault.ID("batch", b.ID), fault.SKU("product", b.SKU), fault.Choice("bucket", bucket)))
	}
	return nil
}

func (a *Adjustment) apply(s *Stock, b *Batch, change Change, clearing ID) error {
	cause := Cause{Kind: a.Kind, Reference: clearing, Reason: a.Reason, ReasonCode: strings.TrimSpace(a.ReasonCode)}
	switch {
	case a.Kind == Count:
		return a.count(s, b, cause)
	case a.Kind == Unfreeze && b.Status == Recalled:
		s.book(b, change, cause)
		putBackOnShelf(s, b)
		return nil
	case a.Kind == Void:
		if use := s.Needs.FirstUse.get(s, b.ID); use != "" {
			return withBatch(s, b, fault.InvalidState.Because("adjustment.touched", fault.Choice("kind", use)))
		}
	}
	s.displacingHolds(b, change, func() {
		s.book(b, change, cause)
		b.Deleted = a.Kind == Void
		if a.UnitCost != nil {
			b.UnitCost = *a.UnitCost
		}
	})
	return nil
}
