// Package runner is the one write path. It gives each request a transaction,
// shared with other waiting requests where it can, and makes it happen exactly once.
package runner

import (
	"context"
	"slices"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/store"
)

// Job is one request.
type Job struct {
	Actor allocation.Actor
	Key   store.Key // no Text for a request that is safe to repeat anyway
	Hash  []byte
	// Replaces is a second key, which is claimed with the first. Replaced is what is stored under it, for Decide.
	Replaces string
	Replaced *store.Operation
	// Replaceable is for a request that sells: an offline sale that claimed its key answers it.
	Replaceable bool
	// Withdrawn refuses the job, unless its key has a reply.
	Withdrawn bool

	// Named is the warehouses that were looked up for the request.
	Named []*allocation.Warehouse
	// MayReplay can refuse the caller a stored reply.
	MayReplay func(reply []byte) error

	// Forecasts are the shelves to lock before Decide, and the batches to read with them.
	Forecasts []allocation.Forecast
	// OrderID is an order to lock before Decide, with its shelves, if MayChange lets the caller at it.
	OrderID   allocation.ID
	MayChange func(*allocation.Allocation) error
	// ShelvesOf, when set, returns those of the order's shelves that the job needs.
	ShelvesOf func(*allocation.Allocation) []allocation.ShelfKey

	// Decide is the job's rule. It may run more than once. A *fault.Error fails this job alone, and any other
	// error the transaction.
	Decide func(*allocation.Stock) (store.Reply, error)
	// Steps is instead of Decide, for a job that runs alone and is more than one decision.
	Steps func(*store.Txn) (store.Reply, error)
	// DryRun rolls back whatever the job did.
	DryRun bool

	Outcome
	ctx        context.Context
	deadline   time.Time
	shelves    []allocation.ShelfKey
	maybeSaved bool // an earlier commit's answer was lost
	invalid    bool // Decide failed it with an error that is not stored
	tooLarge   bool // for a group
	done       chan struct{}
}

// Outcome is what became of a job.
type Outcome struct {
	Reply    []byte
	Warnings []fault.Message // those of the reply
	Err      error
	Replayed bool
	Token    database.Token
}

func (j *Job) start(ctx context.Context, patience time.Duration) {
	j.ctx, j.deadline, j.done = ctx, time.Now().Add(patience), make(chan struct{})
	j.shelves = allocation.Map(j.Forecasts, func(f allocation.Forecast) allocation.ShelfKey { return f.ShelfKey })
}

// shelvesWith returns the job's own shelves, those of its order, and its own products' wherever that order is filled.
func (j *Job) shelvesWith(order *allocation.Allocation) []allocation.ShelfKey {
	if j.ShelvesOf != nil {
		return j.ShelvesOf(order)
	}
	shelves := order.Shelves()
	for _, f := range j.Forecasts {
		for _, warehouse := range append([]allocation.WarehouseID{f.Warehouse}, order.WarehouseIDs...) {
			shelves = append(shelves, allocation.ShelfKey{Warehouse: warehouse, SKU: f.SKU})
		}
	}
	return store.SortShelves(shelves)
}

// crowds reports whether the job is a likely cause of the transaction's being too large.
func (j *Job) crowds(t *store.Txn) bool {
	return j.picks(t) > groupLimits.Batches/2 || slices.ContainsFunc(j.shelves, t.IsCrowded)
}

// picks returns how many the job's order has.
func (j *Job) picks(t *store.Txn) int {
	if order := t.OrderAsRead(j.OrderID); order != nil {
		return order.CountPicks()
	}
	return 0
}

// abandoned reports whether the caller has gone, or has waited long enough.
func (j *Job) abandoned(now time.Time) bool { return j.ctx.Err() != nil || now.After(j.deadline) }

// fail is for a job that could not be decided. If its commit may have gone through, it says so.
func (j *Job) fail(err error) {
	if j.maybeSaved {
		err = fault.OutcomeUnknown.Because("database.outcome_unknown")
	}
	j.Outcome = Outcome{Err: err}
}

func (j *Job) weight() int { return max(1, len(j.Forecasts)) }

func (j *Job) keys() []store.Key {
	switch {
	case j.Key.Text == "":
		return nil
	case j.Replaces == "":
		return []store.Key{j.Key}
	}
	return []store.Key{j.Key, {Scope: j.Key.Scope, Text: j.Replaces}}
}

func (j *Job) needsAnyOf(shelves map[allocation.ShelfKey]bool) bool {
	return len(shelves) > 0 && slices.ContainsFunc(j.shelves, func(key allocation.ShelfKey) bool {
		return shelves[key]
	})
}
