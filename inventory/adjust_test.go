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

func TestAdjustmentsMoveUnitsBetweenBucketsAndNeverOverdraw(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 10 A 2027-04-01 cost=2")
	s.adjust(a, allocation.Freeze, "4").ok()
	s.adjust(a, allocation.Damage, "2").ok()
	s.adjust(a, allocation.Unfreeze, "1").ok()
	s.adjust(a, allocation.Deduct, "1").ok()
	s.wantBatch(a, "quantity=9 frozen=3 damaged=2 sellable=4 total_cost=18 version=5")
	for _, kind := range []allocation.EntryKind{allocation.Deduct, allocation.Freeze, allocation.Damage, allocation.Unfreeze} {
		s.adjust(a, kind, "5").refused(fault.InsufficientStock)
	}
	s.dispose(a, allocation.DamagedBucket, "3").refused(fault.InsufficientStock)
	s.dispose(a, allocation.ExpiredBucket, "1").refused(fault.InvalidState)
	s.dispose(a, allocation.RecalledBucket, "1").refused(fault.InvalidState)
	s.dispose(a, allocation.DamagedBucket, "2").ok()
	s.dispose(a, allocation.FrozenBucket, "3").ok()
	s.hold("MILK 1")
	s.adjust(a, allocation.Deduct, "4").refused(fault.InsufficientStock)
	s.wantBatch(a, "quantity=4 frozen=0 damaged=0 locked=1 total_cost=8")
}

func TestExpiredAndRecalledStockIsCountedAndDisposedOf(t *testing.T) {
	s := newShop(t)
	old, bad := s.receive("MILK 5 old 2027-03-10 total=1"), s.receive("MILK 5 bad 2027-04-01")
	order := s.order(allocation.OrderRequest{Mode: allocation.Hold, HoldSeconds: new(0)}, "MILK 2").ok().ID
	s.receive("MILK 5 good 2027-05-01")
	s.recall("bad")
	s.pass(day)
	s.count(old, "4").ok()
	s.dispose(old, allocation.ExpiredBucket, "4").ok()
	s.wantBatch(old, "quantity=0 total_cost=0")
	s.wantPicks(s.stored(order), "2 good")
	s.adjust(bad, allocation.Deduct, "1").refused(fault.BatchRecalled)
	s.dispose(bad, allocation.RecalledBucket, "5").ok()
	s.wantBatch(bad, "quantity=0 status=recalled")
}

func TestCountsLossComesFromMissingSellableHeldFrozenThenDamaged(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 10 A 2027-04-01 cost=1")
	s.takeBack(s.sell("MILK 2").ok().ID, "MILK 2").ok()
	s.adjust(a, allocation.Damage, "2").ok()
	order := s.hold("MILK 4")
	s.receive("MILK 9 B 2027-05-01")
	s.shortPick(order, a, "2").ok()
	for _, step := range [][2]string{
		{"7", "missing=0 sellable=1 locked=2 frozen=2 damaged=2"},
		{"5", "sellable=0 locked=1 frozen=2 damaged=2"},
		{"3", "sellable=0 locked=0 frozen=1 damaged=2"},
		{"6", "sellable=2 frozen=2 damaged=2 total_cost=6"},
		{"1", "sellable=0 frozen=0 damaged=1 total_cost=1"},
	} {
		s.count(a, step[0]).ok()
		s.wantBatch(a, step[1])
	}
	s.wantPicks(s.stored(order), "4 B")
}

func TestFreezeOrDamageOfHeldUnitsMovesTheNewestUnpickedHoldsFirst(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 6 A 2027-04-01")
	s.receive("MILK 9 B 2027-05-01")
	oldest, middle, picked := s.hold("MILK 2"), s.hold("MILK 2"), s.hold("MILK 2")
	s.pick(picked, a, "2").ok()
	s.adjust(a, allocation.Freeze, "3").ok()
	s.wantPicks(s.stored(oldest), "1 A, 1 B")
	s.wantPicks(s.stored(middle), "2 B")
	s.wantPicks(s.stored(picked), "2 A")
	s.adjust(a, allocation.Damage, "2").ok()
	s.wantPicks(s.stored(picked), "1 A, 1 B")
	s.want("to put back", s.stored(picked).PutBacks[0].Quantity, "1")
	s.wantBatch(a, "frozen=3 damaged=2 locked=1 sellable=0")
}

func TestRevaluedBatchSellsAtItsNewCost(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 4 A 2027-04-01 cost=2")
	order := s.hold("MILK 1")
	s.adjustBy(a, allocation.Adjustment{Kind: allocation.Revalue, UnitCost: new(amount("1.5"))}).ok()
	s.wantBatch(a, "unit_cost=1.5 total_cost=6")
	s.want("cost", s.confirm(order).ok().TotalCost, "1.5")
}

func TestCorrectedExpiryChangesTheOrderOfSaleAndMovesHolds(t *testing.T) {
	s := newShop(t)
	a, b := s.receive("MILK 5 A 2027-04-01"), s.receive("MILK 5 B 2027-05-01")
	order := s.hold("MILK 2")
	s.adjustBy(b, allocation.Adjustment{Kind: allocation.Correct, Scope: allocation.ScopeBatch, ExpiresOn: date("2027-03-20")}).ok()
	s.wantPicks(s.sell("MILK 1").ok(), "1 B")
	s.adjustBy(a, allocation.Adjustment{Kind: allocation.Correct, Scope: allocation.ScopeBatch, ExpiresOn: date("2027-03-01")}).ok()
	s.wantPicks(s.stored(order), "2 B")
	s.wantBatch(a, "locked=0 expires_on=2027-03-01")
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
	s.adjust(allocation.ID{Warehouse: 2, Serial: a.Serial}, allocation.Deduct, "1").refused(fault.NotFound)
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
	s.wantRows("5 -1 4, 5 0 5", `SELECT quantity_before, quantity_change, quantity_after FROM ledger WHERE kind = 'reconcile' ORDER BY id`)
}
