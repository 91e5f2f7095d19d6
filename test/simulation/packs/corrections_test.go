package packs

import (
	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/query"
)

// correct gives a batch the label of one of its packs, or gets it wrong anew.
func (w *world) correct() {
	wasSplit := w.oneIn(2) // the scope matters only for a delivery in several batches
	p, found := oneWhere(w, w.packs, func(p *pack) bool {
		return p.warehouse != "" && (!wasSplit || len(w.kinOf(p.batch)) > 0)
	})
	if !found {
		return
	}
	b, label := w.batch(p.batch), p.printed
	if sameLabel(b.Label(), label) || w.oneIn(5) {
		label = w.mistype(label)
	}
	actor := clerk
	if w.oneIn(2) {
		actor.Warehouses = []string{b.Warehouse}
	}
	scope := oneOf(w, []string{"", allocation.ScopeBatch, allocation.ScopeDelivery})
	w.sendCorrection(actor, b, label, scope)
}

func (w *world) sendCorrection(actor access.Actor, b query.Batch, label allocation.Label, scope string) {
	w.logf("correct %s to %s, scope %q, limited to %v", b.ID, label, scope, actor.Warehouses)
	request := allocation.Adjustment{
		Kind: allocation.Correct, Reason: "read the pack", Lot: &label.Lot, ExpiresOn: label.ExpiresOn, Scope: scope,
	}
	_, err := w.store.Adjust(w.t.Context(), w.call(actor), b.ID, request)
	if scope == "" && fault.CodeOf(err) == fault.InvalidRequest {
		w.saw("a correction was asked for its scope")
		w.logf("  asked for the scope, which is delivery")
		request.Scope = allocation.ScopeDelivery
		_, err = w.store.Adjust(w.t.Context(), w.call(actor), b.ID, request)
	}
	w.must(err)
	for _, other := range w.kinOf(b.ID) {
		w.noteCorrectionOfKin(other, label, request.Scope, actor.Reaches(other.Warehouse))
	}
	if request.Scope == allocation.ScopeBatch {
		w.relabel(b.ID, label)
	} else {
		w.relabelWithShipments(b.ID, label)
	}
}

func (w *world) relabelWithShipments(batch allocation.ID, label allocation.Label) {
	w.relabel(batch, label)
	for _, s := range w.shipmentsFrom(batch) {
		s.label = label
	}
}

// bringDateForward leaves the lot as it is, and makes no date later.
func (w *world) bringDateForward(batch allocation.ID, date allocation.Date) {
	label := w.records[batch].label()
	if date.Before(label.ExpiresOn) {
		label.ExpiresOn = date
	}
	w.relabel(batch, label)
	for _, s := range w.shipmentsFrom(batch) {
		if date.Before(s.label.ExpiresOn) {
			s.label.ExpiresOn = date
		}
	}
}

// kinOf returns the other batches of a batch's delivery.
func (w *world) kinOf(id allocation.ID) []query.Batch {
	return where(w.batches(), func(b query.Batch) bool {
		return b.ID != id && w.records[b.ID].delivery == w.records[id].delivery
	})
}

// noteCorrectionOfKin is for another batch of the delivery that was corrected.
func (w *world) noteCorrectionOfKin(b query.Batch, label allocation.Label, scope string, reached bool) {
	rec := w.records[b.ID]
	// Without a scope the other batches are all empty, and fefo may take them along or not.
	takenAlong := scope == "" && !sameLabel(b.Label(), rec.label())
	switch {
	case scope != allocation.ScopeDelivery && !takenAlong:
		return
	case reached:
		w.relabelWithShipments(b.ID, label)
	case label.ExpiresOn.Before(rec.label().ExpiresOn):
		w.bringDateForward(b.ID, label.ExpiresOn)
	default:
		w.saw("a correction stopped at a closed warehouse")
	}
}
