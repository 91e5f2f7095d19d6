package inventory

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/txn"
)

func (s *offlineSale) sharesGoodsWith(hold *txn.Order) bool {
	return slices.ContainsFunc(hold.Lines, func(line allocation.Line) bool {
		return slices.ContainsFunc(s.goods, func(g goods) bool { return g.sku == line.SKU })
	})
}

// heldUnits is units that a hold had, from which its offline sale may have been made.
type heldUnits struct {
	batch    allocation.ID
	sku      string
	quantity amount
}

// fulfil makes a hold the sale. The till says what left; the hold says from which batches, and the rest of it is freed.
func (s *offlineSale) fulfil(hold *txn.Order, left []goods) error {
	held, sources := hold.Clone(), s.likelySources(hold)
	for _, p := range held.Picks() {
		unlock(s.t, hold, p, p.Quantity, "sold offline")
	}
	s.order = hold
	hold.Status, hold.ExpiresAt, hold.SoldAt, hold.Shortages, hold.Lines = allocation.Confirmed, time.Time{}, s.soldAt, nil, s.lines()
	hold.AddSite(s.sites[0], s.Warehouse)
	s.t.QueueBatches(txn.Column(sources, func(u heldUnits) allocation.ID { return u.batch })...)
	if err := s.t.Send(); err != nil {
		return err
	}
	for i := range allocation.NamedFirst(len(left), func(i int) bool { return left[i].lot != "" }) {
		for j := range sources {
			if err := s.sellFrom(&sources[j], &hold.Lines[i], &left[i]); err != nil {
				return err
			}
		}
	}
	return s.noteChangesFrom(held)
}

// likelySources lists first what is on the trolley, even if it has left the order since.
func (s *offlineSale) likelySources(hold *txn.Order) (sources []heldUnits) {
	for line, p := range hold.Picks() {
		sources = append(sources, heldUnits{p.BatchID, line.SKU, p.Picked})
	}
	for _, owed := range hold.PutBacks {
		sources = append(sources, heldUnits{owed.BatchID, owed.SKU, owed.Quantity})
	}
	counted := map[string]bool{} // a count may have moved the hold, so the books of the sale's time decide instead
	for id := range s.since {
		counted[s.t.Batch(id).SKU] = true
	}
	for line, p := range hold.Picks() {
		if !counted[line.SKU] {
			sources = append(sources, heldUnits{p.BatchID, line.SKU, p.Unpicked()})
		}
	}
	return sources
}

func (s *offlineSale) sellFrom(source *heldUnits, line *allocation.Line, g *goods) error {
	b := s.t.Batch(source.batch)
	if source.sku != g.sku || g.lot != "" && !b.HasLot(g.lot) {
		return nil
	}
	units := g.quantity.Min(source.quantity).Min(b.Quantity.Add(s.since[b.ID].Regained()))
	if units.IsZero() {
		return nil
	}
	g.quantity, source.quantity = g.quantity.Sub(units), source.quantity.Sub(units)
	s.order.PutBack(b.ID, units)
	terms := b.Shelf.Terms(s.soldAt, s.order.MinShelfLifeDays)
	wrong := allocation.DiscrepancyKind(cmp.Or(terms.Obstacle(&b.Batch), b.Shelf.PackObstacle(terms, g.label())))
	if b.Sellable.Add(s.since[b.ID].Regained()).Less(units) {
		return s.sell(line, b, b.Loss(units), cmp.Or(wrong, allocation.NotSellable))
	}
	return s.sell(line, b, b.Outflow(allocation.SellableBucket, units), wrong)
}

// noteChangesFrom lists each product of which more or less left than the hold was for.
func (s *offlineSale) noteChangesFrom(held *allocation.Allocation) error {
	ordered, sold := map[string]amount{}, map[string]amount{}
	for _, line := range held.Lines {
		ordered[line.SKU] = ordered[line.SKU].Add(line.Allocated).Add(line.Short)
	}
	for _, line := range s.order.Lines {
		sold[line.SKU] = sold[line.SKU].Add(line.Requested)
	}
	skus := slices.AppendSeq(slices.Collect(maps.Keys(ordered)), maps.Keys(sold))
	slices.Sort(skus)
	for _, sku := range slices.Compact(skus) {
		if ordered[sku].Equal(sold[sku]) {
			continue
		}
		d := allocation.Discrepancy{
			Kind: allocation.NotAsHeld, Quantity: sold[sku].Max(ordered[sku]).Sub(sold[sku].Min(ordered[sku])),
			Detail: fmt.Sprintf("The hold was for %s, and the till sold %s.", ordered[sku], sold[sku]),
		}
		if err := s.note(d, &allocation.Line{SKU: sku}); err != nil {
			return err
		}
	}
	return nil
}
