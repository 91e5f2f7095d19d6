package inventory_test

import (
	"fmt"
	"testing"

	"github.com/fefo/fefo/inventory/importer"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

func (s shop) importCount(lines ...string) importer.Import {
	s.t.Helper()
	return s.importFile(importer.Options{Existing: importer.ExistingCount}, lines...).ok()
}

func TestCountFileSetsQuantitiesAndNeverDoublesThem(t *testing.T) {
	s := newShop(t)
	for _, line := range []string{
		"MILK 5 A 2027-04-01 cost=2", "MILK 5 A 2027-04-01 cost=2", "MILK 5 B 2027-05-01 cost=3", "MILK 5 C 2027-06-01",
		"MILK 5 D 2027-07-01",
	} {
		s.receive(line)
	}
	for range 2 {
		got := s.importCount(stockHeader, "MILK,A,2027-04-01,1", "MILK,A,2027-04-01,2", "MILK,B,2027-05-01,8",
			"MILK,C,2027-06-01,0", "MILK,E,2027-08-01,4")
		s.wantRows("A 0 0, A 3 6, B 8 24, C 0 0, D 5 0, E 4 0",
			`SELECT lot, trim_scale(quantity), trim_scale(total_cost) FROM batches ORDER BY id`)
		s.wantProblem(got.Warnings, "left as they are: 1, such as lot D of MILK")
	}
	s.wantRows("4", `SELECT count(*) FROM ledger WHERE kind = 'count'`)
}

func TestCountFileMatchesByLocationFirstAndSaysWhatItLeaves(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 5 A 2027-04-01 at=X cost=2")
	s.receive("MILK 5 A 2027-04-01 at=Y cost=2")
	refusal := s.importFile(importer.Options{Existing: importer.ExistingCount}, stockHeader+",bin",
		"MILK,A,2027-04-01,1,Z", "MILK,A,2027-04-01,2,X")
	s.wantProblem(refusal.refused(fault.InvalidFile).Errors,
		`row 2, column bin: lot A of MILK is not on record at "Z", and the file does not count it at "Y"`)
	got := s.importCount(stockHeader+",bin,unit cost", "MILK,A,2027-04-01,1,y,2", "MILK,A,2027-04-01,2,X,3")
	s.wantRows("X 2, Y 1", `SELECT location, trim_scale(quantity) FROM batches ORDER BY id`)
	s.wantProblem(got.Warnings, "row 3, column unit cost: lot A of MILK is counted, but keeps its unit cost of 2")
}

func TestCorrectedFileChangesAnExpiryAndItsHoldsMove(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 5 A 2027-04-01")
	s.receive("MILK 5 B 2027-05-01")
	hold := s.hold("MILK 2")
	s.importCount(stockHeader, "MILK,A,,5")
	s.wantBatch(a, "expires_on=2027-04-01 locked=2")
	refusal := s.importRows(importer.ExistingCount, "MILK,A,2027-04-02,2",
		"MILK,A,2027-04-03,3").refused(fault.InvalidFile)
	s.wantProblem(refusal.Errors, "row 3, column expiry: row 2 gives lot A of MILK another expiry")
	s.wantProblem(s.importCount(stockHeader, "MILK,A,2027-03-01,4").Warnings, "changes from 2027-04-01 to 2027-03-01")
	s.wantBatch(a, "expires_on=2027-03-01 quantity=4 locked=0")
	s.wantPicks(s.confirm(hold).ok(), "2 B")
}

func TestHoldOnACountedBatchMovesToTheStockThatTheFileBrings(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 5 A 2027-04-01")
	s.receive("MILK 1 B 2027-05-01")
	hold := s.hold("MILK 5")
	s.importCount(stockHeader, "MILK,A,2027-04-01,1", "MILK,B,2027-05-01,2", "MILK,C,2027-06-01,9")
	s.wantPicks(s.stored(hold), "1 A, 2 B, 2 C")
	s.importCount(stockHeader, "MILK,C,2027-06-01,0")
	s.confirm(hold).refused(fault.InsufficientStock)
}

func TestHoldOnProductsInDifferentPartsOfACountMovesForEach(t *testing.T) {
	s := newShop(t)
	for _, line := range []string{
		"EGGS 5 A 2027-04-01", "EGGS 5 B 2027-05-01", "MILK 5 C 2027-04-01", "MILK 5 D 2027-05-01",
	} {
		s.receive(line)
	}
	hold := s.hold("EGGS 4", "MILK 4")
	s.importCount(append([]string{stockHeader, "EGGS,A,2027-04-01,1", "MILK,C,2027-04-01,2"}, manyRows(1)...)...)
	s.wantPicks(s.confirm(hold).ok(), "1 A, 3 B, 2 C, 2 D")
}

func TestOneProductWithMoreLotsThanAPartIsImportedAndCounted(t *testing.T) {
	s := newShop(t)
	for _, quantity := range []int{3, 2} {
		file := []string{stockHeader}
		for lot := range 4100 {
			file = append(file, fmt.Sprintf("MILK,L%d,2027-04-01,%d", lot, quantity))
		}
		s.importCount(file...)
		s.wantRows("4100", `SELECT count(*) FROM batches WHERE quantity = $1`, quantity)
	}
	s.wantPicks(s.sell("MILK 3").ok(), "2 L0, 1 L1")
}

func TestCountFileCanBlockUnitsButNeverFreesThem(t *testing.T) {
	s := newShop(t)
	a, b, c := s.receive("MILK 10 A 2027-04-01"), s.receive("MILK 10 B 2027-05-01"), s.receive("MILK 10 C 2027-06-01")
	s.adjust(b, allocation.Freeze, "4").ok()
	hold := s.hold("MILK 8")
	s.importCount(stockHeader+",frozen qty,damaged qty,status", "MILK,A,2027-04-01,10,2,3,",
		"MILK,B,2027-05-01,10,0,0,", "MILK,C,2027-06-01,12,0,0,recalled")
	s.wantBatch(a, "quantity=10 frozen=2 damaged=3 locked=5")
	s.wantBatch(b, "quantity=10 frozen=4 locked=3")
	s.wantBatch(c, "quantity=12 sellable=0")
	s.wantPicks(s.confirm(hold).ok(), "5 A, 3 B")
}
