package api_test

import (
	"bytes"
	"encoding/csv"
	"net/http"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/xuri/excelize/v2"

	"github.com/fefo/fefo/server"
	"github.com/fefo/fefo/test/servertest"
)

func TestEveryRouteIsDescribedAndInTheManual(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, server.Config{})
	described, page := s.Admin.Must(t, "GET /openapi.json", ""), s.Admin.Must(t, "GET /docs", "").Body
	var document struct {
		Paths map[string]map[string]struct {
			ID string `json:"operationId"`
		} `json:"paths"`
	}
	if err := json.Unmarshal(described.Body, &document); err != nil {
		t.Fatal(err)
	}
	manual, err := os.ReadFile("../docs/api.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, route := range routesOf(t, s) {
		method, path, _ := strings.Cut(route, " ")
		if !strings.HasPrefix(path, "/v1/") {
			continue
		}
		if id := document.Paths[path][strings.ToLower(method)].ID; id == "" ||
			!bytes.Contains(page, []byte(`id="`+id+`"`)) {
			t.Errorf("%s is missing from /openapi.json or /docs", route)
		}
		if !bytes.Contains(manual, []byte("`"+route+"`")) {
			t.Errorf("%s is missing from docs/api.md", route)
		}
	}
	for _, ref := range regexp.MustCompile(`"#/components/schemas/([^"]*)"`).FindAllSubmatch(described.Body, -1) {
		if !bytes.Contains(page, []byte(`id="type-`+string(ref[1])+`"`)) {
			t.Errorf("the schema %s is referred to, but not defined", ref[1])
		}
	}
	if outside := regexp.MustCompile(`<script|(src|href)="(https?:)?//`).Find(page); outside != nil {
		t.Errorf("/docs would not work offline: it has %s", outside)
	}
}

func TestAListComesAsAFileWithEveryRow(t *testing.T) {
	t.Parallel()
	s := openShop(t, server.Config{})
	s.Admin.Must(t, "POST /v1/allocations", sellOne)
	text := s.Admin.Must(t, "GET /v1/ledger?format=csv&limit=1", "")
	rows, err := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(text.Body, []byte("\ufeff")))).ReadAll()
	if err != nil || len(rows) != 3 || !strings.HasPrefix(text.Header.Get("Content-Type"), "text/csv") ||
		!strings.HasSuffix(text.Header.Get("Content-Disposition"), ".csv") {
		t.Fatalf("CSV: %v %v %q", err, text.Header, rows)
	}
	book, err := excelize.OpenReader(bytes.NewReader(s.Admin.Must(t, "GET /v1/ledger?format=xlsx", "").Body))
	if err != nil {
		t.Fatal(err)
	}
	defer book.Close()
	if cells, err := book.GetRows(book.GetSheetName(0)); err != nil || len(cells) != 3 ||
		!reflect.DeepEqual(cells[0], rows[0]) {
		t.Errorf("XLSX: %v %q", err, cells)
	}
	wantProblem(t, s.Admin.Do(t, "GET /v1/ledger?format=pdf", ""), 422, "invalid_request")
	wantProblem(t, s.Admin.Do(t, "GET /v1/batches?format=csv&expires_before=soon", ""), 422, "invalid_request")
}

func TestAnAbsentParameterTakesItsDefault(t *testing.T) {
	t.Parallel()
	s := openShop(t, server.Config{})
	furnish(t, s) // with eggs that expire in 5 days
	for query, want := range map[string]string{"": "EGGS", "days=": "EGGS", "days=0": ""} {
		if got := s.Admin.Must(t, "GET /v1/reports/expiring?"+query, "").Get("items.0.sku"); got != want {
			t.Errorf("%q lists %q, want %q", query, got, want)
		}
	}
}

func TestAFileIsTheBodyOfAnImport(t *testing.T) {
	t.Parallel()
	s := openShop(t, server.Config{})
	const request, file = "POST /v1/imports?warehouse=SOUTH&column=sku%3DThing&column=quantity%3DHow+many",
		"Thing,How many\nRICE,3\n"
	if dry := s.Admin.Must(t, request+"&dry_run=true", file, "Idempotency-Key", ""); dry.Status != http.StatusOK ||
		dry.Get("rows") != "1" {
		t.Errorf("dry run: %d %s", dry.Status, dry.Body)
	}
	if done := s.Admin.Must(t, request, file); done.Status != http.StatusCreated || done.Get("total_quantity") != "3" {
		t.Errorf("import: %d %s", done.Status, done.Body)
	}
	wantProblem(t, s.Admin.Do(t, request, ""), 422, "invalid_file")
}
