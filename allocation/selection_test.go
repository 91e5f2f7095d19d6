package allocation_test

import (
	"fmt"
	"testing"
	"unicode/utf8"

	"github.com/fefo/fefo/allocation"
)

func byLots(entries ...string) *allocation.Matcher {
	return allocation.NewMatcher(allocation.Selection{Lots: entries})
}

func TestRecallCatchesALotAsNoticesAndClerksWriteIt(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		entry, lot string
		want       allocation.Why
	}{
		{" ab123 ", "AB123", allocation.Named},
		{"AB123", "ＡＢ１２３", allocation.Named},
		{"AB123", "\u200bAB\u00ad123\u00a0", allocation.Named},
		{"STRASSE1", "Straße1", allocation.Named},
		{"AB123", "AB-123", allocation.Lookalike},
		{"AB102", "abIO2", allocation.Lookalike},
		{"AB123", "АВ123", allocation.Lookalike}, // Cyrillic
		{"AB123", "ΑΒ123", allocation.Lookalike}, // Greek
		{"0042", "42", allocation.Lookalike},
		{"K100, K200, K300", "K200", allocation.InNotice},
		{"K100 K200", "K200", allocation.InNotice},
		{"Lot # K100", "K100", allocation.InNotice},
		{"Lot K100 (exp. 03/2028).", "K-100", allocation.InNotice},
		{"Lots AB 12/3 and AB 14/1 are affected", "AB 14/1", allocation.InNotice},
		{"批号K100、K200（见附件）", "K100", allocation.InNotice},
		{"Batch ABCD only", "abcd", allocation.InNotice},
		{"A1, B2; C3", "B2", allocation.InNotice},
		{"Lots A1, B2 and C3", "A1", allocation.InNotice},
		{"Lot: 12", "12", allocation.InNotice},
		{"AB123", "", allocation.Unlabelled},
		{"AB123", " - ", allocation.Unlabelled},
		{"AB123", "n/a", allocation.Unlabelled},
		{"AB123", "0", allocation.NotCaught},
		{"24-001", "24-002", allocation.NotCaught},
		{"24-001", "001", allocation.NotCaught},
		{"Lot K100-A", "K100", allocation.NotCaught},
		{"K1000", "K100", allocation.NotCaught},
		{"12, 34", "1234X", allocation.NotCaught},
		{"Packs of 28 tablets, lot K100", "28", allocation.NotCaught},
		{"We will refund lot K100", "W111", allocation.NotCaught},
	} {
		want(t, fmt.Sprintf("%q under %q", c.lot, c.entry), byLots(c.entry).Judge(allocation.Label{Lot: c.lot}),
			string(c.want))
	}
}

func TestRecallCatchesTheLotsThatAListAbbreviates(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		entry, lot string
		want       allocation.Why
	}{
		{"K100/200/300", "K200", allocation.InNotice},
		{"Lots K100/200/300 are affected", "K300", allocation.InNotice},
		{"K100 / 200", "K200", allocation.InNotice},
		{"K1001/02/03", "K1003", allocation.InNotice},
		{"24-001/002/003", "24-003", allocation.InNotice},
		{"Lots K100, 200 and 300 are affected", "K300", allocation.InNotice},
		{"批号K100、200", "K200", allocation.InNotice},
		{"K100/200/300", "K150", allocation.NotCaught},
		{"Lot K100, 500 mg", "K500", allocation.NotCaught},
		{"K100/2", "K102", allocation.NotCaught},
		{"K100/001", "K001", allocation.NotCaught},
		{"AB12/34", "AB34", allocation.NotCaught},
		{"2024/117", "2117", allocation.NotCaught},
		{"Made on 2024/11/30", "2030", allocation.NotCaught},
	} {
		want(t, fmt.Sprint(c), byLots(c.entry).Judge(allocation.Label{Lot: c.lot}), string(c.want))
	}
}

func TestLotThatIsShortOrOnlyAPartIsPointedOut(t *testing.T) {
	t.Parallel()
	for pair, resembles := range map[[2]string]string{
		{"Packs of 28 tablets", "28"}: "true", {"Lot K100-A", "K100"}: "true", {"K100", "K100/2"}: "true",
		{"24-001", "24-002"}: "false",
	} {
		want(t, fmt.Sprint(pair), byLots(pair[0]).Resembles(pair[1]), resembles)
	}
}

func TestLotWithOtherZerosBeforeANumberSellsButIsPointedOut(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ entry, lot, resembles string }{
		{"AB123", "AB0123", "true"},
		{"AB0123", "ab123", "true"},
		{"L0123", "L00123", "true"},
		{"24-001", "24-1", "true"},
		{"24-001", "24-01", "true"},
		{"24-1", "24-001", "true"},
		{"Lot 2024/017 is affected", "2024/17", "true"},
		{"Lot 2024/17 is affected", "2024/017", "true"},
		{"AB123", "AB1230", "false"},
		{"AB123", "AB1023", "false"},
		{"24-001", "24-010", "false"},
		{"24-001", "24-100", "false"},
	} {
		recall := byLots(c.entry)
		want(t, fmt.Sprint(c), recall.Judge(allocation.Label{Lot: c.lot}), string(allocation.NotCaught))
		want(t, fmt.Sprint(c), recall.Resembles(c.lot), c.resembles)
	}
}

func TestRecallByExpiryCatchesItsRangeAndWhatIsUndated(t *testing.T) {
	t.Parallel()
	april := allocation.NewMatcher(allocation.Selection{ExpiresFrom: date("2027-04-01"), ExpiresTo: date("2027-04-30")})
	for expiry, why := range map[string]string{
		"2027-03-31": "", "2027-04-01": "named", "2027-04-30": "named", "2027-05-01": "", "": "unlabelled",
	} {
		want(t, expiry, april.Judge(batch("A", "1", expiry).Label()), why)
	}
}

func TestTextThatReadsAsARangeOfLotsIsFound(t *testing.T) {
	t.Parallel()
	for text, found := range map[string]string{
		"K100 to K150":                  "[K100 to K150 true]",
		"Lots k100 through lot k150.":   "[K100 to K150 true]",
		"批号K100至K150":                   "[K100 to K150 true]",
		"K100–K150":                     "[K100 to K150 true]",
		"K100-K150":                     "[K100 to K150 true]",
		"24-001 - 24-009":               "[24-001 to 24-009 true]",
		"lots 2401 to 2409 are faulty":  "[2401 to 2409 true]",
		"sold from 2025 to 2026":        "[2025 to 2026 false]",
		"2401-2405":                     "[2401 to 2405 false]",
		"K100, K150":                    "[]",
		"return K100 to the wholesaler": "[]",
		"24-001":                        "[]",
	} {
		ranges := []string{}
		for _, r := range allocation.LotRanges(text) {
			ranges = append(ranges, fmt.Sprint(r, " ", r.Certain))
		}
		want(t, text, ranges, found)
	}
	r := allocation.LotRange{From: "K098", To: "K101"}
	want(t, "spelled out", []any{r.Lots(4), r.Lots(3)}, "[[K098 K099 K100 K101] []]")
	want(t, "contains", []bool{r.Contains("k99"), r.Contains("K102"), r.Contains("J100")}, "[true false false]")
}

func TestOnlyWordsThatCouldBeLotsAreTakenFromANotice(t *testing.T) {
	t.Parallel()
	want(t, "codes", allocation.LotCodes("On 2027-03-01 we recall 500mg packs, lots k100, 24-017 and K100, of 2026."),
		"[K100 24-017]")
	want(t, "a list", allocation.LotCodes("Lots K100/200/300"), "[K100 K200 K300]")
}

func FuzzRecallEntries(f *testing.F) {
	for _, seed := range []string{"Lots K100 to K150, 24-001", "批号：Ｋ１００～Ｋ２００", "A1/A2 # -"} {
		f.Add(seed, "K100")
	}
	for _, seed := range []string{"lots between K100 and 9", "lots 24-001-009", "AB 1A to AB 5A", "K100/200, 300"} {
		f.Add(seed, "K0100")
	}
	f.Fuzz(func(t *testing.T, entry, lot string) {
		if !utf8.ValidString(entry + lot) {
			return
		}
		for _, r := range allocation.LotRanges(entry) {
			for _, spelled := range r.Lots(20) {
				if !r.Contains(spelled) {
					t.Errorf("%s does not contain its own %s", r, spelled)
				}
			}
		}
		if allocation.LotKey(lot) != "" && byLots(entry, lot).Judge(allocation.Label{Lot: lot}) != allocation.Named {
			t.Errorf("%q is not caught by its own name", lot)
		}
	})
}
