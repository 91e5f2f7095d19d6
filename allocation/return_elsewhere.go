package allocation

import (
	"slices"

	"github.com/fefo/fefo/internal/fault"
)

// lockElsewhere asks for what it takes to make batches in a warehouse that did not fill all of the order.
func (r NewReturn) lockElsewhere(s *Stock, order *Allocation) {
	if r.To == 0 || slices.Equal(order.WarehouseIDs, []WarehouseID{r.To}) {
		return
	}
	for _, item := range r.Items {
		if order.hasSKU(item.SKU) {
			s.lockProducts(ForIntake, item.SKU)
			s.lockShelvesToFill(ShelfKey{r.To, item.SKU})
		}
	}
}

// passThrough books returned units into a batch that they do not stay in, and out of it again by another kind of entry.
// So the sale is reversed where it was made. It returns the cause under which they go on.
func passThrough(s *Stock, b *Batch, p *Pick, cause Cause, onward EntryKind) Cause {
	unitCost, back := b.UnitCost, Inflow(SellableBucket, p.Quantity, p.Cost)
	s.book(b, back, cause)
	cause.Kind = onward
	s.book(b, back.Neg(), cause)
	b.UnitCost = unitCost
	return cause
}

// returnElsewhere makes a batch on another warehouse's shelf, with the labels and recalls of the one that was sold.
func returnElsewhere(s *Stock, shelf *Shelf, sold *Batch, p *Pick, back Change, cause Cause) *Batch {
	where := fault.Say("reason.returned_in", fault.Text("warehouse", shelf.Warehouse.Code))
	if cause.Reason != "" {
		where = fault.Say("reason.returned_in_because",
			fault.Text("reason", cause.Reason), fault.Text("warehouse", shelf.Warehouse.Code))
	}
	b := s.BringIn(shelf, sold.Offshoot(""), back, passThrough(s, sold, p, cause.WithReason(where), MoveEntry))
	callForChecks(s, b)
	s.announceBatch(BatchMoved, b)
	return b
}

func (a *Allocation) hasSeveralLotsOf(sku string) bool {
	var lots []string
	for line, p := range a.Picks() {
		if line.SKU == sku {
			lots = append(lots, p.PackLot())
		}
	}
	return slices.ContainsFunc(lots, func(lot string) bool { return !SameLot(lot, lots[0]) })
}
