package database

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// DurableSQL is expressions that make their transaction's COMMIT wait for the disk, and say if it
// gave up on its standby, whatever the database's defaults.
const DurableSQL = `CASE current_setting('client_min_messages') WHEN 'error' THEN set_config('client_min_messages', ` +
	`'warning', true) END,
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

const (
	// Locking a row is the least that a commit waits for its standby over.
	leastWriteSQL   = `SELECT ` + DurableSQL + ` FROM access_state FOR KEY SHARE`
	needsStandbySQL = `current_setting('synchronous_standby_names') <> ''
		AND current_setting('synchronous_commit') <> 'local'`
)

// Change runs work in a transaction, and succeeds only if that is as safe as an answered sale.
// It waits for the standby even if work writes nothing, since work may have found an unconfirmed change.
func Change(ctx context.Context, pool *pgxpool.Pool, work func(pgx.Tx) error) error {
	return pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		options := pgx.TxOptions{BeginQuery: `BEGIN ISOLATION LEVEL READ COMMITTED;
			SET LOCAL idle_in_transaction_session_timeout = '10s'; ` + leastWriteSQL}
		err := pgx.BeginTxFunc(ctx, conn, options, work)
		return cmp.Or(CheckConfirmed(conn.Conn().PgConn()), err)
	})
}

// Confirm succeeds once the synchronous standby, if there must be one, has all that could be read before the call.
// A commit whose wait was cut short is visible without that.
func Confirm(ctx context.Context, pool *pgxpool.Pool) error {
	var needsStandby bool
	if err := pool.QueryRow(ctx, `SELECT `+needsStandbySQL).Scan(&needsStandby); err != nil || !needsStandby {
		return err
	}
	return Change(ctx, pool, func(pgx.Tx) error { return nil })
}
