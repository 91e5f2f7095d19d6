package stockfile

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"github.com/fefo/fefo/internal/fault"
)

func TestSampleFilesLoad(t *testing.T) {
	t.Parallel()
	pharmacy := wantRows(t, sample("pharmacy.csv"), Options{},
		"0042 P7K01 2031-04-25 1200 unit=0.85", "0042 P7K02 2031-06-04 2400 unit=0.87",
		"0107 0018493 2031-11-30 360 unit=1.1",
		"0311 S-2291 2032-01-12 48 unit=1.425", "0560 IN55A 2030-09-03 15 unit=1024.5",
		"0560 IN56C 2031-02-28 0 unit=1024.5", "0900 never 75 unit=0.6")
	if last := pharmacy.Rows[6]; pharmacy.ZeroQuantityRows != 1 || len(pharmacy.Warnings) > 0 || last.Number != 8 ||
		last.Name != "Crêpe bandage 10 cm" || last.Location != "C-10" {
		t.Errorf("got %+v", pharmacy)
	}
	grocery := wantRows(t, sample("epicerie.csv"), Options{Encoding: "windows-1252"},
		"LAIT-1L L2231 2031-04-25 1200 unit=0.74", "LAIT-1L L2240 2031-05-06 600 unit=0.76",
		"COMTE C118 2031-06-12 8.25 unit=14.9", "SEL never 40 unit=0.38")
	wantWarning(t, grocery, "|0||6, 9")
	if grocery.SkippedRows != 2 {
		t.Errorf("skipped %d rows, want 2", grocery.SkippedRows)
	}
	chinese := []string{"YP001 20290301 2031-03-01 118", "YP002 290715 2031-07-31 60", "QX010 never 24"}
	wantRows(t, sample("yaofang.tsv"), Options{}, chinese...)
	wantRows(t, must(simplifiedchinese.GBK.NewEncoder().Bytes(sample("yaofang.tsv"))), Options{Encoding: "GBK"},
		chinese...)
	wantRows(t, sample("count.xlsx"), Options{},
		"0042 1115495 2031-04-25 1200", "0042 18493 2031-06-04 450", "5012345678900 C-77 2031-02-03 12.5",
		"0900 never 0")
}

func TestTheSameStockSavedInManyWaysReadsTheSame(t *testing.T) {
	t.Parallel()
	const clean = "sku,lot,expiry,qty\n0042,A,2031-04-25,1200\nB 7,,,3\n"
	for way, text := range map[string]string{
		"Windows line ends": strings.ReplaceAll(clean, "\n", "\r\n"),
		"old Mac line ends": strings.ReplaceAll(clean, "\n", "\r"),
		"no last line end":  strings.TrimSpace(clean),
		"byte-order mark":   "\ufeff" + clean,
		"UTF-16":            must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)),
		"separator hint":    "sep=;\n" + strings.ReplaceAll(clean, ",", ";"),
		"tabs":              strings.ReplaceAll(clean, ",", "\t"),
		"stray spaces": " SKU , Lot ,EXPIRY\u00a0, \"Qty (pcs)\"\n 0042\u200b, A ,2031-04-25 , " +
			"1200\nB\u00a07,,,3\x00\n",
		"titles and group names":  "Stock, March\n\nProduct,,,Stock\n" + clean,
		"empty rows and a footer": clean + "\n,,,\n  \nPrinted on Monday\n",
		"a header on each page":   "sku,lot,expiry,qty\n0042,A,2031-04-25,1200\nsku,lot,expiry,qty\nB 7,,,3\n",
		"short rows":              "qty,sku,lot,expiry\n1200,0042,A,2031-04-25\n3,B 7\n",
		"a separator at each end": "sku,lot,expiry,qty\n0042,A,2031-04-25,1200,\nB 7,,,3,\n",
		"totals of every kind": "sku,lot,expiry,qty\n0042,A,2031-04-25,1200\n0042 Total,,,1200\nB " +
			"7,,,3\n,,,3\nGrand total:,1,,1203\n",
		"codes kept from Excel": "sku,lot,expiry,qty\n=\"0042\",Ａ,2031-04-25,1.2E+03\nB 7,,n/a,３\n",
		"notes with quotes": "sku,lot,expiry,qty,note\n0042,A,2031-04-25,1200,12\" pipe\nB " +
			"7,,,3.0,\"two\nlines\"\n",
	} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			wantRows(t, []byte(text), Options{}, "0042 A 2031-04-25 1200", "B 7 3")
		})
	}
}

func TestAFileThatCouldBeMisreadNamesTheCause(t *testing.T) {
	t.Parallel()
	const header = "sku,lot,expiry,qty\n"
	for cause, c := range map[string]struct{ text, want string }{
		"nothing":              {" \n", "|0||empty"},
		"no rows":              {header, "|1||no rows"},
		"an old workbook":      {"\xd0\xcf\x11\xe0\xa1\xb1", "|0||save it as .xlsx"},
		"a cut-off workbook":   {string(sample("count.xlsx")[:2000]), "|0||damaged"},
		"a legacy encoding":    {string(sample("epicerie.csv")), "encoding|3||set encoding"},
		"no header":            {"A,1\n", "column|1||no sku column"},
		"an empty SKU column":  {"code,name,qty\n,Milk,1\n", "column|1|code|empty in every row"},
		"two quantities":       {"sku,on hand,available\nA,1,2\n", "column|1|on hand|quantity=HEADER"},
		"a header twice":       {"sku,qty,qty\nA,1,2\n", "|1|qty|two columns"},
		"lots without expiry":  {"sku,lot,qty,ends\nA,1,2,soon\n", "column|1||the file has lots"},
		"an odd expiry header": {"sku,qty,Good until\nA,2,2031-01-01\n", "column|1|Good until|may be the expiry"},
		"an open date order": {
			header + "A,1,06/04/2031,1\n", "date_order|2|expiry|dmy for 2031-04-06, or to mdy for 2031-06-04",
		},
		"two-digit years":        {header + "A,1,25/04/30,1\n", "date_order|2|expiry|ymd"},
		"a slip of the pen":      {header + "A,1,31/04/27,1\n", "date_order|2|expiry|could be 2031-04-27"},
		"a month or a day":       {header + "A,1,15-11,1\n", "date_order|2|expiry|could be 2015-11-30"},
		"two date orders":        {header + "A,1,25/04/2031,1\nA,2,04/25/2031,1\n", `|3|expiry|row 2 has "25/04/2031"`},
		"an impossible date":     {header + "A,1,2031-02-30,1\n", "|2|expiry|not a real date"},
		"a day number":           {header + "A,1,47963,1\n", "|2|expiry|day number"},
		"a placeholder date":     {header + "A,1,1900-01-01,1\n", "|2|expiry|missing date"},
		"a blank beside a date":  {header + "A,1,,1\nA,2,2031-01-01,1\n", "|2|expiry|row 3 has one"},
		"an open decimal mark":   {header + "A,,,1.234\n", "decimal_mark|2|qty|comma for 1234"},
		"two decimal marks":      {"sku;qty\nA;1,5\nB;2.5\n", "|3|qty|another way"},
		"no quantity":            {header + "A,1,never,\n", "|2|qty|no quantity"},
		"a negative quantity":    {header + "A,,,-1\n", "|2|qty|negative"},
		"a unit":                 {header + "A,,,3 boxes\n", "|2|qty|not a number"},
		"too many places":        {header + "A,,,0.1234567\n", "|2|qty|6 decimal places"},
		"too many digits":        {header + "A,,,1234567890123\n", "|2|qty|12 digits"},
		"a missing SKU":          {header + "A,,,1\n,7,2031-01-01,1\n", "|3|sku|no SKU"},
		"a shortened code":       {header + "5.01235E+12,,,1\n", "|2|sku|dropped digits"},
		"a spreadsheet error":    {header + "A,#N/A,never,1\n", "|2|lot|#N/A"},
		"a line break in a code": {header + "\"A\nB\",,,1\n", "|2|sku|line break"},
		"an endless cell":        {header + strings.Repeat("A", MaxCellLength+1) + ",,,1\n", "|2|sku|too long"},
		"a bare decimal comma":   {header + "A,,,1,5\n", "|2||more cells"},
		"a shifted row":          {"sku,qty,note\nA,1,5,\nB,2,\n", "|2||more cells"},
		"an unclosed quote":      {"sku,qty,note\nA,1,\"sic\nB,2,\n", "|2||does not close"},
		"rows after a long cell": {"sku,qty,note\nA,1,\"a\nb\"\n\nB,x,\n", "|4|qty|not a number"},
		"more frozen than stock": {"sku,qty,frozen qty\nA,1,2\n", "|2|qty|less than"},
	} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			wantRefusal(t, []byte(c.text), Options{}, c.want)
		})
	}
}

func TestOneRowSettlesItsWholeColumn(t *testing.T) {
	t.Parallel()
	wantRows(t, []byte("sku;expiry;qty\nA;06/04/2027;1.234\nB;25/04/2027;2,5\nC;03/28;1\n"), Options{},
		"A 2027-04-06 1234", "B 2027-04-25 2.5", "C 2028-03-31 1")
	wantRows(t, []byte("sku;expiry;qty\nA;06/04/2027;1.234\nB;04/25/2027;2.5\n"), Options{}, "A 2027-06-04 1.234",
		"B 2027-04-25 2.5")
	wantRows(t, []byte("sku,expiry,qty\nA,05/05/2027,1\n"), Options{}, "A 2027-05-05 1")
}

func TestOptionsSettleWhatTheFileLeavesOpen(t *testing.T) {
	t.Parallel()
	data := []byte("code,Product name,lot,Ends,qty\n,Milk,L,28-02,1.234\n")
	opts := Options{
		DateOrder: "ymd", DecimalMark: "comma", Columns: map[Field]string{"sku": "product NAME", "expires_on": "Ends"},
	}
	file := wantRows(t, data, opts, "Milk L 2028-02-29 1234")
	if want := (map[Field]string{"sku": "Product name", "name": "Product name", "lot": "lot", "expires_on": "Ends",
		"quantity": "qty"}); !maps.Equal(file.Columns, want) {
		t.Errorf("understood %v, want %v", file.Columns, want)
	}
	opts.Columns["expires_on"] = ""
	wantRows(t, data, opts, "Milk L 1234")
	opts.Columns["expires_on"] = "Fin"
	if refusal := wantRefusal(t, data, opts, `column|1||"Fin"`); len(refusal.Headers) != 5 ||
		refusal.Columns["lot"] != "lot" {
		t.Errorf("the refusal offers %+v", refusal)
	}
	wantRefusal(t, []byte("sku,expiry,qty\nA,04/25/2031,1\n"), Options{DateOrder: "dmy"}, "|2|expiry|date_order is dmy")
	wantRefusal(t, []byte("sku,qty\nA\x81,1\n"), Options{Encoding: "gbk"}, "encoding|2||encoding")
}

func TestAnUnknownOptionValueIsRefused(t *testing.T) {
	t.Parallel()
	for _, opts := range []Options{
		{DateOrder: "iso"}, {DecimalMark: "x"}, {Encoding: "morse"}, {Columns: map[Field]string{"colour": "A"}},
	} {
		if _, err := readBytes(sample("pharmacy.csv"), opts); fault.CodeOf(err) != fault.InvalidRequest {
			t.Errorf("%+v: got %v", opts, err)
		}
	}
}

func TestDoubtfulRowsLoadWithAWarning(t *testing.T) {
	t.Parallel()
	file := wantRows(t,
		[]byte("sku,lot,expiry,qty\nA,1,2031-01-01,1\nA,1,2031-01-01,2\nA,1,2031-02-01,3\nDairy\nB,18493.0,never,1\n"),
		Options{},
		"A 1 2031-01-01 1", "A 1 2031-01-01 2", "A 1 2031-02-01 3", "B 18493.0 never 1")
	for _, want := range []string{
		"|3||repeats row 2", "|4|expiry|another expiry date in row 2", "|5|sku|heading", "|6|lot|formatted as a number",
	} {
		wantWarning(t, file, want)
	}
}

func TestAProductCalledTotalIsStillStock(t *testing.T) {
	t.Parallel()
	file := wantRows(t, []byte("product,qty\nSoap,10\nPaste Total,10\nTotal Care,4\nShelf total,24\n"), Options{},
		"Soap 10", "Paste Total 10", "Total Care 4")
	wantWarning(t, file, "|0||no product: 5")
	wantWarning(t, file, "|0||undated")
}

func TestStockMarkedAsBadNeverComesInSellable(t *testing.T) {
	t.Parallel()
	file := wantRows(t, []byte("sku,qty,status\nA,1,Recalled\nB,2,Quarantine\nC,3,damaged\nD,4,OK\nE,5,new\n"),
		Options{},
		"A 1 recalled", "B 2 frozen=2 damaged=0", "C 3 frozen=0 damaged=3", "D 4", "E 5 frozen=5 damaged=0")
	wantWarning(t, file, `|6|status|"new" is not known`)
}

func TestOnlyAStatusKnownToBeGoodSells(t *testing.T) {
	t.Parallel()
	for want, statuses := range map[string]string{
		"A 2":                    ",-,active,In Stock,Libéré,正常,Freigegeben,Aprobado,Disponível,良品,В наличии",
		"A 2 frozen=2 damaged=0": "Expired,QA hold,锁定,Gesperrt,Vencido,保留,Не годен,Geblokkeerd,not OK,OK?,?,✗,n/a,0",
		"A 2 frozen=0 damaged=2": "Beschädigt,Dañado,Avariado,破損,Брак",
		"A 2 recalled":           "Rückruf,Retirado,Recolhido,回収,Отозван",
	} {
		for status := range strings.SplitSeq(statuses, ",") {
			t.Run(status, func(t *testing.T) {
				wantRows(t, []byte("sku,qty,status\nA,2,"+status), Options{}, want)
			})
		}
	}
}

func TestOneOfTwoStatusColumnsIsNotDroppedSilently(t *testing.T) {
	t.Parallel()
	data := []byte("sku,qty,Status,QC status\nA,2,Active,Hold\n")
	wantRefusal(t, data, Options{}, "column|1|Status|status=HEADER")
	wantRows(t, data, Options{Columns: map[Field]string{FieldStatus: "QC status"}}, "A 2 frozen=2 damaged=0")
}

func TestEveryErrorIsListedInRowOrderUpToTheLimit(t *testing.T) {
	t.Parallel()
	refusal := wantRefusal(t, []byte("sku,expiry,qty\n"+strings.Repeat("A,soon,some\n", 2*MaxErrors)), Options{},
		"|2|expiry|soon")
	listed := refusal.Fault.Errors
	if len(listed) != MaxErrors || !matches(listed[MaxErrors-1], "|501|qty|some") ||
		!strings.Contains(refusal.Error(), "4000 errors") {
		t.Errorf("listed %d errors, the last %+v: %v", len(listed), listed[len(listed)-1], refusal)
	}
}

func TestNoHeaderNamesTwoFields(t *testing.T) {
	t.Parallel()
	owners := map[string]Field{}
	for _, field := range Fields() {
		for _, tier := range headerNames[field] {
			for key := range tier {
				if owner, taken := owners[key]; key == "" || taken && !mayShare(field, owner) {
					t.Errorf("%q names both %s and %s", key, owner, field)
				}
				owners[key] = field
			}
		}
	}
}

func TestHeadersAreReportedAsPlainText(t *testing.T) {
	t.Parallel()
	file := wantRows(t, []byte("Item\x00code,\"Qty\non hand\"\nA,1\n"), Options{}, "A 1")
	if !slices.Equal(file.Headers, []string{"Item code", "Qty on hand"}) || file.Columns[FieldSKU] != "Item code" {
		t.Errorf("got %q and %q", file.Headers, file.Columns)
	}
}
