package allocation_test

import (
	"testing"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

func TestEarliestExpirySellsFirstWhateverArrivedFirst(t *testing.T) {
	s := newShop(t)
	a, b := s.receive("MILK 8 A 2027-05-20"), s.receive("MILK 8 B 2027-05-19")
	s.wantPicks(s.sell("MILK 3").ok(), "3 B")
	s.wantBatch(a, "quantity=8")
	s.wantBatch(b, "quantity=5 sellable=5 version=2")
}

func TestNextLotsTopUpAndUndatedOnesGoLast(t *testing.T) {
	s := newShop(t)
	n, b := s.receive("MILK 10 N - cost=3"), s.receive("MILK 10 B 2027-06-01 cost=1.2")
	a := s.receive("MILK 3 A 2027-04-01 cost=1")
	sale := s.sell("MILK 5").ok()
	s.wantPicks(sale, "3 A, 2 B")
	s.want("cost", sale.TotalCost, "5.4")
	s.wantPicks(s.sell("MILK 10").ok(), "8 B, 2 N")
	s.wantBatch(a, "quantity=0 total_cost=0")
	s.wantBatch(b, "quantity=0 total_cost=0")
	s.wantBatch(n, "quantity=8 total_cost=24")
}

func TestExpiredLotIsRefusedAndKept(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 6 A 2027-03-01")
	for _, line := range []string{"MILK 2", "MILK 2 A"} {
		short := s.sell(line).refused(fault.InsufficientStock).Shortages[0]
		s.want("available and expired", []any{short.Available, short.Blocked.Expired}, "[0 6]")
	}
	s.wantBatch(a, "quantity=6 version=1")
}

func TestLotSellsThroughItsExpiryDateInTheWarehousesZone(t *testing.T) {
	s := newShop(t)
	s.putWarehouse("W1", "America/Bogota").ok() // UTC-5
	a := s.receive("MILK 9 A 2027-03-10")
	s.in("W2").receive("MILK 9 A 2027-03-10")
	s.pass(19*time.Hour - time.Second)
	ways := []string{"MILK 1", "MILK 1 A", "(01)" + milkGTIN + "(10)A"}
	early, late := s.hold("MILK 1"), s.hold("MILK 1")
	for _, line := range ways {
		s.wantPicks(s.sell(line).ok(), "1 A")
	}
	s.want("expiry", s.confirm(early).ok().Lines[0].Picks[0].ExpiresOn, "2027-03-10")
	s.in("W2").sell("MILK 1").refused(fault.InsufficientStock)

	s.pass(time.Second)
	for _, line := range ways {
		s.sell(line).refused(fault.InsufficientStock)
	}
	s.confirm(late).refused(fault.InsufficientStock)
	s.wantBatch(a, "quantity=5 locked=0 expires_on=2027-03-10")
}

func TestLargerOfShelfLifeAndStopSaleDaysSkipsLots(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 10 A 2027-03-22")
	s.receive("MILK 10 B 2027-08-01")
	withLife := func(days int, line string) orderReply {
		return s.order(allocation.OrderRequest{MinShelfLifeDays: days}, line)
	}
	s.wantPicks(withLife(20, "MILK 4").ok(), "4 B")
	s.wantPicks(withLife(12, "MILK 1").ok(), "1 A")
	s.want("short-dated", withLife(13, "MILK 7").refused(fault.InsufficientStock).Shortages[0].Blocked.ShortDated, "9")

	s.putProduct("MILK", allocation.ProductRequest{Name: new("Milk"), StopSaleDays: new(13)}).ok()
	s.wantPicks(withLife(1, "MILK 1").ok(), "1 B")
	s.putProduct("MILK", allocation.ProductRequest{Name: new("Milk"), StopSaleDays: new(12)}).ok()
	s.wantPicks(withLife(12, "MILK 1").ok(), "1 A")
}

func TestLinesOfOneSKUShareItsStock(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 5 A 2027-04-01")
	short := s.sell("MILK 3", "MILK 4").refused(fault.InsufficientStock).Shortages
	s.want("shortages, requested, available", []any{len(short), short[0].Requested, short[0].Available}, "[1 7 5]")
	s.wantPicks(s.sell("MILK 3", "MILK 2").ok(), "3 A, 2 A")
	s.wantBatch(a, "quantity=0")
}

func TestNamedLotIsServedBeforeLinesThatAnyLotSuits(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 2 A 2027-04-01")
	s.receive("MILK 5 B 2027-05-01")
	s.sell("MILK 3 A").refused(fault.InsufficientStock)
	s.wantPicks(s.sell("MILK 2", "MILK 2 a").ok(), "2 B, 2 A")
}

func TestOrderIsAllOrNothingUnlessItAllowsPartial(t *testing.T) {
	s := newShop(t)
	milk, eggs := s.receive("MILK 5 A 2027-04-01"), s.receive("EGGS 1 E 2027-04-01")
	s.want("short", s.sell("MILK 2", "EGGS 2").refused(fault.InsufficientStock).Shortages[0].SKU, "EGGS")
	s.wantBatch(milk, "quantity=5 version=1")

	partial := allocation.OrderRequest{AllowPartial: true}
	sale := s.order(partial, "MILK 2", "EGGS 2", "HAM 1").ok()
	s.wantPicks(sale, "2 A, 1 E")
	s.want("shortages", len(sale.Shortages), "2")
	s.wantBatch(eggs, "quantity=0")
	s.order(partial, "EGGS 1").refused(fault.InsufficientStock)
}

func TestFrozenStockIsNotAvailable(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 15 A 2027-04-01")
	s.receive("MILK 5 B 2027-05-01")
	s.adjust(a, allocation.Freeze, "15").ok()
	short := s.sell("MILK 8").refused(fault.InsufficientStock).Shortages[0]
	s.want("available and frozen", []any{short.Available, short.Blocked.Frozen}, "[5 15]")
	s.wantPicks(s.sell("MILK 5").ok(), "5 B")
}

func TestNoSpeckOfQuantityOrCostIsLeft(t *testing.T) {
	s := newShop(t)
	ham, milk := s.receive("HAM 1.0 H 2027-04-01 total=7"), s.receive("MILK 6 A 2027-04-01 total=20.00")
	for range 10 {
		s.sell("HAM 0.1").ok()
	}
	s.wantBatch(ham, "quantity=0 total_cost=0")
	s.sell("HAM 0.001").refused(fault.InsufficientStock)

	var costs []allocation.Amount
	for range 6 {
		costs = append(costs, s.sell("MILK 1").ok().TotalCost)
	}
	s.want("costs", costs, "[3.333333 3.333333 3.333333 3.333333 3.333333 3.333335]")
	s.wantBatch(milk, "quantity=0 total_cost=0")
}
