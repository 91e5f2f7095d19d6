package allocation

import "slices"

// TakeBack books a return against the sale's picks, latest first, and returns
// the picks that it reverses, at the cost that the sale took. With a lot, only
// that lot's picks count. Excess is what the sale cannot cover.
func (a *Allocation) TakeBack(sku, lot string, quantity Amount) (picks []Pick, excess Amount) {
	for _, line := range slices.Backward(a.Lines) {
		if line.SKU != sku {
			continue
		}
		for i := range slices.Backward(line.Picks) {
			p := &line.Picks[i]
			kept := p.Quantity.Sub(p.Returned)
			back := quantity.Min(kept)
			if back.IsZero() || lot != "" && !SameLot(p.Lot, lot) {
				continue
			}
			cost := p.Cost.Sub(p.ReturnedCost).Share(back, kept)
			p.Returned, p.ReturnedCost, quantity = p.Returned.Add(back), p.ReturnedCost.Add(cost), quantity.Sub(back)
			picks = append(picks, Pick{BatchID: p.BatchID, Warehouse: p.Warehouse, Lot: p.Lot, ExpiresOn: p.ExpiresOn, Location: p.Location, Quantity: back, Cost: cost})
		}
	}
	return picks, quantity
}
