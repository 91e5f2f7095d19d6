package allocation

import (
	"cmp"
	"slices"
	"time"

	"github.com/fefo/fefo/internal/fault"
)

// offlineSale books a sale that has already happened. Stock never refuses it;
// where the books disagree, it lists a discrepancy.
type offlineSale struct {
	*NewOrder
	s      *Stock
	order  *Allocation
	hold   *Allocation // the next version of the one that it fulfils; the order itself, if that was still open
	soldAt time.Time
	since  map[ID]Since // of the batches that were counted after the sale
}

// SellOffline books an offline sale. The shelves of its Forecasts must be locked, and so must the order that it names.
// First is the sale that it repeats, if any: see FirstSale. Where that is the reply as it stands, it is returned.
func (s *Stock) SellOffline(n *NewOrder, first *Allocation) (*Allocation, error) {
	sale := &offlineSale{NewOrder: n, s: s, soldAt: n.SoldAt}
	wrongClock := n.SoldAt.Before(s.Began.Add(-MaxOfflineAge))
	if wrongClock {
		sale.soldAt = s.Began
	}
	if err := s.measureAll(n.Warehouses[0], n.Items); err != nil {
		return nil, err
	}
	if first != nil {
		return sale.compareWith(first), nil
	}
	if hold := s.Order(n.AllocationID); hold != nil {
		sale.NewOrder = new(*n)
		sale.Items = hold.withItsScans(n.Items)
	}
	if err := sale.lockCounted(); err != nil {
		return nil, err
	}
	left, err := sale.open()
	if err != nil {
		return nil, err
	}
	if wrongClock {
		detail := fault.Say("detail.clock", fault.Text("time", n.SoldAt.Format(time.RFC3339)))
		sale.note(Discrepancy{Kind: WrongClock, Quantity: n.Items[0].Quantity}.withDetail(detail), &sale.order.Lines[0])
	}
	if err := sale.take(left); err != nil {
		return nil, err
	}
	for _, spent := range s.spentSerials(sale.order.Lines) {
		sale.note(Discrepancy{Kind: SoldTwice, Serial: spent.Number, Quantity: spent.Quantity}, spent.line)
	}
	for i := range sale.order.Lines {
		sale.order.Lines[i].fitSerials() // what no batch gave cannot be returned, and so could never be freed
	}
	sale.callForChecks()
	return s.saveSale(sale.order), nil
}

// lockCounted locks the batches that were counted after the sale, and the rest of their shelves' stock.
func (sale *offlineSale) lockCounted() error {
	s := sale.s
	var counted []ID
	for _, key := range shelvesOf(sale.Warehouses[0], sale.Items) {
		if ids := s.Needs.CountedSince.get(s, ShelfTime{key, sale.soldAt}); len(ids) > 0 {
			counted = append(counted, ids...)
			s.lockStocked(s.shelves[key])
		}
	}
	s.lockBatches(counted...)
	if s.lacking || len(counted) == 0 {
		return s.stopIfLacking()
	}
	sale.since = map[ID]Since{}
	for _, id := range counted {
		sale.since[id] = s.Since(s.Batch(id), sale.soldAt, 0)
	}
	for _, e := range s.Changes.Entries { // those of earlier requests, which the ledger lacks as yet
		if since, isCounted := sale.since[e.Batch.ID]; isCounted && e.Kind == Count {
			since.CountedChange = since.CountedChange.Add(e.Quantity)
			sale.since[e.Batch.ID] = since
		}
	}
	return s.stopIfLacking()
}

// open makes the order, and returns what of its lines has yet to be found a batch.
func (sale *offlineSale) open() (left []IdentifiedItem, err error) {
	left = slices.Clone(sale.Items)
	hold := sale.s.Order(sale.AllocationID)
	isOpen := hold != nil && hold.Status == Held
	isHeld := func(item IdentifiedItem) bool { return hold.hasSKU(item.SKU) }
	isOfHold := hold != nil && slices.ContainsFunc(left, isHeld)
	if isOpen && isOfHold {
		return left, sale.fulfil(hold.Clone(), left)
	}
	sale.order = sale.NewOrder.open(sale.s, sale.lines(sale.s), sale.Warehouses[:1])
	sale.order.SoldAt = sale.soldAt
	if isOfHold {
		return left, sale.standFor(hold, left)
	}
	if isOpen {
		detail := fault.Say("detail.other_hold", fault.ID("order", hold.ID))
		sale.note(Discrepancy{Kind: NotAsHeld, Quantity: left[0].Quantity}.withDetail(detail), &sale.order.Lines[0])
	}
	return left, nil
}

func (sale *offlineSale) note(d Discrepancy, line *Line) {
	d.SKU, d.Lot, d.ExpiresOn, d.SoldAt = line.SKU, line.Lot, line.PackExpiresOn, sale.soldAt
	sale.order.Discrepancies = append(sale.order.Discrepancies, sale.s.addDiscrepancy(sale.order, d))
}

// take plans on the books as they stood at the sale. Stock that came in later is the last resort.
func (sale *offlineSale) take(left []IdentifiedItem) error {
	wanted := &sourcing{items: left, life: sale.shelfLife(), at: sale.soldAt, asScanned: true}
	cameLater := func(b *Batch) bool { return b.ReceivedAt.After(sale.soldAt) }
	for _, avoid := range []func(*Batch) bool{cameLater, nil} {
		wanted.avoid = avoid
		if avoid == nil { // only once, or the same unscanned units would be counted twice
			wanted.scannedIn = sale.Warehouses[0]
		}
		if err := sale.takeSellable(wanted); err != nil {
			return err
		}
	}
	for i := range left {
		sale.force(&sale.order.Lines[i], wanted.demand(sale.s, sale.Warehouses[0], &left[i], left[i].Quantity))
	}
	return nil
}

// takeSellable leaves in the wanted items what it could not take.
func (sale *offlineSale) takeSellable(wanted *sourcing) error {
	if len(sale.since) > 0 {
		wanted.regained = map[ID]Amount{}
		for id, since := range sale.since {
			wanted.regained[id] = since.Regained()
		}
	}
	found, err := wanted.planAt(sale.s, sale.Warehouses[:1])
	if err != nil {
		return err
	}
	for i, fill := range found.fills {
		item := &wanted.items[i]
		item.Quantity = fill.Short
		d := wanted.demand(sale.s, sale.Warehouses[0], item, Amount{})
		wrong := DiscrepancyKind(d.shelf.PackObstacle(d.Terms, item.label()))
		for _, draw := range fill.Draws {
			sale.sell(&sale.order.Lines[i], draw.Batch, draw.Batch.Outflow(SellableBucket, draw.Quantity), wrong)
		}
	}
	return nil
}

// sell books an outflow, and what was wrong with it, if anything.
func (sale *offlineSale) sell(line *Line, b *Batch, outflow Change, wrong DiscrepancyKind) {
	s, units, unitCost := sale.s, outflow.Quantity.Neg(), b.UnitCost
	if since, counted := sale.since[b.ID]; counted {
		// The count has found these units gone already, so it is the count that the sale explains.
		explained := b.Explained(units)
		cause := Cause{Kind: Count, Reference: sale.order.ID}
		s.book(b, explained, cause.WithReason(fault.Say("reason.sold_before_count")))
		outflow, b.UnitCost = explained.Neg(), unitCost
		since.CountedChange = since.CountedChange.Add(units)
		sale.since[b.ID] = since
		sale.note(Discrepancy{Kind: Counted, BatchID: b.ID, Quantity: units}, line)
	}
	cause := Cause{
		Kind: SaleEntry, Reference: sale.order.ID, Scanned: line.vouchesFor(b),
		SoldAt: sale.soldAt,
	}.WithReason(fault.Say("reason.sold_offline"))
	s.displacingHolds(b, outflow, func() { s.book(b, outflow, cause) })
	line.Add(b, units, outflow.Cost.Neg())
	if wrong != "" {
		sale.note(Discrepancy{Kind: wrong, BatchID: b.ID, Quantity: units}, line)
	}
}

// force takes what the planner could not. A scanned lot did leave, whatever its state, and the trace must say so.
func (sale *offlineSale) force(line *Line, d shelfDemand) {
	left := d.Quantity
	for _, b := range slices.Clone(d.shelf.Lot(line.Lot)) {
		units := left.Min(b.Quantity.Add(sale.since[b.ID].Regained()))
		if line.Lot == "" || b.Deleted || units.IsZero() {
			continue
		}
		sale.sell(line, b, b.Loss(units), cmp.Or(DiscrepancyKind(d.Terms.Obstacle(b)), NotSellable))
		left = left.Sub(units)
	}
	if left.IsPositive() {
		sale.note(Discrepancy{Kind: Shortfall, Quantity: left}, line)
	}
}

// callForChecks is for recalled packs that the books did not have. Where one was on the shelf, there may be more.
func (sale *offlineSale) callForChecks() {
	for _, d := range sale.order.Discrepancies {
		if d.Kind != Shortfall {
			continue
		}
		shelf := sale.s.Shelf(sale.Warehouses[0], d.SKU)
		for _, net := range shelf.Recalls {
			caught := net.Covers(sale.Warehouse) && net.CatchesPack(Label{d.Lot, d.ExpiresOn})
			if caught && sale.s.recall(net.ID).LastCheckIn(sale.Warehouse).Before(sale.soldAt) {
				sale.s.SetAwaitsCheck(shelf, net.ID, true)
			}
		}
	}
}
