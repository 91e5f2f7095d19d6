package console_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/fefo/fefo/internal/access"
)

func TestAPastedNoticeStartsItsRecallsWithOnePress(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	s.Admin.Must(t, "PUT /v1/products/HAM", `{"name": "Smoked ham"}`)
	s.Admin.Must(t, "POST /v1/receipts", `{"warehouse": "W2", "lines": [{"sku": "MILK", "lot": "K-100", `+
		`"expires_on": "2060-01-01", "quantity": 7},
		{"sku": "HAM", "lot": "H2201", "quantity": 4}, {"sku": "HAM", "lot": "H2299", "quantity": 5}]}`)
	s.Admin.Must(t, "POST /v1/allocations",
		`{"warehouse": "W2", "customer_ref": "card 9", "lines": [{"sku": "HAM", "lot": "H2201", "quantity": 1}]}`)
	b := openBrowser(t, s.URL)
	b.signIn("admin")
	b.open("/recalls/notice")
	b.fill("[name=text]", "Dairy Co recalls milk lots K100 and K200, and smoked ham H2201.")
	b.click(".notice .primary")
	b.see("Named in the notice", "K-100", "H2299")
	b.lookAtBothWidths("recall-notice-read", 1280)
	s.expect("SELECT count(*) FROM recalls", "0")
	b.click("[name='lots of MILK'][value=B]")
	b.fill("[name=reference]", "DC-17")
	b.fill("[name=reason]", "Listeria")
	b.click("[name=book]")
	b.see("Started 2 recalls", "Notice DC-17", "card 9")
	b.lookAtBothWidths("recall-notice-report", phone)
	b.until(`/Sold · H2201/.test(document.querySelector(".trace").innerText)`)
	s.expect("SELECT string_agg(lot, ' ' ORDER BY lot) FROM batches WHERE status = 'recalled'", "B H2201 K-100")
	if late := s.Admin.Must(t, "POST /v1/receipts",
		`{"warehouse": "W1", "lines": [{"sku": "MILK", "lot": "K200", "expires_on": "2060-01-01",
		"quantity": 1}]}`); late.Get("batches.0.status") != "recalled" {
		t.Errorf("a lot of the notice arrived later, and sells: %s", late.Body)
	}
	s.as("admin").get("/export/notice-trace?format=csv&reference=DC-17").has(ok, "card 9", "HAM,Smoked ham")
}

func TestARecallsPagesSayWhatIsNotBlocked(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	s.Admin.Must(t, "POST /v1/receipts",
		`{"warehouse": "W2", "lines": [{"sku": "MILK", "lot": "A", "expires_on": "2060-01-01", "quantity": 7}]}`)
	c := s.as("admin")
	recall := c.post("/recalls/new?sku=MILK&lots=A", "do=block&reason=Glass&sku=MILK&lots=A%0D%0AZ9&warehouses=W1").
		has(ok, "Blocked: 10 in 1 batch", "only in W1", "Not blocked in Shop W2, where 7 still sell",
			"No stock matches lot Z9").path
	c.get(recall).has(ok, "Not blocked in Shop W2", "No stock matches lot Z9")
	c.get("/recalls?q=A").has(ok, "Partly recalled: 7 not blocked", "only in W1")
	c.get("/overview").has(ok, "only in W1")
	c.post("/recalls/new?sku=MILK", "do=block&reason=Glass&sku=MILK&lots=Z9").has(ok, "It blocked no stock on hand",
		"overlaps this one")
}

func TestQualityChecksAShelfBooksStraysAndClearsASuspect(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	recall := "/recalls/" + s.Admin.Must(t, "POST /v1/recalls",
		`{"sku": "MILK", "lots": ["A"], "reason": "Glass"}`).Get("id")
	batch, quality := s.id("batches"), s.as(s.hire(access.Quality))
	quality.post(recall, "do=check&for=W1&warehouse=W1&reason=Looked").has(http.StatusConflict,
		"10 recalled units are still on the shelf")
	quality.post(recall,
		"do=check&for=W1&warehouse=W1&reason=Looked&set_aside=true&strays.0.lot=a&strays.0.quantity=2").has(ok,
		"No shelf awaits", "set aside")
	s.expect("SELECT frozen_quantity FROM batches WHERE lot = 'A'", "12")
	s.as("admin").post("/batches/"+batch, "do=correct&kind=correct&lot=C&was_lot=A&no_expiry=true&reason=Typo").has(ok,
		"only quality can clear it", "Suspected")
	quality.get(recall).has(ok, "Blocked on suspicion", "It had a recalled label", "Corrected · Shop W1")
	quality.post(recall, "do=clear&reason=Confirmed&batch_id="+batch).has(ok, "Cleared · Shop W1",
		"12 freed").lacks("Blocked on suspicion")
}

func TestARecallIsFoundByALookalikeOrByTheScanOfANewLot(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	s.Admin.Must(t, "POST /v1/receipts",
		`{"warehouse": "W2", "lines": [{"sku": "MILK", "lot": "M100", "expires_on": "2060-01-01", "quantity": 7}]}`)
	c := s.as("admin")
	for text, lot := range map[string]string{
		"m-100": "M100", "Lot # M100": "M100", "(01)" + milkGTIN + "(10)Z9": "Z9",
	} {
		c.get("/recalls?q="+url.QueryEscape(text)).has(ok, `/recalls/new?sku=MILK&lots=`+lot+`"`)
	}
}

func TestARecallPromisesToBlockDeliveriesOnlyWhereItDoes(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	const promise = "blocked at the door"
	recall := "/recalls/" + s.Admin.Must(t, "POST /v1/recalls",
		`{"sku": "MILK", "lots": ["A"], "warehouses": ["W1"], "reason": "Glass"}`).Get("id")
	sent := s.Admin.Must(t, "POST /v1/transfers",
		`{"from": "W1", "to": "W2",
		"lines": [{"batch_id": "`+s.id("batches")+`", "bucket": "recalled", "quantity": 4}]}`)
	s.Admin.Must(t, "POST /v1/transfers/"+sent.Get("id")+"/receive", `{}`)
	name := s.hire(access.Warehouse)
	s.Admin.Must(t, "PUT /v1/accounts/"+name, `{"warehouses": ["W2"]}`)
	s.as(name).get(recall).has(ok, "sent from another warehouse", "would not be blocked").
		lacks(promise, "None has been received")

	c := s.as("admin")
	c.get("/recalls/new?sku=MILK&lots=Z9&warehouses=W1").has(ok, "blocked only in W1")
	unstocked := c.post("/recalls/new?sku=MILK", "do=block&reason=Glass&sku=MILK&lots=Z9").has(ok, promise).path
	c.post(unstocked, "do=lift&reason=Safe").has(ok, "None has been received").lacks(promise)
}
