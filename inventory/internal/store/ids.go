package store

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/era"
)

// ErrEraIsOver fails a transaction that must be run again after Store.BeginEra.
var ErrEraIsOver = errors.New("the database has been restarted, restored or replaced")

// BeginEra lets transactions go on after ErrEraIsOver.
func (s *Store) BeginEra(limits Limits) error {
	ctx, cancel := context.WithTimeout(context.Background(), limits.Total)
	defer cancel()
	return era.Ensure(ctx, s.primary.Pool)
}

// queueIDs takes ids after the trip's locks, so the ids of one batch's entries, and of one object's events, rise in
// the order of their commits. It reads the catalogue's version too, which saves a statement.
func (t *Txn) queueIDs() {
	t.needsIDs = false
	blocks := make([]int64, 1+(t.Stock.Needs.IDs-1)/allocation.IDBlock)
	t.queue(`SELECT nextval('id_blocks'), version, era, ` + era.IsCurrentSQL +
		` FROM catalogue`).QueryRow(func(row pgx.Row) error {
		var firstID int64
		var isCurrent bool
		err := row.Scan(&blocks[0], &t.catalogueVersion, &firstID, &isCurrent)
		if err == nil && (!isCurrent || blocks[0] < firstID) {
			return ErrEraIsOver
		}
		return err
	})
	for i := 1; i < len(blocks); i++ {
		t.queue(`SELECT nextval('id_blocks')`).QueryRow(func(row pgx.Row) error { return row.Scan(&blocks[i]) })
	}
	t.Stock.LoadIDs(blocks)
}

// ReserveIDs makes sure that the stock has so many.
func (t *Txn) ReserveIDs(n int) error {
	if n <= t.Stock.IDsLeft() {
		return nil
	}
	t.Stock.Needs.IDs = max(t.Stock.Needs.IDs, n)
	t.queueIDs()
	return t.send()
}
