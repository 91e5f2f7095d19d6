package database

import (
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5/pgconn"
)

// DurableSQL is expressions that make their transaction's COMMIT wait for the disk, and say if it
// gave up on its standby, whatever the database's defaults.
const DurableSQL = `CASE current_setting('client_min_messages') WHEN 'error' THEN set_config('client_min_messages', 'warning', true) END,
	CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END`

// ErrUnconfirmed is an outage: the commit may have taken effect, but not everywhere that it must.
var ErrUnconfirmed = errors.New("the commit was not confirmed")

const unconfirmedKey = "unconfirmed"

// noteUnconfirmed goes by the warning's source, because its text may be translated.
func noteUnconfirmed(conn *pgconn.PgConn, notice *pgconn.Notice) {
	switch notice.Routine {
	case "SyncRepWaitForLSN":
		conn.CustomData()[unconfirmedKey] = "the wait for the synchronous standby was cancelled"
	case "FinishRemoteTransactionCommit":
		conn.CustomData()[unconfirmedKey] = "a Citus worker failed or did not answer"
	}
}

// CheckConfirmed follows a COMMIT, whatever its answer. Only a warning tells that
// someone cancelled its wait for the standby, or that Citus lost a worker during it.
func CheckConfirmed(conn *pgconn.PgConn) error {
	cause, warned := conn.CustomData()[unconfirmedKey]
	if !warned {
		return nil
	}
	delete(conn.CustomData(), unconfirmedKey)
	return fmt.Errorf("%w: %s", ErrUnconfirmed, cause)
}
