package allocation

import (
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/fefo/fefo/internal/fault"
)

// CheckCode is for a SKU, a warehouse or a key.
func CheckCode(field, code string, maxCharacters int) error {
	if strings.ContainsAny(code, "\t\r\n") {
		return fault.BadField(field, "value.tabs_or_line_breaks")
	}
	return fault.RequireText(field, code, maxCharacters)
}

// CheckLot allows an empty one.
func CheckLot(lot string) error { return fault.CheckText("lot", lot, MaxLot) }

var shortenedNumber = regexp.MustCompile(`^\d([.,]\d+)?E\+\d+$`)

// IsShortenedNumber reports whether a code is one such as 5.01235E+12, from which a spreadsheet has dropped digits.
func IsShortenedNumber(code string) bool {
	return strings.Contains(code, "E+") && shortenedNumber.MatchString(code)
}

// checkSurvivesExport refuses a new code that an import would take for one that a spreadsheet has spoiled.
// It runs inside a decision, so that a key that is stored already is answered first.
func checkSurvivesExport(field, code string) error {
	if IsShortenedNumber(code) {
		return fault.BadField(field, "value.shortened_number", fault.Quote("code", code))
	}
	return checkOneLine(field, code)
}

func checkOneLine(field, text string) error {
	if strings.ContainsFunc(strings.TrimSpace(text), unicode.IsControl) {
		return fault.BadField(field, "value.tabs_or_line_breaks")
	}
	return nil
}

// CheckKey is for an idempotency key.
func CheckKey(field, key string) error { return CheckCode(field, key, MaxKey) }

func checkReason(reason string) error { return fault.RequireText("reason", reason, MaxReason) }

// checkDigits is for quantities and costs that may be 0.
func checkDigits(field string, a Amount, wholeDigits, places int) error {
	switch {
	case a.IsNegative():
		return fault.BadField(field, "value.negative")
	case !a.HasWholeDigits(wholeDigits):
		return fault.BadField(field, "value.too_many_digits", fault.Int("max", wholeDigits))
	case !a.HasPlaces(places):
		return fault.BadField(field, "value.too_many_places", fault.Int("max", places))
	}
	return nil
}

func checkAmount(field string, a Amount) error {
	return checkDigits(field, a, MaxWholeDigits, MaxPlaces)
}

func checkQuantity(quantity Amount) error {
	if !quantity.IsPositive() {
		return fault.BadField("quantity", "value.not_positive")
	}
	return checkAmount("quantity", quantity)
}

func unknownProduct(sku string) error {
	return fault.UnknownProduct.OnField("sku", fault.Say("product.unknown", fault.Quote("code", sku)))
}

// checkLines bounds the lines of a request, and checks each.
func checkLines[L any](lines []L, check func(*L) error) error {
	return checkList("lines", lines, check)
}

func checkList[L any](field string, lines []L, check func(*L) error) error {
	if len(lines) == 0 || len(lines) > MaxLines {
		return fault.BadField(field, "value.line_count", fault.Int("max", MaxLines))
	}
	for i := range lines {
		if err := check(&lines[i]); err != nil {
			return inList(field, i, err)
		}
	}
	return nil
}

// InLine says which line a field error is about.
func InLine(i int, err error) error { return inList("lines", i, err) }

func inList(list string, i int, err error) error {
	failure := fault.As(err)
	if failure == nil || len(failure.Errors) == 0 {
		return err
	}
	first := failure.Errors[0]
	return failure.Code.OnField(list+"["+strconv.Itoa(i)+"]."+first.Field, first.Message)
}

func notAllowed(field string, given bool, key fault.Key, params ...fault.Param) error {
	if given {
		return fault.BadField(field, key, params...)
	}
	return nil
}

// onlyWhen refuses a field that is misplaced, since it needs the other to be that choice.
func onlyWhen[T ~string](field string, misplaced bool, other string, choice T) error {
	if misplaced {
		return fault.BadField(field, "value.only_when", fault.Field("field", other), fault.Choice("choice", choice))
	}
	return nil
}

// CheckCountTime takes a clock that is a little ahead for now.
func CheckCountTime(at, now time.Time) (time.Time, error) {
	if at.After(now.Add(MaxClockSkew)) {
		return at, fault.BadField("counted_at", "count.in_the_future")
	}
	if at.After(now) {
		return now, nil
	}
	return at, nil
}

// ReasonRequest is the body of a request that needs nothing but its reason.
type ReasonRequest struct {
	Reason string `json:"reason"`
}

// Check is for before the request is decided.
func (r ReasonRequest) Check() error { return checkReason(r.Reason) }
