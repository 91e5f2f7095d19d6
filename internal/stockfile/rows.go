package stockfile

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/sheet"
)

var (
	spreadsheetError = regexp.MustCompile(`^#(N/A|[A-Z/0]+[!?]|#+)$`)
	formattedCode    = regexp.MustCompile(`^(\d+[.,]0+|[1-9]\d?\d?([.,'\pZ]\d{3})+)$`)
)

// addRecord takes one filled row of the table.
func (r *reader) addRecord(row record) error {
	if row.number <= r.header.number {
		return nil
	}
	classify := r.classify
	if r.opts.IsCatalogue {
		classify = r.classifyProduct
	}
	switch classify(row) {
	case stockRow:
		r.addRow(row)
	case maybeTotalRow:
		r.maybeTotals = append(r.maybeTotals, len(r.file.Rows))
		r.addRow(row)
	case totalRow:
		r.file.SkippedRows++
		r.totalRows = append(r.totalRows, row.number)
	case headingRow:
		r.file.SkippedRows++
		if sku := r.layout.cell(row, FieldSKU); isFilled(sku) {
			r.warnings.Note(row.number, r.file.Columns[FieldSKU], "cell.heading", quoteName("text", sku.text))
		}
	case repeatedHeaderRow:
		r.file.SkippedRows++
	case namelessRow:
		r.withoutSKU++
		r.errors.Note(row.number, r.file.Columns[FieldSKU], "cell.no_sku")
	}
	return r.memory.check()
}

func (r *reader) addRow(row record) {
	if headed := len(r.header.cells); r.table.separator != 0 && len(row.cells) > headed {
		if slices.ContainsFunc(row.cells[headed:], isFilled) {
			r.refuseOverlong(row.number)
			return
		}
		r.overlong = append(r.overlong, row.number)
	}
	sku, goods := r.readGoods(row)
	if r.opts.IsCatalogue {
		r.addProduct(row, sku, goods)
	} else {
		r.addStock(row, sku, goods)
	}
}

func (r *reader) addStock(row record, sku string, goods *Goods) {
	var version int64
	if r.layout.isExport {
		// a row that someone added has none
		version, _ = strconv.ParseInt(r.layout.cell(row, fieldVersion).text, 10, 64)
	}
	r.keepRow(Row{
		Version: version,
		Number:  row.number,
		SKU:     sku,
		Goods:   goods,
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
	r.errors.Note(row, "", "cell.overlong_row", fault.Text("separator", strconv.QuoteRune(r.table.separator)))
}

// flaw says why no field can be read from a cell, if so.
func (c cell) flaw() fault.Message {
	switch {
	case c.breakage == formulaUnsaved:
		return fault.Say("cell.formula_unsaved")
	case c.breakage == formulaStale:
		return fault.Say("cell.formula_stale")
	case c.breakage == dateWithoutYear:
		return fault.Say("cell.date_without_year", fault.Text("text", c.text))
	case len(c.text) > MaxCellLength && utf8.RuneCountInString(c.text) > MaxCellLength:
		return fault.Say("cell.too_long")
	case strings.HasPrefix(c.text, "#") && spreadsheetError.MatchString(c.text):
		text := strings.Clone(c.text) // or the message would keep the cell's whole line in memory
		return fault.Say("cell.spreadsheet_error", fault.Text("text", text))
	}
	return fault.Message{}
}

func (c cell) lostDigits() bool {
	if c.kind == numberCell {
		return len(strings.TrimLeft(c.text, "0")) > sheet.FloatDigits
	}
	return allocation.IsShortenedNumber(c.text)
}

// isIntact reports whether text from an export can be taken just as it stands.
func (c cell) isIntact() bool {
	return c.kind == textCell && len(c.text) <= MaxCellLength && !c.lostDigits() &&
		!strings.ContainsFunc(c.text, unicode.IsControl)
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
	header, isCode := r.file.Columns[field], field == FieldSKU || field == FieldLot
	switch {
	case r.layout.isExport && c.isIntact():
		return c.text
	case !c.flaw().IsZero():
		r.errors.Add(row.number, header, c.flaw())
	case c.kind == dateCell && field == FieldSKU:
		r.errors.Note(row.number, header, "cell.code_became_date", fault.Text("text", c.text))
	case c.kind == dateCell:
		r.warnings.Note(row.number, header, "cell.read_as_date", fault.Text("text", c.text))
	case isCode && c.lostDigits():
		r.errors.Note(row.number, header, "cell.code_lost_digits", fault.Text("text", fmt.Sprintf("%.30s", c.text)))
	case isCode && strings.ContainsFunc(c.text, unicode.IsControl):
		r.errors.Note(row.number, header, "cell.control_character", quoteName("text", c.text))
	case isCode && !r.warnedOfCodes && strings.ContainsAny(c.text, ".,' \u00a0\u202f") &&
		formattedCode.MatchString(c.text):
		r.warnedOfCodes = true
		r.warnings.Note(row.number, header, "cell.code_like_number", quoteName("text", c.text))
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
