package replica

import (
	"slices"
	"sort"
	"sync"
	"time"

	"github.com/fefo/fefo/internal/database"
)

const (
	// maxMarks bounds the trail. Beyond it, the older half is thinned out.
	maxMarks = 4096
	walPage  = 8192
	// unknownLag is given to a replica that is behind the first mark, and so by any time at all.
	unknownLag = 24 * time.Hour
)

// trail remembers when the primary was first seen at each position. It turns a
// replica's LSN into a lag in time, which stays zero while the primary is idle.
type trail struct {
	mu       sync.Mutex
	cluster  int64
	timeline uint32
	marks    []mark
}

type mark struct {
	lsn uint64
	at  time.Time
}

func (t *trail) add(cluster int64, position database.Position, at time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if cluster != t.cluster || position.Timeline != t.timeline {
		t.cluster, t.timeline, t.marks = cluster, position.Timeline, nil
	}
	lsn := position.LSN
	if lsn%walPage == 0 {
		// A background flush stops at a page's end, inside a record that no replica can replay yet.
		lsn -= 2 * walPage
	}
	if len(t.marks) > 0 && lsn <= t.marks[len(t.marks)-1].lsn {
		return
	}
	if len(t.marks) == maxMarks {
		for i := range maxMarks / 4 {
			t.marks[i] = t.marks[2*i]
		}
		t.marks = slices.Delete(t.marks, maxMarks/4, maxMarks/2)
	}
	t.marks = append(t.marks, mark{lsn, at})
}

func (t *trail) isEmpty() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.marks) == 0
}

// lagOf is the age of the oldest mark that the replica lacks.
func (t *trail) lagOf(state standbyState, now time.Time) (lag time.Duration, follows bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if state.cluster != t.cluster || state.Timeline != t.timeline {
		return 0, false
	}
	switch missing := sort.Search(len(t.marks), func(i int) bool { return t.marks[i].lsn > state.LSN }); missing {
	case len(t.marks):
		return 0, true
	case 0:
		return unknownLag, true
	default:
		return max(0, now.Sub(t.marks[missing].at)), true
	}
}
