package console_test

import (
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"
)

// splitOrder returns the path of a hold that takes 20 of milk in W1, and 2 of lot C in W2.
func (s shop) splitOrder() string {
	s.Admin.Must(s.t, "POST /v1/receipts", `{"warehouse": "W2", "lines": [
		{"sku": "MILK", "lot": "C", "quantity": "2", "expires_on": "`+inDays(30)+`", "location": "A-2"}]}`)
	return "/picking/" + s.Admin.Must(s.t, "POST /v1/allocations", `{"warehouse": "W1", "mode": "hold",
		"order_ref": "SPLIT", "fallback_warehouses": ["W2"], "allow_split": true,
		"lines": [{"sku": "MILK", "quantity": "22"}]}`).Get("id")
}

// pickLot confirms a pick as the screen does, from the address of that lot's batch.
func (c client) pickLot(order, lot, quantity string) answer {
	batch := c.id("batches WHERE lot = '" + lot + "'")
	return c.post(order+"?at="+batch, "do=scan&batch_id="+batch+"&quantity="+quantity).has(ok)
}

func TestAPickerOfASplitOrderIsToldWhenTheirPartIsDoneAndIsNotOfferedToFinishIt(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	order, c := s.splitOrder(), s.local("W2")
	c.get("/picking?order=split").has(ok, `id="current"`, "Shop W2")
	c.pickLot(order, "C", "1").lacks(`value="finish"`)
	c.pickLot(order, "C", "1").has(ok, "Your part is done").lacks(`value="finish"`)
	c.get("/picking").has(ok, "Your part is done", "Shop W2").lacks("W1")
	s.local("W1").get("/picking").has(ok, "SPLIT").lacks("Your part is done")
}

func TestAPickerOfAWholeSplitOrderIsToldWhichWarehouseEachLocationIsIn(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	order, c := s.splitOrder(), s.as("admin")
	c.pickLot(order, "A", "10").has(ok, "Go to · Shop W1").lacks("is done")
	c.pickLot(order, "B", "10").has(ok, "The part in Shop W1 is done. The rest is in Shop W2", "Go to · Shop W2")
	c.pickLot(order, "C", "2").has(ok, "Finish the order")
}

func TestAPutBackAndAShortOrderNameTheProductAndTheReason(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	id, c := s.hold("15"), s.as("admin")
	order, a, b := "/picking/"+id, s.id("batches WHERE lot = 'A'"), s.id("batches WHERE lot = 'B'")
	c.pickLot(order, "A", "10")
	c.pickLot(order, "B", "5")
	s.Admin.Must(t, "POST /v1/recalls", `{"sku": "MILK", "lots": ["A"], "reason": "Glass"}`)
	c.get(order).has(ok, "Take off the trolley", "10 × Whole milk", "It is recalled")
	c.post(order, "do=put-back&quantity=10&batch_id="+a).has(ok)
	c.post(order, "do=short&quantity=5&batch_id="+b).
		has(ok, "This order is short", "10 × Whole milk cannot be replaced", "10 recalled", "5 not found").
		lacks("held for other orders", "5 frozen")
	s.Admin.Must(t, "POST /v1/allocations/"+id+"/release", `{}`)
	c.get(order).has(ok, "5 × Whole milk", "The order has ended")
}

func TestFinishingAnOrderWarnsOfARecalledProductByItsName(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	s.Admin.Must(t, "POST /v1/recalls", `{"sku": "MILK", "lots": ["A"], "reason": "Glass"}`)
	order, c := "/picking/"+s.hold("1"), s.as("admin")
	c.pickLot(order, "B", "1")
	c.post(order, "do=finish").has(ok, "Order WEB-1 is finished", "Some Whole milk is recalled")
}

func TestUndoWaitsForThePutBackThatItsBatchOwes(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	order, c, batch := "/picking/"+s.hold("10"), s.as("admin"), s.id("batches")
	c.pickLot(order, "A", "10").has(ok, "?undo=")
	s.Admin.Must(t, "POST /v1/batches/"+batch+"/adjustments", `{"kind": "damage", "quantity": "2", "reason": "Leak"}`)
	c.get(order).has(ok, "2 × Whole milk", "change to the stock took it off").lacks("?undo=")
	c.post(order, "do=put-back&quantity=2&batch_id="+batch).has(ok, "?undo=", "8 of 8")
}

func TestARepeatedReferenceListsItsOrdersInsteadOfOpeningOne(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	c, first := s.as("admin"), s.hold("1")
	if opened := c.get("/picking?order=web-1").has(ok).path; opened != "/picking/"+first {
		t.Errorf("the only order with the reference opened as %s", opened)
	}
	second := s.hold("2")
	c.get("/picking?order=WEB-1").has(ok, "Several open orders", "/picking/"+first, "/picking/"+second)
	c.get("/picking?order="+second).has(ok, `id="current"`)
	c.get("/picking?order=WEB-2").has(http.StatusNotFound, "WEB-2", "/picking/"+first)
}

func TestALongLocationKeepsItsWordsWholeAndTheScanBoxOnAPhone(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	s.Admin.Must(t, "POST /v1/batches/"+s.id("batches")+"/moves",
		`{"all": true, "location": "Refrigeration room, Controlled-medicines cupboard, uppermost compartment"}`)
	b := openBrowser(t, s.URL)
	b.signIn("admin")
	b.do(chromedp.EmulateViewport(phone, 640))
	b.open("/picking/" + s.hold("12") + "?at=" + s.id("batches"))
	b.look("pick-long-location")
	faults, err := chromedp.Run(b.ctx, chromedp.Evaluate[[]string](`[
		...(document.querySelector("#scan .field").getBoundingClientRect().bottom > innerHeight ? ["scan box"] : []),
		...[...document.querySelectorAll(".huge, .place")].flatMap(({firstChild: text}) =>
			[...text.data.matchAll(/[a-z]+/gi)].filter((word) => {
				const range = new Range();
				range.setStart(text, word.index);
				range.setEnd(text, word.index + word[0].length);
				return range.getClientRects().length > 1;
			}).map(String))]`))
	if err != nil || len(faults) > 0 {
		t.Errorf("broken or out of sight: %v %v", faults, err)
	}
}
