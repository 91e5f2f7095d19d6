package stockfile

import (
	"bytes"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/orisano/gosax"
)

const xmlBufferSize = 64 << 10

// escapedCharacter is how a workbook writes a character that XML forbids: _x000D_.
var escapedCharacter = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

// xmlStream walks a large part of a workbook. After an error it yields nothing more.
type xmlStream struct {
	input            *meter
	reader           *gosax.Reader
	event            gosax.Event
	name, attributes []byte // of the last start tag; valid until the next event
	depth            int
	buffer           []byte
	err              error
}

func newXMLStream(content io.Reader) *xmlStream {
	input := &meter{Reader: content}
	reader := gosax.NewReaderSize(input, xmlBufferSize)
	reader.EmitSelfClosingTag = true
	return &xmlStream{input: input, reader: reader}
}

func (x *xmlStream) fail(err error) {
	if x.err == nil {
		x.err = err
	}
}

// next moves on, and reports whether the element open at the given depth has more in it.
func (x *xmlStream) next(depth int) bool {
	if x.err != nil {
		return false
	}
	x.input.sinceReset = 0
	switch x.event, x.err = x.reader.Event(); x.event.Type() {
	case gosax.EventStart:
		x.depth++
		x.name, x.attributes = gosax.Name(x.event.Bytes)
		x.name = x.name[bytes.IndexByte(x.name, ':')+1:]
	case gosax.EventEnd:
		x.depth--
	case gosax.EventEOF:
		if x.depth != 0 {
			x.fail(io.ErrUnexpectedEOF)
		}
		return false
	}
	return x.err == nil && x.depth >= depth
}

// nextChild moves to the next start tag anywhere inside the element open at the given depth.
func (x *xmlStream) nextChild(depth int) bool {
	for x.next(depth) {
		if x.event.Type() == gosax.EventStart {
			return true
		}
	}
	return false
}

func (x *xmlStream) is(name string) bool { return string(x.name) == name }

// nextAttribute takes one attribute off the current start tag. The key is empty after the last.
func (x *xmlStream) nextAttribute() (key, value []byte) {
	attribute, rest, err := gosax.NextAttribute(x.attributes)
	if x.attributes = rest; err != nil || len(attribute.Value) < len(`""`) {
		return nil, nil
	}
	return attribute.Key, attribute.Value[1 : len(attribute.Value)-1]
}

func (x *xmlStream) attribute(name string) string {
	for key, value := x.nextAttribute(); len(key) > 0; key, value = x.nextAttribute() {
		if string(key) == name {
			return string(value)
		}
	}
	return ""
}

// appendText adds the text of the current element to the buffer.
func (x *xmlStream) appendText() {
	for depth := x.depth; x.next(depth); {
		switch text := x.event.Bytes; x.event.Type() {
		case gosax.EventText:
			text, x.err = gosax.Unescape(text)
			x.buffer = append(x.buffer, text...)
		case gosax.EventCData:
			x.buffer = append(x.buffer, bytes.TrimSuffix(bytes.TrimPrefix(text, []byte("<![CDATA[")), []byte("]]>"))...)
		}
		if len(x.buffer) > MaxRowSize {
			x.fail(errRowTooLong())
		}
	}
}

func (x *xmlStream) text() string {
	x.buffer = x.buffer[:0]
	x.appendText()
	return x.bufferedText()
}

// richText joins the runs of the current string item, without its pronunciation guide.
func (x *xmlStream) richText() string {
	x.buffer = x.buffer[:0]
	for depth := x.depth; x.nextChild(depth); {
		switch {
		case x.is("t"):
			x.appendText()
		case x.is("rPh"):
			length := len(x.buffer)
			x.appendText()
			x.buffer = x.buffer[:length]
		}
	}
	return x.bufferedText()
}

func (x *xmlStream) bufferedText() string {
	text := strings.ToValidUTF8(string(x.buffer), "\ufffd")
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapedCharacter.ReplaceAllStringFunc(text, func(escape string) string {
		code, _ := strconv.ParseInt(strings.Trim(escape, "_x"), 16, 32)
		return string(rune(code))
	})
}
