package packs

import (
	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/query"
)

func (w *world) adjust(b query.Batch, request allocation.Adjustment, quantity int) bool {
	w.logf("%s %d of %s %s", request.Kind, quantity, b.ID, request.From)
	request.Quantity, request.Reason = new(amountOf(quantity)), "as found"
	_, err := w.store.Adjust(w.t.Context(), w.call(clerk), b.ID, request)
	return w.accepted(err)
}

// allOrSome returns from 1 to most, and often most.
func (w *world) allOrSome(most int) int { return oneOf(w, []int{most, w.between(1, most)}) }

func (w *world) freeze() {
	b, found := oneWhere(w, w.batches(), func(b query.Batch) bool { return b.Sellable.IsPositive() })
	if !found {
		return
	}
	quantity := w.allOrSome(units(b.Sellable.Add(b.Locked)))
	if w.adjust(b, allocation.Adjustment{Kind: allocation.Freeze}, quantity) {
		w.quarantinePacks(b, quantity)
	}
}

func (w *world) quarantinePacks(b query.Batch, quantity int) {
	w.records[b.ID].frozen += quantity
	putAll(someOf(w, w.packsOf(b, onShelf, keptBack), quantity), quarantined)
}

func (w *world) unfreeze() {
	b, found := oneWhere(w, w.batches(), func(b query.Batch) bool { return frozenUnits(b) > 0 })
	if !found {
		return
	}
	quantity := w.allOrSome(frozenUnits(b))
	if w.adjust(b, allocation.Adjustment{Kind: allocation.Unfreeze}, quantity) {
		w.releasePacks(b, quantity)
	}
}

// releasePacks has staff read each pack before it leaves quarantine.
func (w *world) releasePacks(b query.Batch, quantity int) {
	w.records[b.ID].frozen -= quantity
	good := where(w.packsOf(b, quarantined), func(p *pack) bool { return !w.isBad(p) })
	putAll(someOf(w, good, quantity), keptBack)
}

func (w *world) dispose() {
	goods, found := oneWhere(w, w.portions(), func(g portion) bool { return g.bucket != allocation.SellableBucket })
	if !found {
		return
	}
	quantity := w.allOrSome(goods.units)
	if !w.adjust(goods.batch, allocation.Adjustment{Kind: allocation.Dispose, From: goods.bucket}, quantity) {
		return
	}
	w.destroyPacks(goods, quantity)
	w.saw("stock was disposed of")
}

func (w *world) destroyPacks(goods portion, quantity int) {
	for _, p := range w.takeOut(goods, quantity) {
		p.warehouse = ""
	}
}
