package allocation_test

import (
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

func TestAdjustmentsMoveUnitsBetweenBucketsAndNeverOverdraw(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 10 A 2027-04-01 cost=2")
	s.adjust(a, allocation.Freeze, "4").ok()
	s.adjust(a, allocation.Damage, "2").ok()
	s.adjust(a, allocation.Unfreeze, "1").ok()
	s.adjust(a, allocation.Deduct, "1").ok()
	s.wantBatch(a, "quantity=9 frozen=3 damaged=2 sellable=4 total_cost=18 version=5")
	for _, kind := range []allocation.EntryKind{"deduct", "freeze", "damage", "unfreeze"} {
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

func TestRepairTrustsTheBatchOrItsLedgerAndKeepsWhatIsHeld(t *testing.T) {
	for trust, wanted := range map[string]string{
		"batch":  "quantity=4 locked=2 total_cost=8",
		"ledger": "quantity=5 locked=2 total_cost=10",
	} {
		s := newShop(t)
		a := s.receive("MILK 5 A 2027-04-01 cost=2")
		s.hold("MILK 2")
		s.batches[a].Apply(allocation.Change{Quantity: amount("-1"), Locked: amount("-2")})
		s.batches[a] = asStored(s.batches[a])
		r := allocation.CorrectionRequest{Trust: trust, Reason: "edited by hand"}
		decide(s, request{invalid: r.Check()}, bind((*allocation.Stock).RepairBatch, a, r)).ok()
		s.wantBatch(a, wanted)
	}
}
