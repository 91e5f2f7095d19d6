package runner

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/store"
)

// maxAttempts bounds the retries after a taken key, a deadlock or a lost connection.
const maxAttempts = 5

// maxLateLocks bounds the restarts for a lock that was needed out of order. Each begins with more locks than the one
// before, as when a recall catches up with a chain of repacks that is still growing.
const maxLateLocks = 64

var errKeyTaken = errors.New("the key was taken while the request was being decided")

// transact runs the jobs in one transaction, again if that can help. On success each has its Outcome.
func (r *Runner) transact(jobs []*Job, limits store.Limits, lookUpKeys bool) (err error) {
	outages, restarts := 0, 0
	var locks store.Locks // that an earlier attempt needed too late
	for attempts := 0; attempts < maxAttempts+min(restarts, maxLateLocks); attempts++ {
		err = r.attempt(jobs, limits, locks, lookUpKeys)
		late, isLate := errors.AsType[*store.LateLockError](err)
		switch {
		case err == nil:
			return nil
		case store.IsTaken(err) || errors.Is(err, errKeyTaken) || errors.Is(err, store.ErrOutOfDate):
		case isLate:
			locks, restarts = late.Locks, restarts+1
		case errors.Is(err, store.ErrEraIsOver):
			if err := r.db.BeginEra(limits); err != nil {
				return err
			}
		case store.IsDeadlock(err):
			r.metrics.Deadlock()
		case database.IsOutage(err):
			for _, j := range jobs {
				j.maybeSaved = j.maybeSaved || errors.Is(err, store.ErrOutcomeUnknown)
			}
			// One more try, on another connection, settles a lost commit by its keys.
			outages++
			if outages > 1 {
				return err
			}
		default:
			return err
		}
		lookUpKeys = true
	}
	return err
}

func (r *Runner) attempt(jobs []*Job, limits store.Limits, locks store.Locks, lookUpKeys bool) (err error) {
	t, err := r.db.Begin(limits)
	if err != nil {
		return err
	}
	defer t.Close()
	defer func() {
		if failure := recover(); failure != nil {
			err = fmt.Errorf("panic: %v\n%s", failure, debug.Stack())
		}
		if errors.Is(err, store.ErrTooLarge) {
			for _, j := range jobs {
				j.tooLarge = j.tooLarge || j.crowds(t)
			}
		}
	}()
	if err := r.lock(t, jobs, locks, lookUpKeys); err != nil {
		return err
	}
	if err := refuseLostWarehouses(t, jobs); err != nil {
		return err
	}
	if err := serveAll(t, jobs); err != nil {
		return err
	}
	for _, j := range jobs {
		j.Reply, err = t.SpellOut(j.Reply)
		if err != nil {
			return err
		}
	}
	// A job that runs alone may have written before it failed, which only a rollback takes back.
	if j := jobs[0]; len(jobs) == 1 && (j.DryRun || j.invalid) {
		if j.Replayed {
			return errKeyTaken
		}
		return nil
	}
	token, err := t.Commit()
	if err != nil {
		return err
	}
	for _, j := range jobs {
		j.Token = token
		r.count(j)
	}
	return nil
}

// lock takes the locks that the jobs declared, reads the batches that
// they will most likely need, and looks up their keys.
func (r *Runner) lock(t *store.Txn, jobs []*Job, locks store.Locks, lookUpKeys bool) error {
	for _, j := range jobs {
		j.Outcome, j.invalid = Outcome{}, false
	}
	if err := readOrders(t, jobs); err != nil {
		return err
	}
	locks.Shelves = slices.Clone(locks.Shelves)
	var forecasts []allocation.Forecast
	var keys []store.Key
	for _, j := range jobs {
		locks.Shelves, forecasts = append(locks.Shelves, j.shelves...), append(forecasts, j.Forecasts...)
		if lookUpKeys || j.Replaces != "" {
			keys = append(keys, j.keys()...)
		}
	}
	started := time.Now()
	if err := t.QueueLocks(locks); err != nil {
		return err
	}
	t.Stock.Foresee(forecasts)
	t.QueueKeys(keys...)
	if err := t.Load(); err != nil {
		return err
	}
	r.metrics.LockWait(time.Since(started))
	t.Stock.ForeseeRefusals(forecasts)
	return t.Load()
}

// readOrders learns the shelves of the orders that jobs name, which must be locked before them.
func readOrders(t *store.Txn, jobs []*Job) error {
	jobs = slices.DeleteFunc(slices.Clone(jobs), func(j *Job) bool { return j.OrderID.IsZero() })
	if len(jobs) == 0 {
		return nil
	}
	orders, err := t.OrdersToLock(allocation.Map(jobs, func(j *Job) allocation.ID { return j.OrderID }))
	if err != nil {
		return err
	}
	if isTooLarge(t, jobs) {
		return store.ErrTooLarge
	}
	for i, j := range jobs {
		if orders[i] == nil {
			j.Err = allocation.NoAllocation(j.OrderID)
			continue
		}
		j.Err = j.MayChange(orders[i])
		if j.Err == nil {
			j.shelves = j.shelvesWith(orders[i])
			t.LockOrder(j.OrderID)
		}
	}
	return nil
}

// isTooLarge marks the jobs for whose orders a group has no room.
func isTooLarge(t *store.Txn, jobs []*Job) (found bool) {
	picks := 0
	for _, j := range jobs {
		j.tooLarge = len(jobs) > 1 && picks+j.picks(t) > maxGroupPicks
		if j.tooLarge {
			found = true
		} else {
			picks += j.picks(t)
		}
	}
	return found
}

func refuseLostWarehouses(t *store.Txn, jobs []*Job) error {
	for _, j := range jobs {
		for _, warehouse := range j.Named {
			lost, err := t.HasLost(warehouse)
			if err != nil {
				return err
			}
			if lost {
				j.Err = fault.Unavailable.Because("database.replaced")
			}
		}
	}
	return nil
}

func (r *Runner) count(j *Job) {
	switch {
	case j.Replayed:
		r.lastReplay.Store(time.Now().UnixNano())
		r.metrics.Replay()
	case fault.CodeOf(j.Err).IsRefusal():
		r.metrics.Refusal(fault.CodeOf(j.Err))
	}
}
