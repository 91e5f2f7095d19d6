package allocation_test

import (
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

func (s shop) useBy(name string, r allocation.LocationRequest) reply[allocation.LocationReply] {
	s.t.Helper()
	return decide(s, request{}, func(stock *allocation.Stock) (*allocation.LocationReply, error) {
		return stock.PutLocation(s.warehouses[s.warehouse], name, r)
	})
}

func (s shop) use(name string, use allocation.LocationUse) allocation.LocationReply {
	s.t.Helper()
	return s.useBy(name, allocation.LocationRequest{Use: use}).ok()
}

func TestNothingSellsFromStagingUntilItIsMovedOut(t *testing.T) {
	s := newShop(t)
	s.use("Dock", allocation.ForStaging)
	a := s.receive("MILK 5 A 2027-04-01 at=DOCK")
	s.receive("MILK 1 B 2027-05-01 at=A-1")
	s.want("staged", s.sell("MILK 2").refused(fault.InsufficientStock).Shortages[0].Blocked.Staged, "5")
	s.sell("MILK 1 A").refused(fault.InsufficientStock)
	s.move(a, "2", "A-1").ok()
	s.wantPicks(s.sell("MILK 3").ok(), "2 A, 1 B")
	s.move(a, "3", "A-2").ok()
	s.wantPicks(s.sell("MILK 3").ok(), "3 A")
}

func TestHoldsLeaveStockThatComesToBeInStaging(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 5 A 2027-04-01 at=A-1")
	s.receive("MILK 5 B 2027-05-01 at=A-2")
	s.receive("MILK 5 C 2027-06-01 at=A-3")
	order := s.hold("MILK 2")
	s.use("DOCK", allocation.ForStaging)
	s.move(a, "5", "dock").ok()
	s.wantPicks(s.stored(order), "2 B")
	s.want("holds", len(s.use("A-2", allocation.ForStaging).Holds), "1")
	s.wantPicks(s.stored(order), "2 C")
}

func TestPickSellsBeforeReserveOnlyAtEqualExpiry(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 1 old 2027-04-01 at=BULK")
	s.receive("MILK 1 sooner 2027-03-31 at=BULK")
	s.pass(day)
	s.receive("MILK 1 new 2027-04-01 at=A-1")
	s.use("bulk", allocation.ForReserve)
	s.wantPicks(s.sell("MILK 3").ok(), "1 sooner, 1 new, 1 old")
}

func TestQuarantineFreezesAllThatIsThereAndMovesHoldsOn(t *testing.T) {
	s := newShop(t)
	a, b := s.receive("MILK 5 A 2027-04-01 at=Fridge"), s.receive("MILK 5 B 2027-04-02 at=FRIDGE")
	eggs := s.receive("EGGS 4 E 2027-04-01 at=fridge")
	elsewhere := s.in("W2").receive("MILK 5 A 2027-04-01 at=Fridge")
	s.receive("MILK 2 C 2027-05-01 at=A-1")
	order := s.hold("MILK 3")
	s.pick(order, a, "1").ok()
	s.want("batches", s.use("fridge", allocation.ForQuarantine).Batches, "3")
	s.wantBatch(b, "frozen=5")
	s.wantBatch(eggs, "frozen=4")
	s.wantBatch(elsewhere, "frozen=0")
	s.wantPicks(s.stored(order), "2 C")
	s.putBack(order, a, "1").ok()
	s.wantBatch(a, "frozen=5 locked=0")
	s.want("the second time", s.use("FRIDGE", allocation.ForQuarantine).Version, "1")
}

func TestWhateverArrivesInQuarantineIsFrozen(t *testing.T) {
	s := newShop(t)
	sold := s.receive("MILK 2 A 2027-04-01 at=CAGE")
	sale := s.sell("MILK 2").ok().ID
	s.want("warnings", len(s.use("CAGE", allocation.ForQuarantine).Warnings), "1")
	s.want("warnings", len(s.restock(sale, "MILK 1 A").Warnings), "1")
	s.wantBatch(sold, "quantity=1 frozen=1")
	s.count(sold, "3").ok()
	s.wantBatch(sold, "quantity=3 frozen=3")
	s.wantBatch(s.receive("MILK 5 B 2027-04-01 at=cage"), "frozen=5")

	good := s.receive("MILK 5 C 2027-04-01 at=A-1")
	s.wantBatch(s.move(good, "2", "CAGE").ok().ID, "quantity=2 frozen=2")
	order := s.hold("MILK 1")
	s.wantBatch(s.move(good, "3", "CAGE").ok().ID, "quantity=3 frozen=3 locked=0")
	s.wantPicks(s.stored(order), "")
}

func TestLeavingQuarantineFreesNothing(t *testing.T) {
	s := newShop(t)
	a, b := s.receive("MILK 5 A 2027-04-01 at=CAGE"), s.receive("MILK 5 B 2027-04-01 at=CAGE")
	s.count(b, "4").ok()
	s.use("CAGE", allocation.ForQuarantine)
	s.adjust(a, allocation.Unfreeze, "1").refused(fault.InvalidState)
	s.wantBatch(s.move(a, "5", "A-1").ok().ID, "frozen=5")
	s.use("CAGE", allocation.ForPicking)
	s.count(b, "5").ok()
	s.sell("MILK 1").refused(fault.InsufficientStock)
	s.adjust(a, allocation.Unfreeze, "1").ok()
	s.wantPicks(s.sell("MILK 1").ok(), "1 A")
}

func TestAnOfflineSaleOfAQuarantinedPackIsBookedAndReported(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 5 A 2027-04-01 at=CAGE")
	s.use("CAGE", allocation.ForQuarantine)
	s.upload("MILK 2 A").ok()
	s.wantBatch(a, "quantity=3 frozen=3")
	s.wantDiscrepancies("quarantined 2")
}

func TestAStaleFormCannotEndAQuarantine(t *testing.T) {
	s := newShop(t)
	s.use("CAGE", allocation.ForQuarantine)
	stale := allocation.LocationRequest{Use: allocation.ForReserve, ExpectedVersion: new(int64(0))}
	s.useBy("CAGE", stale).refused(fault.VersionConflict)
}

func TestMissingUnitsThatTurnUpAfterAQuarantineStayFrozen(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 10 A 2027-04-01 at=FRIDGE")
	s.shortPick(s.hold("MILK 4"), a, "4").ok()
	s.use("FRIDGE", allocation.ForQuarantine)
	s.move(a, "10", "SPARE").ok()
	s.count(a, "10").ok()
	s.wantBatch(a, "quantity=10 frozen=10")
}
