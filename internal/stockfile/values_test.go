package stockfile

import (
	"strings"
	"testing"

	"github.com/fefo/fefo/allocation"
)

// An empty want means that the text is not read.
var dateCases = []struct{ text, order, want string }{
	{"2027-03-01", "", "2027-03-01"}, {"2027/3/1", "mdy", "2027-03-01"}, {"20270301", "", "2027-03-01"},
	{"2027-03-01T00:00:00.000+01:00", "", "2027-03-01"}, {"3/1/2027 12:00:00 AM", "mdy", "2027-03-01"},
	{"01.03.2027", "dmy", "2027-03-01"}, {"01032027", "dmy", "2027-03-01"}, {"270301", "ymd", "2027-03-01"},
	{"1/3/27", "dmy", "2027-03-01"}, {"1/3/27", "ymd", ""}, {"01/03/2027", "", ""},
	{"01-Mar-27", "", "2027-03-01"}, {"27-Mar-01", "ymd", "2027-03-01"}, {"01MAR2027", "", "2027-03-01"},
	{"Monday, March 1st, 2027", "", "2027-03-01"}, {"1er février 2027", "", "2027-02-01"},
	{"15 août 2027", "ymd", "2027-08-15"},
	{"2027年3月1日", "", "2027-03-01"}, {"２０２７年３月", "", "2027-03-31"}, {"27年3月", "dmy", "2027-03-31"}, {"3月1日", "ymd", ""},
	{"2028-02", "", "2028-02-29"}, {"02/2027", "", "2027-02-28"}, {"202712", "", "2027-12-31"},
	{"2027.10", "", "2027-10-31"},
	{"Mar-27", "", "2027-03-31"}, {"MAR 2027", "", "2027-03-31"}, {"Mar 27", "", ""}, {"27-Mar", "", ""},
	{"Mar 5", "mdy", ""},
	{"03/27", "dmy", "2027-03-31"}, {"15-11", "ymd", "2015-11-30"},
	{"2027.1", "ymd", ""}, {"2027", "ymd", ""}, {"2027-13", "", ""}, {"2027-02-29", "", ""}, {"2027-03-00", "", ""},
	{"0000-00-00", "", ""},
	{"07. Mrz 32", "", "2032-03-07"}, {"Montag, 1. März 2027", "", "2027-03-01"}, {"Okt-27", "", "2027-10-31"},
	{"1 de enero de 2027", "", "2027-01-01"}, {"15-dic-27", "", "2027-12-15"},
	{"1º de março de 2027", "", "2027-03-01"},
	{"out/2027", "", "2027-10-31"}, {"9 мая 2027 г.", "", "2027-05-09"}, {"Февраль 2028", "", "2028-02-29"},
	{"01.03.2027г.", "dmy", "2027-03-01"}, {"5 maart 2027", "dmy", ""}, {"令和9年3月1日", "ymd", ""},
	{"<2027-03-01", "", ""}, {"2027-03-01 / 2027-04-01", "", ""}, {"24 months", "dmy", ""},
}

func TestDatesAreReadAsPeopleWriteThem(t *testing.T) {
	t.Parallel()
	for _, c := range dateCases {
		if got, _ := readDate(c.text, c.order); got.String() != c.want {
			t.Errorf("%q in the order %q: got %q, want %q", c.text, c.order, got, c.want)
		}
	}
}

var numberCases = []struct{ text, withPoint, withComma string }{
	{"12", "12", "12"}, {"１２", "12", "12"}, {"1,234", "1234", "1.234"}, {"1.234", "1.234", "1234"},
	{"0,125", "", "0.125"}, {"1234.567", "1234.567", ""}, {"1,234.5", "1234.5", ""}, {"1.234.567", "", "1234567"},
	{"1\u202f234,5 €", "", "1234.5"}, {"$1'234.50", "1234.50", ""}, {"12,34,567", "1234567", ""}, {".5", "0.5", ""},
	{"1.2E+03", "1.2E+03", ""}, {"-3", "-3", "-3"},
	{"1 2", "", ""}, {"1,23,4", "", ""}, {"1e999", "", ""}, {"10²", "", ""}, {"5%", "", ""}, {"NaN", "", ""},
	{".", "", ""}, {"$", "", ""},
}

func TestNumbersAreReadUnderEitherDecimalMark(t *testing.T) {
	t.Parallel()
	for _, c := range numberCases {
		for mark, want := range map[string]string{decimalPoint: c.withPoint, decimalComma: c.withComma} {
			if got, ok := readNumber(c.text, mark); ok != (want != "") || ok && got != want {
				t.Errorf("%q with a decimal %s: got %q, %t; want %q", c.text, mark, got, ok, want)
			}
		}
	}
}

var costCases = map[string]string{
	"7.5": "7.5", "$7.50": "7.50", "$.50": "0.50", "7.50 EUR": "7.50", "usd7": "7", "CHF 1'200.50": "1200.50",
	"R$ 7": "7", "R$.50": "0.50", "7 US$": "7", "7 $ CA": "7", "COL$7": "7", "$7 MXN": "7", "S/ 7": "7", "S/.7": "7",
	"Rs.50": "50", "Rs. 50": "50", "Rs .50": "0.50",
	"7 руб.": "7", "7р": "7", "7 zł": "7", "7 Kč": "7", "7 F CFA": "7",
	"７００円": "700", "￥700": "700", `\1,200`: "1200", "700원": "700", "7元": "7", "EUR -7": "-7",
	"-Rs 7": "", "7 Rs-": "", "(Rs 7)": "", "7 K€": "", "7 M$": "", "7万円": "", "7千円": "", "7 тыс. руб.": "",
	"50¢": "", "USD.50": "", "7 boxes": "", "7 EUR/kg": "", "7 EUR 50": "", "EUR": "",
}

func TestACostMayNameItsCurrency(t *testing.T) {
	t.Parallel()
	for text, want := range costCases {
		got, ok := readCost(text, decimalPoint)
		if ok != (want != "") || ok && got != want {
			t.Errorf("%q: got %q, %t; want %q", text, got, ok, want)
		}
	}
	wantRows(t, []byte("sku,qty,cost\nA,2,\x5c980\n"), Options{Encoding: "shift_jis"}, "A 2 unit=980")
	wantRefusal(t, []byte("sku,qty\nA,3 KGS\n"), Options{}, "|2|qty|not a number")
}

func TestAnotherColumnSettlesTheDecimalMark(t *testing.T) {
	t.Parallel()
	wantRows(t, []byte("sku;qty;cost\nA;2.400;0,80 EUR\n"), Options{}, "A 2400 unit=0.8")
	wantRows(t, []byte("sku;qty;cost\nA;2,400;0.80\n"), Options{}, "A 2400 unit=0.8")
	wantRows(t, []byte("sku;qty;cost\nA;2,5;1.250\n"), Options{}, "A 2.5 unit=1250")
	wantRows(t, []byte("sku;qty;cost\nA;2.400;0,80\nB;1.5;1\n"), Options{}, "A 2.4 unit=0.8", "B 1.5 unit=1")
	wantRefusal(t, []byte("sku;qty;cost;total cost\nA;2.400;0,80;1.92\n"), Options{}, "decimal_mark|2|qty|two ways")
	numberCell := save(newBook([]any{"sku", "qty", "cost"}, []any{"A", "2.400", 0.8}))
	wantRefusal(t, numberCell, Options{}, "decimal_mark|2|qty|two ways")
}

func FuzzDateThatNeedsNoOrderIsTheSameDayOrMonthFirst(f *testing.F) {
	for _, c := range dateCases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		plain, isPlain := readDate(text, "")
		for _, order := range dateOrders {
			date, ok := readDate(text, order)
			if again, _ := readDate(date.String(), ""); ok == date.IsZero() || again != date {
				t.Fatalf("%s: read %q, %t, then %q", order, date, ok, again)
			}
			if isPlain && order != yearFirst && date != plain {
				t.Fatalf("read %q without an order and %q as %s", plain, date, order)
			}
		}
	})
}

func FuzzNumberThatIsReadIsADecimal(f *testing.F) {
	for _, c := range numberCases {
		f.Add(c.text)
	}
	for text := range costCases {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, mark := range decimalMarks {
			number, ok := readCost(text, mark)
			if !ok {
				continue
			}
			if again, _ := readNumber(number, decimalPoint); again != number {
				t.Fatalf("read %q, then %q", number, again)
			}
			// An exponent or many digits may go beyond what an amount takes.
			if _, err := allocation.ParseAmount(number); err != nil && len(number) < 32 &&
				!strings.ContainsAny(number, "eE") {
				t.Fatalf("read %q: %v", number, err)
			}
		}
	})
}

func TestABlankCostIsReported(t *testing.T) {
	t.Parallel()
	file := wantRows(t, []byte("sku,qty,cost\nA,1,2\nB,1,n/a\nC,1,\nD,0,\n"), Options{}, "A 1 unit=2", "B 1", "C 1",
		"D 0")
	wantWarning(t, file, "|0|cost|will cost 0: 3, 4")
}

func TestAMonthIsToldFromItsLastDay(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		written any
		byMonth bool
	}{
		{"2031-03", true}, {"03/2031", true}, {"03/31", true}, {"Mar-31", true}, {"203103", true}, {"2031年3月", true},
		{dated("2031-03-01", "mmm-yy"), true},
		{"2031-03-31", false}, {"31 Mar 2031", false}, {"310331", false}, {dated("2031-03-31", "yyyy-mm-dd"), false},
	} {
		data := save(newBook(headings, []any{"A", "L", c.written, 1}, []any{"B", "L", "never", 1}))
		file := wantRows(t, data, Options{DateOrder: dayFirst}, "A L 2031-03-31 1", "B L never 1")
		if file.Rows[0].ExpiresByMonth != c.byMonth || file.Rows[1].ExpiresByMonth {
			t.Errorf("%v: got %+v", c.written, file.Rows)
		}
	}
}
