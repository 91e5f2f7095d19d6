package allocation_test

import (
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

// milkNumbered is the barcode on one pack of lot A.
func milkNumbered(serial string) string { return scanOf("A") + "(21)" + serial }

func (s shop) pickScanned(order, batch allocation.ID, barcode string) listReply {
	return s.pickBy(order, allocation.PickRequest{BatchID: batch, Barcode: barcode})
}

func TestSerialSellsOnceUntilItComesBack(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 9 A 2027-04-01")
	s.in("W2").receive("MILK 9 A 2027-04-01")
	sale := s.sell(milkNumbered("1"), milkNumbered("2")).ok().ID
	s.sell(milkNumbered("1")).refused(fault.SerialSold)
	s.order(allocation.OrderRequest{Mode: allocation.Hold}, milkNumbered("1")).refused(fault.SerialSold)
	s.sell(milkNumbered("3"), milkNumbered("3")).refused(fault.SerialSold)
	s.in("W2").sell(milkNumbered("1")).ok()

	s.restock(sale, milkNumbered("1"))
	s.sell(milkNumbered("2")).refused(fault.SerialSold)
	s.sell(milkNumbered("1")).ok()
	s.takeBack(sale, milkNumbered("1")).refused(fault.ExceedsSold)
	s.takeBack(sale, milkNumbered("7")).refused(fault.ExceedsSold)
	s.restock(sale, "MILK 1")
	s.sell(milkNumbered("2")).ok()
}

func TestLastPackScannedAgainIsSoldAndNotMerelyOutOfStock(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 1 A 2027-04-01")
	s.sell(milkNumbered("1")).ok()
	s.sell(milkNumbered("1")).refused(fault.SerialSold)
}

func TestSerialIsSpentWhereAFallbackSoldIt(t *testing.T) {
	s := newShop(t)
	s.in("W2").receive("MILK 9 A 2027-04-01")
	fromW2 := allocation.OrderRequest{FallbackWarehouses: []string{"W2"}}
	s.order(fromW2, milkNumbered("1")).ok()
	s.order(fromW2, milkNumbered("1")).refused(fault.SerialSold)
	s.in("W2").sell(milkNumbered("1")).refused(fault.SerialSold)
}

func TestLooseTabletsSellUntilTheirBoxIsEmpty(t *testing.T) {
	s := newShop(t).withPills()
	s.receive("PILL 280 A 2028-01-01")
	loose := func(tablets string) orderReply {
		return s.sellItem(allocation.Item{Barcode: traceCode, Pack: "tablet", Quantity: new(amount(tablets))})
	}
	first := loose("10").ok().ID
	loose("10").ok()
	s.sellItem(allocation.Item{Barcode: traceCode}).refused(fault.SerialSold)
	loose("8").ok()
	loose("1").refused(fault.SerialSold)
	wholeBox := allocation.ReturnRequest{Lines: []allocation.Item{{Barcode: traceCode}}}
	s.want("return", s.takeBackBy(first, wholeBox).refused(fault.ExceedsSold).Fault.Error(), "this sale has only 10 "+
		"of PILL from the pack with serial "+traceCode+"; give the quantity that came back")
	s.restock(first, "PILL 3")
	loose("4").refused(fault.SerialSold)
	loose("3").ok()
}

func TestOneScanForSeveralPacksSpendsOnlyThatPack(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 9 A 2027-04-01")
	sale := s.sellItem(allocation.Item{Barcode: milkNumbered("1"), Quantity: new(amount("3"))}).ok().ID
	s.restock(sale, milkNumbered("2"))
	s.sell(milkNumbered("1")).refused(fault.SerialSold)
	s.restock(sale, milkNumbered("1"))
	s.sell(milkNumbered("1")).ok()
	s.want("serials", s.orders[sale].SerialsOf(s.orders[sale].Lines[0].Picks[0].BatchID), "[1 2]")
}

func TestPickedSerialsAreKeptAndSpentByTheConfirm(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 9 A 2027-04-01")
	s.sell(milkNumbered("sold")).ok()
	order := s.hold("MILK 2")
	s.pickScanned(order, a, milkNumbered("sold")).refused(fault.SerialSold)
	s.pickScanned(order, a, milkNumbered("1")).ok()
	s.pickScanned(order, a, milkNumbered("1")).refused(fault.SerialSold)
	s.pickScanned(order, a, milkNumbered("2")).ok()

	s.sell(milkNumbered("2")).ok() // someone has taken it from the trolley to a till
	s.confirm(order).refused(fault.SerialSold)
	s.putBack(order, a, "1").ok()
	s.pickScanned(order, a, milkNumbered("3")).ok()
	s.want("serials", new(s.confirm(order).ok()).SerialsOf(a), "[1 3]")
	s.sell(milkNumbered("3")).refused(fault.SerialSold)
}

func TestPackThatIsScannedForAnOwedPutBackIsNotSold(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 9 A 2027-04-01")
	order := s.hold("MILK 3")
	for _, serial := range []string{"1", "2", "3"} {
		s.pickScanned(order, a, milkNumbered(serial)).ok()
	}
	s.amend(order, "MILK 2").ok()
	s.putBackBy(order, allocation.PickRequest{BatchID: a, Barcode: milkNumbered("1")}).ok()
	s.want("serials", new(s.confirm(order).ok()).SerialsOf(a), "[2 3]")
	s.sell(milkNumbered("1")).ok()
}

func TestReleasedHoldSpendsNoSerial(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 9 A 2027-04-01")
	order := s.hold(milkNumbered("1"), "MILK 1")
	s.pickScanned(order, a, milkNumbered("1")).ok()
	s.pickScanned(order, a, milkNumbered("2")).ok()
	s.release(order).ok()
	s.sell(milkNumbered("1"), milkNumbered("2")).ok()
}

func TestPickersScanOverrulesTheSerialThatWasOrdered(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 9 A 2027-04-01")
	order := s.hold(milkNumbered("1"))
	s.pickScanned(order, a, milkNumbered("2")).ok()
	s.confirm(order).ok()
	s.sell(milkNumbered("1")).ok()
	s.sell(milkNumbered("2")).refused(fault.SerialSold)
}

func TestSpentSerialSoldOfflineIsADiscrepancy(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 9 A 2027-04-01")
	s.upload(milkNumbered("1")).ok()
	s.wantDiscrepancies("")
	again := s.upload(milkNumbered("1")).ok()
	s.wantPicks(again, "1 A")
	s.wantDiscrepancies("serial_sold 1")
	s.want("serial", again.Discrepancies[0].Serial, "1")
	s.sell(milkNumbered("1")).refused(fault.SerialSold)
}

func TestOfflineSaleOfAHoldKeepsWhatItsPickerScanned(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 9 A 2027-04-01")
	order := s.hold("MILK 2")
	s.pickScanned(order, a, milkNumbered("1")).ok()
	s.pickScanned(order, a, milkNumbered("2")).ok()
	sale := s.soldOffline(allocation.OrderRequest{AllocationID: order}, milkNumbered("2"), "MILK 1").ok()
	s.want("serials", sale.SerialsOf(a), "[1 2]")
	s.wantDiscrepancies("")
	s.sell(milkNumbered("1")).refused(fault.SerialSold)
}

func TestPacksOfTwoBarcodesMayHaveTheSameSerial(t *testing.T) {
	s := newShop(t).withPills()
	s.receive("PILL 2000 A 2028-01-01")
	s.sell("(01)"+caseGTIN+"(21)1", "(01)"+boxGTIN+"(21)1").ok()
	s.sell("(01)" + boxGTIN + "(21)1").refused(fault.SerialSold)
}

func TestPackComesBackOnlyToTheSaleThatHasItsSerial(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 9 A 2027-04-01")
	typed := s.sell("MILK 1").ok().ID
	s.sell(milkNumbered("1")).ok()
	s.takeBack(typed, milkNumbered("1")).refused(fault.ExceedsSold)
	s.takeBack(typed, milkNumbered("2")).ok()
}

func TestPackIsPickedOnceThoughItWasOrderedOrIsInAnotherTote(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 9 A 2027-04-01")
	first, second := s.hold(milkNumbered("1"), "MILK 2"), s.hold("MILK 1")
	s.pickScanned(first, a, milkNumbered("1")).ok()
	s.pickScanned(first, a, milkNumbered("1")).refused(fault.SerialSold)
	s.pickScanned(second, a, milkNumbered("1")).refused(fault.SerialSold)
	s.putBack(first, a, "1").ok()
	s.pickScanned(second, a, milkNumbered("1")).ok()
}

func TestOfflineSaleThatNoBatchCoveredSpendsNoSerial(t *testing.T) {
	s := newShop(t)
	s.upload(milkNumbered("1")).ok()
	s.receive("MILK 9 A 2027-04-01")
	s.sell(milkNumbered("1")).ok()
}

func TestLineWhoseOnlySerialWasPutBackStillSells(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 9 A 2027-04-01")
	order := s.hold("MILK 1")
	s.pickScanned(order, a, milkNumbered("1")).ok()
	s.putBack(order, a, "1").ok()
	s.want("serials", new(s.confirm(order).ok()).SerialsOf(a), "[]")
}
