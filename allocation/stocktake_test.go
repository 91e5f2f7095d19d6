package allocation_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

const tenAtA1 = "MILK 10 A 2027-04-01 at=A-1 cost=2"

func TestStocktakeBooksEachPlaceAgainstTheBooksOfItsOwnTime(t *testing.T) {
	s := newShop(t)
	s.receive(tenAtA1)
	s.receive("MILK 10 B 2027-05-01 at=B-1 cost=3")
	s.receive("MILK 4 C 2027-06-01 at=C-1 cost=1")
	count := s.openStocktake()
	count.see("MILK 5 A", "MILK 3 a at=a-1")
	sale := s.sell("MILK 3 A", "MILK 4 B").ok()
	count.see("MILK 7 B")
	s.restock(sale.ID, "MILK 1 B")
	found := count.post().want("A at A-1: 10 to 8 is -2, B at B-1: 6 to 7 is 1")
	s.wantBatches("lot quantity", "A 5, B 8, C 4")
	s.want("cost, counted and uncounted",
		fmt.Sprint(found.CostChange, found.BatchesCounted, found.UncountedCost), "-1 2 4")
}

func TestRecountReplacesTheEarlierLinesOfItsStockAndPlace(t *testing.T) {
	s := newShop(t)
	s.receive(tenAtA1)
	s.receive("MILK 10 A 2027-04-01 at=B-1")
	count := s.openStocktake()
	count.see("MILK 1000 A at=A-1", "MILK 9 A at=B-1", "MILK 4 TYPO on=2027-09-09 at=B-1")
	s.sell("MILK 1").ok()
	count.see("MILK 6 A at=A-1 recount", "MILK 2 A at=A-1", "MILK 0 TYPO at=B-1 recount")
	count.post().want("A at B-1: 10 to 9 is -1, A at A-1: 9 to 8 is -1")
}

func TestStocktakeBooksNothingThatTradeBetweenItsLinesCanExplain(t *testing.T) {
	sell := func(s shop) { s.sell("MILK 2").ok() }
	both := func(s shop) {
		s.sell("MILK 2").ok()
		s.receive("MILK 5 A 2027-04-01 at=A-1")
	}
	for _, c := range []struct {
		between      func(shop)
		second, want string
	}{
		{sell, "4", ""}, {sell, "2", ""}, {sell, "1", "A at A-1: 8 to 7 is -1 traded"},
		{sell, "5", "A at A-1: 10 to 11 is 1 traded"},
		{both, "9", ""}, {both, "2", ""}, {both, "10", "A at A-1: 15 to 16 is 1 traded"},
	} {
		s := newShop(t)
		s.receive(tenAtA1)
		count := s.openStocktake()
		count.see("MILK 6")
		c.between(s)
		count.see("MILK " + c.second)
		count.post().want(c.want)
	}
}

func TestStockThatMovesDuringAStocktakeLosesOnlyOnce(t *testing.T) {
	for name, c := range map[string]struct {
		seen, moved, seenAgain, want string
	}{
		"all of it":                  {"8", "10", "", "B-1 8"},
		"all of it, seen again":      {"8", "10", "8", "B-1 8"},
		"some":                       {"8", "5", "5", "A-1 3, B-1 5"},
		"more than there was":        {"2", "5", "", "A-1 0, B-1 2"},
		"more than there was, again": {"2", "5", "2", "A-1 0, B-1 2"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			a := s.receive(tenAtA1)
			count := s.openStocktake()
			count.see("MILK " + c.seen)
			s.move(a, c.moved, "B-1").ok()
			if c.seenAgain != "" {
				count.see("MILK " + c.seenAgain + " at=B-1")
			}
			count.postAndZero()
			s.wantBatches("location quantity", c.want)
		})
	}
}

func TestNoLossIsBookedByTwoCounts(t *testing.T) {
	for _, laterPostsFirst := range []bool{false, true} {
		s := newShop(t)
		s.receive(tenAtA1)
		first, second := s.openStocktake(), s.openStocktake("A-1")
		first.see("MILK 8", "MILK 5 NEW on=2027-09-09 at=A-1")
		second.see("MILK 7", "MILK 5 NEW on=2027-09-09")
		if laterPostsFirst {
			first, second = second, first
		}
		first.postAndZero()
		second.postAndZero()
		s.wantBatches("lot quantity", "A 7, NEW 5")
	}
	s := newShop(t)
	a := s.receive(tenAtA1)
	count := s.openStocktake()
	count.see("MILK 8")
	s.adjustBy(a, allocation.Adjustment{Kind: allocation.Count, Quantity: new(amount("9")), CountedAt: s.now}).ok()
	count.post().want("A at A-1: 9 to 8 is 0 superseded")
}

func TestSaleFromBeforeALineIsNotDeductedTwiceWheneverItIsUploaded(t *testing.T) {
	for _, afterPosting := range []bool{false, true} {
		s := newShop(t)
		a := s.receive(tenAtA1)
		count, sold := s.openStocktake(), allocation.OrderRequest{SoldAt: s.now}
		count.see("MILK 7")
		if afterPosting {
			count.post()
		}
		s.soldOffline(sold, "MILK 3").ok()
		if !afterPosting {
			count.post().want("")
		}
		s.wantBatch(a, "quantity=7")
	}
}

func TestStocktakeExpectsNothingThatIsOnATrolley(t *testing.T) {
	s := newShop(t)
	a := s.receive(tenAtA1)
	order := s.hold("MILK 4")
	s.pick(order, a, "3").ok()
	count := s.openStocktake()
	count.see("MILK 6")
	s.pick(order, a, "1").ok()
	s.confirm(order).ok()
	count.post().want("A at A-1: 7 to 6 is -1")
	s.wantBatch(a, "quantity=5")
}

func TestZeroingSparesTrolleysAndWhatCameAfterTheOpening(t *testing.T) {
	s := newShop(t)
	a := s.receive(tenAtA1)
	s.receive("MILK 10 B 2027-05-01 at=A-1")
	carried, recounted := s.receive("MILK 4 C 2027-06-01 at=X"), s.receive("MILK 5 D 2027-06-01 at=A-1")
	s.receive("MILK 6 E 2027-06-01 at=X")
	sale, order := s.sell("MILK 2 B").ok(), s.hold("MILK 4")
	s.pick(order, a, "3").ok()
	s.adjust(a, allocation.Freeze, "5").ok()
	count := s.openStocktake("a-1")
	s.receive("MILK 7 F 2027-07-01 at=A-1")
	s.restock(sale.ID, "MILK 2")
	s.move(carried, "4", "A-1").ok()
	s.count(recounted, "5").ok()
	count.postAndZero().want("A at A-1: 7 to 0 is -7 uncounted, B at A-1: 8 to 0 is -8 uncounted")
	s.wantBatches("lot quantity frozen", "A 3 0, B 2 0, C 4 0, D 5 0, E 6 0, F 7 0")
	s.want("put-backs", len(s.stored(order).PutBacks), "0")
}

func TestLinesFollowACorrectionOfTheirStock(t *testing.T) {
	s := newShop(t)
	a := s.receive(tenAtA1)
	count := s.openStocktake()
	count.see("MILK 6 A")
	s.correct(a, "", allocation.Label{Lot: "Q", ExpiresOn: date("2027-08-01")}).ok()
	count.see("MILK 3 Q")
	count.postAndZero().want("Q at A-1: 10 to 9 is -1")
	s.wantBatches("lot expires_on quantity", "Q 2027-08-01 9")
}

func TestLineOfStockThatWasPartlyCorrectedWaitsForARecount(t *testing.T) {
	s := newShop(t)
	s.receive(tenAtA1)
	other := s.receive("MILK 5 A 2027-04-01 at=A-1")
	count := s.openStocktake()
	count.see("MILK 15 A")
	s.correctLot(other, "Q").ok()
	count.postAndZero().want("A at A-1: 10 to 15 is 0 corrected")
	s.wantBatches("lot quantity", "A 10, Q 5")
}

func TestFoundStockIsNotDoubledByPuttingTheBooksRight(t *testing.T) {
	for name, c := range map[string]struct {
		lines    []string
		putRight func(s shop, a allocation.ID)
		want     string
	}{
		"a late receipt": {
			[]string{"MILK 10 A", "MILK 5 N on=2027-09-09 at=B-1"},
			func(s shop, _ allocation.ID) { s.receive("MILK 5 N 2027-09-09 at=B-1") }, "A-1 10, B-1 5",
		},
		"a move": {
			[]string{"MILK 10 A at=B-1"}, func(s shop, a allocation.ID) { s.move(a, "10", "B-1").ok() }, "B-1 10",
		},
		"a move from a place that was counted": {
			[]string{"MILK 0 A at=A-1", "MILK 10 A at=B-1"},
			func(s shop, a allocation.ID) { s.move(a, "10", "B-1").ok() }, "B-1 0, B-1 10",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			a := s.receive(tenAtA1)
			count := s.openStocktake()
			count.see(c.lines...)
			c.putRight(s, a)
			count.postAndZero()
			s.wantBatches("location quantity", c.want)
		})
	}
}

func TestStocktakeFreesNothingThatIsBlocked(t *testing.T) {
	freeze := func(units string) func(shop, allocation.ID) {
		return func(s shop, a allocation.ID) { s.adjust(a, allocation.Freeze, units).ok() }
	}
	recall := func(s shop, _ allocation.ID) { s.recall("A0") }
	expire := func(s shop, _ allocation.ID) { s.pass(30 * day) }
	for name, c := range map[string]struct {
		block func(shop, allocation.ID)
		line  string
		free  string
	}{
		"frozen, and more of it":       {freeze("10"), "MILK 12 A0 at=A-1", "0"},
		"frozen, elsewhere":            {freeze("10"), "MILK 10 A0 at=B-1", "0"},
		"partly frozen, elsewhere":     {freeze("4"), "MILK 10 A0 at=B-1", "6"},
		"frozen, mistyped":             {freeze("10"), "MILK 10 AO on=2027-05-05 at=A-1", "0"},
		"recalled, elsewhere":          {recall, "MILK 10 A0 at=B-1", "0"},
		"recalled, without its lot":    {recall, "MILK 10 at=B-1", "0"},
		"expired, with a later date":   {expire, "MILK 10 A0 on=2028-04-01 at=B-1", "0"},
		"expired, mistyped and redate": {expire, "MILK 10 AO on=2028-04-01 at=A-1", "0"},
		"expired by its packs":         {func(shop, allocation.ID) {}, "MILK 10 A0 on=2027-03-01", "0"},
	} {
		for _, zero := range []bool{false, true} {
			t.Run(fmt.Sprint(name, zero), func(t *testing.T) {
				s := newShop(t)
				c.block(s, s.receive("MILK 10 A0 2027-04-01 at=A-1"))
				count := s.openStocktake()
				count.see(c.line)
				count.postMilk(zero)
				free := allocation.Amount{}
				for _, b := range s.batches {
					if zero || b.Location != "A-1" || c.free == "0" {
						free = free.Add(s.unlockedBatch(b.ID).Shown(s.now).Available)
					}
				}
				s.want("on sale", free, c.free)
			})
		}
	}
}

func TestCounterIsAskedOnlyWhatTheBooksLeaveOpen(t *testing.T) {
	s := newShop(t)
	s.receive(tenAtA1)
	s.receive("MILK 5 B 2027-05-01 at=A-1")
	s.receive("MILK 5 B 2027-05-01 at=B-1")
	s.receive("MILK 5 B 2027-05-01 at=C-1")
	count := s.openStocktake("A-1", "B-1")
	for text, field := range map[string]string{
		"MILK 1 at=A-1": "lot", "MILK 1 B": "location", "MILK 1 B at=C-1": "location",
		"MILK 1 N at=A-1": "expires_on", "MILK 0.5 A": "quantity", "MILK -1 A": "quantity",
	} {
		count.try("MILK 1 A", text).invalid("lines[1]." + field)
	}
	for text, want := range map[string]string{
		"MILK 1 at=b-1": "B 2027-05-01 b-1 1 0", "MILK 2 on=2027-04-01": "A 2027-04-01 A-1 2 0",
		scanOf("A"): "A 2027-04-01 A-1 1 0", "MILK 1 8 on=2027-06-01 at=A-1": "8 2027-06-01 A-1 1 1",
	} {
		got := count.see(text)
		line := got.Lines[0]
		s.want(text, fmt.Sprintf("%s %s %s %s %d", line.Lot, line.ExpiresOn, line.Location, line.Quantity,
			len(got.Warnings)), want)
	}
}

func TestStocktakeCoversOnlyWhatItNames(t *testing.T) {
	s := newShop(t)
	s.openStocktakeBy(allocation.StocktakeRequest{SKUs: []string{}}).invalid("skus")
	s.openStocktakeBy(allocation.StocktakeRequest{SKUs: []string{"MILK", "TEA"}}).refused(fault.UnknownProduct)
	count := &stocktake{shop: s, head: s.openStocktakeBy(allocation.StocktakeRequest{SKUs: []string{"EGGS"}}).ok()}
	count.try("MILK 1").invalid("lines[0].sku")
}

func TestStockWithoutALocationIsCountedWhereverItIsSeen(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 10 A 2027-04-01")
	count := s.openStocktake()
	count.see("MILK 6 at=A-1", "MILK 3 at=B-1")
	count.postAndZero().want("A at : 10 to 9 is -1")
	s.pass(time.Minute)
	count = s.openStocktake()
	count.see("MILK 8 at=A-1")
	s.move(a, "9", "A-1").ok()
	count.postAndZero()
	s.wantBatches("location quantity", "A-1 8")
}

func TestPacksWithoutALotAreCountedBesideALotOfTheirDate(t *testing.T) {
	s := newShop(t)
	s.receive(tenAtA1)
	s.receive("MILK 5 B 2027-04-01 at=A-1")
	count := s.openStocktake()
	count.try("MILK 3 on=2027-04-01").invalid("lines[0].lot")
	count.try("MILK 3 A no-lot").invalid("lines[0].no_lot")
	count.try("MILK 3 no-lot at=A-1").invalid("lines[0].expires_on")
	count.see("MILK 10 A", "MILK 5 B", "MILK 3 no-lot on=2027-04-01 at=A-1")
	count.postAndZero().want("at A-1: 0 to 3 is 3 found")
}

func TestSayingThatPacksHaveNoLotFreesNoRecalledOnes(t *testing.T) {
	s := newShop(t)
	s.receive(tenAtA1)
	s.recall("A")
	count := s.openStocktake()
	count.see("MILK 10 no-lot on=2027-04-01 at=A-1")
	count.postAndZero()
	s.sell("MILK 1").refused(fault.InsufficientStock)
}

func TestPackWithASerialCountsOnceWhereItWasLastSeen(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 3 A 2027-04-01 at=A-1")
	s.receive("MILK 1 A 2027-04-01 at=B-1")
	count := s.openStocktake()
	at := func(serial, location string) string { return milkNumbered(serial) + " at=" + location }
	s.want("warnings", len(count.see(at("1", "A-1"), at("2", "A-1"), at("3", "A-1")).Warnings), "0")
	s.want("warnings", len(count.see(at("1", "A-1"), at("3", "B-1")).Warnings), "2")
	count.postAndZero().want("A at A-1: 3 to 2 is -1")
}

func TestPackWithASerialThatIsMovedBetweenItsScansIsNoLoss(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 2 A 2027-04-01 at=A-1")
	count := s.openStocktake()
	count.see(milkNumbered("1"), milkNumbered("2"))
	s.move(a, "1", "B-1").ok()
	count.see(milkNumbered("2") + " at=B-1")
	count.postAndZero().want("")
}
