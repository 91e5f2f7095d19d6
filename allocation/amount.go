package allocation

import (
	"database/sql/driver"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/fefo/fefo/internal/fault"
)

// Limits on amounts. More digits are refused, never rounded.
const (
	MaxWholeDigits = 12 // of a quantity or unit cost
	MaxPlaces      = 6  // of a quantity or unit cost
	MaxTotalPlaces = 12 // of a total cost

	maxAmountText = 64
)

var errNotANumber error = fault.Say("value.not_a_number")

// Amount is an exact quantity or sum of money. The zero value is 0.
type Amount struct{ value decimal.Decimal }

// Int returns n as an Amount.
func Int(n int64) Amount { return Amount{decimal.NewFromInt(n)} }

// ParseAmount reads a decimal number exactly.
func ParseAmount(text string) (Amount, error) {
	if len(text) > maxAmountText {
		return Amount{}, fault.Say("value.too_long", fault.Int("max", maxAmountText))
	}
	value, err := decimal.NewFromString(text)
	// A huge exponent is short to write and ruinous to compute with.
	if err != nil || value.Exponent() > maxAmountText || value.Exponent() < -maxAmountText {
		return Amount{}, errNotANumber
	}
	return Amount{value}, nil
}

// MustAmount is ParseAmount for constants. It panics on bad text.
func MustAmount(text string) Amount {
	a, err := ParseAmount(text)
	if err != nil {
		panic(fmt.Sprintf("amount %q %v", text, err))
	}
	return a
}

// Add returns a + b.
func (a Amount) Add(b Amount) Amount {
	switch {
	case b.IsZero():
		return a
	case a.IsZero():
		return b
	}
	return Amount{a.value.Add(b.value)}
}

// Sub returns a − b.
func (a Amount) Sub(b Amount) Amount {
	if b.IsZero() {
		return a
	}
	return Amount{a.value.Sub(b.value)}
}

// Neg returns −a.
func (a Amount) Neg() Amount { return Amount{}.Sub(a) }

// Mul returns a × b.
func (a Amount) Mul(b Amount) Amount { return Amount{a.value.Mul(b.value)} }

// DivDown returns a ÷ b, cut off after the given number of places.
func (a Amount) DivDown(b Amount, places int32) Amount {
	quotient, _ := a.value.QuoRem(b.value, places)
	return Amount{quotient}
}

// Share returns the cost of part out of whole units that cost a in all. It
// rounds down, and the last part takes the rest.
func (a Amount) Share(part, whole Amount) Amount {
	if part.Equal(whole) {
		return a
	}
	return a.Mul(part).DivDown(whole, MaxTotalPlaces)
}

// Min returns the smaller of a and b.
func (a Amount) Min(b Amount) Amount {
	if b.Less(a) {
		return b
	}
	return a
}

// Max returns the larger of a and b.
func (a Amount) Max(b Amount) Amount {
	if a.Less(b) {
		return b
	}
	return a
}

// Cmp returns −1, 0 or 1 as a is below, at or above b.
func (a Amount) Cmp(b Amount) int { return a.value.Cmp(b.value) }

// Less reports whether a < b.
func (a Amount) Less(b Amount) bool { return a.Cmp(b) < 0 }

// Equal reports whether a and b are the same number.
func (a Amount) Equal(b Amount) bool { return a.Cmp(b) == 0 }

// IsZero reports whether a = 0.
func (a Amount) IsZero() bool { return a.value.IsZero() }

// IsPositive reports whether a > 0.
func (a Amount) IsPositive() bool { return a.value.IsPositive() }

// IsNegative reports whether a < 0.
func (a Amount) IsNegative() bool { return a.value.IsNegative() }

// HasPlaces reports whether a needs at most that many digits after the point.
func (a Amount) HasPlaces(places int) bool {
	return int(a.value.Exponent()) >= -places || a.value.Shift(int32(places)).IsInteger()
}

// HasWholeDigits reports whether a needs at most that many digits before the point.
func (a Amount) HasWholeDigits(digits int) bool {
	return a.IsZero() || a.value.NumDigits()+int(a.value.Exponent()) <= digits
}

// Decimal returns the number for display work, such as rounding or plotting.
func (a Amount) Decimal() decimal.Decimal { return a.value }

// String has no exponent and no trailing zeros.
func (a Amount) String() string {
	if a.IsZero() {
		return "0"
	}
	return a.value.String()
}

// AppendText makes an amount a string in JSON.
func (a Amount) AppendText(text []byte) ([]byte, error) {
	// Most amounts fit a machine word, and formatting a big.Int is a large part of a sale's cost.
	const wordDigits = 18
	places := -int(a.value.Exponent())
	if a.IsZero() || places < 0 || a.value.NumDigits() > wordDigits {
		return append(text, a.String()...), nil
	}
	digits := a.value.CoefficientInt64()
	for ; places > 0 && digits%10 == 0; places-- {
		digits /= 10
	}
	if digits < 0 {
		text, digits = append(text, '-'), -digits
	}
	start := len(text)
	text = strconv.AppendInt(text, digits, 10)
	for len(text)-start <= places {
		text = slices.Insert(text, start, '0')
	}
	if places > 0 {
		text = slices.Insert(text, len(text)-places, '.')
	}
	return text, nil
}

// MarshalText is AppendText for encoders that lack it.
func (a Amount) MarshalText() ([]byte, error) { return a.AppendText(nil) }

// UnmarshalText reads a form or query value.
func (a *Amount) UnmarshalText(text []byte) (err error) {
	*a, err = ParseAmount(string(text))
	return err
}

// UnmarshalJSON reads a string or a number. It refuses null.
func (a *Amount) UnmarshalJSON(data []byte) (err error) {
	*a, err = ParseAmount(strings.Trim(string(data), `"`))
	return err
}

// Scan reads a numeric column.
func (a *Amount) Scan(source any) error { return a.value.Scan(source) }

// Value writes a numeric column.
func (a Amount) Value() (driver.Value, error) { return a.String(), nil }
