package console

import (
	"github.com/fefo/fefo/internal/fault"
)

// refusal is an error as a page shows it.
type refusal struct {
	*fault.Error
	wording fault.Wording
	locale  *locale
}

func (v *visit) refusalOf(err error) *refusal {
	shown := v.problem(err)
	return &refusal{shown, v.wordingFor(shown.Message), v.locale}
}

// Sentence is the whole refusal in words.
func (r *refusal) Sentence() string { return r.locale.sentence(r.wording.Word(r.Message)) }

// cellNote is a problem of a file in words. Products go by SKU, as they do in the file.
func (l *locale) cellNote(e fault.FieldError) string { return l.sentence(l.written(e.Message)) }
