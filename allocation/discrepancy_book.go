package allocation

import (
	"slices"

	"github.com/fefo/fefo/internal/fault"
)

// addDiscrepancy gives it an id. One that is about a batch alone has no order, and names its warehouse itself.
func (s *Stock) addDiscrepancy(order *Allocation, d Discrepancy) Discrepancy {
	home := d.BatchID.Warehouse
	if order != nil {
		home, d.AllocationID, d.Warehouse = order.ID.Warehouse, order.ID, order.Warehouse
	}
	if d.BatchID.Warehouse != home {
		d.BatchID = ID{} // it is of a fallback, which the row cannot name
	}
	d.ID = s.NewID(home)
	s.write(d)
	return d
}

// announceDiscrepancy is addDiscrepancy for one that no event of an order tells of.
func (s *Stock) announceDiscrepancy(order *Allocation, d Discrepancy) Discrepancy {
	d = s.addDiscrepancy(order, d)
	s.Announce(DiscrepancyOpened, d.ID.Warehouse, new(d))
	return d
}

// discrepanciesOf returns an order's as they are now. Its own list is as of its latest version.
func (s *Stock) discrepanciesOf(order *Allocation) []Discrepancy {
	all := slices.Clone(s.Needs.OrderDiscrepancies.get(s, order.ID))
	for _, write := range s.Changes.Writes {
		if d, isDiscrepancy := write.(Discrepancy); isDiscrepancy && d.AllocationID == order.ID {
			all = append(all, d)
		}
	}
	return all
}

// ResolveDiscrepancy takes a discrepancy off the list, with what staff did about it. It changes no stock.
func (s *Stock) ResolveDiscrepancy(id ID, r ReasonRequest) (*Discrepancy, error) {
	stored := s.Needs.Discrepancies.get(s, id)
	switch {
	case stored == nil:
		return nil, NoDiscrepancy(id)
	case stored.ResolvedBy != "":
		return nil, fault.InvalidState.Because("discrepancy.resolved_already", fault.Text("actor", stored.ResolvedBy))
	}
	d := *stored
	d.ResolvedAt, d.ResolvedBy, d.Resolution = s.Now, s.Actor.Name, r.Reason
	s.write(d)
	s.Announce(DiscrepancyResolved, id.Warehouse, &d)
	return &d, nil
}
