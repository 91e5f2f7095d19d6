package packs

import (
	"slices"

	"github.com/fefo/fefo/allocation"
)

func (w *world) receive() {
	printed := slices.Repeat([]allocation.Label{w.supplierLot()}, w.between(6, 14))
	typed := printed[0]
	if w.oneIn(2) {
		typed = w.mistype(typed)
	}
	if w.oneIn(8) {
		other := w.supplierLot() // at the bottom of the pallet, where nobody looks
		printed = append(printed, other, other)
	}
	line := allocation.ReceiptLine{Item: itemOf(len(printed)), ExpiresOn: typed.ExpiresOn, Location: oneOf(w, bins)}
	line.Lot = typed.Lot
	request := allocation.ReceiptRequest{Warehouse: oneOf(w, w.warehouses), Lines: []allocation.ReceiptLine{line}}
	w.logf("receive %d, really %v", len(printed), slices.Compact(slices.Clone(printed)))
	result, err := w.store.Receive(w.t.Context(), w.call(clerk), request)
	w.must(err)
	b := &replyOf(w, result).Batches[0]
	w.shelve(b, w.addRecord(b, &delivery{}, typed), printed)
	w.sawIf(b.Obstacle == allocation.IsRecalled, "a delivery came in under a recall")
}

// shelve puts away the new packs of a new batch.
func (w *world) shelve(b *allocation.Batch, rec *record, printed []allocation.Label) {
	for _, label := range printed {
		p := &pack{number: len(w.packs), printed: label, delivery: rec.delivery}
		p.putAway(b)
		if b.Obstacle != allocation.NoObstacle {
			p.place = keptBack
		}
		w.packs = append(w.packs, p)
	}
}
