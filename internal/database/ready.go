package database

import (
	"context"
	"errors"

	"github.com/jackc/pgerrcode"
)

const (
	writableSQL = `SELECT current_setting('transaction_read_only')::boolean,
		current_setting('synchronous_standby_names') <> '' AND current_setting('synchronous_commit') <> 'local'`
	// It spills to a temporary file, which takes room on the disk without a lock or a dead row.
	roomSQL = `SET LOCAL work_mem = '64kB'; SELECT count(*) FROM generate_series(1, 5000)`
	// Locking a row is the least that a commit waits for its standby over.
	commitSQL = `SELECT ` + DurableSQL + ` FROM access_state FOR KEY SHARE`
)

// CheckWritable says why a write could not commit now, if it could not.
func (p *Primary) CheckWritable(ctx context.Context) error {
	var readOnly, needsStandby bool
	if err := p.QueryRow(ctx, writableSQL).Scan(&readOnly, &needsStandby); err != nil {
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

// tryCommit leaves a commit that waits for its standby to go on waiting, since giving up would leave a session behind each time.
func (p *Primary) tryCommit(ctx context.Context) error {
	committed := p.trialCommit.DoChan("", func() (any, error) { return p.Exec(p.life, commitSQL) })
	select {
	case result := <-committed:
		return result.Err
	case <-ctx.Done():
		return errors.New("commits wait for a synchronous standby, which does not confirm them")
	}
}
