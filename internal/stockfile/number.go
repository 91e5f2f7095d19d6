package stockfile

import (
	"regexp"
	"strings"

	"golang.org/x/text/width"
)

const (
	decimalPoint = "point"
	decimalComma = "comma"
)

var (
	decimalMarks = []string{decimalPoint, decimalComma}

	exponentPart = regexp.MustCompile(`^[eE][+-]?\d\d?$`)
	// thousands matches 1_234_567 and the Indian 12_34_567, once every kind of mark has become "_".
	thousands      = regexp.MustCompile(`^[1-9](\d?\d?(_\d{3})+|\d?(_\d\d)+_\d{3})$`)
	thousandsMarks = map[string]*strings.Replacer{
		decimalPoint: strings.NewReplacer(",", "_", " ", "_", "'", "_", "’", "_"),
		decimalComma: strings.NewReplacer(".", "_", " ", "_", "'", "_", "’", "_"),
	}
)

// readNumber returns the number as allocation.ParseAmount takes it.
func readNumber(text, decimalMark string) (string, bool) {
	if isDigits(text) || decimalMark == "" {
		return text, isDigits(text)
	}
	whole, fraction, _ := strings.Cut(text, ".")
	if decimalMark == decimalPoint && isDigits(whole) && isDigits(fraction) { // the quick way for most costs
		return text, true
	}
	text = strings.TrimFunc(strings.Map(plainSpace, width.Fold.String(text)), isSpaceOrCurrencySign)
	var sign, exponent string
	if strings.HasPrefix(text, "-") || strings.HasPrefix(text, "+") {
		sign, text = strings.Trim(text[:1], "+"), text[1:]
	}
	if at := strings.IndexAny(text, "eE"); at >= 0 && exponentPart.MatchString(text[at:]) {
		text, exponent = text[:at], text[at:]
	}
	mark := "."
	if decimalMark == decimalComma {
		mark = ","
	}
	whole, fraction, hasMark := strings.Cut(text, mark)
	if whole == "" && hasMark {
		whole = "0"
	}
	if !isDigits(whole) {
		whole = thousandsMarks[decimalMark].Replace(whole)
		if !thousands.MatchString(whole) {
			return "", false
		}
		whole = strings.ReplaceAll(whole, "_", "")
	}
	if hasMark {
		return sign + whole + "." + fraction + exponent, isDigits(fraction)
	}
	return sign + whole + exponent, true
}
