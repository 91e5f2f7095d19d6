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

// problemList keeps the first few errors or warnings in row order, questions first, and counts them all.
type problemList struct {
	limit, count int
	kept         []fault.FieldError
}

func (p *problemList) add(row int, column, format string, args ...any) {
	p.ask("", row, column, format, args...)
}

// ask adds a problem that an option settles.
func (p *problemList) ask(option string, row int, column, format string, args ...any) {
	p.count++
	p.kept = append(p.kept, fault.FieldError{Field: option, Row: row, Column: column, Message: fmt.Sprintf(format, args...)})
	if len(p.kept) > 2*p.limit {
		p.kept = p.list()
	}
}

func (p *problemList) list() []fault.FieldError {
	slices.SortStableFunc(p.kept, func(a, b fault.FieldError) int {
		return cmp.Or(cmp.Compare(b.Field, a.Field), cmp.Compare(a.Row, b.Row))
	})
	return p.kept[:min(len(p.kept), p.limit)]
}

func (p *problemList) listWithRest() []fault.FieldError {
	if p.count > p.limit {
		return append(p.list(), fault.FieldError{Message: fmt.Sprintf("and %d more", p.count-p.limit)})
	}
	return p.list()
}

func (p *problemList) refusal() *Refusal {
	listed := p.list()
	first := listed[0]
	detail := first.Message
	switch {
	case first.Row > 0 && first.Column != "":
		detail = fmt.Sprintf("row %d, column %s: %s", first.Row, first.Column, detail)
	case first.Row > 0:
		detail = fmt.Sprintf("row %d: %s", first.Row, detail)
	}
	if p.count > 1 {
		detail += fmt.Sprintf(" (the first of %d errors)", p.count)
	}
	return &Refusal{Fault: &fault.Error{Code: fault.InvalidFile, Detail: detail, Errors: listed}}
}

// refuse is an error about the whole file.
func refuse(format string, args ...any) *Refusal { return refuseAt("", 0, format, args...) }

func refuseAt(option string, row int, format string, args ...any) *Refusal {
	problems := problemList{limit: 1}
	problems.ask(option, row, "", format, args...)
	return problems.refusal()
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
