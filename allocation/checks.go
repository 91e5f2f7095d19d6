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
		return fault.Invalid(field, "must not contain tabs or line breaks")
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
		return fault.Invalid(field, "is %q, which is what a spreadsheet makes of a long number; copy it from the pack instead", code)
	}
	return checkOneLine(field, code)
}

func checkOneLine(field, text string) error {
	if strings.ContainsFunc(strings.TrimSpace(text), unicode.IsControl) {
		return fault.Invalid(field, "must not contain tabs or line breaks")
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
		return fault.Invalid(field, "must not be negative")
	case !a.HasWholeDigits(wholeDigits):
		return fault.Invalid(field, "must have at most %d digits before the point", wholeDigits)
	case !a.HasPlaces(places):
		return fault.Invalid(field, "must have at most %d digits after the point", places)
	}
	return nil
}

func checkAmount(field string, a Amount) error {
	return checkDigits(field, a, MaxWholeDigits, MaxPlaces)
}

func checkQuantity(quantity Amount) error {
	if !quantity.IsPositive() {
		return fault.Invalid("quantity", "must be more than 0")
	}
	return checkAmount("quantity", quantity)
}

func unknownProduct(sku string) error {
	return fault.AtField(fault.UnknownProduct, "sku", "names %q, which is not a product; create it first", sku)
}

// checkLines bounds the lines of a request, and checks each.
func checkLines[L any](lines []L, check func(*L) error) error {
	if len(lines) == 0 || len(lines) > MaxLines {
		return fault.Invalid("lines", "must have from 1 to %d lines", MaxLines)
	}
	for i := range lines {
		if err := check(&lines[i]); err != nil {
			return InLine(i, err)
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
	return fault.AtField(failure.Code, list+"["+strconv.Itoa(i)+"]."+first.Field, "%s", first.Message)
}

func notAllowed(field string, given bool, why string) error {
	if given {
		return fault.Invalid(field, "is not allowed %s", why)
	}
	return nil
}

// CheckCountTime takes a clock that is a little ahead for now.
func CheckCountTime(at, now time.Time) (time.Time, error) {
	if at.After(now.Add(MaxClockSkew)) {
		return at, fault.Invalid("counted_at", "is in the future; check the time zone")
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
