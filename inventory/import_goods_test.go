package inventory_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/importer"
	"github.com/fefo/fefo/test/fefotest"
)

// Barcodes with valid check digits, as they are printed.
const (
	tabletEAN = "5012345678900"
	boxEAN    = "5012345678917"
	otherEAN  = "5012345678924"
	thirdEAN  = "5012345678931"
)

var ean = fefotest.EAN

func (s shop) putTablets() {
	s.putProduct("AMOX", allocation.ProductRequest{
		Name: new("Amoxicillin"), Unit: new("tablet"), GTINs: []string{tabletEAN},
		Packs: []allocation.Pack{
			{Name: "strip", Quantity: allocation.Int(7)},
			{Name: "box", Quantity: allocation.Int(28), GTINs: []string{boxEAN}},
		},
	}).ok()
}

// wantBarcodes lists each as "code SKU".
func (b *books) wantBarcodes(want string, codes ...string) {
	b.t.Helper()
	b.wantRows(want, `SELECT ltrim(code, '0'), sku FROM barcodes WHERE ltrim(code, '0') = ANY('{`+
		strings.Join(codes, ",")+`}') ORDER BY code`)
}

func (s shop) addFile(lines ...string) reply[importer.Import] {
	return s.importFile(importer.Options{Existing: importer.ExistingAdd}, lines...)
}

func (s shop) sellScanned(ean string) allocation.Allocation { return s.sell("(01)0" + ean).ok() }

func TestAStockFileKeepsBarcodesAndUnits(t *testing.T) {
	s := newShop(t)
	file := []string{
		"SKU,Name,Barcode,Unit,Lot,Expiry,Qty",
		"ASP,Aspirin," + tabletEAN + ",box,A,2027-04-01,5", "BRIE,Brie,,kg,H,2027-04-01,2",
		"MILK,," + otherEAN + ",,M,2027-04-01,3",
	}
	before := s.everyTable()
	s.want("preview", s.importFile(importer.Options{DryRun: true}, file...).ok().BarcodesAdded, "2")
	s.want("tables", s.everyTable(), before)
	s.want("added", s.addFile(file...).ok().BarcodesAdded, "2")
	s.wantRows("ASP box 0, BRIE kg 3",
		`SELECT sku, unit, quantity_decimals FROM products WHERE sku IN ('ASP', 'BRIE') ORDER BY sku`)
	s.wantPicks(s.sellScanned(tabletEAN), "1 A")
	s.wantPicks(s.sellScanned(otherEAN), "1 M")
	s.want("added again", s.addFile(file...).ok().BarcodesAdded, "0")
}

func TestAProductWithoutAUnitTakesThatOfItsRows(t *testing.T) {
	s := newShop(t)
	s.addFile("sku,qty", "BRIE,1.5", "TEA,4").ok()
	s.in("W2").addFile("sku,qty", "TEA,4").ok()
	s.actor.Warehouses = []string{"W1"}
	got := s.addFile("sku,unit,barcode,qty", "BRIE,kg,,2", "TEA,tin,"+otherEAN+",1").ok()
	s.wantRows("BRIE kg 3, TEA  0",
		`SELECT sku, unit, quantity_decimals FROM products WHERE sku IN ('BRIE', 'TEA') ORDER BY sku`)
	s.wantProblem(got.Warnings, "row 3, column unit: the unit is not kept: TEA is also stocked in a warehouse")
	s.wantBarcodes(otherEAN+" TEA", otherEAN)
}

func TestABarcodeAloneFindsItsProductOrNamesANewOne(t *testing.T) {
	s := newShop(t)
	s.putTablets()
	s.addFile("sku,qty", thirdEAN+",1").ok()
	got := s.addFile("Barcode,Name,Qty", tabletEAN+",x,5", boxEAN+",x,2", otherEAN+",Tea,3", "0"+otherEAN+",Tea,4",
		thirdEAN+",x,6", "PLU7,Loose,1").ok()
	s.wantImported(fmt.Sprintf("%[1]s  3, %[1]s  4, %[2]s  1, %[2]s  6, AMOX  5, AMOX  56, PLU7  1",
		otherEAN, thirdEAN))
	s.wantBarcodes(fmt.Sprintf("%[1]s %[1]s, %[2]s %[2]s", otherEAN, thirdEAN), otherEAN, thirdEAN)
	s.wantProblem(got.Warnings, "row 3, column Barcode: is the barcode of a pack of 28, so the row counts packs")

	header := "sku,barcode,qty"
	got = s.addFile(header, ","+boxEAN+",1", "NEW,"+ean(1)+",1", ","+ean(1)+",1").ok()
	s.want("blank SKUs", got.TotalQuantity, "30")
	s.wantProblem(s.addFile(header, ","+ean(2)+",1").refused(fault.InvalidFile).Errors,
		"row 2, column sku: has no SKU, and no product has the barcode")
	s.wantProblem(s.addFile(header, ","+boxEAN+" "+otherEAN+",1").refused(fault.InvalidFile).Errors,
		"has barcodes of both AMOX and "+otherEAN)
}

func TestARowCountsThePackThatItNamesAtAnExactCost(t *testing.T) {
	s := newShop(t)
	s.putTablets()
	header := "sku,barcode,unit,pack,lot,expiry,qty,frozen qty,unit cost"
	s.addFile(header, "AMOX,,,Box,A,2027-04-01,3,1,10", "AMOX,,STRIP,,B,2027-04-01,2,,1",
		"AMOX,"+boxEAN+",,,C,2027-04-01,1,,10", "AMOX,"+boxEAN+",tablet,,D,2027-04-01,30,,0.5",
		"AMOX,,tablet,box,E,2027-04-01,0.5,,10").ok()
	s.wantRows("A 84 28 30, B 14 0 2, C 28 0 10, D 30 0 15, E 14 0 5", `SELECT lot, trim_scale(quantity),
		trim_scale(frozen_quantity), trim_scale(total_cost) FROM batches ORDER BY lot`)
	counted := s.importFile(importer.Options{Existing: importer.ExistingCount}, header,
		"AMOX,,box,,D,2027-04-01,1,,", "AMOX,,tablet,,D,2027-04-01,1,,").ok()
	s.want("difference", []any{counted.Differences[0].Counted, counted.Differences[0].Change}, "[29 -1]")
	s.wantProblem(s.addFile(header, "AMOX,,strip,,F,2027-04-01,0.5,,").refused(fault.InvalidFile).Errors,
		"row 2, column qty: must be a whole number")
}

func TestAUnitThatTheProductLacksIsAQuestion(t *testing.T) {
	s := newShop(t)
	s.putTablets()
	header := "sku,barcode,unit,pack,qty"
	for rows, want := range map[string]string{
		"AMOX,,case,,1":           `column|row 2, column unit: "case" is neither the unit nor a pack of AMOX`,
		"AMOX,,,28,1":             `column|row 2, column pack: "28" is neither`,
		"AMOX,,strip,box,1":       `is another pack than the row's unit`,
		"HAM,,kg,,1\nHAM,,g,,500": `row 3, column unit: "g" is neither the unit nor a pack of HAM`,
		"TEA,,bag,box,1":          `column pack: "box" is neither`,
		"AMOX," + boxEAN + " " + tabletEAN + ",,,1": `the barcodes of different packs`,
	} {
		s.wantProblem(s.addFile(header, rows).refused(fault.InvalidFile).Errors, want)
	}
	s.importFile(importer.Options{Columns: []string{"unit="}}, header, "AMOX,,case,,1").ok()
	got := s.addFile(header, "COLA,,can,6 x 330 ml,2", "HAM,,kg,,1", "HAM,,Kilo,,1").ok()
	s.wantProblem(got.Warnings, `"6 x 330 ml" is not read, since COLA has no packs`)
	s.wantImported("AMOX  1, COLA  2, HAM  1, HAM  1")
}

func TestABarcodeThatCannotBeKeptIsOnlyAWarning(t *testing.T) {
	s := newShop(t)
	s.putTablets()
	got := s.addFile("sku,barcode,unit,qty", "A,"+tabletEAN+",,1", "B,"+otherEAN+",,1", "C,"+otherEAN+",,1",
		"D,5.01235E+12,,1", "AMOX,"+thirdEAN+",,1", "AMOX,"+ean(1)+",strip,1").ok()
	for _, want := range []string{
		"row 2, column barcode: the barcode is not kept: the row has 0" + tabletEAN + ", which belongs to AMOX",
		"row 3, column barcode: the barcode is not kept: the file gives 0" + otherEAN + " to several",
		"row 5, column barcode: the barcode is not kept: the spreadsheet took this code for a number",
		"row 6, column barcode: the barcode is not kept: 0" + thirdEAN + " could be on any pack of AMOX",
	} {
		s.wantProblem(got.Warnings, want)
	}
	s.wantBarcodes(tabletEAN+" AMOX", tabletEAN, otherEAN, thirdEAN)
	s.want("a strip", s.sellScanned(ean(1)).Lines[0].Allocated, "7")

	rows := []string{"sku,barcode,qty"}
	for i := range allocation.MaxBarcodes + 1 {
		rows = append(rows, "MANY,"+ean(10+i)+",1")
	}
	s.want("added", s.addFile(rows...).ok().BarcodesAdded, fmt.Sprint(allocation.MaxBarcodes))
}

func TestARetiredProductIsCountedButTakesNoAddedStock(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 5 A 2027-04-01")
	s.putProduct("MILK", allocation.ProductRequest{Retired: new(true)}).ok()
	s.wantProblem(s.importRows(importer.ExistingAdd, "MILK,B,2027-05-01,1").refused(fault.InvalidFile).Errors,
		"row 2, column sku: MILK is retired")
	s.importRows(importer.ExistingAdd, "MILK,B,2027-05-01,0").ok()
	got := s.importRows(importer.ExistingCount, "MILK,A,2027-04-01,4", "MILK,B,2027-05-01,1").ok()
	s.wantProblem(got.Warnings, "row 3, column qty: lot B of MILK is new on the books")
	s.wantImported("MILK A 4, MILK B 1")
}

func TestAPackThatChangesDuringAnImportRefusesItsRows(t *testing.T) {
	s := newShop(t)
	s.putTablets()
	office, changed := s.otherServer(), false
	var got reply[importer.Import]
	s.betweenTrips(func() {
		if !changed && s.advisoryLocks() > 0 {
			changed = true
			office.putProduct("AMOX", allocation.ProductRequest{
				Packs: []allocation.Pack{{Name: "box", Quantity: allocation.Int(30)}},
			}).ok()
		}
	}, func() { got = s.addFile("sku,unit,qty", "AMOX,box,1") })
	s.wantProblem(got.refused(fault.InvalidFile).Errors, "AMOX was changed while the file was being read")
}

func TestAUnitInTheQuantitysHeaderIsThatOfEachRow(t *testing.T) {
	s := newShop(t)
	s.putTablets()
	for header, want := range map[string]string{
		"Qty (box)": "84", "Qty (Boxes)": "84", "Qty [in strips]": "21", "Qty (tablets)": "3", "Qty (on hand)": "3",
	} {
		s.want(header, s.addFile("sku,"+header, "AMOX,3").ok().TotalQuantity, want)
	}
	s.want("a unit column", s.addFile("sku,Qty (box),unit", "AMOX,3,strip").ok().TotalQuantity, "21")
	s.addFile("sku,Qty (kg)", "HAM,5").ok()
	s.addFile("sku,Qty (pcs)", "TEA,5", "HAM,1").ok()
	s.wantRows("HAM kg 3, TEA  0",
		`SELECT sku, unit, quantity_decimals FROM products WHERE sku IN ('HAM', 'TEA') ORDER BY sku`)
	for file, want := range map[string]string{
		"sku,Qty (g)\nHAM,500":    `column|row 2, column Qty (g): "g" is neither the unit nor a pack of HAM`,
		"sku,Qty (cases)\nAMOX,1": `"case" is neither`, "sku,Qty (pcs)\nAMOX,1": `"pcs" is neither`,
	} {
		s.wantProblem(s.addFile(file).refused(fault.InvalidFile).Errors, want)
	}
	unread := importer.Options{Existing: importer.ExistingAdd, Columns: []string{"unit="}}
	s.want("left out", s.importFile(unread, "sku,Qty (pcs)", "AMOX,3").ok().TotalQuantity, "3")
}

func TestASKUThatIsAFreeGTINBecomesABarcode(t *testing.T) {
	const upc, wrongDigit = "012345678905", "5012345678901"
	for name, load := range map[string]func(shop, ...string){
		"stock":     func(s shop, lines ...string) { s.addFile(lines...).ok() },
		"catalogue": func(s shop, lines ...string) { s.importProducts(lines...).ok() },
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			s.putTablets()
			s.putProduct(thirdEAN, allocation.ProductRequest{Name: new("x"), GTINs: []string{ean(1)}}).ok()
			s.putProduct(ean(2), allocation.ProductRequest{
				Name: new("x"), Packs: []allocation.Pack{{Name: "box", Quantity: allocation.Int(6)}},
			}).ok()
			file := []string{"sku,name,qty"}
			for _, sku := range []string{otherEAN, thirdEAN, boxEAN, ean(2), upc, "0" + upc, wrongDigit, "96385074"} {
				file = append(file, sku+",x,1")
			}
			load(s, file...)
			load(s, file...)
			s.wantBarcodes(fmt.Sprintf("%s AMOX, %[2]s %[2]s, %[3]s %[3]s", boxEAN, otherEAN, thirdEAN),
				boxEAN, otherEAN, thirdEAN, ean(2), upc[1:], wrongDigit, "96385074")
			s.wantBarcodes(ean(1)+" "+thirdEAN, ean(1))
		})
	}
}

func TestAFileWarnsWhenItGivesAUnitToStockThatHadNone(t *testing.T) {
	s := newShop(t)
	s.addFile("sku,qty", "TEA,56", "RICE,4", "SALT,0").ok()
	const warning = ` had no unit, so the stock that it already has now counts in "box"`
	for _, dryRun := range []bool{true, false} {
		options := importer.Options{Existing: importer.ExistingAdd, DryRun: dryRun}
		got := s.importFile(options, "sku,unit,qty", "TEA,box,2", "SALT,box,1").ok().Warnings
		s.wantProblem(got, "row 2, column unit: TEA"+warning)
		s.want("a product without stock", strings.Contains(fmt.Sprint(got), "SALT"), "false")
		catalogue := s.importProductsBy(importer.ProductOptions{DryRun: dryRun}, "sku,unit", "RICE,box").ok()
		s.wantProblem(catalogue.Warnings, "row 2, column unit: RICE"+warning)
	}
}
