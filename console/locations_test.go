package console_test

import (
	"net/http"
	"testing"

	"github.com/fefo/fefo/internal/access"
)

func TestStockIsPutAwayByScanningThePackAndThenItsShelf(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	s.Admin.Must(t, "PUT /v1/warehouses/W1/locations/Dock", `{"use": "staging"}`)
	s.Admin.Must(t, "POST /v1/receipts", `{"warehouse": "W1", "lines": [
		{"sku": "MILK", "lot": "N", "quantity": "12", "expires_on": "`+inDays(30)+`", "location": "DOCK"}]}`)
	const places = `SELECT string_agg(location || ' ' || quantity, ', ' ORDER BY id) FROM batches WHERE lot = 'N'`
	b := openBrowser(t, s.URL)
	b.signIn("admin")
	b.resize(phone)
	b.open("/put-away?warehouse=W1")
	b.look("put-away")
	b.scan(milkGTIN)
	b.see("12 at DOCK", "A-10")
	b.look("put-away-in-hand")
	b.scan("4006381333931") // a pack that the catalogue lacks is no shelf
	b.ready("[data-code]")
	b.fill("[name=quantity]", "5")
	b.scan("]C0C-3")
	b.see("Moved to C-3")
	s.expect(places, "DOCK 7, C-3 5")

	b.scanAtOnce(milkGTIN, "c-3", "c-3")
	b.see("scan a pack first")
	s.expect(places, "C-3 7, C-3 5")
	for name, path := range map[string]string{
		"locations": "/locations?warehouse=W1", "location": "/location?warehouse=W1&name=c-3",
		"labels": "/locations/labels?names=C-3%0A冷藏柜一号",
	} {
		b.open(path)
		b.ready("h1")
		b.lookAtBothWidths(name, phone)
	}
}

func TestQualityQuarantinesALocationInOnePress(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	s.hold("2")
	const page, form = "/location?warehouse=W1&name=a-2", "do=use&key=k&expected_version=0&use="
	s.as(s.hire(access.Picker)).post(page, form+"quarantine").has(http.StatusForbidden)
	quality := s.as(s.hire(access.Quality))
	quality.post(page, form+"quarantine&reason=Warm").has(http.StatusOK, "1 open order has lost", "10 frozen")
	quality.post(page, form+"reserve").has(http.StatusConflict, "changed the use")
	s.expect(`SELECT use || ' ' || reason FROM locations`, "quarantine Warm")
}

func TestAShelfThatIsNamedLikeABarcodeTakesStockOnceItHasAUse(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	staff := s.as(s.hire(access.Warehouse))
	page := "/put-away?warehouse=W1&batch=" + s.batchOf("A")
	staff.post(page, "do=scan&key=a&scan=01020304").has(http.StatusNotFound, "save its use")
	staff.post("/location?warehouse=W1&name=01020304", "do=use&key=b&use=pick").has(http.StatusOK)
	staff.post(page, "do=scan&key=c&scan=01020304").
		has(http.StatusOK, "Moved to 01020304", `href="/locations?warehouse=W1"`)
}
