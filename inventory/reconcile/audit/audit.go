// Package audit reconciles the books in the background, and keeps the latest
// result for the metrics and the console. It corrects nothing.
package audit

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/chore"
	"github.com/fefo/fefo/internal/metrics"
	"github.com/fefo/fefo/inventory/reconcile"
)

const (
	// restFactor keeps the audit to a fortieth of one core, however busy sales are.
	restFactor = 40
	minRest    = 2 * time.Second
	// A check of the whole books is one long read, so it is rarer still.
	booksRestFactor = 200
	minBooksRest    = 10 * time.Minute
	// stepLimit allows for the first look at a batch with a very long history.
	stepLimit = time.Hour

	countHoldsEvery = 10 * time.Second
	overdueAfter    = time.Minute
)

// Result is what the audit knows to be wrong.
type Result struct {
	CheckedAt time.Time // zero before the first check
	Problems  []reconcile.Problem
}

// Auditor is safe for concurrent use, with one call of Run.
type Auditor struct {
	pool    *pgxpool.Pool
	source  reconcile.Source
	metrics *metrics.Metrics
	now     func() time.Time
	latest  atomic.Pointer[Result]

	watcher   *reconcile.Watcher
	agenda    agenda
	inBatches []reconcile.Problem
	inBooks   []reconcile.Problem // apart, because a check of batches cannot see all that this one does
	booksDue  time.Time
}

// New finds what changed through pool, which is on the primary, and checks it through source.
func New(pool *pgxpool.Pool, source reconcile.Source, m *metrics.Metrics, now func() time.Time) *Auditor {
	a := &Auditor{
		pool: pool, source: source, metrics: m, now: now,
		watcher: reconcile.NewWatcher(source), agenda: agenda{pool: pool}, booksDue: time.Now().Add(minBooksRest),
	}
	a.latest.Store(new(Result))
	return a
}

// Latest costs no round trip. It has only the problems of the actor's warehouses.
func (a *Auditor) Latest(actor access.Actor) Result {
	result := *a.latest.Load()
	result.Problems = slices.DeleteFunc(slices.Clone(result.Problems), func(p reconcile.Problem) bool {
		return !actor.Reaches(p.Warehouse)
	})
	return result
}

// Run audits until ctx ends.
func (a *Auditor) Run(ctx context.Context, logger *slog.Logger) {
	var counting sync.WaitGroup
	defer counting.Wait()
	counting.Go(func() { chore.Repeat(ctx, logger, "count overdue holds", countHoldsEvery, a.countOverdueHolds) })
	chore.Repeat(ctx, logger, "reconcile the books", minRest, func(context.Context) error {
		limited, cancel := context.WithTimeout(ctx, stepLimit)
		defer cancel()
		before := len(a.latest.Load().Problems)
		worked, err := a.step(limited)
		if problems := a.latest.Load().Problems; len(problems) > before {
			logger.Error("the books disagree", "differences", len(problems), "first", problems[0].String())
		}
		chore.Sleep(ctx, restFactor*worked-minRest)
		return err
	})
}

// step returns the time that it must rest for. The whole books have a schedule of their own.
func (a *Auditor) step(ctx context.Context) (worked time.Duration, err error) {
	started := time.Now()
	if err := a.checkBatches(ctx); err != nil {
		return 0, err
	}
	worked = time.Since(started)
	a.publish()
	if time.Now().After(a.booksDue) && a.agenda.isCaughtUp() {
		err = a.checkBooks(ctx)
		if err == nil {
			a.publish()
		}
	}
	return worked, err
}

// checkBatches also looks again at each batch with a problem, so that a correction shows at once.
func (a *Auditor) checkBatches(ctx context.Context) error {
	ids, err := a.agenda.next(ctx)
	if err != nil {
		return err
	}
	for _, p := range a.inBatches {
		ids = append(ids, p.BatchID)
	}
	if len(ids) == 0 {
		return nil
	}
	report, err := a.watcher.Batches(ctx, ids)
	if err == nil {
		a.inBatches = report.Problems
	}
	return err
}

func (a *Auditor) checkBooks(ctx context.Context) error {
	started := time.Now()
	report, err := reconcile.Books(ctx, a.source)
	rest := max(minBooksRest, booksRestFactor*time.Since(started))
	if err == nil {
		a.inBooks = report.Problems
		if !report.OK {
			rest = restFactor * time.Since(started) // someone is waiting for the banner to go
		}
	}
	a.booksDue = time.Now().Add(rest)
	return err
}

func (a *Auditor) publish() {
	type subject struct {
		kind                   reconcile.Kind
		batch, order, transfer allocation.ID
		warehouse, sku, figure string
	}
	seen := map[subject]bool{}
	problems := slices.DeleteFunc(slices.Concat(a.inBatches, a.inBooks), func(p reconcile.Problem) bool {
		about := subject{p.Kind, p.BatchID, p.AllocationID, p.TransferID, p.Warehouse, p.SKU, p.Figure}
		repeated := seen[about]
		seen[about] = true
		return repeated
	})
	a.metrics.Reconciled(len(problems))
	a.latest.Store(&Result{CheckedAt: a.now(), Problems: problems})
}

func (a *Auditor) countOverdueHolds(ctx context.Context) error {
	var overdue int64
	err := a.pool.QueryRow(ctx, `SELECT count(*) FROM allocations WHERE status = 'held' AND review_at < $1`, replan,
		a.now().Add(-overdueAfter)).Scan(&overdue)
	if err == nil {
		a.metrics.OverdueHolds(overdue)
	}
	return err
}
