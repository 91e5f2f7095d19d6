package allocation

import (
	"cmp"
	"slices"
	"time"

	"github.com/fefo/fefo/internal/fault"
)

// Adjustment is a change that staff make to one batch.
type Adjustment struct {
	Kind            EntryKind `json:"kind" enum:"deduct,freeze,unfreeze,damage,dispose,count,revalue,correct,void"`
	Reason          string    `json:"reason"`
	Quantity        *Amount   `json:"quantity,omitzero" doc:"For count, the quantity found. Not for revalue, correct or void."`
	ExpectedVersion *int64    `json:"expected_version,omitzero" doc:"Refuse unless the batch is at this version. For correct, only another correction since then counts."`
	CountedAt       time.Time `json:"counted_at,omitzero" doc:"For count, instead of expected_version: when the units were counted. What has moved since stays moved."`
	From            Bucket    `json:"from,omitzero" enum:"damaged,frozen,expired,recalled" doc:"For dispose."`
	UnitCost        *Amount   `json:"unit_cost,omitzero" doc:"For revalue."`
	Lot             *string   `json:"lot,omitzero" doc:"For correct."`
	ExpiresOn       Date      `json:"expires_on,omitzero" doc:"For correct."`
	NoExpiry        bool      `json:"no_expiry,omitzero" doc:"For correct: make the batch undated."`
	Scope           string    `json:"scope,omitzero" enum:"batch,delivery" doc:"For correct: this batch, or every batch of its receipt line. Required when another of those has stock."`
	DryRun          bool      `json:"dry_run,omitzero" doc:"Give the reply, and book nothing. It needs no key."`
}

var disposable = []Bucket{DamagedBucket, FrozenBucket, ExpiredBucket, RecalledBucket}

// Check is for before the request is decided.
func (a *Adjustment) Check() error {
	relabels := a.Lot != nil || !a.ExpiresOn.IsZero() || a.NoExpiry
	return cmp.Or(a.checkKind(relabels), checkReason(a.Reason),
		notAllowed("from", a.Kind != Dispose && a.From != "", "unless kind is dispose"),
		notAllowed("unit_cost", a.Kind != Revalue && a.UnitCost != nil, "unless kind is revalue"),
		notAllowed("lot", a.Kind != Correct && a.Lot != nil, "unless kind is correct"),
		notAllowed("expires_on", a.Kind != Correct && relabels, "unless kind is correct"),
		notAllowed("counted_at", a.Kind != Count && !a.CountedAt.IsZero(), "unless kind is count"),
		notAllowed("scope", a.Kind != Correct && a.Scope != "", "unless kind is correct"),
		notAllowed("no_expiry", a.NoExpiry && !a.ExpiresOn.IsZero(), "beside expires_on"))
}

func (a *Adjustment) checkKind(relabels bool) error {
	noQuantity := notAllowed("quantity", a.Quantity != nil, "for "+string(a.Kind))
	switch a.Kind {
	case Deduct, Freeze, Unfreeze, Damage, Dispose, Count:
		return a.checkQuantity()
	case Revalue:
		if a.UnitCost == nil {
			return fault.Invalid("unit_cost", "is required for revalue")
		}
		return cmp.Or(noQuantity, checkAmount("unit_cost", *a.UnitCost))
	case Correct:
		if !relabels {
			return fault.Invalid("lot", "or expires_on is required for correct")
		}
		if a.Scope != "" && a.Scope != ScopeBatch && a.Scope != ScopeDelivery {
			return fault.Invalid("scope", "must be batch or delivery")
		}
		return cmp.Or(noQuantity, CheckLot(*cmp.Or(a.Lot, new(""))))
	case Void:
		return noQuantity
	}
	return fault.Invalid("kind", "must be deduct, freeze, unfreeze, damage, dispose, count, revalue, correct or void")
}

func (a *Adjustment) checkQuantity() error {
	switch {
	case a.Quantity == nil:
		return fault.Invalid("quantity", "is required for %s", a.Kind)
	case a.Kind == Dispose && !slices.Contains(disposable, a.From):
		return fault.Invalid("from", "must be damaged, frozen, expired or recalled")
	case a.Kind == Count && a.ExpectedVersion == nil && a.CountedAt.IsZero():
		return fault.Invalid("expected_version", "or counted_at is required for a count, so that sales made while counting are not overwritten")
	case a.Kind == Count:
		return checkAmount("quantity", *a.Quantity)
	}
	return checkQuantity(*a.Quantity)
}
