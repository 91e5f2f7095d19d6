package client_test

import (
	"cmp"
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/client"
	"github.com/fefo/fefo/server"
	"github.com/fefo/fefo/test/pgtest"
	"github.com/fefo/fefo/test/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

var first = client.Action{OrderRef: "2031-01-05/17 收据", Number: 1}

// shop has 10 MILK: 5 of lot A at 1, and 5 of the later lot B at 2.
type shop struct {
	t           *testing.T
	admin       servertest.Client
	databaseURL string
	config      client.Config
}

func openShop(t *testing.T) shop {
	t.Parallel()
	started := servertest.Start(t, server.Config{})
	admin := started.Admin
	admin.Must(t, "PUT /v1/warehouses/W1", `{"name": "Shop", "time_zone": "UTC"}`)
	admin.Must(t, "PUT /v1/products/MILK", `{"name": "Milk", "gtins": ["09506000134352"]}`)
	admin.Must(t, "POST /v1/receipts", `{"warehouse": "W1", "lines": [
		{"sku": "MILK", "quantity": 5, "lot": "A", "expires_on": "2998-01-01", "unit_cost": 1},
		{"sku": "MILK", "quantity": 5, "lot": "B", "no_expiry": true, "unit_cost": 2}]}`)
	token := admin.Must(t, "POST /v1/tokens", `{"name": "till", "role": "pos", "warehouses": ["W1"]}`).Get("token")
	return shop{
		t, admin, started.DatabaseURL, client.Config{
			Server: admin.URL, Token: token, Warehouse: "W1", TillID: "T7", Transport: admin.HTTP.Transport,
		},
	}
}

// till returns a client that remembers nothing, as after a reboot.
func (s shop) till() *client.Client {
	till, err := client.New(s.config)
	if err != nil {
		s.t.Fatal(err)
	}
	return till
}

// delivery takes a request to the server.
type delivery func() (*http.Response, error)

// network stands between a till and the server.
type network func(*http.Request, delivery) (*http.Response, error)

type transport struct {
	network
	next http.RoundTripper
}

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) {
	return t.network(r, func() (*http.Response, error) { return t.next.RoundTrip(r) })
}

func (s shop) behind(n network) shop {
	s.config.Transport = transport{n, s.config.Transport}
	return s
}

var errCut = errors.New("the cable is cut")

func loseReply(deliver delivery) (*http.Response, error) {
	if response, err := deliver(); err == nil {
		response.Body.Close()
	}
	return nil, errCut
}

func milk(quantity int64) client.Order {
	return client.Order{Lines: []client.Line{client.Item("MILK", allocation.Int(quantity))}}
}

// want checks an order, written as "confirmed: 5 A 2 B".
func (s shop) want(want string) func(*allocation.Allocation, error) *allocation.Allocation {
	return func(order *allocation.Allocation, err error) *allocation.Allocation {
		s.t.Helper()
		if err != nil {
			s.t.Fatal(err)
		}
		words := []string{string(order.Status) + ":"}
		for _, pick := range order.Picks() {
			words = append(words, pick.Quantity.String(), pick.Lot)
		}
		if got := strings.Join(words, " "); got != want {
			s.t.Errorf("got %q, want %q", got, want)
		}
		return order
	}
}

func (s shop) wantError(want error) func(any, error) client.Error {
	return func(_ any, err error) client.Error {
		s.t.Helper()
		if !errors.Is(err, want) {
			s.t.Fatalf("got %v, want %v", err, want)
		}
		refusal, _ := errors.AsType[*client.Error](err)
		return *cmp.Or(refusal, &client.Error{})
	}
}

func (s shop) wantAvailable(want string) {
	s.t.Helper()
	if got := s.admin.Must(s.t, "GET /v1/stock", "").Get("items.0.available"); got != want {
		s.t.Errorf("%s are available, want %s", got, want)
	}
}
