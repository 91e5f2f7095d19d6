package inventory

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/chore"
	"github.com/fefo/fefo/inventory/internal/runner"
	"github.com/fefo/fefo/inventory/internal/txn"
)

const (
	sweepEvery = time.Second
	sweepLimit = 50_000
	// A hold on a locked shelf waits for the next sweep, so that the others do not wait for it.
	sweepPatience = 300 * time.Millisecond
)

// SweepHolds sweeps every second until ctx ends. Every server runs it: each
// hold is decided under its locks, so a second sweeper finds nothing to do.
func (s *Store) SweepHolds(ctx context.Context, logger *slog.Logger) {
	chore.Repeat(ctx, logger, "sweep overdue holds", sweepEvery, s.Sweep)
}

// Sweep ends the holds that have lapsed, moves those whose batches have stopped selling, and tops up short ones.
func (s *Store) Sweep(ctx context.Context) error {
	rows, _ := s.source.Primary.Query(ctx,
		`SELECT warehouse_id, id FROM allocations WHERE status = 'held' AND review_at <= $1 ORDER BY review_at LIMIT $2`, s.source.Now(), sweepLimit)
	due, err := pgx.CollectRows(rows, pgx.RowToStructByPos[allocation.ID])
	restocked, restockErr := s.shortHolds.due(ctx, s.source)
	err = cmp.Or(err, restockErr, s.source.CheckSites(ctx))
	for ids := range slices.Chunk(append(due, restocked...), runner.MaxGroup) {
		jobs := txn.Column(ids, sweepJob)
		s.runner.Grouped(ctx, sweepPatience, jobs...)
		for _, j := range jobs {
			err = cmp.Or(err, j.Err)
		}
	}
	if len(restocked) > 0 {
		err = cmp.Or(err, s.shortHolds.noteTopUps(ctx, s.source))
	}
	return err
}

func sweepJob(id allocation.ID) *runner.Job {
	return &runner.Job{
		Actor: access.System.Name, Key: txn.Key{Scope: id.Warehouse}, OrderID: id,
		Admit: func(*txn.Order) error { return nil },
		Decide: func(t *txn.Txn) ([]byte, error) {
			if err := tend(t, t.Order(id), true); err != nil {
				return nil, err
			}
			if next := reviewTime(t, t.Order(id)); !next.Equal(t.Order(id).ReviewAt) {
				order := t.Order(id).Edit()
				order.ReviewAt = next
				t.Reschedule(order)
			}
			return nil, nil
		},
	}
}
