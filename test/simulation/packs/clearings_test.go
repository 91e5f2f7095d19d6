package packs

import (
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/query"
)

// clearInOneGo has staff carry out what the note says, and nothing else.
func (w *world) clearInOneGo() {
	like, found := oneWhere(w, w.batches(), hasStock)
	if !found {
		return
	}
	request := w.clearingAround(like)
	before := map[allocation.ID]query.Batch{}
	for _, b := range w.batches() {
		before[b.ID] = b
	}
	w.logf("%s all of %+v %v in %s", request.Kind, request.ClearingScope, request.BatchIDs, request.Warehouse)
	result, err := w.store.AdjustMany(w.t.Context(), w.call(clerk), request)
	if !w.accepted(err) {
		return
	}
	note := replyOf(w, result)
	for _, item := range note.Items {
		w.carryOut(note.Kind, before[item.BatchID], item)
	}
	if note.BatchCount > 1 {
		w.saw("several batches were cleared in one go")
	}
}

// clearingAround selects stock that is like a batch in one way or another.
func (w *world) clearingAround(b query.Batch) allocation.ClearingRequest {
	r := allocation.ClearingRequest{Warehouse: b.Warehouse, Reason: "clear-out"}
	r.Kind = oneOf(w, []allocation.EntryKind{
		allocation.Dispose, allocation.ReturnToSupplier, allocation.Freeze, allocation.Unfreeze,
	})
	recall, isRecalled := oneWhere(w, w.recalls, func(r *recall) bool { return b.IsBlockedBy(r.id) })
	switch {
	case isRecalled && w.oneIn(2):
		r.RecallID, r.SpareSuspected = recall.id, w.oneIn(2)
	case b.Obstacle == allocation.IsExpired:
		r.Expired = true
	case b.Location != "" && w.oneIn(2):
		r.Location = strings.ToLower(b.Location)
	default:
		r.BatchIDs = []allocation.ID{b.ID, oneOf(w, w.batchesIn(b.Warehouse)).ID}
	}
	return r
}

func (w *world) carryOut(kind allocation.EntryKind, b query.Batch, item allocation.ClearingItem) {
	quantity := units(item.Quantity)
	w.logf("  %d %s of %s", quantity, item.State, b.ID)
	switch {
	case kind == allocation.Freeze:
		w.quarantinePacks(b, quantity)
	case kind == allocation.Unfreeze:
		w.releasePacks(b, quantity)
	case item.State == allocation.FrozenUnits:
		w.destroyPacks(portion{b, allocation.FrozenBucket, quantity}, quantity)
	default:
		w.destroyPacks(portion{b, allocation.SellableBucket, quantity}, quantity)
	}
}
