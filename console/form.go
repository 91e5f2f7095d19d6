package console

import (
	"crypto/rand"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
)

// form is one form of a page. The one that was posted comes back as it was typed.
type form struct {
	Do     string // the action
	For    string // the row that it is about, where a page has it many times
	Key    string // new for each blank form, so that sending the form twice acts once
	Posted bool

	prefix  string // of every input's name
	typed   url.Values
	problem *refusal
}

// Form starts a form for an action, and perhaps for one row.
func (p *page) Form(do string, row ...any) form {
	f, typed := form{Do: do, For: fmt.Sprint(row...), Key: rand.Text()}, p.visit.typed
	if typed.Get("do") == f.Do && typed.Get("for") == f.For {
		f.Posted, f.typed, f.problem = true, typed, p.Problem
		f.Key = p.nextKey(typed.Get("key"))
	}
	return f
}

// nextKey keeps a form's key for as long as it can be used, so that going back and sending it again acts once.
// After a refusal it gives another, which follows from the first for the same reason.
func (p *page) nextKey(key string) string {
	if code := fault.CodeOf(p.visit.failure); code.IsRefusal() || code == fault.IdempotencyKeyReused ||
		p.visit.failure == nil && !p.visit.screen.drafts {
		return digest([]byte(key))
	}
	return key
}

// Filter is a form that is sent as the page's query.
func (p *page) Filter() form { return form{Posted: len(p.visit.query) > 0, typed: p.visit.query} }

// Or fills a form that was not posted with the values of another.
func (f form) Or(other form) form {
	if !f.Posted {
		f.Posted, f.typed = other.Posted, other.typed
	}
	return f
}

// Blank forgets what was typed, once it has been acted on.
func (f form) Blank() form { return form{Do: f.Do, For: f.For, Key: f.Key} }

// Line is the part of the form that is one line of a draft.
func (f form) Line(i int) form { return f.Row("lines", i) }

// Row is the part of the form that is one item of a list.
func (f form) Row(list string, i int) form {
	f.prefix = rows{list: list}.input(i, "")
	return f
}

// field is one labelled input.
type field struct {
	Kind, Name, Label, Hint, Error string
	Autocomplete                   string
	Scans                          string // how the scripts treat a scan that is meant for it
	Values                         []string
	Choices                        []choice
	Required, Focus                bool
	posted                         bool
}

type choice struct{ Value, Label string }

// Field makes an input. Its kind is an input type, or decimal, lines, select or checks.
func (f form) Field(kind, name, label string) field {
	name = f.prefix + name
	made := field{Kind: kind, Name: name, Label: label, Autocomplete: "off", posted: f.Posted}
	if kind != "password" {
		made.Values = f.typed[name]
	}
	if f.problem != nil {
		for _, e := range f.problem.Errors {
			if inputName(e.Field) == name || kind == "lines" && strings.HasPrefix(inputName(e.Field), name+".") {
				made.Error = f.problem.wording.Word(e.Message)
			}
		}
		if made.Error != "" && f.problem.Code == fault.InvalidFile {
			made.Error = f.problem.wording.Word(fault.Say("form.file_leaves_open")) // the page lists each cause above
		}
	}
	return made
}

// Seen is a hidden input for what the person was looking at: a version, a time or a label. A refused
// form keeps the value that it was first drawn with, or the next press would hide what changed meanwhile.
func (f form) Seen(name string, now any) field {
	seen := field{Kind: "hidden", Name: name, Values: f.typed[name]}
	if !f.typed.Has(name) {
		seen.Values = []string{fmt.Sprint(now)}
	}
	return seen
}

var brackets = strings.NewReplacer("[", ".", "]", "")

// inputName turns lines[2].quantity into lines.2.quantity.
func inputName(field string) string { return brackets.Replace(field) }

// Value is the field's one value.
func (f field) Value() string {
	if len(f.Values) == 0 {
		return ""
	}
	return f.Values[0]
}

// Has reports whether the choice is made.
func (f field) Has(value string) bool { return slices.Contains(f.Values, value) }

// The functions below end in the field, so that a template can pipe it through them.

func preset(value any, f field) field {
	if f.posted {
		return f
	}
	switch list := value.(type) {
	case []string:
		f.Values = list
	case []access.Role:
		f.Values = allocation.Map(list, func(role access.Role) string { return string(role) })
	default:
		f.Values = []string{fmt.Sprint(value)}
	}
	return f
}

func hint(text string, f field) field         { f.Hint = text; return f }
func autocomplete(kind string, f field) field { f.Autocomplete = kind; return f }
func among(all []choice, f field) field       { f.Choices = append(f.Choices, all...); return f }
func scans(kind string, f field) field        { f.Scans = kind; return f }
func required(f field) field                  { f.Required = true; return f }
func focus(f field) field                     { f.Focus = true; return f }

// choices pairs values with their labels.
func choices(pairs ...string) (all []choice) {
	for pair := range slices.Chunk(pairs, 2) {
		all = append(all, choice{pair[0], pair[1]})
	}
	return all
}
