package sheet

import (
	"archive/zip"
	"io"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/fefo/fefo/internal/fault"
)

// MaxXLSXRows is how many rows a sheet holds, its headings among them.
const MaxXLSXRows = excelize.TotalRows

// FloatDigits is how many significant digits a spreadsheet's number keeps.
const FloatDigits = 15

const (
	textNumberFormat = 49 // "@": the cell stays text when someone edits it
	columnWidth      = 18
)

// xlsxWriter collects rows in excelize's temporary file until Close.
type xlsxWriter struct {
	book      *excelize.File
	stream    *excelize.StreamWriter
	columns   []Column
	values    []any
	textStyle int
	rows      int
	err       error
}

func newXLSXWriter(w io.Writer, columns []Column) (*xlsxWriter, error) {
	x := &xlsxWriter{book: excelize.NewFile(), columns: columns, values: make([]any, len(columns))}
	// excelize would build the whole archive in memory. This sends it to w instead.
	x.book.SetZipWriter(func(io.Writer) excelize.ZipWriter { return zip.NewWriter(w) })
	var err error
	x.textStyle, err = x.book.NewStyle(&excelize.Style{NumFmt: textNumberFormat})
	if err != nil {
		return nil, err
	}
	x.stream, err = x.book.NewStreamWriter(x.book.GetSheetName(0))
	if err != nil {
		return nil, err
	}
	err = x.stream.SetColWidth(1, len(columns), columnWidth)
	if err != nil {
		return nil, err
	}
	return x, x.stream.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"})
}

func (x *xlsxWriter) Write(cells []string) error {
	if x.err == nil {
		x.err = x.addRow(cells)
	}
	if x.err != nil {
		x.Discard()
	}
	return x.err
}

func (x *xlsxWriter) addRow(cells []string) error {
	if err := checkWidth(cells, x.columns); err != nil {
		return err
	}
	x.rows++
	if x.rows > MaxXLSXRows {
		return fault.BadField("format", "export.too_many_rows", fault.Int("max", MaxXLSXRows-1))
	}
	for i, text := range cells {
		x.values[i] = x.value(text, x.columns[i])
	}
	return x.stream.SetRow("A"+strconv.Itoa(x.rows), x.values)
}

// value is a number only if a spreadsheet keeps all its digits.
func (x *xlsxWriter) value(text string, column Column) any {
	if text == "" {
		return nil
	}
	if column.Numeric && plainDecimal.MatchString(text) && significantDigits(text) <= FloatDigits {
		if number, err := strconv.ParseFloat(text, 64); err == nil {
			return number
		}
	}
	return excelize.Cell{StyleID: x.textStyle, Value: text}
}

func significantDigits(decimal string) int {
	digits := strings.TrimLeft(decimal, "-0.")
	return len(digits) - strings.Count(digits, ".")
}

func (x *xlsxWriter) Close() error {
	defer x.Discard()
	if x.err != nil {
		return x.err
	}
	if err := x.stream.Flush(); err != nil {
		return err
	}
	return x.book.Write(io.Discard)
}

func (x *xlsxWriter) Discard() {
	_ = x.book.Close() // only removes the temporary file
	if x.err == nil {
		x.err = io.ErrClosedPipe
	}
}
