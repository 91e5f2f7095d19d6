package packs

import "github.com/fefo/fefo/allocation"

// holdTransfer leaves the rest to pick, amend and endHold.
func (w *world) holdTransfer() {
	b, found := oneWhere(w, w.batches(), hasStock)
	if !found {
		return
	}
	request := allocation.TransferRequest{
		From: b.Warehouse, To: otherThan(w, w.warehouses, b.Warehouse), Mode: allocation.HoldToPick,
		Lines: []allocation.TransferLine{{Item: itemOf(w.between(2, 5))}}, AllowPartial: w.oneIn(2),
	}
	w.logf("hold %s in %s for %s", request.Lines[0].Quantity, request.From, request.To)
	result, err := w.store.Dispatch(w.t.Context(), w.call(clerk), request)
	if !w.accepted(err) {
		return
	}
	transfer := replyOf(w, result)
	w.logf("  transfer %s, order %s", transfer.ID, transfer.AllocationID)
	w.holds = append(w.holds,
		&hold{id: transfer.AllocationID, transfer: transfer.ID, trolley: map[allocation.ID][]choice{}})
}

// shipPicked makes a shipment of each batch of a transfer's order that has just been confirmed.
func (w *world) shipPicked(h *hold, order *allocation.Allocation) {
	w.logOrder(order)
	w.judgeSoldBatches(order)
	w.pickedTransfers = append(w.pickedTransfers, order.ID)
	for _, pick := range order.Picks() {
		s := &shipment{
			id: h.transfer, source: pick.BatchID, label: w.records[pick.BatchID].label(), to: order.Transfer.To,
			units: units(pick.Quantity),
		}
		for _, c := range where(w.packsFor(h, pick), choice.isOnTrolley) {
			w.judgeScan(c.pack, c.scan)
			if c.scan.ExpiresOn.Before(s.label.ExpiresOn) { // the picker's scan has told fefo so
				s.label.ExpiresOn = c.scan.ExpiresOn
			}
			c.pack.warehouse, c.pack.place = "", keptBack // until tidyShelves finds that it may sell
			s.packs = append(s.packs, c.pack)
		}
		w.shipments = append(w.shipments, s)
		w.sawIf(pick.Picked.IsPositive(), "a picked transfer was dispatched")
	}
}
