package console

import (
	"html/template"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/stockfile"
)

// templateFuncs are the functions whose result depends on the language.
func (l *locale) templateFuncs() template.FuncMap {
	return template.FuncMap{
		"t": l.say, "rich": l.rich, "label": l.label, "scriptMessages": sync.OnceValue(l.scriptMessages),
		"num": l.written, "word": l.written, "qty": l.quantity, "signed": l.signed, "money": l.money, "price": l.price,
		"date": l.date, "utc": l.utc, "sentence": l.asSentence, "list": l.list, "few": l.few, "aside": l.aside,
		"buckets": l.bucketsOf, "cellNote": l.cellNote, "columnName": stockfile.DescribeColumn,
		"packs": l.inPacks, "counted": l.counted, "packChoices": l.packChoices,
	}
}

// numberMarks stand between a number's thousands, and before its fraction.
type numberMarks struct{ group, decimal string }

// numberMarksOf reads them off a sample, since x/text would round an amount to a float before writing it.
func numberMarksOf(tag language.Tag) numberMarks {
	marks := strings.FieldsFunc(message.NewPrinter(tag).Sprintf("%.1f", 123456.7), unicode.IsDigit)
	return numberMarks{group: marks[0], decimal: marks[len(marks)-1]}
}

// number writes a plain decimal with the language's marks.
func (l *locale) number(plain string) string {
	whole, fraction, hasFraction := strings.Cut(plain, ".")
	for at := len(whole) - 3; at > 0 && whole[at-1] != '-'; at -= 3 {
		whole = whole[:at] + l.marks.group + whole[at:]
	}
	whole = strings.Replace(whole, "-", "−", 1)
	if hasFraction {
		return whole + l.marks.decimal + fraction
	}
	return whole
}

func (l *locale) quantity(a allocation.Amount) string { return l.number(a.String()) }
func (l *locale) money(a allocation.Amount) string    { return l.number(a.Decimal().StringFixed(2)) }

// price is money that keeps every digit, as a unit's cost may be a fraction of a cent.
func (l *locale) price(a allocation.Amount) string {
	_, fraction, _ := strings.Cut(a.String(), ".")
	if len(fraction) > 2 {
		return l.quantity(a)
	}
	return l.money(a)
}

func (l *locale) signed(a allocation.Amount) string {
	if a.IsPositive() {
		return "+" + l.quantity(a)
	}
	return l.quantity(a)
}

// date names the month, so that no country misreads it.
func (l *locale) date(d allocation.Date) string {
	if d.IsZero() {
		return l.say("common.no_expiry")
	}
	year, month, day := d.Start(time.UTC).Date()
	return l.say("format.date", "day", day, "month", l.label("month", int(month)), "year", strconv.Itoa(year))
}

// utc is a moment as it reads until a script has put it into the browser's time zone.
func (l *locale) utc(at time.Time) string {
	return l.say("format.utc", "date", allocation.DateOf(at.UTC()), "time", at.UTC().Format("15:04"))
}

// sentence gives a clause its capital and its full stop.
func (l *locale) sentence(text string) string {
	stop := l.say("format.full_stop")
	return capital(strings.TrimSuffix(text, stop)) + stop
}

// asSentence is sentence for a text or a fault.Message.
func (l *locale) asSentence(clause any) string { return l.sentence(l.written(clause)) }

func (l *locale) list(texts []string) string { return strings.Join(texts, l.say("format.comma")) }

// aside puts a remark in brackets after a text.
func (l *locale) aside(text, remark string) string {
	return l.say("format.aside", "text", text, "remark", remark)
}

// few keeps a long list, or a recall's pasted text, from filling the page.
func (l *locale) few(texts []string) string {
	const most, mostCharacters = 12, 120
	var shown []string
	for _, text := range texts[:min(len(texts), most)] {
		shown = append(shown, shorten(text, mostCharacters))
	}
	if len(texts) > most {
		return l.say("format.and_more", "list", l.list(shown), "count", len(texts)-most)
	}
	return l.list(shown)
}

// expiry says how near a date is, in a colour and in words.
type expiry struct {
	Date        allocation.Date
	Tone, Words string
}

func (l *locale) expiryOn(date, today allocation.Date) expiry {
	if date.IsZero() {
		return expiry{}
	}
	days := date.DaysAfter(today)
	return expiry{date, toneOf(days), l.timeLeft(days)}
}

func toneOf(daysLeft int) string {
	switch {
	case daysLeft < 0:
		return "bad"
	case daysLeft < 7:
		return "hot"
	case daysLeft < 28:
		return "warn"
	}
	return "good"
}

func (l *locale) timeLeft(days int) string {
	switch {
	case days < 0:
		return l.say("expiry.days_ago", "count", -days)
	case days == 0:
		return l.say("expiry.today")
	case days < 28:
		return l.say("expiry.days", "count", days)
	case days < 100:
		return l.say("expiry.weeks", "count", days/7)
	case days < 730:
		return l.say("expiry.months", "count", days*12/365)
	}
	return l.say("expiry.years", "count", days/365)
}
