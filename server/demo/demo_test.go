package demo_test

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/fefo/fefo/internal/auth"
	"github.com/fefo/fefo/server"
	"github.com/fefo/fefo/server/demo"
	"github.com/fefo/fefo/test/pgtest"
	"github.com/fefo/fefo/test/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func open(t *testing.T, s *servertest.Server) demo.Login {
	t.Helper()
	login, err := demo.Open(t.Context(), s.Primary, s.Auth, time.Now())
	if err != nil {
		t.Fatal(err)
	}
	return login
}

func count(t *testing.T, s *servertest.Server, from string) (n int) {
	t.Helper()
	if err := s.Primary.QueryRow(t.Context(), "SELECT count(*) FROM "+from).Scan(&n); err != nil {
		t.Fatal(err)
	}
	return n
}

func TestTheDemoLeavesWorkToDoAndASecondStartOnlyRenewsTheSignIn(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, server.Config{})
	first := open(t, s)
	for _, from := range []string{
		"batches WHERE stocked AND expires_on < current_date",
		"batches WHERE stocked AND expires_on BETWEEN current_date AND current_date + 6",
		"batches WHERE lot = '" + demo.RecallLot + "' AND status = 'active' AND locked_quantity > 0 AND version > 10",
		"allocations WHERE status = 'held' AND short",
		"discrepancies", "transfers WHERE status = 'in_transit'", "recalls", "allocation_serials",
		"batches WHERE sku = '" + demo.WeighedSKU + "' AND quantity = 7.75 AND locked_quantity = 0.3",
	} {
		if count(t, s, from) == 0 {
			t.Errorf("the demo has no %s", from)
		}
	}

	overview := s.Admin.Must(t, "GET /v1/reports/overview", "")
	if overview.Get("saved_cost") == "0" || overview.Get("markdown_cost") == "0" {
		t.Errorf("the demo has nothing to rebalance or to mark down: %.200s", overview.Body)
	}

	entries := count(t, s, "ledger")
	second := open(t, s)
	if now := count(t, s, "ledger"); now != entries {
		t.Errorf("a second start took the ledger from %d entries to %d", entries, now)
	}
	if _, err := s.Auth.SignIn(t.Context(),
		auth.Credentials{Name: second.Name, Password: second.Password}); err != nil {
		t.Errorf("the printed sign-in fails: %v", err)
	}
	s.Admin.As(second.Token).Must(t, "POST /v1/allocations", demo.Sale)
	if got := s.Admin.As(first.Token).Do(t, "GET /v1/stock", "").Status; got != http.StatusUnauthorized {
		t.Errorf("the first start's token gets %d, want 401", got)
	}
}

func TestADatabaseInUseGetsNoDemoStockAndNoDemoSignIn(t *testing.T) {
	t.Parallel()
	for _, code := range []string{"W1", demo.Depot} {
		s := servertest.Start(t, server.Config{})
		s.Admin.Must(t, "PUT /v1/warehouses/"+code, `{"name": "A real one", "time_zone": "UTC"}`)
		if _, err := demo.Open(t.Context(), s.Primary, s.Auth, time.Now()); !errors.Is(err, demo.ErrNotEmpty) {
			t.Errorf("with warehouse %s: got %v, want ErrNotEmpty", code, err)
		}
		if added := count(t, s, "products") + count(t, s, "tokens") +
			count(t, s, "accounts WHERE name <> 'admin'"); added != 0 {
			t.Errorf("with warehouse %s: %d rows were added", code, added)
		}
	}
}

func TestTheDemoHasTheSameStockAtAnyHour(t *testing.T) {
	t.Parallel()
	var stocks []string
	for _, hour := range []int{0, 23} {
		s := servertest.Start(t, server.Config{})
		if _, err := demo.Open(t.Context(), s.Primary, s.Auth,
			time.Date(2027, 3, 10, hour, 30, 0, 0, time.UTC)); err != nil {
			t.Fatal(err)
		}
		var stock string
		if err := s.Primary.QueryRow(t.Context(),
			`SELECT string_agg(concat_ws(' ', sku, lot, quantity), ', ' ORDER BY id) FROM batches`).Scan(
			&stock); err != nil {
			t.Fatal(err)
		}
		stocks = append(stocks, stock)
	}
	if stocks[0] != stocks[1] {
		t.Errorf("after midnight: %s\nbefore midnight: %s", stocks[0], stocks[1])
	}
}
