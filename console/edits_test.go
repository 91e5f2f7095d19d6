package console_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/fefo/fefo/internal/access"
)

func TestAStalePageErasesNobodysChange(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	c, name := s.as("admin"), s.hire(access.Warehouse)
	s.Admin.Must(t, "PUT /v1/accounts/"+name, `{"role": "viewer"}`)
	c.post("/admin/people", "do=password&password=another-long-one&for="+name).has(ok, "The password is changed")
	c.post("/admin/people", "do=edit&roles=warehouse&warehouses=W1&expected_version=1&for="+
		name).has(http.StatusConflict, "omeone else has changed")
	s.expect("SELECT roles[1] FROM accounts WHERE name = '"+name+"'", "viewer")

	s.Admin.Must(t, "PUT /v1/products/MILK", `{"stop_sale_days": 3}`)
	c.post("/product/edit?sku=MILK", "do=save&name=Mine&expected_version=1").has(http.StatusConflict,
		`value="3"`).lacks("Mine")
	s.expect("SELECT stop_sale_days FROM products", "3")
}

func TestAWholeMoveKeepsItsBatchThoughAUnitIsDamaged(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	batch := "/batches/" + s.id("batches")
	s.Admin.Must(t, "POST /v1"+batch+"/adjustments", `{"kind": "damage", "quantity": 1, "reason": "dropped"}`)
	b := openBrowser(t, s.URL)
	b.signIn("admin")
	b.open(batch)
	b.click("#move summary")
	b.fill("#move [name=location]", "Z-1\r")
	b.see("Moved to Z-1", "Damage")
	s.expect("SELECT count(*) FROM batches", "2")
}

func TestARefusedScanKeepsWhatThePickerHasTaken(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	page := s.as("admin").post("/picking/"+s.hold("5"),
		"do=scan&offered=5&quantity=2&barcode=(01)"+milkGTIN+"(10)B&batch_id="+s.id("batches"))
	if taken := page.has(http.StatusConflict, "Wrong pack").fields().Get("quantity"); taken != "2" {
		t.Errorf("Taken is %q", taken)
	}
}

func TestAHoldIsOfferedOnlyLaterDeadlines(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	id := s.Admin.Must(t, "POST /v1/allocations",
		`{"warehouse": "W1", "mode": "hold", "hold_seconds": 700000, "lines": [{"sku": "MILK", "quantity": 1}]}`).Get(
		"id")
	s.as("admin").get("/orders/"+id).has(ok, "30 days", "only_longer").lacks("An hour", "A week")
	forAWeek := s.Admin.Must(t, "POST /v1/allocations",
		`{"warehouse": "W1", "mode": "hold", "hold_seconds": 604800, "lines": [{"sku": "MILK", "quantity": 1}]}`)
	s.as("admin").get("/orders/"+forAWeek.Get("id")).has(ok, "30 days").lacks("A week")
}

func TestAnOrderShowsItsDiscrepancyAsResolved(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	sale := s.Admin.Must(t, "POST /v1/allocations", `{"warehouse": "W2", "mode": "offline", "sold_at": "`+
		time.Now().Format(time.RFC3339)+`", "lines": [{"sku": "MILK", "quantity": 1}]}`)
	s.Admin.Must(t, "POST /v1/discrepancies/"+sale.Get("discrepancies.0.id")+"/resolve",
		`{"reason": "a missed delivery"}`)
	s.as("admin").get("/orders/"+sale.Get("id")).has(ok, "Resolved by", "a missed delivery")
}

func TestAStaleWarehouseFormKeepsAnotherAdminsTimeZone(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	c := s.as("admin")
	const edit = "do=edit&for=W1&time_zone=UTC&expected_version=1&name="
	c.get("/admin/warehouses").has(ok, `name="expected_version" value="1"`)
	s.Admin.Must(t, "PUT /v1/warehouses/W1", `{"name": "Shop W1", "time_zone": "Asia/Tokyo"}`)
	c.post("/admin/warehouses", edit).has(http.StatusUnprocessableEntity).lacks(`name="expected_version" value="2"`)
	c.post("/admin/warehouses", edit+"Mine").
		has(http.StatusConflict, "omeone else has changed", `value="Asia/Tokyo"`, `name="expected_version" value="2"`)
	s.expect("SELECT time_zone FROM warehouses WHERE code = 'W1'", "Asia/Tokyo")
}

func TestARefusedFormKeepsItsVersionUntilAConflictHasBeenShown(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	c, name, order := s.as("admin"), s.hire(access.Warehouse), "/orders/"+s.hold("5")
	s.Admin.Must(t, "PUT /v1/accounts/"+name, `{"role": "viewer"}`)
	c.post("/admin/people", "do=edit&roles=chief&expected_version=1&for="+name).
		has(http.StatusUnprocessableEntity).lacks(`name="expected_version" value="2"`)

	form := c.get(order).form("confirm")
	s.Admin.Must(t, "POST /v1/allocations/"+s.id("allocations")+"/extend", `{"hold_seconds": 5000}`)
	form = c.post(order, with(form, "allow_partial", "perhaps")).has(http.StatusUnprocessableEntity).form("confirm")
	form = c.post(order, form.Encode()).has(http.StatusConflict, "has changed since").form("confirm")
	c.post(order, form.Encode()).has(ok, "The order is sold")
}

func TestWhatAPickerTypedOutlivesAChangeElsewhereInTheList(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	order := s.hold("12")
	b := openBrowser(t, s.URL)
	b.resize(phone)
	b.signIn(s.hire(access.Picker))
	b.open("/picking/" + order)
	b.fill("#scan [name=quantity]", "4")
	s.Admin.Must(t, "POST /v1/batches/"+s.id("batches WHERE lot = 'B'")+"/moves", `{"location": "Z-7", "quantity": 10}`)
	b.see("Z-7")
	b.until(`document.activeElement.matches("#scan [name=quantity]") && document.activeElement.value == "4"`)
	b.click("#scan button")
	b.see("4 of 10")
	b.until(`document.querySelector("#scan [name=quantity]").value == "6"`)

	b.fill("#scan [name=quantity]", "5")
	s.Admin.Must(t, "POST /v1/recalls", `{"sku": "MILK", "lots": ["A"], "reason": "Glass"}`)
	b.see("A recall changed this list")
	b.until(`document.querySelector("#scan [name=quantity]").value == "10"`)
}

func TestASaleDuringAnImportsPreviewStaysSold(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	s.Admin.Must(t, "PUT /v1/warehouses/W1", `{"name": "Shop W1", "time_zone": "Asia/Tokyo"}`)
	b := openBrowser(t, s.URL)
	b.signIn("admin")
	b.open("/import")
	b.choose("#import [name=warehouse]", "W1")
	b.upload("sku,lot,expiry,quantity\nMILK,A," + inDays(10) + ",8\n")
	b.choose("[name=existing]", "count")
	b.see("in Asia/Tokyo time")
	b.click("[name=counted_now]")
	b.until(`document.querySelector("[name=counted_now][checked]")`)
	b.see("1 difference")
	b.lookAtBothWidths("import-count", desktop)
	s.sell("3")
	b.click("#review [name=book]")
	b.see("Imported 1 row")
	s.expect("SELECT quantity FROM batches WHERE lot = 'A'", "5")
}

func TestRefusalsUseTheWordsOfTheForm(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	c := s.as("admin")
	s.Admin.Must(t, "PUT /v1/products/MILK", `{"unit": "bottle"}`)
	const line = "do=draft&book=1&warehouse=W1&lines.0.sku=MILK&lines.0.quantity="
	for want, page := range map[string]answer{
		"since Whole milk is kept in whole units.": c.post("/receive", line+"1.5&lines.0.no_expiry=true"),
		"mark it as having no expiry.":             c.post("/receive", line+"1"),
		"say that it is only another name.":        c.post("/product/edit?sku=MILK", "do=save&name=Milk&unit=kg"),
		"Lots must be given, or else every lot":    c.get("/recalls/new?sku=MILK&lots=A&all_lots=true"),
		"is only one end of a range":               c.get("/recalls/new?sku=MILK&expires_from=2060-01-01"),
	} {
		page.has(http.StatusUnprocessableEntity, want)
	}
}
