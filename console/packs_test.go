package console_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
)

const (
	boxGTIN   = "19521234000010"
	traceCode = "81234560000000000017"
	ham250g   = "2112345002507"
	ham1200g  = "2112345012001"
	priced    = "2299999004993"
)

// pillShop has 56 tablets of lot OLD and 280 of lot NEW in W1.
func pillShop(t *testing.T) shop {
	s := milkShop(t)
	s.Admin.Must(t, "PUT /v1/products/PILL", `{"name": "Pills", "unit": "tablet", "packs": [
		{"name": "strip", "quantity": 7}, {"name": "box", "quantity": 28, "gtins": ["`+boxGTIN+`"]}]}`)
	s.Admin.Must(t, "POST /v1/receipts", `{"warehouse": "W1", "lines": [
		{"sku": "PILL", "lot": "OLD", "quantity": 56, "expires_on": "`+inDays(100)+`"},
		{"sku": "PILL", "lot": "NEW", "quantity": 280, "expires_on": "`+inDays(200)+`"}]}`)
	return s
}

func oldBox(serial string) string { return "(01)" + boxGTIN + "(10)OLD(21)" + serial }

// scanAll scans into an empty draft, and returns the last answer.
func (c client) scanAll(path string, barcodes ...string) (last answer) {
	form := url.Values{"do": {"draft"}}
	for _, barcode := range barcodes {
		last = c.post(path, with(form, "find", barcode))
		form = last.fields()
	}
	return last
}

const pillsLeft = "SELECT sum(quantity) FROM batches WHERE sku = 'PILL'"

func TestTheProductFormEditsPacksAndPrefixes(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	c := s.as("admin")
	form := c.get("/product/edit").fields()
	refused := c.post("/product/edit", with(form, "sku", "HAM", "name", "Ham", "unit", "kg",
		"pick_tolerance_percent", "10", "packs.1.name", "tray", "packs.1.quantity", "2.5",
		"packs.1.gtins", boxGTIN+"\n123", "prefixes.2.prefix", "2112345", "prefixes.2.rest", "grams"))
	refused.has(http.StatusUnprocessableEntity, `name="packs.0.gtins" autofocus aria-invalid`)
	c.post("/product/edit", with(refused.fields(), "packs.0.gtins", boxGTIN, "prefixes.0.rest", "grams")).
		has(ok, "2.5 kg", boxGTIN, "begins with 2112345", "picked within 10%")
	s.expect("SELECT quantity_decimals FROM products WHERE sku = 'HAM'", "3")

	const edit = "/product/edit?sku=HAM"
	c.post(edit, with(c.get(edit).fields(), "packs.0.name", "", "packs.0.quantity", "", "prefixes.0.prefix", "",
		"retired", "true")).has(ok, "Retired").lacks("tray", "2112345")
	c.get("/stock").lacks("HAM")
	c.get("/stock?retired=only").has(ok, "HAM").lacks("MILK")
	c.get("/recalls?q=ham").has(ok, "HAM")
	if file := s.Admin.Must(t, "GET /v1/products?format=csv", ""); !strings.Contains(string(file.Body), "HAM") {
		t.Errorf("the catalogue's file is %s", file.Body)
	}
}

func TestASerialCountsOnceAndItsOrderIsFoundByIt(t *testing.T) {
	t.Parallel()
	s := pillShop(t)
	c := s.as("admin")
	basket := c.scanAll("/till", oldBox("S1"), oldBox("S2"), oldBox("S1")).
		has(ok, "serial S1 is in the list already")
	c.post("/till", with(basket.fields(), "warehouse", "W1", "book", "sell", "order_ref", "T-9",
		"lines.1.pack", "tablet", "lines.1.quantity", "10")).has(ok, "1 box", "1 strip and 3 tablets", "Serial S2")
	s.expect(pillsLeft, "298")
	for _, text := range []string{"S2", oldBox("S2"), "01" + boxGTIN + "10OLD\x1d21S2"} {
		c.get("/orders?q="+url.QueryEscape(text)).has(ok, "T-9")
	}
	c.get("/orders?q=" + url.QueryEscape("(01)"+milkGTIN+"(21)S2")).lacks("T-9")

	order := "/orders/" + s.id("allocations")
	c.post(order, with(c.get(order).form("return"), "lines.0.sku", "PILL", "lines.0.lot", oldBox("S1"),
		"lines.0.quantity", "2", "lines.0.pack", "strip")).has(ok, "Serial S1 · 14 returned")
}

func TestTheTillAndTheTraceExplainAStandIn(t *testing.T) {
	t.Parallel()
	s := pillShop(t)
	s.Admin.Must(t, "POST /v1/allocations", `{"warehouse": "W1", "lines": [{"sku": "PILL", "quantity": 56}]}`)
	c := s.as("admin")
	c.scanAndBook("/till", "warehouse=W1", oldBox("S1"), "sell").has(ok, "The pack is of lot OLD")
	recall := s.Admin.Must(t, "POST /v1/recalls", `{"sku": "PILL", "lots": ["OLD"], "reason": "Test"}`).Get("id")
	c.get("/recalls/"+recall+"/report").has(ok, "Scanned as lot", "Serial S1")
}

func TestScaleLabelsGiveTheirWeightOrAskForIt(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	s.Admin.Must(t, "PUT /v1/products/HAM", `{"name": "Ham", "unit": "kg"}`)
	s.Admin.Must(t, "POST /v1/receipts", `{"warehouse": "W1", "lines": [{"sku": "HAM", "quantity": 5}]}`)
	c := s.as("admin")
	waiting := c.scanAll("/till", ham250g, ham1200g, priced)
	mistyped := c.post("/till",
		with(waiting.fields(), "give_to", "HAM", "product.kind", "grams", "product.prefix", "219"))
	mistyped.has(http.StatusUnprocessableEntity, "must be the first digits of "+ham250g)
	weighed := c.post("/till", with(waiting.fields(), "give_to", "HAM", "product.kind", "grams")).
		has(ok, "1 scan is waiting")
	asked := c.post("/till", with(weighed.fields(), "give_to", "HAM", "product.kind", "price")).
		has(ok, "does not say how much Ham")
	basket := with(asked.fields(), "warehouse", "W1", "book", "sell")
	c.post("/till", basket).has(http.StatusUnprocessableEntity, "gives a price")
	c.post("/till", with(asked.fields(), "warehouse", "W1", "book", "sell", "lines.2.quantity", "0.05")).has(ok, "Sold")
	s.expect("SELECT quantity FROM batches WHERE sku = 'HAM'", "3.5")
}

func TestAnUnknownBarcodeBecomesAPacksOrATraceCodesPrefix(t *testing.T) {
	t.Parallel()
	s := pillShop(t)
	c := s.as("admin")
	waiting := c.scanAll("/transfers/new", traceCode, traceCode[:19]+"8", traceCode, unknownGTIN).
		has(http.StatusUnprocessableEntity, "No product has the barcode "+traceCode)
	c.post("/transfers/new",
		with(waiting.fields(), "give_to", "PILL", "product.pack", "box", "product.quantity", "30")).
		has(http.StatusUnprocessableEntity, "differs from the 28")
	traced := c.post("/transfers/new", with(waiting.fields(), "give_to", "PILL", "product.pack", "Box")).has(ok)
	packed := c.post("/transfers/new", with(traced.fields(), "give_to", "PILL", "product.kind", "pack",
		"product.pack", "tub", "product.quantity", "100")).has(ok)
	sent := c.post("/transfers/new", with(packed.fields(), "from", "W1", "to", "W2", "book", "transfer")).
		has(ok, "2 boxes", "1 tub")
	s.expect(pillsLeft, "180")
	c.post(sent.path, with(sent.form("part"), "lines.0.batch_id", s.id("batches WHERE lot = 'OLD'"),
		"lines.0.quantity", "3", "lines.0.pack", "strip")).has(ok)
	s.expect(pillsLeft, "201")
}

func TestADeliveryCountsAndPricesThePackThatItsLineShows(t *testing.T) {
	t.Parallel()
	s := pillShop(t)
	b := openBrowser(t, s.URL)
	b.signIn("admin")
	b.open("/receive")
	b.choose("main [name=warehouse]", "W2")
	box := "01" + boxGTIN + "1760013110L3\x1d21"
	b.scanAtOnce(box+"S1", box+"S2", box+"S1")
	b.see("is in the list already", "Cost per box (28)")
	b.lists("2 PILL L3")
	b.choose(`[name="lines.0.pack"]`, "strip")
	b.see("Cost per strip (7)")
	b.fill(`[name="lines.0.unit_cost"]`, "1")
	b.scan(unknownGTIN)
	b.choose(`[name="product.kind"]`, "pack")
	b.lookAtBothWidths("receive-packs", desktop)
	b.click("[name=forget]")
	b.click("[name=book]")
	b.see("Received 1 batch")
	s.expect("SELECT quantity || ' ' || total_cost::int FROM batches WHERE lot = 'L3'", "14 2")

	b.open("/batches/" + s.id("batches WHERE lot = 'L3'"))
	b.click("#count summary")
	b.fill("#count [name=quantity]", "1")
	b.choose("#count [name=pack]", "box")
	b.click("#count button")
	b.see("1 box")
	b.lookAtBothWidths("batch-packs", desktop)
	b.open("/till")
	b.choose("main [name=warehouse]", "W2")
	b.scan(box + "S1")
	b.see("Serial S1")
	b.lookAtBothWidths("till-packs", desktop)
	b.click("[value=sell]")
	b.click("#sale header a")
	b.click("#return summary")
	b.lookAtBothWidths("order-packs", desktop)
	for name, path := range map[string]string{"product-packs": "/product", "product-edit-packs": "/product/edit"} {
		b.open(path + "?sku=PILL")
		b.lookAtBothWidths(name, desktop)
	}
}
