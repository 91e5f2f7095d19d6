package console_test

import (
	"net/http"
	"testing"
)

func TestAnInspectorsQuestionsAreAnsweredOnScreenAndAsFiles(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	receipt := s.Admin.Must(t, "POST /v1/receipts", `{"warehouse": "W2", "supplier": "Hill Dairy",
		"supplier_ref": "DN-77",
		"lines": [{"sku": "MILK", "lot": "K7", "quantity": "9", "expires_on": "`+inDays(10)+`"}]}`)
	s.Admin.Must(t, "POST /v1/allocations", `{"warehouse": "W2", "customer_ref": "C-1", "order_ref": "T-1",
		"lines": [{"barcode": "(01)`+milkGTIN+`(10)K7(21)SER9"}]}`)
	s.Admin.Must(t, "POST /v1/batches/"+receipt.Get("batches.0.id")+"/adjustments",
		`{"kind": "correct", "lot": "M8", "reason": "typo"}`)
	c := s.as("admin")
	for path, texts := range map[string][]string{
		"/trace?q=k7":                                {"Hill Dairy", "C-1", "It had this label before a correction"},
		"/trace?q=(01)" + milkGTIN + "(10)M8":        {"DN-77", "T-1"},
		"/trace?q=m-8":                               {"/trace?sku=MILK&lot=M8"},
		"/trace?q=whole":                             {"/trace?sku=MILK"},
		"/trace?sku=MILK":                            {"M8"},
		"/trace?sku=MILK&lot=M8&format=csv":          {"SER9"},
		"/trace?sku=MILK&lot=M8&by=sku&format=csv":   {"in_transit,sold", "9,0,0,0,8,0,0,1,0,0,0,0,0,0"},
		"/trace?sku=MILK&lot=M8":                     {"by=sku&format=xlsx", "by=batch&format=xlsx"},
		"/trace?sku=MILK&lot=M8&by=batch&format=csv": {"Hill Dairy,DN-77"},
		"/deliveries?supplier_ref=dn-77+":            {"Hill Dairy"},
		"/deliveries/" + receipt.Get("id"):           {"K7", "Since corrected to M8"},
		"/customers?customer_ref=C-1":                {"K7", "SER9"},
		"/customers?serial=SER9&format=csv":          {"T-1,C-1"},
		"/stock/history?sku=whole&kind=sale":         {"K7"},
		"/stock/history?actor=nobody":                {"No entry matches"},
		"/stock/history?lot=m8&format=csv":           {"correct"},
	} {
		c.get(path).has(ok, texts...)
	}

	c.get("/recalls/new?sku=MILK&lots=M8")
	s.expect("SELECT count(*) FROM drills", "0")
	for range 2 {
		c.post("/recalls/new?sku=MILK&lots=M8", "do=block&key=once&drill=true&sku=MILK&lots=M8&reason=audit").has(ok,
			"Nothing was blocked", "Hill Dairy", "C-1", "Scanned: 1.")
	}
	s.expect("SELECT (SELECT count(*) FROM drills) || ' ' || (SELECT count(*) FROM recalls)", "1 0")
	c.get("/drills").has(ok, "audit")
	for _, path := range []string{"/deliveries", "/reports/value", "/reports/waste"} {
		c.get(path+"?from=2030-01-02&to=2030-01-01").has(http.StatusUnprocessableEntity,
			"the last is not before the first", `value="2030-01-02"`)
	}
	c.get("/reports/waste?from=2001-01-02").has(http.StatusUnprocessableEntity, "1830 days", `value="2001-01-02"`)
}

func TestARepackedLotsTraceAndRecallLeadBackToWhatItWasMadeFrom(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	churn := s.Admin.Must(t, "POST /v1/receipts", `{"warehouse": "W1",
		"lines": [{"sku": "MILK", "lot": "CHURN", "quantity": "9", "expires_on": "`+inDays(10)+`"}]}`)
	s.Admin.Must(t, "POST /v1/repacks", `{"warehouse": "W1",
		"inputs": [{"batch_id": "`+churn.Get("batches.0.id")+`", "quantity": "4"}],
		"outputs": [{"sku": "MILK", "lot": "JUG", "quantity": "4"}]}`)
	const jugs = `"sku": "MILK", "lots": ["JUG"], "reason": "sour"}`
	drill := s.Admin.Must(t, "POST /v1/recalls", `{"drill": true, `+jugs)
	recall := s.Admin.Must(t, "POST /v1/recalls", `{`+jugs)
	c := s.as("admin")
	for _, path := range []string{
		"/trace?sku=MILK&lot=JUG", "/drills/" + drill.Get("drill_id"), "/recalls/" + recall.Get("id"),
	} {
		c.get(path).has(ok, "Made from", "/trace?sku=MILK&lot=CHURN")
	}
}
