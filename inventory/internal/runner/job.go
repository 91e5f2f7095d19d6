// Package runner is the one write path. It gives each request a transaction,
// shared with other waiting requests where it can, and makes it happen exactly once.
package runner

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// Job is one request.
type Job struct {
	Actor string
	Key   txn.Key // no Text for a request that is safe to repeat anyway
	Hash  []byte
	// Replaces is a second key, which Decide can read and which is claimed with the first.
	Replaces string
	// Replaceable is for a request that sells: an offline sale that claimed its key answers it.
	Replaceable bool

	// Site is the first warehouse that was looked up for the request, if any.
	Site *txn.Site
	// MayReplay can refuse the caller a stored reply.
	MayReplay func(reply []byte) error

	// Forecasts are the shelves to lock before Decide, and the batches to read with them.
	Forecasts []txn.Forecast
	// OrderID is an order to lock before Decide, with its shelves, if Admit lets the caller at it.
	OrderID allocation.ID
	Admit   func(*txn.Order) error

	// Decide makes the changes and returns the reply. It may run more than once.
	// A *fault.Error fails this job alone; any other error fails the transaction.
	Decide func(*txn.Txn) ([]byte, error)
	// DryRun rolls back whatever Decide did.
	DryRun bool
	// Urgent is for a recall, which must not queue behind other work that runs alone.
	Urgent bool

	Outcome
	ctx        context.Context
	deadline   time.Time
	shelves    []txn.ShelfKey
	maybeSaved bool // an earlier commit's answer was lost
	invalid    bool // Decide failed it with an error that is not stored
	tooLarge   bool // for a group
	done       chan struct{}
}

// Outcome is what became of a job.
type Outcome struct {
	Reply    []byte
	Err      error
	Replayed bool
	Token    database.Token
}

func (j *Job) start(ctx context.Context, patience time.Duration) {
	j.ctx, j.deadline, j.done = ctx, time.Now().Add(patience), make(chan struct{})
	j.shelves = txn.Column(j.Forecasts, func(f txn.Forecast) txn.ShelfKey { return f.ShelfKey })
}

// shelvesWith returns the job's own shelves, those of its order, and its own products' wherever that order is filled.
func (j *Job) shelvesWith(order *txn.Order) []txn.ShelfKey {
	shelves := order.Shelves()
	for _, f := range j.Forecasts {
		for _, site := range append([]allocation.WarehouseID{f.Warehouse}, order.SiteIDs...) {
			shelves = append(shelves, txn.ShelfKey{Warehouse: site, SKU: f.SKU})
		}
	}
	return txn.SortShelves(shelves)
}

// crowds reports whether the job is a likely cause of the transaction's being too large.
func (j *Job) crowds(t *txn.Txn) bool {
	picks := 0
	if order := t.Order(j.OrderID); order != nil {
		for range order.Picks() {
			picks++
		}
	}
	return picks > groupLimits.Batches/2 || slices.ContainsFunc(j.shelves, t.IsCrowded)
}

// abandoned reports whether the caller has gone, or has waited long enough.
func (j *Job) abandoned(now time.Time) bool { return j.ctx.Err() != nil || now.After(j.deadline) }

// fail is for a job that could not be decided. If its commit may have gone through, it says so.
func (j *Job) fail(err error) {
	if j.maybeSaved {
		err = fault.New(fault.OutcomeUnknown, "the database did not confirm the commit; send the same request again under the same key")
	}
	j.Outcome = Outcome{Err: err}
}

func (j *Job) weight() int { return max(1, len(j.Forecasts)) }

func (j *Job) keys() []txn.Key {
	switch {
	case j.Key.Text == "":
		return nil
	case j.Replaces == "":
		return []txn.Key{j.Key}
	}
	return []txn.Key{j.Key, {Scope: j.Key.Scope, Text: j.Replaces}}
}

// replay answers from the key's record, if there is one.
func (j *Job) replay(t *txn.Txn) (found bool) {
	op := t.Recorded(j.Key)
	switch {
	case op == nil:
		return false
	case (op.Hash != nil || !j.Replaceable) && !bytes.Equal(op.Hash, j.Hash):
		j.Outcome = Outcome{Err: fault.New(fault.IdempotencyKeyReused, "this key was used for another request; each action needs a key of its own")}
	case op.Hash == nil && !j.OrderID.IsZero() && !isAbout(op.Reply, j.OrderID):
		j.Outcome = Outcome{Err: fault.New(fault.InvalidState,
			"an offline sale has taken this request's place, but not this order's, which is still open; release it if those were its goods")}
	case j.MayReplay(op.Reply) != nil:
		j.Outcome = Outcome{Err: j.MayReplay(op.Reply)}
	case op.Refused:
		refusal := &allocation.Refusal{Fault: &fault.Error{Stored: op.Reply}}
		if j.Outcome = (Outcome{Err: json.Unmarshal(op.Reply, refusal), Replayed: true}); j.Err == nil {
			j.Err = refusal
		}
	default:
		j.Outcome = Outcome{Reply: op.Reply, Replayed: true}
	}
	return true
}

func isAbout(reply []byte, id allocation.ID) bool {
	var object struct {
		ID allocation.ID `json:"id"`
	}
	return json.Unmarshal(reply, &object) == nil && object.ID == id
}

// serve decides the job inside t. It returns an error only if t cannot go on.
func (j *Job) serve(t *txn.Txn) error {
	if j.Site != nil && t.IsOutdated(j.Site) {
		j.Err = fault.New(fault.Unavailable, "the database has been restored or replaced; send the request again, under the same key")
	}
	if j.Err != nil || j.replay(t) {
		return nil
	}
	t.Actor = j.Actor
	t.Keep()
	j.Reply, j.Err = j.Decide(t)
	j.tooLarge = errors.Is(j.Err, txn.ErrTooLarge)
	failure := fault.As(j.Err)
	if failure == nil {
		if j.Err == nil {
			j.record(t)
		}
		return j.Err
	}
	t.Undo()
	j.invalid = !failure.Code.IsRefusal()
	if j.Key.Text == "" {
		return nil
	}
	if !j.invalid {
		stored, err := json.Marshal(allocation.RefusalOf(j.Err))
		j.noteCounted(t.Record(j.Key, j.Hash, true, stored))
		return err
	}
	// What is invalid now may have been valid, and done, when it was first sent.
	t.QueueKeys(j.Key)
	err := t.Send()
	j.replay(t)
	return err
}

func (j *Job) record(t *txn.Txn) {
	for _, key := range j.keys() {
		switch {
		case key == j.Key:
			j.noteCounted(t.Record(key, j.Hash, false, j.Reply))
		case t.Recorded(key) == nil:
			j.noteCounted(t.Record(key, nil, false, j.Reply))
		}
	}
}

func (j *Job) noteCounted(op *txn.Operation) {
	if !txn.HasShortages(op.Reply) {
		return
	}
	op.CountedIn = []allocation.WarehouseID{j.Key.Scope}
	for _, shelf := range j.shelves {
		if !slices.Contains(op.CountedIn, shelf.Warehouse) {
			op.CountedIn = append(op.CountedIn, shelf.Warehouse)
		}
	}
}
