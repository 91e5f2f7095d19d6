package allocation_test

import (
	"fmt"
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

// recallSacks recalls lot K100. In these tests HAM is the sack, and MILK, which has a barcode, is the bags.
func (s shop) recallSacks(warehouses ...string) allocation.RecallOutcome {
	s.t.Helper()
	r := allocation.RecallRequest{SKU: "HAM", Warehouses: warehouses}
	r.Lots = []string{"K100"}
	return s.recallBy(r).ok()
}

func (s shop) wantNotices(order allocation.Allocation, wanted string) {
	s.t.Helper()
	s.want("notices", allocation.Map(order.Notices, func(n allocation.Notice) string {
		return fmt.Sprint(n.SKU, n.Lots, n.AllLots, n.ExpiresFrom, n.ExpiresTo)
	}), wanted)
}

func TestRecallFollowsRepacksThroughStepsMovesTransfersAndReturns(t *testing.T) {
	s := newShop(t)
	bags := s.repack(s.receive("HAM 25 K100 2027-04-01"), "25", "MILK 100 B1")
	good := s.repack(s.receive("HAM 25 K200 2027-05-01"), "25", "MILK 100 K100")
	s.move(bags, "10", "B-2").ok()
	s.arrive(s.dispatch("MILK 20").ok().ID).ok()
	s.in("W2").repack(s.batchesOn(allocation.ShelfKey{Warehouse: 2, SKU: "MILK"})[0].ID, "10", "EGGS 5 GIFT")
	underway, sale, hold := s.dispatch("MILK 5").ok(), s.sell("MILK 2").ok(), s.hold("MILK 3")
	drill := s.recallBy(allocation.RecallRequest{SKU: "HAM", Drill: true, Selection: allocation.Selection{
		Lots: []string{"K100"},
	}}).ok()
	s.wantBatch(bags, "status=active")

	outcome := s.recallSacks()
	s.want("drill", []int{len(drill.Batches), len(drill.InTransit), len(drill.MovedHolds)}, "[5 1 1]")
	s.want("recall", []int{len(outcome.Batches), len(outcome.InTransit), len(outcome.MovedHolds)}, "[5 1 1]")
	s.wantPicks(s.stored(hold), "3 K100")
	s.arrive(underway.ID).ok()
	s.restock(sale.ID, "MILK 1 B1")
	s.wantBatches("status", "recalled, recalled, active, active, recalled, recalled, recalled, recalled")
	s.in("W2").sell("EGGS 1").refused(fault.InsufficientStock)
	s.wantBatch(good, "locked=3")

	s.lift(outcome.ID).ok()
	s.wantBatches("status", "active, active, active, active, active, active, active, active")
}

func TestTillsWarnOfRepackedPacksUntilTheShelfIsChecked(t *testing.T) {
	s := newShop(t)
	sack := s.receive("HAM 25 K100 2027-04-01")
	s.tryRepack(sack, "20", "MILK 9 B1", "MILK 9 B2", "EGGS 9").ok()
	s.deliver(receiptLine("MILK 9 GOOD 2027-05-01"), receiptLine("EGGS 9 GOOD 2027-05-01")).ok()
	recall := s.recallSacks()
	s.wantNotices(s.sell("MILK 1", "EGGS 1").ok(), "[MILK[B1 B2] false   EGGS[] false 2027-04-01 2027-04-01]")
	s.checkShelfBy(recall.ID, allocation.ShelfCheckRequest{}).refused(fault.InvalidState)
	stray := allocation.StrayPack{SKU: "MILK", Label: allocation.Label{Lot: "B2"}, Quantity: amount("2")}
	s.checkShelfBy(recall.ID, allocation.ShelfCheckRequest{SetAside: true, Strays: []allocation.StrayPack{stray}}).ok()
	s.wantNotices(s.sell("MILK 1", "EGGS 1").ok(), "[]")

	s.in("W3").checkShelfBy(recall.ID, allocation.ShelfCheckRequest{Strays: []allocation.StrayPack{stray}}).ok()
	s.wantBatches("frozen status", "5 recalled, 9 recalled, 11 recalled, 9 recalled, 0 active, 0 active, 2 recalled")
	stray.Lot = "GOOD"
	s.checkShelfBy(recall.ID, allocation.ShelfCheckRequest{Strays: []allocation.StrayPack{stray}}).
		invalid("strays[0].lot")
}

func TestAScannedPackOfARecalledRepackIsRefusedWhateverTheBooksHave(t *testing.T) {
	s := newShop(t)
	bags := s.repack(s.receive("HAM 25 K100 2027-04-01"), "25", "MILK 9 B1")
	s.in("W2").receive("MILK 9 B1 2027-04-01")
	s.in("W2").receive("MILK 9 K100 2027-04-01")
	recall := s.recallSacks()
	s.in("W2").sell(scanOf("B1")).refused(fault.InsufficientStock)
	s.in("W2").sell(scanOf("K100")).ok()
	s.clear(recall.ID, bags).ok()
	s.in("W2").sell(scanOf("B1")).ok()
}

func TestTillsAndTheRecallWarnOfOtherStockWithAnOutputsLot(t *testing.T) {
	s := newShop(t)
	s.repack(s.receive("HAM 25 K100 2027-04-01"), "25", "MILK 9 B1")
	w2, w3 := s.in("W2"), s.in("W3")
	w2.receive("MILK 9 B1 2027-04-01")
	mistyped := w3.receive("MILK 9 B7 2027-04-01")
	recall := s.recallSacks()
	s.want("warnings", recall.Warnings,
		"[other stock has the repacked lot B1 too, and is not blocked; recall that lot if it may be the same]")
	const notice = "[MILK[B1] false  ]"
	s.wantNotices(w2.sell("MILK 1").ok(), notice)
	w2.checkShelfBy(recall.ID, allocation.ShelfCheckRequest{}).ok()
	s.wantNotices(w2.sell("MILK 1").ok(), "[]")
	w2.receive("MILK 9 B1 2027-04-01")
	s.wantNotices(w2.sell("MILK 1").ok(), notice)
	s.wantNotices(w3.sell("MILK 1").ok(), "[]")
	w3.correctLot(mistyped, "B1").ok()
	s.wantNotices(w3.sell("MILK 1").ok(), notice)
}

func TestARecallWarnsOfAnOutputsLotInItsOwnProductToo(t *testing.T) {
	s := newShop(t)
	s.repack(s.receive("MILK 9 K100 2027-04-01"), "9", "MILK 9 B1")
	s.in("W2").receive("MILK 9 B1 2027-04-01")
	s.recall("K100")
	s.want("notices", len(s.in("W2").sell("MILK 1").ok().Notices) > 0, "true")
}

func TestRecalledBagsThatAStocktakeFindsWhereTheBooksHaveNoneAreBlocked(t *testing.T) {
	s := newShop(t)
	s.repack(s.receive("HAM 25 K100 2027-04-01"), "25", "MILK 9 B1")
	w2 := s.in("W2")
	w2.receive("MILK 9 GOOD 2027-05-01")
	s.recallSacks()
	count := w2.openStocktake()
	count.see("MILK 7 GOOD", "MILK 2 B1 on=2027-04-01")
	count.post()
	s.wantBatches("lot status", "K100 recalled, B1 recalled, GOOD active, B1 recalled")
	s.wantNotices(w2.sell("MILK 1").ok(), "[MILK[B1] false  ]")
}

func TestAClearanceFreesWhatWasRepackedUnlessAnotherInputIsCaught(t *testing.T) {
	s := newShop(t)
	one, other := s.receive("HAM 9 K1OO 2027-04-01"), s.receive("HAM 9 K-100 2027-04-01")
	pure := s.repack(one, "1", "MILK 9 PURE")
	s.repack(pure, "1", "EGGS 1 GIFT")
	s.repackBy([]allocation.RepackInput{units(one, "1"), units(other, "1")}, "MILK 9 MIX").ok()
	recall := s.recallSacks()
	s.want("suspected", len(recall.Suspected), "5")
	s.clear(recall.ID, one).ok()
	s.wantBatches("status", "active, recalled, active, active, recalled")
	s.clear(recall.ID, other).ok()
	s.wantBatches("status", "active, active, active, active, active")
	s.wantNotices(s.sell(scanOf("MIX")).ok(), "[]")
}

func TestClearingAnOutputLeavesItsInputBlocked(t *testing.T) {
	s := newShop(t)
	bags := s.repack(s.receive("HAM 9 K100 2027-04-01"), "1", "MILK 9 B1")
	s.repack(bags, "1", "EGGS 1 GIFT")
	s.clear(s.recallSacks().ID, bags).ok()
	s.wantBatches("status", "recalled, active, active")
}

func TestAClearanceMayNotFreeOutputsInAClosedWarehouse(t *testing.T) {
	s := newShop(t)
	sack := s.receive("HAM 9 K1OO 2027-04-01")
	s.repack(sack, "1", "MILK 9 B1")
	s.dispatch("MILK 1").ok()
	s.as("local", "W1").clear(s.recallSacks().ID, sack).refused(fault.Forbidden)
}

func TestNoCorrectionLetsAnOutputSlip(t *testing.T) {
	s := newShop(t)
	before, after := s.receive("HAM 9 K100 2027-04-01"), s.receive("HAM 9 K700 2027-04-01")
	renamed, late := s.repack(before, "9", "MILK 9 B1"), s.repack(after, "9", "MILK 9 B2")
	s.receive("MILK 9 GOOD 2027-05-01")
	s.correctLot(before, "K900").ok()
	s.recallSacks()
	hold := s.hold("MILK 2")
	s.wantBatch(late, "status=active locked=2")
	s.correctLot(after, "K100").ok()
	s.correctLot(renamed, "B9").ok()
	s.wantBatches("status", "recalled, recalled, recalled, recalled, active")
	s.wantPicks(s.stored(hold), "2 GOOD")
	s.wantNotices(s.sell("MILK 1").ok(), "[MILK[B1 B2 B9] false  ]")
}

func TestAnOutputOfAnUnlabelledInputIsFreedOnlyWithIt(t *testing.T) {
	s := newShop(t)
	sack := s.receive("HAM 9 - 2027-04-01")
	bags := s.repack(sack, "9", "MILK 9")
	s.recallSacks()
	s.correctLot(bags, "B1").ok()
	s.wantBatch(bags, "status=recalled")
	s.correctLot(sack, "K700").ok()
	s.wantBatch(bags, "status=active")
}

func TestBagsPouredBackIntoASackStayCaught(t *testing.T) {
	s := newShop(t)
	sack := s.receive("HAM 9 K1OO 2027-04-01")
	bags := s.repack(sack, "5", "MILK 9 B1")
	s.tryRepack(bags, "4", "HAM 1 NEW", "HAM 1 K1OO").ok()
	s.receive("HAM 9 GOOD 2027-05-01")
	recall := s.recallSacks()
	s.wantBatches("status", "recalled, recalled, recalled, recalled, active")
	s.wantNotices(s.sell("HAM 1").ok(), "[[] false   HAM[K1OO NEW] false  ]")
	s.clear(recall.ID, sack).ok()
	s.repack(bags, "1", "HAM 1 K1OO")
	s.wantBatches("status", "active, active, active, active, active, active")
	s.wantBatch(s.repack(s.receive("EGGS 1 E 2027-04-01"), "1", "HAM 1 K100"), "status=recalled")
}

func TestARecallInSomeWarehousesCatchesOutputsOnlyThere(t *testing.T) {
	s := newShop(t)
	sack := s.receive("HAM 9 K100 2027-04-01")
	s.repack(sack, "1", "MILK 9 B1")
	s.arrive(s.dispatch("MILK 4").ok().ID).ok()
	recall := s.recallSacks("W2")
	s.want("still selling", recall.StillSelling, "[{W1  8} {W1 MILK 5}]")
	s.repack(sack, "1", "EGGS 9 LATER")
	s.arrive(s.dispatch("EGGS 4").ok().ID).ok()
	s.wantBatches("warehouse status", "W1 active, W1 active, W2 recalled, W1 active, W2 recalled")
}
