package inventory_test

import (
	"testing"
	"time"

	"github.com/fefo/fefo/inventory/importer"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

// moment returns an instant that nothing else shares.
func (s shop) moment() string {
	s.pass(time.Minute)
	defer s.pass(time.Minute)
	return s.now().Format(time.RFC3339)
}

func TestBlockedUnitsThatACountFindsAgainStayBlocked(t *testing.T) {
	t.Parallel()
	for name, mistake := range map[string]func(s shop, a allocation.ID){
		"frozen after a wrong count": func(s shop, a allocation.ID) {
			s.count(a, "1").ok()
			s.adjust(a, allocation.Freeze, "1").ok()
		},
		"disposed of": func(s shop, a allocation.ID) {
			s.adjust(a, allocation.Freeze, "10").ok()
			s.dispose(a, allocation.FrozenBucket, "10").ok()
		},
		"all damaged": func(s shop, a allocation.ID) {
			s.adjust(a, allocation.Deduct, "5").ok()
			s.adjust(a, allocation.Damage, "5").ok()
		},
		"lost from another bin": func(s shop, a allocation.ID) {
			moved := s.move(a, "9", "Q").ok().ID
			s.adjust(a, allocation.Deduct, "1").ok()
			s.count(moved, "10").ok()
			s.adjust(moved, allocation.Freeze, "10").ok()
			s.count(moved, "0").ok()
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			a := s.receive("MILK 10 A 2027-04-01")
			mistake(s, a)
			s.count(a, "10").ok()
			s.wantBatch(a, "quantity=10 sellable=0")
		})
	}
}

func TestCountFileCannotFreeStockByRespellingIt(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ had, gone, found, sellable string }{
		"an expired lookalike": {"MILK 10 L55 2027-03-01", "MILK,L55,2027-03-01,0", "MILK,L-55,2028-03-01,10", "0"},
		"a recalled anagram":   {"MILK 10 BAD1 2027-04-01", "MILK,BAD1,2027-04-01,0", "MILK,BDA1,2027-04-01,10", "0"},
		"a wrong year":         {"MILK 10 - 2026-03-01", "MILK,,2026-03-01,0", "MILK,,2028-03-01,10", "0"},
		"other stock":          {"MILK 10 L55 2027-03-01", "MILK,L55,2027-03-01,0", "MILK,N77,2028-05-09,10", "10"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			s.receive(c.had)
			if c.had == "MILK 10 BAD1 2027-04-01" {
				s.recall("BAD1")
			}
			s.importCount(stockHeader, c.gone, c.found)
			s.wantRows(c.sellable, `SELECT sum(sellable_quantity) FROM batches`)
		})
	}
}

func TestMonthInAFileIsTheDateOnRecordInAnyWarehouse(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 5 A 2027-03-02")
	s.in("W2").importFile(importer.Options{}, stockHeader, "MILK,A,2027-03,10").ok()
	s.in("W2").sell("MILK 1").refused(fault.InsufficientStock)
}

func TestCountFileFromBeforeACorrectionCountsTheCorrectedBatch(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 10 TYPO 2027-04-01")
	counted := s.moment()
	s.correctLot(a, "Q7700").ok()
	s.want("new batches", s.countAt(counted, stockHeader, "MILK,TYPO,2027-04-01,9").ok().BatchesCreated, "0")
	s.wantBatch(a, "quantity=9")
}

func TestCorrectedCountFileDoesNotDoubleWhatTheFirstOneFound(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 10 A 2027-04-01")
	counted := s.moment()
	s.countAt(counted, stockHeader, "MILK,A,2027-04-01,9", "MILK,B,2027-05-01,5").ok()
	s.countAt(counted, stockHeader, "MILK,A,2027-04-01,8", "MILK,B,2027-05-01,5").ok()
	s.wantRows("13", `SELECT sum(quantity) FROM batches`)
}

func TestCountFileFindsABatchWhereItWasAtTheTime(t *testing.T) {
	s := newShop(t)
	face, bulk := s.receive("MILK 10 A 2027-04-01 at=A-1"), s.receive("MILK 200 A 2027-04-01 at=BULK")
	counted := s.moment()
	s.move(bulk, "200", "A-1").ok()
	s.countAt(counted, binHeader, "MILK,A,2027-04-01,9,A-1").ok()
	s.wantBatch(bulk, "quantity=200")
	s.countAt(counted, binHeader, "MILK,A,2027-04-01,9,A-1", "MILK,A,2027-04-01,198,BULK").ok()
	s.wantBatch(face, "quantity=9")
	s.wantBatch(bulk, "quantity=198")
}

func TestCountFromBeforeItsStockCameInIsRefused(t *testing.T) {
	s := newShop(t)
	counted, at := s.moment(), s.now().Add(-time.Minute)
	a := s.receive("MILK 10 A 2027-04-01")
	s.adjustBy(a, allocation.Adjustment{Kind: allocation.Count, Quantity: new(amount("9")),
		CountedAt: at}).invalid("counted_at")
	s.wantProblem(s.countAt(counted, stockHeader, "MILK,A,2027-04-01,9").refused(fault.InvalidFile).Errors,
		"after the time of the count")
}

func TestOldExportAsksWhenItWasCounted(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(s shop, a allocation.ID){
		"a delivery": func(s shop, _ allocation.ID) { s.receive("MILK 50 A 2027-04-01") },
		"a count":    func(s shop, a allocation.ID) { s.count(a, "4").ok() },
		"a freeze":   func(s shop, a allocation.ID) { s.adjust(a, allocation.Freeze, "4").ok() },
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			change(s, s.receive("MILK 10 A 2027-04-01"))
			refusal := s.countAt("", "id,sku,lot,expires_on,quantity,sellable_quantity,total_cost,version",
				"x,MILK,A,2027-04-01,10,10,0,1")
			s.wantProblem(refusal.refused(fault.InvalidFile).Errors, "counted_at|")
		})
	}
}

func TestDryRunOfACountBooksNothing(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 6 A 2027-04-01")
	count := allocation.Adjustment{Kind: allocation.Count, Quantity: new(amount("4")), CountedAt: s.now(), DryRun: true}
	s.want("it would leave", s.adjustBy(a, count).ok().Quantity, "4")
	s.wantBatch(a, "quantity=6 version=1")
}

func TestCountFileAsksAboutAColumnThatMayNameTheBin(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 10 A 2027-04-01 at=A-1")
	bulk := s.receive("MILK 200 A 2027-04-01 at=BULK")
	refusal := s.countAt("", stockHeader+",Spot", "MILK,A,2027-04-01,9,A-1").refused(fault.InvalidFile)
	s.wantProblem(refusal.Errors, "several locations")
	s.wantBatch(bulk, "quantity=200")
}
