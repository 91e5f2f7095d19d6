package runner

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/jackc/pgerrcode"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// maxAttempts bounds the retries after a taken key, a deadlock or a lost connection.
const maxAttempts = 5

var errOrderChanged = errors.New("an order gained a shelf while it was being locked")

var errKeyTaken = errors.New("the key was taken while the request was being decided")

// transact runs the jobs in one transaction, again if that can help. On success each has its Outcome.
func (r *Runner) transact(jobs []*Job, limits txn.Limits, lookUpKeys bool) (err error) {
	outages := 0
	for range maxAttempts {
		err = r.attempt(jobs, limits, lookUpKeys)
		switch code := database.ErrorCode(err); {
		case err == nil:
			return nil
		case code == pgerrcode.UniqueViolation || errors.Is(err, errKeyTaken) || errors.Is(err, errOrderChanged):
		case errors.Is(err, txn.ErrEraIsOver):
			if err := r.source.BeginEra(limits); err != nil {
				return err
			}
		case code == pgerrcode.DeadlockDetected:
			r.metrics.Deadlock()
		case database.IsOutage(err):
			for _, j := range jobs {
				j.maybeSaved = j.maybeSaved || errors.Is(err, txn.ErrOutcomeUnknown)
			}
			// One more try, on another connection, settles a lost commit by its keys.
			if outages++; outages > 1 {
				return err
			}
		default:
			return err
		}
		lookUpKeys = true
	}
	return err
}

func (r *Runner) attempt(jobs []*Job, limits txn.Limits, lookUpKeys bool) (err error) {
	t, err := r.source.Begin(limits)
	if err != nil {
		return err
	}
	defer t.Close()
	defer func() {
		if failure := recover(); failure != nil {
			err = fmt.Errorf("panic: %v\n%s", failure, debug.Stack())
		}
		if errors.Is(err, txn.ErrTooLarge) {
			for _, j := range jobs {
				j.tooLarge = j.tooLarge || j.crowds(t)
			}
		}
	}()
	if err := r.lock(t, jobs, lookUpKeys); err != nil {
		return err
	}
	for _, j := range jobs {
		if err := j.serve(t); err != nil {
			return err
		}
	}
	for _, j := range jobs {
		if j.Reply, err = t.SpellOut(j.Reply); err != nil {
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

// lock takes the locks that the jobs declared, and looks up their keys.
func (r *Runner) lock(t *txn.Txn, jobs []*Job, lookUpKeys bool) error {
	for _, j := range jobs {
		j.Outcome, j.invalid = Outcome{}, false
	}
	orders, err := admitOrders(t, jobs)
	if err != nil {
		return err
	}
	var shelves []txn.ShelfKey
	var forecasts []txn.Forecast
	var keys []txn.Key
	for _, j := range jobs {
		shelves, forecasts = append(shelves, j.shelves...), append(forecasts, j.Forecasts...)
		if lookUpKeys || j.Replaces != "" {
			keys = append(keys, j.keys()...)
		}
	}
	started := time.Now()
	t.LockShelves(shelves)
	t.QueueForecasts(forecasts)
	t.QueueKeys(keys...)
	if err := t.LockOrders(orders); err != nil {
		return err
	}
	r.metrics.LockWait(time.Since(started))
	if slices.ContainsFunc(orders, func(id allocation.ID) bool { return !t.HasLockedShelvesOf(t.Order(id)) }) {
		return errOrderChanged
	}
	t.QueueSoldOut(forecasts)
	return t.Send()
}

// admitOrders reads the orders that jobs name, to learn their shelves, which must be locked before them.
func admitOrders(t *txn.Txn, jobs []*Job) (admitted []allocation.ID, err error) {
	jobs = slices.DeleteFunc(slices.Clone(jobs), func(j *Job) bool { return j.OrderID.IsZero() })
	if len(jobs) == 0 {
		return nil, nil
	}
	t.QueueOrders(txn.Column(jobs, func(j *Job) allocation.ID { return j.OrderID }))
	if err := t.Send(); err != nil {
		return nil, err
	}
	for _, j := range jobs {
		order := t.Order(j.OrderID)
		if order == nil {
			j.Err = fault.New(fault.NotFound, "there is no allocation %s", j.OrderID)
		} else if j.Err = j.Admit(order); j.Err == nil {
			j.shelves, admitted = j.shelvesWith(order), append(admitted, j.OrderID)
		}
	}
	return admitted, nil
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

func isLockTimeout(err error) bool { return database.ErrorCode(err) == pgerrcode.LockNotAvailable }
