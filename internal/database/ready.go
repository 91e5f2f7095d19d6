package database

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgerrcode"
)

// RunSQL is an expression that changes whenever PostgreSQL is restarted, or the data comes to lie in other files.
// Every change to stock reads it.
const RunSQL = `extract(epoch FROM pg_postmaster_start_time())::text || ' ' || pg_relation_filepath('id_blocks')
	|| ' ' || pg_relation_filepath('catalogue')`

const (
	writableSQL = `SELECT current_setting('transaction_read_only')::boolean, ` + needsStandbySQL + `, ` + RunSQL
	// It spills to a temporary file, which takes room on the disk without a lock or a dead row.
	roomSQL = `SET LOCAL work_mem = '64kB'; SELECT count(*) FROM generate_series(1, 5000)`
)

// CheckWritable says why a write could not commit now, if it could not.
func (p *Primary) CheckWritable(ctx context.Context) error {
	var readOnly, needsStandby bool
	if err := p.QueryRow(ctx, writableSQL).Scan(&readOnly, &needsStandby, nil); err != nil {
		return err
	}
	if readOnly {
		return errors.New("the database is read-only")
	}
	if _, err := p.Exec(ctx, roomSQL); IsOutage(err) && ErrorCode(err) != pgerrcode.ConfigurationLimitExceeded {
		return err
	}
	if needsStandby {
		return p.tryCommit(ctx)
	}
	return nil
}

// tryCommit leaves a commit that waits for its standby to go on waiting,
// since giving up would leave a session behind each time.
func (p *Primary) tryCommit(ctx context.Context) error {
	committed := p.trialCommit.DoChan("", func() (any, error) { return nil, Confirm(p.life, p.Pool) })
	select {
	case result := <-committed:
		return result.Err
	case <-ctx.Done():
		return fmt.Errorf("%w: it still waits for a synchronous standby", ErrUnconfirmed)
	}
}
