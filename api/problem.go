package api

import (
	"cmp"
	"fmt"
	"net/http"
	"runtime/debug"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/internal/fault"
)

// The codes that only HTTP has.
const (
	codeMethodNotAllowed fault.Code = "method_not_allowed"
	codeInternal         fault.Code = "internal"
)

// statuses is the only place where an error meets an HTTP status.
var statuses = map[fault.Code]int{
	fault.MalformedRequest:       http.StatusBadRequest,
	fault.IdempotencyKeyRequired: http.StatusBadRequest,
	fault.Unauthenticated:        http.StatusUnauthorized,
	fault.Forbidden:              http.StatusForbidden,
	fault.NotFound:               http.StatusNotFound,
	codeMethodNotAllowed:         http.StatusMethodNotAllowed,
	fault.InsufficientStock:      http.StatusConflict,
	fault.VersionConflict:        http.StatusConflict,
	fault.BatchRecalled:          http.StatusConflict,
	fault.InvalidState:           http.StatusConflict,
	fault.ExceedsSold:            http.StatusConflict,
	fault.WrongLot:               http.StatusConflict,
	fault.TooLarge:               http.StatusRequestEntityTooLarge,
	fault.InvalidRequest:         http.StatusUnprocessableEntity,
	fault.InvalidFile:            http.StatusUnprocessableEntity,
	fault.UnknownProduct:         http.StatusUnprocessableEntity,
	fault.UnknownWarehouse:       http.StatusUnprocessableEntity,
	fault.IdempotencyKeyReused:   http.StatusUnprocessableEntity,
	fault.RateLimited:            http.StatusTooManyRequests,
	codeInternal:                 http.StatusInternalServerError,
	fault.Overloaded:             http.StatusServiceUnavailable,
	fault.Unavailable:            http.StatusServiceUnavailable,
	fault.OutcomeUnknown:         http.StatusServiceUnavailable,
}

// StatusOf returns the HTTP status of an error code.
func StatusOf(code fault.Code) int { return cmp.Or(statuses[code], http.StatusInternalServerError) }

// Problem is an RFC 9457 problem document.
type Problem struct {
	problemHead
	fault.Error
	allocation.Evidence
}

type problemHead struct {
	Type   string `json:"type" doc:"Where the code is explained."`
	Title  string `json:"title"`
	Status int    `json:"status"`
}

type storedProblem struct {
	problemHead
	Refusal jsontext.Value `json:",embed"`
}

// fileError is a fault.FieldError that has its row and column even when it is about the whole file.
type fileError struct {
	Field   string `json:"field,omitzero"`
	Row     int    `json:"row"`
	Column  string `json:"column"`
	Message string `json:"message"`
}

var withRowAndColumn = json.WithMarshalers(json.MarshalToFunc(func(to *jsontext.Encoder, e fault.FieldError) error {
	return json.MarshalEncode(to, fileError{e.Field, e.Row, e.Column, e.Message})
}))

// fail sends err as a problem document, and returns its status.
func (a *API) fail(w http.ResponseWriter, r *http.Request, err error) int {
	shown := allocation.RefusalOf(err)
	switch {
	case shown != nil:
	case database.Trouble(err) != "":
		if r.Context().Err() == nil {
			a.outageLog.Do(func() { a.Log.Warn(database.Trouble(err), "route", r.Pattern, "error", err) })
		}
		shown = &allocation.Refusal{Fault: fault.New(fault.Unavailable, "%s: send the same request again", database.Trouble(err))}
	default:
		a.Log.Error("a request failed", "method", r.Method, "route", r.Pattern, "error", err)
		shown = &allocation.Refusal{Fault: fault.New(codeInternal, "the server failed; its log has the cause")}
	}
	status := StatusOf(shown.Fault.Code)
	switch status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", "1")
	}
	send(w, status, typeProblem, problemBody(shown, status))
	return status
}

func problemBody(refusal *allocation.Refusal, status int) []byte {
	shown := refusal.Fault
	head := problemHead{Type: "/docs#" + string(shown.Code), Title: http.StatusText(status), Status: status}
	var options []json.Options
	if shown.Code == fault.InvalidFile {
		options = append(options, withRowAndColumn)
	}
	if shown.Stored != nil {
		body, _ := encode(&storedProblem{head, shown.Stored})
		return body
	}
	body, _ := encode(&Problem{head, *shown, refusal.Evidence}, options...) // every field encodes
	return body
}

func (a *API) failAfterPanic(w http.ResponseWriter, r *http.Request, failure any) int {
	if failure == http.ErrAbortHandler { //nolint:errorlint // net/http compares it so
		panic(failure)
	}
	return a.fail(w, r, fmt.Errorf("panic: %v\n%s", failure, debug.Stack()))
}
