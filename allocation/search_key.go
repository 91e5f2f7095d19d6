package allocation

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// plainSpellings are what people type for the capitals that Unicode does not take apart, and for a curly apostrophe.
var plainSpellings = strings.NewReplacer(
	"Æ", "AE", "Œ", "OE", "Ø", "O", "Ł", "L", "Đ", "D", "Ð", "D", "Ħ", "H", "Þ", "TH", "’", "'")

// SearchKey is the form in which names are searched: that of lots, less accents. Products store it, so a change
// here needs a migration.
func SearchKey(text string) string {
	return plainSpellings.Replace(norm.NFC.String(strings.Map(unaccented, norm.NFD.String(LotKey(text)))))
}

// unaccented keeps the marks of scripts in which they make another sound, such as kana and Thai.
func unaccented(r rune) rune {
	const firstAccent, lastAccent = '\u0300', '\u036f'
	if firstAccent <= r && r <= lastAccent {
		return -1
	}
	return unicode.ToUpper(r)
}

// SearchKey has every word by which the product is found.
func (p Product) SearchKey() string { return SearchKey(p.Name + " " + p.SKU) }
