package packs

import (
	"fmt"
	"slices"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/query"
)

// sale is the packs that one customer really got.
type sale struct {
	order     allocation.ID // zero until an offline till has uploaded it
	uploaded  time.Time     // zero for a sale that was not made offline
	warehouse string
	packs     []soldPack
	kept      []*pack // those that have not come back
}

type soldPack struct {
	asSold pack
	scan   allocation.Label
}

func (s soldPack) String() string { return fmt.Sprintf("%s scanned as %s", &s.asSold, s.scan) }

// choice is a pack on its way out, and what was scanned from it.
type choice struct {
	pack *pack
	scan allocation.Label
}

func (c choice) isScanned() bool { return c.scan != allocation.Label{} }

func (c choice) String() string {
	if c.isScanned() {
		return c.pack.String() + " " + barcodeOf(c.scan)
	}
	return c.pack.String()
}

// shop is a customer's basket: one pack with a barcode that tells something, or a few without.
func (w *world) shop() (basket []choice, line allocation.Item) {
	first, found := w.anyShelvedPack()
	if !found {
		return nil, line
	}
	if w.oneIn(3) {
		scan := w.scan(first)
		return []choice{{first, scan}}, allocation.Item{Barcode: barcodeOf(scan)}
	}
	for _, p := range someOf(w, w.shelf(first.warehouse), w.between(1, 2)) {
		basket = append(basket, choice{pack: p})
	}
	return basket, itemOf(len(basket))
}

func (w *world) sell() { w.ringUp(w.shop()) }

// sellInBulk sells, unscanned, as many packs as the books have of the first lot, whichever come to hand. The next
// customer's pack is scanned, and is of that lot if any is left.
func (w *world) sellInBulk() {
	onSale := where(w.batchesIn(oneOf(w, w.warehouses)), func(b query.Batch) bool { return b.Available.IsPositive() })
	if len(onSale) < 2 {
		return
	}
	first := slices.MinFunc(onSale, func(a, b query.Batch) int { return a.ExpiresOn.Compare(b.ExpiresOn) })
	wanted := 0
	for _, b := range where(onSale, func(b query.Batch) bool { return sameLot(b.Lot, first.Lot) }) {
		wanted += units(b.Available)
	}
	taken := someOf(w, w.shelf(first.Warehouse), wanted)
	basket := allocation.Map(taken, func(p *pack) choice { return choice{pack: p} })
	w.ringUp(basket, itemOf(len(basket)))
	p, found := oneWhere(w, w.shelf(first.Warehouse), func(p *pack) bool { return sameLot(p.printed.Lot, first.Lot) })
	if found {
		w.ringUp([]choice{{p, p.printed}}, allocation.Item{Barcode: barcodeOf(p.printed)})
	}
}

func (w *world) ringUp(basket []choice, line allocation.Item) {
	if len(basket) == 0 {
		return
	}
	request := allocation.OrderRequest{Warehouse: basket[0].pack.warehouse, Lines: []allocation.Item{line}}
	w.logf("sell in %s: %v", request.Warehouse, basket)
	result, err := w.store.Allocate(w.t.Context(), w.call(cashier), request)
	if !w.accepted(err) {
		w.sawIf(basket[0].isScanned() && w.isBad(basket[0].pack), "the scan of a bad pack was refused")
		return
	}
	w.handOver(new(replyOf(w, result)), basket)
	w.sawIf(basket[0].isScanned(), "a scanned sale")
}

// handOver gives the customer the packs of an order that fefo has just sold, but for those that a notice names.
func (w *world) handOver(order *allocation.Allocation, basket []choice) {
	w.logOrder(order)
	w.judgeSoldBatches(order)
	for _, pick := range order.Picks() {
		w.sawIf(pick.ScannedLot != "", "a batch stood in for a scanned lot")
	}
	s := &sale{order: order.ID, warehouse: order.Warehouse}
	for _, c := range basket {
		w.judgeScan(c.pack, c.scan)
		if w.isNamedIn(order.Notices, c.pack) {
			w.saw("a notice stopped a recalled pack")
			w.logf("  a notice stops %s", c.pack)
			c.pack.place = quarantined
			continue
		}
		w.judgeLeaving(c.pack)
		s.give(c)
	}
	w.sales = append(w.sales, s)
}

func (w *world) isNamedIn(notices []allocation.Notice, p *pack) bool {
	return slices.ContainsFunc(w.recalls, func(r *recall) bool {
		return r.names(p.printed) && slices.ContainsFunc(notices, func(n allocation.Notice) bool {
			// Of a repacked pack, the cashier knows only what the notice says.
			isOwn := n.RepackedFrom == "" && r.selects(p.printed)
			return n.RecallID == r.id && (isOwn || allocation.NewMatcher(n.Selection).Judge(p.printed).IsMatch())
		})
	})
}

func (s *sale) give(c choice) {
	s.packs = append(s.packs, soldPack{*c.pack, c.scan})
	s.kept = append(s.kept, c.pack)
	c.pack.warehouse = ""
}

// sellOffline lets any pack leave, since nothing can warn the till. The trace must still find it.
func (w *world) sellOffline() {
	basket, line := w.shop()
	if len(basket) == 0 {
		return
	}
	s := &sale{warehouse: basket[0].pack.warehouse}
	w.logf("sell offline in %s: %v", s.warehouse, basket)
	for _, c := range basket {
		s.give(c)
	}
	w.sales = append(w.sales, s)
	request := allocation.OrderRequest{
		Warehouse: s.warehouse, Lines: []allocation.Item{line}, Mode: allocation.Offline, SoldAt: w.now(),
	}
	step := w.steps
	w.paperwork = append(w.paperwork, func() {
		w.logf("upload the sale of step %d", step)
		result, err := w.store.Allocate(w.t.Context(), w.call(cashier), request)
		w.must(err)
		order := replyOf(w, result)
		s.order, s.uploaded = order.ID, w.now()
		w.logOrder(&order)
		if basket[0].scan.Lot != "" {
			w.excuseFrozenLoss(order.Lines[0].Picks)
		}
		w.sawIf(len(order.Discrepancies) > 0, "an offline sale disagreed with the books")
	})
}

func (w *world) logOrder(order *allocation.Allocation) {
	var picks []string
	for _, pick := range order.Picks() {
		picks = append(picks, fmt.Sprintf("%s of %s", pick.Quantity, pick.BatchID))
	}
	w.logf("  order %s is %s: %v", order.ID, order.Status, picks)
}
