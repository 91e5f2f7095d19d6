package allocation_test

import (
	"encoding/json"
	"math/big"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/fefo/fefo/allocation"
)

func TestAmountsAreReadExactlyAndWrittenPlainly(t *testing.T) {
	t.Parallel()
	for sent, written := range map[string]string{
		`"2.50"`: `"2.5"`, `0.1`: `"0.1"`, `1e3`: `"1000"`, `"-0.0"`: `"0"`,
		`999999999999.999999`: `"999999999999.999999"`,
	} {
		var a allocation.Amount
		err := json.Unmarshal([]byte(sent), &a)
		text, _ := json.Marshal(a)
		want(t, sent, []any{string(text), err}, "["+written+" <nil>]")
	}
	for _, sent := range []string{
		`null`, `""`, `"NaN"`, `"Infinity"`, `"1,5"`, `" 1"`, `".-5"`, `".+5"`, `true`, `1e999999999`,
		strings.Repeat("9", 65),
	} {
		if a := new(allocation.Amount); a.UnmarshalJSON([]byte(sent)) == nil {
			t.Errorf("%s was read as %s", sent, a)
		}
	}
}

func TestDigitLimitIsExactHoweverManyPlacesFollow(t *testing.T) {
	t.Parallel()
	for places := range 30 {
		for text, fits := range map[string]string{
			"999999999999." + strings.Repeat("9", places):  "true",
			"1000000000000." + strings.Repeat("0", places): "false",
		} {
			want(t, text, amount(text).HasWholeDigits(allocation.MaxWholeDigits), fits)
		}
	}
}

func FuzzAmountAgreesWithExactArithmetic(f *testing.F) {
	for _, seed := range []string{
		"0", "-1.50", "+.5", "5.", "1e-7", "1E12", "1e999999999", ".-5", "999999999999.999", "0.0000010",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		a, err := allocation.ParseAmount(text)
		if err != nil {
			return
		}
		exact, isNumber := new(big.Rat).SetString(text)
		written, _ := new(big.Rat).SetString(a.String())
		if !isNumber || exact.Cmp(written) != 0 {
			t.Fatalf("%q was read as %s", text, a)
		}
		if a.HasPlaces(6) != new(big.Rat).Mul(exact, big.NewRat(1e6, 1)).IsInt() ||
			a.HasWholeDigits(12) != (exact.Abs(exact).Cmp(big.NewRat(1e12, 1)) < 0) {
			t.Fatalf("the digits of %q were miscounted", text)
		}
	})
}

func TestDateIsTheSameInEveryZoneAndStartsWhenThatZoneSays(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ zone, day, start string }{
		{"America/Bogota", "2027-06-30", "2027-06-30T05:00:00Z"},
		{"Pacific/Kiritimati", "2027-06-30", "2027-06-29T10:00:00Z"},
		{"America/Santiago", "2022-09-11", "2022-09-11T04:00:00Z"}, // these two days had no midnight
		{"Asia/Beirut", "2022-03-27", "2022-03-26T22:00:00Z"},
	} {
		zone, err := time.LoadLocation(c.zone)
		if err != nil {
			t.Fatal(err)
		}
		start := date(c.day).Start(zone)
		want(t, c.zone, start.UTC().Format(time.RFC3339), c.start)
		want(t, c.zone, allocation.DateOf(start), c.day)
		want(t, c.zone, allocation.DateOf(start.Add(-time.Second)).AddDays(1), c.day)
	}
}

func TestImpossibleDatesAreRefused(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"", "2027-02-29", "2027-13-01", "2027-3-1", "0001-01-01", "1899-12-31", "2027-03-01T00:00:00Z", "infinity",
	} {
		if d, err := allocation.ParseDate(text); err == nil {
			t.Errorf("%q was read as %s", text, d)
		}
	}
}

func FuzzDateRoundTripsAndSortsBeforeUndated(f *testing.F) {
	for _, seed := range []string{"2028-02-29", "1900-01-01", "1969-12-31", "9999-12-31", "2027-02-30"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d, err := allocation.ParseDate(text)
		if err != nil {
			return
		}
		encoded, _ := d.MarshalJSON()
		if d.String() != text || string(encoded) != `"`+text+`"` || !d.Before(allocation.Date{}) ||
			d.Compare(today) != strings.Compare(text, today.String()) {
			t.Fatalf("%q was read as %s, or %s", text, d, encoded)
		}
	})
}

func FuzzIDHasOneSpelling(f *testing.F) {
	for _, seed := range []string{
		"1-1000", "0-7", "1-0", "01-5", "1-+5", "-1-5", "2147483648-1", "1-9223372036854775807",
		"1-9223372036854775808",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		id, err := allocation.ParseID(text)
		if err != nil && !id.IsZero() || err == nil && (id.String() != text || id.Warehouse < 0 || id.Number <= 0) {
			t.Fatalf("%q was read as %s, %v", text, id, err)
		}
	})
}

func TestLotsAreTheSameExactlyWhenTheirKeysAre(t *testing.T) {
	t.Parallel()
	lots := []string{
		"", " ", "a", "A", " a\t", "ab", "a b", "AB", "é", "É", "ı", "I", "\u212a", "k", "批", "批次", "\ufffd",
	}
	for _, a := range lots {
		for _, b := range lots {
			if want := allocation.LotKey(a) == allocation.LotKey(b); allocation.SameLot(a, b) != want {
				t.Errorf("%q and %q: want %t", a, b, want)
			}
		}
	}
}
