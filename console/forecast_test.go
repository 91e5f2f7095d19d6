package console_test

import (
	"net/http"
	"testing"

	"github.com/fefo/fefo/internal/access"
)

func TestOnePressHoldsTheProposedTransfersAndAnotherAddsNone(t *testing.T) {
	t.Parallel()
	s := demoShop(t)
	proposal := s.Admin.Must(t, "GET /v1/reports/rebalancing?sku=OATS-1KG", "")
	stale := "do=hold&lines.0.sku=OATS-1KG&lines.0.to=GROCER&lines.0.quantity=" + proposal.Get("items.0.quantity") +
		"&lines.0.batch_id=" + proposal.Get("items.0.batch_id")
	s.as(s.hire(access.Viewer)).post("/reports/rebalancing", stale).has(http.StatusForbidden)

	b := openBrowser(t, s.URL)
	b.signIn("admin")
	b.see("Can be saved")
	b.click(`.figures a[href="/reports/rebalancing"]`)
	b.see("Central depot to Market Street grocer")
	b.lookAtBothWidths("rebalancing-proposed", phone)
	b.click(".card button.primary")
	b.see("2 transfers are held", "No transfer would save anything.")

	s.as("admin").post("/reports/rebalancing", stale).has(http.StatusOK, "held already")
	s.expect("SELECT count(*)::text FROM transfers WHERE status = 'held'", "2")
}

func TestAForecastFindsTheProductMeantAndNeverCallsAnUnknownOneSafe(t *testing.T) {
	t.Parallel()
	c := demoShop(t).as("admin")
	c.get("/reports/rebalancing?sku=oats").has(http.StatusOK, "Hold 1 line")
	c.get("/reports/markdowns?sku=500").has(http.StatusOK, "Which product?", "AMOX-500")
	c.get("/reports/at-risk?sku=NOSUCH").has(http.StatusUnprocessableEntity, "no product", `value="NOSUCH"`)
	c.get("/reports/at-risk?days=9999").has(http.StatusUnprocessableEntity, "3660", `value="9999"`)
}
