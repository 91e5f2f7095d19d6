package inventory_test

import (
	"context"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

func (s shop) extend(id allocation.ID, seconds int) orderReply {
	return sendTo(s, s.store.Extend, id, allocation.ExtendRequest{HoldSeconds: &seconds})
}

func (s shop) confirmPartly(id allocation.ID) orderReply {
	return sendTo(s, s.store.Confirm, id, allocation.ConfirmRequest{AllowPartial: true})
}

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

func TestSecondReleaseChangesNothing(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 10 A 2027-04-01")
	order := s.hold("MILK 2")
	s.want("status", s.release(order).ok().Status, "released")
	s.release(order).refused(fault.InvalidState)
	s.confirm(order).refused(fault.InvalidState)
	s.confirm(a).refused(fault.NotFound)
	s.wantBatch(a, "sellable=10 locked=0 version=3")
}

func TestUnpaidHoldLapsesAlsoAcrossARestart(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 4 A 2027-04-01")
	order := s.hold("MILK 4")
	s.pass(15*time.Minute - time.Second)
	s.sweep()
	s.sell("MILK 1").refused(fault.InsufficientStock)

	s.pass(time.Second)
	ctx, stop := context.WithCancel(t.Context())
	var sweepers sync.WaitGroup
	defer sweepers.Wait()
	defer stop()
	for _, restarted := range []shop{s.otherServer(), s.otherServer()} {
		sweepers.Go(func() { restarted.store.SweepHolds(ctx, slog.New(slog.DiscardHandler)) })
	}
	s.await("the hold to lapse", func() bool { return s.stored(order).Status == allocation.Expired })
	s.wantBatch(a, "sellable=4 locked=0 version=3")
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
	sendTo(s, s.store.StartPicking, started, struct{}{}).ok()

	s.pass(time.Hour - time.Second)
	s.sweep()
	s.wantBatch(a, "locked=4")
	s.pass(time.Second)
	s.sweep()
	s.wantRows("expired, held, held, held", `SELECT status FROM allocations ORDER BY id`)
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
	s.want("requested, available, recalled, locked", []any{short.Requested, short.Available, short.Blocked.Recalled, short.Blocked.Locked}, "[3 2 6 0]")
	s.wantPicks(s.confirmPartly(first).ok(), "2 B")

	s.receive("MILK 9 C 2027-06-01")
	s.wantPicks(s.confirm(second).ok(), "3 C")
}

func TestExactlyOneOfConfirmReleaseAndExpiryEndsAHold(t *testing.T) {
	s := newShop(t)
	other, sweeper := s.otherServer(), s.otherServer()
	s.receive("MILK 100 A 2027-04-01")
	for round := range 18 {
		order := s.hold("MILK 1")
		var confirmed, released orderReply
		var swept error
		racers := []func(){
			func() { confirmed = s.confirm(order) },
			func() { released = other.release(order) },
			func() { s.pass(time.Hour); swept = sweeper.store.Sweep(t.Context()) },
		}
		together(3, func(i int) {
			if i != round%3 {
				time.Sleep(time.Duration(round) * time.Millisecond / 2) // gives each a turn at winning
			}
			racers[i]()
		})
		if fault.CodeOf(swept) != fault.Unavailable && fault.CodeOf(swept) != fault.Overloaded { // it gives way to a locked shelf
			s.must(swept)
		}
		status := s.stored(order).Status
		for winner, answer := range map[allocation.Status]orderReply{allocation.Confirmed: confirmed, allocation.Released: released} {
			if status == winner {
				answer.ok()
			} else {
				answer.refused(fault.InvalidState)
			}
		}
		s.wantRows("1", `SELECT count(*) FROM ledger WHERE reference_id = $1 AND locked_change < 0`, order.Serial)
	}
	s.wantRows("0 100", `SELECT locked_quantity, quantity + (SELECT count(*) FROM allocations WHERE status = 'confirmed') FROM batches`)
}
