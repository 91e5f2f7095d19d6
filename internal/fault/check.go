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
		return BadField(field, "value.too_long", Int("max", maxCharacters))
	case !utf8.ValidString(text):
		return BadField(field, "value.not_utf8")
	case strings.ContainsFunc(text, func(r rune) bool {
		return unicode.IsControl(r) && r != '\n' && r != '\r' && r != '\t'
	}):
		return BadField(field, "value.control_characters")
	}
	return nil
}

// RequireText is CheckText for a field that must not be blank.
func RequireText(field, text string, maxCharacters int) error {
	if strings.TrimSpace(text) == "" {
		return BadField(field, "value.required")
	}
	return CheckText(field, text, maxCharacters)
}

// CheckRange refuses a whole number outside low to high.
func CheckRange(field string, n, low, high int) error {
	if n < low || n > high {
		return BadField(field, "value.out_of_range", Int("min", low), Int("max", high))
	}
	return nil
}
