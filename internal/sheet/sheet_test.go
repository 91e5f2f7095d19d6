package sheet

import (
	"bytes"
	"errors"
	"io"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/fefo/fefo/internal/fault"
)

var columns = []Column{{Name: "sku"}, {Name: "change", Numeric: true}}

func start(tb testing.TB, w io.Writer, format Format, rows ...[]string) Writer {
	tb.Helper()
	writer, err := NewWriter(w, format, columns)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(writer.Discard)
	for _, row := range rows {
		if err := writer.Write(row); err != nil {
			tb.Fatal(err)
		}
	}
	return writer
}

func TestCSVOpensAsUTF8AndRunsNoFormula(t *testing.T) {
	t.Parallel()
	var out bytes.Buffer
	err := start(t, &out, CSV, []string{"=1+1", "-3.5"}, []string{"-3", "-3+A1"}, []string{"'@x", ""},
		[]string{"l'été, 牛奶", "0"}).Close()
	if want := "\ufeffsku,change\r\n'=1+1,-3.5\r\n'-3,'-3+A1\r\n''@x,\r\n\"l'été, 牛奶\",0\r\n"; err != nil ||
		out.String() != want {
		t.Errorf("got %q, %v; want %q", out.String(), err, want)
	}
	for guarded, want := range map[string]string{"'=1+1": "=1+1", "''@x": "'@x", "'x": "'x", "'": "'", "": ""} {
		if got := Unguard(guarded); got != want {
			t.Errorf("Unguard(%q) = %q, want %q", guarded, got, want)
		}
	}
}

func TestXLSXKeepsCodesAsTextAndAmountsExact(t *testing.T) {
	t.Parallel()
	rows := [][]string{{"0042", "-3.5"}, {"=1+1", "123456789012.123456"}, {"<a&b>", "0.000000000001"}}
	var out bytes.Buffer
	if err := start(t, &out, XLSX, rows...).Close(); err != nil {
		t.Fatal(err)
	}
	book, err := excelize.OpenReader(&out)
	if err != nil {
		t.Fatal(err)
	}
	got, err := book.GetRows("Sheet1", excelize.Options{RawCellValue: true})
	if err != nil || !slices.EqualFunc(got, append([][]string{{"sku", "change"}}, rows...), slices.Equal) {
		t.Errorf("got %q, %v", got, err)
	}
	for cell, isText := range map[string]bool{"A2": true, "A3": true, "B2": false, "B3": true, "B4": false} {
		if kind, err := book.GetCellType("Sheet1", cell); err != nil ||
			(kind == excelize.CellTypeInlineString) != isText {
			t.Errorf("%s has the type %v, %v", cell, kind, err)
		}
	}
}

func TestXLSXRefusesMoreRowsThanASheetHoldsAndSendsNothing(t *testing.T) {
	t.Parallel()
	var out bytes.Buffer
	writer := start(t, &out, XLSX)
	if xlsx, ok := writer.(*xlsxWriter); ok {
		xlsx.rows = MaxXLSXRows - 1
	}
	if err := writer.Write([]string{"last", "1"}); err != nil {
		t.Fatal(err)
	}
	for _, err := range []error{writer.Write([]string{"one more", "1"}), writer.Close()} {
		if fault.CodeOf(err) != fault.InvalidRequest || out.Len() > 0 {
			t.Errorf("got %v after %d bytes", err, out.Len())
		}
	}
}

func TestAFailedExportSaysSo(t *testing.T) {
	t.Parallel()
	for _, format := range []Format{CSV, XLSX} {
		reader, gone := io.Pipe()
		_ = reader.Close()
		if err := start(t, gone, format, []string{"A", "1"}).Close(); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("%s to a client that left: got %v", format, err)
		}
		if start(t, io.Discard, format).Write([]string{"too few"}) == nil {
			t.Errorf("%s took a row of the wrong width", format)
		}
	}
	if _, err := NewWriter(io.Discard, "pdf", columns); fault.CodeOf(err) != fault.InvalidRequest {
		t.Errorf("an unknown format: got %v", err)
	}
}

// BenchmarkWrite reports the memory taken from the system, which should not follow the rows.
func BenchmarkWrite(b *testing.B) {
	for _, format := range []Format{CSV, XLSX} {
		for _, count := range []int{250_000, 1_000_000} {
			b.Run(string(format)+"/"+strconv.Itoa(count), func(b *testing.B) {
				for b.Loop() {
					writer := start(b, io.Discard, format)
					for i := range count {
						if err := writer.Write([]string{"SKU-" + strconv.Itoa(i), strconv.Itoa(i)}); err != nil {
							b.Fatal(err)
						}
					}
					if err := writer.Close(); err != nil {
						b.Fatal(err)
					}
				}
				var memory runtime.MemStats
				runtime.ReadMemStats(&memory)
				b.ReportMetric(float64(memory.Sys>>20), "MiB-held")
			})
		}
	}
}
