package database

import (
	"context"
	"errors"
	"io"
	"net"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"
)

// ErrorCode returns the SQLSTATE in err's chain, or "".
func ErrorCode(err error) string {
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return failure.Code
	}
	return ""
}

// IsOutage reports whether err says that the database is out of reach or out
// of service, so that the same request may succeed later.
func IsOutage(err error) bool {
	if code := ErrorCode(err); code != "" {
		return pgerrcode.IsConnectionException(code) || pgerrcode.IsOperatorIntervention(code) || pgerrcode.IsInsufficientResources(code) ||
			code == pgerrcode.ReadOnlySQLTransaction || code == pgerrcode.IdleInTransactionSessionTimeout
	}
	_, network := errors.AsType[net.Error](err)
	_, connect := errors.AsType[*pgconn.ConnectError](err)
	return network || connect || errors.Is(err, ErrUnconfirmed) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, pgconn.ErrConnClosed) || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled)
}
