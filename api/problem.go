package api

import (
	"fmt"
	"net/http"
	"runtime/debug"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/door"
	"github.com/fefo/fefo/internal/fault"
)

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
	Field   string        `json:"field,omitzero"`
	Row     int           `json:"row"`
	Column  string        `json:"column"`
	Message fault.Message `json:"message"`
}

var withRowAndColumn = json.WithMarshalers(json.MarshalToFunc(func(to *jsontext.Encoder, e fault.FieldError) error {
	return json.MarshalEncode(to, fileError{e.Field, e.Row, e.Column, e.Message})
}))

// fail sends err as a problem document, and returns its status.
func (a *API) fail(w http.ResponseWriter, r *http.Request, err error) int {
	status, body := a.problemFor(r, err)
	return sendProblem(w, status, body)
}

// failCall is fail within the caller's share, since a refusal can be as large as an order.
func (a *API) failCall(c *call, err error) int {
	status, body := a.problemFor(c.r, err)
	noRoom := c.budgets.HoldReply(c.ctx, &c.held, c.r, len(body))
	if noRoom != nil {
		return a.fail(c.w, c.r, noRoom)
	}
	return sendProblem(c.w, status, body)
}

func (a *API) problemFor(r *http.Request, err error) (status int, body []byte) {
	shown := allocation.RefusalOf(err)
	if shown == nil {
		shown = &allocation.Refusal{Fault: a.errors.Shown(r, err)}
	}
	status = door.Statuses[shown.Fault.Code]
	return status, problemBody(shown, status)
}

func sendProblem(w http.ResponseWriter, status int, body []byte) int {
	switch status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", "1")
		w.Header().Del(headerReplayed) // of a reply that was dropped
	}
	send(w, status, typeProblem, body)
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
