package console

import (
	"github.com/fefo/fefo/internal/fault"
)

// refusal is an error as a page shows it.
type refusal struct {
	*fault.Error
	wording fault.Wording
}

func (v *visit) refusalOf(err error) *refusal {
	shown := v.problem(err)
	var names map[string]string
	skus := shown.Message.SKUs()
	if len(skus) > 0 {
		names, _ = v.Reader.Names(v.ctx, v.actor, skus) // without them, products go by SKU
	}
	return &refusal{shown, staffWording(names)}
}

// Sentence is the whole refusal in words.
func (r *refusal) Sentence() string { return sentence(r.wording.Word(r.Message)) }

// cellNote is a problem of a file in words. Products go by SKU, as they do in the file.
func cellNote(e fault.FieldError) string { return sentence(staffWording(nil).Word(e.Message)) }
