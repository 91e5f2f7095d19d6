package inventory

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// Only a version conflict is retried. The last attempt reads under a row lock,
// so that a best-seller cannot starve a clerk.
const (
	swapAttempts = 5
	swapBackoff  = 20 * time.Millisecond // doubles after each attempt
	swapJitter   = 15 * time.Millisecond
)

var errSwapMissed = errors.New("the batch changed between the read and the swap")

func swapDelay(attempt int) time.Duration { return swapBackoff<<(attempt-1) + rand.N(swapJitter) }

// Adjust changes one batch by compare-and-swap, and returns it.
func (s *Store) Adjust(ctx context.Context, call Call, id allocation.ID, a Adjustment) (result Result[allocation.Batch], err error) {
	call, err = call.admitUnless(a.DryRun, a.permission(call.Actor))
	if err := cmp.Or(err, a.check()); err != nil {
		return result, err
	}
	site, err := s.siteOf(ctx, call.Actor, "batch", id)
	if err != nil {
		return result, err
	}
	asked := change{scope: site.ID, site: site, action: "adjust", id: id, request: a, dryRun: a.DryRun}
	for attempt := 1; ; attempt++ {
		result, err = runAlone[allocation.Batch](ctx, s, call, asked, func(t *txn.Txn) ([]byte, error) {
			if a.Kind == allocation.Correct {
				return a.correct(t, call.Actor, id)
			}
			return a.decide(t, call.Actor, id, attempt == swapAttempts)
		})
		if !errors.Is(err, errSwapMissed) || attempt == swapAttempts {
			return result, err
		}
		s.metrics.SwapRetry()
		time.Sleep(swapDelay(attempt))
	}
}

func (a *Adjustment) decide(t *txn.Txn, actor access.Actor, id allocation.ID, lastAttempt bool) ([]byte, error) {
	b, change, err := a.peek(t, actor, id)
	if err != nil {
		return nil, err
	}
	// Sales rely on the shelf's lock to stop stock from becoming sellable, and holds from moving, under them.
	if lastAttempt || a.Kind == allocation.Count || change.Sellable().IsPositive() || b.HeldUnitsReached(change).IsPositive() {
		if b, err = lockBatch(t, b); err != nil {
			return nil, err
		}
		if change, err = a.judge(t, b); err != nil {
			return nil, err
		}
	}
	was := b.Batch
	if err := a.apply(t, b, change); err != nil {
		return nil, err
	}
	switch swapped, err := t.Swap(b, &was); {
	case err != nil:
		return nil, err
	case !swapped:
		// Read again to tell a shortage, a recall or a void from a mere change of version.
		_, _, err := a.peek(t, actor, id)
		return nil, cmp.Or(err, errSwapMissed)
	}
	return announceBatch(t, BatchAdjusted, b)
}

func (a *Adjustment) peek(t *txn.Txn, actor access.Actor, id allocation.ID) (b *txn.Batch, change allocation.Change, err error) {
	if b, err = peekBatch(t, id); err != nil {
		return nil, change, err
	}
	if err := a.requireReach(actor, b); err != nil {
		return nil, change, err
	}
	change, err = a.judge(t, b)
	return b, change, err
}

func (a *Adjustment) apply(t *txn.Txn, b *txn.Batch, change allocation.Change) error {
	cause := txn.Cause{Kind: a.Kind, Reason: a.Reason}
	switch a.Kind {
	case allocation.Count:
		return a.count(t, b, cause)
	case allocation.Unfreeze:
		if b.Status == allocation.Recalled {
			t.Book(b, change, cause)
			putBackOnShelf(t, b)
			return nil
		}
	case allocation.Void:
		if err := requireUntouched(t, b); err != nil {
			return err
		}
	}
	return displacingHolds(t, b, change, func() {
		t.Book(b, change, cause)
		b.Deleted = a.Kind == allocation.Void
		if a.UnitCost != nil {
			b.UnitCost = *a.UnitCost
		}
	})
}

// count is the adjustment of that kind.
func (a *Adjustment) count(t *txn.Txn, b *txn.Batch, cause txn.Cause) (err error) {
	count, at := allocation.ShelfCount{Batches: []*allocation.Batch{&b.Batch}, Found: *a.Quantity}, t.Now
	if !a.CountedAt.IsZero() {
		if at, err = checkCountTime(a.CountedAt, t.Now); err != nil {
			return err
		}
		if count.Since, err = t.Since(at, []txn.Lookback{{Batch: &b.Batch}}); err != nil {
			return err
		}
	}
	if count.IsSuperseded() {
		return withBatch(t, fault.New(fault.InvalidState, "this batch has been counted again since, and the later count stands"), b)
	}
	if count.PrecedesItsStock() {
		return fault.Invalid("counted_at", "is before this batch came in; check the time and its zone")
	}
	id, err := t.NewID(b.ID.Warehouse)
	if err != nil {
		return err
	}
	t.RecordCount(id, at, count.Batches)
	change := count.Changes()[0]
	if change.Quantity.IsPositive() {
		err = keepLotBlocked(t, b, &change)
	}
	return cmp.Or(err, bookCount(t, b, change, cause))
}

// keepLotBlocked freezes as much of a gain as counts have lost of the lot's blocked units in other places.
func keepLotBlocked(t *txn.Txn, b *txn.Batch, gain *allocation.Change) error {
	stock, err := t.Glance([]txn.ShelfKey{b.Shelf.ShelfKey})
	var guard allocation.KeepBlocked
	for _, other := range stock[b.Shelf.ShelfKey] {
		if other.ID != b.ID && other.Label().Equal(b.Label()) {
			guard.Note(other.CountedOut)
		}
	}
	guard.Apply(gain)
	return err
}

// bookCount books what a count found. Recalled packs that turn up show that the shelf needs another look.
func bookCount(t *txn.Txn, b *txn.Batch, change allocation.Change, cause txn.Cause) error {
	if change.Quantity.IsPositive() || change.Sellable().IsPositive() {
		callForChecks(t, b)
	}
	return displacingHolds(t, b, change, func() { t.Book(b, change, cause) })
}

func requireUntouched(t *txn.Txn, b *txn.Batch) error {
	var touchedBy string
	t.QueueEach(func(rows pgx.Rows) error { return rows.Scan(&touchedBy) },
		`SELECT kind FROM ledger WHERE batch_id = $1 AND warehouse_id = $2 AND kind NOT IN ('receipt', 'recall', 'lift', 'clear', 'correct') ORDER BY version LIMIT 1`,
		b.ID.Serial, b.ID.Warehouse)
	if err := t.Send(); err != nil || touchedBy == "" {
		return err
	}
	return withBatch(t, fault.New(fault.InvalidState, "only an untouched receipt line can be voided, and this batch has a %s entry; count it instead", touchedBy), b)
}
