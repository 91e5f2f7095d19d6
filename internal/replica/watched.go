package replica

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// watchedTx notes whether a read got any row. Until it has, it cannot have
// passed one on, and may safely start again elsewhere.
type watchedTx struct {
	pgx.Tx
	gaveRows bool
}

func (w *watchedTx) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	rows, err := w.Tx.Query(ctx, sql, args...)
	return watchedRows{rows, w}, err
}

func (w *watchedTx) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	return watchedRow{w.Tx.QueryRow(ctx, sql, args...), w}
}

// SendBatch counts as giving rows, because a batch's callbacks get theirs unseen.
func (w *watchedTx) SendBatch(ctx context.Context, batch *pgx.Batch) pgx.BatchResults {
	w.gaveRows = true
	return w.Tx.SendBatch(ctx, batch)
}

type watchedRows struct {
	pgx.Rows
	tx *watchedTx
}

func (r watchedRows) Next() bool {
	more := r.Rows.Next()
	r.tx.gaveRows = r.tx.gaveRows || more
	return more
}

type watchedRow struct {
	pgx.Row
	tx *watchedTx
}

func (r watchedRow) Scan(targets ...any) error {
	err := r.Row.Scan(targets...)
	r.tx.gaveRows = r.tx.gaveRows || err == nil
	return err
}
