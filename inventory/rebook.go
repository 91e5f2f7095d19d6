package inventory

import (
	"slices"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// rebook moves up to so many units of a sale to the lot that the customer turns out to have.
// Only units whose lot was assumed can move, and only to a lot that their warehouse has had.
func rebook(t *txn.Txn, order *txn.Order, pack *goods, quantity amount) error {
	for i := range slices.Backward(order.Lines) {
		line := &order.Lines[i]
		for j := range slices.Backward(line.Picks) {
			p := &line.Picks[j]
			units := quantity.Min(line.Assumed(p)).Min(p.Quantity.Sub(p.Returned))
			if line.SKU != pack.sku || units.IsZero() {
				continue
			}
			actual, err := batchOfPack(t, t.Batch(p.BatchID).Shelf, pack.label(), order.SaleTime())
			if err != nil {
				return err
			}
			if actual == nil {
				continue
			}
			blocked := actual.Frozen.Sub(actual.Missing).Add(actual.Damaged)
			pack.wasSetAside = pack.wasSetAside || actual.IsWhollySetAside()
			if err := rebookPick(t, order, line, p, actual, units); err != nil {
				return err
			}
			pack.wasSetAside = pack.wasSetAside || actual.Frozen.Sub(actual.Missing).Add(actual.Damaged).Less(blocked)
			quantity = quantity.Sub(units)
		}
	}
	return nil
}

// batchOfPack returns the batch of the lot from which the pack most likely came, or nil.
func batchOfPack(t *txn.Txn, shelf *txn.Shelf, pack allocation.Label, soldAt time.Time) (*txn.Batch, error) {
	t.QueueEvery(shelf)
	if err := t.Send(); err != nil || len(shelf.Lot(pack.Lot)) == 0 {
		return nil, err
	}
	unlikelihood := func(b *allocation.Batch) (score int) {
		for _, against := range []bool{pack.Contradicts(b.Label()), b.ReceivedAt.After(soldAt), b.Status != allocation.Recalled, b.Quantity.IsZero()} {
			if score *= 2; against {
				score++
			}
		}
		return score
	}
	likeliest := slices.MinFunc(shelf.Lot(pack.Lot), func(a, b *allocation.Batch) int { return unlikelihood(a) - unlikelihood(b) })
	return t.Batch(likeliest.ID), nil
}

// rebookPick gives the units back to the batch that was assumed, and sells those of the real one.
// Where a count or other sales have made up for the mistake since, the batch's quantity stays as it is.
func rebookPick(t *txn.Txn, order *txn.Order, line *allocation.Line, p *allocation.Pick, actual *txn.Batch, units amount) error {
	assumed := t.Batch(p.BatchID)
	since, err := t.Since(order.SaleTime(), []txn.Lookback{{Batch: &assumed.Batch}, {Batch: &actual.Batch}})
	if err != nil {
		return err
	}
	cause := txn.Cause{Kind: allocation.RebookEntry, Reference: order.ID, Reason: "the customer had lot " + actual.Lot}
	t.Book(assumed, allocation.Inflow(allocation.SellableBucket, units, p.Unsell(units)), cause)
	cause.Kind = allocation.MixUpEntry
	actualIsRight := since[actual.ID].Counted || actual.Quantity.Less(units)
	if since[assumed.ID].Counted || actualIsRight && !since[actual.ID].Counted {
		t.Book(assumed, assumed.Outflow(allocation.SellableBucket, units), cause)
	} else if assumed.Status == allocation.Recalled {
		putBackOnShelf(t, assumed) // they never left, so they are somewhere
	}
	if actualIsRight {
		t.Book(actual, allocation.Inflow(allocation.SellableBucket, units, units.Mul(actual.UnitCost)), cause)
	}
	loss := actual.Loss(units)
	if actualIsRight {
		loss = actual.Outflow(allocation.SellableBucket, units)
	}
	return displacingHolds(t, actual, loss, func() {
		t.Book(actual, loss, txn.Cause{Kind: allocation.SaleEntry, Reference: order.ID, Reason: "rebooked at a return", Scanned: true, SoldAt: order.SaleTime()})
		sold := line.Add(&actual.Batch, units, loss.Cost.Neg())
		sold.Scanned = sold.Scanned.Add(units)
	})
}
