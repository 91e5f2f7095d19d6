package inventory_test

import (
	"fmt"
	"testing"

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
	return sendTo(s, s.store.Clear, recall, allocation.ClearanceRequest{
		BatchID: batch, Reason: "the supplier confirms it",
	})
}

// spread receives 100 of lot 2417, sends 40 to W2 and moves 20.
func (s shop) spread() allocation.ID {
	first := s.receive("MILK 100 2417 2027-06-01")
	s.arrive(s.dispatch("MILK 40").ok().ID).ok()
	s.move(first, "20", "B-1").ok()
	return first
}

func TestCorrectionLeavesAClosedWarehouseADiscrepancyButNoLaterDate(t *testing.T) {
	s := newShop(t)
	first := s.spread()
	s.as(access.Warehouse, "W1").correct(first, allocation.ScopeDelivery,
		allocation.Label{Lot: "2471", ExpiresOn: date("2027-03-01")}).ok()
	s.wantRows("2471 2027-03-01, 2417 2027-03-01, 2471 2027-03-01",
		`SELECT lot, expires_on::text FROM batches ORDER BY id`)
	s.wantRows("2 label 40", `SELECT warehouse_id, kind, quantity FROM discrepancies`)
	s.as(access.Warehouse, "W1").correct(first, allocation.ScopeDelivery,
		allocation.Label{ExpiresOn: date("2028-03-01")}).ok()
	s.in("W2").sell("MILK 1").refused(fault.InsufficientStock)
}

func TestOnlyQualityFreesACorrectedBatchAndOnlyUnderThatLabel(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 20 P1 2027-06-01")
	recall := s.recall("P1").ID
	for _, lot := range []string{"P-1", "Q7"} {
		corrected := s.as(access.Warehouse).correct(a, "", allocation.Label{Lot: lot}).ok()
		s.want(lot, []any{corrected.Status, corrected.Suspected, corrected.Available, corrected.Obstacle},
			"[recalled true 0 recalled]")
	}
	transfer := s.dispatchFrom(a, allocation.RecalledBucket, "5").ok().ID
	s.as(access.Warehouse).clear(recall, a).refused(fault.Forbidden)
	steps := s.as(access.Quality).clear(recall, a).ok().Steps
	s.want("steps", []any{steps[1].Kind, steps[1].Was.Lot, steps[2].Label.Lot, steps[3].Kind},
		"[corrected P1 Q7 cleared]")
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
		return allocation.ShelfCheckRequest{
			SetAside: true, Strays: []allocation.StrayPack{
				{Label: allocation.Label{Lot: lot}, Quantity: allocation.Int(2)},
			},
		}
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
	sent, takenBack := s.dispatchFrom(a, allocation.ExpiredBucket, "5").ok().ID,
		s.dispatchFrom(a, allocation.ExpiredBucket, "5").ok().ID
	s.correct(a, allocation.ScopeBatch, allocation.Label{ExpiresOn: date("2029-06-30")}).ok()
	s.correct(a, allocation.ScopeDelivery, allocation.Label{Lot: "B"}).ok()
	s.arrive(sent, "MILK 5").ok()
	sendTo(s, s.store.CancelTransfer, takenBack, allocation.SettleRequest{}).ok()
	s.wantRows("1:B:2029-06-30:10,1:B:2027-03-01:5,2:B:2027-03-01:5",
		`SELECT string_agg(concat_ws(':', warehouse_id, lot, expires_on, quantity), ',' ORDER BY warehouse_id, id)
			FROM batches`)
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

func TestRecallCallsForACheckWhereAnOfflineTillScannedItsLot(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 9 GOOD 2027-04-01")
	s.soldOffline(allocation.OrderRequest{}, "MILK 1 BAD").ok()
	s.recall("BAD")
	s.want("notices", len(s.sell("MILK 1").ok().Notices), "1")
}
