package stockfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fefo/fefo/internal/fault"
)

// columnWideFields are read once all their cells are known.
var columnWideFields = []Field{
	FieldExpiresOn, FieldQuantity, FieldUnitCost, FieldTotalCost, FieldFrozen, FieldDamaged, FieldStatus,
}

// column holds each distinct cell once, so that it is parsed once. Beyond maxSharedValues, each row has its own.
type column struct {
	header    string
	distinct  []cell
	firstRows []int // the row number where each distinct cell first stands
	index     map[cell]int32
	ofRow     []int32 // for each of File.Rows, its cell in distinct
	texts     *textStore
}

// indexedColumn is a column and its place in the table.
type indexedColumn struct {
	index int
	cells *column
}

func (r *reader) newColumn(header string) *column {
	return &column{header: header, index: map[cell]int32{}, texts: r.cellTexts}
}

func (c *column) add(value cell, row int) {
	position, found := c.index[value]
	if !found {
		position, value.text = int32(len(c.distinct)), c.texts.keep(value.text)
		c.distinct, c.firstRows = append(c.distinct, value), append(c.firstRows, row)
		*c.texts.used += cellMemory
		if len(c.index) < maxSharedValues {
			c.index[value] = position
			*c.texts.used += cellMemory
		}
	}
	c.ofRow = append(c.ofRow, position)
	*c.texts.used += positionMemory
}

// isAllNumbers reports whether there is such a column, with a number in every row.
func (c *column) isAllNumbers() bool {
	hasNoDigit := func(value cell) bool { return !strings.ContainsFunc(value.text, isDigit) }
	return c != nil && !slices.ContainsFunc(c.distinct, hasNoDigit)
}

// outcome is what a distinct cell came to: a value, or a problem for each row that has it.
type outcome[T any] struct {
	value   T
	problem fault.Message
}

// readColumn reads the distinct cells in their order, and keeps the outcomes only of those that rows share.
func readColumn[T any](
	r *reader, c *column, read func(value cell, firstRow int) outcome[T], set func(*Row, outcome[T]),
) {
	var shared []outcome[T]
	for i, position := range c.ofRow {
		var result outcome[T]
		if int(position) < len(shared) {
			result = shared[position]
		} else {
			result.problem = c.distinct[position].flaw()
			if result.problem.IsZero() {
				result = read(c.distinct[position], c.firstRows[position])
			}
			if position < maxSharedValues {
				shared = append(shared, result)
			}
		}
		set(&r.file.Rows[i], result)
		if !result.problem.IsZero() {
			r.errors.Add(r.file.Rows[i].Number, c.header, result.problem)
		}
	}
}

// notation is a kind of value that people write under several conventions: a
// date under an order, a number under a decimal mark.
type notation[T comparable] struct {
	option      string
	conventions []string
	// read with no convention succeeds only for text that needs none.
	read func(text, convention string) (T, bool)
	// tellsNothing marks text that may fit one convention only and still mean something else.
	tellsNothing func(text string) bool
	unreadable   func(text string) fault.Message
}

// settled is a notation narrowed to the conventions that fit one column.
type settled[T comparable] struct {
	notation[T]
	header   string
	errors   *Problems
	fitting  []string
	reason   fault.Message // what narrowed it; zero if nothing did
	isStated bool
	asked    bool
}

func (n notation[T]) settle(c *column, stated string, errors *Problems) *settled[T] {
	s := &settled[T]{notation: n, header: c.header, errors: errors, fitting: n.conventions}
	if stated != "" {
		s.fitting, s.isStated = []string{stated}, true
		s.reason = fault.Say("reading.stated", fault.Field("option", n.option), fault.Choice("choice", stated))
	}
	for i, value := range c.distinct {
		if len(s.fitting) == 1 {
			break
		}
		_, plain := n.read(value.text, "")
		if plain || !value.flaw().IsZero() || n.tellsNothing(value.text) {
			continue
		}
		if fits := n.fits(value.text, s.fitting); len(fits) > 0 && len(fits) < len(s.fitting) {
			s.fitting = fits
			s.reason = fault.Say("reading.shown_by_row", fault.Int("row", c.firstRows[i]), quoteValue(value.text))
		}
	}
	return s
}

func (n notation[T]) fits(text string, conventions []string) []string {
	return slices.DeleteFunc(slices.Clone(conventions), func(convention string) bool {
		_, ok := n.read(text, convention)
		return !ok
	})
}

// value reads one cell. If the column leaves it open, it asks, once for the column, and ok is false.
func (s *settled[T]) value(text string, row int) (value T, problem fault.Message, ok bool) {
	if !s.isStated {
		value, ok = s.read(text, "")
		if ok {
			return value, fault.Message{}, true
		}
	}
	var first string
	for _, convention := range s.fitting {
		switch other, fits := s.read(text, convention); {
		case fits && first == "":
			first, value = convention, other
		case fits && other != value:
			s.ask(row, fault.Say("cell.ambiguous", quoteValue(text)),
				fault.Say("advice.choose_of_two", fault.Field("option", s.option),
					fault.Text("first", first), fault.Text("first_value", fmt.Sprint(value)),
					fault.Text("second", convention), fault.Text("second_value", fmt.Sprint(other))))
			return value, fault.Message{}, false
		}
	}
	switch {
	case first != "" && s.reason.IsZero() && s.tellsNothing(text):
		s.ask(row, fault.Say("cell.unsettled", quoteValue(text), fault.Text("value", fmt.Sprint(value))),
			fault.Say("advice.confirm_reading", fault.Field("option", s.option), fault.Text("choice", first)))
		return value, fault.Message{}, false
	case first != "":
		return value, fault.Message{}, true
	case len(s.fits(text, s.conventions)) > 0:
		return value, fault.Say("cell.other_notation",
			quoteValue(text), fault.Nested("reason", s.reason), fault.Field("option", s.option)), false
	}
	return value, s.unreadable(text), false
}

func (s *settled[T]) ask(row int, cause, advice fault.Message) {
	if !s.asked {
		s.asked = true
		s.errors.Ask(s.option, row, s.header, cause, advice)
	}
}
