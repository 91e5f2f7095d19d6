package allocation

import (
	"slices"

	"github.com/fefo/fefo/internal/fault"
)

// CorrectionRequest settles a difference between a batch and its ledger.
type CorrectionRequest struct {
	Trust  string `json:"trust" enum:"ledger,batch" doc:"ledger resets the batch to the sum of its entries. batch books the difference as an entry."`
	Reason string `json:"reason"`
}

// Check is for before the request is decided.
func (r CorrectionRequest) Check() error {
	if err := checkReason(r.Reason); err != nil {
		return err
	}
	if r.Trust != "ledger" && r.Trust != "batch" {
		return fault.BadField("trust", "repair.unknown_trust")
	}
	return nil
}

// RepairBatch makes a batch and its ledger agree again after something outside
// fefo changed one of them. The repair is an entry that anyone can see.
func (s *Stock) RepairBatch(id ID, r CorrectionRequest) (*Batch, error) {
	b, err := s.lockBatch(id)
	if err != nil {
		return nil, err
	}
	found := *b
	s.rebase(b, s.Needs.LedgerSums.get(s, id))
	holds, booked, target := s.holdsOn(b), *b, *b
	if r.Trust == "batch" {
		// Holds need their units, so what is locked always follows them.
		target = found
		target.Locked = heldOn(s, b, holds)
		if found.TotalCost.Equal(booked.TotalCost) && !found.Quantity.Equal(booked.Quantity) {
			target.TotalCost = found.Quantity.Mul(found.UnitCost) // whoever changed the quantity forgot its cost
		}
	}
	if target.Since(&Batch{}).hasNegativePart() {
		return nil, fault.InvalidState.Because("repair.negative", fault.Choice("trust", r.Trust))
	}
	reason := fault.Say("reason.repaired", fault.Text("reason", r.Reason), fault.Choice("trust", r.Trust),
		fault.Amount("quantity", found.Quantity), fault.Amount("cost", found.TotalCost),
		fault.Amount("booked_quantity", booked.Quantity), fault.Amount("booked_cost", booked.TotalCost))
	s.book(b, target.Since(&booked), Cause{Kind: ReconcileEntry}.WithReason(reason))
	if b.Quantity.IsPositive() {
		b.UnitCost = UnitCostOf(b.TotalCost, b.Quantity)
	}
	s.amend(b, (*Batch).SetStatusByCatches)
	amendVerdicts(s, b, s.Needs.LineLabels.get(s, b.SKU))
	return s.announceBatch(BatchReconciled, b), nil
}

func (c Change) hasNegativePart() bool {
	return slices.ContainsFunc([]Amount{c.Sellable(), c.Cost, c.Frozen, c.Damaged, c.Locked, c.Missing},
		Amount.IsNegative)
}

// rebase sets a batch to the sums of its ledger, for the entry that makes the two agree.
func (s *Stock) rebase(b *Batch, sums LedgerSums) {
	s.remember(b)
	b.Quantity, b.Frozen, b.Missing, b.Damaged = sums.Quantity, sums.Frozen, sums.Missing, sums.Damaged
	b.Locked, b.Sellable, b.TotalCost, b.Version = sums.Locked, sums.Sellable(), sums.Cost,
		max(b.Version, sums.LastVersion)
}

func heldOn(s *Stock, b *Batch, holds []ID) (held Amount) {
	for _, id := range holds {
		held = held.Add(s.Order(id).HeldOf(b.ID))
	}
	return held
}
