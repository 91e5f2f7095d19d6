package runner

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/inventory/internal/store"
)

// While clients are retrying, looking every key up is cheaper than redoing
// each group that holds a duplicate. At other times the unique index is enough.
const retrySpell = 5 * time.Second

func (r *Runner) clientsAreRetrying() bool {
	return time.Since(time.Unix(0, r.lastReplay.Load())) < retrySpell
}

// A group that times out this often, with no shelf to blame, is broken up.
const maxBlamelessTimeouts = 3

// lane serves the jobs of some warehouses, a group at a time.
type lane struct {
	queue []*Job
	busy  bool
}

// Grouped runs jobs in transactions shared with whatever else is waiting, and
// sets their Outcomes. There is no timer: a lone job goes at once.
func (r *Runner) Grouped(ctx context.Context, patience time.Duration, jobs ...*Job) {
	var idle []*lane
	for _, j := range jobs {
		j.start(ctx, patience)
		r.mu.Lock()
		if r.isFull() {
			finish(j, errOverloaded())
		} else if l := r.enqueue(j); l != nil {
			idle = append(idle, l)
		}
		r.mu.Unlock()
	}
	for _, l := range idle {
		// The first group runs on the caller's goroutine, which spares a lone request two hand-overs.
		r.runGroup(r.take(l))
		if next := r.take(l); next != nil {
			go r.drain(l, next)
		}
	}
	for _, j := range jobs {
		<-j.done
	}
}

// isFull needs r.mu.
func (r *Runner) isFull() bool { return r.waiting >= MaxWaiting || r.waitingLines >= maxWaitingLines }

// CheckRoom returns the error that Grouped would give a job now, for want of room to wait.
func (r *Runner) CheckRoom() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.isFull() {
		return errOverloaded()
	}
	return nil
}

func finish(j *Job, err error) {
	if err != nil {
		j.fail(err)
	}
	close(j.done)
}

// enqueue needs r.mu. It returns the lane if the caller must now run it.
func (r *Runner) enqueue(j *Job) *lane {
	if r.parking.blocks(j) {
		r.park(j)
		return nil
	}
	l := &r.lanes[int(j.Key.Scope)%len(r.lanes)]
	l.queue = append(l.queue, j)
	r.waiting, r.waitingLines = r.waiting+1, r.waitingLines+j.weight()
	r.metrics.QueueDepth(1)
	if l.busy {
		return nil
	}
	l.busy = true
	return l
}

// take returns the next group in arrival order. With none, the lane goes idle.
func (r *Runner) take(l *lane) (group []*Job) {
	r.mu.Lock()
	defer r.mu.Unlock()
	now, seen, passed, lines := time.Now(), 0, 0, 0
	for ; seen < len(l.queue) && len(group) < MaxGroup && lines < maxGroupLines; seen++ {
		j := l.queue[seen]
		// On Citus a group keeps to one warehouse, and so to one worker and a plain commit.
		if r.db.IsSharded() && group != nil && j.Key.Scope != group[0].Key.Scope {
			l.queue[passed], passed = j, passed+1
			continue
		}
		r.waitingLines -= j.weight()
		switch {
		case j.abandoned(now):
			finish(j, errOverloaded())
		case r.parking.blocks(j):
			r.park(j)
		default:
			group, lines = append(group, j), lines+j.weight()
		}
	}
	l.queue, l.busy = slices.Delete(l.queue, passed, seen), group != nil
	r.waiting -= seen - passed
	r.metrics.QueueDepth(passed - seen)
	return group
}

func (r *Runner) drain(l *lane, group []*Job) {
	for ; group != nil; group = r.take(l) {
		r.runGroup(group)
	}
}

// runGroup finishes each job, or hands it on to wait elsewhere.
func (r *Runner) runGroup(group []*Job) {
	for timeouts := 0; len(group) > 0; {
		r.metrics.GroupSize(len(group))
		err := r.transact(group, groupLimits, r.clientsAreRetrying())
		switch {
		case store.IsLockTimeout(err):
			r.metrics.LockTimeout()
			free := r.parkBlocked(group)
			if len(free) == len(group) {
				timeouts++
			}
			group = free
			if timeouts < maxBlamelessTimeouts {
				continue
			}
			r.breakUp(group)
		case errors.Is(err, store.ErrTooLarge):
			group = r.sendOffLarge(group)
			continue
		case err == nil || database.IsOutage(err) || len(group) == 1:
			for _, j := range group {
				finish(j, err)
			}
		default:
			r.breakUp(group)
		}
		return
	}
}

// sendOffLarge runs the jobs that made a group too large outside the lane, and returns the others.
func (r *Runner) sendOffLarge(group []*Job) (others []*Job) {
	large := slices.DeleteFunc(slices.Clone(group), func(j *Job) bool { return !j.tooLarge })
	if len(large) == 0 {
		r.breakUp(group)
		return nil
	}
	others = slices.DeleteFunc(group, func(j *Job) bool { return j.tooLarge })
	r.breakUp(large)
	return others
}

// breakUp gives each job a transaction of its own, so that whatever is wrong with one fails only that one.
func (r *Runner) breakUp(group []*Job) {
	for _, j := range group {
		go func() {
			r.alone(j, Single.limits, &r.slots[ordinary], true)
			close(j.done)
		}()
	}
}
