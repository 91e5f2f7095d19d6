package allocation

import (
	"cmp"
	"slices"
	"time"
)

// TakeBack books a return against the sale's picks, latest first, and returns
// the picks that it reverses, at the cost that the sale took. Only the picks
// that suit the pack count. Excess is what the sale cannot cover.
func (a *Allocation) TakeBack(sku string, quantity Amount, suits func(*Pick) bool) (picks []Pick, excess Amount) {
	for _, line := range slices.Backward(a.Lines) {
		if line.SKU != sku {
			continue
		}
		for i := range slices.Backward(line.Picks) {
			p := &line.Picks[i]
			kept := p.Quantity.Sub(p.Returned)
			back := quantity.Min(kept)
			if back.IsZero() || !suits(p) {
				continue
			}
			cost := p.Cost.Sub(p.ReturnedCost).Share(back, kept)
			p.Returned, p.ReturnedCost, quantity = p.Returned.Add(back), p.ReturnedCost.Add(cost), quantity.Sub(back)
			picks = append(picks, Pick{
				BatchID: p.BatchID, Warehouse: p.Warehouse, Lot: p.Lot, ExpiresOn: p.ExpiresOn, Location: p.Location,
				Quantity: back, Cost: cost,
			})
		}
	}
	return picks, quantity
}

// Assumed returns the units of a pick whose lot nobody read from the pack.
func (l *Line) Assumed(p *Pick) Amount {
	if l.Lot != "" {
		return Amount{}
	}
	return p.Quantity.Sub(p.Scanned).Max(Amount{})
}

// Unsell takes units that have not been returned out of a sold pick, and returns their cost.
func (p *Pick) Unsell(quantity Amount) (cost Amount) {
	cost = p.Cost.Sub(p.ReturnedCost).Share(quantity, p.Quantity.Sub(p.Returned))
	p.Quantity, p.Cost = p.Quantity.Sub(quantity), p.Cost.Sub(cost)
	p.Picked = p.Picked.Min(p.Quantity)
	return cost
}

// SaleTime is when the goods left, as far as the order knows.
func (a *Allocation) SaleTime() time.Time { return cmp.Or(a.SoldAt, a.ConfirmedAt, a.CreatedAt) }
