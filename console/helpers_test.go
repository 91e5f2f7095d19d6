package console_test

import (
	"crypto/rand"
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/auth"
	"github.com/fefo/fefo/server"
	"github.com/fefo/fefo/server/demo"
	"github.com/fefo/fefo/test/pgtest"
	"github.com/fefo/fefo/test/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m, stopSharedChromium) }

const password = servertest.AdminPassword

// shop is a server under test.
type shop struct {
	*servertest.Server
	t testing.TB
}

func emptyShop(t testing.TB) shop { return shop{servertest.Start(t, server.Config{}), t} }

func demoShop(t testing.TB) shop {
	s := emptyShop(t)
	if _, err := demo.Open(t.Context(), s.Primary, s.Auth, time.Now()); err != nil {
		t.Fatal(err)
	}
	return s
}

const milkGTIN = "09521234000013"

// milkShop has two warehouses. W1 has 10 of lot A and 10 of the later lot B.
func milkShop(t testing.TB) shop {
	s := emptyShop(t)
	for _, code := range []string{"W1", "W2"} {
		s.Admin.Must(t, "PUT /v1/warehouses/"+code, `{"name": "Shop `+code+`", "time_zone": "UTC"}`)
	}
	s.Admin.Must(t, "PUT /v1/products/MILK", `{"name": "Whole milk", "gtins": ["`+milkGTIN+`"]}`)
	s.Admin.Must(t, "POST /v1/receipts", `{"warehouse": "W1", "lines": [
		{"sku": "MILK", "lot": "A", "quantity": "10", "expires_on": "`+inDays(10)+`", "location": "A-2"},
		{"sku": "MILK", "lot": "B", "quantity": "10", "expires_on": "`+inDays(20)+`", "location": "A-10"}]}`)
	return s
}

func inDays(days int) string { return time.Now().UTC().AddDate(0, 0, days).Format(time.DateOnly) }

// hold returns the id of a new open order for milk.
func (s shop) hold(quantity string) string {
	return s.Admin.Must(s.t, "POST /v1/allocations",
		`{"warehouse": "W1", "mode": "hold", "order_ref": "WEB-1", "lines": [{"sku": "MILK", "quantity": "`+quantity+
			`"}]}`).Get("id")
}

// sell makes a sale of milk in W1.
func (s shop) sell(quantity string) {
	s.Admin.Must(s.t, "POST /v1/allocations",
		`{"warehouse": "W1", "lines": [{"sku": "MILK", "quantity": "`+quantity+`"}]}`)
}

// value is the one value that the statement selects, as text.
func (s shop) value(sql string) (text string) {
	s.t.Helper()
	if err := s.Primary.QueryRow(s.t.Context(), "SELECT coalesce(("+sql+")::text, '')").Scan(&text); err != nil {
		s.t.Fatalf("%s: %v", sql, err)
	}
	return text
}

func (s shop) expect(sql, want string) {
	s.t.Helper()
	if got := s.value(sql); got != want {
		s.t.Errorf("%s is %q, want %q", sql, got, want)
	}
}

// id is that of the first row.
func (s shop) id(from string) string {
	return s.value("SELECT warehouse_id || '-' || id FROM " + from + " ORDER BY id LIMIT 1")
}

// hire makes an account that is named after its role.
func (s shop) hire(role access.Role) string {
	request := auth.AccountRequest{Name: string(role), Password: password, Grant: auth.Grant{Role: role}}
	if _, err := s.Auth.CreateAccount(s.t.Context(), access.System, request); err != nil {
		s.t.Fatal(err)
	}
	return request.Name
}

// client uses the console over plain HTTP, as a browser without scripts would.
type client struct {
	shop
	http *http.Client
}

func (s shop) stranger() client {
	jar, _ := cookiejar.New(nil)
	c := client{s, &http.Client{Jar: jar, Transport: &http.Transport{}}}
	s.t.Cleanup(c.http.CloseIdleConnections)
	return c
}

func (s shop) as(name string) client {
	c := s.stranger()
	c.post("/sign-in", "do=sign-in&name="+name+"&password="+password).has(http.StatusOK, "Account of "+name)
	return c
}

// answer is the page at the end of any redirects.
type answer struct {
	t          testing.TB
	status     int
	header     http.Header
	path, body string
}

func (c client) get(path string) answer { return c.send(http.MethodGet, path, "") }

// post adds a new key, unless the form has one.
func (c client) post(path, form string) answer {
	values, err := url.ParseQuery(form)
	if err != nil {
		c.t.Fatal(err)
	}
	if !values.Has("key") {
		values.Set("key", rand.Text())
	}
	return c.send(http.MethodPost, path, values.Encode())
}

func (c client) send(method, path, body string) answer {
	c.t.Helper()
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.URL+path, strings.NewReader(body))
	if err != nil {
		c.t.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := c.http.Do(request)
	if err != nil {
		c.t.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		c.t.Fatal(err)
	}
	return answer{c.t, response.StatusCode, response.Header, response.Request.URL.RequestURI(), string(text)}
}

func (a answer) has(status int, texts ...string) answer {
	a.t.Helper()
	_, shown, _ := strings.Cut(a.body, "<main")
	if a.status != status {
		a.t.Fatalf("%s: status %d, want %d\n%.1200s", a.path, a.status, status, shown)
	}
	for _, text := range texts {
		if !strings.Contains(html.UnescapeString(a.body), text) {
			a.t.Errorf("%s lacks %q\n%.1200s", a.path, text, shown)
		}
	}
	return a
}

func (a answer) lacks(texts ...string) {
	a.t.Helper()
	for _, text := range texts {
		if strings.Contains(a.body, text) {
			a.t.Errorf("%s shows %q", a.path, text)
		}
	}
}

// subjects are what the screens with an id or a query are about.
type subjects struct{ sku, lot, batch, hold, sale, transfer, recall, wave, stocktake string }

type screen struct{ name, path string }

func (s subjects) screens() []screen {
	return []screen{
		{"overview", "/overview"}, {"books", "/books"}, {"discrepancies", "/discrepancies"},
		{"stock", "/stock"}, {"stock-search", "/stock?q=" + s.lot[:3]}, {"expiring", "/stock/expiring"},
		{"expired", "/stock/expired"}, {"history", "/stock/history"}, {"frozen", "/stock/batches?state=to_inspect"},
		{"product", "/product?sku=" + s.sku}, {"product-edit", "/product/edit?sku=" + s.sku},
		{"batch", "/batches/" + s.batch},
		{"value", "/reports/value"}, {"value-by-product", "/reports/value?by=sku"}, {"waste", "/reports/waste"},
		{"receive", "/receive"}, {"import", "/import"}, {"import-catalogue", "/import/catalogue"},
		{"clearing", "/clearing"}, {"clearing-recall", "/clearing?recall=" + s.recall},
		{"clearing-list", "/clearing/list"}, {"repacks", "/repacks"}, {"put-away", "/put-away?warehouse=GROCER"},
		{"locations", "/locations?warehouse=GROCER"}, {"location", "/location?warehouse=GROCER&name=dock"},
		{"stocktakes", "/stocktakes"}, {"stocktake", "/stocktakes/" + s.stocktake},
		{"stocktake-count", "/stocktakes/" + s.stocktake + "/count"},
		{"at-risk", "/reports/at-risk"}, {"rebalancing", "/reports/rebalancing"}, {"markdowns", "/reports/markdowns"},
		{"transfers", "/transfers"}, {"transfer-new", "/transfers/new"}, {"transfer", "/transfers/" + s.transfer},
		{"recalls", "/recalls?q=" + s.lot[:3]}, {"recall-lots", "/recalls/new?sku=" + s.sku}, {
			"recall-preview", "/recalls/new?sku=" + s.sku + "&lots=" + s.lot,
		},
		{"recall-notice", "/recalls/notice"}, {"recall", "/recalls/" + s.recall}, {
			"recall-report", "/recalls/" + s.recall + "/report",
		},
		{"queue", "/picking"}, {"pick", "/picking/" + s.hold}, {"pick-print", "/picking/" + s.hold + "/print"},
		{"wave", "/waves/" + s.wave}, {"wave-print", "/waves/" + s.wave + "/print"},
		{"amend", "/orders/" + s.hold + "/amend?sku=" + s.sku + "&with=PARA-500"},
		{"orders", "/orders"}, {"orders-held", "/orders?status=held"}, {"orders-lapsed", "/orders?status=expired"},
		{"order-held", "/orders/" + s.hold}, {"order-sold", "/orders/" + s.sale},
		{"till", "/till?sold=" + s.sale}, {"setup", "/setup"}, {"warehouses", "/admin/warehouses"},
		{"people", "/admin/people"}, {"tokens", "/admin/tokens"},
		{"trace", "/trace?sku=" + s.sku + "&lot=" + s.lot}, {"drills", "/drills"}, {"deliveries", "/deliveries"},
		{"customers", "/customers"},
		{"account", "/account"}, {"sign-in", "/sign-in"},
	}
}

func (s shop) demoSubjects() subjects {
	return subjects{
		sku: demo.RecallSKU, lot: demo.RecallLot,
		batch: s.id("batches WHERE lot = '" + demo.RecallLot + "' AND locked_quantity > 0"),
		hold:  s.id("allocations WHERE order_ref = 'CARE-881'"), transfer: s.id("transfers"),
		stocktake: s.id("stocktakes"),
		recall:    s.value("SELECT '0-' || min(id) FROM recalls"),
		wave:      s.Admin.Must(s.t, "POST /v1/waves", `{"warehouse": "GROCER", "max_orders": 2}`).Get("id"),
		sale: s.Admin.Must(s.t, "POST /v1/allocations", `{"warehouse": "GROCER", "order_ref": "T-1", "lines": `+
			`[{"sku": "MILK-1L", "quantity": "2"}, {"sku": "PESTO-150", "quantity": "2"}]}`).Get("id"),
	}
}
