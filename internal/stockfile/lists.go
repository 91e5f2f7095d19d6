package stockfile

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/fefo/fefo/allocation"
)

// listEntry is one "name = value (detail)" of a cell of packs or prefixes. Semicolons or line breaks part them.
type listEntry struct {
	name, value, detail string
	row                 int
}

var listExamples = map[Field]string{
	FieldPacks:    "strip = 7; box = 28 (5012345678900)",
	FieldPrefixes: "2100123 = grams; 8112345 = serial (box)",
}

const (
	listMarks  = `=＝;；()（）"` + "\n"
	quotedText = `"(?:[^"]|"")*"`
)

var entryPattern = regexp.MustCompile(`^\s*(` + quotedText + `|[^=＝;；\n]+?)\s*[=＝]\s*([^=＝;；(（\n]+?)\s*` +
	`(?:[(（]\s*(` + quotedText + `|[^)）]*?)\s*[)）])?\s*(?:[;；\n]\s*|$)`)

func splitList(text string, row int) (entries []listEntry, isList bool) {
	for text != "" {
		parts := entryPattern.FindStringSubmatch(text)
		if parts == nil {
			return nil, false
		}
		entries = append(entries, listEntry{unquote(parts[1]), parts[2], unquote(parts[3]), row})
		text = text[len(parts[0]):]
	}
	return entries, true
}

func unquote(text string) string {
	if len(text) < 2 || text[0] != '"' || text[len(text)-1] != '"' {
		return text
	}
	return strings.ReplaceAll(text[1:len(text)-1], `""`, `"`)
}

func quoteIfMarked(text string) string {
	if !strings.ContainsAny(text, listMarks) {
		return text
	}
	return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
}

func (e listEntry) String() string {
	if e.detail == "" {
		return quoteIfMarked(e.name) + " = " + e.value
	}
	return quoteIfMarked(e.name) + " = " + e.value + " (" + quoteIfMarked(e.detail) + ")"
}

// CatalogueCell writes one of a product's CatalogueFields so that it reads back.
func CatalogueCell(p *allocation.Product, field Field) string {
	switch field {
	case FieldSKU:
		return p.SKU
	case FieldName:
		return p.Name
	case FieldBarcode:
		return strings.Join(p.GTINs, ", ")
	case FieldUnit:
		return p.Unit
	case FieldPacks:
		return strings.Join(allocation.Map(p.Packs, func(pack allocation.Pack) string {
			gtins := strings.Join(pack.GTINs, ", ")
			return listEntry{name: pack.Name, value: pack.Quantity.String(), detail: gtins}.String()
		}), "; ")
	case FieldPrefixes:
		return strings.Join(allocation.Map(p.Prefixes, func(prefix allocation.Prefix) string {
			return listEntry{name: prefix.Prefix, value: string(prefix.Rest), detail: prefix.Pack}.String()
		}), "; ")
	case FieldQuantityDecimals:
		return strconv.Itoa(p.QuantityDecimals)
	case FieldStopSaleDays:
		return strconv.Itoa(p.StopSaleDays)
	case FieldPickTolerance:
		return strconv.Itoa(p.PickTolerancePercent)
	case FieldRetired:
		return strconv.FormatBool(p.Retired)
	}
	return ""
}
