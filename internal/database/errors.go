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

// IsTimeout reports whether the database's statement_timeout or
// transaction_timeout, or an operator, cut the work short.
func IsTimeout(err error) bool {
	code := ErrorCode(err)
	return code == pgerrcode.QueryCanceled || code == transactionTimeout
}

// transactionTimeout, of PostgreSQL 17, also ends the session.
const transactionTimeout = "25P04"

// IsOutage reports whether err says that the database is out of reach or out
// of service, so that the same request may succeed later.
func IsOutage(err error) bool {
	switch code := ErrorCode(err); code {
	case "":
	case pgerrcode.QueryCanceled:
		return false
	case pgerrcode.ReadOnlySQLTransaction, pgerrcode.IdleInTransactionSessionTimeout, transactionTimeout:
		return true
	default:
		return pgerrcode.IsConnectionException(code) || pgerrcode.IsOperatorIntervention(code) ||
			pgerrcode.IsInsufficientResources(code)
	}
	_, network := errors.AsType[net.Error](err)
	_, connect := errors.AsType[*pgconn.ConnectError](err)
	return network || connect || errors.Is(err, ErrUnconfirmed) || errors.Is(err, errHungUp) ||
		errors.Is(err, pgconn.ErrConnClosed) || errors.Is(err, context.DeadlineExceeded) ||
		errors.Is(err, context.Canceled)
}

var errHungUp = errors.New("the database closed the connection")

// serverReader tells the end of a connection from the end of anything else, such as a document or an upload.
type serverReader struct{ io.Reader }

func (r serverReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errHungUp
	}
	return n, err
}
