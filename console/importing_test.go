package console_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
)

func (b browser) upload(text string) {
	path := filepath.Join(b.t.TempDir(), "file.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		b.t.Fatal(err)
	}
	b.do(chromedp.SetUploadFiles(b.ready("[name=file]"), []string{path}))
}

func TestACatalogueIsPreviewedAndThenImported(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	s.Admin.Must(t, "PUT /v1/products/MILK", `{"unit": "bottle"}`)
	b := openBrowser(t, s.URL)
	b.signIn("admin")
	b.open("/import/catalogue")
	b.upload("SKU,Name,EAN,Unit,Packs,Discontinued\nMILK,,,carton,case = 12,yes\nBRIE,Brie,96385074,kg,,\n")
	b.see("Cannot change from")
	b.click("[name=rename_unit]")
	b.see("Unit: from bottle to carton", "Retired: from no to yes", "Packs: case = 12", "Decimal places: 3")
	b.lookAtBothWidths("import-catalogue-preview", desktop)
	s.expect("SELECT unit FROM products WHERE sku = 'MILK'", "bottle")
	b.click("#review [name=book]")
	b.see("New products: 1. Changed: 1.")
	s.expect("SELECT unit FROM products WHERE sku = 'MILK'", "carton")
	s.as("admin").get("/export/products?format=csv").has(http.StatusOK, "BRIE,Brie,00000096385074,kg")
}

func TestAChainsFileGoesToTheWarehousesOfItsRows(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	s.Admin.Must(t, "PUT /v1/products/OATS",
		`{"name": "Oats", "unit": "bag", "packs": [{"name": "case", "quantity": 6}]}`)
	b := openBrowser(t, s.URL)
	b.signIn("admin")
	b.open("/import")
	b.choose("#import [name=warehouse]", " ")
	b.upload("warehouse,sku,barcode,unit,qty,unit cost\nW1,OATS,96385074,case,2,9\nW2,OATS,,bag,5,1.5\n")
	b.see("Shop W2", "in packs of 6", "1 new barcode")
	b.lookAtBothWidths("import-chain", desktop)
	b.click("#review [name=book]")
	b.see("Imported 2 rows: 17 units into W1")
	s.expect("SELECT string_agg(trim_scale(quantity)::text, ' ' ORDER BY warehouse_id) FROM batches WHERE sku = 'OATS'",
		"12 5")
}
