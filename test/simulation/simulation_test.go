package simulation

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/fefo/fefo/test/fefotest"
	"github.com/fefo/fefo/test/pgtest"
)

const (
	clients           = 8
	turnsPerRound     = 600
	defaultOperations = 1500
	// roundsPerCrash keeps a long run from being mostly crash recovery.
	roundsPerCrash = 5
	// A short run goes on for up to this many rounds, until every kind of operation has succeeded once.
	roundsForRareKinds = 30
	reportEvery        = time.Minute
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// tally is all that a run keeps from one round to the next.
type tally struct {
	operations, storedKeys int
	succeeded, faults      map[string]int
}

func TestSimulation(t *testing.T) {
	t.Parallel()
	seed, wanted := setting(t, "FEFO_SEED", rand.Uint64()), setting(t, "FEFO_SOAK_OPERATIONS", defaultOperations)
	t.Logf("to repeat this run: FEFO_SEED=%d FEFO_SOAK_OPERATIONS=%d go test -run TestSimulation ./test/simulation/",
		seed, wanted)
	w := newWorld(t)
	w.must("PUT /v1/warehouses/W1", `{"name": "Home", "time_zone": "UTC"}`)
	w.must("PUT /v1/warehouses/W2", `{"name": "Away", "time_zone": "Pacific/Auckland"}`)

	total := &tally{succeeded: map[string]int{}, faults: map[string]int{}}
	began, reported := time.Now(), time.Now()
	report := func() {
		reported = time.Now()
		t.Logf("%d operations in %v, %.0f a second", total.operations, time.Since(began).Round(time.Second),
			float64(total.operations)/time.Since(began).Seconds())
	}
	for number := 0; uint64(total.operations) < wanted || len(total.untried()) > 0 &&
		number < roundsForRareKinds; number++ {
		r := newRound(w, total, seed, number)
		r.play()
		r.judge()
		if t.Failed() {
			t.Fatalf("seed %d failed in round %d", seed, number)
		}
		if time.Since(reported) > reportEvery {
			report()
		}
	}
	report()
	t.Logf("faults: %v\nsucceeded: %v", total.faults, total.succeeded)
	if untried := total.untried(); len(untried) > 0 {
		t.Errorf("these never succeeded, so they prove nothing: %v", untried)
	}
	judgeBooks(w, total)
}

func setting(t *testing.T, name string, unset uint64) uint64 {
	t.Helper()
	value, err := strconv.ParseUint(cmp.Or(os.Getenv(name), fmt.Sprint(unset)), 10, 64)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return value
}

func (total *tally) untried() []string {
	names := map[string]bool{}
	for _, kind := range deck {
		if total.succeeded[kind.name] == 0 {
			names[kind.name] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// judgeBooks comes after every crash, so it also shows that none took back what an earlier round had seen.
func judgeBooks(w *world, total *tally) {
	t, url := w.t, w.cluster.URL()
	if stored := fefotest.Value[int](t, url, `SELECT count(key) FROM operations`); stored != total.storedKeys {
		t.Errorf("the database has %d keys, and clients were told of %d", stored, total.storedKeys)
	}
	pgtest.Eventually(t, "the feed has every event, once", func() bool {
		return fefotest.Value[bool](t, url, `SELECT (SELECT count(event_type) FROM operations) = ALL (
			SELECT unnest(ARRAY[count(*), count(DISTINCT id), max(position)]) FROM feed, unnest(event_ids) id)`)
	})
	if books := w.must("GET /v1/reconciliation", ""); books.Get("ok") != "true" {
		t.Errorf("the books do not agree: %.4000s", books.Body)
	}
}
