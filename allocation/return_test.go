package allocation_test

import (
	"testing"
	"time"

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

	s.takeBackBy(sale, allocation.ReturnRequest{Lines: items("MILK 2"), Restock: true}).ok()
	s.wantPicks(s.sell("MILK 3").ok(), "2 A, 1 B")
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
	s.wantBatches("lot quantity", "A 2, B 3")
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

func TestReturnRebooksAnUnscannedSaleToThePacksLot(t *testing.T) {
	s := newShop(t)
	good, bad := s.receive("MILK 10 GOOD 2027-04-01 cost=1"), s.receive("MILK 10 BAD 2027-05-01 cost=3")
	sale, scanned := s.sell("MILK 2").ok().ID, s.sell("MILK 1 GOOD").ok().ID
	s.recall("BAD")
	s.takeBack(scanned, "MILK 1 BAD").refused(fault.ExceedsSold)
	s.takeBack(sale, "MILK 1 NEVER").refused(fault.ExceedsSold)
	s.takeBack(sale, "MILK 3 BAD").refused(fault.ExceedsSold)
	back := s.restock(sale, "MILK 1 BAD")
	s.want("cost and warnings", []any{back.TotalCost, len(back.Warnings)}, "[3 1]")
	s.wantPicks(s.stored(sale), "1 GOOD, 1 BAD")
	s.wantBatch(good, "quantity=8 total_cost=8")
	s.wantBatch(bad, "quantity=10 total_cost=30 status=recalled")
}

func TestRebookingLeavesAloneWhatWasMadeUpForSince(t *testing.T) {
	for name, c := range map[string]struct {
		since     func(s shop, good, bad allocation.ID)
		good, bad string
	}{
		"both were counted": {func(s shop, good, bad allocation.ID) {
			s.count(good, "10").ok()
			s.count(bad, "9").ok()
		}, "10", "10"},
		"the real one is out": {func(s shop, _, _ allocation.ID) { s.sell("MILK 10 BAD").ok() }, "9", "1"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			good, bad := s.receive("MILK 10 GOOD 2027-04-01 cost=1"), s.receive("MILK 10 BAD 2027-05-01 cost=3")
			sale := s.sell("MILK 1").ok().ID
			s.pass(time.Hour)
			c.since(s, good, bad)
			s.takeBack(sale, "MILK 1 BAD").ok()
			s.wantBatch(good, "quantity="+c.good)
			s.wantBatch(bad, "frozen=1 quantity="+c.bad)
		})
	}
}

func TestReturnedPackInDoubtIsNotRestocked(t *testing.T) {
	s := newShop(t)
	good := s.receive("MILK 10 GOOD 2027-04-01")
	sale := s.sell("MILK 4").ok().ID
	s.want("before any doubt", s.restock(sale, "MILK 1").Restocked, "true")
	s.want("expired by its label", s.restock(sale, scanOf("GOOD")+"(17)270301").Restocked, "false")
	s.recall("BAD")
	back := s.restock(sale, "MILK 1")
	s.want("without its lot", []any{back.Restocked, len(back.Warnings)}, "[false 1]")
	s.want("with its lot", s.restock(sale, "MILK 1 GOOD").Restocked, "true")
	s.wantBatch(good, "quantity=10 frozen=2")
}

func TestPackWithoutItsDateIsInDoubtUnderARecallByDateOfItsLot(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 2 L 2027-04-01")
	s.receive("MILK 2 L 2027-05-01")
	s.receive("MILK 2 M 2027-06-01")
	sale := s.sell("MILK 1 L", "MILK 1 M").ok().ID
	may := allocation.Selection{ExpiresFrom: date("2027-05-01"), ExpiresTo: date("2027-05-31")}
	s.recallBy(allocation.RecallRequest{Selection: may}).ok()
	s.want("a lot that it caught", s.restock(sale, "MILK 1 L").Restocked, "false")
	s.want("another lot", s.restock(sale, "MILK 1 M").Restocked, "true")
}

func TestSaleIsNotRebookedToAVoidedBatch(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 5 A 2027-04-01")
	s.adjustBy(s.receive("MILK 5 B 2027-05-01"), allocation.Adjustment{Kind: allocation.Void}).ok()
	s.takeBack(s.sell("MILK 1").ok().ID, "MILK 1 B").refused(fault.ExceedsSold)
}

func TestUnreadPackIsInDoubtUnderARecallOfTheWarehouseThatItComesBackTo(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 10 GOOD 2027-04-01")
	s.receive("MILK 10 BAD 2027-05-01")
	sale := s.sell("MILK 2").ok().ID
	bad := allocation.Selection{Lots: []string{"BAD"}}
	s.recallBy(allocation.RecallRequest{Selection: bad, Warehouses: []string{"W2"}}).ok()
	for line, restocked := range map[string]string{"MILK 1": "false", "MILK 1 GOOD": "true"} {
		back := s.takeBackBy(sale, allocation.ReturnRequest{Lines: items(line), Restock: true, Warehouse: "W2"}).ok()
		s.want(line, back.Restocked, restocked)
	}
}
