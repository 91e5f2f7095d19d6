package drills

import (
	"net/http"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/fefo/fefo/test/fefotest"
	"github.com/fefo/fefo/test/pgtest"
	"github.com/fefo/fefo/test/servertest"
)

func hold(t *testing.T, admin servertest.Client) string {
	t.Helper()
	return admin.Must(t, sell,
		`{"warehouse": "W1", "mode": "hold", "lines": [{"sku": "MILK", "quantity": 1}]}`).Get("id")
}

func endOfFeed(t *testing.T, admin servertest.Client) string {
	t.Helper()
	return admin.Must(t, "GET /v1/events?limit=500", "").Get("next_cursor")
}

// lostStretch is what callers took from a database after the point that it was taken back to.
type lostStretch struct {
	holds              []string
	keptCursor, cursor string
}

func tradeOn(t *testing.T, admin servertest.Client, keptCursor string) lostStretch {
	lost := lostStretch{keptCursor: keptCursor}
	for range 5 {
		lost.holds = append(lost.holds, hold(t, admin))
	}
	lost.cursor = endOfFeed(t, admin)
	return lost
}

func (lost lostStretch) staysLost(t *testing.T, admin servertest.Client) {
	t.Helper()
	first := hold(t, admin)
	for range 20 {
		hold(t, admin)
	}
	for _, id := range lost.holds {
		wantStatus(t, "confirming a lost hold", admin.Do(t, "POST /v1/allocations/"+id+"/confirm", ""),
			http.StatusNotFound)
	}
	refusal := admin.Do(t, "GET /v1/events?cursor="+lost.cursor, "")
	if refusal.Status != http.StatusUnprocessableEntity || refusal.Get("resume_cursor") != lost.keptCursor {
		t.Errorf("want to resume at %s, got %s", lost.keptCursor, refusal.Body)
	}
	if next := admin.Must(t, "GET /v1/events?cursor="+lost.keptCursor, ""); !strings.Contains(string(next.Body),
		first) {
		t.Errorf("the feed resumes without %s: %.300s", first, next.Body)
	}
}

func TestWhatARestoreLostIsNeverGivenOutAgain(t *testing.T) {
	t.Parallel()
	cluster := pgtest.Cluster(t)
	server := fefotest.Serve(t, "--database-url", cluster.URL())
	stock(t, server, plenty, "W1")
	file, kept := filepath.Join(t.TempDir(), "fefo.dump"), endOfFeed(t, server.Admin())
	runOn(t, cluster, "pg_dump", "--format=custom", "--file", file, cluster.URL())
	for range 2 { // the second time, it loses a whole era
		lost := tradeOn(t, server.Admin(), kept)
		server.Stop(t)
		runOn(t, cluster, "pg_restore", "--clean", "--single-transaction", "--dbname", cluster.URL(), file)
		server.Start(t)
		lost.staysLost(t, server.Admin())
	}
}

func TestConsumersLearnWhatEachOfTwoRestoresLost(t *testing.T) {
	t.Parallel()
	cluster := pgtest.Cluster(t)
	server := fefotest.Serve(t, "--database-url", cluster.URL())
	stock(t, server, plenty, "W1")
	inbox, order := addInbox(t, server), hold(t, server.Admin())
	backUp := func() (file, cursor string) {
		file = filepath.Join(t.TempDir(), "fefo.dump")
		pgtest.Eventually(t, "all is delivered", func() bool {
			return server.Admin().Must(t, "GET /v1/webhooks", "").Get("items.0.status") == "up_to_date"
		})
		runOn(t, cluster, "pg_dump", "--format=custom", "--file", file, cluster.URL())
		return file, endOfFeed(t, server.Admin())
	}
	restore := func(file, wantKept string) {
		server.Stop(t)
		runOn(t, cluster, "pg_restore", "--clean", "--single-transaction", "--dbname", cluster.URL(), file)
		server.Start(t)
		sequence, _, _ := strings.Cut(wantKept, "-")
		if got := inbox.next(t); got.Get("type") != "feed.rewound" || got.Get("data.resume_after") != sequence {
			t.Fatalf("want a rewind to %s, got %s", sequence, got.Body)
		}
	}
	older, olderEnd := backUp()
	server.Admin().Must(t, "POST /v1/allocations/"+order+"/confirm", "")
	confirmed := inbox.next(t)
	newer, newerEnd := backUp()

	restore(older, olderEnd)
	server.Admin().Must(t, "POST /v1/allocations/"+order+"/release", "")
	released, cursor := inbox.next(t), endOfFeed(t, server.Admin())
	was, _ := strconv.ParseInt(confirmed.Get("sequence"), 10, 64)
	if is, _ := strconv.ParseInt(released.Get("sequence"), 10, 64); is <= was {
		t.Errorf("%s is not newer than %s", released.Body, confirmed.Body)
	}

	restore(newer, newerEnd)
	if refusal := server.Admin().Do(t, "GET /v1/events?cursor="+cursor, ""); refusal.Get("resume_cursor") != olderEnd {
		t.Errorf("want to resume at %s, got %s", olderEnd, refusal.Body)
	}
	page := server.Admin().Must(t, "GET /v1/events?cursor="+olderEnd, "")
	if page.Get("items") != "["+string(confirmed.Body)+"]" {
		t.Errorf("want only the confirm, got %s", page.Body)
	}
}

func TestAServerForgetsWhatAnAsynchronousFailoverLost(t *testing.T) {
	t.Parallel()
	primary := pgtest.Cluster(t)
	standby := primary.Standby(t, "standby")
	flags := []string{"--database-url", pgtest.URLAt(primary.Addr() + "," + standby.Addr())}
	idle, other := fefotest.Serve(t, flags...).Admin(), fefotest.Serve(t, flags...)
	stock(t, other, plenty, "W1")
	kept := endOfFeed(t, idle)
	waitUntil(t, standby.URL(), "the standby has it all", `SELECT max(position) = $1 FROM feed`,
		fefotest.Value[int](t, primary.URL(), `SELECT max(position) FROM feed`))
	standby.Stop(t)

	const saleInNorth = `{"warehouse": "NORTH", "lines": [{"sku": "MILK", "quantity": 1}]}`
	idle.Must(t, "PUT /v1/warehouses/NORTH", `{"name": "North", "time_zone": "UTC"}`)
	idle.Must(t, "PUT /v1/products/MILK", `{"stop_sale_days": 1}`)
	receive(t, idle, "NORTH", "N", 5)
	idle.Must(t, sell, saleInNorth)
	idle.Must(t, "GET /v1/stock", "")
	lost := tradeOn(t, idle, kept)
	primary.Kill(t)
	standby.Restart(t)
	standby.Promote(t)
	waitForReadiness(t, other, http.StatusOK)

	other.Admin().Must(t, "PUT /v1/warehouses/SOUTH", `{"name": "South", "time_zone": "UTC"}`)
	receive(t, other.Admin(), "SOUTH", "S", 5)
	pgtest.Eventually(t, "NORTH is unknown", func() bool {
		reply := idle.Do(t, sell, saleInNorth)
		if reply.Status == http.StatusCreated {
			t.Fatalf("a lost warehouse sold %s", reply.Body)
		}
		return reply.Get("code") == "unknown_warehouse"
	})
	idle.Must(t, "GET /v1/stock?warehouse=SOUTH", "")
	lost.staysLost(t, idle)
}
