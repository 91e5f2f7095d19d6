package allocation

import "time"

// DiscrepancyKind is how the books and the packs differ. An offline sale that ignored an Obstacle has that as its kind.
type DiscrepancyKind string

// The other kinds.
const (
	Shortfall   DiscrepancyKind = "shortfall"    // an offline sale took more than the books had
	NotSellable DiscrepancyKind = "not_sellable" // its units were frozen, damaged or held
	Mislabelled DiscrepancyKind = "label"        // another warehouse has corrected its part of the delivery
)

// Discrepancy is a difference between the books and what happened, for staff to resolve.
type Discrepancy struct {
	ID           ID              `json:"id"`
	AllocationID ID              `json:"allocation_id,omitzero" doc:"Absent from the kind label."`
	Warehouse    string          `json:"warehouse"`
	Kind         DiscrepancyKind `json:"kind" enum:"shortfall,recalled,expired,short_dated,not_sellable,label"`
	SKU          string          `json:"sku"`
	Lot          string          `json:"lot,omitzero"`
	ExpiresOn    Date            `json:"expires_on,omitzero" doc:"The date that was scanned."`
	BatchID      ID              `json:"batch_id,omitzero"`
	Quantity     Amount          `json:"quantity"`
	Detail       string          `json:"detail,omitzero" doc:"What differs, where the kind does not say."`
	SoldAt       time.Time       `json:"sold_at" doc:"When the sale took place, or the label was corrected."`
	ResolvedAt   time.Time       `json:"resolved_at,omitzero"`
	ResolvedBy   string          `json:"resolved_by,omitzero"`
	Resolution   string          `json:"resolution,omitzero"`
}
