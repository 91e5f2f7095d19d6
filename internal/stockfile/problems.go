package stockfile

import (
	"cmp"
	"slices"

	"github.com/fefo/fefo/internal/fault"
)

// Problems keeps the first few errors or warnings in row order, questions first, and counts them all.
type Problems struct {
	Limit int
	count int
	kept  []fault.FieldError
}

// Note takes row 0 and no column for a problem of the whole file.
func (p *Problems) Note(row int, column string, key fault.Key, params ...fault.Param) {
	p.Add(row, column, fault.Say(key, params...))
}

// Add is Note for a message that is made already.
func (p *Problems) Add(row int, column string, message fault.Message) {
	p.keep(fault.FieldError{Row: row, Column: column, Message: message})
}

// Ask adds a problem that an option settles. The advice says how a request sets it.
func (p *Problems) Ask(option string, row int, column string, cause, advice fault.Message) {
	p.AskAbout(option, row, ColumnName{Header: column}, cause, advice)
}

// AskAbout is Ask for a column that may have no header.
func (p *Problems) AskAbout(option string, row int, column ColumnName, cause, advice fault.Message) {
	message := fault.Say("file.question", fault.Nested("cause", cause), fault.Nested("advice", advice))
	p.keep(fault.FieldError{Field: option, Row: row, Column: column.String(), Letter: column.Letter, Message: message})
}

func (p *Problems) keep(problem fault.FieldError) {
	p.count++
	p.kept = append(p.kept, problem)
	if len(p.kept) > 2*p.Limit {
		p.kept = p.first()
	}
}

// Count includes those beyond the limit.
func (p *Problems) Count() int { return p.count }

func (p *Problems) first() []fault.FieldError {
	slices.SortStableFunc(p.kept, func(a, b fault.FieldError) int {
		return cmp.Or(cmp.Compare(b.Field, a.Field), cmp.Compare(a.Row, b.Row))
	})
	return p.kept[:min(len(p.kept), p.Limit)]
}

// List ends with a count of the rest, if there are more than the limit.
func (p *Problems) List() []fault.FieldError {
	if p.count > p.Limit {
		return append(p.first(), fault.FieldError{Message: andMore(p.count - p.Limit)})
	}
	return p.first()
}

// Refusal refuses the file for these problems, of which there must be one at least.
func (p *Problems) Refusal(file *File) *Refusal {
	listed := p.first()
	message := Describe(listed[0])
	if p.count > 1 {
		message = fault.Say("file.first_of_errors", fault.Nested("problem", message), fault.Int("count", p.count))
	}
	failure := fault.InvalidFile.With(message)
	failure.Errors = listed
	return &Refusal{Fault: failure, Headers: file.Headers, Columns: file.Columns}
}

// Describe puts a problem's row and column before its message.
func Describe(p fault.FieldError) fault.Message {
	switch {
	case p.Row > 0 && p.Column != "":
		return fault.Say("file.at_cell",
			fault.Int("row", p.Row), fault.Nested("column", DescribeColumn(p)), fault.Nested("problem", p.Message))
	case p.Row > 0:
		return fault.Say("file.at_row", fault.Int("row", p.Row), fault.Nested("problem", p.Message))
	}
	return p.Message
}

// refuse is an error about the whole file.
func refuse(key fault.Key, params ...fault.Param) *Refusal { return refuseAt(0, key, params...) }

func refuseAt(row int, key fault.Key, params ...fault.Param) *Refusal {
	problems := Problems{Limit: 1}
	problems.Note(row, "", key, params...)
	return problems.Refusal(&File{})
}

// askFor refuses a file that cannot be read at all until the option is set.
func askFor(option string, row int, cause, advice fault.Message) *Refusal {
	problems := Problems{Limit: 1}
	problems.Ask(option, row, "", cause, advice)
	return problems.Refusal(&File{})
}

func tooLarge(key fault.Key, params ...fault.Param) error {
	return fault.TooLarge.Because("file.too_large", fault.Nested("excess", fault.Say(key, params...)))
}
