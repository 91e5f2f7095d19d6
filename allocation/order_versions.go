package allocation

import (
	"time"

	"github.com/fefo/fefo/internal/fault"
)

// Shelves returns every shelf that the order draws on or may top up from.
func (a *Allocation) Shelves() []ShelfKey {
	keys := make([]ShelfKey, 0, len(a.WarehouseIDs)*len(a.Lines))
	for _, warehouse := range a.WarehouseIDs {
		for i := range a.Lines {
			keys = append(keys, ShelfKey{warehouse, a.Lines[i].SKU})
		}
		for _, owed := range a.PutBacks { // its line may have been removed
			keys = append(keys, ShelfKey{warehouse, owed.SKU})
		}
	}
	return keys
}

// editOrder returns a copy of a locked order as it is at present. What time did to a hold stands, even if the
// request is then refused.
func (s *Stock) editOrder(id ID, topsUp bool) (*Allocation, error) {
	return s.editOrderOn(s.Order(id).Shelves(), id, topsUp)
}

// editOrderOn is editOrder for the lines on some of its shelves.
func (s *Stock) editOrderOn(shelves []ShelfKey, id ID, topsUp bool) (*Allocation, error) {
	s.LockShelves(shelves...) // the order may have gained one since the transaction chose its locks
	if err := s.stopIfLacking(); err != nil {
		return nil, err
	}
	s.updateHold(s.Order(id), topsUp)
	s.letStand()
	order := s.Order(id).Clone()
	if order.Status == Confirmed {
		order.Discrepancies = s.discrepanciesOf(order)
	}
	return order, s.stopIfLacking()
}

// editHold is editOrder for a request that needs an open hold.
func (s *Stock) editHold(id ID, topsUp bool) (*Allocation, error) {
	order, err := s.editOrder(id, topsUp)
	if err != nil {
		return nil, err
	}
	return order, requireHeld(order)
}

func requireHeld(order *Allocation) error {
	switch order.Status {
	case Held:
		return nil
	case Confirmed:
		if order.IsTransfer() {
			return fault.InvalidState.Because("hold.dispatched")
		}
		return fault.InvalidState.Because("hold.sold")
	case Expired:
		return fault.InvalidState.Because("hold.lapsed")
	}
	return fault.InvalidState.Because("hold.released")
}

// saveOrder makes an edited order the next version, and announces it. One that is for a transfer is not announced:
// consumers would take it for a sale, and the transfer has events of its own.
func (s *Stock) saveOrder(order *Allocation, event EventType) *Allocation {
	s.saveOrderQuietly(order)
	if !order.IsTransfer() {
		s.Announce(event, order.ID.Warehouse, order)
	}
	return order
}

// saveOrderQuietly is for a rule that announces the version in its own way.
func (s *Stock) saveOrderQuietly(order *Allocation) {
	order.Total()
	if was := s.Order(order.ID); was != nil && was.Picking && order.Status == Held && !order.TakesTheSameAs(was) {
		order.ListChanged = true
	}
	order.Version, order.ReviewAt = order.Version+1, reviewTime(s, order)
	s.putOrder(order)
}

// reviewTime is when time alone will next change a hold: at its deadline, or when one of its batches stops selling.
func reviewTime(s *Stock, order *Allocation) (first time.Time) {
	if order.Status != Held {
		return first
	}
	consider := func(at time.Time) {
		if !at.IsZero() && (first.IsZero() || at.Before(first)) {
			first = at
		}
	}
	consider(order.ExpiresAt)
	for line, p := range order.Picks() {
		shelf := s.Shelf(p.BatchID.Warehouse, line.SKU)
		if shelf == nil {
			// this transaction does not know the pick's terms; the last one to set the time did
			consider(order.ReviewAt)
			continue
		}
		terms := shelf.TermsFor(s.Now, order.ShelfLifeOf(line))
		for _, label := range append(line.Labels(p), Label{ExpiresOn: p.ExpiresOn}) {
			if !label.ExpiresOn.IsZero() {
				consider(terms.LastSaleDay(label.ExpiresOn).AddDays(1).Start(shelf.Warehouse.Zone))
			}
		}
	}
	return first
}
