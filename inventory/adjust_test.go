package inventory_test

import (
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

func (s shop) dispose(id allocation.ID, from allocation.Bucket, quantity string) reply[allocation.Batch] {
	return s.adjustBy(id, allocation.Adjustment{Kind: allocation.Dispose, From: from, Quantity: new(amount(quantity))})
}

func (s shop) correctLot(id allocation.ID, lot string) reply[allocation.Batch] {
	return s.adjustBy(id, allocation.Adjustment{Kind: allocation.Correct, Scope: allocation.ScopeBatch, Lot: &lot})
}

func TestRevaluedBatchSellsAtItsNewCost(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 4 A 2027-04-01 cost=2")
	order := s.hold("MILK 1")
	s.adjustBy(a, allocation.Adjustment{Kind: allocation.Revalue, UnitCost: new(amount("1.5"))}).ok()
	s.wantBatch(a, "unit_cost=1.5 total_cost=6")
	s.want("cost", s.confirm(order).ok().TotalCost, "1.5")
}

func TestOnlyAnUntouchedBatchCanBeVoided(t *testing.T) {
	s := newShop(t)
	mistake, b := s.receive("MILK 5 A 2027-04-01 cost=1"), s.receive("MILK 5 B 2027-05-01")
	void := allocation.Adjustment{Kind: allocation.Void}
	s.adjustBy(mistake, void).ok()
	s.wantBatch(mistake, "quantity=0 total_cost=0 deleted=true")
	s.adjustBy(mistake, void).refused(fault.NotFound)
	s.count(mistake, "5").refused(fault.NotFound)
	s.move(mistake, "1", "B-1").refused(fault.NotFound)
	s.release(s.hold("MILK 1")).ok()
	s.adjustBy(b, void).refused(fault.InvalidState)
}

func TestBadAdjustmentNamesItsField(t *testing.T) {
	s := newShop(t)
	a, one := s.receive("MILK 5 A 2027-04-01"), new(amount("1"))
	for field, adjustment := range map[string]allocation.Adjustment{
		"kind":             {Kind: allocation.SaleEntry, Quantity: one},
		"quantity":         {Kind: allocation.Deduct, Quantity: new(amount("0.5"))},
		"from":             {Kind: allocation.Dispose, Quantity: one},
		"expected_version": {Kind: allocation.Count, Quantity: one},
		"unit_cost":        {Kind: allocation.Revalue},
		"lot":              {Kind: allocation.Correct},
	} {
		s.adjustBy(a, adjustment).invalid(field)
	}
	sendTo(s, s.store.Adjust, a, allocation.Adjustment{Kind: allocation.Deduct, Quantity: one}).invalid("reason")
	s.adjust(allocation.ID{Warehouse: 2, Number: a.Number}, allocation.Deduct, "1").refused(fault.NotFound)
	s.wantBatch(a, "version=1")
}

func TestReconcileBooksOrUndoesAChangeMadeBehindTheLedgersBack(t *testing.T) {
	s := newShop(t)
	kept, undone := s.receive("MILK 5 A 2027-04-01 cost=2"), s.receive("EGGS 5 E 2027-04-01 cost=2")
	s.hold("MILK 2")
	s.exec(`UPDATE batches SET quantity = 4, total_cost = 6, locked_quantity = 0`)
	reconcile := func(s shop, id allocation.ID, trust string) reply[allocation.Batch] {
		return sendTo(s, s.store.RepairBatch, id, allocation.CorrectionRequest{Trust: trust, Reason: "edited by hand"})
	}
	reconcile(s.as("warehouse"), kept, "batch").refused(fault.Forbidden)
	reconcile(s, kept, "luck").invalid("trust")
	reconcile(s, kept, "batch").ok()
	reconcile(s, undone, "ledger").ok()
	s.wantBatch(kept, "quantity=4 locked=2 total_cost=6 unit_cost=1.5")
	s.wantBatch(undone, "quantity=5 total_cost=10")
	s.wantRows("5 -1 4, 5 0 5",
		`SELECT quantity_before, quantity_change, quantity_after FROM ledger WHERE kind = 'reconcile' ORDER BY id`)
}
