package fault

import (
	_ "embed"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Phrases has the words for each key, with {name} in the place of a parameter.
type Phrases map[Key]string

//go:embed english.properties
var englishFile string

// english is read on first use, since a till that links this package may never need it.
var english = sync.OnceValue(func() Phrases { return ReadPhrases(englishFile) })

// ReadPhrases reads lines of "key = phrase". A backslash continues a line, and # begins a comment line.
func ReadPhrases(file string) Phrases {
	phrases := Phrases{}
	for line := range strings.Lines(regexp.MustCompile(`\\\r?\n *`).ReplaceAllString(file, "")) {
		key, phrase, found := strings.Cut(strings.TrimSpace(line), " = ")
		if found && !strings.HasPrefix(key, "#") {
			phrases[Key(key)] = phrase
		}
	}
	return phrases
}

// namesIn returns the names of a phrase's parameters, sorted.
func namesIn(phrase string) (names []string) {
	for _, rest := range strings.Split(phrase, "{")[1:] {
		name, _, _ := strings.Cut(rest, "}")
		names = append(names, name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Wording puts messages into one reader's words. The zero value is the API's English.
type Wording struct {
	// Phrase takes the place of the English one, where it finds any. It may leave parameters out.
	Phrase func(Message) (phrase string, found bool)
	// Show takes the place of Param.Plain.
	Show func(Param) string
}

// Word returns the message in words.
func (w Wording) Word(m Message) string {
	return Fill(w.phrase(m), func(name string) string {
		at := m.indexOf(name)
		if at < 0 {
			return ""
		}
		return w.value(m.Params[at])
	})
}

// Fill puts a value in the place of each {name}. A value is never read for further names.
func Fill(phrase string, valueOf func(name string) string) string {
	if !strings.Contains(phrase, "{") {
		return phrase
	}
	var text strings.Builder
	for rest := phrase; rest != ""; {
		var before, name string
		before, rest, _ = strings.Cut(rest, "{")
		name, rest, _ = strings.Cut(rest, "}")
		text.WriteString(before)
		if name != "" {
			text.WriteString(valueOf(name))
		}
	}
	return text.String()
}

func (w Wording) phrase(m Message) string {
	if w.Phrase != nil {
		phrase, found := w.Phrase(m)
		if found {
			return phrase
		}
	}
	return english()[m.Key]
}

func (w Wording) value(p Param) string {
	switch {
	case len(p.Parts) > 0:
		return w.join(p)
	case w.Show != nil:
		return w.Show(p)
	}
	return p.Plain()
}

// join takes even its punctuation from the phrases, since that differs between languages.
func (w Wording) join(p Param) string {
	joined := p.Parts[0]
	for _, next := range p.Parts[1:] {
		if p.Kind == KindClauses {
			joined = Say("join.clauses", Nested("before", joined), Nested("next", next))
		} else {
			joined = Say("join.list", Nested("before", joined), Nested("next", next))
		}
	}
	return w.Word(joined)
}

// Plain is the value as the API shows it.
func (p Param) Plain() string {
	if p.Kind == KindQuote {
		return strconv.Quote(p.Value)
	}
	return p.Value
}
