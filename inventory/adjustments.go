package inventory

import (
	"cmp"
	"slices"
	"time"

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
	ExpectedVersion *int64               `json:"expected_version,omitzero" doc:"Refuse unless the batch is at this version. For correct, only another correction since then counts."`
	CountedAt       time.Time            `json:"counted_at,omitzero" doc:"For count, instead of expected_version: when the units were counted. What has moved since stays moved."`
	From            allocation.Bucket    `json:"from,omitzero" enum:"damaged,frozen,expired,recalled" doc:"For dispose."`
	UnitCost        *amount              `json:"unit_cost,omitzero" doc:"For revalue."`
	Lot             *string              `json:"lot,omitzero" doc:"For correct."`
	ExpiresOn       allocation.Date      `json:"expires_on,omitzero" doc:"For correct."`
	NoExpiry        bool                 `json:"no_expiry,omitzero" doc:"For correct: make the batch undated."`
	Scope           string               `json:"scope,omitzero" enum:"batch,delivery" doc:"For correct: this batch, or every batch of its receipt line. Required when another of those has stock."`
	DryRun          bool                 `json:"dry_run,omitzero" doc:"Give the reply, and book nothing. It needs no key."`
}

var disposable = []allocation.Bucket{allocation.DamagedBucket, allocation.FrozenBucket, allocation.ExpiredBucket, allocation.RecalledBucket}

// permission also lets those who handle recalls count and freeze, which requireReach then limits to recalled stock.
func (a *Adjustment) permission(actor access.Actor) access.Permission {
	switch {
	case a.Kind == allocation.Dispose:
		return access.Dispose
	case (a.Kind == allocation.Count || a.Kind == allocation.Freeze) && actor.Can(access.StartRecall):
		return access.StartRecall
	}
	return access.ManageStock
}

func (a *Adjustment) requireReach(actor access.Actor, b *txn.Batch) error {
	if a.Kind == allocation.Dispose || b.Status == allocation.Recalled {
		return nil
	}
	return actor.Require(access.ManageStock)
}

func (a *Adjustment) check() error {
	relabels := a.Lot != nil || !a.ExpiresOn.IsZero() || a.NoExpiry
	return cmp.Or(a.checkKind(relabels), checkReason(a.Reason),
		notAllowed("from", a.Kind != allocation.Dispose && a.From != "", "unless kind is dispose"),
		notAllowed("unit_cost", a.Kind != allocation.Revalue && a.UnitCost != nil, "unless kind is revalue"),
		notAllowed("lot", a.Kind != allocation.Correct && a.Lot != nil, "unless kind is correct"),
		notAllowed("expires_on", a.Kind != allocation.Correct && relabels, "unless kind is correct"),
		notAllowed("counted_at", a.Kind != allocation.Count && !a.CountedAt.IsZero(), "unless kind is count"),
		notAllowed("scope", a.Kind != allocation.Correct && a.Scope != "", "unless kind is correct"),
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
		if a.Scope != "" && a.Scope != ScopeBatch && a.Scope != ScopeDelivery {
			return fault.Invalid("scope", "must be batch or delivery")
		}
		return cmp.Or(noQuantity, checkLot(*cmp.Or(a.Lot, new(""))))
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
	case a.Kind == allocation.Count && a.ExpectedVersion == nil && a.CountedAt.IsZero():
		return fault.Invalid("expected_version", "or counted_at is required for a count, so that sales made while counting are not overwritten")
	case a.Kind == allocation.Count:
		return checkAmount("quantity", *a.Quantity)
	}
	return checkQuantity(*a.Quantity)
}

// judge returns the change that the adjustment makes to the batch as it was read, or the refusal. A count's change needs more.
func (a *Adjustment) judge(t *txn.Txn, b *txn.Batch) (none allocation.Change, err error) {
	if a.Quantity != nil {
		if err := checkSoldAs(b.Shelf, *a.Quantity); err != nil {
			return none, err
		}
	}
	if a.ExpectedVersion != nil && *a.ExpectedVersion != b.Version {
		return none, versionConflict(t, b, *a.ExpectedVersion)
	}
	quantity := *cmp.Or(a.Quantity, &amount{})
	need := func(what string, there amount) error {
		if there.Less(quantity) {
			return shortOf(t, b, what, quantity, there)
		}
		return nil
	}
	switch a.Kind {
	case allocation.Deduct:
		if b.Status != allocation.Active {
			return none, batchRecalled(t, b, "dispose of it instead")
		}
		return b.Outflow(allocation.SellableBucket, quantity), need("sellable units", b.Sellable)
	case allocation.Freeze:
		return b.Blocking(allocation.Change{Frozen: quantity}), need("sellable or held units", b.Sellable.Add(b.Locked))
	case allocation.Damage:
		return b.Blocking(allocation.Change{Damaged: quantity}), need("sellable or held units", b.Sellable.Add(b.Locked))
	case allocation.Unfreeze:
		return b.Unfreeze(quantity), need("frozen units", b.Frozen)
	case allocation.Dispose:
		there := b.In(a.From)
		if a.From == allocation.ExpiredBucket {
			there = there.Add(b.Locked) // holds that the sweeper has yet to move
		}
		return b.Blocking(b.Outflow(a.From, quantity)), cmp.Or(requireBucket(t, b, a.From), need(string(a.From)+" units", there))
	case allocation.Revalue:
		return allocation.Change{Cost: b.Quantity.Mul(*a.UnitCost).Sub(b.TotalCost)}, nil
	case allocation.Void:
		return b.Loss(b.Quantity), nil // an import can bring units in frozen or damaged
	}
	return none, nil
}

// requireBucket refuses to treat a batch as expired or recalled when it is not.
func requireBucket(t *txn.Txn, b *txn.Batch, bucket allocation.Bucket) error {
	byDate := b.Shelf.Terms(t.Now, 0).Obstacle(&allocation.Batch{ExpiresOn: b.ExpiresOn})
	if bucket == allocation.ExpiredBucket && byDate == allocation.NoObstacle || bucket == allocation.RecalledBucket && b.Status != allocation.Recalled {
		return withBatch(t, fault.New(fault.InvalidState, "batch %s of %s is not %s", b.ID, b.SKU, bucket), b)
	}
	return nil
}
