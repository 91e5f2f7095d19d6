package inventory

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// bookOffline books a sale that has already happened. Stock never refuses it;
// where the books disagree, it lists a discrepancy.
func (n *newOrder) bookOffline(t *txn.Txn) ([]byte, error) {
	home := n.sites[:1]
	if first := t.Recorded(txn.Key{Scope: home[0], Text: n.ReplacesKey}); first != nil && !first.Refused {
		return n.replacedSale(first.Reply)
	}
	if err := checkGoods(t, home[0], n.goods); err != nil {
		return nil, err
	}
	need := &need{goods: n.goods, minShelfLifeDays: n.MinShelfLifeDays, at: n.SoldAt, asScanned: true}
	plan, err := need.planAt(t, home)
	if err != nil {
		return nil, err
	}
	order, err := n.open(t, home)
	if err != nil {
		return nil, err
	}
	for i, fill := range plan.fills {
		for _, draw := range fill.Draws {
			sell(t, order, &order.Lines[i], t.Batch(draw.Batch.ID), draw.Quantity)
		}
	}
	for i, fill := range plan.fills {
		if err := forceSale(t, order, &order.Lines[i], need.want(t, home[0], &n.goods[i], fill.Short), &n.goods[i]); err != nil {
			return nil, err
		}
	}
	return saveSale(t, order)
}

// replacedSale is the reply when the attempt that timed out had gone through.
func (n *newOrder) replacedSale(reply []byte) ([]byte, error) {
	var first allocation.Allocation
	if json.Unmarshal(reply, &first) != nil || first.Status != allocation.Confirmed || len(first.Lines) == 0 {
		return nil, fault.Invalid("replaces_key", "was used for something other than a sale")
	}
	if err := n.actor.Require(access.Sell, first.Sites()...); err != nil {
		return nil, err
	}
	return reply, nil
}

// forceSale takes what the planner could not. A scanned lot did leave, whatever its state, and the trace must say so.
func forceSale(t *txn.Txn, order *txn.Order, line *allocation.Line, w txn.Want, g *goods) error {
	left := w.Quantity
	note := func(kind allocation.DiscrepancyKind, batch allocation.ID, quantity amount) error {
		return noteDiscrepancy(t, order, allocation.Discrepancy{Kind: kind, SKU: line.SKU, Lot: line.Lot, ExpiresOn: line.PackExpiresOn, BatchID: batch, Quantity: quantity})
	}
	if pack, sold := g.packObstacle(w), line.Requested.Sub(left); pack != allocation.NoObstacle && sold.IsPositive() {
		if err := note(allocation.DiscrepancyKind(pack), line.Picks[0].BatchID, sold); err != nil {
			return err
		}
	}
	for _, found := range slices.Clone(w.Shelf.Batches()) {
		quantity := left.Min(found.Quantity)
		if line.Lot == "" || !found.HasLot(line.Lot) || quantity.IsZero() {
			continue
		}
		b := t.Batch(found.ID)
		loss := b.Loss(quantity)
		err := displacingHolds(t, b, loss, func() { bookSale(t, order, line, b, loss) })
		if err := cmp.Or(err, note(cmp.Or(allocation.DiscrepancyKind(w.Terms.Obstacle(found)), allocation.NotSellable), b.ID, quantity)); err != nil {
			return err
		}
		left = left.Sub(quantity)
	}
	if left.IsZero() {
		return nil
	}
	return note(allocation.Shortfall, allocation.ID{}, left)
}
