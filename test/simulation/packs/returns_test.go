package packs

import (
	"cmp"
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/query"
)

func (w *world) takeReturn() {
	s, found := oneWhere(w, w.sales, func(s *sale) bool { return !s.order.IsZero() && len(s.kept) > 0 })
	if !found {
		return
	}
	p := oneOf(w, s.kept)
	sold, err := w.reader.Allocation(w.t.Context(), cashier, s.order)
	w.must(err)
	line := w.returnLine(p)
	request := allocation.ReturnRequest{Lines: []allocation.Item{line}, Restock: !w.oneIn(4)}
	if w.oneIn(2) && !w.travelsUnknown(p, line, sold.Lines[0].Picks) {
		request.Warehouse = oneOf(w, w.warehouses)
	}
	w.logf("return %s of order %s to %q as %q, restock %t",
		p, s.order, request.Warehouse, line.Lot+line.Barcode, request.Restock)
	result, err := w.store.Return(w.t.Context(), w.call(cashier), s.order, request)
	if !w.accepted(err) {
		return
	}
	reply := replyOf(w, result)
	b := w.batch(reply.Lines[0].Picks[0].BatchID)
	w.logf("  back in %s, restocked %t %v", b.ID, reply.Restocked, reply.Warnings)
	from := b.ID
	if b.Warehouse != cmp.Or(request.Warehouse, s.warehouse) {
		w.failf("pack %s was booked into %s", p, b.Warehouse)
	} else if b.Warehouse != s.warehouse {
		from = w.movedFrom(s.warehouse, s.order)
		w.addSplitRecord(&b.Batch, w.records[from], w.records[from].label())
		w.saw("a pack came back to another warehouse")
	}
	wasSold := slices.ContainsFunc(sold.Lines[0].Picks, func(was allocation.Pick) bool { return was.BatchID == from })
	w.sawIf(!wasSold, "a return was rebooked to the pack's lot")
	w.sawIf(len(reply.Warnings) > 0 && w.isBad(p), "a bad pack came back with a warning")
	if line.Lot != "" || line.Barcode != "" { // a sale that is rebooked may have been of a frozen unit
		w.excuseFrozenLoss([]allocation.Pick{{BatchID: from, Quantity: amountOf(1)}})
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

// movedFrom returns the batch through which an order's return has just passed on its way elsewhere.
func (w *world) movedFrom(warehouse string, order allocation.ID) allocation.ID {
	filter := query.LedgerFilter{Warehouse: warehouse, NewestFirst: true, Paging: query.Paging{Limit: query.MaxLimit}}
	entries, err := w.reader.Ledger(w.t.Context(), admin, filter)
	w.must(err)
	for _, e := range entries.Items {
		if e.Kind == allocation.MoveEntry && e.Reference == order {
			return e.BatchID
		}
	}
	w.failf("the ledger of %s does not show where the return of order %s went", warehouse, order)
	return allocation.ID{}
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
