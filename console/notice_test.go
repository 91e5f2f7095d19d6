package console_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
)

const deliNotice = `URGENT RECALL NOTICE ref. FSA-2057-01
Classic Hummus 200g, Lot # H2417 and H2500
Falafel Mix - all lots
Greek Yogurt, best before 10 March 2057
Baba ganoush - all lots
Lot H2418 is not affected.
Call 0800 123456.`

const recalledLots = "SELECT string_agg(lot, ' ' ORDER BY lot) FROM batches WHERE status = 'recalled'"

func deliShop(t *testing.T) shop {
	s := milkShop(t)
	for sku, name := range map[string]string{
		"HUM": "Classic hummus", "FAL": "Falafel mix", "YOG": "Greek yogurt", "RW": "Red wine", "TAH": "Tahini sauce",
	} {
		s.Admin.Must(t, "PUT /v1/products/"+sku, `{"name": "`+name+`"}`)
	}
	s.Admin.Must(t, "POST /v1/receipts", `{"warehouse": "W1", "lines": [
		{"sku": "HUM", "lot": "H2417", "quantity": 4}, {"sku": "HUM", "lot": "H2418", "quantity": 4},
		{"sku": "HUM", "lot": "H2419", "quantity": 4}, {"sku": "FAL", "lot": "F1", "quantity": 4},
		{"sku": "YOG", "lot": "Y1", "expires_on": "2057-03-10", "quantity": 4},
		{"sku": "YOG", "lot": "Y2", "expires_on": "2057-03-11", "quantity": 4},
		{"sku": "RW", "lot": "2057", "quantity": 4}]}`)
	return s
}

// readNotice returns the page, and its form as it starts, ready to be booked.
func (c client) readNotice(text string) (answer, url.Values) {
	page := c.post("/recalls/notice", "do=notice&text="+url.QueryEscape(text)).has(ok)
	form := page.fields()
	_, codes, _ := strings.Cut(page.body, `name="codes">`)
	codes, _, _ = strings.Cut(codes, "</textarea>")
	with(form, "text", text, "codes", codes, "reason", "Salmonella", "book", "recalls")
	return page, form
}

func TestANoticeStartsWithWhatItMeansTickedAndRecallsWhatIsLeftTicked(t *testing.T) {
	t.Parallel()
	s := deliShop(t)
	b := openBrowser(t, s.URL)
	b.signIn("admin")
	b.open("/recalls/notice")
	b.fill("[name=text]", deliNotice)
	b.click(".notice .primary")
	b.see("says “Falafel Mix - all lots”", "says “Greek Yogurt, best before")
	b.see("also says “Baba ganoush", "0800 123456. Add")
	b.lookAtBothWidths("recall-notice-deli", desktop)
	b.click("[name='lots of HUM'][value=H2418]")
	b.fill("[name=reason]", "Salmonella")
	b.click("[name=book]")
	b.see("Started 3 recalls", "Notice FSA-2057-01")
	s.expect(recalledLots, "F1 H2417 Y1")
	s.expect("SELECT document->'lots' FROM recalls WHERE sku = 'HUM'", `["H2417", "H2500"]`)
}

func TestWhateverIsTickedUnderAProductIsRecalled(t *testing.T) {
	t.Parallel()
	s := deliShop(t)
	c := s.as("admin")
	_, form := c.readNotice("Greek yogurt, falafel mix, red wine and tahini sauce, lot T900")
	form.Set("reference", "R1")
	c.post("/recalls/notice", form.Encode()).has(http.StatusUnprocessableEntity, "Nothing is ticked")
	c.post("/recalls/notice", with(form, "lots of YOG", "Y2", "every_lot", "FAL", "by_codes", "TAH")).
		has(ok, "Started 3 recalls", "since nothing was ticked: Red wine")
	s.expect(recalledLots, "F1 Y2")
	s.expect("SELECT document->'lots' FROM recalls WHERE sku = 'TAH'", `["T900"]`)
}

func TestAnUntickedLotDoesNotComeBackAsACode(t *testing.T) {
	t.Parallel()
	s := deliShop(t)
	c := s.as("admin")
	_, form := c.readNotice("Chickpea dip, lots H2417 and H2500. H2418 is fine.")
	c.post("/recalls/notice", with(form, "lots of HUM", "H2417", "reference", "R1")).has(ok, "Started 1 recall")
	s.expect("SELECT document->'lots' FROM recalls", `["H2417", "H2500"]`)
}

func TestAnUnclearDateIsAskedForBeforeAnythingIsBlocked(t *testing.T) {
	t.Parallel()
	s := deliShop(t)
	c := s.as("admin")
	_, form := c.readNotice("Ref: R1\nGreek yogurt\nBest before: 11/03/2057")
	c.post("/recalls/notice", form.Encode()).has(http.StatusUnprocessableEntity, "last expiry date to recall of Greek")
	c.post("/recalls/notice", with(form, "first expiry of YOG", "2057-03-11", "last expiry of YOG", "2057-03-11")).
		has(ok)
	s.expect(recalledLots, "Y2")
}

func TestTheSameNoticeAgainStartsOnlyWhatIsNew(t *testing.T) {
	t.Parallel()
	s := deliShop(t)
	c := s.as("admin")
	c.post("/recalls/new?sku=FAL",
		"do=block&reason=Glass&sku=FAL&all_lots=true&warehouses=W2&reference=FSA-2057-01").has(ok)
	_, first := c.readNotice(deliNotice)
	c.post("/recalls/notice", first.Encode()).has(ok, "Started 3 recalls")

	page, again := c.readNotice(deliNotice)
	page.has(ok, "Already recalled under FSA-2057-01")
	c.post("/recalls/notice", again.Encode()).
		has(ok, "not started again: Falafel mix, Classic hummus, Greek yogurt").lacks("Started 0")
	s.expect("SELECT count(*) FROM recalls", "4")

	again.Add("lots of HUM", "H2419")
	c.post("/recalls/notice", again.Encode()).has(ok, "Started 1 recall.")
	c.post("/recalls/notice", with(again, "reference", "Another")).has(ok, "Started 3 recalls")
}
