package inventory_test

import (
	"strconv"
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

func (s shop) tripsOf(call func()) (count int) {
	s.betweenTrips(func() { count++ }, call)
	return count
}

func TestPickAndConfirmTakeNoMoreRoundTripsThanASale(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 50 A 2027-04-01")
	order := s.hold("MILK 2")
	// A sale also looks at the clock to check its request.
	ofASale := strconv.Itoa(s.tripsOf(func() { s.sell("MILK 1").ok() }) - 1)
	s.want("pick", s.tripsOf(func() { s.pick(order, a, "2").ok() }), ofASale)
	s.want("confirm", s.tripsOf(func() { s.confirm(order).ok() }), ofASale)
}

func TestServerSeesWhatAnotherDidToAHoldThatItRemembers(t *testing.T) {
	s := newShop(t)
	other := s.otherServer()
	a := s.receive("MILK 5 A 2027-04-01")
	s.receive("EGGS 5 E 2027-04-01")
	order := s.hold("MILK 2")
	other.pick(order, a, "2").ok()
	s.pick(order, a, "1").refused(fault.InvalidState)
	eggs := allocation.AmendRequest{Lines: []allocation.AmendLine{{SKU: "EGGS", Quantity: new(allocation.Int(3))}}}
	sendTo(other, other.store.Amend, order, eggs).ok()
	s.wantPicks(s.release(order).ok(), "2 A, 3 E")
	other.confirm(order).refused(fault.InvalidState)
}

func TestRememberedHoldIsReadAgainInANewEraThoughItsVersionRepeats(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 5 A 2027-04-01")
	order := s.hold("MILK 2")
	s.exec(`UPDATE allocations SET order_ref = 'restored'; UPDATE catalogue SET version = version + 1000`)
	s.want("reference", s.confirm(order).ok().OrderRef, "restored")
}
