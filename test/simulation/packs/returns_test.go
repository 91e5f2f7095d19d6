package packs

import (
	"slices"

	"github.com/fefo/fefo/allocation"
)

func (w *world) takeReturn() {
	s, found := oneWhere(w, w.sales, func(s *sale) bool { return !s.order.IsZero() && len(s.kept) > 0 })
	if !found {
		return
	}
	p := oneOf(w, s.kept)
	line := w.returnLine(p)
	request := allocation.ReturnRequest{Lines: []allocation.Item{line}, Restock: !w.oneIn(4)}
	w.logf("return %s of order %s as %q, restock %t", p, s.order, line.Lot+line.Barcode, request.Restock)
	sold, err := w.reader.Allocation(w.t.Context(), cashier, s.order)
	w.must(err)
	result, err := w.store.Return(w.t.Context(), w.call(cashier), s.order, request)
	if !w.accepted(err) {
		return
	}
	reply := replyOf(w, result)
	picks := reply.Lines[0].Picks
	b := w.batch(picks[0].BatchID)
	w.logf("  back in %s, restocked %t %v", b.ID, reply.Restocked, reply.Warnings)
	wasSold := slices.ContainsFunc(sold.Lines[0].Picks, func(was allocation.Pick) bool { return was.BatchID == b.ID })
	w.sawIf(!wasSold, "a return was rebooked to the pack's lot")
	w.sawIf(len(reply.Warnings) > 0 && w.isBad(p), "a bad pack came back with a warning")
	if line.Lot != "" || line.Barcode != "" {
		w.excuseFrozenLoss(picks) // a sale that is rebooked may have been of a frozen unit
	}
	if !reply.Restocked {
		w.records[b.ID].frozen++
	}
	s.kept = slices.DeleteFunc(s.kept, func(other *pack) bool { return other == p })
	p.putAway(&b.Batch)
	p.place = quarantined
	if reply.Restocked && len(reply.Warnings) == 0 {
		w.restock(p)
	}
}

func (w *world) restock(p *pack) {
	for _, r := range w.recalls {
		if w.isKnownBad(p, r) {
			w.failf("pack %s went back on the shelf with no warning of recall %s", p, r.id)
		}
	}
	p.place = onShelf
	w.saw("a return went back on the shelf")
}

// returnLine is what the clerk enters: the pack's lot, its whole barcode, or only the product.
func (w *world) returnLine(p *pack) allocation.Item {
	byLot := itemOf(1)
	byLot.Lot = p.printed.Lot
	return oneOf(w, []allocation.Item{byLot, {Barcode: barcodeOf(p.printed)}, itemOf(1)})
}
