package drills

import (
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/fefo/fefo/internal/localdb"
	"github.com/fefo/fefo/test/fefotest"
	"github.com/fefo/fefo/test/pgtest"
)

// crashes is how often a drill kills, since each time it hits the sales at another point.
const crashes = 3

func TestKillingTheServerLosesAndDoublesNoSale(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	server := fefotest.Serve(t, "--database-url", url)
	stock(t, server, plenty, "W1")
	tills := newTills(t, server)
	stop := tills.trade()
	for range crashes {
		server.Kill(t)
		tills.recovers("kill -9 of the server", func() { server.Start(t) })
	}
	stop()
	tills.judge(url)
}

func TestKillingPostgreSQLLosesAndDoublesNoSale(t *testing.T) {
	t.Parallel()
	// A careless default must not make fefo acknowledge a sale that is not on disk.
	cluster := pgtest.Cluster(t, "synchronous_commit=off", "wal_writer_delay=10s")
	server := fefotest.Serve(t, "--database-url", cluster.URL())
	stock(t, server, plenty, "W1")
	tills := newTills(t, server)
	stop := tills.trade()
	for range crashes {
		cluster.Kill(t)
		waitForReadiness(t, server, http.StatusServiceUnavailable)
		server.Admin().Must(t, "GET /healthz", "")
		tills.recovers("kill -9 of PostgreSQL", func() { cluster.Restart(t) })
		waitForReadiness(t, server, http.StatusOK)
	}
	stop()
	tills.judge(cluster.URL())
}

// openPrivate reaches the database in dir, and runs it if no server does.
func openPrivate(t *testing.T, dir string) *localdb.Server {
	t.Helper()
	private, err := localdb.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := private.Stop(); err != nil {
			t.Error(err)
		}
	})
	return private
}

func TestThePrivateDatabaseKeepsEverySaleThroughKillsAndStops(t *testing.T) {
	t.Parallel()
	dir := pgtest.DataDir(t)
	server := fefotest.Serve(t, "--data-dir", dir)
	stock(t, server, plenty, "W1")
	private := openPrivate(t, dir)
	tills := newTills(t, server)
	stop := tills.trade()

	server.Kill(t)
	tills.recovers("kill -9 of the server, with the private database", func() { server.Start(t) })

	tills.recovers("kill -9 of the private PostgreSQL, which fefo restarts", func() {
		killed := private.PID()
		pgtest.KillCluster(t, killed)
		pgtest.Eventually(t, "PostgreSQL runs again", func() bool { return private.PID() != killed })
	})

	server.Signal(t, syscall.SIGSTOP)
	pgtest.KillCluster(t, private.PID())
	server.Kill(t)
	tills.recovers("kill -9 of both", func() { server.Start(t) })

	tills.recovers("a clean stop and start, with the private database", func() {
		server.Stop(t)
		server.Start(t)
	})
	stop()
	tills.judge(private.URL())
	server.Stop(t)
	fefotest.MustRun(t, "verify", "--data-dir", dir)
}

func TestAGracefulShutdownAnswersEverySaleThatItBooks(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	server := fefotest.Serve(t, "--database-url", url)
	stock(t, server, plenty, "W1", "W2")
	tills := newTills(t, server)
	stop := tills.trade()

	// One sale is certain to be in progress when the signal comes: it waits for a lock.
	release := holdLock(t, url, `SELECT FROM shelves WHERE warehouse_id = 2 FOR UPDATE`)
	timeouts := metric(t, server, "fefo_lock_timeouts_total")
	waiting := sale{"W2", "waiting"}
	replied := waiting.inBackground(t, server)
	pgtest.Eventually(t, "the sale waits", func() bool {
		return metric(t, server, "fefo_lock_timeouts_total") > timeouts
	})
	server.Signal(t, syscall.SIGTERM)
	pgtest.Eventually(t, "the server is stopping", func() bool { return strings.Contains(server.Log(t), "stopping") })
	release()
	reply := <-replied
	wantStatus(t, "the sale in progress", reply, http.StatusCreated)
	tills.note(waiting, reply)
	if code := server.Wait(t); code != 0 {
		t.Fatalf("the server stopped with exit code %d", code)
	}

	// No server runs, so no retry can have fetched an answer that the first one owed.
	booked := fefotest.Value[int](t, url, `SELECT count(*) FROM allocations`)
	pgtest.Eventually(t, "every booked sale has its answer", func() bool { return tills.answered() == booked })
	tills.recovers("a start after a clean stop", func() { server.Start(t) })
	stop()
	tills.judge(url)
}
