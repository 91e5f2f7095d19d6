package console

import (
	"html/template"
	"net/url"
	"strings"
	"time"
	"unicode"
)

var templateFuncs = template.FuncMap{
	"preset": preset, "hint": hint, "autocomplete": autocomplete, "among": among, "required": required, "focus": focus,
	"choices": choices, "scans": scans, "anyPackChoices": anyPackChoices,
	"asset": assetPath,
	"join":  strings.Join, "product": productPath, "barcode": barcodeOf,
	"instant": instant,
	"order":   orderName,
	"next":    func(i int) int { return i + 1 },
}

func productPath(sku string) string { return "/product?sku=" + url.QueryEscape(sku) }

func instant(at time.Time) string { return at.Format(time.RFC3339Nano) }

func spaced(code string) string { return strings.ReplaceAll(code, "_", " ") }

func capital(text string) string {
	letters := []rune(text)
	if len(letters) > 0 {
		letters[0] = unicode.ToUpper(letters[0])
	}
	return string(letters)
}

func shorten(text string, characters int) string {
	if letters := []rune(text); len(letters) > characters {
		return string(letters[:characters]) + "…"
	}
	return text
}
