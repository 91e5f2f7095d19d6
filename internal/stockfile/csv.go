package stockfile

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/fefo/fefo/internal/sheet"
)

const separators = ",;\t|"

// openText splits the text at the separator that shows the best header.
func openText(content *io.SectionReader, opts Options, _ memoryUse) (source, error) {
	text, err := newText(content, opts.Encoding)
	if err != nil {
		return source{}, err
	}
	lines, err := text.check()
	if err != nil {
		return source{}, err
	}
	var best source
	var firstErr error
	for _, separator := range separators {
		candidate := source{table: table{separator: separator, mostRows: lines}}
		candidate.table.scan = func(visit func(record) error) error { return scanText(text, separator, visit) }
		// The wrong separator makes sound quotes look broken, so an error counts only if no separator fits.
		candidate.header, err = findHeader(candidate.table, opts)
		if firstErr == nil {
			firstErr = err
		}
		if best.table.scan == nil || candidate.header.beats(best.header) {
			best = candidate
		}
	}
	if len(best.header.candidates) == 0 && firstErr != nil {
		return source{}, firstErr
	}
	return best, nil
}

func newCSVReader(input io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(input)
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = separator, -1, true
	reader.TrimLeadingSpace = separator != '\t'
	return reader
}

func scanText(text text, separator rune, visit func(record) error) error {
	input := &lineFeed{lines: text.lines()}
	reader := newCSVReader(input, separator)
	reader.LazyQuotes = true // 12" is a size, not a mistake
	var row record
	for breaksInCells := 0; ; input.given = input.given[:0] {
		fields, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if len(fields) > MaxColumns && slices.ContainsFunc(fields[MaxColumns:], func(f string) bool {
			return f != ""
		}) {
			return errTooManyColumns()
		}
		line, _ := reader.FieldPos(0)
		row = record{number: line - breaksInCells, cells: row.cells[:0]}
		breaks, spansLines := 0, bytes.Count(input.given, []byte("\n")) > 1
		for _, field := range fields[:min(len(fields), MaxColumns)] {
			if spansLines {
				breaks += strings.Count(field, "\n")
			}
			row.cells = append(row.cells, cell{text: trim(plainText(field))})
		}
		// A lazy reader lets a stray quote swallow the rows below it, so only sound quotes may span lines.
		breaksInCells += breaks
		if breaks > 0 {
			if _, err := newCSVReader(bytes.NewReader(input.given), separator).Read(); err != nil {
				return refuseAt(row.number, "file.open_quote")
			}
		}
		if !slices.ContainsFunc(row.cells, isFilled) {
			continue
		}
		if err := visit(row); err != nil {
			return err
		}
	}
}

// plainText undoes the two ways in which exports keep a spreadsheet from altering text: '=A1 and ="0042".
func plainText(field string) string {
	if inner, found := strings.CutPrefix(field, `="`); found && strings.Count(inner, `"`) == 1 {
		inner, found = strings.CutSuffix(inner, `"`)
		if found {
			return inner
		}
	}
	return sheet.Unguard(field)
}
