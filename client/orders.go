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
type Line struct {
	SKU      string             `json:"sku,omitzero"`
	Barcode  string             `json:"barcode,omitzero"`
	Lot      string             `json:"lot,omitzero"`
	Quantity *allocation.Amount `json:"quantity,omitzero"`
}

// Item is a line of so much of a SKU.
func Item(sku string, quantity allocation.Amount) Line { return Line{SKU: sku, Quantity: &quantity} }

// Scan is a line of one pack, or of the count or weight in its barcode.
func Scan(barcode string) Line { return Line{Barcode: barcode} }

// Order is a basket and its terms. Only Lines is required.
type Order struct {
	Lines              []Line   `json:"lines"`
	CustomerRef        string   `json:"customer_ref,omitzero"` // whom to contact in a recall
	AllowPartial       bool     `json:"allow_partial,omitzero"`
	MinShelfLifeDays   int      `json:"min_shelf_life_days,omitzero"`
	FallbackWarehouses []string `json:"fallback_warehouses,omitempty"`
	AllowSplit         bool     `json:"allow_split,omitzero"`
}

type orderBody struct {
	Order
	Warehouse    string          `json:"warehouse"`
	OrderRef     string          `json:"order_ref"`
	Mode         allocation.Mode `json:"mode"`
	HoldSeconds  *int64          `json:"hold_seconds,omitzero"`
	SoldAt       time.Time       `json:"sold_at,omitzero"`
	ReplacesKey  string          `json:"replaces_key,omitzero"`
	AllocationID allocation.ID   `json:"allocation_id,omitzero"`
}

func (c *Client) allocate(ctx context.Context, action Action, key string, body orderBody) (*allocation.Allocation, error) {
	body.Warehouse, body.OrderRef = c.config.Warehouse, action.OrderRef
	return post[allocation.Allocation](ctx, c, action, key, "/v1/allocations", body)
}

// Sell takes the stock that expires first. Show the cashier the reply's Notices.
func (c *Client) Sell(ctx context.Context, action Action, order Order) (*allocation.Allocation, error) {
	return c.allocate(ctx, action, c.Key(action), orderBody{Order: order, Mode: allocation.Sell})
}

// NoDeadline keeps a hold until it is confirmed or released.
const NoDeadline time.Duration = 0

// holdSeconds rounds away from 0, which would mean no deadline.
func holdSeconds(d time.Duration) *int64 {
	return new(int64(d/time.Second + max(-1, min(1, d%time.Second))))
}

// Hold reserves stock for a while.
func (c *Client) Hold(ctx context.Context, action Action, order Order, lasting time.Duration) (*allocation.Allocation, error) {
	return c.allocate(ctx, action, c.Key(action), orderBody{Order: order, Mode: allocation.Hold, HoldSeconds: holdSeconds(lasting)})
}

func orderPath(id allocation.ID) string { return "/v1/allocations/" + id.String() }

// Extend gives a hold a new deadline, counted from now.
func (c *Client) Extend(ctx context.Context, action Action, id allocation.ID, lasting time.Duration) (*allocation.Allocation, error) {
	return post[allocation.Allocation](ctx, c, action, c.Key(action), orderPath(id)+"/extend", map[string]*int64{"hold_seconds": holdSeconds(lasting)})
}

type confirmBody struct {
	AllowPartial    bool   `json:"allow_partial,omitzero"`
	ExpectedVersion *int64 `json:"expected_version,omitzero"`
}

func (c *Client) confirm(ctx context.Context, action Action, id allocation.ID, body confirmBody) (*allocation.Allocation, error) {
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
	return c.confirm(ctx, action, id, confirmBody{})
}

// ConfirmPartial sells what a hold still has or, once any of it is picked, what is picked.
func (c *Client) ConfirmPartial(ctx context.Context, action Action, id allocation.ID) (*allocation.Allocation, error) {
	return c.confirm(ctx, action, id, confirmBody{AllowPartial: true})
}

// ConfirmVersion confirms a hold whose goods were checked against that version of it. If it has changed since, it is VersionConflict.
func (c *Client) ConfirmVersion(ctx context.Context, action Action, id allocation.ID, version int64, allowPartial bool) (*allocation.Allocation, error) {
	return c.confirm(ctx, action, id, confirmBody{allowPartial, &version})
}

// Release frees a hold.
func (c *Client) Release(ctx context.Context, action Action, id allocation.ID) (*allocation.Allocation, error) {
	return post[allocation.Allocation](ctx, c, action, c.Key(action), orderPath(id)+"/release", struct{}{})
}

// Return is goods that come back. They are frozen for inspection, unless Restock is set.
type Return struct {
	Lines   []Line `json:"lines"`
	Restock bool   `json:"restock,omitzero"`
	Reason  string `json:"reason,omitzero"`
}

// Returned is the batches that a return went to, at the cost that the sale took.
type Returned struct {
	TotalCost allocation.Amount `json:"total_cost"`
	Lines     []ReturnedLine    `json:"lines"`
	Warnings  []string          `json:"warnings"` // packs that must stay off the shelf; show these to the clerk
}

// ReturnedLine is one line of a return, as it was sent.
type ReturnedLine struct {
	SKU      string            `json:"sku"`
	Quantity allocation.Amount `json:"quantity"`
	Picks    []allocation.Pick `json:"picks"`
}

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
	type operation struct {
		Status string          `json:"status"`
		Reply  json.RawMessage `json:"reply"`
	}
	path := "/v1/operations/" + url.PathEscape(c.Key(action)) + "?warehouse=" + url.QueryEscape(c.config.Warehouse)
	stored, err := send[operation](ctx, c, request{path: path})
	if err != nil {
		return nil, err
	}
	if stored.Status == "refused" {
		refusal := &Error{}
		if err := json.Unmarshal(stored.Reply, refusal); err != nil {
			return nil, err
		}
		return nil, refusal
	}
	reply := new(Reply)
	return reply, json.Unmarshal(stored.Reply, reply)
}
