package packs

import (
	"slices"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
)

// hold is an open order, and the packs that have been taken off the shelf for it.
type hold struct {
	id      allocation.ID
	bagged  []choice                   // a pack that was scanned to make the hold
	trolley map[allocation.ID][]choice // by the batch for which they were picked
	// transfer is zero for a customer's order.
	transfer allocation.ID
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

// amend gives a hold another total.
func (w *world) amend() {
	h, found := oneWhere(w, w.holds, func(h *hold) bool { return len(h.bagged) == 0 })
	if !found {
		return
	}
	was, total := w.reload(h).Lines[0].Requested, amountOf(w.between(1, 3))
	w.logf("amend order %s from %s to %s", h.id, was, total)
	request := allocation.AmendRequest{Lines: []allocation.AmendLine{{SKU: sku, Quantity: &total}}}
	amender := picker
	amender.Roles = []access.Role{access.Picker, access.Warehouse} // the second, to add to a transfer
	result, err := w.store.Amend(w.t.Context(), w.call(amender), h.id, request)
	if !w.accepted(err) {
		return
	}
	order := replyOf(w, result)
	w.logOrder(&order)
	w.judgeSoldBatches(&order)
	if len(order.Lines) != 1 || !order.Lines[0].Requested.Equal(total) || total.Less(order.Lines[0].Allocated) {
		w.failf("order %s was amended to %s, and has %+v", h.id, total, order.Lines)
	}
	w.sawIf(was.Less(total), "an amendment held more")
	w.sawIf(len(order.PutBacks) > 0, "an amendment left packs to put back")
	w.reload(h)
}

// binOf returns the packs that a picker finds where the list says. A transfer is picked by the case, as in takeOut.
func (w *world) binOf(h *hold, pick *allocation.Pick) []*pack {
	return where(w.shelf(pick.Warehouse), func(p *pack) bool {
		isOfBatch := p.batch == pick.BatchID && p.delivery == w.records[pick.BatchID].delivery
		return strings.EqualFold(p.bin, pick.Location) && (h.transfer.IsZero() || isOfBatch)
	})
}

func (w *world) pickOne(h *hold, pick *allocation.Pick, scans bool) {
	there := w.binOf(h, pick)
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
	w.must(w.release(h))
	w.reload(h)
	w.unload(h.bagged)
}

func (w *world) release(h *hold) (err error) {
	if h.transfer.IsZero() {
		_, err = w.store.Release(w.t.Context(), w.call(cashier), h.id, allocation.ReleaseRequest{})
		return err
	}
	w.saw("a held transfer was cancelled")
	_, err = w.store.CancelTransfer(w.t.Context(), w.call(clerk), h.transfer, allocation.SettleRequest{})
	return err
}

func (w *world) confirm(h *hold) bool {
	w.logf("confirm order %s", h.id)
	result, err := w.store.Confirm(w.t.Context(), w.call(picker), h.id, allocation.ConfirmRequest{AllowPartial: true})
	if !w.accepted(err) {
		return false
	}
	order, basket := replyOf(w, result), h.bagged
	if !h.transfer.IsZero() {
		w.shipPicked(h, &order)
		return true
	}
	for _, pick := range order.Picks() {
		basket = append(basket, w.packsFor(h, pick)...)
		w.sawIf(pick.Picked.IsPositive(), "a picked hold was confirmed")
	}
	w.logf("  with %v", basket)
	w.handOver(&order, where(basket, choice.isOnTrolley))
	return true
}

// packsFor is for a confirmed order. What nobody picked is fetched now.
func (w *world) packsFor(h *hold, pick *allocation.Pick) []choice {
	packs := h.trolley[pick.BatchID]
	for _, p := range someOf(w, w.binOf(h, pick), max(0, units(pick.Unpicked())-len(h.bagged))) {
		p.place = onTrolley
		packs = append(packs, choice{pack: p})
	}
	return packs
}

// isOnTrolley is false once a shelf check has taken the pack away.
func (c choice) isOnTrolley() bool { return c.pack.place == onTrolley }
