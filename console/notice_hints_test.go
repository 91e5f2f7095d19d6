package console

import "testing"

func TestANoticesDatesArePresetOnlyWhereTheyAreClear(t *testing.T) {
	t.Parallel()
	for passage, want := range map[string]string{
		"Yogurt 500g, best before 10 March 2027":    "2027-03-10..2027-03-10",
		"Use by: March 1st, 2027 to 2027-04-02":     "2027-03-01..2027-04-02",
		"BEST BEFORE END FEBRUARY 2027":             "2027-02-01..2027-02-28",
		"Exp 03/2027 or 25.04.2027":                 "2027-03-01..2027-04-25",
		"Best before: all dates up to 10-Sept-2027": "..2027-09-10",
		"Expiry 10 March 2027 or later":             "2027-03-10..",
		"Best before 03/04/2027":                    "..",
		"Best before 10 and 15 March 2027":          "..",
		"Best before 10/03/27":                      "..",
		"Issued on 10 March 2027":                   "none",
		"Check the best before date, if you may":    "none",
	} {
		got := "none"
		if span, found := expiriesIn([]string{passage}); found {
			got = span.From.String() + ".." + span.To.String()
		}
		if got != want {
			t.Errorf("%q gives %s, want %s", passage, got, want)
		}
	}
}

func TestAllLotsIsToldFromAllOtherLots(t *testing.T) {
	t.Parallel()
	for passage, want := range map[string]bool{
		"Falafel Mix - all lots": true, "Batch code: All": true, "every batch": true, "Best before: all dates": true,
		"All other lots are safe": false, "Lot H1, sold in all shops": false,
	} {
		if saysAllLots(passage) != want {
			t.Errorf("%q: want %v", passage, want)
		}
	}
}
