package inventory_test

import (
	"testing"
	"time"

	"github.com/fefo/fefo/allocation"
)

func TestCountFileCannotFreeALotThatItNamesInTwoOfItsFormerWays(t *testing.T) {
	s := newShop(t)
	frozen, other := s.receive("MILK 3 X 2027-04-01 at=Q"), s.receive("MILK 5 Y 2027-04-01 at=A-1")
	s.adjust(frozen, allocation.Freeze, "3").ok()
	counted := s.moment()
	s.correctLot(frozen, "K").ok()
	s.correctLot(other, "K").ok()
	s.countAt(counted, binHeader, "MILK,Y,2027-04-01,9,A-1", "MILK,X,2027-04-01,0,Q").ok()
	s.wantBatch(other, "quantity=9 frozen=3")
}

func TestCountFilesLossFollowsUnitsThatWereMovedSinceOnlyOnce(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 10 A 2027-04-01 at=A-1")
	counted := s.moment()
	moved := s.move(a, "5", "B-1").ok().ID
	for range 2 {
		s.countAt(counted, binHeader, "MILK,A,2027-04-01,2,A-1").ok()
		s.wantBatch(a, "quantity=0")
		s.wantBatch(moved, "quantity=2")
	}
}

func TestCountsLossFollowsUnitsThatWereMovedSinceOnlyOnce(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 10 A 2027-04-01 at=A-1")
	s.pass(time.Minute)
	count := allocation.Adjustment{Kind: allocation.Count, Quantity: new(amount("2")), CountedAt: s.now()}
	s.pass(time.Minute)
	moved := s.move(a, "5", "B-1").ok().ID
	for range 2 {
		s.adjustBy(a, count).ok()
		s.wantBatch(a, "quantity=0")
		s.wantBatch(moved, "quantity=2")
	}
}
