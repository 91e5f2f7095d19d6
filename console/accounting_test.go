package console_test

import "testing"

func TestTheReportsExplainTheStocksValueAndItsWaste(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	s.Admin.Must(t, "POST /v1/receipts", `{"warehouse": "W1", "lines": [
		{"sku": "MILK", "lot": "OLD", "quantity": "12", "unit_cost": "3.1", "expires_on": "`+inDays(-3)+`"}]}`)
	s.Admin.Must(t, "POST /v1/adjustments",
		`{"warehouse": "W1", "kind": "dispose", "expired": true, "reason": "Binned"}`)
	b := openBrowser(t, s.URL)
	b.signIn("admin")
	b.open("/reports/value?by=sku&from=" + inDays(-1) + "&to=" + inDays(1))
	b.see("Opening value", "Dispose", "−37.20", "MILK")
	b.lookAtBothWidths("value", phone)
	b.open("/reports/waste")
	b.see("Expired", "37.20")
	b.ready("svg.chart")
	b.lookAtBothWidths("waste", phone)
}
