package replica

import (
	"testing"
	"time"

	"github.com/fefo/fefo/internal/database"
)

func TestLagIsTheAgeOfTheOldestChangeThatIsMissing(t *testing.T) {
	t.Parallel()
	var trail trail
	start := time.Now()
	// The last position is a background flush that ends inside a record.
	for second, lsn := range []uint64{
		walPage*10 + 100, walPage*10 + 200, walPage*10 + 200, walPage*10 + 300, walPage * 11,
	} {
		trail.add(7, database.Position{Timeline: 1, LSN: lsn}, start.Add(time.Duration(second)*time.Second))
	}
	for offset, want := range map[uint64]time.Duration{
		50: unknownLag, 100: 59 * time.Second, 250: 57 * time.Second, 300: 0,
	} {
		state := standbyState{Position: database.Position{Timeline: 1, LSN: walPage*10 + offset}, cluster: 7}
		if lag, follows := trail.lagOf(state, start.Add(time.Minute)); lag != want || !follows {
			t.Errorf("at %d the lag is %s, want %s", offset, lag, want)
		}
	}
	if _, follows := trail.lagOf(standbyState{Position: database.Position{Timeline: 1, LSN: 1 << 40}, cluster: 8},
		start); follows {
		t.Error("a replica of another cluster counts as following")
	}
}

func TestTrailStaysBoundedAndExactForRecentChanges(t *testing.T) {
	t.Parallel()
	var trail trail
	start := time.Now()
	const last = 3 * maxMarks
	for i := range last + 1 {
		trail.add(0, database.Position{LSN: uint64(2*i + 1)}, start.Add(time.Duration(i)*time.Second))
	}
	lag, _ := trail.lagOf(standbyState{Position: database.Position{LSN: 2 * (last - 100)}}, start.Add(last*time.Second))
	if len(trail.marks) > maxMarks || lag != 100*time.Second {
		t.Errorf("%d marks, lag %s", len(trail.marks), lag)
	}
}
