package stockfile

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/fefo/fefo/allocation"
)

const (
	dayFirst   = "dmy"
	monthFirst = "mdy"
	yearFirst  = "ymd"

	maxDateSize = 64 // bytes
)

var (
	dateOrders = []string{dayFirst, monthFirst, yearFirst}

	timeOfDay = regexp.MustCompile(`(t|[ ,]+)\d\d?:\d\d(:\d\d([.,]\d+)?)? ?([ap]m)? ?(z|utc|gmt|[+-]\d\d:?(\d\d)?)?$`)
	dateToken = regexp.MustCompile(`\d+|\pL+|[^ ./,'’‐–-]`)
	// A spreadsheet takes 2027.10 for a number and shows 2027.1.
	januaryOrOctober = regexp.MustCompile(`^\d+\.1$`)

	monthNames = []wordSet{
		words("jan, january, janv, janvier"), words("feb, february, fév, févr, février"), words("mar, march, mars"),
		words("apr, april, avr, avril"), words("may, mai"), words("jun, june, juin"), words("jul, july, juil, juill, juillet"),
		words("aug, august, aoû, août"), words("sep, sept, september, septembre"), words("oct, october, octobre"),
		words("nov, november, novembre"), words("dec, december, décembre"),
	}
	dateFillers = words(`st, nd, rd, th, er, of, 日, 号, mon, tue, wed, thu, fri, sat, sun, monday, tuesday, wednesday,
		thursday, friday, saturday, sunday, lundi, mardi, mercredi, jeudi, vendredi, samedi, dimanche`)
)

// writtenDate is a date split into its parts, before any is given a meaning.
type writtenDate struct {
	numbers    []string
	month      string // the number of a named month
	monthAt    int    // how many numbers stand before the name
	yearMarked bool   // the first number is marked as the year
	hyphenated bool
}

// splitDate returns no parts for text that is not a date.
func splitDate(text string) writtenDate {
	if len(text) > maxDateSize || januaryOrOctober.MatchString(text) {
		return writtenDate{}
	}
	w := writtenDate{hyphenated: strings.Contains(text, "-")}
	for _, token := range dateToken.FindAllString(timeOfDay.ReplaceAllString(fold(text), ""), -1) {
		month := indexes(len(monthNames), func(i int) bool { return monthNames[i][token] })
		switch {
		case isDigits(token):
			w.numbers = append(w.numbers, token)
		case len(month) > 0 && w.month == "":
			w.month, w.monthAt = strconv.Itoa(month[0]+1), len(w.numbers)
		case token == "年" && len(w.numbers) == 1:
			w.yearMarked = true
		case token == "月" && w.yearMarked, dateFillers[token]:
		default:
			return writtenDate{}
		}
	}
	if len(w.numbers) == 1 && w.month == "" {
		w.numbers = splitCompact(w.numbers[0])
	}
	return w
}

// splitCompact splits 20270301, 01032027, 202703 and 270301. No month exceeds 12, which tells them apart.
func splitCompact(digits string) []string {
	switch {
	case len(digits) == 8 && digits[4:6] <= "12":
		return []string{digits[:4], digits[4:6], digits[6:]}
	case len(digits) == 8:
		return []string{digits[:2], digits[2:4], digits[4:]}
	case len(digits) == 6 && digits[:2] == "20" && digits[2:4] > "12":
		return []string{digits[:4], digits[4:]}
	case len(digits) == 6:
		return []string{digits[:2], digits[2:4], digits[4:]}
	}
	return nil
}

// lacksDay reports whether the date has only two parts, which are read as a month and a year in any order.
func (w writtenDate) lacksDay() bool {
	if w.month != "" {
		return len(w.numbers) == 1
	}
	return len(w.numbers) == 2
}

// parts gives the numbers their meaning. The day is empty for a whole month; the year, if the order does not fit.
func (w writtenDate) parts(order string) (year, month, day string) {
	n := w.numbers
	switch {
	case w.month != "":
		year, day = w.aroundMonthName(order)
		return year, w.month, day
	case len(n) < 2 || len(n) > 3:
		return "", "", ""
	case w.yearMarked || len(n[0]) == 4:
		order = yearFirst
	case len(n) == 2 && len(n[1]) == 4:
		order = monthFirst
	}
	switch {
	case order == "":
		return "", "", ""
	case order == yearFirst:
		return n[0], n[1], strings.Join(n[2:], "")
	case len(n) == 2:
		return n[1], n[0], ""
	case order == dayFirst:
		return n[2], n[1], n[0]
	}
	return n[2], n[0], n[1]
}

// aroundMonthName takes 01-Mar-27 and Mar-27 as spreadsheets write them, the year last.
func (w writtenDate) aroundMonthName(order string) (year, day string) {
	switch n := w.numbers; {
	case len(n) == 1 && (len(n[0]) == 4 || w.monthAt == 0 && (w.hyphenated || order != "") || order == yearFirst):
		return n[0], ""
	case len(n) == 2 && (len(n[0]) == 4 || order == yearFirst && w.monthAt == 1 && len(n[1]) <= 2):
		return n[0], n[1]
	case len(n) == 2:
		return n[1], n[0]
	}
	return "", ""
}

// readDate reads a month without a day as its last day, and a two-digit year as 20YY.
func readDate(text, order string) (allocation.Date, bool) {
	written := splitDate(text)
	yearText, monthText, dayText := written.parts(order)
	if len(yearText) == 2 {
		yearText = "20" + yearText
	}
	if len(yearText) != 4 || len(monthText) > 2 || len(dayText) > 2 {
		return allocation.Date{}, false
	}
	year, _ := strconv.Atoi(yearText)
	month, _ := strconv.Atoi(monthText)
	day, _ := strconv.Atoi(dayText)
	if dayText == "" {
		day = time.Date(year, time.Month(month+1), 0, 0, 0, 0, 0, time.UTC).Day()
	}
	date, err := allocation.NewDate(year, time.Month(month), day)
	return date, err == nil
}

// mayLackYear reports whether a date such as 15-11 could be a day and a month as well as a month and a year.
func mayLackYear(text string) bool {
	written := splitDate(text)
	_, _, day := written.parts(yearFirst)
	_, needsNoOrder := readDate(text, "")
	return len(written.numbers) > 0 && day == "" && !needsNoOrder
}

// provesNoOrder also covers 31/04/27, which fits year-first alone but is likelier a slip for 30/04/27.
func provesNoOrder(text string) bool {
	_, fitsDayFirst := readDate(text, dayFirst)
	_, fitsMonthFirst := readDate(text, monthFirst)
	return !fitsDayFirst && !fitsMonthFirst || mayLackYear(text)
}
