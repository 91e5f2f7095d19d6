package gs1

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

const gtin = "09521234543213"

var today = allocation.MustDate("2027-03-10")

func describe(scan allocation.Scan) string {
	return fmt.Sprintf("%s|%s|%s|%s|%s", scan.GTIN, scan.Lot, scan.Serial, scan.ExpiresOn, contents(scan))
}

var readable = []struct{ rule, text, want string }{
	{"EAN-13", "9521234543213\r\n", gtin + "||||0"},
	{"EAN-13 typed as printed", "9 521234 543213", gtin + "||||0"},
	{"EAN-13 with a prefix", "]E09521234543213", gtin + "||||0"},
	{"EAN-13 with an add-on", "]E3952123454321312", gtin + "||||0"},
	{"EAN-8", "95212340", "00000095212340||||0"},
	{"the prefix of EAN-8 rules out UPC-E", "]E402345673", "00000002345673||||0"},
	{"a Digital Link holds no UPC-E", "https://example.com/01/02345673", "00000002345673||||0"},
	{"bare digits that fit both are UPC-E", "02345673", "00023456000073||||0"},
	{"UPC-E with a prefix", "]E002345673", "00023456000073||||0"},
	{"UPC-A", "036000291452", "00036000291452||||0"},
	{"UPC-E is its UPC-A", "04252614", "00042100005264||||0"},
	{"UPC-E ending in 3", "01234531", "00012300000451||||0"},
	{"UPC-E ending in 4", "01234543", "00012340000053||||0"},
	{"UPC-E ending in 6", "01234565", "00012345000065||||0"},
	{"ITF-14", "]I1" + gtin, gtin + "||||0"},
	{"day 00 is the last of the month", "(01)" + gtin + "(17)280200", gtin + "|||2028-02-29|0"},
	{"day 00 in December", "01" + gtin + "17271200", gtin + "|||2027-12-31|0"},
	{"the separator ends the lot", "01" + gtin + "10K7P\x1d21900345", gtin + "|K7P|900345||0"},
	{"a dropped separator is not guessed", "01" + gtin + "10K7P21900345", gtin + "|K7P21900345|||0"},
	{"DataMatrix", "]d201" + gtin + "21S1\x1d1727063010a-7/B\x1d", gtin + "|a-7/B|S1|2027-06-30|0"},
	{"needless separators", "\x1d01" + gtin + "\x1d17270630\x1d10A", gtin + "|A||2027-06-30|0"},
	{"expiry wins over best before", "01" + gtin + "1527050117270601", gtin + "|||2027-06-01|0"},
	{"best before", "01" + gtin + "1127010115270501", gtin + "|||2027-05-01|0"},
	{"expiry time and sell by", "01" + gtin + "1627050170032706011200", gtin + "|||2027-05-01|0"},
	{"50 years ahead", "01" + gtin + "17770101", gtin + "|||2077-01-01|0"},
	{"49 years ago", "01" + gtin + "17780101", gtin + "|||1978-01-01|0"},
	{"net weight", "]e001" + gtin + "310300125010A", gtin + "|A|||1250 g"},
	{"count", "01" + gtin + "3012\x1d10A", gtin + "|A|||12"},
	{"pallet label", "]C10009521234000000000602" + gtin + "37040\x1d10A", gtin + "|A|||40"},
	{
		"other fields are skipped", "01" + gtin + "39221017\x1d3202001710422250\x1d7101710\x1d9110X\x1d10A",
		gtin + "|A|||7756.429527 g",
	},
	{"brackets with spaces", "(01) 0 9521234 54321 3 (10) A(B) (21) 7", gtin + "|A(B)|7||0"},
	{
		"Digital Link", "https://example.com/shop/01/" + gtin + "/10/A%2FB/21/7?17=270600&3103=000500&ref=x",
		gtin + "|A/B|7|2027-06-30|500 g",
	},
	{"Digital Link with a short GTIN", "]Q1HTTPS://EXAMPLE.COM/01/9521234543213/10/01/", gtin + "|01|||0"},
}

func TestEveryFormOfBarcodeIsRead(t *testing.T) {
	t.Parallel()
	for _, c := range readable {
		if scan, err := Parse(c.text, today); err != nil || describe(scan) != c.want {
			t.Errorf("%s: got %s, %v; want %s", c.rule, describe(scan), err, c.want)
		}
	}
}

func TestTheEarliestDateEndsAPacksLife(t *testing.T) {
	t.Parallel()
	for dates, want := range map[string]string{
		"7003=2603101430":           "2026-03-10",
		"16=260310":                 "2026-03-10",
		"16=260200":                 "2026-02-28",
		"17=270601&7003=2705312359": "2027-05-31",
		"17=270601&7003=2706020000": "2027-06-01",
		"17=270601&16=270520":       "2027-05-20",
		"17=270601&16=270620":       "2027-06-01",
		"15=270501&16=270420":       "2027-04-20",
		"15=270501&16=270520":       "2027-05-01",
		"15=270501&7003=2706011200": "2027-05-01",
		"15=270501&17=270601":       "2027-06-01",
		"11=260101&13=260102&7006=260103&7007=260104&7011=260105": "",
	} {
		for _, text := range []string{
			"https://example.com/01/" + gtin + "?" + dates,
			"(01)" + gtin + "(" + strings.NewReplacer("=", ")", "&", "(").Replace(dates),
			"01" + gtin + strings.NewReplacer("=", "", "&", groupSeparator).Replace(dates),
		} {
			scan, err := Parse(text, today)
			if err != nil || scan.ExpiresOn.String() != want {
				t.Errorf("%q: got %q, %v; want %q", text, scan.ExpiresOn, err, want)
			}
		}
	}
}

func TestBadScanSaysWhatIsWrong(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		" ":                                         "empty",
		"9521234543214":                             "check digit",
		"0109521234543214":                          "check digit",
		"]E404252614":                               "check digit",
		"01" + gtin + "16270230":                    "not a real date",
		"01" + gtin + "70032702301200":              "not a real date",
		"01" + gtin + "70032702001200":              "not a real date",
		"01" + gtin + "70032702012400":              "not a real date",
		"01" + gtin + "70032702011260":              "not a real date",
		"01" + gtin + "7003270201":                  "wrong length",
		"12345":                                     "8, 12, 13 or 14 digits",
		"hello":                                     "not a product barcode",
		"(17)270101(10)A":                           "no product number",
		"(x)1":                                      "must start with",
		"01" + gtin + "172701":                      "wrong length",
		"01" + gtin + "17270230":                    "not a real date",
		"01" + gtin + "17271300":                    "not a real date",
		"01" + gtin + "17270000":                    "not a real date",
		"01" + gtin + "30-5":                        "character",
		"01" + gtin + "10A\x00":                     "character",
		"01" + gtin + "10A\x1d10B":                  "two different values",
		"(01)" + gtin + "(19)5":                     "does not define",
		"https://example.com/recipes":               "names no product",
		strings.Repeat("1", MaxScanLength+1):        "longer than",
		"01" + gtin + "10LOT4567821900345678901234": "dropped the GS1 separator",
	} {
		_, err := Parse(text, today)
		if fault.CodeOf(err) != fault.InvalidRequest || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50q: got %v, want a message with %q", text, err, want)
		}
	}
}

func TestNoIdentifierHidesAnother(t *testing.T) {
	t.Parallel()
	for _, want := range identifiers {
		for _, id := range []string{want.first, want.last} {
			if _, got, _ := leadingIdentifier(id + "000"); got != want {
				t.Errorf("(%s) is read as (%s)", id, got.first)
			}
		}
	}
}

func FuzzScanIsRefusedOrSaysTheSameWhenPrintedAgain(f *testing.F) {
	for _, c := range readable {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		scan, err := Parse(text, today)
		if err != nil {
			if fault.CodeOf(err) != fault.InvalidRequest {
				t.Fatalf("unexplained error: %v", err)
			}
			return
		}
		printed := "01" + scan.GTIN
		if !scan.ExpiresOn.IsZero() {
			printed += "17" + strings.ReplaceAll(scan.ExpiresOn.String(), "-", "")[2:]
		}
		for id, value := range map[string]string{"10": scan.Lot, "21": scan.Serial} {
			if value != "" {
				printed += id + value + groupSeparator
			}
		}
		again, err := Parse(printed, today)
		again.Contents = scan.Contents
		if err != nil || describe(again) != describe(scan) || scan.Count.Min(scan.Grams).IsNegative() {
			t.Fatalf("read %s, then %s, %v", describe(scan), describe(again), err)
		}
	})
}

func contents(scan allocation.Scan) string {
	if scan.Grams.IsPositive() {
		return scan.Grams.String() + " g"
	}
	return scan.Count.String()
}
