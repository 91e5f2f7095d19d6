package console_test

import (
	"net/http"
	"regexp"
	"testing"

	"github.com/fefo/fefo/internal/access"
)

var previewFields = regexp.MustCompile(`name="(key|expected_digest)" value="(\w+)"`)

// confirming returns the form as the Confirm button under a preview sends it.
func confirming(form string, preview answer) string {
	for _, field := range previewFields.FindAllStringSubmatch(preview.body, -1) {
		form += "&" + field[1] + "=" + field[2]
	}
	return form + "&book=true"
}

func (s shop) receiveMilkAt(location, lot string) {
	s.Admin.Must(s.t, "POST /v1/receipts", `{"warehouse": "W1", "lines": [{"sku": "MILK", "quantity": 3, "lot": "`+lot+
		`", "expires_on": "`+inDays(30)+`", "location": "`+location+`"}]}`)
}

func TestAClearingBooksOnlyWhatItsPreviewShowedAndOnlyOnce(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	clerk := s.as(s.hire(access.Warehouse))
	const (
		page = "/clearing?warehouse=W1&location=a-2"
		form = "do=clearing&warehouse=W1&location=a-2&kind=return_to_supplier&reason_code=overstock&reason=Too+many"
	)
	clerk.get(page).has(ok, `value="a-2"`)
	clerk.post(page, form+"&book=true").has(ok, "Nothing is booked yet")
	preview := clerk.post(page, form).has(ok, "Confirm 1 batch")
	s.receiveMilkAt("A-2", "LATE")
	preview = clerk.post(page, confirming(form, preview)).has(http.StatusConflict, "nothing was booked", "LATE")
	s.expect("SELECT count(*) FROM clearings", "0")

	note := clerk.post(page, confirming(form, preview)).has(ok, "Supplier return note", "Too much stock", "LATE").path
	s.receiveMilkAt("A-2", "LATER")
	clerk.post(page, confirming(form, preview)).has(ok, "Supplier return note").lacks("LATER")
	clerk.post(page, confirming(form+"&key=another", preview)).has(http.StatusConflict, "nothing was booked")
	s.expect("SELECT count(*) FROM clearings", "1")
	clerk.get("/clearing").has(ok, note)
	s.as(s.hire(access.Viewer)).get("/stock/history").has(ok, note, "Too much stock")
}

func TestQualityFreezesAndReturnsBlockedUnitsOnABatchsPage(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	quality, batch := s.as(s.hire(access.Quality)), "/batches/"+s.id("batches")
	quality.get(batch).has(ok, "Freeze or unfreeze", "no units that you can return").lacks(`value="deduct"`)
	quality.post(batch, "do=adjust&kind=freeze&quantity=4&reason=Warm&reason_code=temperature").has(ok)
	quality.post(batch, "do=return&kind=return_to_supplier&from=frozen&quantity=4&reason=Claim").
		has(ok, "return to the supplier is booked")
	s.expect("SELECT string_agg(kind, ' ') FROM ledger WHERE reason_code = 'temperature'", "freeze")
	quality.get("/export/ledger?format=csv").has(ok, "reason_code", "temperature")
}

func TestAListIsScannedPreviewedAndConfirmedOnAPhone(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	s.receiveMilkAt("C-1", "TWICE")
	s.receiveMilkAt("C-2", "TWICE")
	b := openBrowser(t, s.URL)
	b.signIn("admin")
	b.open("/clearing")
	b.lookAtBothWidths("clearing", phone)
	b.open("/clearing/list")
	b.choose("main [name=warehouse]", "W1")
	b.scanAtOnce(milkOf("A"), milkOf("A"), milkOf("TWICE"))
	b.click(".offered button:last-child")
	b.until(`document.querySelectorAll("#listed li").length === 3`)
	b.choose("[name=kind]", "freeze")
	b.fill("[name=reason]", "Fridge failed\r")
	b.see("Nothing is booked yet")
	b.lookAtBothWidths("clearing-list", phone)
	b.click("[name=book]")
	b.see("Freeze note", "Fridge failed", "Witnessed by")
	b.lookAtBothWidths("clearing-note", phone)
	s.expect("SELECT count(*) FROM batches WHERE frozen_quantity = quantity", "3")
}
