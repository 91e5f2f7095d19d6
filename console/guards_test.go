package console_test

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/fefo/fefo/console"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/server"
	"github.com/fefo/fefo/test/pgtest"
	"github.com/fefo/fefo/test/servertest"
)

func TestAStrangerGetsThePasswordFormAndThenThePageTheyAskedFor(t *testing.T) {
	t.Parallel()
	c := milkShop(t).stranger()
	front := c.get("/").has(ok, `type="password"`)
	if policy := front.header.Get("Content-Security-Policy"); !strings.Contains(policy, "default-src 'none'") ||
		strings.Contains(policy, "unsafe") {
		t.Errorf("the content policy is %q", policy)
	}
	for _, path := range []string{"/stock?q=milk", "/export/batches?format=csv"} {
		c.get(path).has(ok, `type="password"`, `value="`+path+`"`).lacks("MILK")
	}
	c.post("/sign-in", "do=sign-in&name=admin&password=not-the-one").has(http.StatusUnauthorized,
		"the password is wrong").lacks("not-the-one")
	for then, want := range map[string]string{
		"/stock?q=milk": "/stock?q=milk", "//localhost:1": "/overview", `/\localhost:1`: "/overview",
		"/\t/localhost:1": "/overview",
	} {
		if got := c.post("/sign-in",
			"do=sign-in&name=admin&password="+password+"&then="+url.QueryEscape(then)).path; got != want {
			t.Errorf("signing in for %q leads to %q, want %q", then, got, want)
		}
	}
	c.post("/account", "do=sign-out").has(ok, "You are signed out")
	c.get("/overview").has(ok, `type="password"`)
}

func TestAFormSentTwiceActsOnce(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	c := s.as("admin")
	secrets := map[string]bool{}
	for range 2 {
		c.post("/till", "do=draft&key=a&book=sell&warehouse=W1&lines.0.sku=MILK&lines.0.quantity=3").has(ok,
			"3 × Whole milk")
		c.post("/admin/people", "do=add&key=b&name=sam&roles=picker&password="+password).has(ok, "sam can sign in")
		made := c.post("/admin/tokens", "do=token&key=c&name=till-1&roles=pos").has(ok, "shown only this once")
		secrets[regexp.MustCompile(`fefo_\w+`).FindString(made.body)] = true
	}
	s.expect("SELECT sum(quantity) FROM batches", "17")
	s.expect("SELECT count(*) FROM tokens", "1")
	for secret := range secrets {
		s.Admin.As(secret).Must(t, "GET /v1/stock", "")
	}
}

func TestAChangedPasswordARevokedTokenAndARemovedPersonStopWorking(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	admin, viewer := s.as("admin"), s.as(s.hire(access.Viewer))
	token := s.Admin.Must(t, "POST /v1/tokens", `{"name": "till-1", "role": "pos"}`)
	admin.post("/admin/tokens", "do=revoke&for="+token.Get("id")).has(ok, "revoked")
	if got := s.Admin.As(token.Get("token")).Do(t, "GET /v1/stock", "").Status; got != http.StatusUnauthorized {
		t.Errorf("a revoked token gets %d", got)
	}
	admin.post("/admin/people", "do=remove&for=viewer").has(ok, "removed")
	viewer.get("/stock").has(ok, `type="password"`)
	admin.post("/account", "do=password&new_password=another-one&password="+password).has(ok,
		"Sign in with the new one")
	admin.post("/sign-in", "do=sign-in&name=admin&password="+password).has(http.StatusUnauthorized)
}

func TestAPersonLimitedToOneWarehouseSeesNoOther(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	order := s.hold("1")
	s.as("admin").post("/admin/people", "do=add&name=local&roles=admin&warehouses=W2&password="+password).has(ok)
	c := s.as("local")
	for _, path := range []string{
		"/batches/" + s.id("batches"), "/orders/" + order, "/picking/" + order,
		"/export/ledger?batch=" + s.id("batches"), "/admin/tokens",
	} {
		c.get(path).has(http.StatusForbidden)
	}
	c.post("/account", "do=scope&warehouse=W1")
	for _, path := range []string{
		"/overview", "/product?sku=MILK", "/stock/expiring", "/orders", "/picking", "/export/batches?format=csv",
	} {
		c.get(path).has(ok).lacks("A-2", "WEB-1", "Shop W1")
	}
}

func TestBadAddressesAndFormsGetAClearRefusal(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	c := s.as("admin")
	for _, path := range []string{
		"/nowhere", "/batches/x", "/orders/1-1", "/recalls/9-9", "/product?sku=NONE", "/export/none",
	} {
		c.get(path).has(http.StatusNotFound, "Not found")
	}
	for _, path := range []string{
		"/stock?cursor=x", "/stock?q=%00", "/stock?q=%ff", "/orders?status=x", "/stock/expiring?days=x",
		"/recalls/new?sku=MILK&expires_from=x",
	} {
		c.get(path).has(http.StatusUnprocessableEntity, `role="alert"`)
	}
	c.post("/till", "do=none").has(http.StatusBadRequest)
	c.post("/till", "do=draft&book=sell&warehouse=W1&lines.99999999.sku=MILK").has(http.StatusUnprocessableEntity)
	c.post("/till", "do=draft&find="+strings.Repeat("x", console.MaxFormBytes)).has(http.StatusRequestEntityTooLarge)
}

func TestADifferenceInTheBooksIsABannerUntilItIsCorrected(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	c := s.as("admin")
	if _, err := s.Primary.Exec(t.Context(), "UPDATE batches SET quantity = 9 WHERE lot = 'A'"); err != nil {
		t.Fatal(err)
	}
	s.hold("1")
	for deadline := time.Now().Add(patience); len(s.Audit.Latest(access.System).Problems) == 0 &&
		time.Now().Before(deadline); {
		time.Sleep(50 * time.Millisecond)
	}
	c.get("/stock").has(ok, "The books disagree")
	c.get("/books").has(ok, "Whole milk", `<span class="lot">A</span>`, "Shop W1, A-2")
	c.post("/books", "do=correct&trust=ledger&reason=Edited+by+hand&for="+s.id("batches")).has(ok,
		"The correction is booked")
	s.expect("SELECT quantity FROM batches WHERE lot = 'A'", "10")
}

func TestAPageShowsTheWriteBeforeItThoughTheReplicaLags(t *testing.T) {
	t.Parallel()
	primary := pgtest.Cluster(t)
	if err := server.Migrate(t.Context(), primary.URL()); err != nil {
		t.Fatal(err)
	}
	standby := primary.Standby(t, "slow", "recovery_min_apply_delay=1h")
	s := shop{
		servertest.Start(t, server.Config{
			DatabaseURL: primary.URL(), ReplicaURLs: []string{standby.URL()}, MaxReplicaLag: time.Hour,
		}), t,
	}
	writer, other := s.as("admin"), s.as("admin")
	writer.post("/admin/warehouses", "do=add&code=W1&name=New+shop&time_zone=UTC").has(ok, "W1 · UTC")
	// The primary serves until the replica has answered a probe. Only the replica can lack the warehouse.
	stale := other.get("/admin/warehouses")
	for deadline := time.Now().Add(patience); strings.Contains(stale.body, "W1 · UTC") && time.Now().Before(deadline); {
		time.Sleep(50 * time.Millisecond)
		stale = other.get("/admin/warehouses")
	}
	stale.has(ok).lacks("W1 · UTC")
	writer.get("/admin/warehouses").has(ok, "W1 · UTC")
}
