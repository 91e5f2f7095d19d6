package console_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/fefo/fefo/internal/access"
)

func (b browser) signOut() {
	b.open("/account")
	b.click("form:has([value=sign-out]) button")
	b.see("You are signed out")
}

// beginBasket signs in, and scans one pack of that lot at the till.
func (b browser) beginBasket(lot string) {
	b.signIn("admin")
	b.open("/till")
	b.choose("main [name=warehouse]", "W1")
	b.scan(milkOf(lot))
	b.lists("1 MILK " + lot)
}

// newTab shares the browser's sign-in and storage.
func (b browser) newTab() browser {
	ctx, closeTab := chromedp.NewContext(b.ctx)
	b.t.Cleanup(closeTab)
	return browser{b.t, ctx, b.base}
}

func TestDraftsOutliveNavigationAndSignInAndAreShownToNobodyElse(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	b := openBrowser(t, s.URL)
	b.signIn("admin")
	references := map[string]string{"/receive": "supplier_ref", "/transfers/new": "reference", "/till": "order_ref"}
	for path, reference := range references {
		b.open(path)
		b.scan(milkOf("A"))
		b.fill(`[name="lines.0.quantity"]`, "3")
		b.fill("[name="+reference+"]", path)
	}
	b.do(chromedp.Reload())
	b.lists("3 MILK A")

	b.signOut()
	b.signIn(s.hire(access.Warehouse))
	b.open("/receive")
	b.scan(milkOf("B"))
	b.lists("1 MILK B")
	b.holds("[name=supplier_ref]", "")

	b.signOut()
	b.signIn("admin")
	const place = ".draft :is([name=warehouse], [name=from])"
	for path, reference := range references {
		b.open(path)
		b.lists("3 MILK A")
		b.holds("[name="+reference+"]", path)
		b.see("This list was kept for you")
		b.choose(place, "W2")
		b.click(".start-over summary")
		b.click("[name=clear]")
		b.lists("")
		b.holds(place, "W2")
	}
	b.do(chromedp.Reload())
	b.lists("")
}

func TestAnEndedSignInSaysThatNothingWasBookedAndKeepsTheTransfer(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	b := openBrowser(t, s.URL)
	b.signIn("admin")
	b.open("/transfers/new")
	b.choose("[name=from]", "W1")
	b.choose("[name=to]", "W2")
	b.scan(milkOf("A"))
	b.lists("1 MILK A")
	if _, err := s.Primary.Exec(t.Context(), "UPDATE sessions SET expires_at = now()"); err != nil {
		t.Fatal(err)
	}
	b.click("[name=book]")
	b.see("nothing was booked")
	b.lookAtBothWidths("sign-in-ended", desktop)
	b.fill("[name=name]", "admin")
	b.fill("[name=password]", password+"\r")
	b.lists("1 MILK A")
	s.expect("SELECT count(*) FROM transfers", "0")
	b.click("[name=book]")
	b.see("on its way")
	b.do(chromedp.NavigateBack())
	b.lists("")
	s.expect("SELECT count(*) FROM transfers", "1")
}

func TestASaleWhoseAnswerWasLostIsBookedOnceThoughThePageIsLeft(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	network := s.behindWiFi()
	b := openBrowser(t, network.URL)
	b.beginBasket("A")
	network.setDown(true)
	b.click("[value=sell]")
	b.see("No connection")
	b.scanAtOnce(milkOf("B"))
	b.do(chromedp.Navigate("about:blank"))
	network.setDown(false)
	b.open("/till")
	b.lists("1 MILK B")
	s.expect("SELECT string_agg(lot || ' ' || quantity, ', ' ORDER BY lot) FROM batches", "A 9, B 10")
}

func TestAnotherTabNeitherSellsABasketAgainNorShowsItToTheNextPerson(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	b := openBrowser(t, s.URL)
	b.beginBasket("A")
	other := b.newTab()
	other.open("/till")
	other.lists("1 MILK A")
	other.click("[value=sell]")
	other.see("1 from A")

	b.scan(milkOf("B"))
	b.lists("1 MILK B")
	other.signOut()
	other.signIn(s.hire(access.POS))
	b.until(`document.getElementById("dock").dataset.person == "pos"`)
	b.lists("")
	s.expect("SELECT count(*) FROM allocations", "1")
}

func TestAProductOrABarcodeIsAddedWithoutLeavingTheDelivery(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	b := openBrowser(t, s.URL)
	b.signIn(s.hire(access.Warehouse))
	b.open("/receive")
	b.choose("main [name=warehouse]", "W1")
	const ham, carton = "010" + unknownGTIN + "1760013110H1", "01195212340000101760013110C"
	b.scanAtOnce(ham, carton, ham)
	b.see("3 scans are waiting")
	b.click("#new-product summary")
	b.fill(`[name="product.name"]`, "Smoked ham")
	b.fill(`[name="product.sku"]`, "MILK\r")
	b.see("belongs to Whole milk already")
	b.lookAtBothWidths("receive-unknown", desktop)
	b.fill(`[name="product.sku"]`, "HAM\r")
	b.lists("2 HAM H1")

	b.click("[name=book]")
	b.see("nothing is booked yet, because a scanned barcode has no product")
	b.fill("[name=owner]", "whole\r")
	b.click("[name=give_to]")
	b.lists("2 HAM H1, 1 MILK C")
	b.click("[name=book]")
	b.see("Received 2 batches")
	milk := s.Admin.Must(t, "GET /v1/products/MILK", "")
	if milk.Get("name") != "Whole milk" || milk.Get("gtins.0") != milkGTIN || milk.Get("gtins.1") != "19521234000010" {
		t.Errorf("the milk is %s", milk.Body)
	}
}

func TestScansAreAnsweredInTheLanguageOfThePage(t *testing.T) {
	t.Parallel()
	network := milkShop(t).behindWiFi()
	b := openBrowser(t, network.URL)
	b.signIn("admin")
	b.open("/account")
	b.click("[name=language][value=zh-CN]")
	b.ready("html[lang=zh-CN] h1")
	b.open("/receive")
	network.setDown(true)
	b.scanAtOnce(milkOf("A"), misreadGTIN, unknownGTIN)
	b.see("网络已断开", "3 次扫码待发送")
	network.setDown(false)
	b.see("没有商品使用条码", "请重新扫描", "收货（1 项）")
	b.click("#new-product summary")
	b.lookAtBothWidths("receive-chinese", desktop)
}

func TestACashierLeavesOutAnUnknownBarcodeButCannotGiveItAProduct(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	c := s.as(s.hire(access.POS))
	waiting := c.post("/till", "do=draft&find="+unknownGTIN)
	waiting.lacks(`name="find_owner"`, `name="create"`)
	c.post("/till", with(waiting.fields(), "give_to", "MILK")).has(http.StatusForbidden, "1 scan is waiting")
	c.post("/till", with(waiting.fields(), "forget", "true")).has(ok).lacks(`name="unknown"`)
}

func TestAScannedCartonIsNotCountedAsOneMoreBottle(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	s.Admin.Must(t, "PUT /v1/products/MILK",
		`{"packs": [{"name": "carton", "quantity": 6, "gtins": ["19521234000010"]}]}`)
	c := s.as("admin")
	bottle := c.post("/till", "do=draft&find="+milkGTIN).fields()
	both := c.post("/till", with(bottle, "find", "19521234000010")).fields()
	c.post("/till", with(both, "warehouse", "W1", "book", "sell")).has(ok, "Sold")
	s.expect("SELECT sum(quantity) FROM batches", "13")
}

func TestASwapRefusesAPackOfAnotherProductOrWithoutALot(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	s.Admin.Must(t, "PUT /v1/products/HAM", `{"name": "Smoked ham", "gtins": ["`+unknownGTIN+`"]}`)
	c, pick := s.as("admin"), "/picking/"+s.hold("1")
	swap := "do=swap&quantity=1&reason=r&batch_id=" + s.id("batches") + "&to_lot="
	c.post(pick, swap+url.QueryEscape("(01)0"+unknownGTIN+"(10)B")).has(http.StatusConflict, "is Smoked ham")
	c.post(pick, swap+milkGTIN).has(http.StatusUnprocessableEntity, "has no lot in it")
	s.expect("SELECT lot FROM batches WHERE locked_quantity > 0", "A")
}

func TestBackAndReloadNeverOfferToSendAFormAgain(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	b := openBrowser(t, s.URL)
	b.signIn("admin")
	b.open("/batches/" + s.id("batches"))
	b.click("#adjust summary")
	b.fill("#adjust [name=quantity]", "99")
	b.fill("#adjust [name=reason]", "Dropped\r")
	b.ready("[data-code]")
	b.click("nav [href='/orders']")
	b.ready("[name=q]")
	b.do(chromedp.NavigateBack())
	b.ready("#adjust")

	b.open("/admin/tokens")
	b.click("[name=roles][value=pos]")
	b.fill("main [name=name]", "till-1\r")
	b.see("shown only this once")
	b.do(chromedp.Reload())
	b.see("till-1")
	b.until(`!document.querySelector("#secret, [data-code]")`)
}
