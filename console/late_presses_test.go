package console_test

import (
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"
)

func TestALatePressBooksNothingButLearnsWhatBecameOfTheFirst(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	c := s.as("admin")
	for path, menus := range map[string]string{
		"/till":          "warehouse=W1",
		"/transfers/new": "from=W1&to=W2",
		"/receive":       "warehouse=W1",
	} {
		pressOn := func(page answer) string { return with(page.fields(), "book", "sell") + "&" + menus }
		press := pressOn(c.post(path, "do=draft&lines.0.sku=MILK&lines.0.quantity=1&lines.0.lot=A"+
			"&lines.0.expires_on="+inDays(10)))
		entries := s.value("SELECT count(*) FROM ledger")
		again := pressOn(c.post(path, press+"&late=true").has(http.StatusConflict, "this list is not booked"))
		c.post(path, press).has(http.StatusConflict, "this list is not booked") // a copy that was still on its way
		s.expect("SELECT count(*) FROM ledger", entries)

		c.post(path, again).has(ok).lacks("booked already")
		entries = s.value("SELECT count(*) FROM ledger")
		c.post(path, again+"&late=true").has(ok, "booked already")
		s.expect("SELECT count(*) FROM ledger", entries)
	}
}

func TestAPressThatNeverArrivedIsNotBookedOnALaterVisitOrAfterALongWait(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	b := openBrowser(t, s.URL)
	b.beginBasket("A")
	pressUnheard := func() {
		b.until(`(window.realFetch = fetch, window.fetch = () => Promise.reject(new TypeError()), true)`)
		b.click("[value=sell]")
		b.see("No connection")
	}
	pressUnheard()
	b.do(chromedp.Reload())
	b.see("this list is not booked")

	pressUnheard()
	b.until(`(Date.now = () => new Date().getTime() + 3600000, window.fetch = realFetch, true)`)
	b.lists("1 MILK A")
	s.expect("SELECT count(*) FROM allocations", "0")
	b.click("[value=sell]")
	b.see("1 from A")
}

func TestASignInThatEndsBehindALostAnswerDoesNotDenyTheSale(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	network := s.behindWiFi()
	b := openBrowser(t, network.URL)
	b.beginBasket("A")
	network.setDown(true)
	b.click("[value=sell]")
	b.see("No connection")
	if _, err := s.Primary.Exec(t.Context(), "UPDATE sessions SET expires_at = now()"); err != nil {
		t.Fatal(err)
	}
	network.setDown(false)
	b.see("may have been booked")
	b.fill("[name=name]", "admin")
	b.fill("[name=password]", password+"\r")
	b.see("booked already", "1 from A")
	b.lists("")
	s.expect("SELECT count(*) FROM allocations", "1")
}

func TestAScanBehindAPressHidesNoWarningAndIsNotLost(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	s.Admin.Must(t, "POST /v1/recalls", `{"sku": "MILK", "lots": ["B"], "reason": "Glass"}`)
	network := s.behindWiFi()
	b := openBrowser(t, network.URL)
	pressAndScan := func(button string) {
		network.stallDuring(func() {
			b.click(button)
			b.scanAtOnce(milkGTIN)
		})
	}
	b.beginBasket("A")
	b.fill(`[name="lines.0.quantity"]`, "99")
	pressAndScan("[value=sell]")
	b.lists("99 MILK A, 1 MILK")
	b.until(`document.querySelector("#answers .bad")?.textContent.includes("99")`)

	b.fill(`[name="lines.0.quantity"]`, "1")
	pressAndScan("[value=sell]")
	b.lists("1 MILK")
	b.see("Check each pack of Whole milk")

	b.open("/transfers/new")
	b.choose("[name=from]", "W1")
	b.choose("[name=to]", "W2")
	b.scan(milkOf("A"))
	pressAndScan("[name=book]")
	b.see("on its way")
	b.open("/transfers/new")
	b.lists("1 MILK")
}
