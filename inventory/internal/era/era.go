// Package era keeps a database that has lost its latest changes from giving out their ids again.
//
// A restore or a failover may leave no trace of what was lost. So whenever PostgreSQL has been restarted, or the
// data lies in other files, a new era begins, whose ids, feed cursors and catalogue versions start from the clock.
package era

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/database"
)

// IsCurrentSQL is an expression on the row of catalogue. While it is false, nothing may be given an id or a cursor.
const IsCurrentSQL = `(era_mark = ` + database.RunSQL + `)`

// LockFeedSQL is an expression that takes the lock under which events are numbered.
const LockFeedSQL = `pg_advisory_xact_lock('feed'::regclass::oid::integer, 0)`

// The clock gives 100 ids a microsecond, which no era comes near using. Where it is behind the
// ids that are given out already, a random leap has to do.
const firstIDSQL = `SELECT setval('id_blocks', CASE WHEN clock > last_value + 1e6 THEN clock
		ELSE last_value + 1000 * floor(1e6 + random() * 1e9)::bigint END)
	FROM id_blocks, LATERAL (SELECT 1000 * floor(extract(epoch FROM clock_timestamp() - '2026-01-01Z')
	* 1e5)::bigint) now(clock)`

// A restore under a running server sets the sequence back last of all.
const askSQL = `SELECT ` + IsCurrentSQL + ` AND era <= (SELECT last_value FROM id_blocks) FROM catalogue`

// Rewound is the type of the event that begins an era for webhooks.
const Rewound = "feed.rewound"

// A webhook's cursor is restored with the data, and a restored disk looks like a restart. So only its receiver can
// tell whether it took events that are lost, and it is told of every era. The era's first id is free for this.
const announceSQL = `
	INSERT INTO operations (id, warehouse_id, at, refused, actor, event_type, object_id, object_version, data)
	VALUES ($1, 0, now(), false, 'system', '` + Rewound + `', $2, 1, $3)`

const headSQL = `SELECT head, EXISTS (SELECT FROM webhooks), head + coalesce(
		(SELECT first_id - after_position FROM eras WHERE after_position < head ORDER
		BY after_position DESC LIMIT 1), 0)
	FROM (SELECT coalesce(max(position), 0) FROM feed) numbered(head)`

// Ensure begins a new era if one is due.
func Ensure(ctx context.Context, pool *pgxpool.Pool) error {
	var current bool
	if err := pool.QueryRow(ctx, askSQL).Scan(&current); err != nil || current {
		return err
	}
	return database.Change(ctx, pool, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `SET LOCAL lock_timeout = '5s'; SET LOCAL idle_in_transaction_session_timeout = '5s';
			SELECT `+LockFeedSQL)
		if err != nil {
			return err
		}
		if err := tx.QueryRow(ctx, askSQL).Scan(&current); err != nil || current {
			return err // another server has just done it
		}
		return begin(ctx, tx)
	})
}

func begin(ctx context.Context, tx pgx.Tx) error {
	var first, head, headSequence int64
	var hasWebhooks bool
	if err := tx.QueryRow(ctx, firstIDSQL).Scan(&first); err != nil {
		return err
	}
	if err := tx.QueryRow(ctx, headSQL).Scan(&head, &hasWebhooks, &headSequence); err != nil {
		return err
	}
	batch := &pgx.Batch{}
	batch.Queue(`UPDATE catalogue SET era = $1, version = $1, era_mark = `+database.RunSQL, first)
	batch.Queue(`INSERT INTO eras VALUES ($1, $2)
		ON CONFLICT (after_position) DO UPDATE SET first_id = excluded.first_id`, head, first)
	batch.Queue(`SELECT setval(pg_get_serial_sequence('webhooks', 'id'), $1)`, first)
	if hasWebhooks {
		// A delivery that outlived a failover must not move its webhook on by events that are lost.
		batch.Queue(`UPDATE webhooks SET position = least(position, $1), lease = $2, leased_until = '-infinity'`,
			head, first)
		batch.Queue(announceSQL, first, allocation.ID{Number: first}.String(),
			fmt.Sprintf(`{"resume_after":"%d"}`, headSequence))
		batch.Queue(`INSERT INTO feed VALUES ($1, ARRAY[$2::bigint], '{0}')`, head+1, first)
	}
	return tx.SendBatch(ctx, batch).Close()
}

// FirstSQL selects the id before which rows are of the first format.
const FirstSQL = `SELECT coalesce(min(first_id), 0) FROM eras`
