package allocation_test

import (
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

func TestOnceAUnitIsPickedOnlyPickedUnitsSell(t *testing.T) {
	s := newShop(t)
	a, eggs := s.receive("MILK 10 A 2027-04-01"), s.receive("EGGS 10 E 2027-04-01")
	order := s.hold("MILK 8", "EGGS 1")
	s.pick(order, a, "5").ok()
	s.confirm(order).refused(fault.InvalidState)
	s.wantPicks(s.confirmPartly(order).ok(), "5 A")
	s.wantBatch(a, "quantity=5 locked=0")
	s.wantBatch(eggs, "quantity=10 locked=0")
}

func TestFinishingWithWhatIsPickedTakesNothingThatCameFree(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 5 A 2027-04-01")
	order := s.hold("MILK 5")
	s.pick(order, a, "2").ok()
	seen := s.shortPick(order, a, "3").ok().Version
	s.confirm(order).refused(fault.InsufficientStock)
	b := s.receive("MILK 9 B 2027-05-01")
	s.wantPicks(s.confirmBy(order, allocation.ConfirmRequest{AllowPartial: true, ExpectedVersion: &seen}).ok(), "2 A")
	s.wantBatch(b, "quantity=9 locked=0")
}

func TestPaperListThatARecallOvertookIsNotConfirmedBlind(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 5 A 2027-04-01")
	s.receive("MILK 5 B 2027-05-01")
	printed, untouched := s.hold("MILK 2"), s.hold("MILK 2")
	onPaper := s.startPicking(printed).ok().Version
	s.recall("A")
	s.confirm(untouched).ok()
	s.confirm(printed).refused(fault.VersionConflict)
	s.confirmAt(printed, onPaper).refused(fault.VersionConflict)
	s.wantPicks(s.confirmAt(printed, s.stored(printed).Version).ok(), "2 B")
}
