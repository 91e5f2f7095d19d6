package inventory

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/stockfile"
	"github.com/fefo/fefo/inventory/internal/txn"
)

type amount = allocation.Amount

func checkCode(field, code string, maxCharacters int) error {
	if strings.ContainsAny(code, "\t\r\n") {
		return fault.Invalid(field, "must not contain tabs or line breaks")
	}
	return fault.RequireText(field, code, maxCharacters)
}

func checkLot(lot string) error { return fault.CheckText("lot", lot, MaxLot) }

// checkSurvivesExport refuses a new code that an import would take for one that a spreadsheet has spoiled.
// It runs inside a decision, so that a key that is stored already is answered first.
func checkSurvivesExport(field, code string) error {
	if stockfile.IsShortenedNumber(code) {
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

func checkKey(field, key string) error { return checkCode(field, key, MaxKey) }

func checkReason(reason string) error { return fault.RequireText("reason", reason, MaxReason) }

// checkDigits is for quantities and costs that may be 0.
func checkDigits(field string, a amount, wholeDigits, places int) error {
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

func checkAmount(field string, a amount) error {
	return checkDigits(field, a, allocation.MaxWholeDigits, allocation.MaxPlaces)
}

func checkQuantity(quantity amount) error {
	if !quantity.IsPositive() {
		return fault.Invalid("quantity", "must be more than 0")
	}
	return checkAmount("quantity", quantity)
}

// checkSoldAs holds a quantity to the product of a locked shelf.
func checkSoldAs(shelf *txn.Shelf, quantity amount) error {
	switch {
	case !shelf.InCatalogue:
		return unknownProduct(shelf.SKU)
	case quantity.HasPlaces(shelf.QuantityDecimals):
		return nil
	case shelf.QuantityDecimals == 0:
		return fault.Invalid("quantity", "must be a whole number, since %s has quantity_decimals 0", shelf.SKU)
	}
	return fault.Invalid("quantity", "must have at most %d digits after the point, the quantity_decimals of %s", shelf.QuantityDecimals, shelf.SKU)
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
			return inLine(i, err)
		}
	}
	return nil
}

// inLine says which line a field error is about.
func inLine(i int, err error) error { return inList("lines", i, err) }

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
