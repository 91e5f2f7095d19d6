package allocation_test

import (
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

func TestMovedUnitsKeepTheirLabelsCostAndPlaceInLine(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 5 A 2027-04-01 cost=2 at=A-1")
	s.pass(day)
	s.receive("MILK 5 later 2027-04-01")
	order := s.hold("MILK 2")
	s.move(a, "4", "B-1").refused(fault.InsufficientStock)
	s.move(a, "1", "A-1").refused(fault.InvalidState)
	s.wantBatch(s.move(a, "3", "B-1").ok().ID, "quantity=3 total_cost=6 lot=A expires_on=2027-04-01 location=B-1")
	s.wantPicks(s.sell("MILK 1").ok(), "1 A")

	s.want("the whole batch", s.move(a, "2", "C-1").ok().ID, a.String())
	moved := s.stored(order)
	s.want("the hold's location and version", []any{moved.Lines[0].Picks[0].Location, moved.Version}, "[C-1 2]")
}

func TestBadStockCanBeMovedAndStaysBad(t *testing.T) {
	s := newShop(t)
	old, bad := s.receive("MILK 5 old 2027-03-01"), s.receive("MILK 5 bad 2027-04-01")
	s.adjust(old, allocation.Damage, "2").ok()
	recall := s.recall("bad")
	s.wantBatch(s.move(old, "1", "bin").ok().ID, "quantity=1 expires_on=2027-03-01")
	toBin := allocation.MoveRequest{Quantity: amount("2"), Location: "bin", Bucket: allocation.DamagedBucket}
	damaged := s.moveBy(old, toBin).ok()
	s.wantBatch(damaged.ID, "quantity=2 damaged=2")
	caged := s.move(bad, "1", "cage").ok().ID
	s.wantBatch(caged, "status=recalled")
	s.lift(recall.ID).ok()
	s.wantBatch(caged, "status=active")
}

func TestMovesToOneShelfMakeOneBatch(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 10 A 2027-04-01 total=20 at=BULK")
	face := s.move(a, "2", "A-1").ok().ID
	s.sell("MILK 1").ok()
	s.want("the second move", s.move(a, "3", "a-1").ok().ID, face.String())
	s.want("the way back", s.move(face, "1", "bulk").ok().ID, a.String())
	s.count(face, "0").ok()
	s.want("a refill", s.move(a, "1", "A-1").ok().ID, face.String())
	s.wantBatches("location quantity total_cost", "BULK 4 8, A-1 1 2")
}

func TestMovedUnitsJoinOnlyTheirOwnLineLabelAndState(t *testing.T) {
	for name, differ := range map[string]func(s shop, there allocation.ID){
		"another label": func(s shop, there allocation.ID) {
			s.correct(there, allocation.ScopeBatch, allocation.Label{Lot: "B"}).ok()
		},
		"all frozen": func(s shop, there allocation.ID) { s.adjust(there, allocation.Freeze, "2").ok() },
		"another line": func(s shop, there allocation.ID) {
			s.move(there, "2", "A-2").ok()
			s.receive("MILK 2 A 2027-04-01 at=A-1")
		},
		"missing units": func(s shop, there allocation.ID) {
			s.use("BULK", allocation.ForReserve)
			s.shortPick(s.hold("MILK 1"), there, "1").ok()
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			a := s.receive("MILK 10 A 2027-04-01 at=BULK")
			differ(s, s.move(a, "2", "A-1").ok().ID)
			s.wantBatch(s.move(a, "3", "A-1").ok().ID, "quantity=3 sellable=3 lot=A")
		})
	}
}

func TestRecalledUnitsThatJoinOthersOnAShelfAreNotSetAside(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 10 A 2027-04-01 at=BULK")
	face := s.move(a, "2", "A-1").ok().ID
	recall := s.recall("A").ID
	s.move(a, "3", "A-1").ok()
	s.want("on the shelf", s.batches[face].StillOnShelf(recall), "5")
}
