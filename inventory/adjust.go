package inventory

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/inventory/internal/runner"
	"github.com/fefo/fefo/inventory/internal/store"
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

// Adjust changes one batch by compare-and-swap, and returns it. A correction takes locks instead.
func (s *Store) Adjust(
	ctx context.Context, call Call, id allocation.ID, a allocation.Adjustment,
) (none Result[allocation.Batch], err error) {
	call, err = call.authorizeUnless(a.DryRun, permissionFor(a.Kind, call.Actor), a.Check())
	if err != nil {
		return none, err
	}
	warehouse, err := s.warehouseOf(ctx, call.Actor, id, allocation.NoBatch)
	if err != nil {
		return none, err
	}
	k := in(warehouse, "adjust", id)
	k.dryRun = a.DryRun
	if a.Kind == allocation.Correct {
		return runAlone(ctx, s, newJob(call, k, a), func(stock *allocation.Stock) (*allocation.Batch, error) {
			return stock.Correct(id, &a)
		})
	}
	for attempt := 1; ; attempt++ {
		j := newJob(call, k, a)
		j.Steps = adjusting{call.Actor, id, &a, attempt == swapAttempts}.steps
		s.runner.Alone(ctx, j, runner.Single)
		if !errors.Is(j.Err, errSwapMissed) || attempt == swapAttempts {
			return resultOf[allocation.Batch](j)
		}
		s.metrics.SwapRetry()
		time.Sleep(swapDelay(attempt))
	}
}

// permissionFor also lets those who handle recalls count, which judge then limits to recalled stock.
func permissionFor(kind allocation.EntryKind, actor access.Actor) access.Permission {
	switch {
	case kind.Removes():
		return access.Dispose
	case kind == allocation.Freeze || kind == allocation.Unfreeze:
		return access.Freeze
	case kind == allocation.Count && actor.Can(access.StartRecall):
		return access.StartRecall
	}
	return access.ManageStock
}

// adjusting is one attempt at an adjustment.
type adjusting struct {
	actor      access.Actor
	id         allocation.ID
	adjustment *allocation.Adjustment
	underLock  bool
}

func (a adjusting) steps(t *store.Txn) (store.Reply, error) {
	adjusted, err := store.Decide(t, func(stock *allocation.Stock) (*allocation.Adjusted, error) {
		if err := a.judge(stock); err != nil {
			return nil, err
		}
		return stock.Adjust(a.id, a.adjustment, a.underLock)
	})
	if err != nil {
		return nil, err
	}
	swapped, err := t.CompareAndSwap(adjusted)
	if err != nil || swapped {
		return adjusted.Reply, err
	}
	// Read again to tell a shortage, a recall or a void from a mere change of version.
	t.Stock.Undo()
	t.Stock.Forget()
	return nil, cmp.Or(t.Do(a.judge), errSwapMissed)
}

// judge holds the actor and the adjustment to the batch as it is, without a lock.
func (a adjusting) judge(stock *allocation.Stock) error {
	b, err := stock.UnlockedBatch(a.id)
	if err != nil {
		return err
	}
	switch {
	case a.adjustment.Kind == allocation.Count && b.Status != allocation.Recalled:
		err = a.actor.Require(access.ManageStock)
	case stock.RemovesSellable(b, a.adjustment):
		err = requireToRemoveSellable(a.actor)
	}
	if err != nil {
		return err
	}
	_, err = stock.JudgeAdjustment(b, a.adjustment)
	return err
}
