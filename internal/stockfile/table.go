package stockfile

import (
	"io"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/fefo/fefo/internal/fault"
)

// table is a sheet, or a text file split at one separator.
type table struct {
	// scan visits each filled row until visit fails. It reuses the record's cells.
	scan      func(visit func(record) error) error
	merged    func() []area // known after a full scan; nil for text
	separator rune          // 0 for a sheet
	mostRows  int           // that it can have
}

type record struct {
	number int
	cells  []cell
}

// area is a block of merged cells. Columns count from 0.
type area struct{ top, left, bottom, right int }

type cellKind uint8

const (
	textCell   cellKind = iota
	numberCell          // the text is a plain decimal, whatever the sheet's language
	dateCell            // the text is YYYY-MM-DD or YYYY-MM
	brokenCell          // its breakage says what is wrong
)

// breakage is why a cell of a workbook has no value that can be trusted.
type breakage uint8

const (
	formulaUnsaved breakage = iota + 1
	formulaStale
	dateWithoutYear
)

// formulaText stands for a formula whose result is not known, so that its cell is not taken for an empty one.
const formulaText = "(formula)"

type cell struct {
	text     string
	kind     cellKind
	breakage breakage
	// isDoubtfulDate marks a cell in a date format that is broken, or that shows only the month in some countries.
	isDoubtfulDate bool
}

func isFilled(c cell) bool { return c.text != "" }

func (r record) at(index int) cell {
	if index < 0 || index >= len(r.cells) {
		return cell{}
	}
	return r.cells[index]
}

func (r record) filled() int {
	count := 0
	for _, c := range r.cells {
		if isFilled(c) {
			count++
		}
	}
	return count
}

func (r record) size() (bytes int) {
	for _, c := range r.cells {
		bytes += cellMemory + len(c.text)
	}
	return bytes
}

func (r record) clone() record { return record{r.number, slices.Clone(r.cells)} }

// trim drops what nobody sees around a value: spaces, the NULs of fixed-width exports, zero-width marks.
func trim(text string) string {
	isVisible := func(b byte) bool { return ' ' < b && b <= '~' }
	if text == "" || isVisible(text[0]) && isVisible(text[len(text)-1]) { // the quick way for most cells
		return text
	}
	return strings.TrimFunc(text, func(r rune) bool {
		return r == 0 || unicode.IsSpace(r) || r > unicode.MaxASCII && unicode.Is(unicode.Cf, r)
	})
}

// fold removes differences of case, accent and width.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(text))
}

// wordKey is the form in which headers and other known words compare: letters and digits only.
func wordKey(text string) string {
	if key, isASCII := asciiWordKey(text); isASCII {
		return key
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, fold(strings.ReplaceAll(text, "#", "no")))
}

// asciiWordKey is the quick way for most cells.
func asciiWordKey(text string) (_ string, isASCII bool) {
	key := make([]byte, 0, maxStatusSize)
	for i := range len(text) {
		switch b := text[i]; {
		case b > unicode.MaxASCII || b == '#':
			return "", false
		case 'A' <= b && b <= 'Z':
			key = append(key, b-'A'+'a')
		case 'a' <= b && b <= 'z' || isDigit(rune(b)):
			key = append(key, b)
		}
	}
	return string(key), true
}

type wordSet map[string]bool

func words(commaSeparated string) wordSet {
	set := wordSet{}
	for word := range strings.SplitSeq(commaSeparated, ",") {
		set[wordKey(word)] = true
	}
	return set
}

func (s wordSet) has(text string) bool { return s[wordKey(text)] }

func isDigits(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return !isDigit(r) })
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

// meter stops a parser that asks for more than MaxRowSize without producing
// anything. Whoever takes a row or a token from the parser resets it.
type meter struct {
	io.Reader
	sinceReset int
}

func (m *meter) Read(buffer []byte) (int, error) {
	if m.sinceReset > MaxRowSize {
		return 0, errRowTooLong()
	}
	n, err := m.Reader.Read(buffer)
	m.sinceReset += n
	return n, err
}

func errRowTooLong() error     { return tooLarge("excess.row_size", fault.Int("max", MaxRowSize>>20)) }
func errTooManyRows() error    { return tooLarge("excess.rows", fault.Int("max", MaxRows)) }
func errTooManyColumns() error { return tooLarge("excess.columns", fault.Int("max", MaxColumns)) }
