package inventory_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/importer"
)

func (s shop) importProductsBy(options importer.ProductOptions, lines ...string) reply[importer.ProductImport] {
	file := strings.NewReader(strings.Join(lines, "\n"))
	result, err := s.store.ImportProducts(s.t.Context(), s.call(), options, file)
	return reply[importer.ProductImport]{result, err, s.t}
}

func (s shop) importProducts(lines ...string) reply[importer.ProductImport] {
	return s.importProductsBy(importer.ProductOptions{}, lines...)
}

func (b *books) everyProduct() string {
	return b.query(`SELECT md5(string_agg(p::text, '' ORDER BY sku)), (SELECT count(*) FROM barcodes),
		(SELECT count(*) FROM operations), (SELECT version FROM catalogue) FROM products p`)
}

// manyProducts are enough for several parts, with SKUs from F00000 on.
func manyProducts(name string) []string {
	rows := []string{"sku,name,barcode"}
	for i := range 4100 {
		rows = append(rows, fmt.Sprintf("F%05d,%s,%s", i, name, ean(i)))
	}
	return rows
}

func TestACatalogueCreatesAndChangesProductsAsItsPreviewSays(t *testing.T) {
	s := newShop(t)
	s.putTablets()
	s.receive("MILK 5 A 2027-03-12")
	s.sell("MILK 1").ok()
	file := []string{
		"Item code;Description;EAN;UOM;Stop sale days;Qty", "BRIE;Brie;" + otherEAN + ";kg;;7",
		"MILK;;;;3;", "AMOX;Amoxicillin;;tablet;0;", "milk;Oat milk;;;;",
	}
	before := s.everyProduct()
	preview := s.importProductsBy(importer.ProductOptions{DryRun: true}, file...).ok()
	s.want("tables", s.everyProduct(), before)
	got := s.importProducts(file...).ok()
	s.want("counts", []int{got.ProductsCreated, got.ProductsUpdated, got.ProductsUnchanged}, "[2 1 1]")
	s.want("changes", got.Changes[:2], "[{3 MILK Milk false [{stop_sale_days 0 3}]} {2 BRIE Brie true [{name  Brie} "+
		"{barcode  0"+otherEAN+"} {unit  kg} {quantity_decimals 0 3}]}]")
	s.want("preview", preview.Changes, fmt.Sprint(got.Changes))
	s.wantProblem(got.Warnings, `"milk" becomes a new product, but is a near match of "MILK"`)
	s.wantBarcodes(fmt.Sprintf("%s AMOX, %s AMOX, %s BRIE, %s MILK", tabletEAN, boxEAN, otherEAN, milkGTIN[1:]),
		tabletEAN, boxEAN, otherEAN, milkGTIN[1:])
	s.sell("MILK 1").refused(fault.InsufficientStock)
	s.want("again", s.importProducts(file...).ok().ProductsUnchanged, "4")
}

func TestALargeCatalogueMovesTheVersionOnceAndAnnouncesEachProduct(t *testing.T) {
	s := newShop(t)
	s.importProducts(manyProducts("Old")...).ok()
	version := s.query(`SELECT version + 1 FROM catalogue`)
	got := s.importProducts(manyProducts("New")...).ok()
	s.want("reply", []int{got.ProductsUpdated, len(got.Changes)}, "[4100 1000]")
	s.wantRows(version, `SELECT version FROM catalogue`)
	s.wantRows("4100", `SELECT count(*) FROM products WHERE name = 'New' AND version = 2`)
	s.wantRows("1 4100, 2 4100", `SELECT object_version, count(*) FROM operations WHERE object_id LIKE 'F%'
		AND event_type = 'product.saved' GROUP BY 1 ORDER BY 1`)
}

func TestACatalogueIsAllOrNothing(t *testing.T) {
	s := newShop(t)
	before := s.everyProduct()
	for _, dryRun := range []bool{true, false} {
		refusal := s.importProductsBy(importer.ProductOptions{DryRun: dryRun},
			append(manyProducts("x"), "TWIN,Twin,"+ean(0), "THIEF,Thief,"+milkGTIN, "NAMELESS,,"+otherEAN)...,
		).refused(fault.InvalidFile)
		s.wantProblem(refusal.Errors, "row 4102, column barcode: has 0"+ean(0)+", which belongs to F00000")
		s.wantProblem(refusal.Errors, "row 4103, column barcode: has "+milkGTIN+", which belongs to MILK")
		s.wantProblem(refusal.Errors, "row 4104, column name: is required")
	}
	s.want("tables", s.everyProduct(), before)
}

func TestACatalogueHasTheGuardsOfAPut(t *testing.T) {
	s := newShop(t)
	s.putTablets()
	s.receive("AMOX 5 A 2027-04-01")
	s.receive("HAM 0.5 A 2027-04-01")
	header := "sku,name,unit,decimals,packs,prefixes"
	for rows, want := range map[string]string{
		"AMOX,,pill,,,":            "rename_unit|row 2, column unit: cannot change from",
		"HAM,,,0,,":                "column decimals: cannot fall to 0",
		"EGGS,,,7,,":               "column decimals: must be",
		"EGGS,,,,box = 0,":         "column packs: packs[0].quantity",
		"EGGS,,,,,2100123 = grams": "column prefixes: can read grams only",
		"EGGS,,,,,501234 = price":  "column prefixes: has 501234, which overlaps",
		"EGGS,A,,,,\nEGGS,B,,,,":   `row 3, column name: differs from row 2`,
		"EGGS,,,,,210 = price\nMILK,,,,,2100123 = price": "has 2100123, which overlaps 210 of EGGS",
	} {
		s.wantProblem(s.importProducts(header, rows).refused(fault.InvalidFile).Errors, want)
	}
	s.as(access.POS).importProducts(header, "EGGS,A,,,,").refused(fault.Forbidden)
	s.as(access.Warehouse, "W2").importProducts(header, "AMOX,,,,box = 30,").refused(fault.Forbidden)
	s.importProductsBy(importer.ProductOptions{RenameUnit: true}, header, "AMOX,,pill,,,").ok()
}

func TestBarcodesChangeHandsInOneCatalogueWhateverItsOrder(t *testing.T) {
	s := newShop(t)
	s.putTablets()
	file := []string{
		"sku,name,barcode,packs", "NEW,New," + boxEAN + ",", "MILK,," + tabletEAN + ",",
		"AMOX,,none,box = 28 (" + milkGTIN + ")",
	}
	s.importProductsBy(importer.ProductOptions{DryRun: true}, file...).ok()
	s.importProducts(file...).ok()
	s.wantBarcodes(fmt.Sprintf("%s MILK, %s NEW, %s AMOX", tabletEAN, boxEAN, milkGTIN[1:]),
		tabletEAN, boxEAN, milkGTIN[1:])
}

func TestACatalogueOfBarcodesAloneTakesNoneAway(t *testing.T) {
	s := newShop(t)
	s.putTablets()
	got := s.importProducts("barcode,name", boxEAN+",Amoxil", otherEAN+",Tea").ok()
	s.want("changed", got.Changes[0], "{2 AMOX Amoxil false [{name Amoxicillin Amoxil}]}")
	s.wantBarcodes(fmt.Sprintf("%s AMOX, %[2]s %[2]s", tabletEAN, otherEAN), tabletEAN, otherEAN)
}

func TestACatalogueLosesNoChangeThatIsMadeMeanwhile(t *testing.T) {
	s := newShop(t)
	office, puts := s.otherServer(), 0
	s.betweenTrips(func() {
		if puts < 5 && s.advisoryLocks() == 0 {
			puts++
			office.putProduct("MILK", allocation.ProductRequest{StopSaleDays: new(puts)}).ok()
		}
	}, func() { s.importProducts("sku,name", "MILK,Whole milk").ok() })
	s.wantRows("Whole milk 5 7", `SELECT name, stop_sale_days, version FROM products WHERE sku = 'MILK'`)
}

func TestACatalogueGivesWayToARecall(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 1 A 2027-04-01")
	office, overtook := s.otherServer(), false
	var recall <-chan reply[allocation.RecallOutcome]
	s.betweenTrips(func() {
		switch {
		case recall == nil && s.advisoryLocks() > 0:
			recall = later(func() reply[allocation.RecallOutcome] {
				return office.recallBy(allocation.RecallRequest{
					SKU: "MILK", Selection: allocation.Selection{AllLots: true},
				})
			})
			s.await("the recall to wait", s.someoneWaits)
		case recall != nil && s.query(`SELECT name FROM products WHERE sku = 'MILK'`) == "Milk":
			overtook = overtook || s.query(`SELECT count(*) FROM recalls`) == "1"
		}
	}, func() { s.importProducts("sku,name", "MILK,Whole milk").ok() })
	(<-recall).ok()
	s.want("the recall ended first", overtook, "true")
	s.wantRows("1", `SELECT count(*) FROM operations WHERE object_id = 'MILK' AND object_version = 2`)
}

func TestACatalogueRowGivesItsBarcodeToThePackThatItNames(t *testing.T) {
	s := newShop(t)
	s.putTablets()
	s.receive("AMOX 100 A 2027-04-01")
	const header = "SKU,Name,Pack,Barcode,Packs"
	file := []string{
		header, "AMOX,,Box," + otherEAN + ",", "AMOX,,strip," + thirdEAN + ",", "AMOX,,tablet," + ean(1) + ",",
		"COLA,Cola,tray," + ean(2) + ",tray = 24", "MILK,,6 x 1 l,,",
	}
	s.importProducts(file...).ok()
	s.receive("COLA 24 C 2027-04-01")
	for code, want := range map[string]string{
		otherEAN: "28", boxEAN: "28", thirdEAN: "7", tabletEAN: "1", ean(1): "1", ean(2): "24",
	} {
		s.want(code, s.sellScanned(code).Lines[0].Allocated, want)
	}
	s.want("again", s.importProducts(file...).ok().ProductsUnchanged, "3")
	for _, sku := range []string{"AMOX", "NEW"} {
		s.wantProblem(s.importProducts(header, sku+",x,case,"+ean(3)+",").refused(fault.InvalidFile).Errors,
			`column|row 2, column Pack: "case" is no pack of `+sku)
	}
	s.importProducts(header, "AMOX,,strip,"+boxEAN+",").refused(fault.InvalidFile)
}
