package allocation

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// LotRange is text such as "K100 to K150". A recall takes none, since lots have no order that every maker follows.
type LotRange struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Certain is false where the text may as well be two years, two strengths, or one lot with a hyphen.
	Certain bool `json:"-"`
}

const rangeEnd = `[A-Z0-9]+(?:[-/][A-Z0-9]+)*`

var (
	rangeWord  = regexp.MustCompile(`\s+(?:TO|THROUGH|THRU|UNTIL|BIS|À|AU|A|AL|HASTA|ATÉ|ДО|ПО|-)\s+(?:` + lotWords + `[\s.:#]*)?|\s*(?:[–—~〜至到]|\.{2,})\s*`)
	rangeStart = regexp.MustCompile(`(` + lotWords + `[\s.:#]*(?:FROM\s+)?)?(` + rangeEnd + `)$`)
	rangeStop  = regexp.MustCompile(`^` + rangeEnd)
	digitRuns  = regexp.MustCompile(`\d+`)
)

// LotRanges finds what reads as a range in an entry of a recall.
func LotRanges(entry string) (ranges []LotRange) {
	for _, item := range listItems(LotKey(entry)) {
		item = strings.TrimSpace(item)
		previous := 0
		for _, at := range rangeWord.FindAllStringIndex(item, -1) {
			before, after := item[previous:at[0]], item[at[1]:]
			previous = at[1]
			if start := rangeStart.FindStringSubmatch(before); start != nil {
				r := LotRange{From: start[2], To: rangeStop.FindString(after)}
				alone := start[0] == item[:at[0]] && r.To == strings.TrimSuffix(after, ".")
				r.Certain = alone || start[1] != "" || startsWithLetter(r.From)
				ranges = r.appendTo(ranges)
			}
		}
		for _, word := range words(item) {
			if from, to, found := strings.Cut(word, "-"); found && len(from) == len(to) {
				ranges = LotRange{from, to, startsWithLetter(from) && !isShort(from)}.appendTo(ranges)
			}
		}
	}
	return ranges
}

func startsWithLetter(lot string) bool { return strings.IndexFunc(lot, unicode.IsLetter) == 0 }

func (r LotRange) appendTo(ranges []LotRange) []LotRange {
	if hasDigit(r.From) && shapeOf(r.From) == shapeOf(r.To) && compareNumbered(r.From, r.To) < 0 {
		return append(ranges, r)
	}
	return ranges
}

func shapeOf(lot string) string { return digitRuns.ReplaceAllString(lot, "0") }

// compareNumbered orders lots of one shape by their numbers.
func compareNumbered(a, b string) int {
	padded := func(digits string) string { return fmt.Sprintf("%030s", digits) }
	return strings.Compare(digitRuns.ReplaceAllStringFunc(a, padded), digitRuns.ReplaceAllStringFunc(b, padded))
}

// Contains reports whether the lot is of the ends' shape, and lies between them.
func (r LotRange) Contains(lot string) bool {
	lot = LotKey(lot)
	return shapeOf(lot) == shapeOf(r.From) && compareNumbered(r.From, lot) <= 0 && compareNumbered(lot, r.To) <= 0
}

// Lots spells the range out. It returns none if there would be more than most, or if the ends differ in more than their last number.
func (r LotRange) Lots(most int) (lots []string) {
	numbers := digitRuns.FindAllStringIndex(r.From, -1)
	last := numbers[len(numbers)-1]
	prefix, suffix := r.From[:last[0]], r.From[last[1]:]
	first, firstErr := strconv.Atoi(r.From[last[0]:last[1]])
	final, finalErr := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(r.To, prefix), suffix))
	if firstErr != nil || finalErr != nil || final-first >= most {
		return nil
	}
	for n := range final - first + 1 {
		lots = append(lots, fmt.Sprintf("%s%0*d%s", prefix, last[1]-last[0], first+n, suffix))
	}
	return lots
}

func (r LotRange) String() string { return r.From + " to " + r.To }
