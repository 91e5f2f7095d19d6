package stockfile

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A date cell that has lost its format shows a day number. These are the first days of 2010 and 2050.
const firstLikelyDayNumber, lastLikelyDayNumber = "40179", "54789"

var (
	decimalNumber = regexp.MustCompile(`^\d+[.,]\d+$`)
	// dottedMonth is a month that no one would write as a price: 03.27, 11.2027, 2027.11.
	dottedMonth = regexp.MustCompile(`^(0[1-9]\.\d\d|\d\d?\.20\d\d|20\d\d\.\d\d)$`)

	// dateShapes match dates whose words are not known, and dates among other words.
	dateShapes = regexp.MustCompile(strings.NewReplacer(
		"DAY", `[0-3]?\d`, "MONTH", `[01]?\d`, "YEAR", `(19|20)\d\d`, "WORD", `[\pL\pM][\pL\pM.]+`, "_", `[ ./,-]*`,
	).Replace(strings.Join([]string{
		`(^|\D)DAY_(WORD_)+YEAR($|\D)`,                // 5 maart 2027
		`^DAY_WORD_\d\d$`,                             // 5-mrt-27
		`^WORD[ ./-]+(DAY[ ,]+)?YEAR$`,                // maart 2027, maart 5, 2027
		`^\pL\p{Ll}{2,4}\.?[./-]\d\d$`,                // mrt-27
		`^YEAR_WORD_DAY($|\D)`,                        // 2027. március 5.
		`(^|\D)YEAR[./年년-] ?MONTH($|\D)`,              // 2027년 3월, exp 2027-03-05
		`(^|\D)MONTH[./-]YEAR($|\D)`,                  // exp 03/2027, 31.02.2027
		`(^|[^\d./-])DAY[./]DAY[./]\d\d?($|[^\d./-])`, // exp 05.03.27, R9.3.5
		`\d年MONTH月`,                                   // 令和9年3月
	}, "|")))
)

// looksLikeDate reports whether a cell could be a date in any language. It only ever leads to a question, so it
// takes more than readDate does.
func looksLikeDate(c cell) bool {
	if c.kind == dateCell || c.kind == brokenCell {
		return c.kind == dateCell || c.isDoubtfulDate
	}
	if len(c.text) > 2*maxDateSize {
		return false
	}
	text := strings.Map(asciiDigit, strings.Map(plainSpace, c.text))
	switch {
	case isDigits(text) && len(text) == len(firstLikelyDayNumber):
		return firstLikelyDayNumber <= text && text <= lastLikelyDayNumber
	case decimalNumber.MatchString(text) && !dottedMonth.MatchString(text):
		return false
	}
	return dateShapes.MatchString(text) || slices.ContainsFunc(dateOrders, func(order string) bool {
		date, ok := readDate(text, order)
		return ok && (!isDigits(text) || strings.HasPrefix(date.String(), "20")) // 50120101 is a code
	})
}

// asciiDigit turns a digit of any script into 0 to 9. Unicode keeps each script's digits in a run from zero.
func asciiDigit(r rune) rune {
	if r <= unicode.MaxASCII || !unicode.IsDigit(r) {
		return r
	}
	zero := r
	for unicode.IsDigit(zero - 1) {
		zero--
	}
	return '0' + (r-zero)%10
}
