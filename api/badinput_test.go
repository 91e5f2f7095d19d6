package api_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/fefo/fefo/api"
	"github.com/fefo/fefo/internal/budget"
	"github.com/fefo/fefo/server"
)

func order(lines string) string { return `{"warehouse": "NORTH", "lines": [` + lines + `]}` }

func TestABadValueIsNamedAndChangesNothing(t *testing.T) {
	t.Parallel()
	s := openShop(t, server.Config{})
	const good, sale = `{"sku": "MILK", "quantity": 1}, `, "POST /v1/allocations"
	cases := []struct{ request, body, field, says string }{
		{sale, `{"warehouse": "NORTH", "colour": 1}`, "colour", "not a known field"},
		{sale, `{"Warehouse": "NORTH"}`, "Warehouse", "not a known field"},
		{sale, order(good + good + `{"sku": "MILK", "qty": 1}`), "lines[2].qty", "not a known field"},
		{sale, order(good + good + `{"sku": "MILK", "quantity": "two"}`), "lines[2].quantity", "decimal number"},
		{sale, order(`{"sku": "MILK", "quantity": 1e999999999}`), "lines[0].quantity", "decimal number"},
		{sale, order(`{"sku": "MILK", "quantity": [1]}`), "lines[0].quantity", "decimal number"},
		{sale, order(`{"sku": "MILK", "quantity": null}`), "lines[0].quantity", ""},
		{sale, order(`{"sku": "MILK", "quantity": 0}`), "lines[0].quantity", ""},
		{sale, order(`{"sku": "MILK", "quantity": -1}`), "lines[0].quantity", ""},
		{sale, order(`{"sku": "MILK", "quantity": 0.5}`), "lines[0].quantity", ""},
		{sale, order(`{"sku": 42, "quantity": 1}`), "lines[0].sku", "must be a string"},
		{sale, order(`{"sku": "MI\u0000LK", "quantity": 1}`), "lines[0].sku", ""},
		{sale, order(""), "lines", ""},
		{sale, order(strings.Repeat(good, 1000) + `{}`), "lines", ""},
		{sale, order(strings.Repeat(`{},`, api.MaxListItems+1) + `{}`), "lines", "too many"},
		{sale, `{"lines": {}}`, "lines", "must be a list"},
		{sale, `{"allow_partial": "yes"}`, "allow_partial", "true or false"},
		{sale, `{"hold_seconds": 1.5}`, "hold_seconds", "whole number"},
		{sale, `{"sold_at": "2027-03-10 09:30"}`, "sold_at", "time with its zone"},
		{sale, `[]`, "body", "must be an object"},
		{sale + "?dry_run=true", sellOne, "dry_run", "not a known query parameter"},
		{
			"POST /v1/receipts", order(`{"sku": "MILK", "quantity": 1, "expires_on": "2027-02-30"}`),
			"lines[0].expires_on", "real date",
		},
		{
			"POST /v1/receipts", order(`{"sku": "MILK", "quantity": 1, "expires_on": 20270210}`), "lines[0].expires_on",
			"must be a string",
		},
		{"PUT /v1/products/%ff", `{"name": "n"}`, "sku", "UTF-8"},
		{"POST /v1/tokens", `{"name": "n", "role": "boss"}`, "role", "one of"},
		{"GET /v1/batches?skus=MILK", "", "skus", "not a known query parameter"},
		{"GET /v1/batches?SKU=MILK", "", "SKU", "not a known query parameter"},
		{"GET /v1/batches?sku=MILK&sku=EGGS", "", "sku", "twice"},
		{"GET /v1/batches?lot=%00", "", "lot", "text"},
		{"GET /v1/batches?limit=many", "", "limit", "whole number"},
		{"GET /v1/batches?limit=501", "", "limit", ""},
		{"GET /v1/batches?stocked=maybe", "", "stocked", "true or false"},
		{"GET /v1/batches?expires_before=tomorrow", "", "expires_before", ""},
		{"GET /v1/batches?cursor=nonsense", "", "cursor", ""},
		{"GET /v1/tokens?cursor=AA", "", "cursor", ""},
	}
	for _, c := range cases {
		reply := s.Admin.Do(t, c.request, c.body)
		if reply.Status != 422 || reply.Get("code") != "invalid_request" || reply.Get("errors.0.field") != c.field ||
			!strings.Contains(reply.Get("detail"), c.says) {
			t.Errorf("%s %.100s: got %d %.300s, want 422 about %s: %s", c.request, c.body, reply.Status, reply.Body,
				c.field, c.says)
		}
	}
	if entries := s.Admin.Must(t, "GET /v1/ledger", ""); entries.Get("items.0") == "" || entries.Get("items.1") != "" {
		t.Errorf("the ledger has more than the first receipt: %s", entries.Body)
	}
}

func TestBrokenJSONIsMalformed(t *testing.T) {
	t.Parallel()
	s := openShop(t, server.Config{})
	for _, body := range []string{
		"{", `{"warehouse": "NORTH"`, sellOne + sellOne, sellOne + "x", "warehouse=NORTH", `{'warehouse': 'NORTH'}`,
		`{"warehouse": "SOUTH", ` + sellOne[1:], "{\"order_ref\": \"\xff\", " + sellOne[1:],
		`{"colour": 1, "lines": [}`,
		strings.Repeat("[", 40_000), "\xff\xfe{\x00}\x00",
	} {
		wantProblem(t, s.Admin.Do(t, "POST /v1/allocations", body), 400, "malformed_request")
	}
	wantProblem(t, s.Admin.Do(t, "GET /v1/batches?sku=100%", ""), 400, "malformed_request")
	wantProblem(t, s.Admin.Do(t, "GET /v1/batches", "", "Consistency-Token", "nonsense"), 400, "malformed_request")
	s.wantQuantity(t, "100")
}

func TestARequestBeyondALimitIsRefused(t *testing.T) {
	t.Parallel()
	s := openShop(t, server.Config{})
	atLimit := sellOne + strings.Repeat(" ", api.MaxBodyBytes-len(sellOne))
	s.Admin.Must(t, "POST /v1/allocations", atLimit)
	// More bodies than the budget holds at once, so a share that was not given back would show.
	for range budget.BodyBytesInAll/api.MaxBodyBytes + 1 {
		reply, err := s.Admin.Try(t, "POST /v1/allocations", io.MultiReader(strings.NewReader(atLimit+" ")))
		if err != nil {
			t.Fatal(err)
		}
		wantProblem(t, reply, 413, "too_large")
	}
	list := "[" + strings.Repeat("0,", api.MaxListItems-1) + "0]"
	wantProblem(t, s.Admin.Do(t, "POST /v1/allocations", order(list+","+list+","+list)), 413, "too_large")
	if reply := s.Admin.Do(t, "GET /v1/stock", "", "X-Padding",
		strings.Repeat("x", 2*api.MaxHeaderBytes)); reply.Status != http.StatusRequestHeaderFieldsTooLarge {
		t.Errorf("a huge header got %d", reply.Status)
	}
	s.wantQuantity(t, "99")
}

func TestAnOrderOfAThousandLinesFitsTheLimits(t *testing.T) {
	t.Parallel()
	s := openShop(t, server.Config{})
	lines := strings.Repeat(`,{"sku": "MILK", "quantity": 1}`, 1000)[1:]
	if reply := s.Admin.Must(t, "POST /v1/allocations",
		`{"allow_partial": true, `+order(lines)[1:]); reply.Get("lines.999.allocated") != "0" {
		t.Errorf("the last line is %s", reply.Get("lines.999"))
	}
	s.wantQuantity(t, "0")
}

func TestAnErrorAboutAWholeFileHasARowAndAColumnToo(t *testing.T) {
	t.Parallel()
	reply := openShop(t, server.Config{}).Admin.Do(t, "POST /v1/imports?warehouse=NORTH", "")
	wantProblem(t, reply, 422, "invalid_file")
	if !strings.Contains(reply.Get("errors.0"), `"row":0,"column":"","message":`) {
		t.Errorf("got %s", reply.Body)
	}
}
