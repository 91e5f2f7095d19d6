package events

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/fefo/fefo/internal/chore"
	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/inventory/internal/era"
)

const (
	numberEvery = 250 * time.Millisecond
	// vacuumEvery keeps the outbox a few pages long, whatever autovacuum is busy with.
	vacuumEvery = 5 * time.Second
)

// numberSQL is one message and so one transaction: a server that hangs cannot
// keep the lock. The move takes its snapshot after the lock, and so sees the
// head that the last holder left.
//
// Citus has a snapshot for each shard instead, so the move could see a transfer's
// receipt and miss its dispatch. It therefore takes only ids that were given out
// before it began: whatever those waited for had committed by then.
const numberSQL = `
	SET LOCAL citus.propagate_set_commands = 'none'; -- with a setting, Citus would pass on this whole message
	SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
	SET LOCAL lock_timeout = '5s';
	SET LOCAL jit = off;
	SELECT ` + era.LockFeedSQL + `, ` + database.DurableSQL + `;
	WITH moved AS (DELETE FROM outbox WHERE event_ids[1] < %d AND (SELECT ` + era.IsCurrentSQL + ` FROM catalogue)
		RETURNING event_ids, event_warehouses)
	INSERT INTO feed (position, event_ids, event_warehouses)
	SELECT head + sum(cardinality(event_ids)) OVER (ORDER BY event_ids[1] ROWS UNBOUNDED PRECEDING),
		event_ids, event_warehouses
	FROM moved, (` + headSQL + `) numbered(head) WHERE cardinality(event_ids) > 0`

const unusedIDSQL = `SELECT last_value + seqincrement FROM id_blocks, pg_sequence
	WHERE seqrelid = 'id_blocks'::regclass`

const headSQL = `SELECT coalesce(max(position), 0) FROM feed`

// Head is the position of the last event that has been numbered.
func (f *Feed) Head(ctx context.Context) (head Position, err error) {
	err = f.pool.QueryRow(ctx, headSQL, replan).Scan(&head)
	return head, err
}

// CatchUp numbers the events that have committed.
func (f *Feed) CatchUp(ctx context.Context) (Extent, error) {
	if _, err := f.number(ctx); err != nil {
		return Extent{}, err
	}
	return f.Extent(ctx)
}

// number takes no lock and writes nothing when the outbox is empty.
func (f *Feed) number(ctx context.Context) (transactions int64, err error) {
	if err := era.Ensure(ctx, f.pool); err != nil {
		return 0, err
	}
	if err := f.pool.QueryRow(ctx, `SELECT count(*) FROM outbox`).Scan(&transactions); err != nil {
		return 0, err
	}
	f.metrics.EventBacklog(transactions)
	if transactions == 0 {
		return 0, nil
	}
	var unusedID int64
	if err := f.pool.QueryRow(ctx, unusedIDSQL).Scan(&unusedID); err != nil {
		return 0, err
	}
	_, err = f.pool.Exec(ctx, fmt.Sprintf(numberSQL, unusedID))
	return transactions, err
}

// Run numbers events in the background until ctx ends.
func (f *Feed) Run(ctx context.Context, logger *slog.Logger) {
	var vacuumed time.Time
	chore.Repeat(ctx, logger, "number events", numberEvery, func(ctx context.Context) error {
		transactions, err := f.number(ctx)
		if err != nil || transactions == 0 || time.Since(vacuumed) < vacuumEvery {
			return err
		}
		vacuumed = time.Now()
		_, err = f.pool.Exec(ctx, `VACUUM (SKIP_LOCKED) outbox`)
		return err
	})
}
