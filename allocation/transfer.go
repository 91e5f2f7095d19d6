package allocation

import (
	"cmp"
	"slices"
	"time"
)

// TransferStatus is a transfer's stage.
type TransferStatus string

// A transfer may first be held for picking. It is in transit until its last unit is received, cancelled or lost.
const (
	HeldForPicking TransferStatus = "held"
	InTransit      TransferStatus = "in_transit"
	Received       TransferStatus = "received"
	Cancelled      TransferStatus = "cancelled"
	Lost           TransferStatus = "lost"
)

// Transfer is stock on its way from one warehouse to another.
type Transfer struct {
	ID        ID             `json:"id"`
	Status    TransferStatus `json:"status" enum:"held,in_transit,received,cancelled,lost" doc:"Once nothing is in transit: received if any of it arrived."`
	Version   int64          `json:"version"`
	From      string         `json:"from"`
	To        string         `json:"to"`
	Reference string         `json:"reference,omitzero"`
	CreatedAt time.Time      `json:"created_at"`
	Items     []TransferItem `json:"items"`
	Losses    []TransferLoss `json:"losses,omitempty"`
	Surpluses []Surplus      `json:"surpluses,omitempty" doc:"What arrived without having been sent."`

	// These are for a transfer that is picked.
	AllocationID ID          `json:"allocation_id,omitzero" doc:"The hold to pick. Confirming it dispatches the transfer, which has no items until then."`
	Requested    []Requested `json:"requested,omitempty" doc:"What it is held for."`
	DispatchedAt time.Time   `json:"dispatched_at,omitzero"`
}

// Requested is a line of a transfer that is picked.
type Requested struct {
	SKU      string `json:"sku"`
	Quantity Amount `json:"quantity"`
}

// SentAt is when the units left.
func (t *Transfer) SentAt() time.Time { return cmp.Or(t.DispatchedAt, t.CreatedAt) }

// clone returns a copy that can be changed freely.
func (t *Transfer) clone() *Transfer {
	clone := *t
	clone.Items, clone.Losses, clone.Surpluses = slices.Clone(t.Items), slices.Clip(t.Losses), slices.Clip(t.Surpluses)
	return &clone
}

// TransferLoss is units written off in transit.
type TransferLoss struct {
	BatchID  ID        `json:"batch_id"`
	Quantity Amount    `json:"quantity"`
	Cost     Amount    `json:"cost"`
	Actor    string    `json:"actor"`
	At       time.Time `json:"at"`
	Reason   string    `json:"reason"`
}

// TransferItem is the part of a transfer that left one batch.
type TransferItem struct {
	BatchID       ID        `json:"batch_id" doc:"The batch that it left."`
	BatchVersion  int64     `json:"batch_version,omitzero" doc:"That batch's, after the units left."`
	SKU           string    `json:"sku"`
	Lot           string    `json:"lot"`
	ExpiresOn     Date      `json:"expires_on"`
	Location      string    `json:"location,omitzero" doc:"Where it was taken from."`
	ReceivedAt    time.Time `json:"received_at"`
	Bucket        Bucket    `json:"bucket" enum:"sellable,frozen,damaged,expired,recalled"`
	Quantity      Amount    `json:"quantity"`
	Cost          Amount    `json:"cost"`
	InTransit     Amount    `json:"in_transit"`
	InTransitCost Amount    `json:"in_transit_cost"`
	Received      Amount    `json:"received"`
	Cancelled     Amount    `json:"cancelled"`
	Lost          Amount    `json:"lost"`
}

// Settle takes units out of transit, as received, cancelled or lost, and returns their cost.
func (i *TransferItem) Settle(as TransferStatus, quantity Amount) (cost Amount) {
	cost = i.InTransitCost.Share(quantity, i.InTransit)
	i.InTransit, i.InTransitCost = i.InTransit.Sub(quantity), i.InTransitCost.Sub(cost)
	switch as {
	case Received:
		i.Received = i.Received.Add(quantity)
	case Cancelled:
		i.Cancelled = i.Cancelled.Add(quantity)
	default:
		i.Lost = i.Lost.Add(quantity)
	}
	return cost
}

// Close sets the status after units were settled.
func (t *Transfer) Close(lastSettled TransferStatus) {
	switch {
	case slices.ContainsFunc(t.Items, func(i TransferItem) bool { return i.InTransit.IsPositive() }):
	case slices.ContainsFunc(t.Items, func(i TransferItem) bool { return i.Received.IsPositive() }):
		t.Status = Received
	default:
		t.Status = lastSettled
	}
}
