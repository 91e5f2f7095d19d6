package console_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/fefo/fefo/internal/access"
)

func TestEveryScreenFitsADesktopAndAPhone(t *testing.T) {
	t.Parallel()
	s := demoShop(t)
	about := s.demoSubjects()
	b := openBrowser(t, s.URL)
	b.signIn("admin")
	for _, screen := range about.screens() {
		b.open(screen.path)
		b.ready("h1")
		b.lookAtBothWidths(screen.name, phone)
	}

	b.open("/receive")
	b.scan("(01)" + milkGTIN + "(17)600131(10)K7")
	b.ready(`[name="lines.0.lot"][value=K7]`)
	b.fill("[name=find]", "meadowlark\r")
	b.see("Which one?")
	b.lookAtBothWidths("receive-lines", phone)

	b.open("/batches/" + about.batch)
	b.click("#count summary")
	s.Admin.Must(t, "POST /v1/allocations",
		`{"warehouse": "PHARMACY", "lines": [{"sku": "`+about.sku+`", "quantity": "1"}]}`)
	b.fill("#count [name=quantity]", "30\r")
	b.see("What changed")
	b.lookAtBothWidths("batch-conflict", phone)

	b.open("/picking/" + about.hold)
	b.click(".rival button")
	b.fill("[name=barcode]", milkGTIN+"\r")
	b.see("Wrong pack")
	b.look("pick-wrong-product")
	s.Admin.Must(t, "POST /v1/recalls",
		`{"sku": "`+about.sku+`", "lots": ["`+about.lot+`"], "reason": "Maker's notice: blister seals may fail"}`)
	b.see("A recall changed this list")
	b.look("pick-put-back")
	b.open("/recalls/" + s.value("SELECT '0-' || max(id) FROM recalls"))
	b.lookAtBothWidths("recall-with-sales", phone)
}

func TestALongNameOrReferencePushesNoQuantityOffAPhone(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	long := strings.Repeat("Hydrochlorothiazide", 3)
	s.Admin.Must(t, "PUT /v1/products/MILK", `{"name": "`+long+`"}`)
	order := s.Admin.Must(t, "POST /v1/allocations", `{"warehouse": "W1", "order_ref": "`+long+`",
		"customer_ref": "`+long+`", "lines": [{"sku": "MILK", "quantity": "1"}]}`).Get("id")
	recall := s.Admin.Must(t, "POST /v1/recalls", `{"sku": "MILK", "lots": ["A"], "reason": "Glass"}`).Get("id")
	b := openBrowser(t, s.URL)
	b.signIn("admin")
	b.resize(phone)
	for _, path := range []string{
		"/stock", "/stock/history", "/orders", "/orders/" + order, "/recalls/" + recall, "/batches/" + s.id("batches"),
	} {
		b.open(path)
		b.until(`[...document.querySelectorAll("html, .table")].every((box) => box.scrollWidth <= box.clientWidth)`)
	}
}

func TestEveryRoleGetsEachScreenOrAClearRefusal(t *testing.T) {
	t.Parallel()
	s := demoShop(t)
	screens := s.demoSubjects().screens()
	needs := map[string]access.Permission{
		"product-edit": access.EditProducts, "receive": access.ManageStock, "import": access.ManageStock,
		"transfer-new": access.ManageStock, "import-catalogue": access.EditProducts,
		"recall-notice": access.StartRecall, "recall-lots": access.StartRecall, "recall-preview": access.StartRecall,
		"queue": access.Pick, "pick": access.Pick, "pick-print": access.Pick,
		"wave": access.Pick, "wave-print": access.Pick, "amend": access.Amend,
		"till": access.Sell, "setup": access.Administer, "warehouses": access.Administer, "people": access.Administer,
		"tokens": access.Administer, "put-away": access.ManageStock, "repacks": access.Repack,
		"clearing": access.Dispose, "clearing-recall": access.Dispose, "clearing-list": access.Dispose,
		"stocktake-count": access.ManageStock,
	}
	for _, role := range access.Roles {
		if role != access.Admin {
			s.hire(role)
		}
		c := s.as(string(role))
		for _, screen := range screens {
			if need, limited := needs[screen.name]; limited && !(access.Actor{Roles: []access.Role{role}}).Can(need) {
				c.get(screen.path).has(http.StatusForbidden, ") may not ")
			} else {
				c.get(screen.path).has(http.StatusOK, "</html>")
			}
		}
	}
}
