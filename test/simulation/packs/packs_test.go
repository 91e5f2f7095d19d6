package packs

import (
	"fmt"
	"os"
	"strconv"
	"sync"
	"testing"

	"github.com/fefo/fefo/test/pgtest"
)

const (
	defaultRuns  = 12
	spareRuns    = 48
	defaultSteps = 200
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestBlockedStockStaysBlocked(t *testing.T) {
	first := setting(t, "FEFO_PACKS_SEED", 1)
	runs := setting(t, "FEFO_PACKS_RUNS", defaultRuns)
	steps := setting(t, "FEFO_PACKS_STEPS", defaultSteps)
	total := &tally{cases: map[string]int{}}
	total.play(t, first, runs, steps)
	// A run that is cut short, or repeats one seed, cannot be expected to meet every case.
	if total.runs < defaultRuns || steps < defaultSteps {
		return
	}
	// Some cases are rare, and any change to the deck moves them to other seeds.
	for !t.Failed() && len(total.unmet()) > 0 && total.runs < runs+spareRuns {
		total.play(t, first+total.runs, defaultRuns, steps)
	}
	t.Logf("cases: %v", total.cases)
	if unmet := total.unmet(); !t.Failed() && len(unmet) > 0 {
		t.Errorf("these never happened, so the runs prove nothing about them: %q", unmet)
	}
}

// tally is how often each case occurred, in all runs.
type tally struct {
	mutex sync.Mutex
	runs  int
	cases map[string]int
}

func (total *tally) play(t *testing.T, first, runs, steps int) {
	t.Run("seed", func(t *testing.T) {
		for seed := first; seed < first+runs; seed++ {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				t.Parallel()
				w := newWorld(t, seed)
				w.play(steps)
				total.add(w.cases)
			})
		}
	})
}

func (total *tally) unmet() []string {
	return where(wantedCases, func(name string) bool { return total.cases[name] == 0 })
}

func (total *tally) add(cases map[string]int) {
	total.mutex.Lock()
	defer total.mutex.Unlock()
	total.runs++
	for name, times := range cases {
		total.cases[name] += times
	}
}

func setting(t *testing.T, name string, unset int) int {
	t.Helper()
	text := os.Getenv(name)
	if text == "" {
		return unset
	}
	value, err := strconv.Atoi(text)
	if err != nil || value < 1 {
		t.Fatalf("%s must be a positive number, not %q", name, text)
	}
	return value
}
