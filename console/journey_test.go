package console_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

	"github.com/fefo/fefo/internal/access"
)

const markup = `<script>document.title="run"</script>`

// Its dates could be day or month first, and its quantity column has an unusual name.
const stockFile = `SKU,Name,Lot,Expiry,Location,On the shelf
MILK,Whole milk,A,01/03/2060,A-2,5
MILK,Whole milk,B,01/04/2060,A-10,20
TAG,"<script>document.title=""run""</script>",T1,01/05/2060,B-1,9
`

func TestFromAnEmptyServerToTheTraceOfALotRecalledDuringAPick(t *testing.T) {
	t.Parallel()
	s := emptyShop(t)
	office := openBrowser(t, s.URL)
	office.signIn("admin")
	setUp(office)
	s.expect("SELECT sum(quantity) FROM batches WHERE extract(day FROM expires_on) = 1", "34")

	office.open("/till")
	office.fill("[name=order_ref]", "T-1")
	office.fill("[name=customer_ref]", "card 17")
	office.fill("[name=find]", "whole\r")
	office.fill(`[name="lines.0.quantity"]`, "2")
	office.fill("[name=find]", "TAG\r")
	office.see(markup)
	office.lookAtBothWidths("till-basket", desktop)
	office.click("[value=sell]")
	office.see("2 from A", "The earliest expiry that may sell", "1 × "+markup)
	office.until(`document.title == "Till · fefo" && !document.querySelector("main script")`)

	s.Admin.Must(t, "PUT /v1/products/MILK", `{"name": "Whole milk", "gtins": ["`+milkGTIN+`"]}`)
	s.hold("4")
	floor := openBrowser(t, s.URL)
	floor.resize(phone)
	floor.signIn(s.hire(access.Picker))
	floor.click(".job button")
	floor.see("A-2", "0 of 2 picked")
	floor.scan("(01)" + milkGTIN + "(10)B")
	floor.see("Wrong pack", "this pack is lot B")
	floor.look("pick-wrong")
	floor.scan("(01)" + milkGTIN + "(10)A")
	floor.see("1 of 2 picked")

	office.open("/recalls")
	office.fill("[name=q]", "a")
	office.click("#found .primary")
	office.see("Nothing is blocked yet", "WEB-1")
	s.expect("SELECT count(*) FROM recalls", "0")
	office.fill("[name=reason]", "Glass in a bottle\r")
	office.see("Blocked: ", "On the trolley of order WEB-1", "card 17")

	floor.see("A recall changed this list", "Take off the trolley", "3 × Whole milk")
	floor.look("pick-recalled")
	floor.click(".put-back button")
	floor.see("Put back.")
	floor.click("#scan button")
	floor.click("#finish button")
	floor.see("Order WEB-1 is finished", "Nothing to pick")
	s.expect("SELECT string_agg(lot || ' ' || quantity || ' ' || status, ', ' ORDER BY lot) FROM batches "+
		"WHERE sku = 'MILK'", "A 3 recalled, B 16 active")

	trace := office.download(`#trace a[href$="csv"]`)
	if !slices.ContainsFunc(strings.Split(trace, "\n"), func(row string) bool {
		return strings.Contains(row, "T-1,card 17") && strings.Contains(row, "assigned")
	}) {
		t.Errorf("the trace lacks the sale of the recalled lot:\n%s", trace)
	}
}

// setUp goes through the first run: a warehouse, a file, a token.
func setUp(b browser) {
	b.see("Welcome to fefo")
	b.lookAtBothWidths("first-run", desktop)
	b.fill("[name=name]", "Corner shop")
	b.fill("[name=code]", "W1\r")
	b.click(`a[href^="/import"]`)

	file := filepath.Join(b.t.TempDir(), "stock.csv")
	if err := os.WriteFile(file, []byte(stockFile), 0o600); err != nil {
		b.t.Fatal(err)
	}
	b.do(chromedp.SetUploadFiles(b.ready("[name=file]"), []string{file}))
	b.see("Nothing is imported yet", "no quantity column", "choose below")
	b.lookAtBothWidths("import-refused", desktop)
	b.choose(`select:has([value="quantity="])`, "quantity=On the shelf")
	b.choose("[name=date_order]", "dmy")
	b.see("1 Mar 2060", markup)
	b.lookAtBothWidths("import-preview", desktop)
	b.click("#review [name=book]")
	b.see("Imported 3 rows: 34 units", "Your stock is in")

	b.click("form:has([value=token]) button")
	b.see("shown only this once", "fefo_")
	b.lookAtBothWidths("first-run-token", desktop)
}

// download clicks a link and returns the file that the browser saves.
func (b browser) download(selector string) string {
	dir := b.t.TempDir()
	_, err := chromedp.CallBrowser(b.ctx, cdpbrowser.SetDownloadBehavior,
		cdpbrowser.SetDownloadBehaviorParams{
			Behavior: "allow", DownloadPath: dir, BrowserContextID: chromedp.FromContext(b.ctx).BrowserContextID,
		})
	if err != nil {
		b.t.Fatal(err)
	}
	b.click(selector)
	for ; b.ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		if saved, _ := filepath.Glob(filepath.Join(dir, "*.csv")); len(saved) > 0 {
			if text, _ := os.ReadFile(saved[0]); len(text) > 0 {
				return string(text)
			}
		}
	}
	b.t.Fatal("the browser saved no file")
	return ""
}

func TestATapLostWithTheWiFiIsSentAgainUnderTheSameKeyAndCountsOnce(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	order := s.hold("6")
	network := s.behindWiFi()
	b := openBrowser(t, network.URL)
	b.resize(phone)
	b.signIn(s.hire(access.Picker))
	b.open("/picking/" + order)

	network.setDown(true)
	b.fill("#scan [name=quantity]", "2\r")
	b.see("No connection")
	b.look("pick-offline")
	for len(network.lost()) < 2 && b.ctx.Err() == nil {
		time.Sleep(20 * time.Millisecond)
	}
	network.setDown(false)
	b.see("Picked.", "2 of 6")
	b.until(`!document.querySelector(".offline")`)

	if keys := network.lost(); len(slices.Compact(keys)) != 1 || keys[0] == "" {
		t.Errorf("the tap was sent under the keys %q, want one", keys)
	}
	if picked := s.Admin.Must(t, "GET /v1/allocations/"+order+"/pick-list", "").Get("items.0.picked"); picked != "2" {
		t.Errorf("%s are picked, want 2", picked)
	}
}

func TestAnotherSiteAndAnotherRoleCannotChangeStock(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	batch := "/batches/" + s.id("batches")
	// Another port is another origin on the same site, so the browser does send the session's cookie.
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `<html><form method="post" action="`+s.URL+batch+`"><input name="do" `+
			`value="adjust"><input name="key" value="k">
			<input name="kind" value="deduct"><input name="quantity" value="1"><input name="reason" value="r">
			<button>Go</button></form>`)
	}))
	t.Cleanup(other.Close)
	b := openBrowser(t, s.URL)
	b.signIn(s.hire(access.Warehouse))
	b.until(`document.cookie == ""`)
	b.do(chromedp.Navigate(other.URL))
	b.click("button")
	b.see("sent from another site")

	// The form is still on the screen when its owner's role is taken away.
	b.open(batch)
	b.click("#adjust summary")
	b.fill("#adjust [name=quantity]", "1")
	s.as("admin").post("/admin/people", "do=edit&for=warehouse&roles=viewer&expected_version=1").has(http.StatusOK,
		"The account is saved")
	b.fill("#adjust [name=reason]", "Dropped\r")
	b.see("may not receive, adjust")
	b.until(`!document.querySelector("#adjust, nav [href='/receive']")`)
	s.expect("SELECT count(*) FROM ledger WHERE kind <> 'receipt'", "0")
}
