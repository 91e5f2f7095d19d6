package fault

import (
	"errors"
	"fmt"
	"slices"
)

// Key names a phrase of the catalogue, english.properties. Write it as a literal, so that a test can check it.
type Key string

// Message is something to tell a person, not yet in words. The zero value says nothing.
type Message struct {
	Key    Key
	Params []Param
}

// Say returns a message with one parameter for each name in the key's phrase.
func Say(key Key, params ...Param) Message { return Message{key, params} }

// Verbatim is for words that no key stands for, such as those of another program.
func Verbatim(text string) Message { return Say("verbatim", Text("text", text)) }

// IsVerbatim reports whether the message reads the same in every language.
func (m Message) IsVerbatim() bool { return m.Key == "verbatim" }

// MessageOf returns what err has to say.
func MessageOf(err error) Message {
	failure := As(err)
	if failure != nil {
		return failure.Message
	}
	message, found := errors.AsType[Message](err)
	if found {
		return message
	}
	return Verbatim(err.Error())
}

// IsZero reports whether the message says nothing.
func (m Message) IsZero() bool { return m.Key == "" }

// English is the message in the API's words.
func (m Message) English() string { return Wording{}.Word(m) }

// Error lets a parser, which knows no code or field, fail with a message.
func (m Message) Error() string { return m.English() }

// MarshalText gives JSON the message in English.
func (m Message) MarshalText() ([]byte, error) { return []byte(m.English()), nil }

// UnmarshalText keeps the words as they are, since JSON has no key.
func (m *Message) UnmarshalText(text []byte) error {
	*m = Verbatim(string(text))
	return nil
}

func (m Message) indexOf(name string) int {
	return slices.IndexFunc(m.Params, func(p Param) bool { return p.Name == name })
}

// Value is that of the parameter with this name, or empty.
func (m Message) Value(name string) string {
	at := m.indexOf(name)
	if at < 0 {
		return ""
	}
	return m.Params[at].Value
}

// SKUs lists the products that the message names, at any depth.
func (m Message) SKUs() (skus []string) {
	for _, p := range m.Params {
		if p.Kind == KindSKU {
			skus = append(skus, p.Value)
		}
		for _, part := range p.Parts {
			skus = append(skus, part.SKUs()...)
		}
	}
	return skus
}

// Kind tells a reader how a parameter may be shown.
type Kind string

// The kinds of parameters. Each is one letter, since it is stored with a refusal.
const (
	KindText    Kind = "t"
	KindQuote   Kind = "q"
	KindInt     Kind = "i"
	KindAmount  Kind = "a"
	KindDate    Kind = "d"
	KindField   Kind = "f"
	KindChoice  Kind = "e"
	KindSKU     Kind = "s"
	KindList    Kind = "l"
	KindClauses Kind = "c"
)

func (k Kind) hasParts() bool { return k == KindList || k == KindClauses }

// Param is a named value in a message. A list or clauses have Parts, and every other kind a Value.
type Param struct {
	Name  string
	Kind  Kind
	Value string
	Parts []Message
}

func scalar(name string, kind Kind, value string) Param {
	return Param{Name: name, Kind: kind, Value: value}
}

func composite(name string, kind Kind, parts []Message) Param {
	return Param{Name: name, Kind: kind, Parts: parts}
}

// Text is the same in every language: a name, a code or a lot.
func Text[T ~string](name string, text T) Param { return scalar(name, KindText, string(text)) }

// ID is the Text of an id.
func ID(name string, id fmt.Stringer) Param { return Text(name, id.String()) }

// Quote is what someone typed or sent, to be shown in quotation marks.
func Quote(name, text string) Param { return scalar(name, KindQuote, text) }

// Excerpt is Quote for text of any length.
func Excerpt(name, text string, maxCharacters int) Param {
	return Quote(name, fmt.Sprintf("%.*s", maxCharacters, text))
}

// Int is a whole number.
func Int[N ~int | ~int64 | ~uint64](name string, n N) Param {
	return scalar(name, KindInt, fmt.Sprint(n))
}

// Amount is a quantity or a sum of money, as a plain decimal.
func Amount(name string, amount fmt.Stringer) Param { return scalar(name, KindAmount, amount.String()) }

// Date is a calendar date, as YYYY-MM-DD.
func Date(name string, date fmt.Stringer) Param { return scalar(name, KindDate, date.String()) }

// Field is the API's name for a field, which a form knows by its label.
func Field(name, field string) Param { return scalar(name, KindField, field) }

// Choice is one of the API's fixed values, such as a status, which staff know by its label.
func Choice[T ~string](name string, choice T) Param { return scalar(name, KindChoice, string(choice)) }

// SKU is a product of the catalogue, which staff know by its name.
func SKU(name, sku string) Param { return scalar(name, KindSKU, sku) }

// Nested is a message inside another.
func Nested(name string, message Message) Param { return List(name, []Message{message}) }

// List is items in a row, as between commas.
func List(name string, items []Message) Param { return composite(name, KindList, items) }

// Clauses is statements in a row, as between semicolons.
func Clauses(name string, clauses []Message) Param { return composite(name, KindClauses, clauses) }
