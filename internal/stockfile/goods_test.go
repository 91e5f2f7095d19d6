package stockfile

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/fefo/fefo/allocation"
)

func TestBarcodesAreReadAsSpreadsheetsLeaveThem(t *testing.T) {
	t.Parallel()
	const ean, upc = "05012345678900", "00012345678905"
	for text, want := range map[string]string{
		"5012345678900": ean, "5 012345 678900": ean, "5,012,345,678,900": ean, "5012345678900.0": ean,
		"'5012345678900": ean, "５０１２３４５６７８９００": ean, "012345678905": upc, "12345678905": upc,
		"96385074": "00000096385074", "5012345678900, 012345678905": ean + " " + upc,
		"5012345678900 012345678905": ean + " " + upc, "5012345678900\n05012345678900|PLU7": ean,
		"0": "", "-": "", "n/a": "", "0000000000000": "",
	} {
		file := must(readBytes([]byte("sku\tbarcode\tqty\nA\t\""+text+"\"\t1"), Options{}))
		if got := strings.Join(file.Rows[0].GTINs, " "); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
	file := must(readBytes(save(newBook([]any{"sku", "barcode", "qty"}, []any{"A", 5012345678900, 1})), Options{}))
	if got := fmt.Sprint(file.Rows[0].GTINs); got != "["+ean+"]" {
		t.Errorf("a number cell gives %s", got)
	}
}

func TestASpoiledBarcodeWarnsBesideASKUAndRefusesACatalogue(t *testing.T) {
	t.Parallel()
	for text, cause := range map[string]string{
		"5.01235E+12": "dropped digits", "5,01235E+12": "dropped digits", "5012350000000": "dropped digits",
		"5012345678901": "wrong check digit", "4711": "no EAN, UPC or GTIN", "12345678901": "leading zeros",
		"#REF!": "spreadsheet error",
	} {
		data := []byte("sku;barcode;qty\nA;" + text + ";1")
		wantWarning(t, wantRows(t, data, Options{}, "A 1"), "|2|barcode|"+cause)
		wantRefusal(t, data, Options{IsCatalogue: true}, "|2|barcode|"+cause)
	}
	wantRefusal(t, []byte("sku;barcode;qty\n;5.01235E+12;1"), Options{}, "|2|barcode|dropped digits")
}

func TestABarcodeColumnServesAsTheSKUAndStaysABarcode(t *testing.T) {
	t.Parallel()
	for header, columns := range map[string]map[Field]string{
		"EAN": nil, "Item barcode": nil, "Barcode": {FieldSKU: "Barcode"}, "Mark": {FieldBarcode: "Mark"},
	} {
		file := wantRows(t, []byte(header+",qty\n96385074,1"), Options{Columns: columns}, "96385074 1")
		if row := file.Rows[0]; len(row.GTINs) != 1 || row.SKUFrom != FromBarcodeColumn {
			t.Errorf("%s gives %+v", header, row.Goods)
		}
	}
	file := wantRows(t, []byte("sku,EAN,UPC,qty\nA,96385074,012345678905,1"), Options{}, "A 1")
	wantWarning(t, file, "|0|EAN|only the first is read")
}

func TestACatalogueExportReadsBackExactly(t *testing.T) {
	t.Parallel()
	many := make([]allocation.Prefix, 100)
	for i := range many {
		many[i] = allocation.Prefix{Prefix: fmt.Sprint(2100000 + i), Rest: allocation.RestPrice}
	}
	odd := `a = 1; "b" (c)`
	products := []allocation.Product{
		{SKU: "0042", Name: "=1+1", Unit: "-", QuantityDecimals: 3, StopSaleDays: 2, Retired: true,
			PickTolerancePercent: 10,
			Packaging: allocation.Packaging{
				GTINs: []string{"00000096385074", "05050000000000"},
				Packs: []allocation.Pack{
					{Name: odd, Quantity: allocation.MustAmount("1.008"), GTINs: []string{}},
					{Name: "盒", Quantity: allocation.Int(28), GTINs: []string{"00012345678905", "05012345678900"}},
				},
				Prefixes: append(many, allocation.Prefix{Prefix: "8112345", Rest: allocation.RestSerial, Pack: odd}),
			}},
		{SKU: "Total", Name: "Total", Unit: "none", Packaging: allocation.Packaging{
			GTINs: []string{}, Packs: []allocation.Pack{}, Prefixes: []allocation.Prefix{},
		}},
	}
	fields := CatalogueFields()
	for _, format := range exportFormats {
		file := must(readBytes(export(format, strings.Join(fields, " "), len(products), func(i int) []string {
			return allocation.Map(fields, func(field Field) string { return CatalogueCell(&products[i], field) })
		}), Options{IsCatalogue: true}))
		for i, want := range products {
			got := must(file.Products[i].Revise(allocation.Product{SKU: file.Rows[i].SKU}))
			if !reflect.DeepEqual(got, want) || len(file.Warnings) > 0 {
				t.Errorf("%s:\n got %+v\nwant %+v\nwarnings %v", format, got, want, file.Warnings)
			}
		}
	}
}

func TestACataloguesBlanksKeepAndItsBadCellsAreNamed(t *testing.T) {
	t.Parallel()
	const header = "Our range\n\nsku|name|barcode|packs|stop sale days|discontinued\n"
	catalogue := Options{IsCatalogue: true}
	file := must(readBytes([]byte(header+"A|x|-|||\nDairy\nB||none|None|2.0E+00|Yes\nTotal||||2|"), catalogue))
	if want := []allocation.ProductRequest{
		{Name: new("x")}, {GTINs: []string{}, Packs: []allocation.Pack{}, StopSaleDays: new(2), Retired: new(true)},
	}; !reflect.DeepEqual(file.Products, want) {
		t.Errorf("got %+v", file.Products)
	}
	for row, want := range map[string]string{
		"A|||28||": "|4|packs|write it like", "A|||box = many||": "|4|packs|not a number",
		"A|||case = 1,008||": "decimal_mark|4|packs|two ways", "A|||box = 2 (123)||": "|4|packs|no EAN",
		"A||||1.5|": "|4|stop sale days|not a whole number", "A|||||maybe": "|4|discontinued|neither yes nor no",
		"A|x||||\n|y|||1|": "|5|sku|has no SKU",
	} {
		wantRefusal(t, []byte(header+row), catalogue, want)
	}
}
