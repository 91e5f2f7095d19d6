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
	c.post("/admin/people", "do=edit&role=warehouse&warehouses=W1&expected_version=1&for="+name).has(http.StatusConflict, "omeone else has changed")
	s.expect("SELECT role FROM accounts WHERE name = '"+name+"'", "viewer")

	s.Admin.Must(t, "PUT /v1/products/MILK", `{"stop_sale_days": 3}`)
	c.post("/product/edit?sku=MILK", "do=save&name=Mine&expected_version=1").has(http.StatusConflict, `value="3"`).lacks("Mine")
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
	page := s.as("admin").post("/picking/"+s.hold("5"), "do=scan&offered=5&quantity=2&barcode=(01)"+milkGTIN+"(10)B&batch_id="+s.id("batches"))
	if taken := page.has(http.StatusConflict, "Wrong pack").fields().Get("quantity"); taken != "2" {
		t.Errorf("Taken is %q", taken)
	}
}

func TestAHoldIsOfferedOnlyLaterDeadlines(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	id := s.Admin.Must(t, "POST /v1/allocations", `{"warehouse": "W1", "mode": "hold", "hold_seconds": 700000, "lines": [{"sku": "MILK", "quantity": 1}]}`).Get("id")
	s.as("admin").get("/orders/"+id).has(ok, "30 days", "only_longer").lacks("An hour", "A week")
}

func TestAnOrderShowsItsDiscrepancyAsResolved(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	sale := s.Admin.Must(t, "POST /v1/allocations", `{"warehouse": "W2", "mode": "offline", "sold_at": "`+time.Now().Format(time.RFC3339)+`", "lines": [{"sku": "MILK", "quantity": 1}]}`)
	s.Admin.Must(t, "POST /v1/discrepancies/"+sale.Get("discrepancies.0.id")+"/resolve", `{"reason": "a missed delivery"}`)
	s.as("admin").get("/orders/"+sale.Get("id")).has(ok, "Resolved by", "a missed delivery")
}
