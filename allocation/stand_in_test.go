package allocation_test

import (
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

// useUpOld leaves none of lot OLD on the books, two of its three sold unscanned, and ten of NEW.
func (s shop) useUpOld() (old, fresh allocation.ID) {
	old, fresh = s.receive("MILK 3 OLD 2027-03-20 cost=1"), s.receive("MILK 10 NEW 2027-05-01 cost=2")
	s.sell(scanOf("OLD"), "MILK 2").ok()
	return old, fresh
}

func TestScannedPackSellsUpToWhatOfItsLotWasSoldUnscanned(t *testing.T) {
	s := newShop(t)
	_, fresh := s.useUpOld()
	s.sell(scanOf("OLD"), scanOf("OLD"), scanOf("OLD")).refused(fault.InsufficientStock)
	line := s.sell(scanOf("OLD")).ok().Lines[0]
	s.want("lots", []string{line.Lot, line.Picks[0].Lot, line.Picks[0].ScannedLot}, "[OLD NEW OLD]")
	s.wantPicks(s.sell(scanOf("old"), "MILK 1").ok(), "1 NEW, 1 NEW")
	s.sell(scanOf("OLD")).refused(fault.InsufficientStock)
	s.wantBatch(fresh, "quantity=7")
	s.want("what a recall can find", s.scans[0].Label, `lot "OLD", expiry 2027-03-20`)
}

func TestBooksGiveWhatTheyHaveOfAScannedLotFirst(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 3 OLD 2027-03-20")
	s.receive("MILK 10 NEW 2027-05-01")
	s.sell("MILK 2").ok()
	s.wantPicks(s.sell(scanOf("OLD")+"(30)3").ok(), "1 OLD, 2 NEW")
}

func TestNoBatchStandsInForANamedLotOrInATransfer(t *testing.T) {
	s := newShop(t)
	s.useUpOld()
	s.sell("MILK 1 OLD").refused(fault.InsufficientStock)
	s.sellItem(allocation.Item{Barcode: scanOf("OLD"), Lot: "OLD"}).refused(fault.InsufficientStock)
	s.dispatch(scanOf("OLD")).refused(fault.InsufficientStock)
	s.in("W2").order(allocation.OrderRequest{FallbackWarehouses: []string{"W1"}}, scanOf("OLD")).
		refused(fault.InsufficientStock)
}

func TestNoBatchStandsInForALotInDoubt(t *testing.T) {
	for name, spoil := range map[string]func(s shop, old allocation.ID){
		"recalled":  func(s shop, _ allocation.ID) { s.recall("OLD") },
		"suspected": func(s shop, _ allocation.ID) { s.recall("0LD") },
		"expired":   func(s shop, _ allocation.ID) { s.pass(11 * day) },
		"once frozen": func(s shop, old allocation.ID) {
			s.adjust(old, allocation.Freeze, "1").ok()
			s.adjust(old, allocation.Unfreeze, "1").ok()
		},
		"damaged": func(s shop, old allocation.ID) { s.adjust(old, allocation.Damage, "1").ok() },
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			old := s.receive("MILK 3 OLD 2027-03-20")
			s.receive("MILK 10 NEW 2027-05-01")
			s.sell("MILK 2").ok()
			spoil(s, old)
			s.sell(scanOf("OLD") + "(30)2").refused(fault.InsufficientStock)
		})
	}
}

func TestReturnedUnscannedSaleLeavesNoRoomForAStandIn(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 1 OLD 2027-03-20")
	s.receive("MILK 10 NEW 2027-05-01")
	s.restock(s.sell("MILK 1").ok().ID, "MILK 1")
	s.wantPicks(s.sell(scanOf("OLD")).ok(), "1 OLD")
	s.sell(scanOf("OLD")).refused(fault.InsufficientStock)
}

func TestPackComesBackToItsOwnLotAndNotToItsStandIn(t *testing.T) {
	s := newShop(t)
	old, fresh := s.useUpOld()
	sale := s.sell(scanOf("OLD") + "(30)2").ok().ID
	s.restock(sale, scanOf("OLD"))
	s.wantBatch(old, "quantity=1 sellable=1 total_cost=2")
	s.pass(11 * day)
	s.want("warnings", len(s.restock(sale, "MILK 1").Warnings), "1")
	s.wantBatch(old, "quantity=2")
	s.wantBatch(fresh, "quantity=8 unit_cost=2 total_cost=16")
}

func TestHoldKeepsAStandInOnlyWhileItsLotIsGoodAndHasRoom(t *testing.T) {
	s := newShop(t)
	s.useUpOld()
	first, second, third := s.hold(scanOf("OLD")), s.hold(scanOf("OLD")+"(30)2"), s.hold(scanOf("OLD"))
	s.wantPicks(s.confirm(first).ok(), "1 NEW")
	s.confirm(second).refused(fault.InsufficientStock)
	s.recall("0LD")
	s.confirm(third).refused(fault.InsufficientStock)
}

func TestOfflineScanOfAUsedUpLotDrawsOnTheNextBatch(t *testing.T) {
	s := newShop(t)
	s.useUpOld()
	s.wantPicks(s.upload(scanOf("OLD")+"(30)3").ok(), "2 NEW")
	s.wantDiscrepancies("shortfall 1")
}

func TestRefusalOfAUsedUpLotSaysWhatIsWrongWithIt(t *testing.T) {
	s := newShop(t)
	s.useUpOld()
	held := s.hold(scanOf("OLD"))
	recall := s.recall("OLD").ID
	s.want("hold", s.confirm(held).refused(fault.InsufficientStock).Fault.Error(),
		"this hold is short; release it, or confirm what is left with allow_partial. "+
			"lot OLD of MILK: this pack is recalled and must not be sold")
	s.lift(recall).ok()
	s.pass(11 * day)
	s.want("sale", s.sell(scanOf("OLD")).refused(fault.InsufficientStock).Fault.Error(),
		"lot OLD of MILK: this pack is expired and must not be sold")
}

func TestPackThatAHoldWasScannedWithCanBePicked(t *testing.T) {
	s := newShop(t)
	_, fresh := s.useUpOld()
	order := s.hold(scanOf("OLD"))
	s.pickScanned(order, fresh, scanOf("OTHER")).refused(fault.WrongLot)
	s.pickScanned(order, fresh, scanOf("OLD")).ok()
}
