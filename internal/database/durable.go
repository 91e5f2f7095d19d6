package database

import (
	"errors"

	"github.com/jackc/pgx/v5/pgconn"
)

// DurableSQL is an expression that makes its transaction's COMMIT wait for the disk, whatever the database's default.
const DurableSQL = `CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END`

// ErrUnreplicated is an outage: the commit took effect on the primary, and a failover could still undo it.
var ErrUnreplicated = errors.New("the wait for the synchronous standby was cancelled")

const unreplicatedKey = "unreplicated"

// noteUnreplicated goes by the warning's source, because its text may be translated.
func noteUnreplicated(conn *pgconn.PgConn, notice *pgconn.Notice) {
	if notice.Routine == "SyncRepWaitForLSN" {
		conn.CustomData()[unreplicatedKey] = true
	}
}

// CheckReplicated follows a COMMIT that succeeded. When someone cancels its wait
// for the standby, PostgreSQL reports success all the same, with only a warning.
func CheckReplicated(conn *pgconn.PgConn) error {
	if _, warned := conn.CustomData()[unreplicatedKey]; !warned {
		return nil
	}
	delete(conn.CustomData(), unreplicatedKey)
	return ErrUnreplicated
}
