package allocation

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fefo/fefo/internal/fault"
)

// MaxClearingBatches bounds the batches that one clearing selects.
const MaxClearingBatches = 20_000

// ClearingRequest makes one kind of adjustment to all the units of many batches.
type ClearingRequest struct {
	Warehouse  string    `json:"warehouse"`
	Kind       EntryKind `json:"kind" enum:"dispose,return_to_supplier,freeze,unfreeze,damage"`
	Reason     string    `json:"reason"`
	ReasonCode string    `json:"reason_code,omitzero" doc:"A short code of your own, by which losses are grouped."`
	From       Bucket    `json:"from,omitzero" enum:"sellable,damaged,frozen,expired,recalled" doc:"For dispose and return_to_supplier: only these units. Only a return takes sellable ones."`
	BatchIDs   []ID      `json:"batch_ids,omitempty" doc:"Give this, location, recall_id or expired."`
	ClearingScope
	SpareSuspected bool   `json:"spare_suspected,omitzero" doc:"Leave the batches that a recall blocks only on suspicion."`
	ExpectedDigest string `json:"expected_digest,omitzero" doc:"The digest of a dry run. Refuse unless the same units would be taken."`
	DryRun         bool   `json:"dry_run,omitzero" doc:"Give the reply, and book nothing. It needs no key."`
}

// ClearingScope selects a warehouse's batches other than by their ids.
type ClearingScope struct {
	Location string `json:"location,omitzero" doc:"All that is there, ignoring case."`
	RecallID ID     `json:"recall_id,omitzero" doc:"All that this active recall blocks."`
	Expired  bool   `json:"expired,omitzero" doc:"All that is past its expiry date. Not what is only within its stop_sale_days."`
}

var clearingKinds = []EntryKind{Dispose, ReturnToSupplier, Freeze, Unfreeze, Damage}

// Check is for before the request is decided.
func (r *ClearingRequest) Check() error {
	if !slices.Contains(clearingKinds, r.Kind) {
		return fault.BadField("kind", "clearing.unknown_kind")
	}
	return cmp.Or(checkReason(r.Reason), checkReasonCode(r.ReasonCode), checkSource(r.Kind, r.From), r.checkSelection(),
		fault.CheckText("location", r.Location, MaxLocation),
		fault.CheckText("expected_digest", r.ExpectedDigest, MaxReference))
}

func (r *ClearingRequest) checkSelection() error {
	given := []bool{len(r.BatchIDs) > 0, strings.TrimSpace(r.Location) != "", !r.RecallID.IsZero(), r.Expired}
	if len(slices.DeleteFunc(given, func(isGiven bool) bool { return !isGiven })) != 1 {
		return fault.BadField("batch_ids", "clearing.one_selection")
	}
	if len(r.BatchIDs) > MaxClearingBatches {
		return fault.BadField("batch_ids", "value.too_many_items", fault.Int("max", MaxClearingBatches))
	}
	return nil
}

// CheckBatchesAreIn refuses a list with a batch of another warehouse.
func (r *ClearingRequest) CheckBatchesAreIn(warehouse *Warehouse) error {
	for _, id := range r.BatchIDs {
		if id.Warehouse != warehouse.ID {
			return fault.BadField("batch_ids", "clearing.batch_elsewhere",
				fault.ID("batch", id), fault.Text("warehouse", warehouse.Code))
		}
	}
	return nil
}

// selects judges a batch that is locked, which may have changed since it was found.
func (r *ClearingRequest) selects(s *Stock, b *Batch) bool {
	switch {
	case len(r.BatchIDs) > 0:
		return true
	case r.Expired:
		return dateObstacle(s, b) == IsExpired
	case !r.RecallID.IsZero():
		return b.IsBlockedBy(r.RecallID)
	}
	return LocationKey(b.Location) == LocationKey(r.Location)
}
