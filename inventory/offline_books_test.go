package inventory_test

import (
	"cmp"
	"testing"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

const flaggedSQL = `SELECT kind, sku, trim_scale(quantity) FROM discrepancies ORDER BY id`

func (s shop) soldOffline(terms allocation.OrderRequest, lines ...string) orderReply {
	terms.Mode, terms.SoldAt = allocation.Offline, cmp.Or(terms.SoldAt, s.now())
	return s.order(terms, lines...)
}

func TestOfflineSaleFromBeforeACountLeavesTheCountStanding(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ had, found, line, want string }{
		"a loss":             {"20", "17", "MILK 3", "17"},
		"an emptied batch":   {"3", "0", "MILK 3", "0"},
		"no loss":            {"20", "20", "MILK 3", "20"},
		"a scanned, emptied": {"3", "0", "MILK 3 A", "0"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			a, b := s.receive("MILK "+c.had+" A 2027-04-01 cost=2"), s.receive("MILK 9 B 2027-05-01")
			s.pass(time.Hour)
			before := s.now()
			s.pass(time.Hour)
			s.importCount(stockHeader, "MILK,A,2027-04-01,"+c.found)
			sale := s.soldOffline(allocation.OrderRequest{SoldAt: before}, c.line).ok()
			s.want("picks and cost", []any{sale.Lines[0].Picks[0].Lot, sale.TotalCost}, "[A 6]")
			s.wantBatch(a, "quantity="+c.want)
			s.wantBatch(b, "quantity=9")
			s.wantRows("counted MILK 3", flaggedSQL)
		})
	}
}

func TestCountSeesAnOfflineSaleByItsOwnTime(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 20 A 2027-04-01")
	s.pass(time.Hour)
	before, counted := s.now(), s.now().Add(time.Hour)
	s.pass(2 * time.Hour)
	s.soldOffline(allocation.OrderRequest{SoldAt: before}, "MILK 3").ok()
	s.soldOffline(allocation.OrderRequest{}, "MILK 1").ok()
	s.countAt(counted.Format(time.RFC3339), stockHeader, "MILK,A,2027-04-01,17").ok()
	s.wantBatch(a, "quantity=16")
}

func TestOfflineSaleConfirmsItsHoldOnce(t *testing.T) {
	s := newShop(t)
	a, eggs := s.receive("MILK 5 A 2027-04-01"), s.receive("EGGS 5 E 2027-04-01")
	s.receive("HAM 5 H 2027-04-01")
	hold := s.hold("MILK 5", "EGGS 2")
	terms := allocation.OrderRequest{AllocationID: hold, ReplacesKey: "confirm"}
	for range 2 {
		sale := s.soldOffline(terms, "MILK 5", "HAM 1").ok()
		s.want("id and status", []any{sale.ID == hold, sale.Status, len(sale.Discrepancies)}, "[true confirmed 2]")
		s.wantPicks(sale, "5 A, 1 H")
	}
	s.want("the late confirm", s.keyed("confirm").confirm(hold).ok().ID, hold.String())
	s.pass(day)
	s.sweep()
	s.wantBatch(a, "quantity=0 locked=0")
	s.wantBatch(eggs, "quantity=5 locked=0")
	s.in("W2").soldOffline(terms, "MILK 1").invalid("allocation_id")
	s.takeBack(hold, "HAM 1").ok()
}

func TestLateConfirmIsNotToldThatAnOpenHoldIsSold(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 10 A 2027-04-01")
	hold := s.hold("MILK 5")
	s.soldOffline(allocation.OrderRequest{ReplacesKey: "confirm"}, "MILK 5").ok()
	s.keyed("confirm").confirm(hold).refused(fault.InvalidState)
}

func TestOfflineSaleListsWhereItDiffersFromTheOneThatWentThrough(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 10 A 2027-04-01")
	eggs := s.receive("EGGS 10 E 2027-04-01")
	first := s.keyed("first").sell("MILK 1").ok().ID
	for range 2 {
		sale := s.soldOffline(allocation.OrderRequest{ReplacesKey: "first"}, "EGGS 7").ok()
		s.want("id and discrepancies", []any{sale.ID == first, len(sale.Discrepancies)}, "[true 2]")
	}
	s.wantRows("unbooked EGGS 7, not_sold MILK 1", flaggedSQL)
	s.wantBatch(eggs, "quantity=10")
}
