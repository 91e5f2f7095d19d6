package sheet

import (
	"bufio"
	"encoding/csv"
	"io"
	"strings"
	"unicode/utf8"
)

const (
	byteOrderMark = "\ufeff" // without it Excel reads the file in the computer's legacy encoding
	csvBufferSize = 64 << 10
	formulaGuard  = "'"
	formulaSigns  = "=+-@\t\r\n＝＋－＠"
)

type csvWriter struct {
	out     *csv.Writer
	columns []Column
	row     []string
}

func newCSVWriter(w io.Writer, columns []Column) (*csvWriter, error) {
	buffer := bufio.NewWriterSize(w, csvBufferSize)
	_, err := buffer.WriteString(byteOrderMark)
	out := csv.NewWriter(buffer) // adopts the buffer, so its Flush reaches w
	out.UseCRLF = true
	return &csvWriter{out: out, columns: columns, row: make([]string, len(columns))}, err
}

func (c *csvWriter) Write(cells []string) error {
	if err := checkWidth(cells, c.columns); err != nil {
		return err
	}
	for i, text := range cells {
		if startsLikeFormula(text) && (!c.columns[i].Numeric || !plainDecimal.MatchString(text)) {
			text = formulaGuard + text
		}
		c.row[i] = text
	}
	return c.out.Write(c.row)
}

func (c *csvWriter) Close() error {
	c.out.Flush()
	return c.out.Error()
}

func (c *csvWriter) Discard() {}

// startsLikeFormula looks past apostrophes, so that text which seems guarded
// already is guarded once more and Unguard can undo exactly one.
func startsLikeFormula(text string) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(text, formulaGuard+" "))
	return strings.ContainsRune(formulaSigns, first)
}

// Unguard takes off the apostrophe that a CSV export puts before text that starts like a formula.
func Unguard(text string) string {
	if rest, guarded := strings.CutPrefix(text, formulaGuard); guarded && startsLikeFormula(rest) {
		return rest
	}
	return text
}
