// Package door has what the API and the console do alike: showing an error, and taking or sending a file.
package door

import (
	"errors"
	"log/slog"
	"net/http"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/time/rate"

	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/internal/fault"
)

// Statuses is the only place where an error meets an HTTP status. It has every code.
var Statuses = map[fault.Code]int{
	fault.MalformedRequest:       http.StatusBadRequest,
	fault.IdempotencyKeyRequired: http.StatusBadRequest,
	fault.Unauthenticated:        http.StatusUnauthorized,
	fault.Forbidden:              http.StatusForbidden,
	fault.NotFound:               http.StatusNotFound,
	fault.MethodNotAllowed:       http.StatusMethodNotAllowed,
	fault.InsufficientStock:      http.StatusConflict,
	fault.VersionConflict:        http.StatusConflict,
	fault.BatchRecalled:          http.StatusConflict,
	fault.InvalidState:           http.StatusConflict,
	fault.SerialSold:             http.StatusConflict,
	fault.ExceedsSold:            http.StatusConflict,
	fault.WrongLot:               http.StatusConflict,
	fault.TooLarge:               http.StatusRequestEntityTooLarge,
	fault.InvalidRequest:         http.StatusUnprocessableEntity,
	fault.InvalidFile:            http.StatusUnprocessableEntity,
	fault.UnknownProduct:         http.StatusUnprocessableEntity,
	fault.UnknownWarehouse:       http.StatusUnprocessableEntity,
	fault.IdempotencyKeyReused:   http.StatusUnprocessableEntity,
	fault.RateLimited:            http.StatusTooManyRequests,
	fault.Internal:               http.StatusInternalServerError,
	fault.Overloaded:             http.StatusServiceUnavailable,
	fault.Unavailable:            http.StatusServiceUnavailable,
	fault.OutcomeUnknown:         http.StatusServiceUnavailable,
}

// outageLogInterval spares the log: an outage fails every request, and one line says as much as thousands.
const outageLogInterval = 5 * time.Second

// Errors decides what callers are told of an error, and logs what they are not.
type Errors struct {
	log     *slog.Logger
	outages rate.Sometimes
}

// NewErrors returns the Errors of one door.
func NewErrors(log *slog.Logger) *Errors {
	return &Errors{log: log, outages: rate.Sometimes{Interval: outageLogInterval}}
}

// Shown returns the fault in err's chain, or else one that stands for err.
func (e *Errors) Shown(r *http.Request, err error) *fault.Error {
	failure := fault.As(err)
	if failure != nil {
		return failure
	}
	trouble := TroubleOf(err)
	if trouble.IsZero() {
		e.log.Error("a request failed", "method", r.Method, "route", r.Pattern, "error", err)
		return fault.Internal.Because("server.failed")
	}
	if r.Context().Err() == nil { // or else the caller has gone, which is no outage
		e.outages.Do(func() { e.log.Warn(trouble.English(), "route", r.Pattern, "error", err) })
	}
	return fault.Unavailable.Because("database.trouble", fault.Nested("trouble", trouble))
}

// TroubleOf says what is wrong with the database, where trying again later may help. Otherwise it is zero.
func TroubleOf(err error) fault.Message {
	switch code := database.ErrorCode(err); {
	case database.IsTimeout(err):
		return fault.Say("database.timeout")
	case code == pgerrcode.DiskFull:
		return fault.Say("database.disk_full")
	case code == pgerrcode.ReadOnlySQLTransaction:
		return fault.Say("database.read_only")
	case code == pgerrcode.InsufficientPrivilege:
		denial, _ := errors.AsType[*pgconn.PgError](err)
		return fault.Say("database.denied", fault.Text("denial", denial.Message))
	case errors.Is(err, database.ErrUnconfirmed):
		return fault.Say("database.unconfirmed")
	case database.IsOutage(err):
		return fault.Say("database.out_of_reach")
	}
	return fault.Message{}
}
