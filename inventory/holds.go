package inventory

import (
	"context"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/txn"
)

func requireHeld(order *txn.Order) error {
	switch order.Status {
	case allocation.Held:
		return nil
	case allocation.Confirmed:
		return fault.New(fault.InvalidState, "this order is sold already; goods come back only by a return")
	case allocation.Expired:
		return fault.New(fault.InvalidState, "this hold has lapsed and its stock is free again; place a new order")
	}
	return fault.New(fault.InvalidState, "this hold was released already; place a new order")
}

// ReleaseRequest ends a hold without a sale.
type ReleaseRequest struct {
	Reason string `json:"reason,omitzero"`
}

// Release frees the held stock.
func (s *Store) Release(ctx context.Context, call Call, id allocation.ID, request ReleaseRequest) (Result[allocation.Allocation], error) {
	return changeOrder[allocation.Allocation](ctx, s, call, id, orderChange{
		permission: access.Sell, action: "release", request: request, invalid: fault.CheckText("reason", request.Reason, MaxReason),
		decide: func(t *txn.Txn, order *txn.Order) ([]byte, error) {
			if err := requireHeld(order); err != nil {
				return nil, err
			}
			letGo(t, order, allocation.Released, request.Reason)
			return save(t, order, AllocationReleased)
		},
	})
}

// ExtendRequest gives a hold a new deadline.
type ExtendRequest struct {
	HoldSeconds *int `json:"hold_seconds" doc:"Counted from now; 0 for no deadline."`
	OnlyLonger  bool `json:"only_longer,omitzero" doc:"Refuse if that is earlier than the deadline which it has."`
}

// Extend sets when the hold lapses. A hold that is being picked stays without a deadline.
func (s *Store) Extend(ctx context.Context, call Call, id allocation.ID, request ExtendRequest) (Result[allocation.Allocation], error) {
	var invalid error = fault.Invalid("hold_seconds", "is required")
	if request.HoldSeconds != nil {
		invalid = checkHoldSeconds(*request.HoldSeconds)
	}
	return changeOrder[allocation.Allocation](ctx, s, call, id, orderChange{
		permission: access.Sell, action: "extend", request: request, invalid: invalid,
		decide: func(t *txn.Txn, order *txn.Order) ([]byte, error) {
			if err := requireHeld(order); err != nil {
				return nil, err
			}
			until := deadline(t, *request.HoldSeconds)
			if request.OnlyLonger && !until.IsZero() && (order.ExpiresAt.IsZero() || until.Before(order.ExpiresAt)) {
				return nil, fault.New(fault.InvalidState, "this order is held for longer than that already")
			}
			if !order.Picking {
				order.ExpiresAt = until
			}
			return save(t, order, AllocationChanged)
		},
	})
}

func deadline(t *txn.Txn, seconds int) time.Time {
	if seconds == 0 {
		return time.Time{}
	}
	return t.Now.Add(time.Duration(seconds) * time.Second)
}
