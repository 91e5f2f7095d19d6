package stockfile

import (
	"strings"
	"testing"
)

func expiryFrom(header string) Options {
	return Options{Columns: map[Field]string{FieldExpiresOn: header}}
}

func TestAColumnOfDatesInAnyLanguageIsAskedAbout(t *testing.T) {
	t.Parallel()
	for date := range strings.SplitSeq("2020-03-05|05.03.20|3/5/2020 0:00|20200305|200305|03/20|20-03|03.20|2020.03|"+
		"43895|5 maart 2020|5-mrt-20|mrt-20|maaliskuu 2020|5 marca 2020 r.|2020. március 5.|2020년 3월 5일|"+
		"٠٥/٠٣/٢٠٢٠|5 मार्च 2020|05/03/2563|令和2年3月5日|R2.3.5|THT 05-03-2020|31.02.2020|2020-03-05 08:00 CET", "|") {
		t.Run(date, func(t *testing.T) {
			t.Parallel()
			data := []byte("sku;qty;THT\nA;1;geen\nB;1;00.00.0000\nC;1;\nD;1;" + date)
			wantRefusal(t, data, Options{}, `column|1||dates under "THT"`)
		})
	}
}

func TestTheQuestionAboutDatesHasTwoAnswers(t *testing.T) {
	t.Parallel()
	data := []byte("sku,qty,Ontvangen,THT\nA,1,2020-01-02,2020-03-05\n")
	wantRefusal(t, data, Options{}, `column|1||under "Ontvangen", under "THT"`)
	wantRows(t, data, expiryFrom("THT"), "A 2020-03-05 1")
	wantRows(t, data, expiryFrom(""), "A 1")
}

func TestDatesAreNoticedWhereverTheyStand(t *testing.T) {
	t.Parallel()
	late := "sku,qty,THT\n" + strings.Repeat("A,1,geen\n", 10*maxSampledCells) + "B,1,2020-03-05\n"
	wantRefusal(t, []byte(late), Options{}, `column|1||"THT"`)
	for _, pattern := range []string{"yyyy-mm-dd", "d-mmm"} {
		book := newBook([]any{"sku", "qty"}, []any{"A", 1, nil, dated("2020-03-05", pattern)})
		wantRefusal(t, save(book), Options{}, "column|1||in column D, which needs a header")
	}
	book := newBook([]any{"sku", "qty", "THT"}, []any{"A", 1, formatted{nil, "yyyy-mm-dd"}})
	must(0, book.SetCellFormula("Sheet1", "C2", "TODAY()-7"))
	wantRefusal(t, save(book), Options{}, `column|1||"THT"`)
}

func TestOtherFiguresAreNotTakenForDates(t *testing.T) {
	t.Parallel()
	for text := range strings.SplitSeq("12|12.30|4,99|1,250.00|2000|500 mg|2000 ml|12 x 500 g|A-01-02|SUP-27|"+
		"5012345678900|50120101|90210|+44 20 7946 0958|19%|v1.2.3.4", "|") {
		t.Run(text, func(t *testing.T) {
			t.Parallel()
			wantWarning(t, wantRows(t, []byte("sku;qty;x\nA;1;"+text), Options{}, "A 1"), "|0||undated")
		})
	}
	wantRows(t, []byte("sku,qty,x\nA,1,200305\nB,1,774412\nC,1,998877\n"), Options{}, "A 1", "B 1", "C 1")
}

func TestADateInASecondExpiryColumnIsNotDropped(t *testing.T) {
	t.Parallel()
	const header = "sku,qty,Use by,Best before,Received\n"
	split := []byte(header + "A,1,2031-01-01,,2020-01-01\nB,1,-,2020-03-05,2020-01-01\n")
	wantRefusal(t, split, Options{}, `column|3|Use by|"Best before" has one`)
	wantRows(t, split, expiryFrom("Use by"), "A 2031-01-01 1", "B 1")
	wantRows(t, []byte(header+"A,1,2031-01-01,2030-12-01,\nB,1,,,2020-01-01\nC,1,never,2030-12-01,\n"), Options{},
		"A 2031-01-01 1", "B 1", "C never 1")
}

func TestALotWithoutAnExpiryIsPointedOut(t *testing.T) {
	t.Parallel()
	data := []byte("sku,lot,expiry,qty\nA,1,,1\nB,,,1\nC,2,never,1\nD,3,,0\nE,4,n/a,1\n")
	file := wantRows(t, data, Options{}, "A 1 1", "B 1", "C 2 never 1", "D 3 0", "E 4 1")
	wantWarning(t, file, "|0|expiry|will never expire: 2, 6")
}
