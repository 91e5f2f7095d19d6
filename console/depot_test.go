package console_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/fefo/fefo/internal/access"
)

const milkForW2 = "do=draft&from=W1&to=W2&lines.0.sku=MILK&lines.0.quantity="

func TestASenderNeedsOnlyTheSendingWarehouse(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	c := s.local("W1")
	c.get("/transfers").has(ok, "/transfers/new")
	c.get("/transfers/new").has(ok, `<option value="W2">Shop W2`)
	c.get("/batches/"+s.id("batches")).has(ok, `<option value="W2">Shop W2`)
	c.post("/transfers/new", milkForW2+"21&book=transfer&allow_partial=true").has(http.StatusConflict)
	c.post("/transfers/new", milkForW2+"12&book=transfer").has(ok, "Shop W1 → Shop W2", "from A-2", "from A-10")
	c.get("/transfers").has(ok, "from A-2", "A-10")
	c.post("/transfers/new", "do=draft&book=transfer&from=W2&to=W1&lines.0.sku=MILK&lines.0.quantity=1").
		has(http.StatusForbidden)

	s.Admin.Must(t, "POST /v1/accounts",
		`{"name": "clerk", "password": "`+password+`", "roles": ["pos"], "warehouses": ["W1"]}`)
	s.as("clerk").get("/transfers").has(ok, "Shop W1 → W2").lacks("/transfers/new")
}

func TestAHeldTransferShowsWhatItIsForUntilItIsCancelled(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	sender, receiver := s.local("W1"), s.local("W2")
	page := sender.post("/transfers/new", milkForW2+"25&book=hold&allow_partial=true&deliver_on="+inDays(12))
	hold := s.id("allocations")
	page.has(ok, "Held", "15 short", "from A-10", "To arrive on", "/picking/"+hold).lacks("from A-2", `id="receive"`)
	receiver.get(page.path).has(ok, "Whole milk", "<b>25</b>").lacks(hold, `id="release"`, `id="receive"`)
	receiver.get("/transfers").has(ok, "Held", "1 line")
	sender.get("/orders").has(ok, "Transfer to Shop W2")
	sender.get("/orders/"+hold).has(ok, page.path).lacks(`id="confirm"`, `id="extend"`, `id="release"`)

	receiver.post(page.path, "do=release&reason=Oops").has(http.StatusForbidden)
	sender.post(page.path, "do=release&reason=Oops").has(ok, "The transfer is cancelled").lacks(`id="release"`)
	s.expect("SELECT sum(locked_quantity)::int FROM batches", "0")
}

func TestAPickedTransferIsNoSaleAndAStaleCancelLeavesItOnItsWay(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	c := s.local("W1")
	transfer := c.post("/transfers/new", milkForW2+"3&book=hold").has(ok).path
	hold := s.id("allocations")
	s.Admin.Must(t, "POST /v1/allocations/"+hold+"/confirm", `{}`)
	c.get("/orders/"+hold).has(ok, ">Sent<").lacks(`id="return"`, ">Sold<")
	c.post(transfer, "do=release&reason=Oops").has(http.StatusConflict, "In transit", "from A-2")
	s.expect("SELECT status FROM transfers", "in_transit")
}

func TestASurplusIsBookedOnlyOnPurpose(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	transfer, c := "/transfers/"+s.sendMilk(), s.local("W2")
	const otherLot = "do=surplus&lines.0.sku=MILK&lines.0.lot=B&lines.0.quantity=2"
	c.post(transfer, otherLot).has(http.StatusConflict)
	c.post(transfer, otherLot+"&allow_surplus=true").has(ok, "2 of Whole milk came", "In transit")
	c.get("/transfers").has(ok, "Surplus")
	for _, end := range []client{c, s.local("W1")} {
		end.get("/discrepancies").has(ok, "Surplus", "Count the lot in W1").lacks("/orders/")
	}
}

func TestAProductThatWasNotSentIsBookedAsASurplusByItsSKU(t *testing.T) {
	t.Parallel()
	s := counterShop(t)
	c := s.local("W2")
	page := c.get("/transfers/" + s.sendMilk())
	c.press(page, "surplus", "other_sku", "PILL", "lines.0.lot", "P", "lines.0.quantity", "2",
		"lines.0.expires_on", inDays(90), "allow_surplus", "true").has(ok, "2 of Aspirin came")
}

func TestAReturnAsksWhichLotAndWhereItCameBack(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	s.sell("12")
	order, c := "/orders/"+s.id("allocations"), s.as("admin")
	c.get(order).has(ok, "Where it came back")
	s.local("W1").get(order).has(ok, `id="return"`).lacks("Where it came back")

	const one = "do=return&lines.0.sku=MILK&lines.0.quantity=1&warehouse=W2"
	lotA := "&sold_from=" + url.QueryEscape(s.id("batches WHERE lot = 'A'")+" A")
	for _, unsaid := range []string{"", "&lines.0.lot=" + milkGTIN, "&sold_from=another"} {
		c.post(order, one+unsaid).has(ok, "Which lot is on the pack?")
	}
	for _, said := range []string{lotA, "&lines.0.lot=" + milkGTIN + lotA, "&sold_from=unread", "&lines.0.lot=A"} {
		c.post(order, one+said).has(ok, "The return is booked")
	}
	s.expect(`SELECT string_agg(lot, ' ' ORDER BY b.id) FROM batches b JOIN warehouses w ON w.id = warehouse_id
		WHERE code = 'W2'`, "A A B A")
}

func TestATillTakesBackASaleMadeElsewhereWithoutSeeingIt(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	sale := s.Admin.Must(t, "POST /v1/allocations", `{"warehouse": "W1", "order_ref": "R-7", "customer_ref": "Ann Lee",
		"lines": [{"sku": "MILK", "quantity": "2"}]}`).Get("id")
	c, form := s.local("W2"), "/orders/"+sale+"/return"
	c.get("/orders?q=R-7").has(ok, "scan or type the order’s id").lacks(form)
	c.get("/orders?q="+sale).has(ok, form).lacks("Ann Lee", "R-7")
	c.get(form).has(ok).lacks("Ann Lee", "R-7", "Whole milk")
	const milk = "do=draft&book=return&no_lot_to_read=true&lines.0.sku=MILK&lines.0.quantity="
	c.post(form, milk+"1&warehouse=W1").has(http.StatusForbidden)
	c.post(form, milk+"3&warehouse=W2").has(http.StatusConflict)
	for range 2 {
		c.post(form, milk+"1&warehouse=W2&key=once").has(ok, "The return is booked").lacks("Ann Lee", "R-7")
	}
	s.expect("SELECT sum(frozen_quantity)::int FROM batches", "1")
	s.as(s.hire(access.Viewer)).get(form).has(http.StatusForbidden)
}

func TestAPackThatComesBackElsewhereWithoutOneOfSeveralLotsIsFrozen(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	s.sell("12")
	c, form := s.local("W2"), "/orders/"+s.id("allocations")+"/return"
	const one = "do=draft&book=return&warehouse=W2&restock=true&lines.0.sku=MILK&lines.0.quantity=1"
	c.post(form, one).has(http.StatusUnprocessableEntity, "the lot that is on the pack")
	c.post(form, one+"&no_lot_to_read=true").has(ok, "had several lots of Whole milk")
	c.post(form, one+"&lines.0.lot=A").has(ok, "The return is booked").lacks("several lots")
	s.expect("SELECT string_agg(lot, ' ') FROM batches WHERE frozen_quantity > 0", "B")
}

func TestTransfersAndReturnsFitAPhone(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	b := openBrowser(t, s.URL)
	b.signIn("admin")
	b.open("/transfers/new")
	b.choose("[name=from]", "W1")
	b.choose("[name=to]", "W2")
	b.scan(milkGTIN)
	b.click("#pick-first summary")
	b.click("[name=allow_partial]")
	b.lookAtBothWidths("transfer-pick-first", phone)
	b.click("[value=hold]")
	b.see("Asked for")
	b.look("transfer-held")

	b.open("/transfers/" + s.sendMilk())
	b.click("#surplus summary")
	b.fill(`#surplus [name="lines.0.lot"]`, "B")
	b.click("[name=allow_surplus]")
	b.look("transfer-surplus-form")
	b.fill(`#surplus [name="lines.0.quantity"]`, "1\r")
	b.see("which the books did not send")
	b.look("transfer-surplus")

	s.sell("12")
	b.open("/orders")
	b.look("orders-with-transfer")
	sale := "/orders/" + s.id("allocations WHERE status = 'confirmed'")
	b.open(sale)
	b.click("#return summary")
	b.fill(`[name="lines.0.quantity"]`, "1\r")
	b.see("Which lot is on the pack?")
	b.look("return-which-lot")
	b.open(sale + "/return")
	b.choose(".draft [name=warehouse]", "W2")
	b.scan("(01)" + milkGTIN + "(10)A")
	b.ready("[value=return]")
	b.look("return-elsewhere")
	b.click("[value=return]")
	b.see("The return is booked")
}
