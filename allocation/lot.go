package allocation

import (
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// LotKey is the form in which lot numbers are compared. Letter case, outer spaces, invisible
// characters and the width of a character do not count.
func LotKey(lot string) string {
	if strings.ContainsFunc(lot, func(r rune) bool { return r < ' ' || r > '~' }) {
		lot = norm.NFKC.String(cases.Fold().String(norm.NFKC.String(strings.Map(visible, lot))))
	}
	return strings.ToUpper(strings.TrimSpace(lot))
}

// LocationKey is the form in which locations are compared, which is that of lots.
func LocationKey(location string) string { return LotKey(location) }

func visible(r rune) rune {
	hidden := unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector,
		unicode.Other_Default_Ignorable_Code_Point)
	if hidden && !unicode.IsSpace(r) {
		return -1
	}
	return r
}

// SameLot reports whether two lots have one LotKey.
func SameLot(a, b string) bool { return a == b || LotKey(a) == LotKey(b) }

// twins are the Cyrillic and then the Greek capitals that are printed like a Latin one or a digit.
var twins = map[rune]rune{
	'А': 'A', 'В': 'B', 'Е': 'E', 'З': '3', 'І': '1', 'Ј': 'J', 'К': 'K', 'М': 'M', 'Н': 'H', 'О': '0',
	'Р': 'P', 'С': 'C', 'Ѕ': 'S', 'Т': 'T', 'У': 'Y', 'Х': 'X',
	'Α': 'A', 'Β': 'B', 'Ε': 'E', 'Ζ': 'Z', 'Η': 'H', 'Ι': '1', 'Κ': 'K', 'Μ': 'M', 'Ν': 'N', 'Ο': '0',
	'Ρ': 'P', 'Τ': 'T', 'Υ': 'Y', 'Χ': 'X',
}

// LookalikeKey is equal for codes that people mistake for each other: O for 0, I or L for 1,
// a Cyrillic or Greek twin, a dash or space more or less, leading zeros lost.
func LookalikeKey(code string) string {
	return strings.TrimLeft(strings.Map(asSeen, LotKey(code)), "0")
}

func asSeen(r rune) rune {
	switch {
	case r == 'O':
		return '0'
	case r == 'I' || r == 'L':
		return '1'
	case r > unicode.MaxASCII && twins[r] != 0:
		return twins[r]
	case unicode.IsLetter(r) || unicode.IsDigit(r):
		return r
	}
	return -1
}

// lacksLot reports whether the lot is blank, or what people type into a box that they cannot fill.
func lacksLot(lotKey string) bool {
	switch lotKey {
	case "N/A", "NA", "N.A.", "NONE", "NO LOT", "UNKNOWN":
		return true
	}
	return !strings.ContainsFunc(lotKey, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}
