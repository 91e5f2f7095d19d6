package stockfile

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/sheet"
)

const separators = ",;\t|"

var newline = []byte("\n")

// openText splits the text at the separator that shows the best header.
func openText(data []byte, opts Options) (source, error) {
	text, err := decode(data, opts.Encoding)
	if err != nil {
		return source{}, err
	}
	lines := bytes.Count(text, newline)
	if lines > MaxRows {
		return source{}, errTooManyRows()
	}
	var best source
	var firstErr error
	for _, separator := range separators {
		candidate := source{table: table{separator: separator, rowsHint: lines}}
		candidate.table.scan = func(visit func(record) error) error { return scanText(text, separator, visit) }
		// The wrong separator makes sound quotes look broken, so an error counts only if no separator fits.
		if candidate.header, err = findHeader(candidate.table, opts.Columns); firstErr == nil {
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

// decode returns UTF-8 text in which every line, the last too, ends with a line feed.
func decode(data []byte, label string) ([]byte, error) {
	named := encoding.Nop
	if label != "" {
		var err error
		if named, err = htmlindex.Get(label); err != nil {
			return nil, fault.Invalid(OptionEncoding, "must be the name of one, such as utf-8, gbk or windows-1252")
		}
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(named.NewDecoder()), data)
	if err != nil {
		return nil, askFor(OptionEncoding, 0, "the file is not text", "save it as CSV UTF-8, or set encoding")
	}
	if bytes.Count(text, []byte("\r")) > bytes.Count(text, []byte("\r\n")) {
		text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), newline), []byte("\r"), newline)
	}
	// A decoder puts U+FFFD for what it cannot read; IndexRune finds that, and bad UTF-8 too.
	if !utf8.Valid(text) || label != "" && bytes.Contains(text, []byte(string(utf8.RuneError))) {
		row := 1 + bytes.Count(text[:bytes.IndexRune(text, utf8.RuneError)], newline)
		return nil, askFor(OptionEncoding, row,
			"the text is not in the expected encoding", "set encoding to the one it was saved in, such as gbk or windows-1252, or save it as CSV UTF-8")
	}
	if !bytes.HasSuffix(text, newline) {
		text = append(text, '\n')
	}
	return text, nil
}

func newCSVReader(input io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(input)
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = separator, -1, true
	reader.TrimLeadingSpace = separator != '\t'
	return reader
}

func scanText(text []byte, separator rune, visit func(record) error) error {
	input := &meter{Reader: bytes.NewReader(text)}
	reader := newCSVReader(input, separator)
	reader.LazyQuotes = true // 12" is a size, not a mistake
	var row record
	for breaksInCells := 0; ; input.sinceReset = 0 {
		start := reader.InputOffset()
		fields, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if len(fields) > MaxColumns && slices.ContainsFunc(fields[MaxColumns:], func(f string) bool { return f != "" }) {
			return errTooManyColumns()
		}
		line, _ := reader.FieldPos(0)
		row = record{number: line - breaksInCells, cells: row.cells[:0]}
		breaks := 0
		for _, field := range fields[:min(len(fields), MaxColumns)] {
			breaks += strings.Count(field, "\n")
			row.cells = append(row.cells, cell{text: trim(plainText(field))})
		}
		// A lazy reader lets a stray quote swallow the rows below it, so only sound quotes may span lines.
		if breaksInCells += breaks; breaks > 0 {
			if _, err := newCSVReader(bytes.NewReader(text[start:reader.InputOffset()]), separator).Read(); err != nil {
				return refuseAt(row.number, `a quote (") opens a cell and does not close it: remove it, or save the file again from a spreadsheet`)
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
		if inner, found = strings.CutSuffix(inner, `"`); found {
			return inner
		}
	}
	return sheet.Unguard(field)
}
