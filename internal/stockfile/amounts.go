package stockfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fefo/fefo/allocation"
)

var numberNotation = notation[string]{
	option: OptionDecimalMark, conventions: decimalMarks, read: readNumber,
	tellsNothing: func(string) bool { return false },
	unreadable: func(text string) string {
		return fmt.Sprintf("%.40q is not a number: write digits only, without a unit", text)
	},
}

// amountColumn describes one of the fields that hold a number.
type amountColumn struct {
	field               Field
	wholeDigits, places int
	set                 func(*Row, *allocation.Amount)
}

// The total cost comes after the unit cost, which it replaces.
var amountColumns = []amountColumn{
	{FieldQuantity, allocation.MaxWholeDigits, allocation.MaxPlaces, func(r *Row, a *allocation.Amount) { r.Quantity = *a }},
	{FieldFrozen, allocation.MaxWholeDigits, allocation.MaxPlaces, func(r *Row, a *allocation.Amount) { r.Frozen = *a }},
	{FieldDamaged, allocation.MaxWholeDigits, allocation.MaxPlaces, func(r *Row, a *allocation.Amount) { r.Damaged = *a }},
	{FieldUnitCost, allocation.MaxWholeDigits, allocation.MaxPlaces, func(r *Row, a *allocation.Amount) { r.UnitCost = a }},
	{FieldTotalCost, 2 * allocation.MaxWholeDigits, allocation.MaxTotalPlaces, func(r *Row, a *allocation.Amount) { r.UnitCost, r.TotalCost = nil, a }},
}

func (r *reader) readAmounts() {
	for _, kind := range amountColumns {
		column := r.columns[kind.field]
		if column == nil {
			continue
		}
		numbers := numberNotation.settle(typedAsText(column), r.decimalMark(column), &r.errors)
		readColumn(r, column,
			func(c cell, row int) outcome[*allocation.Amount] { return kind.read(c, row, numbers) },
			func(row *Row, result *outcome[*allocation.Amount]) {
				if result.value != nil {
					kind.set(row, result.value)
				}
			})
	}
}

// typedAsText leaves out number cells: they say nothing about how the text beside them was typed.
func typedAsText(c *column) *column {
	if !slices.ContainsFunc(c.distinct, func(value cell) bool { return value.kind != textCell }) {
		return c
	}
	texts := &column{header: c.header}
	for i, value := range c.distinct {
		if value.kind == textCell {
			texts.distinct, texts.firstRows = append(texts.distinct, value), append(texts.firstRows, c.firstRows[i])
		}
	}
	return texts
}

// decimalMark is known for an export, unless a spreadsheet has saved it again in its own notation.
func (r *reader) decimalMark(c *column) string {
	hasComma := func(value cell) bool { return strings.Contains(value.text, ",") }
	if r.opts.DecimalMark == "" && r.layout.isExport && r.table.separator != ';' && !slices.ContainsFunc(c.distinct, hasComma) {
		return decimalPoint
	}
	return r.opts.DecimalMark
}

func (a amountColumn) read(c cell, row int, numbers *settled[string]) (result outcome[*allocation.Amount]) {
	text, ok := c.text, true
	switch {
	case a.field == FieldQuantity && !isFilled(c):
		result.problem, ok = "has no quantity: write 0 if there is none, or delete the row", false
	case a.field != FieldQuantity && !isDigits(text) && blankWords.has(text):
		ok = false
	case c.kind == dateCell:
		result.problem, ok = fmt.Sprintf("the spreadsheet turned this number into the date %s: format the cell as a number and enter it again", text), false
	case c.kind == textCell:
		text, result.problem, ok = numbers.value(text, row)
	}
	if !ok {
		return result
	}
	switch amount, err := allocation.ParseAmount(text); {
	case err != nil || !amount.HasWholeDigits(a.wholeDigits):
		result.problem = fmt.Sprintf("%.40q is too long: at most %d digits may stand before the decimal mark", c.text, a.wholeDigits)
	case amount.IsNegative():
		result.problem = fmt.Sprintf("%.40q is negative", c.text)
	case !amount.HasPlaces(a.places):
		result.problem = fmt.Sprintf("%.40q has more than %d decimal places: round it", c.text, a.places)
	default:
		result.value = &amount
	}
	return result
}
