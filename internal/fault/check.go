package fault

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// CheckText refuses text that is too long, or that PostgreSQL could not store
// or a person could not see. Line breaks and tabs are allowed.
func CheckText(field, text string, maxCharacters int) error {
	switch {
	case len(text) > maxCharacters && utf8.RuneCountInString(text) > maxCharacters:
		return Invalid(field, "must have at most %d characters", maxCharacters)
	case !utf8.ValidString(text):
		return Invalid(field, "must be UTF-8 text")
	case strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\r' && r != '\t' }):
		return Invalid(field, "must not contain control characters")
	}
	return nil
}

// RequireText is CheckText for a field that must not be blank.
func RequireText(field, text string, maxCharacters int) error {
	if strings.TrimSpace(text) == "" {
		return Invalid(field, "is required")
	}
	return CheckText(field, text, maxCharacters)
}

// CheckRange refuses a whole number outside low to high.
func CheckRange(field string, n, low, high int) error {
	if n < low || n > high {
		return Invalid(field, "must be from %d to %d", low, high)
	}
	return nil
}
