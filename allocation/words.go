package allocation

import (
	"regexp"
	"strings"
	"unicode"
)

// The unexported functions here read text that is in the form of a LotKey.

const lotWords = `(?:LOTS?|LOTES?|BATCH(?:ES)?|CHARGEN?(?:NUMMERN?)?|NUMBERS?|NOS?|(?:СЕРИ|ПАРТИ)(?:ЯМИ|[ИЯЙ])|` +
	`批号|批次|ロット(?:番号)?)`

var (
	listSeparator = regexp.MustCompile(`[,;|&、•\n\r\t]|\s(?:AND|OR|ET|UND|И)\s|[和及]`)
	leadIn        = regexp.MustCompile(`^(?:` + lotWords + `(?:[\s.:#]+|\b))+`)
)

// listItems splits an entry such as "A1, A2 and A3". An entry that is no list is one item.
func listItems(entry string) []string { return listSeparator.Split(entry, -1) }

// bareItems returns what an item may name as a whole: itself, what follows
// "Lot #" or a list's "Lots", and each part of "A1/A2".
func bareItems(item string, inList bool) []string {
	item = strings.TrimSpace(item)
	bare := []string{item, item[strings.LastIndexAny(item, ":#")+1:]}
	if inList {
		bare = append(bare, leadIn.ReplaceAllString(item, ""))
	}
	if !strings.ContainsFunc(item, unicode.IsSpace) && strings.ContainsFunc(item, unicode.IsLetter) {
		bare = append(bare, strings.Split(item, "/")...)
	}
	return bare
}

const hyphens = "-‐"

// words splits text at spaces and punctuation, but not at hyphens. Scripts that
// are written without spaces end a word where another script begins.
func words(text string) (all []string) {
	start, unspaced := -1, false
	end := func(at int) {
		if start >= 0 {
			all, start = append(all, strings.TrimRight(text[start:at], hyphens)), -1
		}
	}
	for at, r := range text {
		switch {
		case strings.ContainsRune(hyphens, r) || unicode.IsMark(r):
		case !unicode.IsLetter(r) && !unicode.IsDigit(r):
			end(at)
		case start < 0 || isUnspaced(r) != unspaced:
			end(at)
			start, unspaced = at, isUnspaced(r)
		}
	}
	end(len(text))
	return all
}

func isUnspaced(r rune) bool {
	return r > unicode.MaxLatin1 &&
		unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
}

func hasDigit(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }

// notALot matches dates, years and amounts with their unit.
var notALot = regexp.MustCompile(
	`^(?:(?:19|20)\d\d(?:-\d\d?){0,2}|\d\d?-(?:\d\d?|[A-Z]{3})-(?:20)?\d\d|` +
		`\d+(?:MG|MCG|ML|CL|KG|G|L|OZ|IU|ST|ND|RD|TH))$`)

// Words splits any text as an entry of a recall is split.
func Words(text string) []string { return words(LotKey(text)) }

// LotCodes returns the words of a notice that could be lot numbers, and the lots that its lists abbreviate, each once.
func LotCodes(notice string) (codes []string) {
	seen := map[string]bool{}
	candidates := Words(notice)
	for _, listed := range abbreviatedLots(notice) {
		if listed.isLikely {
			candidates = append(candidates, listed.lot)
		}
	}
	for _, word := range candidates {
		if !isShort(word) && hasDigit(word) && !notALot.MatchString(word) && !seen[word] {
			seen[word], codes = true, append(codes, word)
		}
	}
	return codes
}
