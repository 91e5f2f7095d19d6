package allocation_test

import (
	"testing"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

func kindsOf(order allocation.Allocation) (kinds []allocation.DiscrepancyKind) {
	for _, d := range order.Discrepancies {
		kinds = append(kinds, d.Kind)
	}
	return kinds
}

func TestOfflineSaleIsJudgedOnTheDayThatItTookPlace(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 5 old 2027-03-09")
	s.receive("MILK 5 A 2027-03-10")
	s.receive("MILK 5 B 2027-04-01")
	s.pass(3 * day)
	s.wantPicks(s.upload("MILK 2").ok(), "2 A")
	s.wantDiscrepancies("")
	s.soldOffline(allocation.OrderRequest{SoldAt: s.now.Add(time.Hour)}, "MILK 1").invalid("sold_at")
}

func TestOfflineSaleBeyondTheBooksListsAShortfallForStaffToResolve(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 3 A 2027-04-01")
	sale := s.upload("MILK 5").ok()
	s.wantPicks(s.upload("EGGS 1").ok(), "")
	s.wantBatch(a, "quantity=0")
	s.wantDiscrepancies("shortfall 2, shortfall 1")

	resolve := func() reply[allocation.Discrepancy] {
		return s.resolve(sale.Discrepancies[0].ID, allocation.ReasonRequest{Reason: "a delivery was not booked"})
	}
	s.want("resolved by", resolve().ok().ResolvedBy, "ada")
	resolve().refused(fault.InvalidState)
	s.wantDiscrepancies("shortfall 1")
}

func TestOfflineScanTakesItsLotWhateverItsStateAndIsFlagged(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 2 OLD 2027-03-01")
	s.receive("MILK 2 BAD 2027-04-01")
	s.receive("MILK 1 HELD 2027-05-01")
	s.receive("MILK 2 NEXT 2027-06-01")
	s.recall("BAD")
	order := s.hold("MILK 1")
	s.wantPicks(s.upload(scanOf("OLD"), "MILK 3 BAD", scanOf("HELD")).ok(), "1 OLD, 2 BAD, 1 HELD")
	s.wantDiscrepancies("expired 1, recalled 2, shortfall 1, not_sellable 1")
	s.wantPicks(s.stored(order), "1 NEXT")
	s.wantBatches("quantity locked", "1 0, 0 0, 0 0, 2 1")
}

func TestOfflineSaleOfAHoldThatHasEndedIsASaleOfItsOwn(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 5 A 2027-04-01")
	hold := s.hold("MILK 2")
	s.pass(day)
	s.sweep()
	s.want("its own id", s.soldOffline(allocation.OrderRequest{AllocationID: hold}, "MILK 2").ok().ID != hold, "true")
	s.wantBatch(a, "quantity=3 locked=0")
}

func TestOfflineSaleFromAResetClockIsJudgedAsOfNow(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 10 OLD 2027-03-01")
	s.receive("MILK 10 NEW 2027-04-01")
	reset := allocation.OrderRequest{SoldAt: time.Date(2000, 1, 1, 0, 5, 0, 0, time.UTC)}
	s.wantPicks(s.soldOffline(reset, "MILK 1", "MILK 2 OLD").ok(), "1 NEW, 2 OLD")
	s.wantDiscrepancies("clock 1, expired 2")
}

func TestOfflineSaleOfAHoldLeavesALaterCountStanding(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 20 A 2027-04-01")
	early, late := s.receive("EGGS 5 E 2027-04-01"), s.receive("EGGS 10 L 2027-05-01")
	hold := s.hold("MILK 5", "EGGS 5")
	soldAt := s.now
	s.pass(time.Minute)
	s.count(a, "15").ok()
	s.count(early, "0").ok()
	sale := s.soldOffline(allocation.OrderRequest{SoldAt: soldAt, AllocationID: hold}, "MILK 5", "EGGS 5").ok()
	s.wantPicks(sale, "5 A, 5 E")
	s.want("kinds", kindsOf(sale), "[counted counted]")
	s.wantBatch(a, "quantity=15 locked=0")
	s.wantBatch(late, "quantity=10 locked=0")
}

func TestOfflineSaleOfAPickedHoldIsOfWhatWasPicked(t *testing.T) {
	s := newShop(t)
	bad, good := s.receive("MILK 10 BAD 2027-04-01"), s.receive("MILK 10 GOOD 2027-05-01")
	hold := s.hold("MILK 5")
	s.pick(hold, bad, "5").ok()
	s.recall("BAD")
	sale := s.soldOffline(allocation.OrderRequest{AllocationID: hold}, "MILK 5").ok()
	s.wantPicks(sale, "5 BAD")
	s.want("kinds and put-backs", []any{kindsOf(sale), sale.PutBacks}, "[[recalled] []]")
	s.wantBatch(good, "quantity=10 locked=0")
}

func TestOfflineSaleSaysWhereItDiffersFromItsHold(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 10 A 2027-04-01")
	s.receive("EGGS 10 E 2027-04-01")
	hold := s.hold("MILK 5")
	stranger := s.soldOffline(allocation.OrderRequest{AllocationID: hold}, "EGGS 1").ok()
	s.want("another order", []any{stranger.ID == hold, kindsOf(stranger), s.stored(hold).Status}, "[false [hold] held]")
	less := s.soldOffline(allocation.OrderRequest{AllocationID: hold}, "MILK 3").ok()
	s.want("fewer", []any{less.ID == hold, kindsOf(less), less.Discrepancies[0].Quantity}, "[true [hold] 2]")
}

func TestOfflineSaleTakesLastWhatCameInAfterIt(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 5 A 2027-04-01")
	soldAt := s.now
	s.pass(time.Minute)
	s.count(a, "2").ok()
	s.receive("MILK 10 NEW 2027-03-20")
	s.wantPicks(s.soldOffline(allocation.OrderRequest{SoldAt: soldAt}, "MILK 3").ok(), "3 A")
	s.wantPicks(s.soldOffline(allocation.OrderRequest{SoldAt: soldAt}, "MILK 2").ok(), "2 A")
	s.receive("EGGS 1 E 2027-04-01")
	s.wantPicks(s.soldOffline(allocation.OrderRequest{SoldAt: soldAt}, "EGGS 1").ok(), "1 E")
}

func TestOfflineSaleOfAHoldThatIsSoldAlreadyOnlyListsTheDifferences(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 5 A 2027-04-01")
	terms := allocation.OrderRequest{AllocationID: s.hold("MILK 2")}
	s.confirm(terms.AllocationID).ok()
	for range 2 {
		s.soldOffline(terms, "MILK 1", "EGGS 3").ok()
		s.wantDiscrepancies("unbooked 3, not_sold 1")
	}
	s.wantBatches("quantity", "3")
	s.in("W2").soldOffline(terms, "MILK 1").invalid("allocation_id")
}

func TestOfflineSaleBeyondItsHoldDisplacesOtherHoldsAndNotItsOwn(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 5 A 2027-04-01")
	s.receive("MILK 5 B 2027-05-01")
	other, own := s.hold("MILK 3"), s.hold("MILK 2")
	s.wantPicks(s.soldOffline(allocation.OrderRequest{AllocationID: own}, "MILK 4 A").ok(), "4 A")
	s.wantPicks(s.stored(other), "1 A, 2 B")
	s.wantBatches("quantity locked", "1 1, 5 2")
}
