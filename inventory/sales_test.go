package inventory_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

const day = 24 * time.Hour

func TestEarliestExpirySellsFirstWhateverArrivedFirst(t *testing.T) {
	s := newShop(t)
	a, b := s.receive("MILK 8 A 2027-05-20"), s.receive("MILK 8 B 2027-05-19")
	s.wantPicks(s.sell("MILK 3").ok(), "3 B")
	s.wantBatch(a, "quantity=8")
	s.wantBatch(b, "quantity=5 sellable=5 version=2")
}

func TestEqualExpiriesSellByReceiptTimeThenID(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 1 late 2027-05-20")
	s.pass(-time.Hour)
	s.deliver(receiptLine("MILK 1 first 2027-05-20"), receiptLine("MILK 1 second 2027-05-20")).ok()
	for _, want := range []string{"1 first", "1 second", "1 late"} {
		s.wantPicks(s.sell("MILK 1").ok(), want)
	}
}

func TestNextLotsTopUpAndUndatedOnesGoLast(t *testing.T) {
	s := newShop(t)
	n, b, a := s.receive("MILK 10 N - cost=3"), s.receive("MILK 10 B 2027-06-01 cost=1.2"), s.receive("MILK 3 A 2027-04-01 cost=1")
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
	s.otherServer().putWarehouse("W1", "America/Bogota").ok() // UTC-5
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

	other := s.otherServer()
	other.putProduct("MILK", allocation.ProductRequest{Name: new("Milk"), StopSaleDays: new(13)}).ok()
	s.wantPicks(withLife(1, "MILK 1").ok(), "1 B")
	other.putProduct("MILK", allocation.ProductRequest{Name: new("Milk"), StopSaleDays: new(12)}).ok()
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

func TestRefusalSaysWhatBlocksEveryUnit(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 1 old 2027-03-09")
	s.receive("MILK 2 soon 2027-03-12")
	s.receive("MILK 3 bad 2027-04-01")
	a := s.receive("MILK 22 A 2027-05-01")
	s.recall("bad")
	s.adjust(a, allocation.Freeze, "4").ok()
	s.adjust(a, allocation.Damage, "5").ok()
	s.hold("MILK 6 A")
	refusal := s.order(allocation.OrderRequest{MinShelfLifeDays: 5}, "MILK 8").refused(fault.InsufficientStock)
	s.want("blocked", refusal.Shortages[0].Blocked, "{1 2 3 4 5 6}")
	s.want("detail", refusal.Message,
		"MILK: 8 requested, 7 available (3 recalled, 1 expired, 2 too close to expiry, "+
			"4 frozen, 5 damaged, 6 held for other orders)")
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

func TestEveryChangeIsInTheLedgerWithWhoAndWhy(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 10 A 2027-04-01 cost=2")
	s.as("pos").sell("MILK 3").ok()
	s.as("warehouse").adjust(a, allocation.Deduct, "1").ok()
	s.wantRows("1 receipt 0 10 10 20 ada , 2 sale 10 -3 7 -6 pos , 3 deduct 7 -1 6 -2 warehouse stocktake",
		`SELECT version, kind, quantity_before, quantity_change, quantity_after, trim_scale(cost_change), actor, reason FROM ledger ORDER BY version`)
}

func TestLargestOrderDrawsOnAThousandBatchesInOrder(t *testing.T) {
	s := newShop(t)
	s.deliver(slices.Repeat([]allocation.ReceiptLine{receiptLine("MILK 1 A 2027-04-01")}, allocation.MaxLines)...).ok()
	sale := s.sell(slices.Repeat([]string{"MILK 1"}, allocation.MaxLines)...).ok()
	if !slices.IsSortedFunc(sale.Lines, func(a, b allocation.Line) int { return a.Picks[0].BatchID.Compare(b.Picks[0].BatchID) }) {
		t.Error("the lines did not draw on the batches in order")
	}
	s.wantRows("1000 0", `SELECT count(*), sum(quantity) FROM batches`)
}

func TestBadOrderNamesItsFieldAndStoresNothing(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 5 A 2027-04-01")
	s = s.keyed("k")
	for _, quantity := range []string{"0", "-1", "0.5", "1.0000001", "1000000000000", "1000000000000.000"} {
		s.sell("MILK 1", "MILK "+quantity).invalid("lines[1].quantity")
	}
	s.sell("HAM 0.0001").invalid("lines[0].quantity")
	s.sell("MILK\x00 1").invalid("lines[0].sku")
	s.sell().invalid("lines")
	s.sell(slices.Repeat([]string{"MILK 1"}, allocation.MaxLines+1)...).invalid("lines")
	s.sell("MILK 1", "TOFU 1").refused(fault.UnknownProduct)
	s.in("W9").sell("MILK 1").refused(fault.UnknownWarehouse)
	for field, terms := range map[string]allocation.OrderRequest{
		"mode":                {Mode: "lend"},
		"hold_seconds":        {HoldSeconds: new(5)},
		"min_shelf_life_days": {MinShelfLifeDays: -1},
		"order_ref":           {OrderRef: strings.Repeat("x", allocation.MaxReference+1)},
		"sold_at":             {Mode: allocation.Offline},
		"replaces_key":        {ReplacesKey: "first"},
	} {
		s.order(terms, "MILK 1").invalid(field)
	}
	s.wantBatch(a, "quantity=5 version=1")
	s.wantPicks(s.sell("MILK 1").ok(), "1 A")
}
