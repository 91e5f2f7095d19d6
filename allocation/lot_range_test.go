package allocation_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fefo/fefo/allocation"
)

func TestARangeIsFoundHoweverANoticeWordsIt(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"lots between K100 and K150", "between lot K100 and lot K150 inclusive", "between K100 & 150",
		"lots compris entre K100 et K150", "Chargen zwischen K100 und K150", "lotes entre el K100 y el K150",
		"lotes entre K100 e K150", "серии между K100 и K150", "批号在K100和K150之间", "K100与K150之间的批次",
		"K100とK150の間", "ロットK100からK150まで", "批号从K100到K150",
		"from K100 up to and including K150", "K100 up to, and including, lot no. K150", "K100 through to K150",
		"K100 to (and including) K150", "K100 till K150", "K100 to\nK150", `"K100" to "K150"`, "K100 -> K150",
		"von K100 bis einschließlich K150", "K100 bis zur Charge K150", "du lot K100 jusqu’au lot n° K150",
		"del K100 hasta el K150", "do K100 ao K150", "K100 até o K150", "с №K100 по №K150 включительно",
		"lots K100 to 150", "K100 thru 150", "We recall K100 to 150 today", "K100 to 50", "lots K100 to 50 are bad",
		"lots K100-150", "Batches: K100-150 are affected", "K100–150", "K100 - 150", "K100..150", "K100~150",
	} {
		ranges := allocation.LotRanges(text)
		if len(ranges) != 1 {
			t.Errorf("%q has the ranges %v", text, ranges)
			continue
		}
		r, lots := ranges[0], ranges[0].Lots(100)
		if !r.Certain || !r.Contains("K120") || r.Contains("K151") || r.Contains("120") ||
			len(lots) != 51 || lots[0] != "K100" || lots[50] != "K150" {
			t.Errorf("%q was read as %#v, of the lots %v", text, r, lots)
		}
	}
}

func TestTheEndOfARangeTakesWhatItLeavesOutFromTheStart(t *testing.T) {
	t.Parallel()
	for text, lots := range map[string]string{
		"K98 to 100":           "[K98 K99 K100]",
		"批号2401至2403本品":        "[2401 2402 2403]",
		"2401 to 03":           "[2401 2402 2403]",
		"24-001 to 003":        "[24-001 24-002 24-003]",
		"AB24-001 to 24-003":   "[AB24-001 AB24-002 AB24-003]",
		"2024/117 to 119":      "[2024/117 2024/118 2024/119]",
		"24.001 to 24.003":     "[24.001 24.002 24.003]",
		"K100A to 102":         "[K100A K101A K102A]",
		"K100A to 102A":        "[K100A K101A K102A]",
		"AB 100 to AB 102":     "[AB 100 AB 101 AB 102]",
		"с Ж100 по Ж102":       "[Ж100 Ж101 Ж102]",
		"lots 24-001-003":      "[24-001 24-002 24-003]",
		"lots 24-001-24-003":   "[24-001 24-002 24-003]",
		"AB24-001 to 25-003":   "[]",
		"K100 thru 3000000000": "[]",
	} {
		ranges := allocation.LotRanges(text)
		if len(ranges) != 1 {
			t.Errorf("%q has the ranges %v", text, ranges)
			continue
		}
		want(t, text, ranges[0].Lots(10), lots)
	}
}

func TestRealLotsAndProseAreNotTakenForRanges(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"24-001", "AB12-34", "2024/117", "Lot AB12-34", "lots 24-001 and 24-009", "lots AB12-34 and AB12-35",
		"K100-2", "2026-03-15", "K100 and K150", "K100 y K150", "K100和K150", "Lots:\n- K100\n- K150",
		"5 to 10 mg", "5-9 mg", "between 2 and 8 °C", "Lot K100 - 500 mg", "Lot K100 - 250 sold", "Lot K100 - 2026",
		"Lot K100 - 03/2027", "send lot K100 to 5 Mill Lane", "K100 to 200ML", "lot K100 went to 300 stores? No: K150",
	} {
		want(t, text, allocation.LotRanges(text), "[]")
	}
}

// These are asked about only where the SKU has a lot in between.
func TestWhatMayAsWellBeYearsOrOneLotIsNoCertainRange(t *testing.T) {
	t.Parallel()
	for text, inside := range map[string]string{
		"between 2025 and 2026": "2025", "lots made between 2025 and 2026": "2026", "May 5 to May 10 only": "May 7",
		"K100-150": "K120", "lot AB123-456": "AB200", "lots AB12-34": "AB20", "lots 24-117": "99",
	} {
		ranges := allocation.LotRanges(text)
		if len(ranges) != 1 || ranges[0].Certain || !ranges[0].Contains(inside) {
			t.Errorf("%q has the ranges %#v", text, ranges)
		}
	}
}

// BenchmarkReadingAnEntry shows about the same bytes a second at both lengths, unless the work grows with the square.
func BenchmarkReadingAnEntry(b *testing.B) {
	for _, piece := range []string{"K100 to ", "between 1 and ", "lots ", "1-", "1/", "K1, 2", "0", " "} {
		for _, pieces := range []int{300, 4800} {
			entry := fmt.Sprint("K1", strings.Repeat(piece, pieces), "K2")
			b.Run(fmt.Sprintf("%q*%d", piece, pieces), func(b *testing.B) {
				b.SetBytes(int64(len(entry)))
				for b.Loop() {
					allocation.LotRanges(entry)
					byLots(entry)
				}
			})
		}
	}
}
