package allocation

import (
	"cmp"
	"slices"
	"time"
)

// TakeBack books a return against the sale's picks, latest first, and returns the picks that it reverses, at the cost
// that the sale took. Only the picks that suit the pack count. Excess is what the sale cannot cover.
func (a *Allocation) TakeBack(
	sku string, quantity Amount, pack *Serial, suits func(*Pick) bool,
) (picks []Pick, excess Amount) {
	for _, like := range likenesses(*pack) {
		for i := range slices.Backward(a.Lines) {
			line := &a.Lines[i]
			for j := len(line.Picks) - 1; j >= 0 && line.SKU == sku && quantity.IsPositive(); j-- {
				p := &line.Picks[j]
				if back := quantity.Min(line.roomFor(p, *pack, like)); back.IsPositive() && suits(p) {
					picks, quantity = append(picks, p.takeBack(back)), quantity.Sub(back)
					a.returnScanned(line, p, back, pack)
				}
			}
		}
	}
	return picks, quantity
}

func (p *Pick) takeBack(units Amount) Pick {
	cost := p.Cost.Sub(p.ReturnedCost).Share(units, p.Quantity.Sub(p.Returned))
	p.Returned, p.ReturnedCost = p.Returned.Add(units), p.ReturnedCost.Add(cost)
	return Pick{
		BatchID: p.BatchID, Warehouse: p.Warehouse, Lot: p.Lot, ExpiresOn: p.ExpiresOn, Location: p.Location,
		Quantity: units, Cost: cost, ScannedLot: p.ScannedLot,
	}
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
