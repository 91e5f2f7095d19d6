package allocation_test

import (
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

// leaveTwoInATote picks all three units of lot A, and then wants only one.
func (s shop) leaveTwoInATote() (order, a allocation.ID) {
	a, order = s.receive("MILK 3 A 2027-04-01"), s.hold("MILK 3")
	s.pick(order, a, "3").ok()
	s.amend(order, "MILK 1").ok()
	return order, a
}

func TestUnitsInAToteGoToNoOtherOrderUntilTheyArePutBack(t *testing.T) {
	s := newShop(t)
	order, a := s.leaveTwoInATote()
	s.receive("MILK 3 B 2027-05-01")
	s.wantPicks(s.stored(s.hold("MILK 1")), "1 B")
	s.putBack(order, a, "1").ok()
	s.wantPicks(s.stored(s.hold("MILK 2")), "1 A, 1 B")
}

func TestUnitsTooOldForTheirOrderStayHeldInItsTote(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 2 A 2027-03-12")
	s.receive("MILK 2 B 2027-05-01")
	order := s.hold("MILK 2")
	s.pick(order, a, "2").ok()
	s.amendBy(order, allocation.AmendRequest{DeliverOn: date("2027-03-13")}).ok()
	s.wantBatch(a, "locked=2")
}

func TestHeldPutBackGivesWayToWhateverElseBecomesOfItsUnits(t *testing.T) {
	for name, c := range map[string]struct {
		then func(s shop, order, a allocation.ID)
		want string
	}{
		"frozen":   {func(s shop, _, a allocation.ID) { s.adjust(a, allocation.Freeze, "2").ok() }, "locked=1"},
		"counted":  {func(s shop, _, a allocation.ID) { s.count(a, "2").ok() }, "quantity=2 locked=2"},
		"recalled": {func(s shop, _, _ allocation.ID) { s.recall("A") }, "locked=0"},
		"released": {func(s shop, order, _ allocation.ID) { s.release(order).ok() }, "locked=0"},
		"sold":     {func(s shop, order, _ allocation.ID) { s.uploadHold(order, "MILK 3") }, "quantity=0"},
		"wanted":   {func(s shop, order, _ allocation.ID) { s.amend(order, "MILK 3").ok() }, "locked=3"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			order, a := s.leaveTwoInATote()
			c.then(s, order, a)
			s.wantBatch(a, c.want)
		})
	}
}

func TestUnitsInTheToteOfAReleasedOrderAreNotMissing(t *testing.T) {
	s := newShop(t)
	first, a := s.leaveTwoInATote()
	s.release(first).ok()
	second := s.hold("MILK 3")
	s.shortPick(second, a, "3").refused(fault.InvalidState)
	s.putBack(first, a, "3").ok()
	s.shortPick(second, a, "1").ok()
}

func TestUnitsThatNoToteExplainsAreMissing(t *testing.T) {
	s := newShop(t)
	a, first := s.receive("MILK 5 A 2027-04-01"), s.hold("MILK 2")
	s.pick(first, a, "2").ok()
	s.release(first).ok()
	s.shortPick(s.hold("MILK 3"), a, "3").ok()
}

func TestLineIsAsOrderedAgainOnceItsWeighedPieceIsPutBack(t *testing.T) {
	for _, weight := range []string{"0.46", "0.55"} {
		s := newDeli(t)
		brie := s.receive("BRIE 2 A 2027-04-01")
		order := s.hold("BRIE 0.5")
		s.weigh(order, brie, weight).ok()
		s.wantList(s.putBack(order, brie, weight).ok(), "0/0.5 A")
		s.wantLines(s.stored(order), "[BRIE 0.5 0.5 0]")
	}
}

func TestUnitsInAToteAreLockedAgainWhenTheirBatchIsFreed(t *testing.T) {
	for name, blockAndFree := range map[string]func(s shop, a allocation.ID){
		"staging": func(s shop, a allocation.ID) {
			s.use("A-1", allocation.ForStaging)
			s.move(a, "4", "A-2").refused(fault.InsufficientStock)
			s.use("A-1", allocation.ForPicking)
		},
		"unfreezing": func(s shop, a allocation.ID) {
			s.adjust(a, allocation.Freeze, "5").ok()
			s.adjust(a, allocation.Unfreeze, "3").ok()
			s.wantBatch(a, "frozen=2 locked=0")
			s.adjust(a, allocation.Unfreeze, "2").ok()
		},
		"a clearing": func(s shop, _ allocation.ID) {
			s.clearAll(clearing{Kind: allocation.Freeze, ClearingScope: located("A-1")}).ok()
			s.clearAll(clearing{Kind: allocation.Unfreeze, ClearingScope: located("A-1")}).ok()
		},
		"a lift":      func(s shop, _ allocation.ID) { s.lift(s.recall("A").ID).ok() },
		"a clearance": func(s shop, a allocation.ID) { s.clear(s.recall("A").ID, a).ok() },
		"a correction": func(s shop, a allocation.ID) {
			s.correct(a, "", allocation.Label{Lot: "A", ExpiresOn: date("2027-01-04")}).ok()
			s.correct(a, "", allocation.Label{Lot: "A", ExpiresOn: date("2027-04-01")}).ok()
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			a, order := s.receive("MILK 5 A 2027-04-01 at=A-1"), s.hold("MILK 2")
			s.receive("MILK 2 B 2027-05-01 at=B-1")
			s.pick(order, a, "2").ok()
			blockAndFree(s, a)
			s.sell("MILK 4").refused(fault.InsufficientStock)
			s.putBack(order, a, "2").ok()
			s.wantPicks(s.sell("MILK 5").ok(), "5 A")
		})
	}
}

func TestPutBackGoesWhereItsBatchHasGone(t *testing.T) {
	s := newShop(t)
	order, a := s.leaveTwoInATote()
	s.use("CAGE", allocation.ForQuarantine)
	s.move(a, "3", "CAGE").ok()
	s.want("location", s.stored(order).PutBacks[0].Location, "CAGE")
	s.release(order).ok()
	s.move(a, "3", "SKIP").ok()
	s.want("after a release", s.stored(order).PutBacks[0].Location, "SKIP")
}

func TestReturnNoteCountsNoLockedPutBackAsTaken(t *testing.T) {
	s := newShop(t)
	a, order := s.receive("MILK 10 A 2027-04-01"), s.hold("MILK 5")
	s.pick(order, a, "5").ok()
	s.amend(order, "MILK 2").ok()
	outcome := s.clearAll(clearing{Kind: allocation.ReturnToSupplier, BatchIDs: listOf(a)}).ok()
	s.wantItems(outcome, "5 A sellable", "5 A held")
	s.want("on trolleys", outcome.Items[0].OnTrolleys, "0")
}
