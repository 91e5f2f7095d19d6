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
