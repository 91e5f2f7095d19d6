package inventory

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/chore"
	"github.com/fefo/fefo/inventory/internal/runner"
	"github.com/fefo/fefo/inventory/internal/store"
)

const (
	sweepEvery = time.Second
	// A hold on a locked shelf waits for the next sweep, so that the others do not wait for it.
	sweepPatience = 300 * time.Millisecond
)

// SweepHolds sweeps every second until ctx ends. Every server runs it: each
// hold is decided under its locks, so a second sweeper finds nothing to do.
func (s *Store) SweepHolds(ctx context.Context, logger *slog.Logger) {
	chore.Repeat(ctx, logger, "sweep overdue holds", sweepEvery, s.Sweep)
}

// Sweep ends the holds that have lapsed, moves those whose batches have stopped selling, and tops up short ones.
// It goes on after a failure, and returns the first.
func (s *Store) Sweep(ctx context.Context) error {
	due, dueErr := s.db.HoldsToReview(ctx)
	restocked, restockErr := s.shortHolds.due(ctx, s.db)
	err := cmp.Or(dueErr, restockErr, s.db.CheckWarehouses(ctx))
	for ids := range slices.Chunk(append(due, restocked...), runner.MaxGroup) {
		jobs := allocation.Map(ids, sweepJob)
		s.runOrders(ctx, sweepPatience, jobs...)
		for _, j := range jobs {
			err = cmp.Or(err, j.Err)
		}
	}
	if len(restocked) > 0 {
		err = cmp.Or(err, s.shortHolds.noteTopUps(ctx, s.db))
	}
	return err
}

func sweepJob(id allocation.ID) *runner.Job {
	j := unkeyedJob(access.System)
	j.Key.Scope, j.OrderID = id.Warehouse, id
	j.MayChange = func(*allocation.Allocation) error { return nil }
	j.Decide = func(stock *allocation.Stock) (store.Reply, error) { return nil, stock.ReviewHold(id) }
	return j
}
