package inventory_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
)

const labelsSQL = `SELECT lot, status FROM batches ORDER BY id`

func (s shop) correct(id allocation.ID, scope string, label allocation.Label) reply[allocation.Batch] {
	a := allocation.Adjustment{Kind: allocation.Correct, Scope: scope, ExpiresOn: label.ExpiresOn}
	if label.Lot != "" {
		a.Lot = &label.Lot
	}
	return s.adjustBy(id, a)
}

func (s shop) clear(recall, batch allocation.ID) reply[allocation.Recall] {
	return sendTo(s, s.store.Clear, recall, allocation.ClearanceRequest{BatchID: batch, Reason: "the supplier confirms it"})
}

// spread receives 100 of lot 2417, sends 40 to W2 and moves 20.
func (s shop) spread() allocation.ID {
	first := s.receive("MILK 100 2417 2027-06-01")
	s.arrive(s.dispatch("MILK 40").ok().ID).ok()
	s.move(first, "20", "B-1").ok()
	return first
}

func TestRecallCatchesAWholeDeliveryWhateverTheScopeOfItsCorrection(t *testing.T) {
	t.Parallel()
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
				s.wantRows(want[0], labelsSQL)
				s.confirm(hold).refused(fault.InsufficientStock)
			})
		}
	}
}

func TestCorrectionLeavesAClosedWarehouseADiscrepancyButNoLaterDate(t *testing.T) {
	s := newShop(t)
	first := s.spread()
	s.as(access.Warehouse, "W1").correct(first, allocation.ScopeDelivery, allocation.Label{Lot: "2471", ExpiresOn: date("2027-03-01")}).ok()
	s.wantRows("2471 2027-03-01, 2417 2027-03-01, 2471 2027-03-01", `SELECT lot, expires_on::text FROM batches ORDER BY id`)
	s.wantRows("2 label 40", `SELECT warehouse_id, kind, quantity FROM discrepancies`)
	s.as(access.Warehouse, "W1").correct(first, allocation.ScopeDelivery, allocation.Label{ExpiresOn: date("2028-03-01")}).ok()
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
	s.wantRows("B active, B active, B active", labelsSQL)
}

func TestCorrectionIsMadeStaleOnlyByAnother(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 10 A 2027-06-01")
	s.sell("MILK 1").ok()
	fix := allocation.Adjustment{Kind: allocation.Correct, Lot: new("B"), ExpectedVersion: new(int64(1))}
	s.adjustBy(a, fix).ok()
	s.adjustBy(a, fix).refused(fault.VersionConflict)
}

func TestOnlyQualityFreesACorrectedBatchAndOnlyUnderThatLabel(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 20 P1 2027-06-01")
	recall := s.recall("P1").ID
	for _, lot := range []string{"P-1", "Q7"} {
		corrected := s.as(access.Warehouse).correct(a, "", allocation.Label{Lot: lot}).ok()
		s.want(lot, []any{corrected.Status, corrected.Suspected, corrected.Available, corrected.Obstacle}, "[recalled true 0 recalled]")
	}
	transfer := s.dispatchFrom(a, allocation.RecalledBucket, "5").ok().ID
	s.as(access.Warehouse).clear(recall, a).refused(fault.Forbidden)
	steps := s.as(access.Quality).clear(recall, a).ok().Steps
	s.want("steps", []any{steps[1].Kind, steps[1].Was.Lot, steps[2].Label.Lot, steps[3].Kind}, "[corrected P1 Q7 cleared]")
	s.clear(recall, a).refused(fault.InvalidState)
	s.arrive(transfer).ok()
	s.wantPicks(s.in("W2").sell(scanOf("Q7")).ok(), "1 Q7")
	s.correct(a, allocation.ScopeBatch, allocation.Label{Lot: "Q8"}).ok()
	s.wantRows("Q8 recalled, Q7 active", labelsSQL)
}

func TestClearanceCoversOneDeliveryAndNeedsAllItsWarehouses(t *testing.T) {
	s := newShop(t)
	recall := s.recall("AB123").ID
	a := s.receive("MILK 9 AB-123 2027-06-01")
	s.receive("MILK 9 AB-123 2027-06-01")
	s.receive("MILK 9 ＡＢ１２３ 2027-06-01")
	s.arrive(s.dispatchFrom(a, allocation.RecalledBucket, "4").ok().ID).ok()
	s.as(access.Quality, "W1").clear(recall, a).refused(fault.Forbidden)
	s.clear(recall, a).ok()
	s.wantRows("active, recalled, recalled, active", statusesSQL)
	s.want("available", s.sell("MILK 6 AB-123").refused(fault.InsufficientStock).Shortages[0].Available, "5")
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
	s.want("still selling", first.StillSelling, "[{W2 7}]")
	s.want("again", s.recallBy(inW1).ok().Overlaps, fmt.Sprintf("[{%s true}]", first.ID))
	s.want("wider", s.recall("A", "B").Overlaps[0], fmt.Sprintf("{%s false}", first.ID))
}

func TestShelfCheckWaitsUntilTheRecalledUnitsAreOffTheShelf(t *testing.T) {
	s := newShop(t)
	bad := s.receive("MILK 9 A 2027-04-01 cost=2")
	s.receive("MILK 9 B 2027-05-01")
	recall, quality := s.recall("A", "Z9").ID, s.as(access.Quality)
	check := func(request allocation.ShelfCheckRequest) reply[allocation.Recall] {
		request.Warehouse, request.Reason = "W1", "looked"
		return sendTo(quality, s.store.CheckShelf, recall, request)
	}
	strays := func(lot string) allocation.ShelfCheckRequest {
		return allocation.ShelfCheckRequest{SetAside: true, Strays: []allocation.StrayPack{{Label: allocation.Label{Lot: lot}, Quantity: allocation.Int(2)}}}
	}
	check(allocation.ShelfCheckRequest{}).refused(fault.InvalidState)
	check(strays("B")).invalid("strays[0].lot")
	s.want("notices", len(s.sell("MILK 1").ok().Notices), "1")
	check(strays("a")).ok()
	s.wantBatch(bad, "quantity=11 frozen=11 total_cost=22")
	check(strays("Z9")).ok()
	s.wantRows("A recalled, B active, Z9 recalled", labelsSQL)
	s.want("notices", len(s.sell("MILK 1").ok().Notices), "0")

	quality.count(bad, "12").ok()
	s.want("notices after more turned up", len(s.sell("MILK 1").ok().Notices), "1")
	quality.count(s.receive("EGGS 1 E 2027-04-01"), "5").refused(fault.Forbidden)
}

func TestNoticesAreStoredByReferenceAndReadWhole(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 1 LOT-0 2027-04-01")
	s.receive("MILK 9 GOOD 2027-05-01")
	lots := make([]string, allocation.MaxRecallLots)
	for i := range lots {
		lots[i] = fmt.Sprint("LOT-", i)
	}
	s.recall(lots...)
	first := s.keyed("sale").sell("MILK 1")
	s.want("lots", len(first.ok().Notices[0].Lots), "1000")
	s.want("replay", string(s.otherServer().keyed("sale").sell("MILK 1").Body), string(first.Body))
	s.wantRows("t", `SELECT length(reply) < 600 FROM operations WHERE key = 'sale'`)
}

func TestUnitsInTransitKeepTheirLabelUnlessTheCorrectionIsOfTheDelivery(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 20 A 2027-03-01")
	sent, takenBack := s.dispatchFrom(a, allocation.ExpiredBucket, "5").ok().ID, s.dispatchFrom(a, allocation.ExpiredBucket, "5").ok().ID
	s.correct(a, allocation.ScopeBatch, allocation.Label{ExpiresOn: date("2029-06-30")}).ok()
	s.correct(a, allocation.ScopeDelivery, allocation.Label{Lot: "B"}).ok()
	s.arrive(sent, "MILK 5").ok()
	sendTo(s, s.store.CancelTransfer, takenBack, allocation.SettleRequest{}).ok()
	s.wantRows("1:B:2029-06-30:10,1:B:2027-03-01:5,2:B:2027-03-01:5",
		`SELECT string_agg(concat_ws(':', warehouse_id, lot, expires_on, quantity), ',' ORDER BY warehouse_id, id) FROM batches`)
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

func TestRecallCallsForACheckWhereAPackWasScannedWithItsDate(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 10 L 2072-04-10")
	scan := allocation.Item{Barcode: scanOf("L") + "(17)270410"}
	send(s, s.store.Allocate, allocation.OrderRequest{Warehouse: "W1", Lines: []allocation.Item{scan}}).ok()
	byDate := allocation.Selection{ExpiresFrom: date("2027-04-01"), ExpiresTo: date("2027-04-15")}
	s.recallBy(allocation.RecallRequest{Selection: byDate}).ok()
	s.want("notices", len(s.sell("MILK 1").ok().Notices), "1")
}

func TestAnotherShelfCheckFallsDueWhenRecalledPacksMayBeAboutAgain(t *testing.T) {
	t.Parallel()
	for name, again := range map[string]func(s shop, bad allocation.ID){
		"unfrozen": func(s shop, bad allocation.ID) { s.adjust(bad, allocation.Unfreeze, "2").ok() },
		"scanned offline": func(s shop, _ allocation.ID) {
			s.pass(time.Minute)
			s.soldOffline(allocation.OrderRequest{}, "MILK 3 BAD").ok()
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			bad := s.receive("MILK 2 BAD 2027-05-01")
			s.receive("MILK 9 GOOD 2027-04-01")
			check := allocation.ShelfCheckRequest{Warehouse: "W1", Reason: "looked", SetAside: true}
			sendTo(s, s.store.CheckShelf, s.recall("BAD").ID, check).ok()
			s.want("notices", len(s.sell("MILK 1").ok().Notices), "0")
			again(s, bad)
			s.want("notices", len(s.sell("MILK 1").ok().Notices), "1")
		})
	}
}

func TestRecallCallsForACheckWhereAnOfflineTillScannedItsLot(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 9 GOOD 2027-04-01")
	s.soldOffline(allocation.OrderRequest{}, "MILK 1 BAD").ok()
	s.recall("BAD")
	s.want("notices", len(s.sell("MILK 1").ok().Notices), "1")
}
