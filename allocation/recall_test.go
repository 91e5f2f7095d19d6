package allocation_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

func TestRecalledLotSellsNowhereEvenByName(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 10 Ab 2027-04-01")
	s.receive("MILK 10 B 2027-07-01")
	s.in("W2").receive("MILK 10 AB 2027-04-01")
	s.in("W2").receive("MILK 10 - 2027-04-01")
	s.receive("EGGS 10 AB 2027-04-01")
	s.want("batches", len(s.recall(" ab ").Batches), "3")
	s.wantBatches("status", "recalled, active, recalled, recalled, active")
	s.wantPicks(s.sell("MILK 4").ok(), "4 B")
	s.want("recalled", s.sell("MILK 4 Ab").refused(fault.InsufficientStock).Shortages[0].Blocked.Recalled, "10")
	s.in("W2").sell("MILK 1").refused(fault.InsufficientStock)
}

func TestRecallByExpiryRangeInSomeWarehouses(t *testing.T) {
	s := newShop(t)
	for _, expiry := range []string{"2027-03-31", "2027-04-01", "2027-04-30", "2027-05-01", "-"} {
		s.receive("MILK 1 A " + expiry)
	}
	april := allocation.Selection{ExpiresFrom: date("2027-04-01"), ExpiresTo: date("2027-04-30")}
	s.in("W2").receive("MILK 1 A 2027-04-15")
	s.recallBy(allocation.RecallRequest{Selection: april, Warehouses: []string{"W1", "W3"}}).ok()
	s.in("W2").receive("MILK 1 A 2027-04-15")
	s.in("W3").receive("MILK 1 A 2027-04-15")
	s.wantBatches("status", "active, recalled, recalled, active, recalled, active, active, recalled")
}

func TestRecallMovesHoldsOldestFirstAndListsThoseLeftShort(t *testing.T) {
	s := newShop(t)
	a, b := s.receive("MILK 9 A 2027-04-01"), s.receive("MILK 3 B 2027-05-01")
	s.receive("EGGS 1 E 2027-04-01")
	moved, short, named := s.hold("MILK 2", "EGGS 1"), s.hold("MILK 2"), s.hold("MILK 2 A")
	outcome := s.recall("A")
	s.want("moved", outcome.MovedHolds, fmt.Sprintf("[{%s W1    0}]", moved))
	s.want("short", outcome.ShortHolds, fmt.Sprintf("[{%s W1    1} {%s W1    2}]", short, named))
	s.want("version", s.stored(moved).Version, "2")
	s.wantBatch(a, "locked=0 status=recalled")
	s.wantBatch(b, "locked=3")
	s.wantPicks(s.confirm(moved).ok(), "2 B, 1 E")
}

func TestRecallThatMatchesNothingIsKeptAndSuggestsNearLots(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 5 AB102/2 2027-04-01")
	s.receive("MILK 5 AB-103 2027-04-01")
	outcome := s.recall("AB1O2")
	s.want("similar", outcome.SimilarLots, "[AB102/2]")
	s.want("batches and warned", []any{len(outcome.Batches), len(outcome.Warnings) > 0}, "[0 true]")
	s.wantBatch(s.receive("MILK 1 ab1o2 2027-04-01"), "status=recalled")
	s.recallBy(allocation.RecallRequest{}).invalid("lots")
	openEnded := allocation.Selection{ExpiresFrom: date("2027-04-01")}
	s.recallBy(allocation.RecallRequest{Selection: openEnded}).invalid("expires_to")
}

func TestRecallCatchesReturnsAndStockInTransit(t *testing.T) {
	s := newShop(t)
	sold, sent := s.receive("MILK 2 A 2027-04-01"), s.receive("MILK 2 A 2027-04-01")
	sale, transfer := s.sell("MILK 2").ok().ID, s.dispatch("MILK 2").ok().ID
	s.want("in transit", s.recall("A").InTransit, fmt.Sprintf("[{%s W1 W2  A 2}]", transfer))
	s.takeBackBy(sale, allocation.ReturnRequest{Lines: items("MILK 2"), Restock: true}).ok()
	s.arrive(transfer, "MILK 1").ok()
	s.settle(transfer, allocation.Cancelled).ok()
	s.wantBatch(sold, "quantity=2 status=recalled")
	s.wantBatch(sent, "quantity=1 status=recalled")
	s.wantBatches("warehouse status", "W1 recalled, W1 recalled, W2 recalled")
}

func TestBatchIsFreeWhenItsLastRecallIsLifted(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 5 A 2027-04-01")
	s.receive("MILK 5 B 2027-05-01")
	narrow := s.recall("A").ID
	wide := s.recallBy(allocation.RecallRequest{Selection: allocation.Selection{AllLots: true}}).ok().ID
	steps := s.as("quality").lift(wide).ok().Steps
	s.want("steps", []any{len(steps), steps[0].Kind, steps[1].Kind, steps[1].Actor}, "[2 started lifted quality]")
	s.lift(wide).refused(fault.InvalidState)
	s.wantBatches("status", "recalled, active")
	s.lift(narrow).ok()
	s.wantBatch(s.receive("MILK 5 A 2027-06-01"), "status=active")
	sale := s.sell("MILK 1").ok()
	s.wantPicks(sale, "1 A")
	s.want("notices", sale.Notices, "[]")
}

func TestRecallAsksAboutARangeOfLots(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 1 2403 2027-06-01")
	s.receive("MILK 1 K100-K200 2027-06-01")
	byLot := func(entry string) reply[allocation.RecallOutcome] {
		return s.recallBy(allocation.RecallRequest{Selection: allocation.Selection{Lots: []string{entry}}})
	}
	byLot("K100 to K150").invalid("lots")
	byLot("2401-2405").invalid("lots")
	s.want("a lot with a hyphen", len(byLot("K100-K200").ok().Batches), "1")
	s.want("years in prose", len(byLot("Lot 2403, sold from 2025 to 2026").ok().Batches), "1")
	byLot(strings.Repeat("x", allocation.MaxRecallEntry+1)).invalid("lots")
}

func TestRecallNamesItsDuplicatesAndWhereItsStockStillSells(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 5 A 2027-06-01")
	s.in("W2").receive("MILK 7 A 2027-06-01")
	inW1 := allocation.RecallRequest{Selection: allocation.Selection{Lots: []string{"A"}}, Warehouses: []string{"W1"}}
	first := s.recallBy(inW1).ok()
	s.want("still selling", first.StillSelling, "[{W2  7}]")
	s.want("again", s.recallBy(inW1).ok().Overlaps, fmt.Sprintf("[{%s true}]", first.ID))
	s.want("wider", s.recall("A", "B").Overlaps[0], fmt.Sprintf("{%s false}", first.ID))
}

func TestClearanceCoversOneDeliveryAndNeedsAllItsWarehouses(t *testing.T) {
	s := newShop(t)
	recall := s.recall("AB123").ID
	a := s.receive("MILK 9 AB-123 2027-06-01")
	s.receive("MILK 9 AB-123 2027-06-01")
	s.receive("MILK 9 ＡＢ１２３ 2027-06-01")
	s.arrive(s.dispatchFrom(a, allocation.RecalledBucket, "4").ok().ID).ok()
	s.as("quality", "W1").clear(recall, a).refused(fault.Forbidden)
	s.clear(recall, a).ok()
	s.wantBatches("status", "active, recalled, recalled, active")
	s.want("available", s.sell("MILK 6 AB-123").refused(fault.InsufficientStock).Shortages[0].Available, "5")
}

func TestEarlierClearanceDoesNotFreeABatchThatIsCorrectedToItsLabel(t *testing.T) {
	s := newShop(t)
	rest := s.receive("MILK 20 BAD 2027-04-01")
	some := s.move(rest, "5", "X").ok().ID
	recall := s.recall("BAD").ID
	s.correct(some, allocation.ScopeBatch, allocation.Label{Lot: "OK"}).ok()
	s.clear(recall, some).ok()
	s.want("status", s.correct(rest, allocation.ScopeBatch, allocation.Label{Lot: "OK"}).ok().Status, "recalled")
	s.clear(recall, rest).ok()
	s.sell("MILK 20").ok()
}
