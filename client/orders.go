package client

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"time"

	"github.com/fefo/fefo/allocation"
)

// Line names goods by SKU or by barcode. With a lot, it takes only that lot.
type Line = allocation.Item

// Item is a line of so much of a SKU.
func Item(sku string, quantity allocation.Amount) Line { return Line{SKU: sku, Quantity: &quantity} }

// Scan is a line of one pack, or of the count or weight in its barcode.
func Scan(barcode string) Line { return Line{Barcode: barcode} }

// Packs is a line of so many of a SKU's packs, such as 2 of "box". Replies are in the product's unit.
func Packs(sku string, count allocation.Amount, pack string) Line {
	return Line{SKU: sku, Quantity: &count, Pack: pack}
}

// ScanOf is a line whose barcode does not say how much it is: loose tablets from a scanned box, or a price label.
// The quantity counts a pack or the product's unit, by its name.
func ScanOf(barcode string, quantity allocation.Amount, packOrUnit string) Line {
	return Line{Barcode: barcode, Quantity: &quantity, Pack: packOrUnit}
}

// Order is a basket and its terms. Only Lines is required.
// The client sets its warehouse, reference and mode, and the fields that go with a mode.
type Order = allocation.OrderRequest

func (c *Client) allocate(ctx context.Context, action Action, key string, body Order) (*allocation.Allocation, error) {
	body.Warehouse, body.OrderRef = c.config.Warehouse, action.OrderRef
	return post[allocation.Allocation](ctx, c, action, key, "/v1/allocations", body)
}

// Sell takes the stock that expires first. Show the cashier the reply's Notices.
func (c *Client) Sell(ctx context.Context, action Action, order Order) (*allocation.Allocation, error) {
	order.Mode = allocation.Sell
	return c.allocate(ctx, action, c.Key(action), order)
}

// NoDeadline keeps a hold until it is confirmed or released.
const NoDeadline time.Duration = 0

// holdSeconds rounds away from 0, which would mean no deadline.
func holdSeconds(d time.Duration) *int {
	return new(int(d/time.Second + max(-1, min(1, d%time.Second))))
}

// Hold reserves stock for a while.
func (c *Client) Hold(
	ctx context.Context, action Action, order Order, lasting time.Duration,
) (*allocation.Allocation, error) {
	order.Mode, order.HoldSeconds = allocation.Hold, holdSeconds(lasting)
	return c.allocate(ctx, action, c.Key(action), order)
}

func orderPath(id allocation.ID) string { return "/v1/allocations/" + id.String() }

// Extend gives a hold a new deadline, counted from now.
func (c *Client) Extend(
	ctx context.Context, action Action, id allocation.ID, lasting time.Duration,
) (*allocation.Allocation, error) {
	return post[allocation.Allocation](ctx, c, action, c.Key(action), orderPath(id)+"/extend",
		allocation.ExtendRequest{HoldSeconds: holdSeconds(lasting)})
}

// Amendment is new totals for some products of a hold, a new delivery date, or whether it is ready to be picked.
type Amendment = allocation.AmendRequest

// AmendedLine is all that a hold is to have of one product.
type AmendedLine = allocation.AmendLine

// Amend changes a hold, all or nothing.
func (c *Client) Amend(
	ctx context.Context, action Action, id allocation.ID, changes Amendment,
) (*allocation.Allocation, error) {
	return post[allocation.Allocation](ctx, c, action, c.Key(action), orderPath(id)+"/amend", changes)
}

func (c *Client) confirm(
	ctx context.Context, action Action, id allocation.ID, body allocation.ConfirmRequest,
) (*allocation.Allocation, error) {
	sale, err := post[allocation.Allocation](ctx, c, action, c.Key(action), orderPath(id)+"/confirm", body)
	if errors.Is(err, ErrNoAnswer) {
		c.confirming.Store(action, id)
	} else {
		c.confirming.Delete(action)
	}
	return sale, err
}

// Confirm sells a hold. One that has lost units is InsufficientStock, and one that is picked only in part InvalidState.
func (c *Client) Confirm(ctx context.Context, action Action, id allocation.ID) (*allocation.Allocation, error) {
	return c.confirm(ctx, action, id, allocation.ConfirmRequest{})
}

// ConfirmPartial sells what a hold still has or, once any of it is picked, what is picked.
func (c *Client) ConfirmPartial(ctx context.Context, action Action, id allocation.ID) (*allocation.Allocation, error) {
	return c.confirm(ctx, action, id, allocation.ConfirmRequest{AllowPartial: true})
}

// ConfirmVersion confirms a hold whose goods were checked against that version of it.
// If it has changed since, it is VersionConflict.
func (c *Client) ConfirmVersion(
	ctx context.Context, action Action, id allocation.ID, version int64, allowPartial bool,
) (*allocation.Allocation, error) {
	return c.confirm(ctx, action, id, allocation.ConfirmRequest{AllowPartial: allowPartial, ExpectedVersion: &version})
}

// Release frees a hold.
func (c *Client) Release(ctx context.Context, action Action, id allocation.ID) (*allocation.Allocation, error) {
	return post[allocation.Allocation](ctx, c, action, c.Key(action), orderPath(id)+"/release",
		allocation.ReleaseRequest{})
}

// Return is goods that come back. They are frozen for inspection, unless Restock is set.
type Return = allocation.ReturnRequest

// Returned is the batches that a return went to, at the cost that the sale took.
type Returned = allocation.Return

// ReturnedLine is one line of a return, as it was sent.
type ReturnedLine = allocation.ReturnLine

// Return takes back goods of a sale, never more than it sold.
func (c *Client) Return(ctx context.Context, action Action, id allocation.ID, goods Return) (*Returned, error) {
	return post[Returned](ctx, c, action, c.Key(action), orderPath(id)+"/returns", goods)
}

// LookUp returns what a call that replies with an order first replied, or its
// refusal, and changes nothing. NotFound means not yet: the request could
// still be on its way, so only repeating it settles the matter.
func (c *Client) LookUp(ctx context.Context, action Action) (*allocation.Allocation, error) {
	return lookUp[allocation.Allocation](ctx, c, action)
}

// LookUpReturn is LookUp for the action of a Return.
func (c *Client) LookUpReturn(ctx context.Context, action Action) (*Returned, error) {
	return lookUp[Returned](ctx, c, action)
}

func lookUp[Reply any](ctx context.Context, c *Client, action Action) (*Reply, error) {
	path := "/v1/operations/" + url.PathEscape(c.Key(action)) + "?warehouse=" + url.QueryEscape(c.config.Warehouse)
	stored, err := send[allocation.Operation](ctx, c, request{path: path})
	if err != nil {
		return nil, err
	}
	if stored.Status == allocation.Refused {
		refusal := &Error{}
		if err := json.Unmarshal(stored.Reply, refusal); err != nil {
			return nil, err
		}
		return nil, refusal
	}
	reply := new(Reply)
	return reply, json.Unmarshal(stored.Reply, reply)
}
