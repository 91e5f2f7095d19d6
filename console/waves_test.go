package console_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/fefo/fefo/internal/access"
)

// order returns the id of a new hold in W1. The rest is more of its JSON, with its lines.
func (s shop) order(ref, rest string) string {
	return s.Admin.Must(s.t, "POST /v1/allocations",
		`{"warehouse": "W1", "mode": "hold", "order_ref": "`+ref+`", `+rest+`}`).Get("id")
}

func linesOf(sku, quantity string) string {
	return `"lines": [{"sku": "` + sku + `", "quantity": "` + quantity + `"}]`
}

// waveOf starts one of new orders for so much milk each.
func (c client) waveOf(quantities ...string) (page answer, orders []string) {
	for _, quantity := range quantities {
		orders = append(orders, c.order("WEB-"+quantity, linesOf("MILK", quantity)))
	}
	return c.post("/picking", "do=wave&warehouse=W1&max_orders=10").has(ok), orders
}

// press sends the form with that id, or the first one after it, to the page that it is on.
func (c client) press(page answer, id string, typed ...string) answer {
	c.t.Helper()
	return c.post(page.path, with(page.form(id), typed...))
}

func TestAWaveTakesEachToteInTurnAndHearsOfChangesByTote(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	first, second := s.order("WEB-3", linesOf("MILK", "3")), s.order("WEB-4", linesOf("MILK", "4"))
	s.order("NOT-TICKED", linesOf("MILK", "1"))
	b := openBrowser(t, s.URL)
	b.resize(phone)
	b.signIn(s.hire(access.Picker))
	b.open("/picking")
	b.click("#tick-" + first)
	b.click("#tick-" + second)
	b.until(`(htmx.ajax("GET", "/picking", {source: "#queue"}), document.querySelector(".job").dataset.old = "1")`)
	b.until(`!document.querySelector("[data-old]")`) // the ticks outlive the queue's poll
	b.lookAtBothWidths("queue-ticked", phone)
	b.click("#start-ticked")
	b.see("Take 2 totes", "A-2", "Put 3 in tote 1", "4 in tote 2")
	b.until(`document.querySelector(".target > :last-child .huge").textContent == "7"`)
	b.lookAtBothWidths("wave-stop", phone)
	b.scan(milkOf("B"))
	b.see("Wrong pack")
	b.scan(milkOf("A"))
	b.see("Tote 1: Picked", "Put 4 in tote 2")

	s.Admin.Must(t, "POST /v1/allocations/"+first+"/amend", `{`+linesOf("MILK", "2")+`}`)
	b.see("Tote 1 has just changed", "Take out of tote 1", "The order was changed")
	b.look("wave-put-back")
	b.click(".put-back a")
	b.see("Scan the pack")
	b.look("wave-scan-back")
	b.scan(milkOf("A"))
	b.see("Tote 1: Put back", "Put 4 in tote 2")
	b.do(chromedp.Sleep(time.Second)) // as long as it takes to fill a tote
	b.scan(milkOf("A"))
	b.see("Totes 1, 2 are complete")
	b.look("wave-finish")
	b.click("#finish button")
	b.see("2 totes are finished", "This wave is done")
	s.expect("SELECT quantity FROM batches WHERE lot = 'A'", "4")
}

func TestASecondTriggerDoesNotFillTheNextTote(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	page, _ := s.as("admin").waveOf("2", "3", "1", "1")
	b := openBrowser(t, s.URL)
	b.signIn("admin")
	b.open(page.path)
	b.ready("#camera-button:not([hidden])")
	trigger := `document.dispatchEvent(new CustomEvent("scan:send", {detail: {text: "` + milkOf("A") + `"}}))`
	b.until(`[1, 2].every(() => ` + trigger + `)`)
	b.see("before the screen named this tote", "Put 3 in tote 2")
	b.do(chromedp.Sleep(time.Second)) // as long as it takes to fill a tote
	b.scan(milkOf("A"))
	b.see("Put 1 in tote 3")
	b.do(chromedp.Sleep(time.Second))
	b.until(`(document.addEventListener("htmx:finally:request", () => ` + trigger + `, {once: true}), ` + trigger + `)`)
	b.see("repeated the one for the tote before", "Put 1 in tote 4")
}

func TestTheCameraButtonCoversNoControlOfAPickersPhone(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	b := openBrowser(t, s.URL)
	b.signIn("admin")
	b.do(chromedp.EmulateViewport(phone, 480))
	b.open("/picking/" + s.hold("12"))
	b.ready("#camera-button:not([hidden])")
	b.until(`(scrollTo(0, 0), document.getElementById("camera-button").getBoundingClientRect().bottom) <=
		document.querySelector("main").getBoundingClientRect().top`)
}

func TestARecallAShortPickAndATakeOverNameTheirTotes(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	c := s.as(s.hire(access.Picker))
	page, orders := c.waveOf("2", "3", "4")
	wave := page.path
	c.press(page, "scan").has(ok, "Put 3 in tote 2")
	s.Admin.Must(t, "POST /v1/recalls", `{"sku": "MILK", "lots": ["A"], "reason": "Glass"}`)
	page = c.get(wave).has(ok, "Do not send lot A", "Check totes 1, 2, 3.", "Take out of tote 1", "It is recalled")
	c.press(page, "short", "quantity", "1").has(ok, "Tote 1: Noted as missing", "Put 1 in tote 1")

	s.as("admin").post("/picking/"+orders[0], "do=start&take_over=true").has(ok, "Take off the trolley")
	c.get(wave).has(ok, "admin has taken tote 1 over", "Put 3 in tote 2").lacks("Take out of tote 1")
	c.get("/picking/"+orders[0]).has(ok, "admin has taken this order over").lacks(`id="scan"`, `value="put-back"`)
	c.get("/picking").has(ok, "Your wave", "2 totes to finish", "Picker: admin", "Take over", wave)
	c.get("/picking?order="+wave[len("/waves/"):]).has(ok, "Wave of 3 orders")
	c.get(wave+"/print").has(ok, "3 in tote 2", "4 in tote 3", "Barcode "+orders[2]).lacks("in tote 1")
}

func TestAnEmptyShelfIsReportedOnceForAllTotes(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	c := s.as("admin")
	page, _ := c.waveOf("2", "3")
	page.has(ok, "All 5 are missing")
	form := with(page.form("short"), "do", "none-left") + "&totes.0.number=1&totes.0.left=2&totes.1.number=2" +
		"&totes.1.left=3&totes.0.allocation_id=" + s.id("allocations WHERE order_ref = 'WEB-2'") +
		"&totes.1.allocation_id=" + s.id("allocations WHERE order_ref = 'WEB-3'")
	for range 2 {
		c.post(page.path, form).has(ok, "Noted as missing", "A-10", "Put 2 in tote 1", "3 in tote 2")
	}
	s.expect("SELECT frozen_quantity FROM batches WHERE lot = 'A'", "5")
}

func TestFinishingAllTotesLeavesOneThatChangedUnseenAndOneThatIsShort(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	c := s.as("admin")
	page, orders := c.waveOf("4", "6", "10")
	page = c.press(c.press(page, "scan").has(ok), "scan").has(ok)
	page = c.press(c.press(page, "short", "quantity", "1").has(ok), "scan").
		has(ok, "Totes 1, 2 are complete", "This order is short")
	s.Admin.Must(t, "POST /v1/allocations/"+orders[1]+"/amend", `{"deliver_on": "`+inDays(1)+`"}`)
	page = c.press(page, "finish").has(ok, "1 tote is finished", "Tote 2: ", "has changed since", "Tote 2 is complete")
	s.expect("SELECT string_agg(status, ' ' ORDER BY id) FROM allocations", "confirmed held held")
	c.press(c.press(page, "finish").has(ok), "finish-3").has(ok, "Order WEB-10 is finished", "This wave is done")
	c.get("/picking").has(ok).lacks("Your wave")
}

func TestAWholeWaveIsTakenOverWithItsTotesNumbersAndOnlyInItsWarehouse(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	former, next := s.as("admin"), s.local("W1")
	page, _ := former.waveOf("2", "3")
	former.press(page, "scan").has(ok)
	seen := next.get(page.path).has(ok, "This wave is admin’s")
	seen.lacks(`id="scan"`)
	next.press(seen, "pick").has(ok, "Put 3 in tote 2", "Fetch its totes")
	former.get(page.path).has(ok, "in-1 has taken totes 1, 2 over").lacks(`id="scan"`)
	s.local("W2").get(page.path).has(http.StatusForbidden)
	former.post("/picking", "do=wave&warehouse=W1&max_orders=5").has(http.StatusConflict, "is waiting for a picker")
	former.post("/picking", "do=wave&warehouse=W1&max_orders=51").has(http.StatusUnprocessableEntity, `value="51"`)
}

func TestAListShowsItsDeadlineUntilItIsStarted(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	c, list := s.as("admin"), "/picking/"+s.hold("1")
	c.press(c.get(list).has(ok, "Its hold lapses"), "pick").has(ok, "yours to pick").lacks("lapses")
	s.local("W1").get(list).has(ok, "admin is picking this order", "Take over").lacks(`id="scan"`, `value="print"`)
}

func TestAPickedTransferIsDispatchedAndNotSold(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	id := s.Admin.Must(t, "POST /v1/transfers",
		`{"from": "W1", "to": "W2", "mode": "hold", `+linesOf("MILK", "2")+`}`).Get("allocation_id")
	c := s.as("admin")
	c.get("/picking").has(ok, "Transfer to Shop W2")
	c.get("/orders/"+id).has(ok, "Transfer to Shop W2").lacks(`id="confirm"`, `id="terms"`)
	page := c.press(c.get("/picking/"+id), "scan").has(ok, "Dispatch")
	c.press(page, "finish").has(ok, "The transfer is dispatched")
	s.expect("SELECT status FROM transfers", "in_transit")
}

func TestAFinishedWaveNamesTheTotesToCheckAndCallsATransferSent(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	id := s.Admin.Must(t, "POST /v1/transfers",
		`{"from": "W1", "to": "W2", "mode": "hold", `+linesOf("MILK", "2")+`}`).Get("allocation_id")
	c := s.as("admin")
	page, _ := c.waveOf("3")
	s.Admin.Must(t, "POST /v1/recalls", `{"sku": "MILK", "lots": ["A"], "reason": "Glass"}`)
	page = c.press(page, "scan").has(http.StatusConflict, "is recalled; leave it on the shelf, and take")
	page = c.press(c.press(page, "scan").has(ok), "scan").has(ok)
	c.press(page, "finish").has(ok, "Some Whole milk is recalled", "Check tote", ">Sent<")
	c.get("/picking/"+id).has(ok, ">Sent<").lacks(">Sold<")
}
