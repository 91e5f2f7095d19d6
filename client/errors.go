package client

import (
	"errors"
	"fmt"

	"github.com/fefo/fefo/allocation"
)

// ErrNoAnswer means that the action may or may not have happened. Repeat the
// same call later or, if the goods left the shop, pass its Action to SellOffline.
var ErrNoAnswer = errors.New("fefo: no answer, so the outcome is unknown")

// Code says why the server said no. Test for one with errors.Is.
type Code string

func (c Code) Error() string { return string(c) }

// The stock refused the action. It stays refused, also after a delivery.
const (
	InsufficientStock Code = "insufficient_stock"
	InvalidState      Code = "invalid_state"    // such as a hold that has lapsed
	VersionConflict   Code = "version_conflict" // the hold is not as it was when it was checked
	SerialSold        Code = "serial_sold"      // that very pack has been sold here already
	ExceedsSold       Code = "exceeds_sold"
)

// The request was wrong. Nothing is stored, so the action can be corrected and sent again.
const (
	Unauthenticated  Code = "unauthenticated"
	Forbidden        Code = "forbidden"
	NotFound         Code = "not_found"
	InvalidRequest   Code = "invalid_request"
	UnknownProduct   Code = "unknown_product"
	UnknownWarehouse Code = "unknown_warehouse"
)

// KeyReused means that the Action was used before, for something else.
const KeyReused Code = "idempotency_key_reused"

// Error is the server's no.
type Error struct {
	Code      Code                  `json:"code"`
	Detail    string                `json:"detail"` // fit to show a cashier
	Fields    []FieldError          `json:"errors"`
	Shortages []allocation.Shortage `json:"shortages"`
}

// FieldError points at one bad value, such as lines[2].quantity.
type FieldError struct {
	Field   string `json:"field"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return fmt.Sprintf("fefo: %s (%s)", e.Detail, e.Code) }

// Unwrap returns the code.
func (e *Error) Unwrap() error { return e.Code }
