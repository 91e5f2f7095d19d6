package stockfile

import (
	"regexp"
	"slices"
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
		words("jan, january, janv, janvier, januar, jän, jänner, ene, enero, janeiro, янв, январь, января"),
		words("feb, february, fév, févr, février, februar, febrero, fevereiro, фев, февр, февраль, февраля"),
		words("mar, march, mars, mrz, märz, maerz, marzo, março, мар, март, марта"),
		words("apr, april, avr, avril, abr, abril, апр, апрель, апреля"),
		words("may, mai, mayo, maio, май, мая"),
		words("jun, june, juin, juni, junio, junho, июн, июнь, июня"),
		words("jul, july, juil, juill, juillet, juli, julio, julho, июл, июль, июля"),
		words("aug, august, aoû, août, ago, agosto, авг, август, августа"),
		words(`sep, sept, september, septembre, septiembre, setiembre, set, setembro,
			сен, сент, сентябрь, сентября`),
		words("oct, october, octobre, okt, oktober, octubre, out, outubro, окт, октябрь, октября"),
		words("nov, november, novembre, noviembre, novembro, ноя, нояб, ноябрь, ноября"),
		words("dec, december, décembre, dez, dezember, dic, diciembre, dezembro, дек, декабрь, декабря"),
	}
	dateFillers = words(`st, nd, rd, th, er, of, 日, 号, mon, tue, wed, thu, fri, sat, sun, monday, tuesday, wednesday,
		thursday, friday, saturday, sunday, lundi, mardi, mercredi, jeudi, vendredi, samedi, dimanche,
		den, montag, dienstag, mittwoch, donnerstag, freitag, samstag, sonntag,
		º, de, del, lunes, martes, miércoles, jueves, viernes, sábado, domingo,
		segunda, terça, quarta, quinta, sexta, feira,
		г, год, года, понедельник, вторник, среда, четверг, пятница, суббота, воскресенье`)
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
		month := 1 + slices.IndexFunc(monthNames, func(names wordSet) bool { return names[token] })
		switch {
		case isDigits(token):
			w.numbers = append(w.numbers, token)
		case month > 0 && w.month == "":
			w.month, w.monthAt = strconv.Itoa(month), len(w.numbers)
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
