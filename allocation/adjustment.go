package allocation

import (
	"cmp"
	"slices"
	"time"

	"github.com/fefo/fefo/internal/fault"
)

// Adjustment is a change that staff make to one batch.
type Adjustment struct {
	Kind            EntryKind `json:"kind" enum:"deduct,freeze,unfreeze,damage,dispose,return_to_supplier,count,revalue,correct,void"`
	Reason          string    `json:"reason"`
	ReasonCode      string    `json:"reason_code,omitzero" doc:"A short code of your own, by which losses are grouped."`
	Quantity        *Amount   `json:"quantity,omitzero" doc:"For count, the quantity found. Not for revalue, correct or void."`
	Pack            string    `json:"pack,omitzero" doc:"The pack that quantity counts."`
	ExpectedVersion *int64    `json:"expected_version,omitzero" doc:"Refuse unless the batch is at this version. For correct, only another correction since then counts."`
	CountedAt       time.Time `json:"counted_at,omitzero" doc:"For count, instead of expected_version: when the units were counted. What has moved since stays moved."`
	From            Bucket    `json:"from,omitzero" enum:"sellable,damaged,frozen,expired,recalled" doc:"For dispose, which takes no sellable units, and return_to_supplier, which takes those by default."`
	UnitCost        *Amount   `json:"unit_cost,omitzero" doc:"For revalue."`
	Lot             *string   `json:"lot,omitzero" doc:"For correct."`
	ExpiresOn       Date      `json:"expires_on,omitzero" doc:"For correct."`
	NoExpiry        bool      `json:"no_expiry,omitzero" doc:"For correct: make the batch undated."`
	Scope           string    `json:"scope,omitzero" enum:"batch,delivery" doc:"For correct: this batch, or every batch of its receipt line. Required when another of those has stock."`
	DryRun          bool      `json:"dry_run,omitzero" doc:"Give the reply, and book nothing. It needs no key."`
}

// MaxReasonCode bounds the characters of a reason code.
const MaxReasonCode = 64

var disposable = []Bucket{DamagedBucket, FrozenBucket, ExpiredBucket, RecalledBucket}

// sourcesOf has the buckets from which a kind of adjustment takes units off the books.
var sourcesOf = map[EntryKind][]Bucket{
	Dispose:          disposable,
	ReturnToSupplier: append([]Bucket{SellableBucket}, disposable...),
}

// Removes reports whether the kind is a disposal or a return to the supplier.
func (k EntryKind) Removes() bool { return sourcesOf[k] != nil }

func checkSource(kind EntryKind, from Bucket) error {
	switch {
	case from == "" || slices.Contains(sourcesOf[kind], from):
		return nil
	case kind == Dispose:
		return fault.BadField("from", "adjustment.unknown_source")
	case kind == ReturnToSupplier:
		return fault.BadField("from", "adjustment.unknown_return_source")
	}
	return fault.BadField("from", "adjustment.source_not_allowed")
}

func checkReasonCode(code string) error {
	if code == "" {
		return nil
	}
	return CheckCode("reason_code", code, MaxReasonCode)
}

// Check is for before the request is decided.
func (a *Adjustment) Check() error {
	relabels := a.Lot != nil || !a.ExpiresOn.IsZero() || a.NoExpiry
	return cmp.Or(a.checkKind(relabels), checkReason(a.Reason), checkReasonCode(a.ReasonCode), checkPackName(a.Pack),
		notAllowed("pack", a.Pack != "" && a.Quantity == nil, "value.pack_without_quantity"),
		checkSource(a.Kind, a.From),
		onlyWhen("unit_cost", a.Kind != Revalue && a.UnitCost != nil, "kind", Revalue),
		onlyWhen("lot", a.Kind != Correct && a.Lot != nil, "kind", Correct),
		onlyWhen("expires_on", a.Kind != Correct && relabels, "kind", Correct),
		onlyWhen("counted_at", a.Kind != Count && !a.CountedAt.IsZero(), "kind", Count),
		onlyWhen("scope", a.Kind != Correct && a.Scope != "", "kind", Correct),
		notAllowed("no_expiry", a.NoExpiry && !a.ExpiresOn.IsZero(), "value.not_beside_expiry"))
}

func (a *Adjustment) checkKind(relabels bool) error {
	noQuantity := notAllowed("quantity", a.Quantity != nil, "adjustment.takes_no_quantity",
		fault.Choice("kind", a.Kind))
	switch a.Kind {
	case Deduct, Freeze, Unfreeze, Damage, Dispose, ReturnToSupplier, Count:
		return a.checkQuantity()
	case Revalue:
		if a.UnitCost == nil {
			return fault.BadField("unit_cost", "adjustment.cost_required")
		}
		return cmp.Or(noQuantity, checkAmount("unit_cost", *a.UnitCost))
	case Correct:
		if !relabels {
			return fault.BadField("lot", "adjustment.label_required")
		}
		if a.Scope != "" && a.Scope != ScopeBatch && a.Scope != ScopeDelivery {
			return fault.BadField("scope", "adjustment.unknown_scope")
		}
		return cmp.Or(noQuantity, CheckLot(*cmp.Or(a.Lot, new(""))))
	case Void:
		return noQuantity
	}
	return fault.BadField("kind", "adjustment.unknown_kind")
}

func (a *Adjustment) checkQuantity() error {
	switch {
	case a.Quantity == nil:
		return fault.BadField("quantity", "adjustment.quantity_required", fault.Choice("kind", a.Kind))
	case a.Kind == Dispose && a.From == "":
		return fault.BadField("from", "adjustment.unknown_source")
	case a.Kind == Count && a.ExpectedVersion == nil && a.CountedAt.IsZero():
		return fault.BadField("expected_version", "adjustment.moment_required")
	case a.Kind == Count:
		return checkAmount("quantity", *a.Quantity)
	}
	return checkQuantity(*a.Quantity)
}

// inUnits returns the adjustment with its quantity in the product's unit.
func (a Adjustment) inUnits(shelf *Shelf) (*Adjustment, error) {
	if a.Quantity == nil {
		return &a, nil
	}
	units, err := shelf.InUnits(*a.Quantity, a.Pack)
	a.Quantity, a.Pack = &units, ""
	return &a, err
}
