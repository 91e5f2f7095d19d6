package allocation_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/fefo/fefo/allocation"
)

// The checks are those of decide and commit. This test brings them requests that nobody thought of.
func TestNoRequestDependsOnWhatIsLoadedOrLeavesATraceWhenUndone(t *testing.T) {
	for seed := range uint64(40) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			d := dice{newShop(t), rand.New(rand.NewPCG(seed, 0))}
			d.receive("MILK 9 A 2027-04-01")
			d.hold("MILK 1")
			d.dispatch("MILK 1").ok()
			d.recall("Z")
			const requests = 80
			for range requests {
				oneOf(d, d.requests()...)()
			}
			if len(d.ledger) < requests/4 {
				t.Errorf("only %d entries were booked, so little was tested", len(d.ledger))
			}
		})
	}
}

type dice struct {
	shop
	random *rand.Rand
}

func oneOf[T any](d dice, choices ...T) T { return choices[d.random.IntN(len(choices))] }

func (d dice) line() string {
	return fmt.Sprint(oneOf(d, "MILK ", "MILK ", "EGGS "), 1+d.random.IntN(5), oneOf(d, "", "", " A", " B"))
}

// requests returns one of each kind, about things that exist. Many will be refused.
func (d dice) requests() []func() {
	s, units, lot := d.in(oneOf(d, "W1", "W1", "W2")), oneOf(d, "1", "2", "4"), oneOf(d, "A", "B", "C")
	orders := oldestFirst(d.orders)
	order, batch := oneOf(d, orders[max(0, len(orders)-3):]...), oneOf(d, oldestFirst(d.batches)...).ID
	recall, transfer := oneOf(d, oldestFirst(d.recalls)...).ID, oneOf(d, oldestFirst(d.transfers)...).ID
	listed, expiry := batch, allocation.DateOf(d.now).AddDays(d.random.IntN(6))
	for _, p := range order.Picks() {
		listed = p.BatchID
	}
	terms := allocation.OrderRequest{
		Mode: allocation.Hold, HoldSeconds: new(oneOf(d, 0, 900)), MinShelfLifeDays: oneOf(d, 0, 0, 2),
		FallbackWarehouses: []string{"W2"}, AllowSplit: oneOf(d, true, false), AllowPartial: oneOf(d, true, false),
	}
	offline := allocation.OrderRequest{SoldAt: d.now.Add(-time.Minute)}
	offline.AllocationID = oneOf(d, order.ID, allocation.ID{})
	pick := allocation.PickRequest{BatchID: listed, Quantity: amount("1"), Brief: oneOf(d, true, false)}
	swap := allocation.SwapRequest{BatchID: listed, Quantity: amount("1"), ToBatchID: batch, Reason: "near"}
	receive := func() { s.receive(fmt.Sprint(oneOf(d, "MILK", "MILK", "EGGS"), " 6 ", lot, " ", expiry, " total=10")) }
	hold := func() { s.order(terms, d.line(), d.line()) }
	return []func(){
		receive, receive, receive, receive, hold, hold, hold, s.sweep,
		func() { s.pass(oneOf(d, time.Minute, time.Hour, day)) },
		func() { s.sell(d.line()) },
		func() { s.soldOffline(offline, d.line(), d.line()) },
		func() { s.confirmPartly(order.ID) },
		func() { s.release(order.ID) },
		func() { s.takeBack(order.ID, "MILK 1 "+lot) },
		func() { s.pickBy(order.ID, pick) },
		func() { s.startPicking(order.ID) },
		func() { s.putBack(order.ID, listed, "1") },
		func() { s.shortPick(order.ID, listed, "1") },
		func() { s.swap(order.ID, swap) },
		func() { s.adjust(batch, oneOf(d, allocation.Freeze, allocation.Unfreeze, allocation.Damage), units) },
		func() { s.adjustBy(batch, allocation.Adjustment{Kind: allocation.Void}) },
		func() { s.count(batch, units) },
		func() {
			s.correct(batch, oneOf(d, "", "batch", "delivery"), allocation.Label{Lot: lot, ExpiresOn: expiry})
		},
		func() { s.move(batch, units, lot) },
		func() { d.dispatch(d.line()) },
		func() { s.settle(transfer, oneOf(d, allocation.Received, allocation.Cancelled, allocation.Lost)) },
		func() { s.recall(lot) },
		func() { s.lift(recall) },
		func() { s.clear(recall, batch) },
		func() { s.checkShelf(recall) },
	}
}
