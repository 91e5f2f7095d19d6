package fault

import (
	"encoding/json"
	"slices"
)

// Pack returns the message in a small form for storage. It is a JSON array of the key and then, for each
// parameter, its kind and name followed by its value or parts: ["value.too_long","imax","5"]. It is nil for the
// zero value.
func (m Message) Pack() []byte {
	if m.IsZero() {
		return nil
	}
	items := []json.RawMessage{toJSON(string(m.Key))}
	for _, p := range m.Params {
		items = append(items, toJSON(string(p.Kind)+p.Name), p.packValue())
	}
	return toJSON(items)
}

func (p Param) packValue() json.RawMessage {
	if !p.Kind.hasParts() {
		return toJSON(p.Value)
	}
	var parts []json.RawMessage
	for _, part := range p.Parts {
		parts = append(parts, part.Pack())
	}
	return toJSON(parts)
}

func toJSON[T string | []json.RawMessage](value T) json.RawMessage {
	encoded, _ := json.Marshal(value) // neither type can fail
	return encoded
}

// Unpack reads what Pack wrote. It fails for a message that this release cannot word in full,
// since its key has gone or needs another parameter.
func Unpack(packed []byte) (m Message, ok bool) {
	if packed == nil {
		return Message{}, false
	}
	var items []json.RawMessage
	err := json.Unmarshal(packed, &items)
	if err != nil || len(items)%2 == 0 {
		return Message{}, false
	}
	_ = json.Unmarshal(items[0], &m.Key) // without a key, it is not complete
	for pair := range slices.Chunk(items[1:], 2) {
		p, ok := unpackParam(pair[0], pair[1])
		if !ok {
			return Message{}, false
		}
		m.Params = append(m.Params, p)
	}
	return m, m.isComplete()
}

// UnpackOr is Unpack for a message that was stored beside its English, which stands in where it cannot be read.
func UnpackOr(packed []byte, english string) Message {
	m, ok := Unpack(packed)
	if ok {
		return m
	}
	return Verbatim(english)
}

// PackAll is Pack for several messages. It is nil for none.
func PackAll(messages []Message) []byte {
	if len(messages) == 0 {
		return nil
	}
	return Say("join.all", Clauses("clauses", messages)).Pack()
}

// UnpackAll reads what PackAll wrote. It is nil where Unpack fails.
func UnpackAll(packed []byte) []Message {
	all, ok := Unpack(packed)
	if !ok || len(all.Params) == 0 {
		return nil
	}
	return all.Params[0].Parts
}

func unpackParam(head, value json.RawMessage) (p Param, ok bool) {
	var kindAndName string
	err := json.Unmarshal(head, &kindAndName)
	if err != nil || kindAndName == "" {
		return p, false
	}
	p.Kind, p.Name = Kind(kindAndName[:1]), kindAndName[1:]
	if !p.Kind.hasParts() {
		err = json.Unmarshal(value, &p.Value)
		return p, err == nil
	}
	var parts []json.RawMessage
	err = json.Unmarshal(value, &parts)
	for _, packed := range parts {
		part, ok := Unpack(packed)
		if !ok {
			return p, false
		}
		p.Parts = append(p.Parts, part)
	}
	return p, err == nil
}

func (m Message) isComplete() bool {
	phrase, known := english()[m.Key]
	return known && !slices.ContainsFunc(namesIn(phrase), func(name string) bool { return m.indexOf(name) < 0 })
}
