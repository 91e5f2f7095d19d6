package console_test

import (
	"crypto/rand"
	"fmt"
	"html"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"
)

// batchOf is the id of the lot's first batch.
func (s shop) batchOf(lot string) string { return s.id("batches WHERE lot = '" + lot + "'") }

func (s shop) receiveMilk(lot, quantity string, days int) {
	s.Admin.Must(s.t, "POST /v1/receipts", fmt.Sprintf(`{"warehouse": "W1", "lines": [{"sku": "MILK", "lot": %q,
		"quantity": %q, "expires_on": %q, "unit_cost": "1.50", "location": "C-4"}]}`, lot, quantity, inDays(days)))
}

// link is the first address on the page that begins so.
func (a answer) link(beginning string) string {
	a.t.Helper()
	found := regexp.MustCompile(`href="(` + regexp.QuoteMeta(beginning) + `[^"]*)"`).FindStringSubmatch(a.body)
	if found == nil {
		a.t.Fatalf("%s has no link to %s", a.path, beginning)
	}
	return html.UnescapeString(found[1])
}

func TestABatchThatIsGoneCanStillBeReached(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	s.receiveMilk("OOPS", "3", 30)
	s.sell("10")
	c, sold, voided := s.as("admin"), "/batches/"+s.batchOf("A"), "/batches/"+s.batchOf("OOPS")
	c.post(voided, "do=void&kind=void&reason=Typed twice").has(ok, sold, voided, "Voided", "None left")
	c.get(voided).has(ok, "Voided", "Typed twice").lacks("Book the count", "Recall this lot")
	c.get("/stock?q=oop").has(ok, voided)
	c.get(c.get("/stock?q=a").link("/stock/batches")).has(ok, sold).lacks(voided)
	c.get("/stock/batches?state=any").has(http.StatusNotFound)
}

func TestTheWholeHistoryIsListedAndExportedForOnesOwnWarehouses(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	s.sell("4")
	c := s.as("admin")
	history := c.get(c.get("/stock").link("/stock/history")).has(ok, "Whole milk", "Receipt", "−4")
	c.get(history.link("/stock/history?format=csv")).has(ok, ",sale,10,-4,6,")

	duo := s.local("W2")
	for _, path := range []string{"/stock/history", "/stock/batches?state=gone", "/export/ledger?format=csv"} {
		duo.get(path).has(ok).lacks("Whole milk", "MILK")
	}
}

func TestStockTotalsAndExportFollowTheSearch(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	s.Admin.Must(t, "PUT /v1/products/CF", `{"name": "Crème fraîche & co"}`)
	s.Admin.Must(t, "POST /v1/receipts",
		`{"warehouse": "W1", "lines": [{"sku": "CF", "quantity": "4", "unit_cost": "2.25"}]}`)
	s.receiveMilk("C", "2", 30)
	c := s.as("admin")
	c.get("/stock").has(ok, "2 products in stock", "4 batches, which cost 12.00")
	found := c.get("/stock?q=creme+%26+co").has(ok, "Crème", "1 batch, which cost 9.00")
	c.get(strings.Replace(found.link("/export/batches"), "xlsx", "csv", 1)).has(ok, "Crème").lacks("MILK")
}

func TestEachExpiryTileOpensTheStockThatItCounts(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	s.receiveMilk("PAST", "2", -1)
	s.receiveMilk("TODAY", "4", 0)
	c := s.as("admin")
	overview := c.get("/overview").has(ok, "<dd>3.00<", "<dd>6.00<")
	expired := c.get(overview.link("/stock/expired")).has(ok, "1 batch, which cost 3.00", "PAST")
	expired.lacks("TODAY")
	c.get(strings.Replace(expired.link("/export/"), "xlsx", "csv", 1)).has(ok, "PAST").lacks("TODAY")
	c.get(overview.link("/stock/expiring?days=6")).has(ok, "1 batch, which cost 6.00").lacks("PAST")
}

func TestMissingAndReturnedUnitsNeedAttentionUntilTheyAreSeenTo(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	c, a, b := s.as("admin"), s.batchOf("A"), s.batchOf("B")
	s.Admin.Must(t, "POST /v1/allocations/"+s.hold("2")+"/short-picks", `{"batch_id": "`+a+`", "quantity": "1"}`)
	milkB := `"lines": [{"sku": "MILK", "lot": "B", "quantity": "1"}]}`
	sale := s.Admin.Must(t, "POST /v1/allocations", `{"warehouse": "W1", `+milkB).Get("id")
	s.Admin.Must(t, "POST /v1/allocations/"+sale+"/returns", `{`+milkB)

	overview := c.get("/overview").has(ok, "1 batch with missing units", "1 batch with returned or frozen")
	c.get(overview.link("/stock/batches?state=missing")).has(ok, a, "A-2", "1 missing").lacks(b)
	c.get(overview.link("/stock/batches?state=to_inspect")).has(ok, b, "1 frozen").lacks(a)

	c.post("/batches/"+a, "do=count&kind=count&quantity=9&reason=Counted&expected_version="+
		s.value("SELECT version FROM batches WHERE lot = 'A'")).has(ok)
	c.post("/batches/"+b, "do=adjust&kind=unfreeze&quantity=1&reason=Sealed").has(ok)
	c.get("/overview").lacks("/stock/batches?state=")
}

// transferWithALoss sends 5 of a new lot, of which 2 never arrive, and returns the transfer's page.
func (s shop) transferWithALoss() string {
	s.receiveMilk("SENT", "5", 5)
	path := "/transfers/" + s.Admin.Must(s.t, "POST /v1/transfers",
		`{"from": "W1", "to": "W2", "lines": [{"sku": "MILK", "quantity": "5"}]}`).Get("id")
	c := s.as("admin")
	c.post(path, "do=receive&lines.0.quantity=3&lines.0.batch_id="+s.batchOf("SENT")).has(ok)
	c.post(path, "do=lose&reason=Fell off the van").has(ok)
	return path
}

func TestATransferWithALossSaysWhatWasLost(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	c := s.as("admin")
	c.get(s.transferWithALoss()).has(ok, "Received, with a loss", "2 of Whole milk lost", "Cost 3.00").
		lacks("tag good")
	c.get("/transfers").has(ok, "Received, with a loss").lacks("tag good")
}

func TestAnOfflineOrderShowsWhenItWasSold(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	soldAt := time.Now().UTC().Add(-3 * time.Hour).Format(time.RFC3339)
	id := s.Admin.Must(t, "POST /v1/allocations", `{"warehouse": "W1", "mode": "offline", "sold_at": "`+soldAt+
		`", "lines": [{"sku": "MILK", "quantity": "1"}]}`).Get("id")
	uploadedAt := s.value(`SELECT to_char(created_at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS') FROM allocations`)
	for _, path := range []string{"/orders", "/orders/" + id} {
		s.as("admin").get(path).has(ok, soldAt).lacks(uploadedAt)
	}
}

func TestAReleasedOrderSaysWhoReleasedItAndWhy(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	c, first, second := s.as("admin"), "/orders/"+s.hold("2"), "/orders/"+s.hold("1")
	c.post(first, "do=release&reason=Never collected").has(ok)
	c.post(second, "do=release").has(ok, "No reason was given")
	c.get(first).has(ok, "Released by admin", "Reason: Never collected")
}

func TestOrdersThatShareAReferenceSaySo(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	c, first := s.as("admin"), "/orders/"+s.hold("2")
	c.get("/orders?q=web-1").has(ok, first).lacks("Several orders")
	c.get(first).lacks("Other orders")
	second := "/orders/" + s.hold("1")
	c.get("/orders?q=web-1").has(ok, first, second, "Several orders match")
	c.get(second).has(ok, "Other orders have this reference too")
}

func TestEveryWarningOfAReceiptIsShownOrCounted(t *testing.T) {
	t.Parallel()
	c := milkShop(t).as("admin")
	const line = "&lines.#.sku=MILK&lines.#.quantity=1&lines.#.expires_on=2020-01-01&lines.#.lot="
	receiveExpired := func(lots []string) answer {
		form := "do=draft&book=receive&warehouse=W1"
		for i, lot := range lots {
			form += strings.ReplaceAll(line, "#", fmt.Sprint(i)) + lot
		}
		return c.post("/receive", form)
	}
	var numbered, random []string
	for i := range 200 {
		numbered, random = append(numbered, fmt.Sprintf("OLD-%03d", i)), append(random, rand.Text()+rand.Text())
	}
	receiveExpired(numbered).has(ok, numbered...).lacks("more warnings")
	receiveExpired(random).has(ok, random[30], "more warnings")
}

func TestDisposalStartsAtTheReturnedPacksWhenOnlyThoseAreLeft(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	s.sell("10")
	s.Admin.Must(t, "POST /v1/allocations/"+s.id("allocations")+"/returns",
		`{"lines": [{"sku": "MILK", "lot": "A", "quantity": "2"}]}`)
	s.Admin.Must(t, "POST /v1/recalls", `{"sku": "MILK", "lots": ["A"], "reason": "Sour"}`)
	s.as("admin").get("/batches/"+s.batchOf("A")).has(ok, "Frozen (2)").lacks("(0)")
}

func TestAReceiptLineCanBeVoidedAfterItsLotIsCorrected(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	c, path := s.as("admin"), "/batches/"+s.batchOf("A")
	s.Admin.Must(t, "POST /v1"+path+"/adjustments", `{"kind": "correct", "lot": "A1", "reason": "Typo"}`)
	c.post(path, "do=void&kind=void&reason=Never came").has(ok, "The receipt line is voided")
	s.expect("SELECT deleted FROM batches WHERE lot = 'A1'", "true")
}

func TestEachFormAsksBeforeItMakesASKUThatLooksLikeAnother(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	c := s.as("admin")
	for path, form := range map[string]string{
		"/product/edit": "do=save&name=Oat drink&sku=milk",
		"/receive":      "do=draft&create=true&product.name=Soya drink&product.sku=Mi1k",
	} {
		before := s.value("SELECT count(*) FROM products")
		c.post(path, form).has(http.StatusUnprocessableEntity, "the SKU of Whole milk", "It is another product")
		s.expect("SELECT count(*) FROM products", before)
		c.post(path, form+"&another_product=true").has(ok, " drink")
	}
	s.expect("SELECT count(*) FROM products", "3")
}

func TestTheImportPreviewPointsOutAnotherWarehouseAndNoCost(t *testing.T) {
	t.Parallel()
	b := openBrowser(t, milkShop(t).URL)
	b.signIn("admin")
	preview := func(text string) {
		b.open("/import")
		b.choose("#import [name=warehouse]", "W1")
		b.upload(text)
		b.see("Import 1 row into Shop W1")
	}
	preview("sku,quantity,warehouse\nOATS,5,W2\n")
	b.see(`this stock is in "W2", but it goes into W1`, "No cost column is read")
	b.lookAtBothWidths("import-warnings", desktop)
	preview("sku,quantity,warehouse,unit cost\nOATS,5,Shop W1,2\n")
	b.until(`!document.querySelector("#review .alert") && !document.body.innerText.includes("goes into")`)
}

func TestAPhoneShowsEveryFigureWhole(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	transfer := s.transferWithALoss()
	s.receiveMilk("VAST", "987654321098", 1)
	s.sell("3")
	b := openBrowser(t, s.URL)
	b.signIn("admin")
	b.resize(phone)
	for name, path := range map[string]string{"vast-overview": "/overview", "vast": "/batches/" + s.batchOf("VAST")} {
		b.open(path)
		b.until(`[...document.querySelectorAll(".figures dd")].every((figure) => {
			const number = new Range();
			number.selectNode(figure.firstChild);
			return number.getClientRects().length == 1;
		})`)
		b.look(name)
	}
	b.open("/orders/" + s.id("allocations"))
	b.see("Cost of the goods", "Cost 4.50")
	const tableFits = `document.querySelector(".table").scrollWidth <= document.querySelector(".table").clientWidth`
	b.open(transfer)
	b.until(`[...document.querySelectorAll("td")].every((cell) => cell.checkVisibility()) && ` + tableFits)
	b.look("transfer-loss")
	s.Admin.Must(t, "PUT /v1/products/MILK", `{"name": "Pasteurised milk"}`)
	s.receiveMilk("PAST", "120", -150)
	b.open("/stock/expired")
	b.until(tableFits)
}
