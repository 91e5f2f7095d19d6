package console_test

import (
	"net/http"
	"testing"
)

const (
	// A scale prints the prefix 2012345, the grams, and a check digit.
	cheese532g, cheese900g = "2012345005327", "2012345009004"
	aspirinBox             = "09521234000051"
)

// counterShop also has cheese by the kilo, and tablets in boxes of 28.
func counterShop(t *testing.T) shop {
	s := milkShop(t)
	s.Admin.Must(t, "PUT /v1/products/CHEESE", `{"name": "Cheddar", "unit": "kg", "pick_tolerance_percent": 10,
		"prefixes": [{"prefix": "2012345", "rest": "grams"}]}`)
	s.Admin.Must(t, "PUT /v1/products/PILL", `{"name": "Aspirin", "unit": "tablet",
		"packs": [{"name": "box", "quantity": "28", "gtins": ["`+aspirinBox+`"]}]}`)
	s.Admin.Must(t, "POST /v1/receipts", `{"warehouse": "W1", "lines": [
		{"sku": "CHEESE", "lot": "C", "quantity": "5", "expires_on": "`+inDays(30)+`", "location": "D-1"},
		{"sku": "PILL", "lot": "P", "quantity": "280", "expires_on": "`+inDays(90)+`", "location": "E-1"}]}`)
	return s
}

func TestAWeightWithinTheRangeCompletesItsLine(t *testing.T) {
	t.Parallel()
	s := counterShop(t)
	c, id := s.as("admin"), s.order("DELI", linesOf("CHEESE", "0.5"))
	page := c.get("/picking/"+id).has(ok, "Allowed: 0.45 to 0.55 kg")
	c.press(page, "scan", "barcode", cheese900g, "key", "heavy").has(http.StatusConflict, "allows 0.45 to 0.55")
	c.press(page, "scan", "key", "blank").has(http.StatusUnprocessableEntity)
	c.press(page, "scan", "barcode", cheese532g).has(ok, "All picked", "0.532 of 0.532")
	c.get("/orders/"+id).has(ok, "Cheddar: 0.5 ordered, 0.532 weighed", "Picker: admin")
}

func TestALightPieceLeavesTheLineOpenForTheNext(t *testing.T) {
	t.Parallel()
	s := counterShop(t)
	c := s.as("admin")
	page := c.get("/picking/" + s.order("DELI", linesOf("CHEESE", "1")))
	page = c.press(page, "scan", "barcode", cheese532g).has(ok, "Allowed: 0.368 to 0.568 kg")
	c.press(page, "scan", "quantity", "0.4").has(ok, "All picked", "0.932 of 0.932")
}

func TestAPacksBarcodePicksAWholePackAndATypedQuantityMayNameOne(t *testing.T) {
	t.Parallel()
	s := counterShop(t)
	c := s.as("admin")
	page := c.get("/picking/"+s.order("CARE", linesOf("PILL", "89"))).has(ok, "3 boxes and 5 tablets")
	page = c.press(page, "scan", "barcode", aspirinBox).has(ok, "28 of 89", "2 boxes and 5 tablets")
	page = c.press(page, "scan", "quantity", "2", "pack", "box").has(ok, "84 of 89")
	page = c.press(page, "scan", "barcode", aspirinBox, "quantity", "2").has(ok, "86 of 89")
	c.press(page, "scan", "barcode", aspirinBox).has(ok, "89 of 89") // from the opened box
}

func TestUndoTakesOffThePackThatIsScanned(t *testing.T) {
	t.Parallel()
	s := counterShop(t)
	c, id := s.as("admin"), s.order("CARE", linesOf("PILL", "56"))
	page := c.get("/picking/" + id)
	for _, serial := range []string{"S1", "S2"} {
		page = c.press(page, "scan", "barcode", "(01)"+aspirinBox+"(21)"+serial).has(ok)
	}
	page = c.get(page.link("/picking/" + id + "?undo="))
	page = c.press(page, "scan", "barcode", "(01)"+aspirinBox+"(21)S1").
		has(ok, "28 of 56", "Scan the pack")
	if kept := s.Admin.Must(t, "GET /v1/allocations/"+id, "").Get("lines.0.serials.0.serial"); kept != "S2" {
		t.Errorf("the order keeps the pack %q", kept)
	}
	c.press(page, "scan", "quantity", "1", "pack", "box").has(ok, "0 of 56", "Go to")
}

func TestAWeightLabelReadTwiceDoesNotFillTheNextTote(t *testing.T) {
	t.Parallel()
	s := counterShop(t)
	s.order("FIRST", linesOf("CHEESE", "0.5"))
	s.order("SECOND", linesOf("CHEESE", "0.5"))
	c := s.as("admin")
	page, _ := c.waveOf()
	page = c.press(page, "scan", "barcode", cheese532g).has(ok, "Put 0.5 in tote 2", "tote=2&last="+cheese532g)
	for range 2 {
		page = c.press(page, "scan", "barcode", cheese532g).has(http.StatusUnprocessableEntity, "picked just now")
	}
	c.press(page, "scan", "quantity", "0.532").has(ok, "Totes 1, 2 are complete")
}

func TestATypedWeightMustAgreeWithTheScannedLabel(t *testing.T) {
	t.Parallel()
	s := counterShop(t)
	c := s.as("admin")
	page := c.get("/picking/" + s.order("DELI", linesOf("CHEESE", "0.5")))
	page = c.press(page, "scan", "barcode", cheese532g, "quantity", "0.3").
		has(http.StatusUnprocessableEntity, "label says 0.532, but 0.3 is typed", "0 of 0.5")
	c.press(page, "scan", "barcode", cheese532g, "quantity", "0.532").has(ok, "0.532 of 0.532")
	c.get("/orders/"+s.id("allocations")+"/amend?sku=CHEESE").has(ok, "Ordered: 0.5 kg · Picked: 0.532")
}

func TestAWeighedLineGoesOnToItsNextBatchAfterTheLastPiece(t *testing.T) {
	t.Parallel()
	s := counterShop(t)
	s.Admin.Must(t, "POST /v1/receipts", `{"warehouse": "W1", "lines": [
		{"sku": "CHEESE", "lot": "END", "quantity": "0.3", "expires_on": "`+inDays(9)+`", "location": "C-1"}]}`)
	c := s.as("admin")
	page := c.get("/picking/"+s.order("DELI", linesOf("CHEESE", "0.5"))).has(ok, "The rest comes from D-1")
	page.lacks("Allowed")
	page = c.press(page, "scan", "quantity", "0.29").has(ok, "Allowed: 0.16 to 0.26 kg")
	c.press(page, "scan", "quantity", "0.22").has(ok, "All picked", "0.29 of 0.29", "0.22 of 0.22")
}

func TestAScanPicksWhatItsLabelSaysAndNotWhatIsOffered(t *testing.T) {
	t.Parallel()
	s := counterShop(t)
	c := s.as("admin")
	page := c.get("/picking/"+s.order("CARE", linesOf("PILL", "59"))).has(ok, "2 boxes and 3 tablets")
	c.press(page, "scan", "barcode", aspirinBox).has(ok, "28 of 59")
	page = c.get("/picking/" + s.order("DELI", linesOf("CHEESE", "0.55")))
	c.press(page, "scan", "barcode", cheese532g).has(ok, "0.532 of 0.532")
	page = c.get("/picking/" + s.hold("3"))
	page = c.press(page, "scan", "barcode", "(01)"+milkGTIN+"(21)S1").has(ok, "1 of 3")
	c.press(page, "scan", "barcode", "(01)"+milkGTIN+"(21)S2").has(ok, "2 of 3")
}

func TestAToleranceIsShownWhereItMattersAndNamedWhereItLacks(t *testing.T) {
	t.Parallel()
	s := counterShop(t)
	s.Admin.Must(t, "PUT /v1/products/MILK", `{"name": "Whole milk", "pick_tolerance_percent": 10}`)
	s.Admin.Must(t, "PUT /v1/products/CHEESE", `{"name": "Cheddar", "unit": "kg", "pick_tolerance_percent": 0,
		"prefixes": [{"prefix": "2012345", "rest": "grams"}]}`)
	c := s.as("admin")
	c.get("/picking/" + s.hold("2")).has(ok).lacks("Allowed")
	page := c.get("/picking/" + s.order("DELI", linesOf("CHEESE", "0.5")))
	c.press(page, "scan", "barcode", cheese532g).has(http.StatusConflict, "picking tolerance")
}
