package stockfile

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/sheet"
)

var exportFormats = []sheet.Format{sheet.CSV, sheet.XLSX}

const batchExport = `id warehouse sku name lot expires_on location received_at quantity frozen_quantity
	damaged_quantity locked_quantity sellable_quantity unit_cost total_cost status version`

func export(format sheet.Format, names string, count int, row func(int) []string) []byte {
	var columns []sheet.Column
	for name := range strings.FieldsSeq(names) {
		columns = append(columns, sheet.Column{
			Name: name, Numeric: strings.HasSuffix(name, "quantity") || strings.HasSuffix(name, "cost"),
		})
	}
	var data bytes.Buffer
	writer := must(sheet.NewWriter(&data, format, columns))
	for i := range count {
		must(0, writer.Write(row(i)))
	}
	must(0, writer.Close())
	return data.Bytes()
}

func TestABatchExportReadsBackExactly(t *testing.T) {
	t.Parallel()
	texts := []string{
		"0042", "=1+1", "'=1+1", "-5", "@x", `="0042"`, "'quoted", "Total", "#N/A", "18493.0", "a,b;\"c\"", "_x0041_",
		"牛奶（１）", "a\u00a0b",
	}
	for _, format := range exportFormats {
		data := export(format, batchExport, len(texts), func(i int) []string {
			expiry, status, total := "never", "active", "1.234"
			if i%2 == 1 {
				expiry, status, total = "2031-03-01", "recalled", "123456789012.123456789012"
			}
			return []string{
				"b1", "W1", texts[i], texts[i], texts[i], expiry, texts[i], "2027-01-01T10:00:00Z", "1.234", "0.5",
				"0.25", "0", "0.484", "1", total, status, "3",
			}
		})
		var want []string
		for i, text := range texts {
			want = append(want, text+" "+text+[]string{
				" never 1.234 total=1.234 frozen=0.5 damaged=0.25",
				" 2031-03-01 1.234 total=123456789012.123456789012 frozen=0.5 damaged=0.25 recalled",
			}[i%2])
		}
		file := wantRows(t, data, Options{}, want...)
		for i, row := range file.Rows {
			if row.Name != texts[i] || row.Location != texts[i] || row.Warehouse != "W1" || len(file.Warnings) > 0 {
				t.Errorf("%s: got %+v with the warnings %v", format, row, file.Warnings)
			}
		}
	}
}

func TestWhatAnExportSaysOfAvailabilityIsNotTakenForStock(t *testing.T) {
	t.Parallel()
	const (
		batches = "id sku expires_on received_at quantity sellable_quantity available obstacle suspected " +
			"total_cost status version"
		expiring = "id sku expires_on last_sale_day quantity sellable_quantity available obstacle suspected total_cost"
	)
	values := strings.Fields("b1 A 2020-01-31 2019-12-01 5 4 0 expired false 10 active 1")
	for _, format := range exportFormats {
		for _, names := range []string{batches, expiring} {
			data := export(format, names, 1, func(int) []string { return values[:len(strings.Fields(names))] })
			wantRows(t, data, Options{}, "A 2020-01-31 5 total=10")
		}
	}
}

func TestAnExportSavedAgainWithDecimalCommasIsNotMisread(t *testing.T) {
	t.Parallel()
	wantRefusal(t, []byte("id;sku;expires_on;quantity;sellable_quantity;total_cost;version\nb;A;never;1.234;1;0;1\n"),
		Options{}, "decimal_mark|2|quantity|two ways")
}

func BenchmarkRead(b *testing.B) {
	first := allocation.MustDate("2031-01-01")
	list := func(i int) []string {
		product := strconv.Itoa(i / 5)
		return []string{"SKU-" + product, "Product number " + product, "L" + strconv.Itoa(i),
			first.AddDays(i % 900).String(),
			"A-" + strconv.Itoa(i%400), strconv.Itoa(1 + i%500), fmt.Sprintf("%d.%02d", i%70, i%97)}
	}
	undated := func(i int) []string {
		row := list(i)
		row[3] = "Checked twice"
		return row
	}
	batch := func(i int) []string {
		row := list(i)
		return []string{"b" + strconv.Itoa(i), "W1", row[0], row[1], row[2], row[3], row[4], "2027-01-01T10:00:00Z",
			row[5], "0", "0", "0", row[5], row[6], strconv.Itoa(i) + ".25", "active", "1"}
	}
	for _, kind := range []struct {
		name, columns string
		row           func(int) []string
	}{
		{"list", "sku name lot expiry location quantity cost", list},
		{"export", batchExport, batch},
		{"undated", "sku name supplier note location quantity cost", undated},
	} {
		for _, format := range exportFormats {
			for _, count := range []int{100_000, 1_000_000} {
				b.Run(fmt.Sprintf("%s/%s/%d", kind.name, format, count), func(b *testing.B) {
					data := export(format, kind.columns, count, kind.row)
					b.ReportAllocs()
					for b.Loop() {
						if file := must(readBytes(data, Options{})); len(file.Rows) != count {
							b.Fatalf("read %d rows", len(file.Rows))
						}
					}
				})
			}
		}
	}
}
