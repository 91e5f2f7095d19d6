package allocation

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// mention is a code with a number in it, and the text that parts it from the codes on either side.
type mention struct {
	before, code, after string
	isFirst, isLast     bool
}

const (
	codeLetter = `[A-ZА-ЯЁΑ-Ω]`
	codePart   = `(?:\d+(?:\.\d+)*|` + codeLetter + `)+`
	// maxCodeSize keeps the work on each mention small, and is more bytes than any lot that is numbered in a series.
	maxCodeSize = 100
)

var (
	codePattern = regexp.MustCompile(codePart + `(?:[-‐/]` + codePart + `)*`)
	// A number sign would otherwise become the letters NO at the start of the code.
	spaceNumberSigns = strings.NewReplacer("№", "№ ", "º", "º ")

	startsWithUnit = regexp.MustCompile(`^ ?(?:[%°€$£¥]|[个件盒瓶箱片粒袋支個本錠円元年月日]|(?:` +
		`MG|MCG|ΜG|KG|G|ML|CL|L|OZ|LBS?|IU|UI|MM|CM|PCS|PIECES|UNITS|PACKS|BOXES|CASES|CARTONS|BOTTLES|VIALS|` +
		`TABLETS|CAPSULES|DAYS|WEEKS|MONTHS|YEARS|UNITÉS|BOÎTES|COMPRIMÉS|STÜCK|STK|PACKUNGEN|TABLETTEN|` +
		`UNIDADES|CAJAS|CAIXAS|COMPRIMIDOS|МГ|Г|КГ|МЛ|ШТ|УПАКОВОК|ТАБЛЕТОК)(?:$|\PL))`)
	startsItem = regexp.MustCompile(`(?:` + listSeparator.String() + `) *$`)
	endsItem   = regexp.MustCompile(`^\.? *(?:` + listSeparator.String() + `)`)
)

// mentionsIn takes an entry as it was typed, and returns its parts in the form of a LotKey.
func mentionsIn(entry string) (all []mention) {
	text, end := LotKey(spaceNumberSigns.Replace(entry)), 0
	for _, at := range codePattern.FindAllStringIndex(text, -1) {
		if code := text[at[0]:at[1]]; hasDigit(code) {
			all = append(all, mention{before: text[end:at[0]], code: code, isFirst: end == 0})
			end = at[1]
		}
	}
	for i := range all {
		if i+1 < len(all) {
			all[i].after = all[i+1].before
		} else {
			all[i].after, all[i].isLast = text[end:], true
		}
	}
	return all
}

// isAmount reports whether a unit follows, as in "10 mg".
func (m mention) isAmount() bool {
	return !startsWithLetter(m.code) && startsWithUnit.MatchString(m.after)
}

// opensItem reports whether the entry, or an item of a list, begins with the code.
func (m mention) opensItem() bool {
	return m.isFirst && m.before == "" || startsItem.MatchString(m.before)
}

func (m mention) closesItem() bool {
	return m.isLast && strings.TrimSuffix(m.after, ".") == "" || endsItem.MatchString(m.after)
}

func startsWithLetter(code string) bool {
	first, _ := utf8.DecodeRuneInString(code)
	return unicode.IsLetter(first)
}
