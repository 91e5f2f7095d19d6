package txn

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/fefo/fefo/internal/database"
)

// ErrOutcomeUnknown wraps a failure after COMMIT was sent. Only the keys can tell whether it took effect.
var ErrOutcomeUnknown = errors.New("the answer to COMMIT was lost")

// Commit writes every change and commits, in one round trip.
func (t *Txn) Commit() (database.Token, error) {
	var err error
	for _, op := range t.operations {
		if op.id, err = t.newSerial(); err != nil {
			return "", err
		}
	}
	if err := t.queueStock(); err != nil {
		return "", err
	}
	t.queueOrders()
	t.trip.QueuedQueries = append(t.trip.QueuedQueries, t.writes...)
	t.queueOperations()

	return t.sendCommit()
}

func (t *Txn) sendCommit() (database.Token, error) {
	token, committed := database.OnlyPrimary, false
	t.locksQueued = false
	t.Queue(`COMMIT`).Exec(func(tag pgconn.CommandTag) error {
		if committed = tag.String() == "COMMIT"; !committed {
			return pgx.ErrTxCommitRollback
		}
		return nil
	})
	t.source.Primary.QueueToken(t.trip, &token)
	err := t.Send()
	if committed {
		t.source.Primary.NoteTokenFailure(err)
		err = nil // whatever failed after it, the commit stands
	}
	err = cmp.Or(database.CheckConfirmed(t.conn.Conn().PgConn()), err)
	if database.IsOutage(err) && !pgconn.SafeToRetry(err) {
		return "", fmt.Errorf("%w: %w", ErrOutcomeUnknown, err)
	}
	return token, err
}

// Flush writes the batches, entries and statements so far, and forgets every batch, so that
// a large import runs in bounded memory. Shelves and orders stay locked. From
// then on only a rollback takes the request back, so it cannot store a refusal.
func (t *Txn) Flush() error {
	if err := t.queueStock(); err != nil {
		return err
	}
	for _, b := range t.batches {
		b.Shelf.loaded = loaded{}
	}
	clear(t.batches)
	t.trip.QueuedQueries, t.writes, t.undo.writes = append(t.trip.QueuedQueries, t.writes...), nil, 0
	t.entries, t.undo.entries = slices.Delete(t.entries, 0, len(t.entries)), 0
	t.undo.batches = slices.Delete(t.undo.batches, 0, len(t.undo.batches))
	return t.Send()
}
