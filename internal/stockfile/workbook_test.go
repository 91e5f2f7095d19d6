package stockfile

import (
	"archive/zip"
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/fefo/fefo/internal/fault"
)

var headings = []any{"SKU", "Lot", "Expiry", "Qty"}

func dated(day, pattern string) formatted {
	return formatted{must(time.Parse(time.DateOnly, day)), pattern}
}

const inlineHeadings = `<row><c t="inlineStr"><is><t>sku</t></is></c><c t="str"><v>qty</v></c></row>`

func TestCellsAreReadByTheirTypeNotTheirLook(t *testing.T) {
	t.Parallel()
	for _, date1904 := range []bool{false, true} {
		book := excelize.NewFile()
		must(0, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &date1904}))
		fillSheet(book, "Sheet1", []any{"Count of March"}, nil, headings,
			[]any{formatted{42, "0000"}, formatted{1115495, "0.00E+00"}, dated("2031-06-04", "mm/dd/yy"), 1.234},
			[]any{"A&B", 18493.0, dated("2031-02-01", "mmm-yy"), 0.30000000000000004},
			[]any{
				5012345678900, "_x000D_", dated("2031-02-01", `[$-804]yyyy"年"m"月"d"日";@`),
				formatted{1200, `#,##0 "days"`},
			},
			[]any{"C", nil, "2031-03-01", "2,5"})
		wantRows(t, save(book), Options{},
			"0042 1115495 2031-06-04 1.234", "A&B 18493 2031-02-28 0.3", "5012345678900 2031-02-01 1200",
			"C 2031-03-01 2.5")
	}
}

func TestOtherProgramsWorkbooksAreRead(t *testing.T) {
	t.Parallel()
	wantRows(t, bookAround(inlineHeadings+`
		<x:row r='3'>
		<x:c t="inlineStr"><is><r><t>A</t></r><r><t><![CDATA[<1]]></t></r><rPh><t>sound</t></rPh></is></x:c>
		<c r="B3"><f>2*3</f><v>6</v></c><c r="XFD3" s="1"/></x:row>`), Options{}, "A<1 6")
}

func TestWhatASpreadsheetMayHaveAlteredIsRefused(t *testing.T) {
	t.Parallel()
	const full = "yyyy-mm-dd"
	for want, rows := range map[string][][]any{
		"|2|Expiry|shows no year": {{"A", 1, dated("2027-03-28", "d-mmm"), 1}},
		"|2|Expiry|swapped":       {{"A", 1, dated("2031-06-04", full), 1}, {"A", 2, "25/04/2031", 1}},
		"|2|Expiry|among months": {
			{"A", 1, dated("2027-11-15", full), 1}, {"A", 2, "25/04/2031", 1}, {"A", 3, "03/31", 1},
		},
		"|2|SKU|into the date":        {{dated("2027-03-01", full), 1, "never", 1}},
		"|2|Qty|into the date":        {{"A", 1, "never", dated("2027-05-01", full)}},
		"|2|SKU|dropped digits":       {{1234567890123456789, 1, "never", 1}},
		"decimal_mark|3|Qty|two ways": {{"A", 1, "never", 1.5}, {"B", 1, "never", "1.200"}},
	} {
		wantRefusal(t, save(newBook(append([][]any{headings}, rows...)...)), Options{}, want)
	}
	wantRefusal(t, bookAround(inlineHeadings+`<row><c><v>7</v></c><c><f>2*3</f></c></row>`), Options{},
		"|2|qty|without a saved result")

	merged := newBook(headings, []any{"A", 1, "2031-01-01", 1}, []any{"B", 1, nil, 1})
	must(0, merged.MergeCell("Sheet1", "C2", "C3"))
	wantRefusal(t, save(merged), Options{}, "|2|Expiry|merged down to row 3")
}

func TestABrokenSheetLoadsNothing(t *testing.T) {
	t.Parallel()
	const row = `<row><c><v>7</v></c><c><v>1</v></c></row>`
	for _, rest := range []string{
		`<row>`, `<row r="1"/>`, `<row><c t="s"><v>9</v></c></row>`,
		`<row><c r="B3"><v>1</v></c><c r="A3"><v>1</v></c></row>`,
	} {
		wantRefusal(t, bookAround(inlineHeadings+row+rest), Options{}, "|0||damaged")
	}
	corrupted := bytes.Replace(bookAround(inlineHeadings+row), []byte("<v>1<"), []byte("<v>2<"), 1)
	wantRefusal(t, corrupted, Options{}, "|0||damaged")
}

func TestASheetThatIsNotSoundXMLLoadsNothing(t *testing.T) {
	t.Parallel()
	const row = `<row><c><v>7</v></c><c><v>1</v></c></row>`
	tooDeep := strings.Repeat("<a>", maxXMLDepth) + strings.Repeat("</a>", maxXMLDepth)
	for _, flaw := range []string{tooDeep, "</a></a></a>", "<a>&</a>"} {
		wantRefusal(t, bookAround(inlineHeadings+row+flaw+row), Options{}, "|0||damaged")
	}
}

func TestAStrayByteOrANamespaceDoesNotSpoilASheet(t *testing.T) {
	t.Parallel()
	const row = `<row><c xmlns:r="B" r="A2"><v>7</v></c><c><v>1</v></c></row>`
	wantRows(t, bookAround(inlineHeadings+row+"<note>\xff</note>"), Options{}, "7 1")
}

func TestSeveralSheetsWithStockAreAskedAbout(t *testing.T) {
	t.Parallel()
	book := newBook([]any{"Notes"}, []any{"Count twice"})
	fillSheet(book, "Empty form", headings)
	fillSheet(book, "Shop", headings, []any{"A", nil, "never", 1})
	wantWarning(t, wantRows(t, save(book), Options{}, "A never 1"), `|0||recognised on "Sheet1"`)

	fillSheet(book, "Cellar", headings, []any{"B", nil, "never", 2})
	if refusal := wantRefusal(t, save(book), Options{}, `sheet|0||"Shop", "Cellar"`); !slices.Equal(refusal.Sheets,
		[]string{"Shop", "Cellar", "Sheet1"}) {
		t.Errorf("offered %q", refusal.Sheets)
	}
	if file := wantRows(t, save(book), Options{Sheet: " cellar"}, "B never 2"); file.Sheet != "Cellar" {
		t.Errorf("read the sheet %q", file.Sheet)
	}
	wantRefusal(t, save(book), Options{Sheet: "Attic"}, `sheet|0||no sheet "Attic"`)
}

func TestAHiddenSheetIsReadOnlyWhenNamed(t *testing.T) {
	t.Parallel()
	for _, veryHidden := range []bool{false, true} {
		beside := func(visible ...[]any) []byte {
			book := newBook(visible...)
			fillSheet(book, "Last year", headings, []any{"OLD", nil, "never", 70})
			must(0, book.SetSheetVisible("Last year", false, veryHidden))
			return save(book)
		}
		stocked := beside(headings, []any{"A", nil, "never", 1})
		wantWarning(t, wantRows(t, stocked, Options{}, "A never 1"), `|0||hidden sheets have stock too: "Last year"`)
		wantRows(t, stocked, Options{Sheet: "Last year"}, "OLD never 70")
		wantRefusal(t, beside([]any{"Tuote", "Määrä"}, []any{"A", 1}), Options{}, `column|1||among "Tuote"`)
		refusal := wantRefusal(t, beside(), Options{}, "sheet|0||only hidden sheets")
		if !slices.Equal(refusal.Sheets, []string{"Last year"}) {
			t.Errorf("offered %q", refusal.Sheets)
		}
	}
}

func TestAFormulaNeedsASavedResult(t *testing.T) {
	t.Parallel()
	book := newBook(headings, []any{"A", "L", nil, 1})
	must(0, book.SetCellFormula("Sheet1", "C2", "TODAY()+7"))
	wantRefusal(t, save(book), Options{}, "|2|Expiry|without a saved result")

	const header = `<row><c t="str"><v>sku</v></c><c t="str"><v>qty</v></c><c t="str"><v>expiry</v></c></row>`
	const emptyResult = `<row><c><v>7</v></c><c><v>1</v></c><c t="str"><f>""</f><v/></c></row>`
	wantRows(t, bookAround(header+emptyResult), Options{}, "7 1")
}

func TestAWorkbookThatAsksToBeRecalculatedHasNoResults(t *testing.T) {
	t.Parallel()
	const (
		formulaAsStock = `<row><c><v>7</v></c><c><f>4*6</f><v>0</v></c></row>`
		formulaAside   = `<row><c><v>7</v></c><c><v>24</v></c><c><f>B2*2</f><v>0</v></c></row>`
		formulaAsTotal = `<row><c t="str"><v>Total</v></c><c><f>SUM(B2:B3)</f><v>0</v></c></row>`
	)
	for _, c := range []struct{ part, after, request string }{
		{"xl/workbook.xml", "</sheets>", `<calcPr fullCalcOnLoad="1"/>`},
		{"xl/workbook.xml", "</sheets>", `<calcPr calcMode="manual" calcCompleted="0"/>`},
		{"xl/s.xml", "</sheetData>", `<sheetCalcPr fullCalcOnLoad="true"/>`},
	} {
		asking := func(rows string) []byte {
			parts := partsAround(inlineHeadings + rows)
			parts[c.part] = strings.Replace(parts[c.part], c.after, c.after+c.request, 1)
			return zipped(parts)
		}
		wantRefusal(t, asking(formulaAsStock), Options{}, "|2|qty|recalculate")
		wantRefusal(t, asking(formulaAside+formulaAsStock), Options{}, "|3|qty|recalculate")
		wantRows(t, asking(formulaAside+formulaAside+formulaAsTotal), Options{}, "7 24", "7 24")
	}
}

func TestTheWorkbookPartIsFoundByItsRelationship(t *testing.T) {
	t.Parallel()
	usual := partsAround(inlineHeadings + `<row><c><v>7</v></c><c><v>3</v></c></row>`)
	parts := map[string]string{
		"_rels/.rels":              `<R><Relationship Type="x/officeDocument" Target="/book/Main.xml"/></R>`,
		"book/main.xml":            usual["xl/workbook.xml"],
		"book/_rels/main.xml.rels": `<R><Relationship Id="a" Type="x/worksheet" Target="../tabs/one.xml"/></R>`,
		"tabs/one.xml":             usual["xl/s.xml"],
	}
	wantRows(t, zipped(parts), Options{}, "7 3")
	parts["book/main.xml"] = "<document/>"
	wantRefusal(t, zipped(parts), Options{}, "|0||not an Excel workbook")
}

func TestADateFormatThatDiffersByCountryGivesTheEarlierDate(t *testing.T) {
	t.Parallel()
	for _, id := range []int{27, 36, 50, 52, 57} {
		book := newBook(headings, []any{"A", "L", dated("2032-05-01", "yyyy-mm-dd"), 1})
		must(0, book.SetCellStyle("Sheet1", "C2", "C2", must(book.NewStyle(&excelize.Style{NumFmt: id}))))
		wantWarning(t, wantRows(t, save(book), Options{}, "A L 2032-05-01 1"), "|2|Expiry|only its month")
	}
}

func TestTheYearOfAnEraIsAYear(t *testing.T) {
	t.Parallel()
	book := newBook(headings,
		[]any{"A", "L", dated("2032-05-01", `[$-411]ge\.m\.d`), 1},
		[]any{"B", "L", dated("2032-05-01", `[$-411]ggge"年"m"月"`), 1})
	wantRows(t, save(book), Options{}, "A L 2032-05-01 1", "B L 2032-05-31 1")
}

func TestAFileBeyondALimitIsRefused(t *testing.T) {
	t.Parallel()
	var bomb bytes.Buffer
	archive := zip.NewWriter(&bomb)
	must(archive.CreateRaw(&zip.FileHeader{Name: "xl/worksheets/sheet1.xml", UncompressedSize64: MaxUnzippedSize + 1}))
	must(0, archive.Close())
	endless := strings.Repeat("A", 2*MaxRowSize)
	for _, c := range []struct {
		want string
		data []byte
	}{
		{"larger than 256 MiB", make([]byte, MaxFileSize+1)},
		{"unzipped", bomb.Bytes()},
		{"rows", []byte(strings.Repeat("\n", MaxRows+1))},
		{"rows", bookAround(`<row r="1048577"/>`)},
		{"columns", []byte(strings.Repeat("A,", MaxColumns+1))},
		{"columns", bookAround(`<row><c r="XFD1"><v>1</v></c></row>`)},
		{"a row of more than", []byte(endless)},
		{"a row of more than", bookAround(endless)},
	} {
		_, err := readBytes(c.data, Options{})
		if fault.CodeOf(err) != fault.TooLarge || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want too_large with %q", err, c.want)
		}
	}
}

// checkSoundOrExplained holds for any input at all.
func checkSoundOrExplained(t *testing.T, data []byte) {
	t.Helper()
	file, err := readBytes(data, Options{})
	if err != nil {
		if code := fault.CodeOf(err); code != fault.InvalidFile && code != fault.TooLarge {
			t.Fatalf("unexplained error: %v", err)
		}
		return
	}
	previous := 0
	for _, row := range file.Rows {
		if row.Number <= previous || row.Quantity.IsNegative() || row.Quantity.Less(row.Frozen.Add(row.Damaged)) ||
			fault.RequireText("sku", row.SKU, MaxCellLength) != nil ||
			fault.CheckText("text", row.Name+row.Lot+row.Location, 3*MaxCellLength) != nil {
			t.Fatalf("unsound row %+v", row)
		}
		previous = row.Number
	}
}

func FuzzFileIsSoundOrExplained(f *testing.F) {
	for _, name := range []string{"pharmacy.csv", "epicerie.csv", "yaofang.tsv", "count.xlsx"} {
		f.Add(sample(name))
	}
	f.Add([]byte("sku;lot;exp;qty;status;total cost\nA;1;25/04/2031;1,5;hold;3\nA Total;;;1,5\n"))
	f.Add([]byte("sku;qty;cost;x\nA;1.200;R$ 3,50;5 maart 2031\n"))
	f.Fuzz(checkSoundOrExplained)
}

func FuzzSheetIsSoundOrExplained(f *testing.F) {
	f.Add(`<row r="2"><c r="A2" t="inlineStr"><is><t>a&amp;_x0041_</t></is></c><c ` +
		`s="1"><f>1</f><v>1.5E2</v></c></row><mergeCell ref="A2:A3"/>`)
	f.Add(`<?x ?><!-- a --><!DOCTYPE a><row><c t="d"><v><![CDATA[2031-01-01]]></v></c><c t="b"><v>&#49;</v></c></row>`)
	f.Fuzz(func(t *testing.T, rows string) { checkSoundOrExplained(t, bookAround(inlineHeadings+rows)) })
}
