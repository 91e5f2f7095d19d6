package reconcile

import (
	"github.com/go-json-experiment/json"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

// The figures of a clearing's note, by batch.
var (
	clearedFigure     = fault.Say("figure.cleared")
	clearedCostFigure = fault.Say("figure.cleared_cost")
)

// The quantity of such an entry is its units, whichever way they went. A single adjustment has no reference,
// and that of a shelf check is a recall, which is in no warehouse.
const clearingEntriesSQL = `SELECT reference_id, reference_warehouse_id, batch_id, warehouse_id, kind,
		greatest(abs(quantity_change), abs(frozen_change), abs(damaged_change))::text, locked_change::text,
		cost_change::text
	FROM ledger WHERE kind IN ('dispose', 'return_to_supplier', 'freeze', 'unfreeze', 'damage')
		AND reference_warehouse_id <> 0 AND ` + covered + ` ORDER BY reference_id, reference_warehouse_id`

func clearingProblem(id allocation.ID) Problem { return Problem{Kind: Clearing, ClearingID: id} }

func (a *audit) checkClearings() error {
	return a.checkDocuments(documents{
		name:       "clearings",
		recordsSQL: `SELECT id, warehouse_id, document FROM clearings WHERE ` + covered + ` ORDER BY id, warehouse_id`,
		entriesSQL: clearingEntriesSQL, scan: scanDocument, problem: clearingProblem, claim: a.claimClearing,
		book: func(e *booking, f figures) {
			f.book(e.batch, clearedFigure, e.quantity)
			f.book(e.batch, clearedCostFigure, e.cost.Neg())
		},
	})
}

func (a *audit) claimClearing(r *record, f figures) bool {
	var clearing allocation.Clearing
	if json.Unmarshal(r.document, &clearing) != nil {
		a.differ(clearingProblem(r.id), fault.Say("figure.document"), fault.Say("finding.unreadable"), byLedger,
			fault.Say("finding.readable"))
		return false
	}
	for _, item := range clearing.Items {
		f.claim(item.BatchID, clearedFigure, item.Quantity)
		if clearing.Kind.Removes() {
			f.claim(item.BatchID, clearedCostFigure, item.Cost)
		}
	}
	return true
}
