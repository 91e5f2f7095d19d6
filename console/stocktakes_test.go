package console_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/fefo/fefo/internal/access"
)

func stocktakeShop(t *testing.T) shop {
	s := emptyShop(t)
	s.Admin.Must(t, "PUT /v1/warehouses/W1", `{"name": "High Street", "time_zone": "UTC"}`)
	s.Admin.Must(t, "PUT /v1/products/MILK", `{"name": "Milk", "gtins": ["`+milkGTIN+`"]}`)
	s.Admin.Must(t, "POST /v1/receipts", `{"warehouse": "W1", "lines": [
		{"sku": "MILK", "lot": "A", "expires_on": "2060-01-31", "location": "A-1", "quantity": 731, "unit_cost": 2},
		{"sku": "MILK", "lot": "B", "expires_on": "2060-02-28", "location": "A-1", "quantity": 5, "unit_cost": 2},
		{"sku": "MILK", "lot": "C", "expires_on": "2060-03-31", "location": "B-1", "quantity": 4, "unit_cost": 2},
		{"sku": "MILK", "lot": "D", "expires_on": "2060-03-31", "location": "C-1", "quantity": 9, "unit_cost": 2}]}`)
	return s
}

func TestStocktakeIsCountedByScanningReviewedAndPosted(t *testing.T) {
	t.Parallel()
	s := stocktakeShop(t)
	b := openBrowser(t, s.URL)
	b.signIn("admin")
	b.resize(phone)
	b.open("/stocktakes")
	b.lookAtBothWidths("stocktakes", phone)
	b.click("#open button")
	b.see("Scan a location")
	// This key comes at the first moment after the screen is replaced, as one of a burst may.
	b.until(`!document.addEventListener("htmx:before:settle", () => setTimeout(() => {
		document.execCommand("insertText", false, "A")
		window.keyed = true
	}), {once: true})`)
	b.scan("B-1")
	b.until(`window.keyed && !document.querySelector(".htmx-request, .htmx-settling")`)
	b.until(`document.querySelector("[data-scan]").value === "A"`)
	b.until(`!(document.querySelector("[data-scan]").value = "")`)
	b.scanAtOnce(milkGTIN, milkGTIN, "A-1", "(01)"+milkGTIN+"(10)B")
	b.until(`document.querySelectorAll("#lines li").length === 3`)
	b.fill("#latest [name='lines.0.quantity']", "1000\r")
	b.see("Counted: 1,000")
	b.look("stocktake-count")
	b.click("#lines li:first-child button")
	b.see("Taken back by admin")
	b.scan(milkGTIN)
	b.see("How many of each")
	b.look("stocktake-which-lot")
	b.fill("#goods [name='lines.0.quantity']", "730\r")
	b.see("Counted: 730")
	b.click("a.back")
	b.see("3 of 4")
	b.lookAtBothWidths("stocktake", phone)
	b.click("#differences tr:first-child a.button")
	b.fill("#goods [name='lines.0.quantity']", "5\r")
	b.see("The recount is in")
	b.click("a[href$='/file']")
	b.upload("sku,lot,expiry,bin,qty\nMILK,N,03/04/2060,B-2,3\n")
	b.until(`document.querySelector("[name=counted_at]").value = new Date().toISOString().slice(0, 16), true`)
	b.click("#review button.primary")
	b.choose("[name=date_order]", "dmy")
	b.look("stocktake-file")
	b.click("#review button.primary")
	b.see("Added 1 row")
	b.click("a.back")
	b.click("#post summary")
	b.click("#post [name=zero_uncounted]")
	b.click("#post button")
	b.see("Posted, with 4 differences")
	s.expect(`SELECT string_agg(lot || trim_scale(quantity), ' ' ORDER BY lot) FROM batches`, "A730 B5 C2 D0 N3")
}

func TestCounterIsBlindAndAStalePreviewPostsNothing(t *testing.T) {
	t.Parallel()
	s := stocktakeShop(t)
	id := s.Admin.Must(t, "POST /v1/stocktakes", `{"warehouse": "W1", "locations": ["A-1"]}`).Get("id")
	path, c := "/stocktakes/"+id, s.as("admin")
	c.get(path+"/count?location=A-1&sku=MILK").has(ok, "How many of each").lacks("731")
	c.post(path+"/count", "do=scan&scan=B-1").has(ok, "does not cover B-1")
	c.post(path+"/count", "do=scan&scan="+milkGTIN[3:]).has(http.StatusUnprocessableEntity, "scan it again")
	c.post(path+"/count", "do=count&sku=MILK&lines.0.lot=A").has(http.StatusUnprocessableEntity, "at least one")
	c.post(path+"/count", "do=count&sku=MILK&lines.0.lot=A&lines.0.quantity=7").has(ok).lacks("731")
	c.post(path, "do=post&expected_revision=0").has(http.StatusConflict, "look at the differences again", "731")
	c.get("/export/stocktake?format=csv&list=uncounted&id="+id).has(ok, "A-1,MILK,Milk,B,2060-02-28,")
	c.get("/export/stocktake?format=csv&id="+id).has(ok, "A-1,731,7,-724,-1448")
	c.get("/export/stocktake?format=csv&list=lines&id="+id).has(ok, "A-1,7,false")
	viewer := s.as(s.hire(access.Viewer))
	for _, page := range []string{"/stocktakes", "/stocktakes/due", path, path + "/lines"} {
		viewer.get(page).has(ok).lacks(`name="do" value="post"`, `value="take-back"`, `value="ticked"`)
	}
	viewer.get(path + "/count").has(http.StatusForbidden)
	c.post("/stocktakes/due", "do=open&warehouse=W1&ticked=true").has(http.StatusUnprocessableEntity)
	c.post(path, "do=post&expected_revision=1").has(ok, "Posted, with 1 difference.")
	c.get(path+"/file").has(ok, "Add a count file")
	s.expect(`SELECT count(*)::text FROM counts`, "1")
	if due := s.Admin.Must(t, "GET /v1/reports/count-due", ""); due.Get("items.3.lot") != "A" {
		t.Errorf("what was just counted is not last: %s", due.Body)
	}
}

func TestCounterIsShownWhatWentWrongAndWhere(t *testing.T) {
	t.Parallel()
	s := stocktakeShop(t)
	path := "/stocktakes/" + s.Admin.Must(t, "POST /v1/stocktakes", `{"warehouse": "W1"}`).Get("id") + "/count"
	c := s.as("admin")
	c.get("/stocktakes?warehouse=W1&location=B-1").has(ok, `id="open" open`, `value="W1" selected`, "B-1</textarea>")
	c.post(path, "do=scan&scan=MILC").has(ok, "The books have nothing in MILC")
	refused := c.post(path+"?location=A-1&sku=MILK",
		"do=count&sku=MILK&location=A-1&lines.0.lot=A&lines.0.quantity=&lines.1.lot=B&lines.1.quantity=1.5")
	if !regexp.MustCompile(`name="lines.1.quantity"[^>]*aria-invalid`).MatchString(refused.body) {
		t.Errorf("the second row is not marked: %s", refused.body)
	}
	refused.has(http.StatusUnprocessableEntity, "Line 2")
	scan := "do=scan&scan=(01)" + milkGTIN + "(10)C(21)7"
	c.post(path, scan).has(ok).lacks("counts once")
	c.post(path, scan).has(ok, "counts once")
	c.get(path+"?location=b-1").has(ok, "Set the total")
	c.get(path + "?location=A-1").has(ok).lacks("Set the total")
	c.get(strings.TrimSuffix(path, "/count")).has(ok, "1 of 4")
	c.get("/export/stocktake?format=csv&id="+strings.Split(path, "/")[2]).has(ok, "B-1,4,1,-3")
}

func TestSheetOfUncountedStockComesBackWithItsEmptyLots(t *testing.T) {
	t.Parallel()
	s := stocktakeShop(t)
	s.Admin.Must(t, "POST /v1/receipts",
		`{"warehouse": "W1", "lines": [{"sku": "MILK", "no_expiry": true, "location": "A-1", "quantity": 3}]}`)
	path := "/v1/stocktakes/" + s.Admin.Must(t, "POST /v1/stocktakes", `{"warehouse": "W1"}`).Get("id")
	s.Admin.Must(t, "POST "+path+"/count-files?counted_at=now", "location,sku,lot,expires_on,quantity\nA-1,MILK,,,2\n")
	s.Admin.Must(t, "POST "+path+"/post", "{}")
	s.expect(`SELECT trim_scale(sum(quantity))::text FROM batches WHERE lot = ''`, "2")
}
