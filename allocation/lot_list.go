package allocation

import (
	"regexp"
	"strings"
)

// likelyAbbreviation is how many digits make a number after a lot another lot, and not a part of it as in AB12/34.
const likelyAbbreviation = 3

var listLink = regexp.MustCompile(`^ *(?:[,;/+、]|,? *(?:` + andWords + `|OR|OU|ODER|O|ИЛИ|或)) *$`)

// listedLot is a lot that a list names only by its last digits, as "K100/200/300" does K200 and K300.
type listedLot struct {
	lot      string
	isLikely bool
}

// abbreviatedLots spells out the lists of an entry, whether they are written with slashes, commas or words.
func abbreviatedLots(entry string) (lots []listedLot) {
	var head string
	var numbers []string
	startList := func(code string) {
		lots = append(lots, spellList(head, numbers)...)
		head, numbers = code, nil
	}
	for _, m := range mentionsIn(entry) {
		goesOn := head != "" && listLink.MatchString(m.before)
		for part := range strings.SplitSeq(m.code, "/") {
			if goesOn && isNumber(part) && !m.isAmount() {
				numbers = append(numbers, part)
			} else {
				startList(part)
			}
			goesOn = true
		}
	}
	startList("")
	return lots
}

func spellList(head string, numbers []string) (lots []listedLot) {
	if len(numbers) == 0 || len(head) > maxCodeSize {
		return nil
	}
	first := splitNumbers(head)
	for _, number := range numbers {
		whole, fits := first.complete(splitNumbers(number))
		if !fits || whole.String() == number || len(number) > len(first.lastNumber())+1 {
			continue
		}
		isAsLong := len(number) >= likelyAbbreviation && len(number) == len(first.lastNumber())
		isLongList := len(numbers) > 1 && startsWithLetter(head)
		lots = append(lots, listedLot{whole.String(), first.compare(whole) < 0 && (isAsLong || isLongList)})
	}
	return lots
}
