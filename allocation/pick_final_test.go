package allocation_test

import (
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

func (s shop) weigh(order, batch allocation.ID, weight string) listReply {
	return s.pickBy(order, allocation.PickRequest{BatchID: batch, Quantity: amount(weight), Final: true})
}

func newDeli(t *testing.T) shop {
	s := newShop(t).withPills()
	s.putProduct("BRIE", allocation.ProductRequest{PickTolerancePercent: new(10)}).ok()
	return s
}

func TestFinalPickSetsItsLineToTheWeightOnTheLabel(t *testing.T) {
	s := newDeli(t)
	brie := s.receive("BRIE 2 A 2027-04-01 cost=10")
	order := s.hold("BRIE 0.5", "BRIE 0.5")
	s.pickBy(order, allocation.PickRequest{BatchID: brie, Barcode: weighedBrie, Final: true}).ok()
	s.weigh(order, brie, "0.551").refused(fault.InvalidState)
	s.weigh(order, brie, "0.449").refused(fault.InvalidState)
	s.wantList(s.weigh(order, brie, "0.45").ok(), "0.982/0.982 A")
	s.weigh(order, brie, "0.01").refused(fault.InvalidState)

	sale := s.confirm(order).ok()
	s.wantLines(sale, "[BRIE 0.532 0.532 0 BRIE 0.45 0.45 0]")
	s.want("cost", sale.TotalCost, "9.82")
	s.wantBatch(brie, "quantity=1.018 frozen=0 locked=0")
}

func TestFinalPickCountsEarlierPicksAndFreesOtherBatches(t *testing.T) {
	s := newDeli(t)
	a, b := s.receive("BRIE 0.95 A 2027-04-01"), s.receive("BRIE 2 B 2027-05-01")
	order := s.hold("BRIE 1")
	s.pick(order, a, "0.5").ok()
	s.weigh(order, a, "0.46").refused(fault.InsufficientStock)
	s.wantList(s.weigh(order, a, "0.42").ok(), "0.92/0.92 A")
	s.wantBatch(b, "locked=0")
}

func TestToleranceStaysThatOfTheOrderAfterAPutBack(t *testing.T) {
	s := newDeli(t)
	brie := s.receive("BRIE 2 A 2027-04-01")
	order := s.hold("BRIE 0.5")
	s.weigh(order, brie, "0.55").ok()
	s.putBack(order, brie, "0.55").ok()
	s.weigh(order, brie, "0.6").refused(fault.InvalidState)
	s.wantList(s.weigh(order, brie, "0.46").ok(), "0.46/0.46 A")
}

func TestProductWithoutAToleranceIsPickedExactly(t *testing.T) {
	s := newShop(t)
	ham := s.receive("HAM 2 A 2027-04-01")
	order := s.hold("HAM 0.5")
	s.weigh(order, ham, "0.501").refused(fault.InvalidState)
	s.weigh(order, ham, "0.5").ok()
}

func TestShopThatSendsItsWholeBasketAgainUndoesNoWeighing(t *testing.T) {
	s := newDeli(t)
	brie := s.receive("BRIE 2 A 2027-04-01")
	s.receive("MILK 2 A 2027-04-01")
	order := s.hold("BRIE 0.5")
	s.weigh(order, brie, "0.532").ok()
	s.wantLines(s.amend(order, "BRIE 0.5", "MILK 1").ok(), "[BRIE 0.532 0.532 0 MILK 1 1 0]")
}
