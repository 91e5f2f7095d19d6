package allocation

import (
	"slices"
	"time"
)

// RecallStatus says whether a recall blocks stock.
type RecallStatus string

// The states of a recall. A drill is not stored among them.
const (
	RecallActive RecallStatus = "active"
	RecallLifted RecallStatus = "lifted"
	RecallDrill  RecallStatus = "drill"
)

// Recall blocks some stock of one SKU until it is lifted.
type Recall struct {
	ID        ID           `json:"id,omitzero" doc:"Absent from a drill."`
	Status    RecallStatus `json:"status" enum:"active,lifted,drill"`
	Version   int64        `json:"version"`
	SKU       string       `json:"sku"`
	Reason    string       `json:"reason"`
	Reference string       `json:"reference,omitzero" doc:"Shared by the recalls of one notice."`
	Selection
	Warehouses    []string       `json:"warehouses,omitempty" doc:"Absent when it covers them all."`
	OnlyElsewhere bool           `json:"only_elsewhere,omitzero" doc:"It covers only warehouses that are closed to you, which have sent you some of its stock."`
	Steps         []RecallStep   `json:"steps" doc:"Oldest first."`
	Clearances    []Clearance    `json:"clearances,omitempty"`
	Repacked      []RepackedLine `json:"repacked,omitempty" doc:"What its stock was made into, by any number of repacks."`
}

// Clearance frees one receipt line from a recall, for as long as it keeps the label.
type Clearance struct {
	ReceiptLine int64  `json:"receipt_line,string"`
	SKU         string `json:"sku,omitzero" doc:"Set where it is not the recall's."`
	Label
}

// StepKind is what was done about a recall.
type StepKind string

// The kinds of RecallStep.
const (
	StepStarted      StepKind = "started"
	StepShelfChecked StepKind = "shelf_checked"
	StepCorrected    StepKind = "corrected"
	StepCleared      StepKind = "cleared"
	StepLifted       StepKind = "lifted"
)

// RecallStep is who did what about a recall, when and why.
type RecallStep struct {
	Kind      StepKind  `json:"kind" enum:"started,shelf_checked,corrected,cleared,lifted"`
	Warehouse string    `json:"warehouse,omitzero"`
	BatchID   ID        `json:"batch_id,omitzero" doc:"The batch that was corrected or cleared."`
	Label     Label     `json:"label,omitzero" doc:"That batch's label after the step."`
	Was       Label     `json:"was,omitzero" doc:"Its label before a correction."`
	Actor     string    `json:"actor"`
	At        time.Time `json:"at"`
	Reason    string    `json:"reason"`
}

// Covers reports whether the recall applies in the warehouse.
func (r *Recall) Covers(warehouse string) bool {
	return len(r.Warehouses) == 0 && !r.OnlyElsewhere || slices.Contains(r.Warehouses, warehouse)
}

// LastCheckIn returns when a warehouse last checked its shelves, or zero.
func (r *Recall) LastCheckIn(warehouse string) (last time.Time) {
	for _, step := range r.Steps {
		if step.Kind == StepShelfChecked && step.Warehouse == warehouse {
			last = step.At
		}
	}
	return last
}

// Only keeps the parts of the recall that are about the warehouses that a caller may see.
func (r *Recall) Only(reaches func(warehouse string) bool) Recall {
	seen := *r
	seen.Warehouses = slices.DeleteFunc(slices.Clone(r.Warehouses), func(code string) bool { return !reaches(code) })
	seen.OnlyElsewhere = len(seen.Warehouses) == 0 && len(r.Warehouses) > 0
	seen.Steps = slices.DeleteFunc(slices.Clone(r.Steps), func(s RecallStep) bool {
		return s.Warehouse != "" && !reaches(s.Warehouse)
	})
	seen.Clearances = slices.DeleteFunc(slices.Clone(r.Clearances), func(c Clearance) bool {
		return !slices.ContainsFunc(seen.Steps, func(s RecallStep) bool {
			return s.Kind == StepCleared && s.Label == c.Label
		})
	})
	seen.Repacked = without(r.Repacked, func(line RepackedLine) bool { return !reaches(line.Warehouse) })
	return seen
}

// Notice tells a till which packs of a SKU must not leave, though the books say that they cannot.
type Notice struct {
	RecallID  ID     `json:"recall_id"`
	Warehouse string `json:"warehouse"`
	SKU       string `json:"sku,omitzero"`
	Reason    string `json:"reason,omitzero"`
	Selection
	RepackedFrom string `json:"repacked_from,omitzero" doc:"The recalled SKU, where these packs were made of it."`
}

// Repeats reports whether another notice is of the same recall, warehouse and packs.
func (n Notice) Repeats(other Notice) bool {
	return n.RecallID == other.RecallID && n.Warehouse == other.Warehouse && n.RepackedFrom == other.RepackedFrom &&
		(n.RepackedFrom == "" || n.SKU == other.SKU)
}
