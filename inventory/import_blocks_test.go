package inventory_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/fefo/fefo/inventory/importer"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

const binHeader = stockHeader + ",bin"

func (s shop) countAt(at string, lines ...string) reply[importer.Import] {
	return s.importFile(importer.Options{Existing: importer.ExistingCount, CountedAt: at}, lines...)
}

func TestNoFileMakesADateLater(t *testing.T) {
	s := newShop(t)
	recalled, expired, unlotted := s.receive("MILK 5 A 2027-04-10"), s.receive("MILK 5 B 2027-03-05"),
		s.receive("EGGS 5 - 2027-03-05")
	s.recallBy(allocation.RecallRequest{
		Selection: allocation.Selection{ExpiresFrom: date("2027-04-01"), ExpiresTo: date("2027-04-15")},
	}).ok()
	s.want("warnings about months",
		s.importCount(stockHeader, "MILK,A,2027-04,4", "MILK,B,2027-03,4", "EGGS,,2027-03,4").Warnings, "[]")
	s.wantProblem(s.importCount(stockHeader, "MILK,A,2028-04-10,3", "MILK,B,never,3").Warnings,
		"keeps its expiry of 2027-04-10, though the file says 2028-04-10")
	s.wantProblem(s.countAt("", stockHeader, "EGGS,,2028-03-05,4").refused(fault.InvalidFile).Errors, "may be batch")
	s.wantBatch(recalled, "quantity=3 expires_on=2027-04-10 status=recalled")
	s.wantBatch(expired, "quantity=3 expires_on=2027-03-05")
	s.wantBatch(unlotted, "quantity=4 expires_on=2027-03-05")
	s.importCount(stockHeader, "MILK,A,2027-03-20,3")
	s.wantBatch(recalled, "expires_on=2027-03-20 status=recalled")
	s.importCount(stockHeader, "MILK,B,2027-03-05,0")
	s.importCount(stockHeader, "MILK,B,2028-03-05,3")
	s.sell("MILK 1").refused(fault.InsufficientStock)
}

func TestFileThatRedatesABatchIntoARecallPutsItsDeliveryInDoubt(t *testing.T) {
	s := newShop(t)
	s.spread()
	s.recallBy(allocation.RecallRequest{
		Selection: allocation.Selection{ExpiresFrom: date("2027-05-01"), ExpiresTo: date("2027-05-01")},
	}).ok()
	s.countAt("now", binHeader, "MILK,2417,2027-05-01,20,B-1").ok()
	s.wantRows("recalled, recalled, recalled", statusesSQL)
}

func TestMiscountFreesNoFrozenUnits(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 100 A 2027-04-01 at=X")
	s.adjust(a, allocation.Freeze, "100").ok()
	s.count(a, "10").ok()
	s.count(a, "100").ok()
	s.importCount(binHeader, "MILK,A,2027-04-01,0,X")
	s.importCount(binHeader, "MILK,A,2027-04-01,100,X")
	s.wantBatch(a, "quantity=100 frozen=100")
	s.wantProblem(s.countAt("", binHeader, "MILK,-A,2027-04-01,100,X").refused(fault.InvalidFile).Errors,
		"may be batch")
	s.importCount(binHeader, "MILK,A,2027-04-01,0,X", "MILK,A,2027-04-01,100,Y")
	s.wantRows("X 0 0, Y 100 100",
		`SELECT location, trim_scale(quantity), trim_scale(frozen_quantity) FROM batches ORDER BY id`)
}

func TestCountFileChangesNoBinThatItDoesNotName(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 10 A 2027-04-01 at=A-1 cost=2")
	s.receive("MILK 200 A 2027-04-01 at=BULK-9 cost=2")
	const binsSQL = `SELECT location, trim_scale(quantity) FROM batches ORDER BY id`
	got := s.importCount(binHeader, "MILK,A,2027-04-01,9,a-1")
	s.want("differences", []any{got.Differences, got.CostChange}, "[[{ MILK A A-1 10 9 -1 -2}] -2]")
	for _, bin := range []string{"A1", ""} {
		s.wantProblem(s.countAt("", binHeader, "MILK,A,2027-04-01,9,"+bin).refused(fault.InvalidFile).Errors,
			"is not on record at")
	}
	s.wantRows("A-1 9, BULK-9 200", binsSQL)
	s.importCount(binHeader, "MILK,A,2027-04-01,9,A-1", "MILK,A,2027-04-01,150,bulk-9", "MILK,A,2027-04-01,50,C-3")
	s.wantRows("A-1 9, BULK-9 150, C-3 50", binsSQL)
	s.wantRows("418", `SELECT trim_scale(sum(total_cost)) FROM batches`)
}

func TestCountFileAsksWhenItWasCountedAndKeepsWhatMovedSince(t *testing.T) {
	s := newShop(t)
	a, b := s.receive("MILK 20 A 2027-04-01"), s.receive("EGGS 3 E 2027-04-01")
	s.pass(time.Hour)
	counted := s.now().Format(time.RFC3339)
	s.pass(time.Hour)
	s.sell("MILK 3", "EGGS 3").ok()
	file := []string{stockHeader, "MILK,A,2027-04-01,19", "EGGS,E,2027-04-01,3"}
	s.wantProblem(s.countAt("", file...).refused(fault.InvalidFile).Errors, "counted_at|row 2")
	s.countAt("tomorrow", file...).invalid("counted_at")
	for range 2 {
		s.countAt(counted, file...).ok()
		s.wantBatch(a, "quantity=16")
		s.wantBatch(b, "quantity=0")
	}
	s.count(a, "15").ok()
	s.wantProblem(s.countAt(counted, file...).ok().Warnings, "counted again since")
	s.wantBatch(a, "quantity=15")

	s.pass(2 * day)
	export := func(version string) []string {
		return []string{
			"id,sku,lot,expires_on,quantity,sellable_quantity,total_cost,version",
			"x,MILK,A,2027-04-01,20,20,0," + version,
		}
	}
	s.wantProblem(s.countAt("", export("1")...).refused(fault.InvalidFile).Errors, "counted_at|")
	s.countAt("", export(s.query(`SELECT version FROM batches WHERE id = $1`, a.Number))...).ok()
}

func TestCountByAdjustmentCanGiveItsTime(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 6 A 2027-04-01")
	s.pass(time.Minute)
	count := allocation.Adjustment{Kind: allocation.Count, Quantity: new(allocation.Int(4)), CountedAt: s.now()}
	s.pass(time.Minute)
	s.sell("MILK 3").ok()
	s.want("left", s.adjustBy(a, count).ok().Quantity, "1")
	s.count(a, "2").ok()
	s.adjustBy(a, count).refused(fault.InvalidState)
}

func TestDryRunOfAnImportLocksNothing(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 5 A 2027-04-01")
	locks := 0
	s.betweenTrips(func() {
		locks += s.lockedRows("products") + s.lockedRows("shelves") + s.lockedRows("batches")
	}, func() {
		s.importFile(importer.Options{Existing: importer.ExistingCount, DryRun: true}, stockHeader,
			"MILK,A,2027-03-20,1", "MILK,B,2027-05-01,1").ok()
	})
	s.want("locks", locks, "0")
}

// recallAtEachTrip starts a recall between each two round trips of an
// import, and lets the import go on if that has to wait.
func (s shop) recallAtEachTrip(sku string, load func()) (recalls int) {
	office := s.otherServer()
	var pending <-chan reply[allocation.RecallOutcome]
	s.betweenTrips(func() {
		if len(pending) > 0 {
			(<-pending).ok()
			pending = nil
		}
		if pending == nil {
			request := allocation.RecallRequest{
				SKU: sku, Selection: allocation.Selection{Lots: []string{fmt.Sprint("L", recalls)}},
			}
			pending, recalls = later(func() reply[allocation.RecallOutcome] {
				return office.recallBy(request)
			}), recalls+1
			s.await("the recall to end or wait", func() bool { return len(pending) > 0 || s.someoneWaits() })
		}
	}, load)
	(<-pending).ok()
	return recalls
}

func TestRecallsDuringAnImportCatchItsRowsAndTheImportEnds(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 1 OLD 2027-04-01")
	if s.db.Sharded {
		s.importRows("", manyRows(0)...).ok() // on Citus, a recall waits for an import that creates products
	}
	file := append([]string{stockHeader}, manyRows(1)...)
	for lot := range 200 {
		file = append(file, fmt.Sprintf("MILK,L%d,2027-04-01,1", lot))
	}
	recalls := s.recallAtEachTrip("MILK", func() { s.importFile(importer.Options{}, file...).ok() })
	if recalls < 8 {
		t.Errorf("only %d recalls got through", recalls)
	}
	s.wantRows(fmt.Sprint(recalls), `SELECT count(*) FROM batches WHERE status = 'recalled'`)
	s.want("notices", len(s.sell("MILK 1").ok().Notices), fmt.Sprint(recalls))
}

func TestCountFileGivesWayToARecallOfStockThatItHasLocked(t *testing.T) {
	s := newShop(t)
	eggs := s.receive("EGGS 9 L0 2027-04-01")
	s.importRows("", manyRows(1)...).ok()
	office := s.otherServer()
	var recall <-chan reply[allocation.RecallOutcome]
	overtook := false
	s.betweenTrips(func() {
		switch {
		case recall == nil && s.lockedRows("shelves") > 0:
			recall = later(func() reply[allocation.RecallOutcome] {
				return office.recallBy(allocation.RecallRequest{
					SKU: "EGGS", Selection: allocation.Selection{AllLots: true},
				})
			})
			s.await("the recall to wait", func() bool { return len(recall) > 0 || s.someoneWaits() })
		case recall != nil && s.query(`SELECT count(*) FROM ledger WHERE kind = 'count'`) == "0":
			overtook = overtook || s.query(`SELECT count(*) FROM recalls`) == "1"
		}
	}, func() { s.importCount(append([]string{stockHeader, "EGGS,L0,2027-04-01,7"}, manyRows(2)...)...) })
	(<-recall).ok()
	s.want("the recall ended before the import", overtook, "true")
	s.wantBatch(eggs, "quantity=7 status=recalled")
	s.wantRows("4501", `SELECT count(*) FROM ledger WHERE kind = 'count'`)
}
