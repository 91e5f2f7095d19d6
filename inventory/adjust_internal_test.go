package inventory

import (
	"testing"
	"time"
)

func TestBackoffDoublesFrom20MillisecondsWithJitterBelow15(t *testing.T) {
	t.Parallel()
	for i, base := range []time.Duration{20, 40, 80, 160} {
		seen := map[time.Duration]bool{}
		for range 200 {
			jitter := swapDelay(i+1) - base*time.Millisecond
			seen[jitter] = true
			if jitter < 0 || jitter >= 15*time.Millisecond {
				t.Fatalf("after attempt %d the jitter is %v", i+1, jitter)
			}
		}
		if len(seen) == 1 {
			t.Errorf("after attempt %d there is no jitter", i+1)
		}
	}
}
