package drills

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/test/fefotest"
	"github.com/fefo/fefo/test/pgtest"
	"github.com/fefo/fefo/test/servertest"
)

func TestMain(m *testing.M) { fefotest.Main(m) }

// plenty is more stock than any drill can sell.
const plenty = 1_000_000

// stock gives each warehouse that many units of MILK.
func stock(t *testing.T, server *fefotest.Process, units int, warehouses ...string) {
	t.Helper()
	admin := server.Admin()
	admin.Must(t, "PUT /v1/products/MILK", `{"name": "Milk"}`)
	for _, code := range warehouses {
		admin.Must(t, "PUT /v1/warehouses/"+code, `{"name": "Shop", "time_zone": "UTC"}`)
		receive(t, admin, code, "A", units)
	}
}

func receive(t *testing.T, admin servertest.Client, warehouse, lot string, units int) servertest.Reply {
	t.Helper()
	return admin.Must(t, "POST /v1/receipts", fmt.Sprintf(
		`{"warehouse": %q, "lines": [{"sku": "MILK", "lot": %q, "expires_on": "2099-01-01", "quantity": %d, `+
			`"unit_cost": "0.7"}]}`, warehouse, lot, units))
}

// sale is an order for one unit. Its key is also its order_ref.
type sale struct{ warehouse, key string }

const sell = "POST /v1/allocations"

func (s sale) body() string {
	return fmt.Sprintf(`{"warehouse": %q, "order_ref": %q, "lines": [{"sku": "MILK", "quantity": 1}]}`, s.warehouse,
		s.key)
}

// sendOnce does not retry, and gives a status of 0 when there was no reply.
func (s sale) sendOnce(t *testing.T, server *fefotest.Process) servertest.Reply {
	reply, err := server.Admin().Try(t, sell, strings.NewReader(s.body()), "Idempotency-Key", s.key)
	if err != nil {
		return servertest.Reply{Body: []byte(err.Error())}
	}
	return reply
}

// inBackground is sendOnce for a sale that will have to wait.
func (s sale) inBackground(t *testing.T, server *fefotest.Process) <-chan servertest.Reply {
	replied := make(chan servertest.Reply, 1)
	go func() { replied <- s.sendOnce(t, server) }()
	return replied
}

func wantStatus(t *testing.T, what string, reply servertest.Reply, status int) {
	t.Helper()
	if reply.Status != status {
		t.Fatalf("%s: got %d, want %d: %s", what, reply.Status, status, reply.Body)
	}
}

func waitForReadiness(t *testing.T, server *fefotest.Process, status int) {
	t.Helper()
	pgtest.Eventually(t, "/readyz says "+http.StatusText(status), func() bool {
		return server.Admin().Do(t, "GET /readyz", "").Status == status
	})
}

// metric sums the series that begin with prefix.
func metric(t *testing.T, server *fefotest.Process, prefix string) (sum float64) {
	t.Helper()
	for line := range strings.Lines(string(server.Admin().Must(t, "GET /metrics", "").Body)) {
		if fields := strings.Fields(line); strings.HasPrefix(line, prefix) {
			value, err := strconv.ParseFloat(fields[len(fields)-1], 64)
			if err != nil {
				t.Fatal(err)
			}
			sum += value
		}
	}
	return sum
}

// waitUntil polls a query that gives a boolean.
func waitUntil(t *testing.T, url, what, query string, args ...any) {
	t.Helper()
	pgtest.Eventually(t, what, func() bool { return fefotest.Value[bool](t, url, query, args...) })
}

// holdLock runs a statement in a transaction that stays open until release.
func holdLock(t *testing.T, url, statement string) (release func()) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	release = func() { _ = conn.Close(t.Context()) }
	t.Cleanup(release)
	if _, err := conn.Exec(t.Context(), "BEGIN; "+statement); err != nil {
		t.Fatal(err)
	}
	return release
}
