package runner

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/metrics"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// Bounds on waiting work. Beyond them a request gets a quick "overloaded".
const (
	MaxGroup        = 256  // requests in one transaction
	maxGroupLines   = 4000 // order lines in one transaction, unless one order has more
	MaxWaiting      = 2048 // requests queued for a group
	maxWaitingLines = 50_000
	MaxParked       = 1024 // requests waiting for a locked shelf
	urgentSlots     = 2    // recalls that run at once, beside all other work
	maxWaitingAlone = 512  // requests queued for a transaction of their own

	// Patience is how long a request may wait to be decided.
	Patience = 10 * time.Second
)

var (
	// A group gives up on a lock quickly, and on a large order, since every request in it is waiting too.
	groupLimits = txn.Limits{LockWait: 25 * time.Millisecond, Idle: 3 * time.Second, Total: 15 * time.Second, Batches: 2000}
	// Single is for a request that runs alone.
	Single = txn.Limits{LockWait: 500 * time.Millisecond, Idle: 5 * time.Second, Total: time.Minute}
	// Recall keeps its place in the queue for a lock, while whatever is ahead of it finishes or gives way.
	Recall = txn.Limits{LockWait: 5 * time.Second, Idle: 15 * time.Second, Total: time.Minute}
	// Bulk is for an import. While it waits for a lock it cannot give way to a recall.
	Bulk = txn.Limits{LockWait: 500 * time.Millisecond, Idle: 30 * time.Second, Total: 15 * time.Minute}
)

func errOverloaded() error {
	return fault.New(fault.Overloaded, "too many requests are waiting; send this one again shortly, under the same key")
}

func errShelfBusy() error {
	return fault.New(fault.Unavailable, "this stock is locked by other work; send the request again shortly, under the same key")
}

// Runner runs jobs. It needs no starting or stopping: its goroutines last as long as jobs wait.
type Runner struct {
	source   *txn.Source
	metrics  *metrics.Metrics
	maxGroup int

	lanes      []lane
	lastReplay atomic.Int64 // Unix nanoseconds

	mu                    sync.Mutex // guards the lanes and what follows
	waiting, waitingLines int
	parking               parking

	// So that slow work cannot take the connections that sales need, nor keep a recall waiting.
	ordinary, urgent slots
}

// slots bounds the jobs that run alone at once.
type slots struct {
	taken   chan struct{}
	waiting atomic.Int32
}

// New returns a runner whose groups hold up to maxGroup requests. With 1 it is
// the usual design, to measure against: a transaction for each request, on every connection at once.
func New(source *txn.Source, m *metrics.Metrics, maxGroup int) *Runner {
	connections := int(source.Primary.Config().MaxConns)
	// Fewer lanes make larger groups. Each keeps about two cores busy, here and in PostgreSQL.
	lanes := max(1, min(runtime.GOMAXPROCS(0)/2, connections/4))
	if source.Primary.Sharded {
		lanes = max(1, connections/2)
	}
	alone := max(1, connections*3/8)
	if maxGroup == 1 {
		alone = connections // there are no groups to keep connections for
	}
	return &Runner{
		source: source, metrics: m, maxGroup: maxGroup, lanes: make([]lane, lanes),
		ordinary: slots{taken: make(chan struct{}, alone)}, urgent: slots{taken: make(chan struct{}, urgentSlots)},
	}
}

// Alone runs a job in a transaction of its own, and sets its Outcome.
func (r *Runner) Alone(ctx context.Context, j *Job, limits txn.Limits) {
	j.start(ctx, Patience)
	r.alone(j, limits)
}

func (r *Runner) alone(j *Job, limits txn.Limits) {
	slots := &r.ordinary
	if j.Urgent {
		slots = &r.urgent
	}
	defer slots.waiting.Add(-1)
	if slots.waiting.Add(1) > maxWaitingAlone {
		j.fail(errOverloaded())
		return
	}
	ctx, cancel := context.WithDeadline(j.ctx, j.deadline)
	defer cancel()
	for ctx.Err() == nil {
		select {
		case slots.taken <- struct{}{}:
		case <-ctx.Done():
			continue
		}
		err := r.transact([]*Job{j}, limits, r.maxGroup > 1 || r.clientsAreRetrying())
		<-slots.taken
		if !isLockTimeout(err) {
			if err != nil {
				j.fail(err)
			}
			return
		}
		r.metrics.LockTimeout()
	}
	j.fail(errShelfBusy())
}
