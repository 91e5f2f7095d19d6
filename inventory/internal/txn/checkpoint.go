package txn

import "github.com/jackc/pgx/v5"

// Checkpoint makes the work so far safe from StartOver. It must have locked no shelf and changed no order.
func (t *Txn) Checkpoint() error {
	if err := t.Flush(); err != nil {
		return err
	}
	t.Queue(`SAVEPOINT checkpoint`)
	return t.Send()
}

// StartOver takes back all since the checkpoint, and lets go of its locks. It also ends the state of a failed statement.
func (t *Txn) StartOver() error {
	t.trip, t.locksQueued, t.changes, t.undo = &pgx.Batch{}, false, changes{}, undoLog{}
	clear(t.shelves)
	clear(t.batches)
	clear(t.orders)
	_, err := t.conn.Exec(t.ctx, `ROLLBACK TO SAVEPOINT checkpoint; RELEASE SAVEPOINT checkpoint`)
	return err
}
