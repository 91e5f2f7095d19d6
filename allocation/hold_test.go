package allocation_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

func TestConfirmedHoldCannotBeReleased(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 50 A 2027-04-01 cost=2")
	order := s.hold("MILK 8")
	s.wantBatch(a, "quantity=50 locked=8 sellable=42 total_cost=100")
	s.want("cost", s.confirm(order).ok().TotalCost, "16")
	s.release(order).refused(fault.InvalidState)
	s.confirm(order).refused(fault.InvalidState)
	s.extend(order, 60).refused(fault.InvalidState)
	s.wantBatch(a, "quantity=42 locked=0 sellable=42 total_cost=84")
}

func TestLapsedHoldCannotBeConfirmedBeforeTheSweep(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 4 A 2027-04-01")
	order := s.hold("MILK 4")
	s.pass(15 * time.Minute)
	s.confirm(order).refused(fault.InvalidState)
	s.want("status", s.stored(order).Status, "expired")
	s.wantBatch(a, "sellable=4")
}

func TestHoldOutlivesItsDeadlineWhenExtendedUnlimitedOrBeingPicked(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 9 A 2027-04-01")
	extended, picked, started := s.hold("MILK 1"), s.hold("MILK 1"), s.hold("MILK 1")
	s.order(allocation.OrderRequest{Mode: allocation.Hold, HoldSeconds: new(0)}, "MILK 1").ok()
	s.pass(10 * time.Minute)
	s.extend(extended, 3600).ok()
	s.extend(extended, -1).invalid("hold_seconds")
	s.pick(picked, a, "1").ok()
	s.extend(picked, 1).ok()
	s.startPicking(started).ok()

	s.pass(time.Hour - time.Second)
	s.sweep()
	s.wantBatch(a, "locked=4")
	s.pass(time.Second)
	s.sweep()
	s.want("status", s.stored(extended).Status, "expired")
	s.wantBatch(a, "locked=3")
}

func TestHoldingLongerNeverShortensAHold(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 5 A 2027-04-01")
	order := s.hold("MILK 1")
	longer := func(d time.Duration) orderReply {
		return s.extendBy(order, allocation.ExtendRequest{HoldSeconds: new(int(d.Seconds())), OnlyLonger: true})
	}
	longer(7 * day).ok()
	longer(time.Hour).refused(fault.InvalidState)
	s.want("deadline", s.stored(order).ExpiresAt.Sub(opening), "168h0m0s")
}

func TestSweepMovesAHoldOffALotThatStoppedSellingUnderItsOwnTerms(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 5 A 2027-03-15")
	s.receive("MILK 5 B 2027-03-16")
	c := s.receive("MILK 5 C 2027-05-01")
	terms := allocation.OrderRequest{Mode: allocation.Hold, HoldSeconds: new(0), MinShelfLifeDays: 5}
	anyLot, named := s.order(terms, "MILK 2").ok().ID, s.order(terms, "MILK 1 A").ok().ID
	s.pass(2 * day)
	s.sweep()
	s.wantPicks(s.stored(anyLot), "2 C")
	s.wantPicks(s.stored(named), "")
	s.wantBatch(a, "locked=0")
	s.wantBatch(c, "locked=2")
	s.confirmPartly(named).refused(fault.InsufficientStock)
}

func TestConfirmingSellsNothingThatExpiredWhileHeld(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 5 A 2027-03-10")
	s.receive("MILK 5 B 2027-05-01")
	order := s.order(allocation.OrderRequest{Mode: allocation.Hold, HoldSeconds: new(0)}, "MILK 2").ok().ID
	s.pass(day)
	s.wantPicks(s.confirm(order).ok(), "2 B")
	s.wantBatch(a, "quantity=5 locked=0")
}

func TestShortHoldConfirmsOnlyInPartOrOnceRestocked(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 6 A 2027-04-01")
	s.receive("MILK 2 B 2027-05-01")
	first, second := s.hold("MILK 3"), s.hold("MILK 3")
	s.recall("A")
	short := s.confirm(first).refused(fault.InsufficientStock).Shortages[0]
	s.want("requested, available, recalled, locked",
		[]any{short.Requested, short.Available, short.Blocked.Recalled, short.Blocked.Locked}, "[3 2 6 0]")
	s.wantPicks(s.confirmPartly(first).ok(), "2 B")

	s.receive("MILK 9 C 2027-06-01")
	s.wantPicks(s.confirm(second).ok(), "3 C")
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

func TestHoldsOnManyShelvesMoveInAFewRounds(t *testing.T) {
	s := newShop(t)
	var scanned []string
	for i := range 20 {
		sku := fmt.Sprint("P", i)
		s.putProduct(sku, allocation.ProductRequest{Name: &sku}).ok()
		s.receive(sku + " 2 A 2027-04-01")
		s.receive(sku + " 1 B 2027-05-01")
		s.receive(sku + " 1 C 2027-06-01")
		s.hold(sku + " 2")
		scanned = append(scanned, sku+" 2 A")
	}
	s.upload(scanned...).ok()
	s.wantPicks(*oldestFirst(s.orders)[19], "1 B, 1 C")
	if s.rounds > 6 {
		t.Errorf("it took %d rounds of loading", s.rounds)
	}
}
