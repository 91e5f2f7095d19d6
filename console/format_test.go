package console

import (
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/stockfile"
)

func english() *locale { return locales()[0] }

func TestQuantitiesAreGroupedAndNeverRounded(t *testing.T) {
	t.Parallel()
	for amount, want := range map[string]string{
		"0": "0", "999": "999", "1000": "1,000", "-100": "−100", "-123456": "−123,456",
		"1234567.000001": "1,234,567.000001",
	} {
		if got := english().quantity(allocation.MustAmount(amount)); got != want {
			t.Errorf("%s shows as %s, want %s", amount, got, want)
		}
	}
}

func TestExpiryIsSaidInWordsAndColour(t *testing.T) {
	t.Parallel()
	today := allocation.MustDate("2027-03-10")
	for days, want := range map[int]string{
		-1: "bad Expired 1 day ago", 0: "hot Expires today", 6: "hot 6 days left", 7: "warn 7 days left",
		28: "good 4 weeks left", 365: "good 12 months left", 730: "good 2 years left",
	} {
		if e := english().expiryOn(today.AddDays(days), today); e.Tone+" "+e.Words != want {
			t.Errorf("%d days ahead is %s %s, want %s", days, e.Tone, e.Words, want)
		}
	}
}

func TestAQuestionAboutAFileKeepsItsCauseWhateverTheHeadersSay(t *testing.T) {
	t.Parallel()
	problems := stockfile.Problems{Limit: 1}
	problems.Ask(stockfile.OptionColumn, 1, "", fault.Verbatim(`the quantity could be any of "Qty: set", "Qty: loose"`),
		fault.Say("advice.choose_column", fault.Field("field", "quantity")))
	if got, want := english().cellNote(problems.List()[0]),
		`The quantity could be any of "Qty: set", "Qty: loose": choose below.`; got != want {
		t.Errorf("the note is %s, want %s", got, want)
	}
}

func TestAUnitCostShowsItsCentsAndEveryFurtherDigit(t *testing.T) {
	t.Parallel()
	for amount, want := range map[string]string{"0": "0.00", "1024.5": "1,024.50", "0.85": "0.85", "1.425": "1.425"} {
		if got := english().price(allocation.MustAmount(amount)); got != want {
			t.Errorf("%s shows as %s, want %s", amount, got, want)
		}
	}
}

func TestARefusalNamesItsFieldAsTheFormDoes(t *testing.T) {
	t.Parallel()
	for field, want := range map[string]string{
		"sku": "SKU is required.", "time_zone": "Time zone is required.",
		"lines[0].expires_on": "Line 1: expiry date is required.", "gtins[0]": "Barcode is required.",
		"strays[0].expires_on": "Expiry date is required.",
	} {
		got := english().sentence(english().written(fault.BadField(field, "value.required").Message))
		if got != want {
			t.Errorf("%s is explained as %q, want %q", field, got, want)
		}
	}
}

func TestAQuantityReadsAsPacksAndLooseUnits(t *testing.T) {
	t.Parallel()
	product := func(unit, small, large string) allocation.Product {
		return allocation.Product{Unit: unit, Packaging: allocation.Packaging{Packs: []allocation.Pack{
			{Name: small, Quantity: allocation.Int(7)}, {Name: large, Quantity: allocation.Int(28)},
		}}}
	}
	for _, c := range []struct {
		in             *locale
		product        allocation.Product
		quantity, want string
	}{
		{english(), product("tablet", "strip", "box"), "59", "2 boxes and 3 tablets"},
		{english(), product("tablet", "strip", "box"), "36", "1 box, 1 strip and 1 tablet"},
		{english(), product("tablet", "strip", "box"), "28000", "1,000 boxes"},
		{english(), product("tablet", "strip", "box"), "6", ""},
		{english(), product("", "blister strip", "Box of 28"), "70", "2 Boxes of 28 and 2 blister strips"},
		{english(), product("loaf", "tray (7)", "ctn"), "72", "2 ctn, 2 trays (7) and 2 loaves"},
		{english(), product("kg", "sack", "BOX"), "56.5", "2 BOXES and 0.5 kg"},
		{english(), product("", "板", "盒"), "58", "2 盒 and 2 units"},
		{locales()[1], product("片", "板", "box"), "59", "2 box 加 3 片"},
	} {
		if got := c.in.inPacks(c.product, allocation.MustAmount(c.quantity)); got != c.want {
			t.Errorf("%s reads %q, want %q", c.quantity, got, c.want)
		}
	}
}
