package inventory

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// MaxOfflineAge is how long ago an offline sale can have taken place. An earlier sold_at is taken for a clock that was reset.
const MaxOfflineAge = 90 * 24 * time.Hour

// offlineSale books a sale that has already happened. Stock never refuses it;
// where the books disagree, it lists a discrepancy.
type offlineSale struct {
	*newOrder
	t      *txn.Txn
	order  *txn.Order
	soldAt time.Time
	since  map[allocation.ID]allocation.Since // of the batches that were counted after the sale
}

func (n *newOrder) bookOffline(t *txn.Txn) ([]byte, error) {
	sale := &offlineSale{newOrder: n, t: t, soldAt: n.SoldAt}
	wrongClock := n.SoldAt.Before(t.Now.Add(-MaxOfflineAge))
	if wrongClock {
		sale.soldAt = t.Now
	}
	first, stored, err := n.firstAttempt(t)
	if err := cmp.Or(err, checkGoods(t, n.sites[0], n.goods)); err != nil {
		return nil, err
	}
	if first != nil {
		return sale.compareWith(first, stored)
	}
	if sale.since, err = t.LockCountedSince(sale.soldAt, shelfKeys(n.sites[0], n.goods)); err != nil {
		return nil, err
	}
	left, err := sale.open()
	if err != nil {
		return nil, err
	}
	if wrongClock {
		detail := fmt.Sprintf("The till gave the time %s, so the sale is booked as of its upload. Check the till's clock.", n.SoldAt.Format(time.RFC3339))
		if err := sale.note(allocation.Discrepancy{Kind: allocation.WrongClock, Quantity: n.goods[0].quantity, Detail: detail}, &sale.order.Lines[0]); err != nil {
			return nil, err
		}
	}
	if err := sale.take(left); err != nil {
		return nil, err
	}
	if err := sale.callForChecks(); err != nil {
		return nil, err
	}
	return saveSale(t, sale.order)
}

// open makes the order, and returns what of its lines has yet to be found a batch.
func (s *offlineSale) open() (left []goods, err error) {
	left = slices.Clone(s.goods)
	hold := s.t.Order(s.AllocationID)
	isOpen := hold != nil && hold.Status == allocation.Held
	if isOpen && s.sharesGoodsWith(hold) {
		return left, s.fulfil(hold.Edit(), left)
	}
	if s.order, err = s.newOrder.open(s.t, s.sites[:1]); err != nil {
		return nil, err
	}
	s.order.SoldAt = s.soldAt
	if isOpen {
		detail := fmt.Sprintf("The till named the hold %s, which has none of these goods. That hold is still open.", hold.ID)
		err = s.note(allocation.Discrepancy{Kind: allocation.NotAsHeld, Quantity: left[0].quantity, Detail: detail}, &s.order.Lines[0])
	}
	return left, err
}

func (s *offlineSale) cause(line *allocation.Line) txn.Cause {
	return txn.Cause{Kind: allocation.SaleEntry, Reference: s.order.ID, Scanned: line.Lot != "", Reason: allocation.OfflineReason, SoldAt: s.soldAt}
}

func (s *offlineSale) note(d allocation.Discrepancy, line *allocation.Line) (err error) {
	d.SKU, d.Lot, d.ExpiresOn, d.SoldAt = line.SKU, line.Lot, line.PackExpiresOn, s.soldAt
	d, err = storeDiscrepancy(s.t, s.order.Allocation, d)
	s.order.Discrepancies = append(s.order.Discrepancies, d)
	return err
}

// take plans on the books as they stood at the sale. Stock that came in later is the last resort.
func (s *offlineSale) take(left []goods) error {
	need := &need{goods: left, minShelfLifeDays: s.MinShelfLifeDays, at: s.soldAt, asScanned: true}
	cameLater := func(b *allocation.Batch) bool { return b.ReceivedAt.After(s.soldAt) }
	for _, need.avoid = range []func(*allocation.Batch) bool{cameLater, nil} {
		if err := s.takeSellable(need); err != nil {
			return err
		}
	}
	for i := range left {
		if err := s.force(&s.order.Lines[i], need.want(s.t, s.sites[0], &left[i], left[i].quantity)); err != nil {
			return err
		}
	}
	return nil
}

// takeSellable leaves in the need's goods what it could not take.
func (s *offlineSale) takeSellable(need *need) error {
	if len(s.since) > 0 {
		need.regained = map[allocation.ID]amount{}
		for id, since := range s.since {
			need.regained[id] = since.Regained()
		}
	}
	plan, err := need.planAt(s.t, s.sites[:1])
	if err != nil {
		return err
	}
	for i, fill := range plan.fills {
		g := &need.goods[i]
		g.quantity = fill.Short
		wrong := allocation.DiscrepancyKind(g.packObstacle(need.want(s.t, s.sites[0], g, amount{})))
		for _, draw := range fill.Draws {
			b := s.t.Batch(draw.Batch.ID)
			if err := s.sell(&s.order.Lines[i], b, b.Outflow(allocation.SellableBucket, draw.Quantity), wrong); err != nil {
				return err
			}
		}
	}
	return nil
}

// sell books an outflow, and what was wrong with it, if anything.
func (s *offlineSale) sell(line *allocation.Line, b *txn.Batch, outflow allocation.Change, wrong allocation.DiscrepancyKind) error {
	units, unitCost := outflow.Quantity.Neg(), b.UnitCost
	since, counted := s.since[b.ID]
	if counted {
		// The count has found these units gone already, so it is the count that the sale explains.
		explained := b.Explained(units)
		s.t.Book(b, explained, txn.Cause{Kind: allocation.Count, Reference: s.order.ID, Reason: "sold offline before the count"})
		outflow, b.UnitCost = explained.Neg(), unitCost
		since.CountedChange = since.CountedChange.Add(units)
		s.since[b.ID] = since
		if err := s.note(allocation.Discrepancy{Kind: allocation.Counted, BatchID: b.ID, Quantity: units}, line); err != nil {
			return err
		}
	}
	err := displacingHolds(s.t, b, outflow, func() { s.t.Book(b, outflow, s.cause(line)) })
	line.Add(&b.Batch, units, outflow.Cost.Neg())
	if err != nil || wrong == "" {
		return err
	}
	return s.note(allocation.Discrepancy{Kind: wrong, BatchID: b.ID, Quantity: units}, line)
}

// force takes what the planner could not. A scanned lot did leave, whatever its state, and the trace must say so.
func (s *offlineSale) force(line *allocation.Line, w txn.Want) error {
	left := w.Quantity
	for _, found := range slices.Clone(w.Shelf.Lot(line.Lot)) {
		units := left.Min(found.Quantity.Add(s.since[found.ID].Regained()))
		if line.Lot == "" || found.Deleted || units.IsZero() {
			continue
		}
		b := s.t.Batch(found.ID)
		if err := s.sell(line, b, b.Loss(units), cmp.Or(allocation.DiscrepancyKind(w.Terms.Obstacle(found)), allocation.NotSellable)); err != nil {
			return err
		}
		left = left.Sub(units)
	}
	if left.IsZero() {
		return nil
	}
	return s.note(allocation.Discrepancy{Kind: allocation.Shortfall, Quantity: left}, line)
}

// callForChecks is for recalled packs that the books did not have. Where one was on the shelf, there may be more.
func (s *offlineSale) callForChecks() error {
	for _, d := range s.order.Discrepancies {
		if d.Kind != allocation.Shortfall {
			continue
		}
		shelf := s.t.Shelf(s.sites[0], d.SKU)
		for _, net := range shelf.Recalls {
			if !net.Covers(s.Warehouse) || !net.CatchesPack(allocation.Label{Lot: d.Lot, ExpiresOn: d.ExpiresOn}) {
				continue
			}
			recall, err := readRecall(s.t, net.ID)
			if err != nil {
				return err
			}
			if recall.LastCheckIn(s.Warehouse).Before(s.soldAt) {
				s.t.SetAwaitsCheck(shelf, net.ID, true)
			}
		}
	}
	return nil
}
