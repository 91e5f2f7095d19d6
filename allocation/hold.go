package allocation

import (
	"time"

	"github.com/fefo/fefo/internal/fault"
)

// ReleaseRequest ends a hold without a sale.
type ReleaseRequest struct {
	Reason string `json:"reason,omitzero"`
}

// Check is for before the request is decided.
func (r ReleaseRequest) Check() error { return fault.CheckText("reason", r.Reason, MaxReason) }

// Release frees the stock of a locked order.
func (s *Stock) Release(id ID, r ReleaseRequest) (*Allocation, error) {
	order, err := s.editHold(id, true)
	if err != nil {
		return nil, err
	}
	_, err = s.release(order, r.Reason)
	return order, err
}

// release also cancels the order's transfer, and returns it, if there is one.
func (s *Stock) release(order *Allocation, reason string) (*Transfer, error) {
	endHold(s, order, Released, fault.Verbatim(reason))
	s.saveOrder(order, AllocationReleased)
	if !order.IsTransfer() {
		return nil, nil
	}
	transfer, err := s.transferOf(order)
	if err != nil {
		return nil, err
	}
	transfer.Status = Cancelled
	return s.saveTransfer(transfer, TransferCancelled, order.ID.Warehouse), nil
}

// ExtendRequest gives a hold a new deadline.
type ExtendRequest struct {
	HoldSeconds *int `json:"hold_seconds" doc:"Counted from now; 0 for no deadline."`
	OnlyLonger  bool `json:"only_longer,omitzero" doc:"Refuse if that is earlier than the deadline which it has."`
}

// Check is for before the request is decided.
func (r ExtendRequest) Check() error {
	if r.HoldSeconds == nil {
		return fault.BadField("hold_seconds", "value.required")
	}
	return checkHoldSeconds(*r.HoldSeconds)
}

// Extend sets when a locked order lapses. A hold that is being picked stays without a deadline.
func (s *Stock) Extend(id ID, r ExtendRequest) (*Allocation, error) {
	order, err := s.editHold(id, true)
	if err != nil {
		return nil, err
	}
	if err := requireSale(order); err != nil {
		return nil, err
	}
	until := s.deadline(*r.HoldSeconds)
	if r.OnlyLonger && !until.IsZero() && (order.ExpiresAt.IsZero() || until.Before(order.ExpiresAt)) {
		return nil, fault.InvalidState.Because("hold.longer_already")
	}
	if !order.Picking {
		order.ExpiresAt = until
	}
	return s.saveOrder(order, AllocationChanged), nil
}

func (s *Stock) deadline(seconds int) time.Time {
	if seconds == 0 {
		return time.Time{}
	}
	return s.Now.Add(time.Duration(seconds) * time.Second)
}

// ReviewHold is what the sweeper does to a locked order: it brings it up to the present, and sets its next review.
func (s *Stock) ReviewHold(id ID) error {
	if _, err := s.editOrder(id, true); err != nil {
		return err
	}
	if next := reviewTime(s, s.Order(id)); !next.Equal(s.Order(id).ReviewAt) {
		order := s.Order(id).Clone()
		order.ReviewAt = next
		s.putOrder(order)
	}
	return nil
}

// hold reserves sellable units for a line.
func hold(s *Stock, order *Allocation, line *Line, b *Batch, quantity Amount) {
	s.book(b, Change{Locked: quantity}, Cause{Kind: HoldEntry, Reference: order.ID})
	line.Add(b, quantity, b.CostOf(quantity))
}

func unhold(s *Stock, order *Allocation, batch ID, quantity Amount, reason fault.Message) {
	cause := Cause{Kind: ReleaseEntry, Reference: order.ID}.WithReason(reason)
	s.book(s.Batch(batch), Change{Locked: quantity.Neg()}, cause)
}

// drop takes units out of a hold and leaves it short. It returns how many of them had been picked.
func drop(s *Stock, order *Allocation, line *Line, p *Pick, quantity Amount, reason fault.Message) (picked Amount) {
	if quantity.IsZero() {
		return quantity
	}
	unhold(s, order, p.BatchID, quantity, reason)
	return line.Drop(p, quantity)
}

// unholdAll frees all that a hold has locked.
func unholdAll(s *Stock, order *Allocation, reason fault.Message) {
	for _, p := range order.Picks() {
		unhold(s, order, p.BatchID, p.Quantity, reason)
	}
	for i := range order.PutBacks {
		freePutBack(s, order, &order.PutBacks[i], order.PutBacks[i].Held, reason)
	}
}

// endHold ends a hold without a sale.
func endHold(s *Stock, order *Allocation, status Status, reason fault.Message) {
	unholdAll(s, order, reason)
	for line, p := range order.Picks() {
		order.OwePutBack(line, p, p.Picked)
		p.Unpick(p.Picked)
	}
	order.Status = status
}
