package console

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

// faultPrefix begins the keys under which a language has its words for the messages of package fault.
const faultPrefix = "fault."

// wording calls fields by their labels, and products by those names, which are by SKU.
func (l *locale) wording(names map[string]string) fault.Wording {
	return fault.Wording{
		Phrase: func(m fault.Message) (string, bool) {
			return l.phrase(faultPrefix+string(m.Key), m.Value(pluralParam))
		},
		Show: func(p fault.Param) string { return l.showParam(p, names) },
	}
}

func (l *locale) showParam(p fault.Param, names map[string]string) string {
	switch p.Kind {
	case fault.KindField:
		return l.fieldLabel(p.Value)
	case fault.KindChoice:
		return l.choiceLabel(p)
	case fault.KindSKU:
		return cmp.Or(names[p.Value], p.Value)
	case fault.KindAmount:
		return l.number(p.Value)
	case fault.KindDate:
		date, _ := allocation.ParseDate(p.Value) // only the zero date does not parse
		return l.date(date)
	case fault.KindQuote:
		quoted := p.Plain() // it spells out what cannot be seen
		return l.say("format.quote", "text", quoted[1:len(quoted)-1])
	}
	return p.Plain()
}

// choiceLabel is what the screens call a fixed value, as it stands inside a sentence.
func (l *locale) choiceLabel(p fault.Param) string {
	switch p.Name {
	case "kind":
		return strings.ToLower(l.label("entry", p.Value))
	case "status", "bucket", "role":
		return strings.ToLower(l.label(p.Name, p.Value))
	}
	return l.fieldLabel(p.Value)
}

// fieldLabel is what the forms call a field of a request or a file. One inside a list goes by the last name in its
// path, as gtins.0 does by gtins, and one of a line also by the line's number.
func (l *locale) fieldLabel(field string) string {
	path := strings.Split(inputName(field), ".")
	if len(path) > 2 && path[0] == "lines" {
		index, _ := strconv.Atoi(path[1])
		inLine := strings.Join(path[2:], ".")
		return l.written(fault.Say("form.line", fault.Int("number", index+1), fault.Field("field", inLine)))
	}
	var name string
	for _, step := range path {
		if strings.ContainsFunc(step, unicode.IsLetter) {
			name = step
		}
	}
	label, _ := l.phrase("term."+name, "")
	return cmp.Or(label, spaced(name))
}

// tell words messages of the engine as sentences.
func (v *visit) tell(messages ...fault.Message) (sentences []string) {
	wording := v.wordingFor(messages...)
	for _, m := range messages {
		sentences = append(sentences, v.sentence(wording.Word(m)))
	}
	return sentences
}

// Tell is tell for a template.
func (p *page) Tell(messages []fault.Message) []string { return p.visit.tell(messages...) }

// warned words the warnings of the change that was just made. Its reply's English stands in where they have no keys.
func (v *visit) warned(english []string) []string {
	if len(v.warnings) == 0 {
		return english
	}
	return v.tell(v.warnings...)
}

// wordingFor looks up the names of the products in those messages.
func (v *visit) wordingFor(messages ...fault.Message) fault.Wording {
	var skus []string
	for _, m := range messages {
		skus = append(skus, m.SKUs()...)
	}
	var names map[string]string
	if len(skus) > 0 {
		names, _ = v.Reader.Names(v.ctx, v.actor, skus) // without them, products go by SKU
	}
	return v.wording(names)
}
