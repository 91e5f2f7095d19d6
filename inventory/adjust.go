package inventory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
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
	if err := cmp.Or(call.admit(a.permission()), a.check()); err != nil {
		return result, err
	}
	if _, err := s.siteOf(ctx, call.Actor, "batch", id); err != nil {
		return result, err
	}
	for attempt := 1; ; attempt++ {
		result, err = runAlone[allocation.Batch](ctx, s, call, change{id.Warehouse, "adjust", id, a}, func(t *txn.Txn) ([]byte, error) {
			return a.decide(t, id, attempt == swapAttempts)
		})
		if !errors.Is(err, errSwapMissed) || attempt == swapAttempts {
			return result, err
		}
		s.metrics.SwapRetry()
		time.Sleep(swapDelay(attempt))
	}
}

func (a *Adjustment) decide(t *txn.Txn, id allocation.ID, lastAttempt bool) ([]byte, error) {
	b, change, err := a.peek(t, id)
	if err != nil {
		return nil, err
	}
	var recalls activeRecalls
	// Sales rely on the shelf's lock to stop stock from becoming sellable, and holds from moving, under them.
	if lastAttempt || a.Kind == allocation.Correct || change.Sellable().IsPositive() || b.HeldUnitsReached(change).IsPositive() {
		if b, recalls, err = lockBatch(t, b); err != nil {
			return nil, err
		}
		if change, err = a.judge(b, b.Shelf.Terms(t.Now, 0)); err != nil {
			return nil, err
		}
	}
	was := b.Batch
	if err := a.apply(t, b, change, recalls); err != nil {
		return nil, err
	}
	switch swapped, err := t.Swap(b, &was); {
	case err != nil:
		return nil, err
	case !swapped:
		// Read again to tell a shortage, a recall or a void from a mere change of version.
		_, _, err := a.peek(t, id)
		return nil, cmp.Or(err, errSwapMissed)
	}
	return announceBatch(t, BatchAdjusted, b)
}

func (a *Adjustment) peek(t *txn.Txn, id allocation.ID) (b *txn.Batch, change allocation.Change, err error) {
	if b, err = peekBatch(t, id); err != nil {
		return nil, change, err
	}
	change, err = a.judge(b, b.Shelf.Terms(t.Now, 0))
	return b, change, err
}

func (a *Adjustment) apply(t *txn.Txn, b *txn.Batch, change allocation.Change, recalls activeRecalls) error {
	cause := txn.Cause{Kind: a.Kind, Reason: a.Reason}
	switch a.Kind {
	case allocation.Correct:
		cause.Reason += fmt.Sprintf(" (was lot %q, expiry %s)", b.Lot, cmp.Or(b.ExpiresOn.String(), "none"))
		t.QueueStocked(b.Shelf) // its place in the FEFO order is about to differ from its row's
		t.Relabel(b, cause, a.relabel)
		if err := recalls.apply(t, b); err != nil {
			return err
		}
		_, err := repairHoldsOn(t, b)
		return err
	case allocation.Void:
		if err := requireUntouched(t, b); err != nil {
			return err
		}
	}
	return displacingHolds(t, b, change, func() {
		t.Book(b, change, cause)
		a.relabel(&b.Batch)
	})
}

func requireUntouched(t *txn.Txn, b *txn.Batch) error {
	var touchedBy string
	t.QueueEach(func(rows pgx.Rows) error { return rows.Scan(&touchedBy) },
		`SELECT kind FROM ledger WHERE batch_id = $1 AND warehouse_id = $2 AND kind NOT IN ('receipt', 'recall', 'lift') ORDER BY version LIMIT 1`,
		b.ID.Serial, b.ID.Warehouse)
	if err := t.Send(); err != nil || touchedBy == "" {
		return err
	}
	return withBatch(fault.New(fault.InvalidState, "only an untouched receipt line can be voided, and this batch has a %s entry; count or correct it instead", touchedBy), b)
}
