package console_test

import (
	"net/http"
	"testing"

	"github.com/fefo/fefo/internal/access"
)

func TestAPickerSubstitutesAProductAndIsLedBackToTheWave(t *testing.T) {
	t.Parallel()
	s := counterShop(t)
	c := s.as(s.hire(access.Picker))
	page, orders := c.waveOf("3")
	amend := c.press(page, "scan", "quantity", "1").link("/orders/" + orders[0] + "/amend")
	c.get(amend+"&q=whole").has(http.StatusUnprocessableEntity, "No other product")
	c.get(amend+"&q="+aspirinBox).has(ok, "Aspirin", "Instead of")
	page = c.get(amend + "&q=chedd")
	c.press(page, "chosen", "lines.0.quantity", "6").has(http.StatusConflict, "5 available", `value="6"`)
	c.press(c.get(page.path), "chosen", "lines.0.quantity", "2", "lines.1.quantity", "0").
		has(ok, "The order is changed", "Take out of tote 1", "Cheddar", "Put 2 in tote 1")
	c.get("/orders/"+orders[0]).
		has(ok, "Cheddar is a substitute for Whole milk", "1 of Whole milk, lot A, must come off").lacks(`id="terms"`)
}

func TestTillStaffChangeAProductOfTheVersionThatTheySaw(t *testing.T) {
	t.Parallel()
	s := counterShop(t)
	c, id := s.as(s.hire(access.POS)), s.hold("3")
	page := c.get(c.get("/orders/" + id).link("/orders/" + id + "/amend?sku=MILK"))
	s.Admin.Must(t, "POST /v1/allocations/"+id+"/amend", `{`+linesOf("MILK", "4")+`}`)
	page = c.press(page, "total", "lines.0.quantity", "5").has(http.StatusConflict, "has changed since", "Ordered: 4")
	c.press(page, "total").has(ok, "The order is changed")
	c.press(c.get("/orders/"+id+"/amend?q=aspirin"), "chosen", "lines.0.quantity", "2", "lines.0.pack", "box").has(ok)
	s.expect("SELECT string_agg(locked_quantity::text, ' ' ORDER BY id) FROM batches", "5 0 0 56")
	s.local("W2").get("/orders/" + id + "/amend").has(http.StatusForbidden)
}

func TestTheTillHoldsForADeliveryAndTheOrderPageSendsItToThePickers(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	c := s.as("admin")
	c.post("/till", "do=draft&book=hold&warehouse=W1&order_ref=CART&lines.0.sku=MILK&lines.0.quantity=2"+
		"&not_ready=true&min_shelf_life_days=9&deliver_on="+inDays(2)).has(ok)
	s.expect("SELECT lot FROM batches WHERE locked_quantity > 0", "B")
	id := s.id("allocations")
	c.get("/picking").lacks("CART")
	c.get("/picking/"+id).has(ok, "not ready to be picked").lacks(`id="scan"`)

	page := c.get("/orders/"+id).has(ok, "Not ready", "Delivery ")
	page.lacks("lapses")
	s.Admin.Must(t, "POST /v1/allocations/"+id+"/amend", `{"deliver_on": "`+inDays(3)+`"}`)
	form := page.form("terms")
	form.Del("not_ready")
	page = c.post(page.path, form.Encode()).has(ok, "The order is changed", `value="`+inDays(3)+`"`)
	c.get("/picking").has(ok, "CART", "Delivery ")
	c.press(page, "terms", "deliver_on", inDays(15)).has(http.StatusConflict, "keep until that date")
}

func TestAPickerIsOfferedOnlyToLowerATransfer(t *testing.T) {
	t.Parallel()
	s := counterShop(t)
	id := s.Admin.Must(t, "POST /v1/transfers",
		`{"from": "W1", "to": "W2", "mode": "hold", `+linesOf("MILK", "2")+`}`).Get("allocation_id")
	c, amend := s.as(s.hire(access.Picker)), "/orders/"+id+"/amend?sku=MILK"
	s.as("admin").get(amend).has(ok, "Find a substitute")
	s.as(s.hire(access.POS)).get(amend).has(ok).lacks(`id="total"`)
	c.get("/picking/"+id).has(ok, "Lower or remove").lacks("substitute")
	page := c.get(amend+"&with=CHEESE").has(ok, "only lower")
	page.lacks("Find a substitute", `id="chosen"`)
	c.press(page, "total", "lines.0.quantity", "1").has(ok, "The order is changed")
}

func TestAPickerIsNotOfferedToChangeOrFinishAnotherPickersOrder(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	c, id := s.as(s.hire(access.Picker)), s.hold("2")
	s.as("admin").pickLot("/picking/"+id, "A", "1")
	c.get("/orders/"+id+"/amend?sku=MILK").has(ok, "is picking order WEB-1").lacks(`id="total"`, "Find a substitute")
	c.get("/picking/"+id).has(ok).lacks("/amend", `value="finish"`)
}
