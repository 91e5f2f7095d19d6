package packs

import (
	"slices"

	"github.com/fefo/fefo/allocation"
)

// shipment is what a transfer in transit has from one batch.
type shipment struct {
	id     allocation.ID
	source allocation.ID
	label  allocation.Label // as fefo has been told it
	to     string
	units  int
	frozen int
	packs  []*pack
	// stowaway is on the van, and not on the books.
	stowaway *pack
}

func (s *shipment) lines() []allocation.SettleLine {
	return []allocation.SettleLine{{Item: itemOf(s.units), BatchID: s.source}}
}

func (w *world) dispatch() {
	portions := w.portions()
	if len(portions) == 0 {
		return
	}
	goods := oneOf(w, portions)
	b, quantity := goods.batch, w.between(1, goods.units)
	request := allocation.TransferRequest{
		From: b.Warehouse, To: otherThan(w, w.warehouses, b.Warehouse),
		Lines: []allocation.TransferLine{{Item: itemOf(quantity), BatchID: b.ID, Bucket: goods.bucket}},
	}
	w.logf("send %d %s of %s to %s", quantity, goods.bucket, b.ID, request.To)
	result, err := w.store.Dispatch(w.t.Context(), w.call(clerk), request)
	if !w.accepted(err) {
		return
	}
	s := &shipment{
		id: replyOf(w, result).ID, source: b.ID, label: w.records[b.ID].label(), to: request.To, units: quantity,
		frozen: frozenPart(goods.bucket, quantity), packs: w.takeOut(goods, quantity),
	}
	for _, p := range s.packs {
		p.warehouse = ""
	}
	w.logf("  transfer %s", s.id)
	if w.oneIn(3) {
		w.stowAway(s, b.Warehouse)
	}
	w.shipments = append(w.shipments, s)
}

func (w *world) settleTransfer() {
	if len(w.shipments) == 0 {
		return
	}
	s := oneOf(w, w.shipments)
	w.shipments = slices.DeleteFunc(w.shipments, func(other *shipment) bool { return other == s })
	switch w.random.IntN(6) {
	case 0:
		w.logf("lose transfer %s", s.id)
		request := allocation.SettleRequest{Lines: s.lines(), Reason: "stolen"}
		_, err := w.store.LoseTransfer(w.t.Context(), w.call(clerk), s.id, request)
		w.must(err)
		w.saw("a transfer was lost")
	case 1:
		w.cancelTransfer(s)
	default:
		w.receiveTransfer(s)
	}
}

func (w *world) cancelTransfer(s *shipment) {
	w.logf("cancel transfer %s", s.id)
	_, err := w.store.CancelTransfer(w.t.Context(), w.call(clerk), s.id, allocation.SettleRequest{Lines: s.lines()})
	w.must(err)
	w.saw("a transfer was cancelled")
	if len(w.newBatches()) > 0 {
		w.unpack(s) // the batch that they left has another label by now
		return
	}
	source, rec := w.batch(s.source), w.records[s.source]
	if !sameLabel(s.label, rec.label()) {
		w.failf("units with %s went back into batch %s, which has %s", s.label, s.source, rec.label())
	}
	rec.frozen += s.frozen
	for _, p := range s.packs {
		p.putAway(&source.Batch)
	}
}

func (w *world) receiveTransfer(s *shipment) {
	w.logf("receive transfer %s", s.id)
	request := allocation.SettleRequest{Lines: s.lines(), Location: oneOf(w, bins)}
	if s.stowaway != nil {
		request.Lines, request.AllowSurplus = append(request.Lines, surplusLine(s.stowaway)), true
	}
	result, err := w.store.ReceiveTransfer(w.t.Context(), w.call(clerk), s.id, request)
	w.must(err)
	w.sawIf(w.newBatches()[0].Status == allocation.Recalled, "a transfer arrived under a recall")
	w.unpack(s)
	if s.stowaway != nil {
		w.unpackSurplus(s, replyOf(w, result))
	}
}

// unpack puts a shipment away under the batch that fefo has just made for it.
func (w *world) unpack(s *shipment) {
	arrived := w.newBatches()[0]
	w.addSplitRecord(&arrived.Batch, w.records[s.source], s.label).frozen = s.frozen
	for _, p := range s.packs {
		p.putAway(&arrived.Batch)
	}
}

// shipmentsFrom returns what has left a batch and is still in transit.
func (w *world) shipmentsFrom(batch allocation.ID) []*shipment {
	return where(w.shipments, func(s *shipment) bool { return s.source == batch })
}
