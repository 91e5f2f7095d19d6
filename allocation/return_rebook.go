package allocation

import (
	"slices"
	"time"

	"github.com/fefo/fefo/internal/fault"
)

// rebook moves up to so many units of a sale to the lot that the customer turns out to have.
// Only units whose lot was assumed can move, and only to a lot that their warehouse has had.
func rebook(s *Stock, order *Allocation, pack *returnedPack, quantity Amount) {
	for i := range slices.Backward(order.Lines) {
		line := &order.Lines[i]
		for j := range slices.Backward(line.Picks) {
			p := &line.Picks[j]
			units := quantity.Min(line.Assumed(p)).Min(p.Quantity.Sub(p.Returned))
			if line.SKU != pack.SKU || units.IsZero() {
				continue
			}
			actual := batchOfPack(s, s.Batch(p.BatchID).Shelf, pack.label(), order.SaleTime())
			if actual == nil {
				continue
			}
			pack.wasSetAside = pack.wasSetAside || actual.reachesSetAside(units)
			rebookPick(s, order, line, p, actual, units)
			quantity = quantity.Sub(units)
		}
	}
}

// reachesSetAside reports whether so many units of the batch must include some that are frozen or damaged.
func (b *Batch) reachesSetAside(units Amount) bool {
	loose := b.Sellable.Add(b.Locked).Add(b.Missing)
	return loose.Less(units) && loose.Less(b.Quantity)
}

// batchOfPack returns the batch of the lot from which the pack most likely came, or nil.
func batchOfPack(s *Stock, shelf *Shelf, pack Label, soldAt time.Time) *Batch {
	s.LockEveryBatch(shelf.Key)
	// Another request of the group may have loaded a voided batch.
	candidates := without(shelf.Lot(pack.Lot), func(b *Batch) bool { return b.Deleted })
	if len(candidates) == 0 {
		return nil
	}
	unlikelihood := func(b *Batch) (score int) {
		for _, against := range []bool{
			pack.Contradicts(b.Label()), b.ReceivedAt.After(soldAt), b.Status != Recalled, b.Quantity.IsZero(),
		} {
			score *= 2
			if against {
				score++
			}
		}
		return score
	}
	return slices.MinFunc(candidates, func(a, b *Batch) int { return unlikelihood(a) - unlikelihood(b) })
}

// rebookPick gives the units back to the batch that was assumed, and sells those of the real one.
// Where a count or other sales have made up for the mistake since, the batch's quantity stays as it is.
// So do both in a warehouse that is closed to the actor, whose staff are asked to count them.
func rebookPick(s *Stock, order *Allocation, line *Line, p *Pick, actual *Batch, units Amount) {
	assumed, soldAt := s.Batch(p.BatchID), order.SaleTime()
	assumedIsCounted, actualIsCounted := s.Since(assumed, soldAt, 0).Counted, s.Since(actual, soldAt, 0).Counted
	if !s.Actor.Reaches(actual.Warehouse) && (!assumedIsCounted || !actualIsCounted) {
		assumedIsCounted, actualIsCounted = true, true
		s.announceDiscrepancy(nil, Discrepancy{
			Warehouse: actual.Warehouse, Kind: Mislabelled, SKU: actual.SKU, Lot: actual.Lot, BatchID: actual.ID,
			Quantity: units, SoldAt: s.Now,
		}.withDetail(fault.Say("detail.returned_elsewhere", fault.ID("order", order.ID), fault.Quote("lot", p.Lot))))
	}
	cause := Cause{Kind: RebookEntry, Reference: order.ID}.WithReason(
		fault.Say("reason.customers_lot", fault.Text("lot", actual.Lot)))
	s.book(assumed, Inflow(SellableBucket, units, p.Unsell(units)), cause)
	cause.Kind = MixUpEntry
	actualIsRight := actualIsCounted || actual.Quantity.Less(units)
	if assumedIsCounted || actualIsRight && !actualIsCounted {
		s.book(assumed, assumed.Outflow(SellableBucket, units), cause)
	} else if assumed.Status == Recalled {
		putBackOnShelf(s, assumed) // they never left, so they are somewhere
	}
	var loss Change
	if actualIsRight {
		s.book(actual, Inflow(SellableBucket, units, units.Mul(actual.UnitCost)), cause)
		loss = actual.Outflow(SellableBucket, units)
	} else {
		loss = actual.Loss(units)
	}
	s.displacingHolds(actual, loss, func() {
		s.book(actual, loss, Cause{
			Kind: SaleEntry, Reference: order.ID, Scanned: true, SoldAt: soldAt,
		}.WithReason(fault.Say("reason.rebooked")))
		sold := line.Add(actual, units, loss.Cost.Neg())
		sold.Scanned = sold.Scanned.Add(units)
	})
}
