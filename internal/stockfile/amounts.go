package stockfile

import (
	"slices"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

var numberNotation = notation[string]{
	option: OptionDecimalMark, conventions: decimalMarks, read: readNumber,
	tellsNothing: func(string) bool { return false },
	unreadable: func(text string) fault.Message {
		return fault.Say("cell.not_a_number", quoteValue(text))
	},
}

// costNotation also takes a currency. Quantities do not: "3 KGS" and "2 CUP" are units there.
var costNotation = notation[string]{
	option: OptionDecimalMark, conventions: decimalMarks, read: readCost,
	tellsNothing: numberNotation.tellsNothing, unreadable: numberNotation.unreadable,
}

// amountColumn describes one of the fields that hold a number.
type amountColumn struct {
	field               Field
	notation            notation[string]
	wholeDigits, places int
	set                 func(*Row, *allocation.Amount)
}

// The total cost comes after the unit cost, which it replaces.
var amountColumns = []amountColumn{
	{FieldQuantity, numberNotation, allocation.MaxWholeDigits, allocation.MaxPlaces,
		func(r *Row, a *allocation.Amount) { r.Quantity = *a }},
	{FieldFrozen, numberNotation, allocation.MaxWholeDigits, allocation.MaxPlaces,
		func(r *Row, a *allocation.Amount) { r.block(*a, r.Damaged) }},
	{FieldDamaged, numberNotation, allocation.MaxWholeDigits, allocation.MaxPlaces,
		func(r *Row, a *allocation.Amount) { r.block(r.Frozen, *a) }},
	{FieldUnitCost, costNotation, allocation.MaxWholeDigits, allocation.MaxPlaces,
		func(r *Row, a *allocation.Amount) { r.UnitCost = a }},
	{FieldTotalCost, costNotation, 2 * allocation.MaxWholeDigits, allocation.MaxTotalPlaces,
		func(r *Row, a *allocation.Amount) { r.UnitCost, r.TotalCost = nil, a }},
}

// amountSource is a column of the file, and the kind of amount in it.
type amountSource struct {
	amountColumn
	cells *column
}

// readAmounts reads the fields, and then the other columns of blocked units.
func (r *reader) readAmounts(blockedUnits []amountSource) error {
	var sources []amountSource
	for _, kind := range amountColumns {
		if column := r.columns[kind.field]; column != nil {
			sources = append(sources, amountSource{kind, column})
		}
	}
	sources = append(sources, blockedUnits...)
	var marks []*settled[string]
	for _, s := range sources {
		marks = append(marks, s.notation.settle(typedAsText(s.cells), r.decimalMark(s.cells), &r.errors))
	}
	shareDecimalMark(marks)
	if err := r.checkMemoryForAmounts(sources); err != nil {
		return err
	}
	for i, s := range sources {
		readColumn(r, s.cells,
			func(c cell, row int) outcome[*allocation.Amount] { return s.read(c, row, marks[i]) },
			func(row *Row, result outcome[*allocation.Amount]) {
				if result.value != nil {
					s.set(row, result.value)
				}
			})
		s.cells.distinct, s.cells.firstRows = nil, nil // frees them for the next column's amounts
	}
	return nil
}

// shareDecimalMark gives a column that does not show its mark the one that the others show, if they agree.
func shareDecimalMark(columns []*settled[string]) {
	var witness *settled[string]
	for _, c := range columns {
		if c.isStated || len(c.fitting) > 1 {
			continue
		}
		if witness != nil && witness.fitting[0] != c.fitting[0] {
			return
		}
		witness = c
	}
	for _, c := range columns {
		if witness != nil && len(c.fitting) > 1 {
			c.fitting = witness.fitting
			c.reason = fault.Say("reading.under",
				fault.Nested("reason", witness.reason), quoteName("header", witness.header))
		}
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
	if r.opts.DecimalMark == "" && r.layout.isExport && r.table.separator != ';' &&
		!slices.ContainsFunc(c.distinct, hasComma) {
		return decimalPoint
	}
	return r.opts.DecimalMark
}

func (a amountColumn) read(c cell, row int, numbers *settled[string]) (result outcome[*allocation.Amount]) {
	text, ok := c.text, true
	switch {
	case a.field == FieldQuantity && !isFilled(c):
		result.problem, ok = fault.Say("cell.no_quantity"), false
	case a.field != FieldQuantity && !isDigits(text) && blankWords.has(text):
		ok = false
	case c.kind == dateCell:
		result.problem, ok = fault.Say("cell.number_became_date", fault.Text("text", text)), false
	case c.kind == textCell:
		text, result.problem, ok = numbers.value(text, row)
	}
	if !ok {
		return result
	}
	switch amount, err := allocation.ParseAmount(text); {
	case err != nil || !amount.HasWholeDigits(a.wholeDigits):
		result.problem = fault.Say("cell.too_many_digits", quoteValue(c.text), fault.Int("max", a.wholeDigits))
	case amount.IsNegative():
		result.problem = fault.Say("cell.negative", quoteValue(c.text))
	case !amount.HasPlaces(a.places):
		result.problem = fault.Say("cell.too_many_places", quoteValue(c.text), fault.Int("max", a.places))
	default:
		result.value = &amount
	}
	return result
}
