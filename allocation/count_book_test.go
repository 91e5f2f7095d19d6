package allocation_test

import (
	"testing"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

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

func TestBlockedUnitsThatACountFindsAgainStayBlocked(t *testing.T) {
	for name, mistake := range map[string]func(s shop, a allocation.ID){
		"frozen after a wrong count": func(s shop, a allocation.ID) {
			s.count(a, "1").ok()
			s.adjust(a, allocation.Freeze, "1").ok()
		},
		"disposed of": func(s shop, a allocation.ID) {
			s.adjust(a, allocation.Freeze, "10").ok()
			s.dispose(a, allocation.FrozenBucket, "10").ok()
		},
		"all damaged": func(s shop, a allocation.ID) {
			s.adjust(a, allocation.Deduct, "5").ok()
			s.adjust(a, allocation.Damage, "5").ok()
		},
		"lost from another bin": func(s shop, a allocation.ID) {
			moved := s.move(a, "9", "Q").ok().ID
			s.adjust(a, allocation.Deduct, "1").ok()
			s.count(moved, "10").ok()
			s.adjust(moved, allocation.Freeze, "10").ok()
			s.count(moved, "0").ok()
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			a := s.receive("MILK 10 A 2027-04-01")
			mistake(s, a)
			s.count(a, "10").ok()
			s.wantBatch(a, "quantity=10 sellable=0")
		})
	}
}

func TestCountIsTakenAgainstTheBooksOfItsTimeAndALaterOneStands(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 6 A 2027-04-01")
	countAt := func(after time.Duration, found string) batchReply {
		count := allocation.Adjustment{Kind: allocation.Count, Quantity: new(amount(found))}
		count.CountedAt = opening.Add(after)
		return s.adjustBy(a, count)
	}
	s.pass(time.Hour)
	s.sell("MILK 3").ok()
	countAt(-time.Minute, "4").invalid("counted_at")
	countAt(day, "4").invalid("counted_at")
	s.want("left", countAt(2*time.Minute, "4").ok().Quantity, "1")
	countAt(time.Minute, "6").refused(fault.InvalidState)
}
