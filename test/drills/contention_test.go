package drills

import (
	"maps"
	"net/http"
	"syscall"
	"testing"
	"time"

	"github.com/fefo/fefo/test/fefotest"
	"github.com/fefo/fefo/test/pgtest"
)

func TestTwoServersSellAHundredUnitsToTwoHundredBuyersExactlyOnce(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	one, other := fefotest.Serve(t, "--database-url", url), fefotest.Serve(t, "--database-url", url)
	stock(t, one, 100, "W1")
	tills := newTills(t, one, other)
	tills.rush(200, "W1")

	// With stock on the shelf again, a retry still gets its first answer.
	receive(t, other.Admin(), "W1", "B", 100)
	for s := range maps.Clone(tills.answers) {
		if reply := tills.buy(s); reply.Header.Get("Idempotent-Replayed") != "true" {
			t.Fatalf("the retry of %s is not marked as a replay", s.key)
		}
	}
	if sold := tills.judge(url); sold != 100 || len(tills.answers) != 200 {
		t.Errorf("%d of %d buyers were sold a unit, want 100 of 200", sold, len(tills.answers))
	}
}

func TestAFrozenServerDoesNotKeepItsStockLocked(t *testing.T) {
	t.Parallel()
	url := pgtest.Cluster(t).URL()
	frozen, other := fefotest.Serve(t, "--database-url", url+"&application_name=frozen"),
		fefotest.Serve(t, "--database-url", url)
	stock(t, frozen, plenty, "W1")
	tills := newTills(t, frozen)
	stop := tills.trade()

	var since time.Time
	pgtest.Eventually(t, "the server is frozen while it has the shelf locked", func() bool {
		frozen.Signal(t, syscall.SIGSTOP)
		since = time.Now()
		caught := fefotest.Value[bool](t, url, `SELECT EXISTS (SELECT FROM pg_stat_activity a
			JOIN shelves s ON s.xmax = a.backend_xid
			WHERE application_name = 'frozen' AND state = 'idle in transaction')`)
		if !caught {
			frozen.Signal(t, syscall.SIGCONT)
		}
		return caught
	})
	meanwhile := sale{"W1", "meanwhile"}
	reply := newTills(t, other).buy(meanwhile)
	wantStatus(t, "a sale on the other server", reply, http.StatusCreated)
	t.Logf("recovery: a server frozen in a transaction, until the other sells that SKU: %v",
		time.Since(since).Round(10*time.Millisecond))
	tills.note(meanwhile, reply)

	// It wakes with a decision that was made under locks that it has lost.
	frozen.Signal(t, syscall.SIGCONT)
	tills.waitForSales()
	stop()
	tills.judge(url)
}
