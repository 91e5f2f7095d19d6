package stockfile

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/currency"
	"golang.org/x/text/width"
)

var (
	// currencyWords adds to the ISO 4217 codes that package currency knows. It leaves out what may be a
	// multiplier, such as K, L and M.
	currencyWords = words(`euro, euros, dollar, dollars, dólares, peso, pesos, reais, franc, francs, franken,
		yen, yuan, rmb, 元, 圆, 人民币, 円, 원, руб, рубль, рубля, рублей, р, грн, лв, тг, сом, сум, дин, ден,
		kr, dkr, nkr, skr, zł, kč, ft, lei, leu, din, km, kn, lek, tl, fr, sfr, f, cfa, fcfa, fc, fbu, frw, ar,
		r, rs, rp, rm, tk, đ, บาท, ksh, tsh, ush, br, dh, dhs, da, dt, le, sr, nis, ريال, درهم, د.إ, ر.س, ج.م,
		q, bs, gs, ves, ved, mru, sle, zwg, xcg`)
	// currencyName keeps the minus of "-Rs 5" from being ignored as punctuation.
	currencyName = regexp.MustCompile(`^\pL[\pL\pM. ]*$`)
	// signedCurrencies are those whose letters mean nothing without their sign.
	signedCurrencies = regexp.MustCompile(`^((US|U|CA|C|AU|A|NZ|HK|NT|S|MX|RD)\$|\$ ?(US|CA|U)|[SB]/\.?)$`)
	// countryAndSign is any currency such as COL$ or GH₵. After a number, it could be a multiplier: 5 K€.
	countryAndSign = regexp.MustCompile(`^\pL{1,3}\p{Sc}$`)
)

// isSpaceOrCurrencySign leaves out the cent, which is a hundredth of one.
func isSpaceOrCurrencySign(r rune) bool {
	return r == ' ' || r == '元' || r != '¢' && unicode.Is(unicode.Sc, r)
}

// readCost is readNumber for a number that may have a currency before or after it.
func readCost(text, decimalMark string) (string, bool) {
	return readNumber(withoutCurrency(text), decimalMark)
}

func withoutCurrency(text string) string {
	if text == "" || isDigit(rune(text[0])) && isDigit(rune(text[len(text)-1])) {
		return text
	}
	text = strings.Map(plainSpace, width.Fold.String(text))
	first, last := strings.IndexFunc(text, isDigit), strings.LastIndexFunc(text, isDigit)
	if first < 0 {
		return text
	}
	if isCurrency(strings.TrimSpace(text[last+1:])) {
		text = text[:last+1]
	}
	// The dot of "Rs.50" ends the abbreviation. That of "Rs .50" or "R$.50" is part of the number.
	before := text[:first]
	if !isAbbreviation(before) {
		before = strings.TrimRight(before, "+-.,")
	}
	if symbol := strings.TrimSpace(before); isCurrency(symbol) || countryAndSign.MatchString(symbol) {
		text = text[len(before):]
	}
	return text
}

func isAbbreviation(text string) bool {
	stem, hasDot := strings.CutSuffix(text, ".")
	last, _ := utf8.DecodeLastRuneInString(stem)
	return hasDot && (unicode.IsLetter(last) || last == '/')
}

func isCurrency(text string) bool {
	// Japanese and Korean encodings put the yen and the won where ASCII has the backslash.
	if text == `\` || signedCurrencies.MatchString(text) {
		return true
	}
	name := strings.TrimFunc(text, isSpaceOrCurrencySign)
	_, err := currency.ParseISO(name)
	return err == nil || currencyName.MatchString(name) && currencyWords.has(name)
}
