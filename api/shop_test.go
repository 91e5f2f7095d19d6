package api_test

import (
	"strings"
	"testing"

	"github.com/fefo/fefo/server"
	"github.com/fefo/fefo/test/pgtest"
	"github.com/fefo/fefo/test/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const sellOne = `{"warehouse": "NORTH", "lines": [{"sku": "MILK", "quantity": "1"}]}`

// shop has the warehouses NORTH and SOUTH, and in NORTH one batch of 100 MILK.
type shop struct {
	*servertest.Server
	batch string
}

func openShop(t testing.TB, config server.Config) shop {
	t.Helper()
	s := shop{Server: servertest.Start(t, config)}
	s.Admin.Must(t, "PUT /v1/warehouses/NORTH", `{"name": "First", "time_zone": "Europe/Paris"}`)
	s.Admin.Must(t, "PUT /v1/warehouses/SOUTH", `{"name": "Second", "time_zone": "UTC"}`)
	s.Admin.Must(t, "PUT /v1/products/MILK", `{"name": "Milk"}`)
	s.batch = s.Admin.Must(t, "POST /v1/receipts",
		`{"warehouse": "NORTH", "lines": [{"sku": "MILK", "quantity": 100, "lot": "A", "expires_on": "2999-01-01", `+
			`"unit_cost": "1.50"}]}`).Get("batches.0.id")
	return s
}

// as returns a client with a new token.
func (s shop) as(t testing.TB, role string, warehouses ...string) servertest.Client {
	t.Helper()
	body := `{"name": "a ` + role + `", "role": "` + role + `"`
	if len(warehouses) > 0 {
		body += `, "warehouses": ["` + strings.Join(warehouses, `", "`) + `"]`
	}
	return s.Admin.As(s.Admin.Must(t, "POST /v1/tokens", body+"}").Get("token"))
}

func (s shop) wantQuantity(t testing.TB, want string) {
	t.Helper()
	if got := s.Admin.Must(t, "GET /v1/batches/"+s.batch, "").Get("quantity"); got != want {
		t.Errorf("the batch holds %s, want %s", got, want)
	}
}

func (s shop) wantBooksToAgree(t testing.TB) {
	t.Helper()
	if books := s.Admin.Must(t, "GET /v1/reconciliation", ""); books.Get("ok") != "true" {
		t.Errorf("the books disagree: %.500s", books.Body)
	}
}

func wantProblem(t testing.TB, reply servertest.Reply, status int, code string) {
	t.Helper()
	if reply.Status != status || reply.Get("code") != code || reply.Get("detail") == "" ||
		reply.Header.Get("Content-Type") != "application/problem+json" {
		t.Errorf("got %d %s %.300s, want a %d problem with the code %s", reply.Status, reply.Header.Get("Content-Type"),
			reply.Body, status, code)
	}
}
