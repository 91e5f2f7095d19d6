package console

import (
	"testing"

	"github.com/fefo/fefo/allocation"
)

func TestQuantitiesAreGroupedAndNeverRounded(t *testing.T) {
	t.Parallel()
	for amount, want := range map[string]string{
		"0": "0", "999": "999", "1000": "1,000", "-100": "−100", "-123456": "−123,456", "1234567.000001": "1,234,567.000001",
	} {
		if got := quantity(allocation.MustAmount(amount)); got != want {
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
		if e := expiryOn(today.AddDays(days), today); e.Tone+" "+e.Words != want {
			t.Errorf("%d days ahead is %s %s, want %s", days, e.Tone, e.Words, want)
		}
	}
}
