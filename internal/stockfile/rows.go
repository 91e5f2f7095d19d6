package stockfile

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"

	"github.com/fefo/fefo/internal/sheet"
)

var (
	spreadsheetError = regexp.MustCompile(`^#(N/A|[A-Z/0]+[!?]|#+)$`)
	shortenedCode    = regexp.MustCompile(`^\d([.,]\d+)?E\+\d+$`)
	formattedCode    = regexp.MustCompile(`^(\d+[.,]0+|[1-9]\d?\d?([.,'\pZ]\d{3})+)$`)
)

// addRecord takes one filled row of the table.
func (r *reader) addRecord(row record) error {
	if row.number <= r.header.number {
		return nil
	}
	switch r.classify(row) {
	case stockRow:
		r.addStock(row)
	case maybeTotalRow:
		r.maybeTotals = append(r.maybeTotals, len(r.file.Rows))
		r.addStock(row)
	case totalRow:
		r.file.SkippedRows++
		r.totalRows = append(r.totalRows, row.number)
	case headingRow:
		r.file.SkippedRows++
		if sku := r.layout.cell(row, FieldSKU); isFilled(sku) {
			r.warnings.Add(row.number, r.file.Columns[FieldSKU], "%.60q stands alone in its row, so it was skipped as a heading", sku.text)
		}
	case repeatedHeaderRow:
		r.file.SkippedRows++
	case namelessRow:
		r.withoutSKU++
		r.errors.Add(row.number, r.file.Columns[FieldSKU], "has no SKU: fill it in on every row, also below a merged cell")
	}
	return r.memory.check()
}

func (r *reader) addStock(row record) {
	if headed := len(r.header.cells); r.table.separator != 0 && len(row.cells) > headed {
		if slices.ContainsFunc(row.cells[headed:], isFilled) {
			r.refuseOverlong(row.number)
			return
		}
		r.overlong = append(r.overlong, row.number)
	}
	var version int64
	if r.layout.isExport {
		version, _ = strconv.ParseInt(r.layout.cell(row, fieldVersion).text, 10, 64) // a row that someone added has none
	}
	r.keepRow(Row{
		Version: version,
		Number:  row.number,
		SKU:     r.text(row, FieldSKU),
		Name:    r.text(row, FieldName),
		Lot:     r.text(row, FieldLot),
	}, Place{Location: r.text(row, FieldLocation), Warehouse: r.text(row, FieldWarehouse)})
	for _, c := range r.columnList {
		c.cells.add(row.at(c.index), row.number)
	}
	r.sampleUnread(row)
	r.watchOthers(row)
}

func (r *reader) refuseOverlong(row int) {
	r.errors.Add(row, "", "has more cells than the header: put quotes around a value that contains %q, or give the extra column a header", r.table.separator)
}

// fault says why no field can be read from a cell, if so.
func (c cell) fault() string {
	switch {
	case c.kind == brokenCell:
		return c.text
	case len(c.text) > MaxCellLength && utf8.RuneCountInString(c.text) > MaxCellLength:
		return "is too long for a cell of a stock list"
	case strings.HasPrefix(c.text, "#") && spreadsheetError.MatchString(c.text):
		return "holds the spreadsheet error " + c.text + ": put the value in its place"
	}
	return ""
}

func (c cell) lostDigits() bool {
	if c.kind == numberCell {
		return len(strings.TrimLeft(c.text, "0")) > sheet.FloatDigits
	}
	return IsShortenedNumber(c.text)
}

// IsShortenedNumber reports whether a code is one such as 5.01235E+12, from which a spreadsheet has dropped digits.
func IsShortenedNumber(code string) bool {
	return strings.Contains(code, "E+") && shortenedCode.MatchString(code)
}

// isIntact reports whether text from an export can be taken just as it stands.
func (c cell) isIntact() bool {
	return c.kind == textCell && len(c.text) <= MaxCellLength && !c.lostDigits() && !strings.ContainsFunc(c.text, unicode.IsControl)
}

// text reads a code or a name, and refuses one that a spreadsheet has altered.
func (r *reader) text(row record, field Field) string {
	c := r.layout.cell(row, field)
	if !isFilled(c) {
		return ""
	}
	if c.kind == textCell && isPlainText(c.text) {
		return c.text
	}
	const retype = "format the column as text and enter it again"
	header, isCode := r.file.Columns[field], field == FieldSKU || field == FieldLot
	switch {
	case r.layout.isExport && c.isIntact():
		return c.text
	case c.fault() != "":
		r.errors.Add(row.number, header, "%s", c.fault())
	case c.kind == dateCell && field == FieldSKU:
		r.errors.Add(row.number, header, "the spreadsheet turned this code into the date %s: %s", c.text, retype)
	case c.kind == dateCell:
		r.warnings.Add(row.number, header, "is a date cell and was read as %s: if it should not be, %s", c.text, retype)
	case isCode && c.lostDigits():
		r.errors.Add(row.number, header, "the spreadsheet took this code for a number and dropped digits (%.30s): %s", c.text, retype)
	case isCode && strings.ContainsFunc(c.text, unicode.IsControl):
		r.errors.Add(row.number, header, "%.60q has a line break or another control character in it", c.text)
	case isCode && !r.warnedOfCodes && strings.ContainsAny(c.text, ".,' \u00a0\u202f") && formattedCode.MatchString(c.text):
		r.warnedOfCodes = true
		r.warnings.Add(row.number, header, "%.60q was kept as it is, but looks like a code formatted as a number: if so, %s", c.text, retype)
	}
	if field == FieldLot { // a recall of lot 2031 must find one typed as ２０３１
		c.text = width.Fold.String(c.text)
	}
	return norm.NFC.String(strings.Map(plainSpace, c.text))
}

// isPlainText is a quick test for text with which nothing can be wrong: printable ASCII that starts with a letter.
func isPlainText(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return len(text) <= MaxCellLength && unicode.IsLetter(rune(text[0]))
}

// plainSpace turns no-break spaces, line breaks and other control characters into spaces.
func plainSpace(r rune) rune {
	if unicode.IsControl(r) || r == '\u00a0' || r == '\u202f' || r == '\u2009' || r == '\u2007' {
		return ' '
	}
	return r
}
