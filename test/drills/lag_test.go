package drills

import (
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/fefo/fefo/internal/budget"
	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/internal/replica"
	"github.com/fefo/fefo/test/fefotest"
	"github.com/fefo/fefo/test/pgtest"
	"github.com/fefo/fefo/test/servertest"
)

// laggingShop is a server with a replica that applies each commit some time late.
type laggingShop struct {
	primary, standby *pgtest.Server
	server           *fefotest.Process
}

// openLaggingShop lets the replica have the opening stock before it begins to lag.
func openLaggingShop(t *testing.T, lag, maxLag time.Duration, units int, warehouses ...string) laggingShop {
	t.Helper()
	shop := laggingShop{primary: pgtest.Cluster(t)}
	shop.standby = shop.primary.Standby(t, "lagging")
	shop.server = fefotest.Serve(t, "--database-url", shop.primary.URL(), "--replica-url", shop.standby.URL(),
		"--max-replica-lag", maxLag.String())
	stock(t, shop.server, units, warehouses...)
	shop.waitForReplica(t)
	shop.standby.Exec(t, fmt.Sprintf("ALTER SYSTEM SET recovery_min_apply_delay = %d", lag.Milliseconds()))
	shop.standby.Exec(t, "SELECT pg_reload_conf()")
	return shop
}

// waitForReplica returns when the replica has caught up and serves reads.
func (s laggingShop) waitForReplica(t *testing.T) {
	t.Helper()
	written := fefotest.Value[string](t, s.primary.URL(), `SELECT pg_current_wal_flush_lsn()::text`)
	waitUntil(t, s.standby.URL(), "the replica has caught up", `SELECT pg_last_wal_replay_lsn() >= $1::text::pg_lsn`,
		written)
	reads := metric(t, s.server, "fefo_replica_reads_total")
	pgtest.Eventually(t, "the replica serves a read", func() bool {
		s.server.Admin().Must(t, "GET /v1/stock", "")
		return metric(t, s.server, "fefo_replica_reads_total") > reads
	})
}

func TestThreeWarehousesSellExactlyTheirStockWhateverTheLag(t *testing.T) {
	t.Parallel()
	for _, lag := range []time.Duration{50 * time.Millisecond, 300 * time.Millisecond, time.Second} {
		t.Run(lag.String(), func(t *testing.T) {
			t.Parallel()
			// The replica stays in service, so that a decision could go wrong by reading it.
			shop := openLaggingShop(t, lag, time.Minute, 100, "W1", "W2", "W3")
			tills := newTills(t, shop.server)
			tills.rush(600, "W1", "W2", "W3")
			if sold := tills.judge(shop.primary.URL()); sold != 300 {
				t.Errorf("%d units were sold, want 300", sold)
			}
			shop.waitForReplica(t)
			if left := fefotest.Value[int](t, shop.standby.URL(), `SELECT sum(quantity)::int FROM batches`); left != 0 {
				t.Errorf("the replica ends with %d units", left)
			}
		})
	}
}

func TestALaggingReplicaMisleadsNobodyAndStarvesNoSale(t *testing.T) {
	t.Parallel()
	const maxLag = 700 * time.Millisecond
	for _, lag := range []time.Duration{100 * time.Millisecond, time.Second, 5 * time.Second} {
		t.Run(lag.String(), func(t *testing.T) {
			t.Parallel()
			shop := openLaggingShop(t, lag, maxLag, 3, "W1")
			tills := newTills(t, shop.server)
			shop.decideOnFreshStock(t, tills)
			if lag > maxLag {
				stop := tills.trade()
				pgtest.Eventually(t, "the replica is ejected", func() bool {
					return metric(t, shop.server, "fefo_replica_admitted") == 0 &&
						metric(t, shop.server, "fefo_replica_ejections_total") > 0
				})
				shop.sellWhileReadsPileUp(t, tills)
				stop()
			}
			tills.judge(shop.primary.URL())
			shop.waitForReplica(t)
		})
	}
}

// decideOnFreshStock makes each step depend on the one just before, which the replica has yet to apply.
func (s laggingShop) decideOnFreshStock(t *testing.T, tills *tills) {
	t.Helper()
	admin := s.server.Admin()
	wantAvailable := func(write servertest.Reply, want int) {
		t.Helper()
		read := admin.Must(t, "GET /v1/stock", "", "Consistency-Token", write.Header.Get("Consistency-Token"))
		if got := read.Get("items.0.available"); got != strconv.Itoa(want) {
			t.Fatalf("a read with the write's token shows %s available, want %d", got, want)
		}
	}
	buy := func(key string, status, left int) {
		t.Helper()
		reply := tills.buy(sale{"W1", key})
		wantStatus(t, key, reply, status)
		wantAvailable(reply, left)
	}
	buy("first", http.StatusCreated, 2)
	buy("second", http.StatusCreated, 1)
	buy("last", http.StatusCreated, 0)
	buy("sold-out", http.StatusConflict, 0)
	wantAvailable(receive(t, admin, "W1", "B", 5), 5)
	buy("just-received", http.StatusCreated, 4)
	wantAvailable(admin.Must(t, "POST /v1/recalls", `{"sku": "MILK", "lots": ["B"], "reason": "drill"}`), 0)
	buy("just-recalled", http.StatusConflict, 0)
	wantAvailable(receive(t, admin, "W1", "C", plenty), plenty)
}

// sellWhileReadsPileUp has more reads stuck on the primary than it has connections for anything.
func (s laggingShop) sellWhileReadsPileUp(t *testing.T, tills *tills) {
	t.Helper()
	release := holdLock(t, s.primary.URL(), `LOCK transfers`)
	token := receive(t, s.server.Admin(), "W1", "D", 1).Header.Get("Consistency-Token")
	var readers sync.WaitGroup
	defer readers.Wait()
	defer release()
	for range 2 * (database.DefaultConnections + replica.Connections) {
		readers.Go(func() {
			reply, err := s.server.Admin().Try(t, "GET /v1/transfers", nil, "Consistency-Token", token)
			if err != nil || reply.Status != http.StatusOK && reply.Get("code") != "overloaded" {
				t.Errorf("a read that had to wait: %v %d %s", err, reply.Status, reply.Body)
			}
		})
	}
	waitUntil(t, s.primary.URL(), "the reads have all their share of connections stuck",
		`SELECT count(*) >= $1 FROM pg_locks WHERE relation = 'transfers'::regclass AND NOT granted`,
		budget.MostOf(replica.Connections))
	tills.waitForSales()
}
