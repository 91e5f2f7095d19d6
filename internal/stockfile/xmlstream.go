package stockfile

import (
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

// escapedCharacter is how a workbook writes a character that XML forbids: _x000D_.
var escapedCharacter = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

// boundedXML refuses the huge tags and endless nesting on which a decoder would spend many times their size.
type boundedXML struct {
	input   *meter
	decoder *xml.Decoder
	depth   int
}

func newBoundedXML(content io.Reader) *boundedXML {
	input := &meter{Reader: content}
	return &boundedXML{input: input, decoder: xml.NewDecoder(input)}
}

func (x *boundedXML) Token() (xml.Token, error) {
	x.input.sinceReset = 0
	token, err := x.decoder.RawToken()
	switch token.(type) {
	case xml.StartElement:
		x.depth++
	case xml.EndElement:
		x.depth--
	}
	if x.depth < 0 || x.depth > maxXMLDepth {
		return nil, errBadSheet
	}
	return token, err
}

// xmlStream walks a large part of a workbook. After an error it yields nothing more.
type xmlStream struct {
	*boundedXML
	token  xml.Token
	start  xml.StartElement // the last that nextChild found
	buffer []byte
	err    error
}

func newXMLStream(content io.Reader) *xmlStream {
	// A byte that is not UTF-8 becomes U+FFFD, so that it spoils one cell and not the file.
	return &xmlStream{boundedXML: newBoundedXML(unicode.UTF8.NewDecoder().Reader(content))}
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
	x.token, x.err = x.Token()
	if errors.Is(x.err, io.EOF) && x.depth == 0 {
		x.err = nil
		return false
	}
	return x.err == nil && x.depth >= depth
}

// nextChild moves to the next start tag anywhere inside the element open at the given depth.
func (x *xmlStream) nextChild(depth int) bool {
	for x.next(depth) {
		if start, isStart := x.token.(xml.StartElement); isStart {
			x.start = start
			return true
		}
	}
	return false
}

func (x *xmlStream) is(name string) bool { return x.start.Name.Local == name }

func (x *xmlStream) attribute(name string) string {
	for _, attribute := range x.start.Attr {
		if attribute.Name == (xml.Name{Local: name}) { // without a prefix: xmlns:r is not r
			return attribute.Value
		}
	}
	return ""
}

// appendText adds the text of the current element to the buffer.
func (x *xmlStream) appendText() {
	for depth := x.depth; x.next(depth); {
		if text, isText := x.token.(xml.CharData); isText {
			x.buffer = append(x.buffer, text...)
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
	text := string(x.buffer)
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapedCharacter.ReplaceAllStringFunc(text, func(escape string) string {
		code, _ := strconv.ParseInt(strings.Trim(escape, "_x"), 16, 32)
		return string(rune(code))
	})
}
