package allocation_test

import (
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

func TestBadStockGoesBackToTheDepotAsItIs(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 5 A 2027-04-01")
	old, bad := s.receive("MILK 5 old 2027-03-01"), s.receive("MILK 5 bad 2027-04-01")
	s.adjust(a, allocation.Freeze, "1").ok()
	s.adjust(a, allocation.Damage, "2").ok()
	badLot := allocation.Selection{Lots: []string{"bad"}}
	s.recallBy(allocation.RecallRequest{Selection: badLot, Warehouses: []string{"W1"}}).ok()
	s.dispatchFrom(bad, "", "1").refused(fault.BatchRecalled)
	s.dispatchFrom(old, "", "1").refused(fault.InsufficientStock)
	s.dispatchFrom(a, allocation.ExpiredBucket, "1").refused(fault.InvalidState)
	s.dispatchFrom(a, allocation.FrozenBucket, "2").refused(fault.InsufficientStock)
	s.in("W3").dispatchFrom(a, "", "1").invalid("lines[0].batch_id")

	s.arrive(s.dispatchFrom(a, allocation.FrozenBucket, "1").ok().ID).ok()
	s.arrive(s.dispatchFrom(a, allocation.DamagedBucket, "2").ok().ID).ok()
	s.arrive(s.dispatchFrom(old, allocation.ExpiredBucket, "5").ok().ID).ok()
	s.arrive(s.dispatchFrom(bad, allocation.RecalledBucket, "5").ok().ID).ok()
	s.wantBatches("lot quantity frozen damaged status", "A 2 0 0 active, old 0 0 0 active, bad 0 0 0 recalled, "+
		"A 1 1 0 active, A 2 0 2 active, old 5 0 0 active, bad 5 0 0 recalled")
	s.in("W2").sell("MILK 1").refused(fault.InsufficientStock)
}

func TestTransferredPackThatIsExpiredByItsLabelArrivesFrozen(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 10 A 2027-06-01")
	s.arrive(s.dispatch("MILK 2").ok().ID, scanOf("A")+"(17)270301").ok()
	s.wantBatches("warehouse quantity frozen", "W1 8 0, W2 1 1")
}

func TestTransferLeavesByFEFOAndIsReceivedLostAndCancelledInParts(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 5 B 2027-05-01 cost=1")
	s.receive("MILK 3 A 2027-04-01 total=10")
	s.dispatch("MILK 9").refused(fault.InsufficientStock)
	transfer := s.dispatch("MILK 4").ok().ID
	s.want("status", s.arrive(transfer, "MILK 1").ok().Status, "in_transit")
	s.arrive(transfer, "MILK 4").refused(fault.InvalidState)
	s.want("lost", s.settle(transfer, allocation.Lost, "MILK 1 B").ok().Losses[0].Cost, "1")
	s.want("status", s.settle(transfer, allocation.Cancelled).ok().Status, "received")
	s.arrive(transfer).refused(fault.InvalidState)
	s.wantBatches("warehouse lot quantity total_cost", "W1 B 4 4, W1 A 2 6.666666666667, W2 A 1 3.333333333333")
}
