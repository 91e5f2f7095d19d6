package allocation_test

import (
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

// spread receives 100 of lot 2417, sends 40 to W2 and moves 20.
func (s shop) spread() allocation.ID {
	first := s.receive("MILK 100 2417 2027-06-01")
	s.arrive(s.dispatch("MILK 40").ok().ID).ok()
	s.move(first, "20", "B-1").ok()
	return first
}

func TestCorrectedExpiryChangesTheOrderOfSaleAndMovesHolds(t *testing.T) {
	s := newShop(t)
	a, b := s.receive("MILK 5 A 2027-04-01"), s.receive("MILK 5 B 2027-05-01")
	order := s.hold("MILK 2")
	s.correct(b, allocation.ScopeBatch, allocation.Label{ExpiresOn: date("2027-03-20")}).ok()
	s.wantPicks(s.sell("MILK 1").ok(), "1 B")
	s.correct(a, allocation.ScopeBatch, allocation.Label{ExpiresOn: date("2027-03-01")}).ok()
	s.wantPicks(s.stored(order), "2 B")
	s.wantBatch(a, "locked=0 expires_on=2027-03-01")
}

func TestCorrectedLotIsCheckedAgainstRecallsAgain(t *testing.T) {
	s := newShop(t)
	mistyped, unlabelled := s.receive("MILK 5 A1 2027-04-01"), s.receive("MILK 5 - 2027-05-01")
	s.recall("A")
	order := s.hold("MILK 2")
	s.correctLot(unlabelled, "B").ok()
	s.correctLot(mistyped, "a").ok()
	s.wantBatches("status", "recalled, active")
	s.wantPicks(s.stored(order), "2 B")
}

func TestRecallCatchesAWholeDeliveryWhateverTheScopeOfItsCorrection(t *testing.T) {
	for scope, want := range map[string][2]string{
		allocation.ScopeBatch:    {"2471 recalled, 2417 recalled, 2417 recalled", "2"},
		allocation.ScopeDelivery: {"2471 recalled, 2471 recalled, 2471 recalled", "0"},
	} {
		for _, order := range []string{"recall last", "recall first"} {
			t.Run(scope+", "+order, func(t *testing.T) {
				s := newShop(t)
				first := s.spread()
				s.correct(first, "", allocation.Label{Lot: "2471"}).invalid("scope")
				hold := s.in("W2").hold("MILK 1")
				if order == "recall first" {
					s.recall("2471")
				}
				s.correct(first, scope, allocation.Label{Lot: "2471"}).ok()
				s.want("suspected", len(s.recall("2471").Suspected), want[1])
				s.wantBatches("lot status", want[0])
				s.confirm(hold).refused(fault.InsufficientStock)
			})
		}
	}
}

func TestCorrectionLeavesAClosedWarehouseADiscrepancyButNoLaterDate(t *testing.T) {
	s := newShop(t)
	first, clerk := s.spread(), s.as("clerk", "W1")
	clerk.correct(first, allocation.ScopeDelivery, allocation.Label{Lot: "2471", ExpiresOn: date("2027-03-01")}).ok()
	s.wantBatches("lot expires_on", "2471 2027-03-01, 2417 2027-03-01, 2471 2027-03-01")
	s.wantDiscrepancies("label 40")
	clerk.correct(first, allocation.ScopeDelivery, allocation.Label{ExpiresOn: date("2028-03-01")}).ok()
	s.in("W2").sell("MILK 1").refused(fault.InsufficientStock)
}

func TestCorrectionReachesEmptyBatchesAndAsksAboutUnitsInTransit(t *testing.T) {
	s := newShop(t)
	first := s.receive("MILK 10 A 2027-06-01")
	moved := s.move(first, "4", "B-1").ok().ID
	transfer := s.dispatchFrom(moved, allocation.SellableBucket, "4").ok().ID
	s.correct(first, "", allocation.Label{Lot: "B"}).invalid("scope")
	s.arrive(transfer).ok()
	s.in("W2").sell("MILK 4").ok()
	s.correct(first, "", allocation.Label{Lot: "B"}).ok()
	s.wantBatches("lot status", "B active, B active, B active")
}

func TestCorrectionIsMadeStaleOnlyByAnother(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 10 A 2027-06-01")
	s.sell("MILK 1").ok()
	fix := allocation.Adjustment{Kind: allocation.Correct, Lot: new("B"), ExpectedVersion: new(int64(1))}
	s.adjustBy(a, fix).ok()
	s.adjustBy(a, fix).refused(fault.VersionConflict)
}

func TestUnitsInTransitKeepTheirLabelUnlessTheCorrectionIsOfTheDelivery(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 20 A 2027-03-01")
	sent := s.dispatchFrom(a, allocation.ExpiredBucket, "5").ok().ID
	takenBack := s.dispatchFrom(a, allocation.ExpiredBucket, "5").ok().ID
	s.correct(a, allocation.ScopeBatch, allocation.Label{ExpiresOn: date("2029-06-30")}).ok()
	s.correct(a, allocation.ScopeDelivery, allocation.Label{Lot: "B"}).ok()
	s.arrive(sent, "MILK 5").ok()
	s.settle(takenBack, allocation.Cancelled).ok()
	s.wantBatches("warehouse lot expires_on quantity", "W1 B 2029-06-30 10, W2 B 2027-03-01 5, W1 B 2027-03-01 5")
}
