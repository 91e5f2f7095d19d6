package store

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/fefo/fefo/internal/database"
)

// ErrOutcomeUnknown wraps a failure after COMMIT was sent. Only the keys can tell whether it took effect.
var ErrOutcomeUnknown = errors.New("the answer to COMMIT was lost")

// Commit writes every change and commits, in one round trip.
func (t *Txn) Commit() (database.Token, error) {
	if err := t.checkUses(); err != nil {
		return "", err
	}
	if err := t.ReserveIDs(len(t.operations) + len(t.Stock.Changes.Entries)); err != nil {
		return "", err
	}
	t.numberOperations()
	t.queueStock()
	t.queueOrders()
	if err := t.queueWrites(); err != nil {
		return "", err
	}
	if t.changesCatalogue { // last, since whatever else changes it waits for this row
		t.queue(`UPDATE catalogue SET version = version + 1`)
	}
	t.queueOperations()
	token, err := t.sendCommit()
	if err == nil {
		t.rememberHolds()
	}
	return token, err
}

func (t *Txn) numberOperations() {
	for _, op := range t.operations {
		op.id = t.Stock.NewID(0).Number
	}
}

func (t *Txn) sendCommit() (database.Token, error) {
	token, committed := database.OnlyPrimary, false
	t.needsIDs = false
	t.queue(`COMMIT`).Exec(func(tag pgconn.CommandTag) error {
		committed = tag.String() == "COMMIT"
		if !committed {
			return pgx.ErrTxCommitRollback
		}
		return nil
	})
	t.store.primary.QueueToken(t.trip, &token)
	err := t.send()
	if committed {
		t.store.primary.NoteTokenFailure(err)
		err = nil // whatever failed after it, the commit stands
	}
	err = cmp.Or(database.CheckConfirmed(t.conn.Conn().PgConn()), err)
	if database.IsOutage(err) && !pgconn.SafeToRetry(err) {
		return "", fmt.Errorf("%w: %w", ErrOutcomeUnknown, err)
	}
	return token, err
}
