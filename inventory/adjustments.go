package inventory

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// Adjustment is a change that staff make to one batch.
type Adjustment struct {
	Kind            allocation.EntryKind `json:"kind" enum:"deduct,freeze,unfreeze,damage,dispose,count,revalue,correct,void"`
	Reason          string               `json:"reason"`
	Quantity        *amount              `json:"quantity,omitzero" doc:"For count, the quantity found. Not for revalue, correct or void."`
	ExpectedVersion *int64               `json:"expected_version,omitzero" doc:"Refuse unless the batch is at this version. A count needs it."`
	From            allocation.Bucket    `json:"from,omitzero" enum:"damaged,frozen,expired,recalled" doc:"For dispose."`
	UnitCost        *amount              `json:"unit_cost,omitzero" doc:"For revalue."`
	Lot             *string              `json:"lot,omitzero" doc:"For correct."`
	ExpiresOn       allocation.Date      `json:"expires_on,omitzero" doc:"For correct."`
	NoExpiry        bool                 `json:"no_expiry,omitzero" doc:"For correct: make the batch undated."`
}

var disposable = []allocation.Bucket{allocation.DamagedBucket, allocation.FrozenBucket, allocation.ExpiredBucket, allocation.RecalledBucket}

func (a *Adjustment) permission() access.Permission {
	if a.Kind == allocation.Dispose {
		return access.Dispose
	}
	return access.ManageStock
}

func (a *Adjustment) check() error {
	relabels := a.Lot != nil || !a.ExpiresOn.IsZero() || a.NoExpiry
	return cmp.Or(a.checkKind(relabels), checkReason(a.Reason),
		notAllowed("from", a.Kind != allocation.Dispose && a.From != "", "unless kind is dispose"),
		notAllowed("unit_cost", a.Kind != allocation.Revalue && a.UnitCost != nil, "unless kind is revalue"),
		notAllowed("lot", a.Kind != allocation.Correct && a.Lot != nil, "unless kind is correct"),
		notAllowed("expires_on", a.Kind != allocation.Correct && relabels, "unless kind is correct"),
		notAllowed("no_expiry", a.NoExpiry && !a.ExpiresOn.IsZero(), "beside expires_on"))
}

func (a *Adjustment) checkKind(relabels bool) error {
	noQuantity := notAllowed("quantity", a.Quantity != nil, "for "+string(a.Kind))
	switch a.Kind {
	case allocation.Deduct, allocation.Freeze, allocation.Unfreeze, allocation.Damage, allocation.Dispose, allocation.Count:
		return a.checkQuantity()
	case allocation.Revalue:
		if a.UnitCost == nil {
			return fault.Invalid("unit_cost", "is required for revalue")
		}
		return cmp.Or(noQuantity, checkAmount("unit_cost", *a.UnitCost))
	case allocation.Correct:
		if !relabels {
			return fault.Invalid("lot", "or expires_on is required for correct")
		}
		return cmp.Or(noQuantity, fault.CheckText("lot", *cmp.Or(a.Lot, new("")), MaxLot))
	case allocation.Void:
		return noQuantity
	}
	return fault.Invalid("kind", "must be deduct, freeze, unfreeze, damage, dispose, count, revalue, correct or void")
}

func (a *Adjustment) checkQuantity() error {
	switch {
	case a.Quantity == nil:
		return fault.Invalid("quantity", "is required for %s", a.Kind)
	case a.Kind == allocation.Dispose && !slices.Contains(disposable, a.From):
		return fault.Invalid("from", "must be damaged, frozen, expired or recalled")
	case a.Kind == allocation.Count && a.ExpectedVersion == nil:
		return fault.Invalid("expected_version", "is required for a count, so that sales made while counting are not overwritten")
	case a.Kind == allocation.Count:
		return checkAmount("quantity", *a.Quantity)
	}
	return checkQuantity(*a.Quantity)
}

// judge returns the change that the adjustment makes to the batch as it was read, or the refusal.
func (a *Adjustment) judge(b *txn.Batch, terms allocation.Terms) (none allocation.Change, err error) {
	if a.Quantity != nil {
		if err := checkSoldAs(b.Shelf, *a.Quantity); err != nil {
			return none, err
		}
	}
	if a.ExpectedVersion != nil && *a.ExpectedVersion != b.Version {
		return none, withBatch(fault.New(fault.VersionConflict, "the batch has changed: it is at version %d, not %d", b.Version, *a.ExpectedVersion), b)
	}
	quantity := *cmp.Or(a.Quantity, &amount{})
	need := func(what string, there amount) error {
		if there.Less(quantity) {
			return shortOf(b, terms, what, quantity, there)
		}
		return nil
	}
	switch a.Kind {
	case allocation.Deduct:
		if b.Status != allocation.Active {
			return none, batchRecalled(b, "dispose of it instead")
		}
		return b.Outflow(allocation.SellableBucket, quantity), need("sellable units", b.Sellable)
	case allocation.Freeze:
		return allocation.Change{Frozen: quantity}, need("sellable or held units", b.Sellable.Add(b.Locked))
	case allocation.Damage:
		return allocation.Change{Damaged: quantity}, need("sellable or held units", b.Sellable.Add(b.Locked))
	case allocation.Unfreeze:
		return b.Unfreeze(quantity), need("frozen units", b.Frozen)
	case allocation.Dispose:
		there := b.In(a.From)
		if a.From == allocation.ExpiredBucket {
			there = there.Add(b.Locked) // holds that the sweeper has yet to move
		}
		return b.Outflow(a.From, quantity), cmp.Or(requireBucket(b, terms, a.From), need(string(a.From)+" units", there))
	case allocation.Count:
		return b.Count(quantity), nil
	case allocation.Revalue:
		return allocation.Change{Cost: b.Quantity.Mul(*a.UnitCost).Sub(b.TotalCost)}, nil
	case allocation.Void:
		return b.Loss(b.Quantity), nil // an import can bring units in frozen or damaged
	}
	return none, nil
}

// requireBucket refuses to treat a batch as expired or recalled when it is not.
func requireBucket(b *txn.Batch, terms allocation.Terms, bucket allocation.Bucket) error {
	byDate := terms.Obstacle(&allocation.Batch{ExpiresOn: b.ExpiresOn})
	if bucket == allocation.ExpiredBucket && byDate == allocation.NoObstacle || bucket == allocation.RecalledBucket && b.Status != allocation.Recalled {
		return withBatch(fault.New(fault.InvalidState, "batch %s of %s is not %s", b.ID, b.SKU, bucket), b)
	}
	return nil
}

// relabel makes the part of the adjustment that is no change of amounts.
func (a *Adjustment) relabel(b *allocation.Batch) {
	b.Deleted = a.Kind == allocation.Void
	if a.UnitCost != nil {
		b.UnitCost = *a.UnitCost
	}
	if a.Lot != nil {
		b.Lot = strings.TrimSpace(*a.Lot)
	}
	if a.NoExpiry || !a.ExpiresOn.IsZero() {
		b.ExpiresOn = a.ExpiresOn
	}
}
