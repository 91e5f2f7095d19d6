package gs1

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/fefo/fefo/internal/fault"
)

// groupSeparator is what a scanner sends for FNC1, the end of a field of variable length.
const groupSeparator = "\x1d"

var bracketedIdentifier = regexp.MustCompile(`\((\d{2,4})\)`)

// elements maps application identifiers to their values.
type elements map[string]string

func (e elements) add(id, value string) error {
	known, format, _ := leadingIdentifier(id)
	switch {
	case known != id:
		return refuse("scan.unknown_field", fault.Text("identifier", fmt.Sprintf("%.8s", id)))
	case len(value) > format.longest && format.shortest != format.longest:
		return refuse("scan.field_too_long", fault.Text("identifier", id), fault.Int("max", format.longest))
	case len(value) < format.shortest || len(value) > format.longest:
		return refuse("scan.field_wrong_length", fault.Text("identifier", id))
	case !consistsOf(value, format.charset):
		return refuse("scan.field_bad_character", fault.Text("identifier", id))
	case e[id] != "" && e[id] != value:
		return refuse("scan.field_twice", fault.Text("identifier", id))
	}
	e[id] = value
	return nil
}

// readRaw reads an element string as a scanner sends it.
func (e elements) readRaw(text string) error {
	for text = strings.TrimLeft(text, groupSeparator); text != ""; text = strings.TrimLeft(text, groupSeparator) {
		id, format, found := leadingIdentifier(text)
		if !found {
			return refuse("scan.damaged", fault.Excerpt("text", text, 12))
		}
		value, _, _ := strings.Cut(text[len(id):], groupSeparator)
		if format.shortest == format.longest && len(value) > format.longest {
			value = value[:format.longest]
		}
		if err := e.add(id, value); err != nil {
			return err
		}
		text = text[len(id)+len(value):]
	}
	return nil
}

// readBracketed reads the form printed under a barcode: (01)…(17)…(10)….
func (e elements) readBracketed(text string) error {
	ids := bracketedIdentifier.FindAllStringSubmatch(text, -1)
	values := bracketedIdentifier.Split(text, -1)
	if values[0] != "" {
		return refuse("scan.no_brackets")
	}
	for i, id := range ids {
		value := strings.ReplaceAll(strings.Trim(values[i+1], groupSeparator), " ", "")
		if err := e.add(id[1], value); err != nil {
			return err
		}
	}
	return nil
}

// readDigitalLink reads https://host/any/path/01/GTIN/10/LOT?17=EXPIRY. The address is never visited.
func (e elements) readDigitalLink(text string) error {
	link, err := url.Parse(text)
	if err != nil {
		return errNotProductLink()
	}
	segments := strings.Split(strings.TrimRight(link.EscapedPath(), "/"), "/")
	start := len(segments) - 2
	for start >= 0 && segments[start] != "01" {
		start -= 2
	}
	if start < 0 {
		return errNotProductLink()
	}
	segments[start+1], err = NormalizeGTIN(widenEAN8(segments[start+1]))
	if err != nil {
		return err
	}
	pairs := segments[start:]
	for parameter := range strings.SplitSeq(link.RawQuery, "&") {
		if key, value, _ := strings.Cut(parameter, "="); consistsOf(key, digits) {
			pairs = append(pairs, key, value)
		}
	}
	for pair := range slices.Chunk(pairs, 2) {
		value, err := url.PathUnescape(pair[1])
		if err != nil || pair[0] == "" {
			return errNotProductLink()
		}
		if err := e.add(pair[0], value); err != nil {
			return err
		}
	}
	return nil
}

func errNotProductLink() error {
	return refuse("scan.not_a_product_link")
}
