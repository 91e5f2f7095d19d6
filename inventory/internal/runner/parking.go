package runner

import (
	"maps"
	"slices"
	"time"

	"github.com/fefo/fefo/allocation"
)

const (
	probeEvery = 10 * time.Millisecond
	// Another server's best-seller is locked at almost any instant, yet a turn
	// comes quickly to those who queue. So parked jobs try again now and then.
	probesPerRetry = 25
)

// parking is where jobs wait for a locked shelf. They hold no lock and no
// connection there, so they stall no other sale.
type parking struct {
	busy    map[allocation.ShelfKey]bool
	jobs    []*Job
	watched bool
}

func (p *parking) blocks(j *Job) bool { return j.needsAnyOf(p.busy) }

// park needs r.mu.
func (r *Runner) park(j *Job) {
	if len(r.parking.jobs) >= MaxParked {
		finish(j, errShelfBusy())
		return
	}
	r.parking.jobs = append(r.parking.jobs, j)
}

// parkBlocked finds out which shelves held the group up, parks the jobs that need them, and returns the others.
func (r *Runner) parkBlocked(group []*Job) (free []*Job) {
	var keys []allocation.ShelfKey
	for _, j := range group {
		keys = append(keys, j.shelves...)
	}
	busy, err := r.db.Busy(keys, groupLimits)
	if err != nil || len(busy) == 0 {
		return group
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	maps.Copy(busy, r.parking.busy)
	r.parking.busy = busy
	if !r.parking.watched {
		r.parking.watched = true
		go r.watchParking()
	}
	for _, j := range group {
		if r.parking.blocks(j) {
			r.park(j)
		} else {
			free = append(free, j)
		}
	}
	return free
}

func (r *Runner) watchParking() {
	for probes := 1; ; probes++ {
		time.Sleep(probeEvery)
		r.mu.Lock()
		keys := slices.Collect(maps.Keys(r.parking.busy))
		r.mu.Unlock()
		var stillBusy map[allocation.ShelfKey]bool
		if probes%probesPerRetry != 0 {
			// After a failure none counts as busy, and the jobs meet the failure themselves.
			stillBusy, _ = r.db.Busy(keys, groupLimits)
		}
		if !r.unpark(slices.DeleteFunc(keys, func(key allocation.ShelfKey) bool { return stillBusy[key] })) {
			return
		}
	}
}

// unpark queues again the jobs that waited for the freed shelves. It reports whether any shelf is still busy.
func (r *Runner) unpark(freed []allocation.ShelfKey) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, key := range freed {
		delete(r.parking.busy, key)
	}
	parked, now := r.parking.jobs, time.Now()
	r.parking.jobs = nil
	for _, j := range parked {
		if j.abandoned(now) {
			finish(j, errShelfBusy())
		} else if l := r.enqueue(j); l != nil {
			go func() { r.drain(l, r.take(l)) }()
		}
	}
	r.parking.watched = len(r.parking.busy) > 0
	return r.parking.watched
}
