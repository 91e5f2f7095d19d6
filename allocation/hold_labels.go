package allocation

import (
	"cmp"
	"slices"
)

// A recall finds most holds by their batches. One whose packs were scanned with another lot or date must be found by
// those labels.

// OtherLabels returns what was read from the packs of a pick, where that contradicts its batch.
func (l *Line) OtherLabels(p *Pick) []Label {
	return contradicting(l.Labels(p), Label{p.Lot, p.ExpiresOn})
}

// OtherLabels is that of a Line.
func (p PutBack) OtherLabels() []Label {
	return contradicting(Label{Lot: p.ScannedLot}.andDated(p.PackDates), Label{p.Lot, p.ExpiresOn})
}

func contradicting(packs []Label, books Label) []Label {
	return slices.DeleteFunc(packs, func(pack Label) bool { return !pack.Contradicts(books) })
}

// holdsByLabel returns the open holds that have such packs of a product, on shelves that are locked.
func (s *Stock) holdsByLabel(sku string) (holds []ID) {
	s.Needs.HoldsByLabel.get(s, sku)
	for _, order := range s.orders {
		for line, p := range order.Picks() {
			if order.Status == Held && line.SKU == sku && len(line.OtherLabels(p)) > 0 {
				holds = append(holds, order.ID)
			}
		}
	}
	return holds
}

// repairHoldsUnder repairs holds, oldest first, under a recall that the shelves do not list yet. It returns those that
// it has changed.
func (s *Stock) repairHoldsUnder(net Net, holds []ID) (changed []*Allocation) {
	for shelf := range s.Shelves() {
		listed := shelf.Recalls
		shelf.Recalls = append(slices.Clip(listed), net.For(shelf.Key.SKU))
		defer func() { shelf.Recalls = listed }()
	}
	slices.SortFunc(holds, func(a, b ID) int { return cmp.Compare(a.Number, b.Number) })
	for _, id := range slices.Compact(holds) {
		if order := s.Order(id).Clone(); dropUnsuitable(s, order) {
			repair(s, order, true)
			changed = append(changed, order)
		}
	}
	return changed
}
