package allocation_test

import (
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

func (s shop) uploadHold(hold allocation.ID, lines ...string) allocation.Allocation {
	s.t.Helper()
	return s.soldOffline(allocation.OrderRequest{AllocationID: hold}, lines...).ok()
}

func TestRecallTakesItsPacksOffAHoldWhicheverBatchStandsIn(t *testing.T) {
	for _, entry := range []string{"OLD", "0LD"} {
		s := newShop(t)
		_, fresh := s.useUpOld()
		other, order := s.hold("MILK 1"), s.hold(scanOf("OLD"))
		s.pickScanned(order, fresh, scanOf("OLD")).ok()
		outcome := s.recall(entry)
		s.want("holds", []int{len(outcome.ShortHolds), len(outcome.MovedHolds), len(outcome.PutBacks)}, "[1 0 1]")
		s.wantPicks(s.stored(other), "1 NEW")
		s.want("to put back", s.stored(order).PutBacks[0].PackLot(), "OLD")
		s.putBackBy(order, allocation.PickRequest{BatchID: fresh, Barcode: scanOf("OLD")}).ok()
		s.wantBatch(fresh, "locked=1")
	}
}

func TestRecallByDateReachesAHoldThroughThePackThatWasPicked(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 5 A 2027-05-01")
	order := s.hold("MILK 1")
	s.pickScanned(order, a, scanOf("A")+"(17)270415").ok()
	april := allocation.Selection{ExpiresFrom: date("2027-04-01"), ExpiresTo: date("2027-04-30")}
	s.want("to put back", len(s.recallBy(allocation.RecallRequest{Selection: april}).ok().PutBacks), "1")
	s.want("kinds", kindsOf(s.uploadHold(order, "MILK 1")), "[recalled]")
	s.want("what a recall can find", s.scans[0].ExpiresOn, "2027-04-15")
}

func TestTypedOfflineLineIsOfThePackThatItsHoldWasScannedWith(t *testing.T) {
	s := newShop(t)
	_, fresh := s.useUpOld()
	picked, unpicked := s.hold(scanOf("OLD"), "MILK 2"), s.hold(scanOf("OLD"))
	s.pickScanned(picked, fresh, scanOf("OLD")).ok()
	s.recall("OLD")

	sale := s.uploadHold(picked, "MILK 3")
	s.wantLines(sale, "[MILK 2 2 0 MILK 1 1 0]")
	s.want("kinds and put-backs", []any{kindsOf(sale), sale.PutBacks}, "[[recalled] []]")
	s.want("what a recall can find", []any{s.scans[0].Lot, s.scans[0].Quantity}, "[OLD 1]")
	unbooked := s.uploadHold(unpicked, "MILK 1").Discrepancies[0]
	s.want("the other", []any{unbooked.Kind, unbooked.Lot}, "[shortfall OLD]")
	s.wantBatch(fresh, "quantity=7 locked=0")
}

func TestHoldThatHasEndedIsSoldOfflineOnlyOnce(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 9 A 2027-04-01")
	hold := s.hold("MILK 2")
	s.pass(day)
	s.sweep()
	s.uploadHold(hold, "EGGS 1") // which has none of its goods
	first := s.uploadHold(hold, "MILK 2").ID
	s.want("the second time", s.uploadHold(hold, "MILK 2").ID, first.String())
	s.want("with more", kindsOf(s.uploadHold(hold, "MILK 3")), "[unbooked]")
	s.wantBatch(a, "quantity=7")
	s.confirm(hold).refused(fault.InvalidState)
}

func TestOfflineSaleOfAReleasedHoldIsOfWhatWasOnItsTrolley(t *testing.T) {
	s := newShop(t)
	b := s.receive("MILK 9 B 2027-05-01")
	hold := s.hold("MILK 2")
	s.pick(hold, b, "2").ok()
	s.release(hold).ok()
	s.receive("MILK 9 A 2027-04-01")
	s.wantPicks(s.uploadHold(hold, "MILK 2"), "2 B")
	s.want("put-backs", s.stored(hold).PutBacks, "[]")
}
