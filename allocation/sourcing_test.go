package allocation_test

import (
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

func stockThreeWarehouses(s shop) {
	s.receive("MILK 2 one 2027-06-01")
	s.in("W2").receive("MILK 5 two 2027-04-01")
	s.in("W3").receive("MILK 5 three 2027-05-01")
}

func TestWholeOrderComesFromTheFirstWarehouseThatCanFillIt(t *testing.T) {
	s := newShop(t)
	stockThreeWarehouses(s)
	terms := allocation.OrderRequest{FallbackWarehouses: []string{"W3", "W2"}}
	s.order(terms, "MILK 6").refused(fault.InsufficientStock)
	s.wantPicks(s.order(terms, "MILK 1").ok(), "1 one")
	terms.AllowSplit = true
	sale := s.order(terms, "MILK 3").ok()
	s.wantPicks(sale, "3 three")
	s.want("filled by", sale.FilledBy, "[W3]")
	s.takeBack(sale.ID, "MILK 1").ok()
	s.wantBatches("quantity", "1, 5, 3")
}

func TestSplitOrderTakesFromTheWarehousesInPriorityOrder(t *testing.T) {
	s := newShop(t)
	stockThreeWarehouses(s)
	terms := allocation.OrderRequest{FallbackWarehouses: []string{"W3", "W2"}, AllowSplit: true, Mode: allocation.Hold}
	s.want("available", s.order(terms, "MILK 13").refused(fault.InsufficientStock).Shortages[0].Available, "12")
	order := s.order(terms, "MILK 8").ok()
	s.wantPicks(order, "2 one, 5 three, 1 two")
	s.recall("one")
	s.wantPicks(s.confirm(order.ID).ok(), "5 three, 3 two")
	s.wantBatches("quantity locked", "2 0, 2 0, 0 0")
}

func TestPartialOrderWithoutSplitTakesTheFullestWarehouse(t *testing.T) {
	s := newShop(t)
	stockThreeWarehouses(s)
	terms := allocation.OrderRequest{FallbackWarehouses: []string{"W3", "W2"}, AllowPartial: true}
	s.wantPicks(s.order(terms, "MILK 9").ok(), "5 three")
}
