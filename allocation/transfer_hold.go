package allocation

import (
	"slices"

	"github.com/fefo/fefo/internal/fault"
)

// HeldTransfer makes an order the picking of a transfer, and not a sale.
type HeldTransfer struct {
	ID ID     `json:"id"`
	To string `json:"to"`

	Destination WarehouseID `json:"-"`
}

// IsTransfer reports whether confirming the order dispatches a transfer.
func (a *Allocation) IsTransfer() bool { return !a.Transfer.ID.IsZero() }

// IsSold reports whether the order's goods have gone to a customer.
func (a *Allocation) IsSold() bool { return a.Status == Confirmed && !a.IsTransfer() }

// requireSale refuses what makes sense only for a customer's order.
func requireSale(order *Allocation) error {
	if order.IsTransfer() {
		return fault.InvalidState.Because("transfer.not_a_sale", fault.Text("warehouse", order.Transfer.To))
	}
	return nil
}

// hold reserves the transfer's lines as an order without a deadline.
func (n *NewTransfer) hold(s *Stock, transfer *Transfer) (*Transfer, error) {
	order := &NewOrder{
		OrderRequest: &OrderRequest{
			Warehouse: n.From, OrderRef: n.Reference, Mode: Hold, HoldSeconds: new(0), AllowPartial: n.AllowPartial,
			MinShelfLifeDays: n.MinShelfLifeDays, DeliverOn: n.DeliverOn,
		},
		Warehouses: []WarehouseID{n.Source}, transfer: HeldTransfer{transfer.ID, n.To, n.Destination},
	}
	for i, item := range n.Items {
		item.LotIsScanned, item.onlyBatch = false, n.Lines[i].BatchID
		if b := s.Batch(item.onlyBatch); b != nil {
			item.Lot = b.Lot
		}
		order.Items = append(order.Items, item)
		transfer.Requested = append(transfer.Requested, Requested{item.SKU, item.Quantity})
	}
	held, err := s.Allocate(order)
	if err != nil {
		return nil, err
	}
	transfer.Status, transfer.AllocationID = HeldForPicking, held.ID
	return s.saveTransfer(SavedTransfer{transfer, n.Destination}, TransferHeld, n.Source), nil
}

// ShelvesToConfirm is Shelves, and for a transfer those that it goes to.
func (a *Allocation) ShelvesToConfirm() []ShelfKey {
	return append(a.Shelves(), a.destinationShelves()...)
}

func (a *Allocation) destinationShelves() []ShelfKey {
	if !a.IsTransfer() {
		return nil
	}
	return Map(a.Lines, func(l Line) ShelfKey { return ShelfKey{a.Transfer.Destination, l.SKU} })
}

// transferOf returns a copy of the transfer that an order is for.
func (s *Stock) transferOf(order *Allocation) (SavedTransfer, error) {
	stored := s.Needs.Transfers.get(s, order.Transfer.ID)
	if err := s.stopIfLacking(); err != nil {
		return SavedTransfer{}, err
	}
	return SavedTransfer{stored.clone(), order.Transfer.Destination}, nil
}

// dispatchHeld puts what an order holds in transit.
func (s *Stock) dispatchHeld(order *Allocation) error {
	for _, key := range order.destinationShelves() {
		if shelf := s.shelves[key]; shelf == nil || !shelf.Exists { // an amendment has added the product
			s.lockShelvesToFill(key)
		}
	}
	transfer, err := s.transferOf(order)
	if err != nil {
		return err
	}
	for _, p := range order.Picks() {
		if p.Quantity.IsZero() {
			continue
		}
		unhold(s, order, p.BatchID, p.Quantity, fault.Say("reason.dispatched"))
		if err := send(s, transfer, s.Batch(p.BatchID), SellableBucket, p.Quantity); err != nil {
			return err
		}
		// A picker may have scanned an earlier date than the books have.
		item := &transfer.Items[len(transfer.Items)-1]
		p.Cost = item.Cost
		item.ExpiresOn = slices.MinFunc(append(slices.Clip(p.PackDates), item.ExpiresOn), Date.Compare)
	}
	transfer.Status, transfer.DispatchedAt = InTransit, s.Now
	s.saveTransfer(transfer, TransferDispatched, order.ID.Warehouse)
	return nil
}

// amendTransfer lets the receiver see what is coming.
func (s *Stock) amendTransfer(order *Allocation) error {
	transfer, err := s.transferOf(order)
	if err != nil {
		return err
	}
	transfer.Requested = Map(order.Lines, func(l Line) Requested { return Requested{l.SKU, l.Requested} })
	s.saveTransfer(transfer, TransferHeld, order.ID.Warehouse)
	return nil
}

// CancelHeld ends a transfer that has not left, by releasing its locked order.
func (s *Stock) CancelHeld(id ID, r SettleRequest) (*Transfer, error) {
	order, err := s.editOrder(id, true)
	switch {
	case err != nil:
		return nil, err
	case order.Status != Held:
		return nil, fault.InvalidState.Because("transfer.no_longer_held")
	case r.Lines != nil:
		return nil, fault.InvalidState.Because("transfer.cancel_held_whole")
	}
	return s.release(order, r.Reason)
}
