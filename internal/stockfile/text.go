package stockfile

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/fefo/fefo/internal/fault"
)

const textBufferSize = 64 << 10

// text is a text file, which is decoded anew each time that it is read.
type text struct {
	content  *io.SectionReader
	encoding encoding.Encoding
	isNamed  bool // the options name its encoding
}

func newText(content *io.SectionReader, label string) (text, error) {
	if label == "" {
		return text{content: content, encoding: encoding.Nop}, nil
	}
	named, err := htmlindex.Get(label)
	if err != nil {
		return text{}, fault.BadField(OptionEncoding, "option.unknown_encoding")
	}
	return text{content: content, encoding: named, isNamed: true}, nil
}

// lines gives each line in UTF-8, without its end.
func (t text) lines() *bufio.Scanner {
	file := bufio.NewReaderSize(io.NewSectionReader(t.content, 0, t.content.Size()), textBufferSize)
	lines := bufio.NewScanner(transform.NewReader(file, unicode.BOMOverride(t.encoding.NewDecoder())))
	lines.Buffer(make([]byte, textBufferSize), MaxRowSize+len("\r\n"))
	lines.Split(splitAtAnyLineEnd)
	return lines
}

// splitAtAnyLineEnd is bufio.ScanLines, but also takes a carriage return alone.
func splitAtAnyLineEnd(data []byte, atEOF bool) (advance int, line []byte, err error) {
	advance, line, err = bufio.ScanLines(data, atEOF)
	searched := line
	if advance == 0 {
		searched = bytes.TrimSuffix(data, []byte("\r")) // a line feed may follow that one
	}
	if at := bytes.IndexByte(searched, '\r'); at >= 0 {
		return at + 1, data[:at], nil
	}
	return advance, line, err
}

// check reads the whole text, so that a file which is too long or wrongly encoded is refused first.
func (t text) check() (count int, _ error) {
	lines := t.lines()
	for lines.Scan() {
		count++
		if count > MaxRows {
			return 0, errTooManyRows()
		}
		// A decoder puts U+FFFD for what it cannot read.
		if line := lines.Bytes(); !utf8.Valid(line) || t.isNamed && bytes.Contains(line, []byte("\ufffd")) {
			return 0, askFor(OptionEncoding, count, fault.Say("file.wrong_encoding"),
				fault.Say("advice.set_encoding"))
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return 0, errRowTooLong()
	case err != nil:
		return 0, askFor(OptionEncoding, 0, fault.Say("file.not_text"), fault.Say("advice.save_as_text"))
	}
	return count, nil
}

// lineFeed gives a CSV reader one line at a time, so that what it has given is the text of the current record.
type lineFeed struct {
	lines  *bufio.Scanner
	given  []byte // whoever takes a record from the reader empties it
	unread []byte // the end of given
}

func (f *lineFeed) Read(buffer []byte) (int, error) {
	if len(f.unread) == 0 {
		if !f.lines.Scan() {
			return 0, cmp.Or(f.lines.Err(), io.EOF)
		}
		start := len(f.given)
		if start > MaxRowSize {
			return 0, errRowTooLong()
		}
		f.given = append(append(f.given, f.lines.Bytes()...), '\n')
		f.unread = f.given[start:]
	}
	n := copy(buffer, f.unread)
	f.unread = f.unread[n:]
	return n, nil
}
