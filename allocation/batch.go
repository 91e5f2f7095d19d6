package allocation

import (
	"cmp"
	"time"
)

// BatchStatus says whether a recall blocks a batch.
type BatchStatus string

// The states of a batch.
const (
	Active   BatchStatus = "active"
	Recalled BatchStatus = "recalled"
)

// Batch is one receipt line on one shelf. Two batches may be alike in all but ID.
type Batch struct {
	ID         ID          `json:"id"`
	Warehouse  string      `json:"warehouse"`
	SKU        string      `json:"sku"`
	Lot        string      `json:"lot"`
	ExpiresOn  Date        `json:"expires_on" doc:"The last day that it may be used; null when undated."`
	Location   string      `json:"location"`
	Use        LocationUse `json:"location_use,omitzero" enum:"reserve,staging,quarantine" doc:"Absent where the location is for picking."`
	ReceivedAt time.Time   `json:"received_at"`
	Quantity   Amount      `json:"quantity" doc:"Everything on hand, whatever its state."`
	Frozen     Amount      `json:"frozen_quantity"`
	Missing    Amount      `json:"missing_quantity,omitzero" doc:"The part of frozen_quantity that a picker could not find."`
	Damaged    Amount      `json:"damaged_quantity"`
	Locked     Amount      `json:"locked_quantity" doc:"Held for orders."`
	Sellable   Amount      `json:"sellable_quantity" doc:"quantity less frozen, damaged and locked. Expiry or a recall may still block it."`
	UnitCost   Amount      `json:"unit_cost"`
	TotalCost  Amount      `json:"total_cost"`
	Status     BatchStatus `json:"status" enum:"active,recalled"`
	Version    int64       `json:"version"`

	// These three depend on the day. Terms.Show sets them.
	Available Amount   `json:"available" doc:"What a sale could take now: sellable_quantity, unless there is an obstacle."`
	Obstacle  Obstacle `json:"obstacle,omitzero" enum:"recalled,expired,short_dated,quarantined,staged" doc:"Why none of it sells today."`
	Suspected bool     `json:"suspected,omitzero" doc:"A recall blocks it only on suspicion, until quality clears it."`

	SplitFrom    int64         `json:"-"` // see ReceiptLine; 0 for a batch that was received itself
	FormerLabels []FormerLabel `json:"-"` // oldest first
	Catches      []Catch       `json:"-"` // one for each recall that ever caught it
	CountedOut   CountedOut    `json:"-"`
	Deleted      bool          `json:"-"`

	// These are set only in a Stock.
	Shelf  *Shelf `json:"-"`
	Origin Origin `json:"-"` // of a new batch
	Row    Row    `json:"-"`
}

// Origin is where a new batch came from: a supplier, or another batch.
type Origin struct {
	SupplierRef string
	Batch       ID
}

// Row is how a batch in memory stands to its stored row.
type Row struct {
	Address    uint64 // the store's own
	Version    int64  // 0 until it is stored
	Relabelled bool   // more than its amounts has changed
}

// CompareFEFO is the order in which batches sell: earliest expiry, undated
// last, then pick before reserve, then earliest received, then id.
func CompareFEFO(a, b *Batch) int {
	return cmp.Or(a.ExpiresOn.Compare(b.ExpiresOn), cmp.Compare(a.Use, b.Use),
		a.ReceivedAt.Compare(b.ReceivedAt), a.ID.Compare(b.ID))
}

// HasLot reports whether the batch is of that lot.
func (b *Batch) HasLot(lot string) bool { return SameLot(b.Lot, lot) }

// CostOf returns what taking quantity out of the batch costs. The draw that
// empties it takes all the cost that is left.
func (b *Batch) CostOf(quantity Amount) Amount {
	if quantity.Equal(b.Quantity) {
		return b.TotalCost
	}
	// The rounded cost of one tablet, times 28, would fall short of what its box cost.
	if b.Shelf != nil && len(b.Shelf.Packs) > 0 && quantity.Less(b.Quantity) {
		return b.TotalCost.Mul(quantity).DivDown(b.Quantity, MaxPlaces)
	}
	return quantity.Mul(b.UnitCost)
}

// UnitCostOf rounds down, so that draws never cost more than the total.
func UnitCostOf(total, quantity Amount) Amount { return total.DivDown(quantity, MaxPlaces) }

// Apply books a change and raises the version.
func (b *Batch) Apply(c Change) {
	b.Quantity = b.Quantity.Add(c.Quantity)
	b.Frozen = b.Frozen.Add(c.Frozen)
	b.Missing = b.Missing.Add(c.Missing)
	b.Damaged = b.Damaged.Add(c.Damaged)
	b.Locked = b.Locked.Add(c.Locked)
	b.Sellable = b.Sellable.Add(c.Sellable())
	b.TotalCost = b.TotalCost.Add(c.Cost)
	b.CountedOut = b.CountedOut.Add(c.CountedOut)
	if c.Quantity.IsPositive() {
		b.UnitCost = UnitCostOf(b.TotalCost, b.Quantity)
	}
	b.Version++
}
