package console_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/fefo/fefo/internal/access"
)

const ok = http.StatusOK

func TestABatchIsAdjustedMovedAndSentFromItsPage(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	c, id := s.as(s.hire(access.Warehouse)), s.id("batches")
	batch := "/batches/" + id
	c.post(batch, "do=adjust&kind=damage&quantity=2&reason=Dropped").has(ok, "2 damaged")
	c.post(batch, "do=dispose&kind=dispose&from=damaged&quantity=2&reason=Binned").has(ok, "Binned")
	c.post(batch, "do=revalue&kind=revalue&unit_cost=1.5&reason=Invoice").has(ok, "12.00")
	c.post(batch, "do=correct&kind=correct&lot=A1&reason=Typo").has(http.StatusUnprocessableEntity,
		"Is required, unless")
	c.post(batch, "do=correct&kind=correct&lot=A1&reason=Typo&expires_on="+inDays(3)).has(ok, "Lot A1", "days left")
	c.post(batch, "do=move&location=Z-9&quantity=1&bucket=sellable").has(ok, "Shop W1, Z-9")
	sent := c.post(batch, "do=transfer&from=W1&to=W2&lines.0.bucket=sellable&lines.0.quantity=4&lines.0.batch_id="+
		id).has(ok, "In transit").path
	c.post(sent, "do=receive&for=part&lines.0.quantity=3&location=N-1&lines.0.batch_id="+id).has(ok, "booked in")
	c.post(sent, "do=lose&reason=Fell+off").has(ok, "1 of Whole milk lost")
	c.post("/batches/"+s.id("batches WHERE lot = 'B'"), "do=void&kind=void&reason=Twice").has(ok, "voided",
		"Sells next")
	s.expect("SELECT string_agg(location || ' ' || quantity, ', ' ORDER BY id) FROM batches WHERE NOT deleted",
		"A-2 3, Z-9 1, N-1 3")
}

func TestScansBuildAReceiptThatOnlyItsButtonBooks(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	c := s.as("admin")
	scan := "do=draft&warehouse=W2&find=" + url.QueryEscape("01"+milkGTIN+"10K7\x1d17600131")
	const line = "&lines.0.sku=MILK&lines.0.lot=K7&lines.0.expires_on=2060-01-31&lines.0.quantity="
	c.post("/receive", scan).has(ok, `value="K7"`, `value="2060-01-31"`)
	c.post("/receive", scan+line+"11&lines.0.barcode="+milkGTIN).has(ok, `value="12"`).lacks("lines.1.")
	c.post("/receive", "do=draft&find=nothing"+line+"12").has(http.StatusUnprocessableEntity, "No product has",
		`value="K7"`)
	c.post("/receive", "do=draft&remove=0"+line+"12").has(ok).lacks("lines.0.")
	c.post("/receive", "do=draft&warehouse=W2&book=1"+line+"1,5").has(http.StatusUnprocessableEntity,
		"Line 1: quantity", `value="1,5"`)
	s.expect("SELECT count(*) FROM batches", "2")
	c.post("/receive", "do=draft&warehouse=W2&book=1"+line+"+12+").has(ok, "Received 1 batch into W2")
	s.expect("SELECT quantity FROM batches WHERE lot = 'K7'", "12")
}

func TestAnOfflineDiscrepancyLeavesTheListOnceResolved(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	s.Admin.Must(t, "POST /v1/allocations", `{"warehouse": "W1", "mode": "offline", "sold_at": "`+
		time.Now().Format(time.RFC3339)+`", "lines": [{"sku": "MILK", "quantity": "21"}]}`)
	c := s.as(s.hire(access.Warehouse))
	c.get("/overview").has(ok, "1 discrepancy")
	c.post("/discrepancies", "do=resolve&reason=Recounted&for="+s.id("discrepancies")).has(ok, "There are none")
	c.get("/discrepancies?resolved=1").has(ok, "Resolved by warehouse: Recounted")
}

func TestATransferIsDraftedSentAndTakenBack(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	c := s.as("admin")
	sent := c.post("/transfers/new",
		"do=draft&book=1&from=W1&to=W2&lines.0.sku=MILK&lines.0.quantity=12&lines.0.lot=").has(ok, "on its way").path
	s.expect("SELECT sum(quantity) FROM batches", "8")
	c.post(sent, "do=cancel&reason=No+van").has(ok, "Cancelled")
	s.expect("SELECT sum(quantity) FROM batches", "20")
}

func TestANewProductOrWarehouseNeverReplacesAnOldOne(t *testing.T) {
	t.Parallel()
	c := milkShop(t).as("admin")
	c.post("/product/edit", "do=save&sku=MILK&name=Other").has(http.StatusUnprocessableEntity, "belongs to Whole milk")
	c.post("/admin/warehouses", "do=add&code=W1&name=Other&time_zone=UTC").has(http.StatusUnprocessableEntity,
		"belongs to Shop W1")
	made := c.post("/product/edit", "do=save&name=Tea&sku="+url.QueryEscape("../茶 #1&2")).has(ok, "../茶 #1&2").path
	c.post(strings.Replace(made, "?", "/edit?", 1),
		"do=save&name=Green+tea&stop_sale_days=3&gtins=9521234000020%0D%0A").has(ok, "Green tea", "3 days before",
		"09521234000020")
}

func TestAnOrderIsReleasedOrReturnedFromItsPage(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	c := s.as(s.hire(access.POS))
	c.post("/orders/"+s.hold("5"), "do=release").has(ok, "Released")
	sold := c.post("/orders/"+s.hold("12"), "do=confirm").has(ok, "Take a return").path
	c.post(sold, "do=return&sold_from=unread&lines.0.sku=MILK&lines.0.quantity=13").
		has(http.StatusConflict, `value="13"`)
	c.post(sold, "do=return&lines.0.sku=MILK&lines.0.quantity=1&lines.0.lot=a").has(ok, "1 returned")
	s.expect("SELECT string_agg(quantity || '/' || frozen_quantity, ' ' ORDER BY lot) FROM batches", "1/1 8/0")
}

func TestPrintingStartsThePickAndAChangedListCannotBeFinishedUnseen(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	id := s.hold("4")
	c, list := s.as(s.hire(access.Picker)), "/picking/"+id
	if got := c.get(list + "/print").path; got != list {
		t.Errorf("a list that could still lapse was shown at %s", got)
	}
	c.post(list, "do=print").has(ok, "Barcode "+id)
	if order := s.Admin.Must(t, "GET /v1/allocations/"+id, ""); order.Get("picking") != "true" ||
		order.Get("expires_at") != "" {
		t.Errorf("printing left the order as %s", order.Body)
	}
	c.get(list+"?seen=2").has(ok, "0 of 1 picked") // where a sign-in leads when a poll found the session over
	c.get("/picking?order="+id).has(ok, "0 of 1 picked")
	c.post(list, "do=short&quantity=1&batch_id="+s.id("batches")).has(ok, "0 of 2 picked", "A-10").lacks("A recall")
	c.post(list, "do=swap&quantity=3&to_lot=b&reason=Blocked&batch_id="+s.id("batches")).has(ok, "0 of 1 picked",
		"0 of 4")
	c.post(list, "do=finish&expected_version=2").has(http.StatusConflict, "has changed since")
	s.expect("SELECT status FROM allocations", "held")
}

func TestARecallIsClearedCheckedAndLiftedByThoseWhoMay(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	clerk := s.as(s.hire(access.Warehouse))
	clerk.get("/recalls/new?sku=MILK&lots=A&all_lots=true").has(http.StatusUnprocessableEntity, "only one of the three")
	recall := clerk.post("/recalls/new?sku=MILK&lots=a", "do=block&reason=Glass&sku=MILK&lots=a%0D%0AZ").has(ok,
		"lots a, Z", "Shop W1 · A-2").path
	id := strings.TrimPrefix(recall, "/recalls/")
	clerk.get(recall).has(ok, "/clearing?recall="+id)
	page, writeOff := "/clearing?recall="+id, "do=clearing&warehouse=W1&kind=dispose&reason=Binned&recall_id="+id
	clerk.post(page, confirming(writeOff, clerk.post(page, writeOff))).has(ok, "Disposal note")
	clerk.get(recall).has(ok, "Disposed of 10", "none is left")
	clerk.post(recall, "do=check&for=W1&warehouse=W1&reason=Clear").has(ok, "No shelf awaits")
	clerk.post(recall, "do=lift&reason=Safe").has(http.StatusForbidden, "may not lift")
	s.as(s.hire(access.Quality)).post(recall, "do=lift&reason=Safe").has(ok, "Lifted")
}
