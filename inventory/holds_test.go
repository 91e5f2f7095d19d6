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
		// it gives way to a locked shelf
		if fault.CodeOf(swept) != fault.Unavailable && fault.CodeOf(swept) != fault.Overloaded {
			s.must(swept)
		}
		status := s.stored(order).Status
		for winner, answer := range map[allocation.Status]orderReply{
			allocation.Confirmed: confirmed, allocation.Released: released,
		} {
			if status == winner {
				answer.ok()
			} else {
				answer.refused(fault.InvalidState)
			}
		}
		s.wantRows("1", `SELECT count(*) FROM ledger WHERE reference_id = $1 AND locked_change < 0`, order.Number)
	}
	s.wantRows("0 100", `SELECT locked_quantity, quantity + (SELECT count(*) FROM allocations
		WHERE status = 'confirmed') FROM batches`)
}
