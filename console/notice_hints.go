package console

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/fefo/fefo/allocation"
)

// A notice may select stock without naming a lot. The patterns here find that, in English, to
// point it out and to preset the form. The person still reads the passage, which is shown.

const (
	monthName = `(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)` +
		`(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?`
	dayNumber = `\d\d?(?:st|nd|rd|th)?`
)

var (
	allLotsWords = regexp.MustCompile(`(?i)\b(?:all|every|any)\s+(?:the\s+)?` +
		`(?:lots?|batch(?:es)?|(?:date\s+)?codes)\b` +
		`|\ball\s+(?:best.before\s+|use.by\s+|expiry\s+)?dates\b|\b(?:lots?|batch(?:es)?)\b[a-z ]{0,12}[:–-]\s*all\b`)
	expiryWords = regexp.MustCompile(`(?i)\b(?:(?:best|use|sell)(?: if used)?[ -](?:before|by)` +
		`|exp|expir\w+|bbe?|bbd)\b`)
	printedDate = regexp.MustCompile(`(?i)\b(?:(?:` + dayNumber + `[ -])?` + monthName +
		`[ -](?:` + dayNumber + `,? )?\d{4}|\d{4}-\d\d-\d\d|(?:\d\d?[./-]){1,2}\d{4})\b`)
	partOfADate = regexp.MustCompile(`(?i)\b(?:` + dayNumber + `|` + monthName + `|20\d\d)\b`)
	orEarlier   = regexp.MustCompile(`(?i)\b(?:up to|until|through|before|prior to|earlier)\b`)
	orLater     = regexp.MustCompile(`(?i)\b(?:from|after|later|onwards?)\b`)
	dateFiller  = regexp.MustCompile(`(?i)(\d)(?:st|nd|rd|th)|([a-z]{3})[a-z]*`)
)

// expiryRange has a zero date for an end that the notice leaves open or unclear.
type expiryRange struct{ From, To allocation.Date }

func saysAllLots(passage string) bool { return allLotsWords.MatchString(passage) }

// hasDate asks for a digit too, since "may" is a month.
func hasDate(text string) bool {
	return partOfADate.MatchString(text) && strings.ContainsAny(text, "0123456789")
}

// expiriesIn returns the span of the expiry dates that the passages give, if they give any.
func expiriesIn(passages []string) (span expiryRange, found bool) {
	var text string
	for _, passage := range passages {
		if at := expiryWords.FindStringIndex(passage); at != nil && hasDate(passage[at[1]:]) {
			text += expiryWords.ReplaceAllString(passage[at[1]:], "") + "\n"
		}
	}
	if text == "" {
		return span, false
	}
	printed := printedDate.FindAllString(text, -1)
	if len(printed) == 0 || partOfADate.MatchString(printedDate.ReplaceAllString(text, "")) {
		return span, true // as in "10 and 15 March 2027", where a guess would leave some on sale
	}
	var ends []allocation.Date
	for _, date := range printed {
		days, clear := readDate(date)
		if !clear {
			return span, true
		}
		ends = append(ends, days.From, days.To)
	}
	span = expiryRange{slices.MinFunc(ends, allocation.Date.Compare), slices.MaxFunc(ends, allocation.Date.Compare)}
	if len(printed) == 1 && orEarlier.MatchString(text) {
		span.From = allocation.Date{}
	}
	if len(printed) == 1 && orLater.MatchString(text) {
		span.To = allocation.Date{}
	}
	return span, true
}

// readDate returns a day, or all of a month. A date such as 03/04/2027 is not clear.
func readDate(printed string) (days expiryRange, clear bool) {
	short := dateFiller.ReplaceAllString(printed, "$1$2")
	short = strings.Join(strings.FieldsFunc(short, func(r rune) bool { return strings.ContainsRune(" ,./-", r) }), " ")
	for _, layout := range []string{"Jan 2006", "1 2006"} {
		if month, err := time.Parse(layout, short); err == nil {
			return expiryRange{allocation.DateOf(month), allocation.DateOf(month).EndOfMonth()}, true
		}
	}
	var readings []allocation.Date
	for _, layout := range []string{"2 Jan 2006", "Jan 2 2006", "2006 1 2", "2 1 2006", "1 2 2006"} {
		if day, err := time.Parse(layout, short); err == nil {
			readings = append(readings, allocation.DateOf(day))
		}
	}
	readings = slices.Compact(readings)
	if len(readings) != 1 {
		return days, false
	}
	return expiryRange{readings[0], readings[0]}, true
}
