package stockfile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fefo/fefo/internal/sheet"
)

func wantMayHaveLocation(t *testing.T, data []byte, opts Options, want ...string) {
	t.Helper()
	if got := must(readBytes(data, opts)).MayHaveLocation; fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("the location may be under %q, want %q", got, want)
	}
}

func TestALocationIsReadUnderItsUsualHeaders(t *testing.T) {
	t.Parallel()
	for header := range strings.SplitSeq("Where,Shelf,Aisle,Rack,Slot,Position,Bin number,Allée,Fach,Gang,Pasillo,"+
		"Posición,Corredor,存放地点,場所,Место,Ряд", ",") {
		file := must(readBytes(withColumn(header, "A-01"), Options{}))
		if file.Rows[1].Location != "A-01" || len(file.MayHaveLocation) > 0 {
			t.Errorf("%s: got %+v", header, file)
		}
	}
}

func TestAFilledColumnThatCouldBeTheLocationIsNamed(t *testing.T) {
	t.Parallel()
	eachColumn(t, `Spot=A-01|Zone=Cold room|Hylla=12|Miejsce=01-02-03|Vak=01.02|Room name=Back|货区名称=东|Sec=S`,
		func(t *testing.T, header, cell string) {
			data := withColumn(header, cell)
			wantMayHaveLocation(t, data, Options{}, header)
			wantMayHaveLocation(t, data, choosing(FieldLocation, ""))
			wantMayHaveLocation(t, data, choosing(FieldLocation, header))
		})
	wantMayHaveLocation(t, []byte("sku,qty,Bin,Spot\nA,1,B1,S1\n"), Options{})
	wantMayHaveLocation(t, save(newBook([]any{"sku", "qty"}, []any{"A", 1, "B1"})), Options{}, "column C")
}

func TestAColumnThatIsEmptyOrKnownToBeSomethingElseIsNoLocation(t *testing.T) {
	t.Parallel()
	eachColumn(t, `Spot=|Spot=-|Retail price=3|Verkaufspreis=3|零售价=3|Supplier name=Acme|Barcode=A1|Received=Monday|
		Notes=Top|UOM=box|单位=盒|Blocked=2|Prijs=12,50|Ontvangen=2027-01-05|Streepjescode=5012345678900|Bio=yes`,
		func(t *testing.T, header, cell string) { wantMayHaveLocation(t, withColumn(header, cell), Options{}) })
	names := strings.Replace(batchExport, "location", "days_left", 1) + " available obstacle suspected"
	row := strings.Fields("b1 W1 A Milk L1 never 7 2027-01-01T10:00:00Z 5 0 0 1 4 1 5 active 3 4 short_dated false")
	wantMayHaveLocation(t, export(sheet.CSV, names, 1, func(int) []string { return row }), Options{})
}

func TestNumbersUnderPositionAreNotTakenForLocations(t *testing.T) {
	t.Parallel()
	data := []byte("Position;Artikelnummer;Menge\n10;A;1\n20;B;1\n")
	if file := must(readBytes(data, Options{})); file.Rows[0].Location != "" || file.Columns[FieldLocation] != "" {
		t.Errorf("got %+v", file)
	}
	wantMayHaveLocation(t, data, Options{}, "Position")
	if file := must(readBytes(data, choosing(FieldLocation, "Position"))); file.Rows[0].Location != "10" {
		t.Errorf("once chosen, got %+v", file)
	}
}

func TestASecondPartOfTheLocationIsPointedOut(t *testing.T) {
	t.Parallel()
	file := wantRows(t, []byte("sku,qty,Aisle,Shelf\nA,1,3,B\n"), Options{}, "A 1")
	wantWarning(t, file, `|0|Shelf|if "Aisle" is a part of them`)
}
