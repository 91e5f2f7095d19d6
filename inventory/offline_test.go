package inventory_test

import (
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

const discrepanciesSQL = `SELECT kind, quantity FROM discrepancies WHERE resolved_at IS NULL ORDER BY id`

// upload books a sale that took place at opening time.
func (s shop) upload(replacesKey string, lines ...string) orderReply {
	return s.order(allocation.OrderRequest{Mode: allocation.Offline, SoldAt: opening, ReplacesKey: replacesKey},
		lines...)
}

func TestOfflineSaleBeyondTheBooksListsAShortfallForStaffToResolve(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 3 A 2027-04-01")
	sale := s.upload("", "MILK 5").ok()
	s.wantPicks(s.upload("", "EGGS 1").ok(), "")
	s.wantBatch(a, "quantity=0")
	s.wantRows("shortfall 2, shortfall 1", discrepanciesSQL)

	resolve := func() reply[allocation.Discrepancy] {
		return sendTo(s, s.store.ResolveDiscrepancy, sale.Discrepancies[0].ID,
			allocation.ReasonRequest{Reason: "a delivery was not booked"})
	}
	s.want("resolved by", resolve().ok().ResolvedBy, "ada")
	resolve().refused(fault.InvalidState)
	s.wantRows("shortfall 1", discrepanciesSQL)
}

func TestOfflineSaleAndTheAttemptThatItReplacesDeductOnce(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 50 A 2027-04-01")
	wentThrough := s.keyed("went-through").sell("MILK 1")
	wantSameAnswer(wentThrough, s.upload("went-through", "MILK 1"))
	s.wantBatch(a, "quantity=49")

	uploaded := s.upload("late", "MILK 1")
	wantSameAnswer(uploaded, s.keyed("late").sell("MILK 1"))
	s.keyed("late").deliver(receiptLine("MILK 1 B 2027-04-01")).refused(fault.IdempotencyKeyReused)
	s.wantBatch(a, "quantity=48")

	other := s.otherServer()
	for range 8 {
		key := s.call().Key
		online := later(func() orderReply { return other.keyed(key).sell("MILK 1") })
		wantSameAnswer(s.upload(key, "MILK 1"), <-online)
	}
	s.wantBatch(a, "quantity=40")
}

func TestOfflineSaleIsBookedThoughItsFirstAttemptWasRefused(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 1 A 2027-04-01")
	s.keyed("first").sell("MILK 2").refused(fault.InsufficientStock)
	s.wantPicks(s.upload("first", "MILK 2").ok(), "1 A")
	s.wantBatch(a, "quantity=0")

	s.keyed("receipt").receive("EGGS 1 E 2027-04-01")
	s.upload("receipt", "EGGS 1").invalid("replaces_key")
}

func TestOfflineSaleGivesItsHoldTheCustomerThatItLacked(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 5 A 2027-04-01")
	hold := s.order(allocation.OrderRequest{Mode: allocation.Hold, OrderRef: "web-7"}, "MILK 2").ok().ID
	s.order(allocation.OrderRequest{
		Mode: allocation.Offline, SoldAt: s.now(), AllocationID: hold, OrderRef: "till-3", CustomerRef: "card 12",
	}, "MILK 2").ok()
	s.wantRows("web-7 card 12", `SELECT order_ref || ' ' || customer_ref FROM allocations`)
}
