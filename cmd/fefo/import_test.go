package main

import (
	"encoding/csv"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fefo/fefo/server"
	"github.com/fefo/fefo/test/servertest"
)

// importTarget is a server with the empty warehouse W1.
type importTarget struct {
	servertest.Client
	t *testing.T
}

func newImportTarget(t *testing.T) importTarget {
	admin := servertest.Start(t, server.Config{}).Admin
	admin.Must(t, "PUT /v1/warehouses/W1", `{"name": "Shop", "time_zone": "UTC"}`)
	return importTarget{admin, t}
}

func (s importTarget) load(file string, flags ...string) *exec.Cmd {
	return s.send(file, append([]string{"--warehouse", "W1"}, flags...)...)
}

func (s importTarget) send(file string, flags ...string) *exec.Cmd {
	name := filepath.Join(s.t.TempDir(), "stock")
	if err := os.WriteFile(name, []byte(file), 0o600); err != nil {
		s.t.Fatal(err)
	}
	return fefo(s.t, append([]string{"FEFO_TOKEN=" + s.Token, "import", name, "--server", s.URL}, flags...)...)
}

func (s importTarget) wantStock(field, want string) {
	s.t.Helper()
	if got := s.Must(s.t, "GET /v1/stock?sku=RICE", "").Get("items.0." + field); got != want {
		s.t.Errorf("RICE has %s %q, want %q", field, got, want)
	}
}

func TestImportingAFileTwiceImportsItOnce(t *testing.T) {
	t.Parallel()
	s := newImportTarget(t)
	const file = "\"Thing, ours\",How many,Colour\nRICE,3,white\n"
	sku, quantity := "--column=sku=Thing, ours", "--column=quantity=How many"
	wantExit(t, s.load(file, sku, quantity, "--dry-run"), 0, "(not read)  Colour")
	s.wantStock("on_hand", "")
	wantExit(t, s.load(file, sku, quantity), 0, "Imported into W1: 1 rows, total quantity 3.")
	wantExit(t, s.load(file, quantity, sku), 0, "already imported")
	s.wantStock("on_hand", "3")
	wantExit(t, s.load(file, sku, quantity, "--existing=add"), 0, "Imported")
	wantExit(t, s.load(file, sku, quantity, "--existing=add", "--key=second delivery"), 0, "Imported")
	s.wantStock("on_hand", "9")
}

func TestARefusedImportNamesItsRowAndFlagAndCanBeRunAgain(t *testing.T) {
	t.Parallel()
	s := newImportTarget(t)
	const file = "sku;lot;expiry;qty\nRICE;A;06/04/2031;1,500\n"
	printed := wantExit(t, s.load(file), 1, "run the command again with --date-order and --decimal-mark")
	if !strings.Contains(printed, "row 2, column expiry: ") {
		t.Errorf("the cell is not named in %q", printed)
	}
	wantExit(t, s.load(file, "--date-order=ddd"), 1, "--date-order must be dmy, mdy or ymd")
	wantExit(t, s.load(file, "--token=wrong"), 1, "check --token")

	settled := []string{"--date-order=dmy", "--decimal-mark=comma"}
	s.Must(t, "PUT /v1/products/RICE", `{"name": "Rice"}`)
	wantExit(t, s.load(file, settled...), 1, "row 2, column qty: must be a whole number")
	s.Must(t, "PUT /v1/products/RICE", `{"name": "Rice", "quantity_decimals": 3}`)
	wantExit(t, s.load(file, settled...), 0, "total quantity 1.5.")

	corrected := strings.Replace(file, "1,500", "2,500", 1)
	wantExit(t, s.load(corrected, settled...), 1, "again with --existing")
	wantExit(t, s.load(corrected, append(settled, "--existing=count")...), 0, "Rows counted: 1.")
	s.wantStock("on_hand", "2.5")
}

func TestAFilesTextCannotSteerTheTerminal(t *testing.T) {
	t.Parallel()
	if printed := wantExit(t, newImportTarget(t).load("sku,qty,\x1b[2Jnote\nRICE,1,x\n", "--dry-run"), 0,
		"note"); strings.Contains(printed, "\x1b") {
		t.Errorf("an escape character was printed: %q", printed)
	}
}

// batches returns what must survive an export, for each batch with stock.
func (s importTarget) batches() (lines []string) {
	rows, err := csv.NewReader(strings.NewReader(string(s.Must(s.t, "GET /v1/batches?format=csv", "").Body))).ReadAll()
	if err != nil {
		s.t.Fatal(err)
	}
	for _, row := range rows[1:] {
		var cells []string
		for _, name := range strings.Fields(
			"quantity sku name lot expires_on location damaged_quantity unit_cost total_cost") {
			cells = append(cells, row[slices.Index(rows[0], name)])
		}
		if cells[0] != "0" {
			lines = append(lines, strings.Join(cells, "|"))
		}
	}
	return slices.Sorted(slices.Values(lines))
}

func TestABatchExportImportsAgainAndItsBadUnitsNeverSell(t *testing.T) {
	t.Parallel()
	from := newImportTarget(t)
	from.Must(t, "PUT /v1/products/RICE", `{"name": "=Rice, \"long\" 大米", "quantity_decimals": 3}`)
	from.Must(t, "PUT /v1/products/0042", `{"name": "Total"}`)
	received := from.Must(t, "POST /v1/receipts", `{"warehouse": "W1", "lines": [
		{"sku": "RICE", "quantity": "10.125", "lot": "007", "expires_on": "2999-04-06", "location": "1-2",
		"total_cost": "10"},
		{"sku": "RICE", "quantity": "5", "lot": "BAD", "expires_on": "2999-01-01", "unit_cost": "1.234"},
		{"sku": "RICE", "quantity": "1.234", "lot": "+1", "no_expiry": true, "unit_cost": "123456789.123456"},
		{"sku": "0042", "quantity": "1", "lot": "X", "expires_on": "2999-01-01"}, {"sku": "0042",
		"quantity": "7", "no_expiry": true}]}`)
	adjust := "POST /v1/batches/" + received.Get("batches.0.id") + "/adjustments"
	from.Must(t, adjust, `{"kind": "freeze", "quantity": "2", "reason": "damp"}`)
	from.Must(t, adjust, `{"kind": "damage", "quantity": "3", "reason": "torn"}`)
	from.Must(t, "POST /v1/recalls", `{"sku": "RICE", "lots": ["BAD"], "reason": "glass"}`)
	from.Must(t, "POST /v1/allocations", `{"warehouse": "W1", "lines": [{"sku": "0042", "quantity": "1"}]}`)
	want := from.batches()
	for _, format := range []string{"csv", "xlsx"} {
		file, to := string(from.Must(t, "GET /v1/batches?format="+format, "").Body), newImportTarget(t)
		wantExit(t, to.load(file), 0, "5 rows, total quantity 23.359.")
		wantExit(t, from.load(file, "--existing=count", "--counted-at=now"), 0, "Rows counted: 4.")
		for _, s := range []importTarget{to, from} {
			if got := s.batches(); !slices.Equal(got, want) {
				t.Errorf("%s:\n got %q\nwant %q", format, got, want)
			}
			s.wantStock("available", "6.359")
		}
	}
}

func TestAChainsFileNeedsNoWarehouseFlag(t *testing.T) {
	t.Parallel()
	s := newImportTarget(t)
	s.Must(t, "PUT /v1/warehouses/W2", `{"name": "Depot", "time_zone": "UTC"}`)
	const file = "warehouse,sku,qty\nW1,RICE,3\nDepot,RICE,4\n"
	wantExit(t, s.send("sku,qty\nRICE,3\n"), 1, "--warehouse is required")
	wantExit(t, s.send(file), 0, "Imported into W1, W2: 2 rows, total quantity 7.")
	wantExit(t, s.send(file), 0, "already imported into W1, W2")
	s.wantStock("on_hand", "3")
}

func TestACatalogueExportImportsAgainAsItWas(t *testing.T) {
	t.Parallel()
	s := newImportTarget(t)
	s.Must(t, "PUT /v1/products/0042", `{"name": "=Amoxicillin", "unit": "tablet", "gtins": ["96385074"],
		"packs": [{"name": "box", "quantity": 28, "gtins": ["5012345678900"]}], "stop_sale_days": 30,
		"prefixes": [{"prefix": "8112345", "rest": "serial", "pack": "box"}], "retired": true}`)
	s.Must(t, "PUT /v1/products/HAM", `{"name": "Ham", "unit": "kg", "quantity_decimals": 2,
		"pick_tolerance_percent": 10}`)
	want := string(s.Must(t, "GET /v1/products?format=csv", "").Body)
	for _, format := range []string{"csv", "xlsx"} {
		file, other := string(s.Must(t, "GET /v1/products?format="+format, "").Body), newImportTarget(t)
		wantExit(t, s.send(file, "--catalogue"), 0, "New products: 0. Changed: 0. Unchanged: 2.")
		wantExit(t, other.send(file, "--catalogue", "--dry-run"), 0, "box = 28 (05012345678900)")
		wantExit(t, other.send(file, "--catalogue"), 0, "New products: 2.")
		other.Must(t, "PUT /v1/products/HAM", `{"gtins": ["012345678905"]}`)
		wantExit(t, other.send(file, "--catalogue"), 0, "Changed: 1.")
		if got := string(other.Must(t, "GET /v1/products?format=csv", "").Body); got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", format, got, want)
		}
	}
}
