package query

import (
	"cmp"

	"github.com/fefo/fefo/allocation"
)

// Lack is what an order lost of a product and could not replace, with the state of the stock that is left.
type Lack struct {
	SKU      string
	Quantity allocation.Amount
	Blocked  allocation.Blocked // without the order's own units; Frozen is without Missing
	Missing  allocation.Amount  // not found on the shelf, and not yet counted
}

// explainLosses looks at the present stock of the products that the order is short of, or must put back.
func (s *PickSheet) explainLosses(v *view, order *allocation.Allocation) error {
	s.Lacks, s.Obstacles = lacksOf(order), map[allocation.ID]allocation.Obstacle{}
	skus := append(mapped(s.Lacks, func(l Lack) string { return l.SKU }),
		mapped(s.PutBacks, func(p allocation.PutBack) string { return p.SKU })...)
	if len(skus) == 0 {
		return nil
	}
	w := new(where).and("b.stocked AND b.sku = ANY(?)", skus).
		within("b.warehouse_id", v.among(v.reach(), order.Warehouses()))
	batches, err := v.batches(w, everyRow, "b.id", expiryPosition)
	ownUnits := map[allocation.ID]allocation.Amount{}
	for batch, units := range order.HeldUnits() {
		ownUnits[batch] = ownUnits[batch].Add(units)
	}
	lives := map[string]allocation.ShelfLife{}
	for i := range order.Lines {
		lives[order.Lines[i].SKU] = order.ShelfLifeOf(&order.Lines[i])
	}
	stock := map[string][]*allocation.Batch{}
	for _, b := range itemsOf(batches) {
		terms := v.terms(b.ID.Warehouse, 0)
		terms.ShelfLife = lives[b.SKU]
		b.Obstacle = cmp.Or(b.Obstacle, terms.Obstacle(&b.Batch))
		b.Locked = b.Locked.Sub(ownUnits[b.ID])
		s.Obstacles[b.ID], stock[b.SKU] = b.Obstacle, append(stock[b.SKU], &b.Batch)
	}
	for i := range s.Lacks {
		s.Lacks[i].count(stock[s.Lacks[i].SKU])
	}
	return err
}

// lacksOf lists each product once, in the order of the lines.
func lacksOf(order *allocation.Allocation) (lacks []Lack) {
	short := map[string]allocation.Amount{}
	for _, line := range order.Lines {
		short[line.SKU] = short[line.SKU].Add(line.Short)
	}
	for _, line := range order.Lines {
		if order.Status == allocation.Held && short[line.SKU].IsPositive() {
			lacks = append(lacks, Lack{SKU: line.SKU, Quantity: short[line.SKU]})
			delete(short, line.SKU)
		}
	}
	return lacks
}

func (l *Lack) count(batches []*allocation.Batch) {
	var tally allocation.Tally
	for _, b := range batches {
		tally.AddAs(b, b.Obstacle)
		l.Missing = l.Missing.Add(b.Missing)
	}
	l.Blocked = tally.Blocked
	l.Blocked.Frozen = l.Blocked.Frozen.Sub(l.Missing)
}
