package stockfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fefo/fefo/internal/fault"
)

// maxNamedInMessage bounds the sheets, headers or rows that one message lists.
const maxNamedInMessage = 20

// Problems keeps the first few errors or warnings in row order, questions first, and counts them all.
type Problems struct {
	Limit int
	count int
	kept  []fault.FieldError
}

// Add takes row 0 and no column for a problem of the whole file.
func (p *Problems) Add(row int, column, format string, args ...any) {
	p.keep(fault.FieldError{Row: row, Column: column, Message: fmt.Sprintf(format, args...)})
}

// Ask adds a problem that an option settles. The advice says how a request sets it.
func (p *Problems) Ask(option string, row int, column, cause, advice string) {
	p.keep(fault.FieldError{Field: option, Row: row, Column: column, Message: cause + ": " + advice, Advice: advice})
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
		return append(p.first(), fault.FieldError{Message: fmt.Sprintf("and %d more", p.count-p.Limit)})
	}
	return p.first()
}

// Refusal refuses the file for these problems, of which there must be one at least.
func (p *Problems) Refusal(file *File) *Refusal {
	listed := p.first()
	detail := Describe(listed[0])
	if p.count > 1 {
		detail += fmt.Sprintf(" (the first of %d errors)", p.count)
	}
	return &Refusal{Fault: &fault.Error{Code: fault.InvalidFile, Detail: detail, Errors: listed}, Headers: file.Headers, Columns: file.Columns}
}

// Describe puts a problem's row and column before its message.
func Describe(problem fault.FieldError) string {
	switch {
	case problem.Row > 0 && problem.Column != "":
		return fmt.Sprintf("row %d, column %s: %s", problem.Row, problem.Column, problem.Message)
	case problem.Row > 0:
		return fmt.Sprintf("row %d: %s", problem.Row, problem.Message)
	}
	return problem.Message
}

// refuse is an error about the whole file.
func refuse(format string, args ...any) *Refusal { return refuseAt(0, format, args...) }

func refuseAt(row int, format string, args ...any) *Refusal {
	problems := Problems{Limit: 1}
	problems.Add(row, "", format, args...)
	return problems.Refusal(&File{})
}

// askFor refuses a file that cannot be read at all until the option is set.
func askFor(option string, row int, cause, advice string) *Refusal {
	problems := Problems{Limit: 1}
	problems.Ask(option, row, "", cause, advice)
	return problems.Refusal(&File{})
}

func tooLarge(format string, args ...any) error {
	return fault.New(fault.TooLarge, "the file %s: split it, or remove what is not stock", fmt.Sprintf(format, args...))
}

func quoteAll(names []string) string { return listAll("%.60q", names) }

func listAll[T string | int](verb string, items []T) string {
	var shown []string
	for _, item := range items[:min(len(items), maxNamedInMessage)] {
		shown = append(shown, fmt.Sprintf(verb, item))
	}
	if rest := len(items) - len(shown); rest > 0 {
		shown = append(shown, fmt.Sprintf("and %d more", rest))
	}
	return strings.Join(shown, ", ")
}
