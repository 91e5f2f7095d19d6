package drills

import (
	"net/http"
	"testing"

	"github.com/fefo/fefo/test/fefotest"
	"github.com/fefo/fefo/test/pgtest"
)

// asOwner, added to a synchronousPair's URL, connects as a role that owns the database and has no other privilege.
const asOwner = "&user=shop"

// synchronousPair is a primary that acknowledges only what its standby has on disk.
func synchronousPair(t *testing.T) (primary, standby *pgtest.Server) {
	t.Helper()
	primary = ownedCluster(t, "client_min_messages=error")
	standby = primary.Standby(t, "standby")
	primary.Exec(t, "ALTER SYSTEM SET synchronous_standby_names = 'standby'")
	primary.Exec(t, "SELECT pg_reload_conf()")
	waitUntil(t, primary.URL(), "the standby is synchronous",
		`SELECT EXISTS (SELECT FROM pg_stat_replication WHERE sync_state = 'sync')`)
	return primary, standby
}

func TestPromotingASynchronousStandbyLosesAndDoublesNoSale(t *testing.T) {
	t.Parallel()
	primary, standby := synchronousPair(t)
	flags := []string{
		"--database-url", pgtest.URLAt(primary.Addr()+","+standby.Addr()) + asOwner, "--replica-url",
		standby.URL() + asOwner,
	}
	one, other := fefotest.Serve(t, flags...), fefotest.Serve(t, flags...)
	stock(t, one, plenty, "W1")
	tills := newTills(t, one, other)
	early := sale{"W1", "early"}
	token := tills.buy(early).Header.Get("Consistency-Token")
	stop := tills.trade()

	primary.Kill(t)
	// The standby answers, and is in the URL, but it takes no writes yet.
	waitForReadiness(t, one, http.StatusServiceUnavailable)
	waitForReadiness(t, other, http.StatusServiceUnavailable)
	tills.recovers("promotion of the standby", func() { standby.Promote(t) })
	waitForReadiness(t, one, http.StatusOK)
	waitForReadiness(t, other, http.StatusOK)
	stop()

	// A key and a token from before the failover are still good.
	tills.buy(early)
	if read := other.Admin().Must(t, "GET /v1/allocations?order_ref=early", "", "Consistency-Token",
		token); read.Get("items.0.status") != "confirmed" {
		t.Errorf("a read with a token of the old primary: %s", read.Body)
	}
	tills.judge(standby.URL())
}

func TestAPrimaryThatFallsSilentIsLeftForThePromotedStandby(t *testing.T) {
	t.Parallel()
	primary, standby := synchronousPair(t)
	server := fefotest.Serve(t, "--database-url", pgtest.URLAt(primary.Addr()+","+standby.Addr()))
	stock(t, server, plenty, "W1")
	tills := newTills(t, server)
	stop := tills.trade()
	defer primary.Kill(t)
	tills.recovers("a primary that hangs with its connections open, and promotion", func() {
		primary.Freeze(t)
		standby.Promote(t)
	})
	waitForReadiness(t, server, http.StatusOK)
	stop()
	tills.judge(standby.URL())
}

func TestAPlannedSwitchoverToAnAsynchronousStandbyLosesNothing(t *testing.T) {
	t.Parallel()
	primary := pgtest.Cluster(t)
	standby := primary.Standby(t, "standby")
	server := fefotest.Serve(t, "--database-url", pgtest.URLAt(standby.Addr()+","+primary.Addr()))
	stock(t, server, plenty, "W1")
	tills := newTills(t, server)
	stop := tills.trade()
	waitUntil(t, primary.URL(), "the standby streams",
		`SELECT EXISTS (SELECT FROM pg_stat_replication WHERE state = 'streaming')`)
	tills.recovers("a planned switchover: stop the primary, promote the standby", func() {
		primary.Stop(t)
		standby.Promote(t)
	})
	stop()
	tills.judge(standby.URL())
}

func TestNoSaleIsAcknowledgedBeforeTheSynchronousStandbyHasIt(t *testing.T) {
	t.Parallel()
	primary, standby := synchronousPair(t)
	server := fefotest.Serve(t, "--database-url", primary.URL()+asOwner)
	stock(t, server, plenty, "W1")
	tills := newTills(t, server)

	// Either of these ends a commit's wait, and leaves the sale on the primary alone.
	for _, interrupt := range []string{"pg_terminate_backend", "pg_cancel_backend"} {
		standby.Stop(t)
		waitForReadiness(t, server, http.StatusServiceUnavailable)
		s := sale{"W1", interrupt}
		replied := s.inBackground(t, server)
		waitUntil(t, primary.URL(), "the commit's wait is interrupted", `SELECT count(`+interrupt+`(pid)) > 0
			FROM pg_stat_activity a JOIN shelves s ON s.xmax = a.backend_xid WHERE wait_event = 'SyncRep'`)
		pgtest.Eventually(t, "the replay waits for the standby", func() bool {
			select {
			case reply := <-replied:
				wantStatus(t, "a sale that the standby lacks, after "+interrupt, reply, http.StatusServiceUnavailable)
				replied = s.inBackground(t, server)
			default:
			}
			return fefotest.Value[bool](t, primary.URL(), `SELECT EXISTS (SELECT FROM pg_stat_activity a
				JOIN operations o ON o.xmax = a.backend_xid
				WHERE wait_event = 'SyncRep' AND key = $1)`, s.key)
		})
		standby.Restart(t)
		if reply := <-replied; reply.Status != http.StatusServiceUnavailable {
			tills.note(s, reply)
		}
		wantStatus(t, "the replay", tills.buy(s), http.StatusCreated)
		waitForReadiness(t, server, http.StatusOK)
	}
	primary.Kill(t)
	standby.Promote(t)
	tills.judge(standby.URL())
}
