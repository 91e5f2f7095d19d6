package query_test

import (
	"testing"

	"github.com/fefo/fefo/allocation"

	"github.com/fefo/fefo/inventory/internal/stocktest"
	"github.com/fefo/fefo/inventory/query"
)

func lotNumbers(lots []query.Lot) (numbers []string) {
	for _, lot := range lots {
		numbers = append(numbers, lot.Lot)
	}
	return numbers
}

func TestDatesPhoneNumbersAndReferencesAreNoLots(t *testing.T) {
	_, r, ctx := newChain(t)
	for text, expected := range map[string]string{
		"NOTICE ref. FSA-2027-01\nLot H2500. Call 0800 123456.":       "[H2500] FSA-2027-01 [FSA-2027-01 0800 123456]",
		"Recall no. 88123, of H2500. Questions? +44 20 7946 0958":     "[H2500] 88123 [88123 +44 20 7946 0958]",
		"H2500 only. Ring (800) 555-0199 or 1-800-555-0100":           "[H2500]  [(800) 555-0199 1-800-555-0100]",
		"Alert 77-1204: H2500. Our helpline is 5550199":               "[H2500] 77-1204 [77-1204 5550199]",
		"We recall K100, 2027-001 and AB-2027-01":                     "[K100 2027-001 AB-2027-01]  []",
		"Batch numbers 0800 123456 and 555-123-4567":                  "[0800 123456 555-123-4567]  []",
		"Contact us about lot 12345678, best before 10.03.2027 or so": "[12345678]  []",
	} {
		reading := must(r.ReadNotice(ctx, stocktest.Admin, query.NoticeRequest{Text: text}))
		want(t, line(reading.Codes, reading.Reference, reading.Skipped), expected)
	}
}

func TestALotThatLooksLikeADateIsNamedOnlyWithItsProductOrAsALot(t *testing.T) {
	c, r, ctx := newChain(t)
	c.Product("WINE", allocation.ProductRequest{Name: new("Red wine")})
	c.Product("2027", allocation.ProductRequest{Name: new("Calendar")})
	c.Stock("W1", "WINE", "2027", "2029-04-01", "5")
	for text, expected := range map[string][]string{
		"Yogurt, best before 10 March 2027": {"WINE [] [2027]"},
		"Red wine of 2027":                  {"WINE [2027] []"},
		"Claret, lots 2026 and 2027":        {"WINE [2027] []", "2027 [] []"},
	} {
		reading := must(r.ReadNotice(ctx, stocktest.Admin, query.NoticeRequest{Text: text}))
		wantRows(t, reading.Products, func(p query.NoticeProduct) string {
			return line(p.SKU, lotNumbers(p.NamedLots), lotNumbers(p.OtherLots))
		}, expected...)
	}
}

func TestACodeIsKeptForTheNamedProductThoughAnotherHasThatLot(t *testing.T) {
	c, r, ctx := newChain(t)
	c.Stock("W1", "EGGS", "K100", "2027-04-01", "5")
	want(t, line(must(r.ReadNotice(ctx, stocktest.Admin, query.NoticeRequest{Text: "MILK, lot K100"})).Codes), "[K100]")
}

func TestAPassageIsAboutTheProductThatItNamesOrFollows(t *testing.T) {
	c, r, ctx := newChain(t)
	c.Product("FAL", allocation.ProductRequest{Name: new("Falafel mix")})
	reading := must(r.ReadNotice(ctx, stocktest.Admin, query.NoticeRequest{
		Text: "Falafel Mix contains milk.\r\nPack size: 200g\nExp. March 2027\n\nTahini - all lots. Batch: all",
	}))
	wantRows(t, reading.Passages, func(p query.NoticePassage) string { return line(p.Text, p.SKUs, p.Follows) },
		"Falafel Mix contains milk [FAL] false", "Pack size: 200g [FAL] true", "Exp March 2027 [FAL] true",
		"Tahini - all lots [] false", "Batch: all [] true")
}
