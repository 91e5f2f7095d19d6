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

func TestEqualExpiriesSellByReceiptTimeThenID(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 1 late 2027-05-20")
	s.pass(-time.Hour)
	s.deliver(receiptLine("MILK 1 first 2027-05-20"), receiptLine("MILK 1 second 2027-05-20")).ok()
	for _, want := range []string{"1 first", "1 second", "1 late"} {
		s.wantPicks(s.sell("MILK 1").ok(), want)
	}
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
	s.want("blocked", refusal.Shortages[0].Blocked, "{1 2 3 4 5 6 0}")
	s.want("detail", refusal.Message,
		"MILK: 8 requested, 7 available (3 recalled, 1 expired, 2 too close to expiry, "+
			"4 frozen, 5 damaged, 6 held for other orders)")
}

func TestEveryChangeIsInTheLedgerWithWhoAndWhy(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 10 A 2027-04-01 cost=2")
	s.as("pos").sell("MILK 3").ok()
	s.as("warehouse").adjust(a, allocation.Deduct, "1").ok()
	s.wantRows("1 receipt 0 10 10 20 ada , 2 sale 10 -3 7 -6 pos , 3 deduct 7 -1 6 -2 warehouse stocktake",
		`SELECT version, kind, quantity_before, quantity_change, quantity_after, trim_scale(cost_change), actor,
			reason FROM ledger ORDER BY version`)
}

func TestLargestOrderDrawsOnAThousandBatchesInOrder(t *testing.T) {
	s := newShop(t)
	s.deliver(slices.Repeat([]allocation.ReceiptLine{receiptLine("MILK 1 A 2027-04-01")}, allocation.MaxLines)...).ok()
	sale := s.sell(slices.Repeat([]string{"MILK 1"}, allocation.MaxLines)...).ok()
	if !slices.IsSortedFunc(sale.Lines, func(a, b allocation.Line) int {
		return a.Picks[0].BatchID.Compare(b.Picks[0].BatchID)
	}) {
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
