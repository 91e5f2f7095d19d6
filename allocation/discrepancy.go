package allocation

import (
	"time"

	"github.com/fefo/fefo/internal/fault"
)

// DiscrepancyKind is how the books and the packs differ. An offline sale that ignored an Obstacle has that as its kind.
type DiscrepancyKind string

// The other kinds.
const (
	Shortfall   DiscrepancyKind = "shortfall"    // an offline sale took more than the books had
	NotSellable DiscrepancyKind = "not_sellable" // its units were frozen, damaged or held
	Counted     DiscrepancyKind = "counted"      // it took place before a count, which had found its units gone
	WrongClock  DiscrepancyKind = "clock"        // its time was too far back to be true
	Unbooked    DiscrepancyKind = "unbooked"     // it had goods that the sale which it repeats lacks
	NotSold     DiscrepancyKind = "not_sold"     // it lacked goods that the sale which it repeats has
	NotAsHeld   DiscrepancyKind = "hold"         // it differs from the hold that it names
	SoldTwice   DiscrepancyKind = "serial_sold"  // its pack had been sold already
	NotSent     DiscrepancyKind = "surplus"      // a transfer brought units that the books did not send
	Mislabelled DiscrepancyKind = "label"        // another warehouse has read a label that these books contradict
)

// Discrepancy is a difference between the books and what happened, for staff to resolve.
type Discrepancy struct {
	ID           ID              `json:"id"`
	AllocationID ID              `json:"allocation_id,omitzero" doc:"Absent from the kinds surplus and label."`
	Warehouse    string          `json:"warehouse"`
	Kind         DiscrepancyKind `json:"kind" enum:"shortfall,recalled,expired,short_dated,quarantined,staged,not_sellable,counted,clock,unbooked,not_sold,hold,serial_sold,surplus,label"`
	SKU          string          `json:"sku"`
	Lot          string          `json:"lot,omitzero"`
	ExpiresOn    Date            `json:"expires_on,omitzero" doc:"The date that was scanned."`
	Serial       string          `json:"serial,omitzero" doc:"For serial_sold."`
	BatchID      ID              `json:"batch_id,omitzero"`
	Quantity     Amount          `json:"quantity"`
	Detail       string          `json:"detail,omitzero" doc:"What differs, where the kind does not say."`
	SoldAt       time.Time       `json:"sold_at" doc:"When the sale took place, or the label was corrected."`
	ResolvedAt   time.Time       `json:"resolved_at,omitzero"`
	ResolvedBy   string          `json:"resolved_by,omitzero"`
	Resolution   string          `json:"resolution,omitzero"`
	// Message is the Detail for other languages. An order's own copy of a discrepancy does not keep it.
	Message fault.Message `json:"-"`
}

func (d Discrepancy) withDetail(detail fault.Message) Discrepancy {
	d.Detail, d.Message = detail.English(), detail
	return d
}

// Repeats reports whether another discrepancy of the same order says the same.
func (d Discrepancy) Repeats(other Discrepancy) bool {
	return d.Kind == other.Kind && d.SKU == other.SKU && SameLot(d.Lot, other.Lot) && d.Quantity.Equal(other.Quantity)
}

// Differences holds a sale against the lines that a till says left with it.
func (a *Allocation) Differences(left []Line) (differences []Discrepancy) {
	booked := a.Clone()
	for i := range NamedFirst(len(left), func(i int) bool { return left[i].Lot != "" }) {
		line, units := &left[i], left[i].Requested
		for bookedLine, p := range booked.Picks() {
			if bookedLine.SKU == line.SKU && (line.Lot == "" || SameLot(p.PackLot(), line.Lot)) {
				same := units.Min(p.Quantity)
				units, p.Quantity = units.Sub(same), p.Quantity.Sub(same)
			}
		}
		// What an offline sale could not book, it has listed already.
		for j := range booked.Discrepancies {
			if d := &booked.Discrepancies[j]; d.Kind == Shortfall && d.SKU == line.SKU {
				same := units.Min(d.Quantity)
				units, d.Quantity = units.Sub(same), d.Quantity.Sub(same)
			}
		}
		if units.IsPositive() {
			differences = append(differences, Discrepancy{
				Kind: Unbooked, SKU: line.SKU, Lot: line.Lot, ExpiresOn: line.PackExpiresOn, Quantity: units,
			})
		}
	}
	for line, p := range booked.Picks() {
		if p.Quantity.IsPositive() {
			differences = append(differences, Discrepancy{
				Kind: NotSold, SKU: line.SKU, Lot: p.Lot, BatchID: p.BatchID, Quantity: p.Quantity,
			})
		}
	}
	return differences
}
