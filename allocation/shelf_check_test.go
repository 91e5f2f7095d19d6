package allocation_test

import (
	"testing"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

func TestSalesCarryANoticeWhereTheLotEverWasUntilTheShelfIsChecked(t *testing.T) {
	s := newShop(t)
	for _, code := range []string{"W1", "W2"} {
		s.in(code).receive("MILK 1 A 2027-04-01")
		s.in(code).sell("MILK 1").ok()
	}
	for _, code := range []string{"W1", "W2", "W3"} {
		s.in(code).receive("MILK 9 B 2027-05-01")
	}
	order, recall := s.hold("MILK 1"), s.recall("A").ID
	noticesIn := func(code string) int { return len(s.in(code).sell("MILK 1").ok().Notices) }
	s.want("recall", s.confirm(order).ok().Notices[0].RecallID, recall.String())
	s.want("notices", []int{noticesIn("W1"), noticesIn("W2"), noticesIn("W3")}, "[1 1 0]")
	s.want("steps", len(s.checkShelf(recall).ok().Steps), "2")
	s.checkShelf(recall).refused(fault.InvalidState)
	s.want("notices", []int{noticesIn("W1"), noticesIn("W2")}, "[0 1]")
}

func TestOnlyRecalledStockThatArrivesCallsForAnotherShelfCheck(t *testing.T) {
	s := newShop(t)
	bad := s.receive("MILK 5 A 2027-04-01")
	s.receive("MILK 5 B 2027-05-01")
	s.in("W2").receive("MILK 5 B 2027-05-01")
	recall := s.recall("A").ID
	s.move(bad, "5", "Back room").ok()
	s.checkShelf(recall).ok()
	s.move(bad, "2", "Quarantine").ok()
	s.want("notices after a move", len(s.sell("MILK 1").ok().Notices), "0")
	s.arrive(s.dispatchFrom(bad, allocation.RecalledBucket, "3").ok().ID).ok()
	s.want("notices after a transfer", len(s.in("W2").sell("MILK 1").ok().Notices), "1")
}

func TestShelfCheckWaitsUntilTheRecalledUnitsAreOffTheShelf(t *testing.T) {
	s := newShop(t)
	bad := s.receive("MILK 9 A 2027-04-01 cost=2")
	s.receive("MILK 9 B 2027-05-01")
	recall, quality := s.recall("A", "Z9").ID, s.as("quality")
	check := func(request allocation.ShelfCheckRequest) reply[allocation.Recall] {
		return quality.checkShelfBy(recall, request)
	}
	strays := func(lot string) allocation.ShelfCheckRequest {
		found := allocation.StrayPack{Label: allocation.Label{Lot: lot}, Quantity: allocation.Int(2)}
		return allocation.ShelfCheckRequest{SetAside: true, Strays: []allocation.StrayPack{found}}
	}
	check(allocation.ShelfCheckRequest{}).refused(fault.InvalidState)
	check(strays("B")).invalid("strays[0].lot")
	s.want("notices", len(s.sell("MILK 1").ok().Notices), "1")
	check(strays("a")).ok()
	s.wantBatch(bad, "quantity=11 frozen=11 total_cost=22")
	check(strays("Z9")).ok()
	s.wantBatches("lot status", "A recalled, B active, Z9 recalled")
	s.want("notices", len(s.sell("MILK 1").ok().Notices), "0")

	quality.count(bad, "12").ok()
	s.want("notices after more turned up", len(s.sell("MILK 1").ok().Notices), "1")
}

func TestAnotherShelfCheckFallsDueWhenRecalledPacksMayBeAboutAgain(t *testing.T) {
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
			s.checkShelf(s.recall("BAD").ID).ok()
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
