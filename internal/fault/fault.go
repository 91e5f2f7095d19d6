// Package fault is the one error type that callers are shown: a stable code
// for programs, and for people a key with parameters, which each reader words
// in its own way. Any other error is a fault of the server, to be logged and not shown.
package fault

import "errors"

// Code is what a program branches on.
type Code string

// The request was not understood or not allowed. Nothing is stored under its key.
const (
	MalformedRequest       Code = "malformed_request"
	IdempotencyKeyRequired Code = "idempotency_key_required"
	Unauthenticated        Code = "unauthenticated"
	Forbidden              Code = "forbidden"
	NotFound               Code = "not_found"
	MethodNotAllowed       Code = "method_not_allowed"
	TooLarge               Code = "too_large"
	InvalidRequest         Code = "invalid_request"
	InvalidFile            Code = "invalid_file"
	UnknownProduct         Code = "unknown_product"
	UnknownWarehouse       Code = "unknown_warehouse"
	IdempotencyKeyReused   Code = "idempotency_key_reused"
)

// The state of the stock refused the request. The refusal is stored under its key.
const (
	InsufficientStock Code = "insufficient_stock"
	VersionConflict   Code = "version_conflict"
	BatchRecalled     Code = "batch_recalled"
	InvalidState      Code = "invalid_state"
	ExceedsSold       Code = "exceeds_sold"
	WrongLot          Code = "wrong_lot"
	SerialSold        Code = "serial_sold"
)

// The caller should send the same request again, under the same key.
const (
	RateLimited    Code = "rate_limited"
	Overloaded     Code = "overloaded"
	Unavailable    Code = "unavailable"
	OutcomeUnknown Code = "outcome_unknown"
)

// Internal stands for any error that may not be shown.
const Internal Code = "internal"

// IsRefusal reports whether the code is a decision about stock, which a retry gets again.
func (c Code) IsRefusal() bool {
	switch c {
	case InsufficientStock, VersionConflict, BatchRecalled, InvalidState, ExceedsSold, WrongLot, SerialSold:
		return true
	}
	return false
}

// Error is a failure that the caller can act on.
type Error struct {
	Code         Code         `json:"code"`
	Message      Message      `json:"detail"`
	Errors       []FieldError `json:"errors,omitempty"`
	ResumeCursor string       `json:"resume_cursor,omitzero" doc:"For a cursor of events that are lost: the last one before them."`
	// Stored is the JSON of a refusal that is replayed. It may lack fields that its types have gained since.
	Stored []byte `json:"-"`
}

// FieldError points at one bad value: a field of a request, or a cell of a file.
type FieldError struct {
	Field   string  `json:"field,omitzero" doc:"Such as lines[2].quantity."`
	Row     int     `json:"row,omitzero" doc:"The file's own row number."`
	Column  string  `json:"column,omitzero"`
	Message Message `json:"message"`
	// Letter is set for a column that has no header, whose Column is then in English.
	Letter string `json:"-"`
}

func (e *Error) Error() string { return e.Message.English() }

// Because returns an error with this code.
func (c Code) Because(key Key, params ...Param) *Error { return c.With(Say(key, params...)) }

// With is Because for a message that is made already.
func (c Code) With(message Message) *Error { return &Error{Code: c, Message: message} }

// OnField is an error about one field of the request. The message follows the field's name.
func (c Code) OnField(field string, message Message) *Error {
	failure := c.Because("field.problem", Field("field", field), Nested("problem", message))
	failure.Errors = []FieldError{{Field: field, Message: message}}
	return failure
}

// BadField is OnField with the code InvalidRequest.
func BadField(field string, key Key, params ...Param) *Error {
	return InvalidRequest.OnField(field, Say(key, params...))
}

// As returns the Error in err's chain, or nil.
func As(err error) *Error {
	found, _ := errors.AsType[*Error](err)
	return found
}

// CodeOf is empty when err holds no Error.
func CodeOf(err error) Code {
	if found := As(err); found != nil {
		return found.Code
	}
	return ""
}
