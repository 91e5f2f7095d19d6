package fault

import "fmt"

// New makes an error that has no key, so that every reader gets its English. New code uses Code.Because.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Detail: fmt.Sprintf(format, args...)}
}

// AtField is New for an error about one field. New code uses Code.OnField.
func AtField(code Code, field, format string, args ...any) *Error {
	return code.OnField(field, Verbatim(fmt.Sprintf(format, args...)))
}

// Invalid is AtField with the code InvalidRequest. New code uses BadField.
func Invalid(field, format string, args ...any) *Error {
	return AtField(InvalidRequest, field, format, args...)
}
