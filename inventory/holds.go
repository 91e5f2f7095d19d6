package inventory

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/gs1"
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

// ConfirmRequest turns a hold into a sale.
type ConfirmRequest struct {
	AllowPartial bool `json:"allow_partial,omitzero" doc:"Confirm a hold that is short, for what it still has."`
}

// Confirm sells the held stock.
func (s *Store) Confirm(ctx context.Context, call Call, id allocation.ID, request ConfirmRequest) (Result[allocation.Allocation], error) {
	return changeOrder[allocation.Allocation](ctx, s, call, id, orderChange{
		permission: access.Confirm, action: "confirm", request: request,
		decide: func(t *txn.Txn, order *txn.Order) ([]byte, error) {
			if err := requireConfirmable(t, order, request.AllowPartial); err != nil {
				return nil, err
			}
			for line, p := range order.Picks() {
				b := t.Batch(p.BatchID)
				change := b.Outflow(allocation.SellableBucket, p.Quantity)
				change.Locked, p.Cost = change.Quantity, change.Cost.Neg()
				t.Book(b, change, txn.Cause{Kind: allocation.SaleEntry, Reference: order.ID, Scanned: line.Lot != "" || p.Scanned.Equal(p.Quantity)})
			}
			order.Status, order.ExpiresAt, order.ConfirmedAt = allocation.Confirmed, time.Time{}, t.Now
			return saveSale(t, order)
		},
	})
}

func requireConfirmable(t *txn.Txn, order *txn.Order, allowPartial bool) error {
	if err := requireHeld(order); err != nil {
		return err
	}
	if order.IsShort() && (!allowPartial || order.IsEmpty()) {
		return shortHold(t, order)
	}
	if len(order.PutBacks) > 0 {
		owed := order.PutBacks[0]
		return fault.New(fault.InvalidState, "take %s of %s (lot %q, batch %s) off the trolley and put them back before confirming",
			owed.Quantity, owed.SKU, owed.Lot, owed.BatchID)
	}
	return nil
}

// shortHold explains the units that a hold lost. What it still has counts as available to it.
func shortHold(t *txn.Txn, order *txn.Order) error {
	lost := &need{minShelfLifeDays: order.MinShelfLifeDays}
	var fills []allocation.Fill
	for _, line := range order.Lines {
		lost.goods = append(lost.goods, goods{sku: line.SKU, lot: line.Lot, scan: gs1.Scan{ExpiresOn: line.PackExpiresOn}, quantity: line.Allocated.Add(line.Short)})
		fills = append(fills, allocation.Fill{Short: line.Short})
	}
	shortages, reasons, err := lost.explain(t, order.SiteIDs, fills)
	for i := range shortages {
		s := &shortages[i]
		inDoubt := s.Available // what is sellable, and yet did not top the hold up
		s.Available = amount{}
		for line, p := range order.Picks() {
			if line.SKU == s.SKU && (s.Lot == "" || allocation.SameLot(line.Lot, s.Lot)) {
				s.Available, s.Blocked.Locked = s.Available.Add(p.Quantity), s.Blocked.Locked.Sub(p.Quantity)
			}
		}
		reasons[i] = describe(*s, allocation.NoObstacle)
		if inDoubt.IsPositive() {
			reasons[i] += fmt.Sprintf(", and %s more once their batch, which has missing units, is counted", inDoubt)
		}
	}
	refusal := insufficientStock(shortages, reasons)
	refusal.Detail = "this hold is short; release it, or confirm what is left with allow_partial. " + refusal.Detail
	return cmp.Or(err, error(refusal))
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
			if !order.Picking {
				order.ExpiresAt = deadline(t, *request.HoldSeconds)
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
