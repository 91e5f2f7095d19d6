package runner

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/metrics"
	"github.com/fefo/fefo/inventory/internal/store"
)

// Bounds on waiting work. Beyond them a request gets a quick "overloaded".
const (
	MaxGroup        = 256  // requests in one transaction
	maxGroupLines   = 4000 // order lines in one transaction, unless one order has more
	maxGroupPicks   = 8000 // of the orders that its requests change, since a small request can have a large reply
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
	groupLimits = store.Limits{
		LockWait: 25 * time.Millisecond, Idle: 3 * time.Second, Total: 15 * time.Second, Batches: 2000,
	}
	// Single is for a request that runs alone.
	Single = Class{store.Limits{LockWait: 500 * time.Millisecond, Idle: 5 * time.Second, Total: time.Minute}, ordinary}
	// Recall keeps its place in the queue for a lock, while whatever is ahead of it finishes or gives way.
	Recall = Class{store.Limits{LockWait: 5 * time.Second, Idle: 15 * time.Second, Total: time.Minute}, urgent}
	// Bulk is for an import. While it waits for a lock it cannot give way to a recall.
	Bulk = Class{
		store.Limits{LockWait: 500 * time.Millisecond, Idle: 30 * time.Second, Total: 15 * time.Minute}, ordinary,
	}
)

// Class is a kind of work that runs alone.
type Class struct {
	limits store.Limits
	queue  queue
}

// Work that runs alone waits in one of two queues, so that it cannot take the connections that sales need, nor keep a
// recall waiting.
type queue int

const (
	ordinary queue = iota
	urgent
)

func errOverloaded() error {
	return fault.Overloaded.Because("busy.queue")
}

func errShelfBusy() error {
	return fault.Unavailable.Because("busy.stock")
}

// Runner runs jobs. It needs no starting or stopping: its goroutines last as long as jobs wait.
type Runner struct {
	db      *store.Store
	metrics *metrics.Metrics
	slots   [urgent + 1]slots

	lanes      []lane
	lastReplay atomic.Int64 // Unix nanoseconds

	mu                    sync.Mutex // guards the lanes and what follows
	waiting, waitingLines int
	parking               parking
}

// slots bounds the jobs that run alone at once.
type slots struct {
	taken   chan struct{}
	waiting atomic.Int32
}

// New returns a runner that shares the database's connections out among its kinds of work.
func New(db *store.Store, m *metrics.Metrics) *Runner {
	// Fewer lanes make larger groups. Each keeps about two cores busy, here and in PostgreSQL.
	lanes := max(1, min(runtime.GOMAXPROCS(0)/2, db.Connections()/4))
	if db.IsSharded() {
		lanes = max(1, db.Connections()/2)
	}
	r := &Runner{db: db, metrics: m, lanes: make([]lane, lanes)}
	r.slots[ordinary].taken = make(chan struct{}, max(1, db.Connections()*3/8))
	r.slots[urgent].taken = make(chan struct{}, urgentSlots)
	return r
}

// Alone runs a job in a transaction of its own, and sets its Outcome.
func (r *Runner) Alone(ctx context.Context, j *Job, class Class) {
	j.start(ctx, Patience)
	r.alone(j, class.limits, &r.slots[class.queue], true)
}

// Ungrouped returns a stand-in for Grouped that gives each job a transaction, on every connection at once.
func (r *Runner) Ungrouped() func(ctx context.Context, patience time.Duration, jobs ...*Job) {
	everyConnection := &slots{taken: make(chan struct{}, r.db.Connections())}
	return func(ctx context.Context, patience time.Duration, jobs ...*Job) {
		for _, j := range jobs {
			j.start(ctx, patience)
			r.alone(j, Single.limits, everyConnection, r.clientsAreRetrying())
		}
	}
}

func (r *Runner) alone(j *Job, limits store.Limits, slots *slots, lookUpKeys bool) {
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
		err := r.transact([]*Job{j}, limits, lookUpKeys)
		<-slots.taken
		if !store.IsLockTimeout(err) {
			if err != nil {
				j.fail(err)
			}
			return
		}
		r.metrics.LockTimeout()
	}
	j.fail(errShelfBusy())
}
