package inventory_test

import (
	"testing"

	"github.com/fefo/fefo/internal/fault"
)

func TestReturnsNeverExceedWhatWasSold(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 9 A 2027-04-01")
	sale := s.sell("MILK 5").ok().ID
	s.takeBack(sale, "MILK 3").ok()
	s.want("detail", s.takeBack(sale, "MILK 3").refused(fault.ExceedsSold).Message,
		"only 2 of MILK can still be returned on this order, not 3")
	s.takeBack(sale, "MILK 2", "MILK 1").refused(fault.ExceedsSold)
	s.takeBack(sale, "MILK 1", "EGGS 1").refused(fault.ExceedsSold)
	s.takeBack(sale, "MILK 1 B").refused(fault.ExceedsSold)
	s.takeBack(sale, "MILK 0.5").invalid("lines[0].quantity")
	s.takeBack(s.hold("MILK 1"), "MILK 1").refused(fault.InvalidState)

	servers := []shop{s, s.otherServer()}
	together(6, func(i int) { servers[i%2].takeBack(sale, "MILK 1") })
	s.wantBatch(a, "quantity=9 frozen=5")
}
