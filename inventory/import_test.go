package inventory_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/importer"

	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/stockfile"
)

const stockHeader = "sku,lot,expiry,qty"

func (s shop) importFile(options importer.Options, lines ...string) reply[importer.Import] {
	options.Warehouse = s.warehouse
	result, err := s.store.Import(s.t.Context(), s.call(), options, strings.NewReader(strings.Join(lines, "\n")))
	return reply[importer.Import]{result, err, s.t}
}

// importRows imports rows such as "MILK,A,2027-04-01,5".
func (s shop) importRows(existing string, rows ...string) reply[importer.Import] {
	return s.importFile(importer.Options{Existing: existing}, append([]string{stockHeader}, rows...)...)
}

// wantImported lists each batch as "SKU lot quantity".
func (b *books) wantImported(want string) {
	b.t.Helper()
	b.wantRows(want, `SELECT sku, lot, trim_scale(quantity) FROM batches ORDER BY sku, id`)
}

// wantProblem looks for a part of "option|row 2, column qty: message".
func (b *books) wantProblem(problems []fault.FieldError, want string) {
	b.t.Helper()
	if !slices.ContainsFunc(problems, func(p fault.FieldError) bool {
		return strings.Contains(p.Field+"|"+stockfile.Describe(p).English(), want)
	}) {
		b.t.Errorf("got %+v, want %q", problems, want)
	}
}

func (b *books) everyTable() string {
	return b.query(`SELECT (SELECT count(*) FROM products), (SELECT count(*) FROM shelves), (SELECT count(*)
		FROM ledger),
		(SELECT count(*) FROM operations), (SELECT count(*) || ' ' || coalesce(sum(quantity), 0) FROM batches)`)
}

// manyRows are enough for several parts, each with a SKU of its own from F00000 on.
func manyRows(quantity int) []string {
	rows := make([]string, 4500)
	for i := range rows {
		rows[i] = fmt.Sprintf("F%05d,A,2027-04-01,%d", i, quantity)
	}
	return rows
}

func TestImportCreatesProductsAndBatchesThatSellInOrder(t *testing.T) {
	s := newShop(t)
	got := s.importFile(importer.Options{}, "sku,name,lot,expiry,qty,unit cost",
		"MILK,Other name,B,2027-05-01,5,1.2", "BRIE,,X,2027-04-01,1.25,8", "MILK,,A,2027-04-01,5,1",
		"BRIE,Brie,Y,2027-03-09,2,8", "SALT,,,never,0,").ok()
	s.want("reply", []any{got.Rows, got.ZeroQuantityRows, got.TotalQuantity, got.TotalCost, got.ProductsCreated,
		got.BatchesCreated}, "[5 1 13.25 37 2 4]")
	s.wantProblem(got.Warnings, "past their expiry, and will not sell: 1")
	s.wantRows("BRIE Brie 2, MILK Milk 0, SALT SALT 0",
		`SELECT sku, name, quantity_decimals FROM products WHERE sku IN ('BRIE', 'MILK', 'SALT') ORDER BY sku`)
	sale := s.sell("MILK 7", "BRIE 0.25").ok()
	s.wantPicks(sale, "5 A, 2 B, 0.25 X")
	s.want("cost", sale.TotalCost, "9.4")
}

func TestImportKeepsLeadingZerosAndReportsNearMatches(t *testing.T) {
	s := newShop(t)
	s.putProduct("0042", allocation.ProductRequest{Name: new("Aspirin")}).ok()
	got := s.importRows("", "0042,A,2027-04-01,12", "42,B,2027-04-01,3", "AB-1,C,2027-04-01,1",
		"ab1,D,2027-04-01,1").ok()
	s.wantImported("0042 A 12, 42 B 3, AB-1 C 1, ab1 D 1")
	s.wantProblem(got.Warnings,
		`row 3, column sku: "42" becomes a new product, but is a near match of "0042" in the catalogue`)
	s.wantProblem(got.Warnings,
		`row 5, column sku: "ab1" becomes a new product, but is a near match of "AB-1" in the file`)
}

func TestImportReadsAWholeDateColumnInOneOrder(t *testing.T) {
	s := newShop(t)
	s.wantProblem(s.importRows("", "MILK,B,06/04/2027,1").refused(fault.InvalidFile).Errors, "date_order|row 2")
	s.importRows("", "MILK,B,06/04/2027,1", "MILK,A,25/04/2027,1").ok()
	s.wantRows("B 2027-04-06, A 2027-04-25", `SELECT lot, expires_on FROM batches ORDER BY id`)
}

func TestImportIsAllOrNothingAndNamesEveryBadRow(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 5 A 2027-04-01")
	before := s.everyTable()
	// MILK comes in the last part, when the others are written already.
	refusal := s.keyed("k").importRows("",
		append(manyRows(1), "MILK,B,2027-04-01,1.5", "MILK,A,2027-04-01,5")...).refused(fault.InvalidFile)
	s.wantProblem(refusal.Errors, "|row 4502, column qty: must be a whole number")
	s.wantProblem(refusal.Errors, "existing|row 4503, column qty: lot A of MILK is in W1 already")
	s.wantProblem(s.importRows("", "EGGS,"+strings.Repeat("L", allocation.MaxLot+1)+
		",2027-04-01,1").refused(fault.InvalidFile).Errors, "row 2, column lot")
	s.want("tables", s.everyTable(), before)

	s.keyed("k").importRows("", "MILK,B,2027-04-01,2").ok() // a refused file stores no key
	s.wantImported("MILK A 5, MILK B 2")
}

func TestDryRunSaysWhatTheImportDoesAndChangesNothing(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 5 A 2027-04-01")
	before, file := s.everyTable(), []string{
		stockHeader, "MILK,A,2027-04-01,2", "EGGS,E,2027-04-01,6", "RICE,R,never,1",
	}
	dry := s.keyed("k").importFile(importer.Options{DryRun: true, Existing: importer.ExistingCount}, file...).ok()
	s.want("tables", s.everyTable(), before)
	done := s.keyed("k").importFile(importer.Options{Existing: importer.ExistingCount}, file...).ok()
	s.want("dry run", []any{dry.DryRun, dry.ID.IsZero(), dry.RowsCounted, dry.BatchesCreated, dry.ProductsCreated,
		len(dry.FirstRows)}, "[true true 1 2 1 3]")
	dry.DryRun, dry.ID = false, done.ID
	s.want("import", done, fmt.Sprint(dry))
}

func TestImportHappensOnceUnderItsKey(t *testing.T) {
	s := newShop(t).keyed("opening")
	replies := make([]reply[importer.Import], 3)
	together(len(replies), func(i int) { replies[i] = s.importRows("", "RICE,R,never,1", "MILK,A,2027-04-01,5") })
	for _, r := range replies {
		s.want("id", r.ok().ID, replies[0].ok().ID.String())
	}
	s.importRows("", "MILK,A,2027-04-01,6").refused(fault.IdempotencyKeyReused)
	s.wantImported("MILK A 5, RICE R 1")
}

func TestRowsThatMatchStockNeedAChoice(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 5 A 2027-04-01 at=X")
	for _, rows := range [][]string{
		{"MILK,A,2027-04-01,5,X"}, {"MILK,a,2027-04-01,5,Y"}, {"MILK,A,2027-04-02,5,X"},
		{"MILK,A,2027-04-01,0,X", "MILK,A,2027-04-01,5,Y"},
	} {
		refusal := s.importFile(importer.Options{},
			append([]string{stockHeader + ",bin"}, rows...)...).refused(fault.InvalidFile)
		s.wantProblem(refusal.Errors, "existing|row ")
	}
	s.in("W2").importRows("", "MILK,A,2027-04-01,1").ok()
	s.importRows(importer.ExistingAdd, "MILK,A,2027-04-01,2").ok()
	s.wantImported("MILK A 5, MILK A 1, MILK A 2")
}

func TestBlankExpiryBesideDatedStockIsAskedAbout(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 5 A 2027-04-01")
	for _, existing := range []string{"", importer.ExistingAdd, importer.ExistingCount} {
		s.wantProblem(s.importRows(existing, "MILK,B,,3").refused(fault.InvalidFile).Errors,
			"row 2, column expiry: has no expiry date")
	}
	s.importRows("", "MILK,B,never,3", "EGGS,E,,1").ok()
	s.wantPicks(s.sell("MILK 6").ok(), "5 A, 1 B")
}

func TestRecallsCatchImportedLots(t *testing.T) {
	s := newShop(t)
	recall := s.recall("A")
	got := s.importRows("", "MILK,a,2027-04-01,5", "MILK,,2027-04-02,1", "MILK,B,2027-05-01,5",
		"MILK,C,2027-06-01,5").ok()
	s.wantProblem(got.Warnings, "row 2, column lot: lot a of MILK is recalled")
	s.recall("B")
	sale := s.sell("MILK 1").ok()
	s.wantPicks(sale, "1 C")
	s.want("notices", len(sale.Notices), "2")
	s.lift(recall.ID).ok()
	s.wantPicks(s.sell("MILK 1").ok(), "1 a")
}

func TestImportOfSeveralWarehousesTakesOnlyItsOwnRows(t *testing.T) {
	s := newShop(t)
	file := []string{stockHeader + ",warehouse", "MILK,A,2027-04-01,5,W1", "MILK,B,2027-04-01,7,W2"}
	s.wantProblem(s.in("W3").importFile(importer.Options{}, file...).refused(fault.InvalidFile).Errors,
		"column|the file mixes 2 warehouses")
	s.as(access.Warehouse, "W2").importFile(importer.Options{}, file...).refused(fault.Forbidden)
	s.want("skipped", s.importFile(importer.Options{}, file...).ok().SkippedRows, "1")
	s.in("W3").importFile(importer.Options{Columns: []string{"warehouse="}}, file...).ok()
	s.wantImported("MILK A 5, MILK A 5, MILK B 7")
}

func TestImportWarnsOfAFileThatNamesOnlyAnotherWarehouse(t *testing.T) {
	s := newShop(t)
	warnings := func(warehouse string) []fault.FieldError {
		return s.importFile(importer.Options{DryRun: true}, stockHeader+",warehouse",
			"MILK,A,2027-04-01,5,"+warehouse).ok().Warnings
	}
	s.wantProblem(warnings("W2"), `this stock is in "W2", but it goes into W1`)
	s.want("its own", warnings("w1"), "[]")
}

func TestOtherProductsSellWhileAnImportHoldsItsLocks(t *testing.T) {
	s := newShop(t)
	s.receive("EGGS 100 E 2027-04-01")
	till, sold := s.otherServer(), 0
	s.betweenTrips(func() {
		if isUncommitted := s.query(`SELECT count(*) FROM batches WHERE sku = 'MILK'`) == "0"; isUncommitted {
			till.sell("EGGS 1").ok()
			sold++
		}
	}, func() { s.importRows("", "MILK,A,2027-04-01,5", "RICE,R,never,1").ok() })
	if sold < 4 {
		t.Errorf("only %d sales were made during the import", sold)
	}
	s.wantImported(fmt.Sprintf("EGGS E %d, MILK A 5, RICE R 1", 100-sold))
}

func TestAPreviewsWarningsKeepTheirKeys(t *testing.T) {
	preview := newShop(t).importFile(importer.Options{DryRun: true}, "sku,qty", "NEW,5").ok()
	if got := preview.Warnings[0].Message.Key; got != "column.no_expiry" {
		t.Errorf("the warning has the key %s", got)
	}
}
