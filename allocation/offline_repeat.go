package allocation

import (
	"cmp"
	"slices"

	"github.com/fefo/fefo/internal/fault"
)

// Attempt is what succeeded under the key that an offline sale replaces.
type Attempt struct {
	Order *Allocation // nil where it was not an order
}

// FirstSale returns the sale that an offline one repeats, if that went through. The attempt may be nil.
func (s *Stock) FirstSale(n *NewOrder, attempt *Attempt) (*Allocation, error) {
	hold := s.Order(n.AllocationID)
	switch {
	case hold != nil && hold.Warehouse != n.Warehouse:
		return nil, fault.BadField("allocation_id", "offline.other_warehouse",
			fault.Text("warehouse", hold.Warehouse), fault.Text("expected", n.Warehouse))
	case hold != nil && hold.IsTransfer():
		return nil, fault.BadField("allocation_id", "offline.hold_of_transfer")
	case hold != nil && hold.Status == Confirmed:
		return hold, nil
	case hold != nil && !hold.SoldAs.IsZero() && s.Order(hold.SoldAs) != nil:
		return s.Order(hold.SoldAs), nil
	case hold != nil && !hold.SoldAs.IsZero():
		return s.Needs.UnlockedOrder.get(s, hold.SoldAs), s.stopIfLacking()
	case attempt == nil || attempt.Order != nil && hold != nil && attempt.Order.ID == hold.ID:
		return nil, nil
	case attempt.Order == nil || !attempt.Order.IsSold():
		return nil, fault.BadField("replaces_key", "offline.key_of_no_sale")
	case hold != nil && hold.Status == Held:
		return nil, fault.BadField("replaces_key", "offline.key_of_other_sale")
	}
	return attempt.Order, nil
}

// compareWith answers with the sale that had gone through. It books nothing more, but lists where the two differ.
func (sale *offlineSale) compareWith(first *Allocation) *Allocation {
	differences := first.Differences(sale.lines(sale.s))
	hold := sale.s.Order(sale.AllocationID)
	isOfHold := hold != nil && cmp.Or(hold.SoldAs, hold.ID) == first.ID
	if len(differences) == 0 && !isOfHold {
		return first
	}
	first = first.Clone()
	first.Discrepancies = sale.s.discrepanciesOf(first)
	for _, d := range differences {
		if !slices.ContainsFunc(first.Discrepancies, d.Repeats) {
			d.SoldAt = sale.soldAt
			first.Discrepancies = append(first.Discrepancies, sale.s.announceDiscrepancy(first, d))
		}
	}
	return first
}
