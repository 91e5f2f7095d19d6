package inventory_test

import (
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

func TestReturnGoesFrozenToItsLotAtTheCostThatTheSaleTook(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 4 A 2027-04-01 cost=2.00")
	sale := s.sell("MILK 4").ok().ID
	b := s.receive("MILK 4 B 2027-05-01 cost=2.60")
	s.want("cost", s.takeBack(sale, "MILK 1").ok().TotalCost, "2")
	s.wantBatch(a, "quantity=1 frozen=1 sellable=0 unit_cost=2 total_cost=2 expires_on=2027-04-01")
	s.wantBatch(b, "quantity=4")

	sendTo(s, s.store.Return, sale, allocation.ReturnRequest{Lines: items("MILK 2"), Restock: true}).ok()
	s.wantPicks(s.sell("MILK 3").ok(), "2 A, 1 B")
}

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

func TestLatestPickComesBackFirstUnlessALotIsNamed(t *testing.T) {
	s := newShop(t)
	a, b := s.receive("MILK 3 A 2027-04-01"), s.receive("MILK 3 B 2027-05-01")
	sale := s.sell("MILK 6").ok().ID
	s.takeBack(sale, "MILK 1").ok()
	s.wantBatch(b, "quantity=1")
	s.takeBack(sale, scanOf("A")).ok()
	s.wantBatch(a, "quantity=1")
	s.takeBack(sale, "MILK 1", "MILK 2 B").ok()
	s.wantRows("A 2, B 3", `SELECT lot, quantity FROM batches ORDER BY lot`)
}

func TestPartialReturnsRoundDownAndTheLastTakesTheRest(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 3 A 2027-04-01 total=10")
	sale := s.sell("MILK 3").ok().ID
	for _, want := range []string{"3.333333333333", "3.333333333333", "3.333333333334"} {
		s.want("cost", s.takeBack(sale, "MILK 1").ok().TotalCost, want)
	}
	s.wantBatch(a, "total_cost=10 unit_cost=3.333333")
}

func TestRebookedPackOfAFrozenLotComesBackFrozen(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 10 G 2027-04-01")
	frozen := s.receive("MILK 10 F 2027-05-01")
	sale := s.sell("MILK 3").ok().ID
	s.adjust(frozen, allocation.Freeze, "10").ok()
	s.want("warnings", len(s.restock(sale, "MILK 1 F").Warnings), "1")
	s.wantBatch(frozen, "quantity=10 frozen=10")
}
