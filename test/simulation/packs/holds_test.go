package packs

import (
	"slices"
	"strings"

	"github.com/fefo/fefo/allocation"
)

// hold is an open order, and the packs that have been taken off the shelf for it.
type hold struct {
	id      allocation.ID
	bagged  []choice                   // a pack that was scanned to make the hold
	trolley map[allocation.ID][]choice // by the batch for which they were picked
}

func (w *world) hold() {
	basket, line := w.shop()
	if len(basket) == 0 {
		return
	}
	request := allocation.OrderRequest{
		Warehouse: basket[0].pack.warehouse, Lines: []allocation.Item{line}, Mode: allocation.Hold, HoldSeconds: new(0),
	}
	w.logf("hold %d in %s %s", len(basket), request.Warehouse, line.Barcode)
	result, err := w.store.Allocate(w.t.Context(), w.call(cashier), request)
	if !w.accepted(err) {
		return
	}
	order := replyOf(w, result)
	w.logOrder(&order)
	h := &hold{id: order.ID, trolley: map[allocation.ID][]choice{}}
	if basket[0].isScanned() {
		h.bagged, basket[0].pack.place = basket, onTrolley
	}
	w.holds = append(w.holds, h)
}

// reload reads the order, and puts back what fefo has taken out of it.
func (w *world) reload(h *hold) *allocation.Allocation {
	order, err := w.reader.Allocation(w.t.Context(), picker, h.id)
	w.must(err)
	for _, owed := range order.PutBacks {
		w.logf("put back %s of %s from order %s", owed.Quantity, owed.BatchID, h.id)
		request := allocation.PickRequest{BatchID: owed.BatchID, Quantity: owed.Quantity}
		_, err := w.store.PutBack(w.t.Context(), w.call(picker), h.id, request)
		w.must(err)
		picked := h.trolley[owed.BatchID]
		w.unload(picked[:units(owed.Quantity)])
		h.trolley[owed.BatchID] = picked[units(owed.Quantity):]
		w.saw("picked packs were put back")
	}
	return &order
}

// unload leaves it to tidyShelves whether the packs may go on the shelf.
func (w *world) unload(packs []choice) {
	for _, c := range packs {
		if c.pack.place == onTrolley {
			c.pack.place = keptBack
		}
	}
}

func (w *world) pick() {
	h, found := oneWhere(w, w.holds, func(h *hold) bool { return len(h.bagged) == 0 })
	if !found {
		return
	}
	scans := w.oneIn(2)
	for _, pick := range w.reload(h).Picks() {
		for range units(pick.Unpicked()) {
			w.pickOne(h, pick, scans)
		}
	}
}

// binOf returns the packs that a picker finds where the list says.
func (w *world) binOf(pick *allocation.Pick) []*pack {
	return where(w.shelf(pick.Warehouse), func(p *pack) bool { return strings.EqualFold(p.bin, pick.Location) })
}

func (w *world) pickOne(h *hold, pick *allocation.Pick, scans bool) {
	there := w.binOf(pick)
	if len(there) == 0 {
		w.logf("short pick of %s for order %s", pick.BatchID, h.id)
		request := allocation.ShortPickRequest{BatchID: pick.BatchID, Quantity: amountOf(1)}
		_, err := w.store.ShortPick(w.t.Context(), w.call(picker), h.id, request)
		w.accepted(err)
		return
	}
	c := choice{pack: oneOf(w, there)}
	request := allocation.PickRequest{BatchID: pick.BatchID, Quantity: amountOf(1)}
	if scans {
		c.scan = w.scan(c.pack)
		request.Barcode = barcodeOf(c.scan)
	}
	w.logf("pick %s as %s for order %s", c, pick.BatchID, h.id)
	_, err := w.store.Pick(w.t.Context(), w.call(picker), h.id, request)
	if w.accepted(err) {
		c.pack.place = onTrolley
		h.trolley[pick.BatchID] = append(h.trolley[pick.BatchID], c)
	}
}

// endHold confirms a hold, or else releases it.
func (w *world) endHold() {
	if len(w.holds) == 0 {
		return
	}
	h := oneOf(w, w.holds)
	w.holds = slices.DeleteFunc(w.holds, func(other *hold) bool { return other == h })
	w.reload(h)
	if !w.oneIn(6) && w.confirm(h) {
		return
	}
	w.logf("release order %s", h.id)
	_, err := w.store.Release(w.t.Context(), w.call(cashier), h.id, allocation.ReleaseRequest{})
	w.must(err)
	w.reload(h)
	w.unload(h.bagged)
}

func (w *world) confirm(h *hold) bool {
	w.logf("confirm order %s", h.id)
	result, err := w.store.Confirm(w.t.Context(), w.call(picker), h.id, allocation.ConfirmRequest{AllowPartial: true})
	if !w.accepted(err) {
		return false
	}
	order, basket := replyOf(w, result), h.bagged
	for _, pick := range order.Picks() {
		basket = append(basket, h.trolley[pick.BatchID]...)
		w.sawIf(pick.Picked.IsPositive(), "a picked hold was confirmed")
		// What nobody picked is fetched now.
		for _, p := range someOf(w, w.binOf(pick), max(0, units(pick.Unpicked())-len(h.bagged))) {
			p.place = onTrolley
			basket = append(basket, choice{pack: p})
		}
	}
	w.logf("  with %v", basket)
	w.handOver(&order, where(basket, func(c choice) bool { return c.pack.place == onTrolley }))
	return true
}
