package console

import (
	"fmt"
	"html/template"
	"net/url"
	"strings"
	"time"
	"unicode"

	"github.com/fefo/fefo/allocation"
)

var templateFuncs = template.FuncMap{
	"preset": preset, "hint": hint, "autocomplete": autocomplete, "among": among, "required": required, "focus": focus,
	"choices": choices, "scans": scans,
	"asset": assetPath, "qty": quantity, "signed": signed, "money": money, "price": price, "date": longDate,
	"plural": plural, "words": words,
	"sentence": sentence, "join": strings.Join, "product": productPath, "barcode": barcodeOf, "buckets": bucketsOf,
	"instant": instant, "bucket": func(name string) allocation.Bucket { return allocation.Bucket(name) },
	"explainKind": explainKind, "few": few, "why": why, "cellNote": cellNote, "order": orderName,
	"next": func(i int) int { return i + 1 },
}

func productPath(sku string) string { return "/product?sku=" + url.QueryEscape(sku) }

// grouped puts commas between the thousands of a plain decimal.
func grouped(number string) string {
	whole, _, _ := strings.Cut(number, ".")
	for at := len(whole) - 3; at > 0 && number[at-1] != '-'; at -= 3 {
		number = number[:at] + "," + number[at:]
	}
	return strings.Replace(number, "-", "−", 1)
}

func quantity(a allocation.Amount) string { return grouped(a.String()) }
func money(a allocation.Amount) string    { return grouped(a.Decimal().StringFixed(2)) }

// price is money that keeps every digit, as a unit's cost may be a fraction of a cent.
func price(a allocation.Amount) string {
	if _, fraction, _ := strings.Cut(a.String(), "."); len(fraction) > 2 {
		return quantity(a)
	}
	return money(a)
}

func signed(a allocation.Amount) string {
	if a.IsPositive() {
		return "+" + quantity(a)
	}
	return quantity(a)
}

// longDate names the month, so that no country misreads it.
func longDate(d allocation.Date) string {
	if d.IsZero() {
		return "No expiry"
	}
	return d.Start(time.UTC).Format("2 Jan 2006")
}

func instant(at time.Time) string { return at.Format(time.RFC3339Nano) }

// plural takes any kind of integer.
func plural(n any, one, many string) string {
	if count := fmt.Sprint(n); count != "1" {
		return grouped(count) + " " + many
	}
	return "1 " + one
}

// words shows a code such as short_pick as "Short pick".
func words(code any) string { return capital(spaced(fmt.Sprint(code))) }

func spaced(code string) string { return strings.ReplaceAll(code, "_", " ") }

func capital(text string) string {
	letters := []rune(text)
	if len(letters) > 0 {
		letters[0] = unicode.ToUpper(letters[0])
	}
	return string(letters)
}

func sentence(text string) string { return capital(strings.TrimSuffix(text, ".")) + "." }

func shorten(text string, characters int) string {
	if letters := []rune(text); len(letters) > characters {
		return string(letters[:characters]) + "…"
	}
	return text
}

// few keeps a long list, or a recall's pasted text, from filling the page.
func few(texts []string) string {
	const most, mostCharacters = 12, 120
	var shown []string
	for _, text := range texts[:min(len(texts), most)] {
		shown = append(shown, shorten(text, mostCharacters))
	}
	if len(texts) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(texts)-most)
	}
	return strings.Join(shown, ", ")
}

// expiry says how near a date is, in a colour and in words.
type expiry struct {
	Date        allocation.Date
	Tone, Words string
}

func expiryOn(date, today allocation.Date) expiry {
	if date.IsZero() {
		return expiry{}
	}
	switch days := date.DaysAfter(today); {
	case days < 0:
		return expiry{date, "bad", "Expired " + plural(-days, "day", "days") + " ago"}
	case days == 0:
		return expiry{date, "hot", "Expires today"}
	case days < 7:
		return expiry{date, "hot", plural(days, "day", "days") + " left"}
	case days < 28:
		return expiry{date, "warn", plural(days, "day", "days") + " left"}
	case days < 100:
		return expiry{date, "good", plural(days/7, "week", "weeks") + " left"}
	case days < 730:
		return expiry{date, "good", plural(days*12/365, "month", "months") + " left"}
	default:
		return expiry{date, "good", plural(days/365, "year", "years") + " left"}
	}
}
