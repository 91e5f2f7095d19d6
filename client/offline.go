package client

import (
	"context"
	"errors"
	"time"

	"github.com/fefo/fefo/allocation"
)

// SellOffline books a sale whose goods have left. Pass the Action of the Sell
// or Confirm that got no answer, or that was never sent: if that one went
// through, it is the reply, and if it arrives later, it takes nothing. If the
// order has a hold that this till made or tried to confirm, that becomes the
// sale. The goods left this warehouse, so the order's fallbacks do not apply.
func (c *Client) SellOffline(
	ctx context.Context, action Action, order Order, soldAt time.Time,
) (*allocation.Allocation, error) {
	hold, err := c.holdBefore(ctx, action)
	if err != nil {
		return nil, err
	}
	return c.ConfirmOffline(ctx, action, hold, order, soldAt)
}

// ConfirmOffline is SellOffline for a hold whose id you have, such as one that a web shop made.
// The order is what really left.
func (c *Client) ConfirmOffline(
	ctx context.Context, action Action, hold allocation.ID, order Order, soldAt time.Time,
) (*allocation.Allocation, error) {
	order.FallbackWarehouses, order.AllowSplit = nil, false
	order.Mode, order.SoldAt, order.ReplacesKey, order.AllocationID = allocation.Offline, soldAt.UTC(), c.Key(action),
		hold
	sale, err := c.allocate(ctx, action, order.ReplacesKey+offlineSuffix, order)
	if !errors.Is(err, ErrNoAnswer) {
		c.confirming.Delete(action)
	}
	return sale, err
}

// maxEarlierActions bounds the search for an order's hold.
const maxEarlierActions = 20

// holdBefore returns the hold that the order's earlier actions left open, if any.
// It asks the server, so it also works after a reboot.
func (c *Client) holdBefore(ctx context.Context, action Action) (allocation.ID, error) {
	if hold, remembered := c.confirming.Load(action); remembered {
		return hold.(allocation.ID), nil
	}
	for number := action.Number - 1; number >= max(0, action.Number-maxEarlierActions); number-- {
		earlier, err := c.LookUp(ctx, Action{action.OrderRef, number})
		switch {
		case errors.Is(err, ErrNoAnswer):
			return allocation.ID{}, err
		case err == nil && earlier.Status == allocation.Held:
			return earlier.ID, nil
		case err == nil:
			return allocation.ID{}, nil
		}
	}
	return allocation.ID{}, nil
}
