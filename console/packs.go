package console

import (
	"regexp"
	"strings"

	"github.com/gobuffalo/flect"

	"github.com/fefo/fefo/allocation"
)

// inPacks reads "2 boxes and 3 tablets". It is empty for a quantity that fills no pack.
func (l *locale) inPacks(p allocation.Product, quantity allocation.Amount) string {
	parts := allocation.Map(p.Split(quantity, p.Unit), func(part allocation.PackCount) string {
		return l.counted(part.Count, part.Pack)
	})
	if len(parts) < 2 {
		return l.list(parts)
	}
	last := len(parts) - 1
	return l.say("format.packs", "packs", l.list(parts[:last]), "rest", parts[last])
}

// counted writes a number of packs or units, under the name that the shop gave them.
func (l *locale) counted(count allocation.Amount, name string) string {
	if name == "" {
		return l.say("format.units", "count", count)
	}
	spoken, _ := l.tag.Base()
	if spoken.String() == "en" && !count.Equal(allocation.Int(1)) {
		name = englishPlural(name)
	}
	return l.say("format.counted", "count", count, "name", name)
}

var (
	// headNoun is the word that takes the plural: the last of "blister strip", and the first of "box of 28".
	headNoun = regexp.MustCompile(`^(.*?)\b([A-Za-z]{3,})( of .*| ?[(\d].*)?$`)
	vowel    = regexp.MustCompile(`(?i)[aeiouy]`)
)

// englishPlural leaves abbreviations such as kg and ctn alone, and names in other scripts.
func englishPlural(name string) string {
	parts := headNoun.FindStringSubmatch(name)
	if parts == nil || !vowel.MatchString(parts[2]) {
		return name
	}
	noun := parts[2]
	if noun == strings.ToUpper(noun) {
		return parts[1] + strings.ToUpper(flect.Pluralize(strings.ToLower(noun))) + parts[3]
	}
	return parts[1] + flect.Pluralize(noun) + parts[3]
}
