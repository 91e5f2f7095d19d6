package drills

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/fefo/fefo/test/fefotest"
	"github.com/fefo/fefo/test/pgtest"
	"github.com/fefo/fefo/test/servertest"
)

// ownedCluster has a role without privileges, for asOwner.
func ownedCluster(t *testing.T, settings ...string) *pgtest.Server {
	cluster := pgtest.Cluster(t, settings...)
	cluster.Exec(t, "CREATE ROLE shop LOGIN; ALTER DATABASE postgres OWNER TO shop")
	return cluster
}

func TestAShopRunsUnderAPublicationAndWithoutTheLogFunctions(t *testing.T) {
	t.Parallel()
	cluster := ownedCluster(t)
	cluster.Exec(t, "CREATE PUBLICATION everything FOR ALL TABLES")
	server := fefotest.Serve(t, "--database-url", cluster.URL()+asOwner)
	stock(t, server, plenty, "W1")
	cluster.Exec(t, "REVOKE EXECUTE ON FUNCTION pg_current_wal_flush_lsn FROM public")
	admin := server.Admin()
	for _, key := range []string{"first", "second"} {
		sold := sale{"W1", key}.sendOnce(t, server)
		wantStatus(t, "a sale", sold, http.StatusCreated)
		admin.Must(t, "GET /v1/allocations/"+sold.Get("id"), "", "Consistency-Token",
			sold.Header.Get("Consistency-Token"))
	}
	admin.Must(t, "POST /v1/recalls", `{"sku": "MILK", "all_lots": true, "reason": "Glass"}`)
	admin.Must(t, "GET /v1/events", "")
	keyless := fefotest.Value[string](t, cluster.URL(), `SELECT coalesce(string_agg(relname, ' '), '') FROM pg_class c
		WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace AND relreplident <> 'f'
			AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisprimary)`)
	if keyless != "" {
		t.Errorf("these tables have no replica identity: %s", keyless)
	}
}

func TestAStatementTimeoutIsNamed(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	server := fefotest.Serve(t, "--database-url", url+"&statement_timeout=300")
	stock(t, server, plenty, "W1")
	defer holdLock(t, url, `LOCK TABLE batches`)()
	if reply := server.Admin().Do(t, "GET /v1/batches", ""); reply.Status != http.StatusServiceUnavailable ||
		!strings.Contains(reply.Get("detail"), "statement_timeout") {
		t.Errorf("got %s", reply.Body)
	}
}

func TestAServerIsNotReadyWhileOnlyAnAsynchronousStandbyIsConnected(t *testing.T) {
	t.Parallel()
	primary := ownedCluster(t)
	primary.Standby(t, "reports")
	server := fefotest.Serve(t, "--database-url", primary.URL()+asOwner)
	waitUntil(t, primary.URL(), "it streams",
		`SELECT EXISTS (SELECT FROM pg_stat_replication WHERE state = 'streaming')`)
	for _, step := range []struct {
		standby string
		status  int
	}{{"another", http.StatusServiceUnavailable}, {"reports", http.StatusOK}} {
		primary.Exec(t, "ALTER SYSTEM SET synchronous_standby_names = '"+step.standby+"'")
		primary.Exec(t, "SELECT pg_reload_conf()")
		waitForReadiness(t, server, step.status)
	}
}

func TestNothingIsAcknowledgedOrServedWhoseWaitForTheStandbyWasCancelled(t *testing.T) {
	t.Parallel()
	primary := ownedCluster(t, "client_min_messages=error")
	server := fefotest.Serve(t, "--database-url", primary.URL()+asOwner)
	stock(t, server, plenty, "W1")
	admin, inbox := server.Admin(), addInbox(t, server)
	hook := "/v1/webhooks/" + admin.Must(t, "GET /v1/webhooks", "").Get("items.0.id")
	primary.Exec(t, "ALTER SYSTEM SET synchronous_standby_names = 'nobody'")
	primary.Exec(t, "SELECT pg_reload_conf()")
	waitForReadiness(t, server, http.StatusServiceUnavailable)
	const cancelWaits = `SELECT count(pg_cancel_backend(pid)) FROM pg_stat_activity WHERE wait_event = 'SyncRep'`
	wantUnconfirmed := func(request, body string) {
		replied := make(chan servertest.Reply, 1)
		go func() { replied <- admin.Do(t, request, body) }()
		pgtest.Eventually(t, request+" is answered", func() bool {
			primary.Exec(t, cancelWaits)
			return len(replied) > 0
		})
		reply := <-replied
		if reply.Status != http.StatusServiceUnavailable || !strings.Contains(reply.Get("detail"), "confirm") {
			t.Errorf("%s: %d %s", request, reply.Status, reply.Body)
		}
	}
	wantUnconfirmed("POST "+hook+"/replay", "{}")
	wantUnconfirmed("POST /v1/webhooks", `{"url": "`+inbox.url+`"}`)
	wantUnconfirmed("POST /v1/tokens", `{"name": "till", "role": "pos"}`)
	wantUnconfirmed("DELETE /v1/webhooks/1", "")
	wantUnconfirmed("GET /readyz", "")
	wantUnconfirmed(sell, sale{"W1", "unconfirmed"}.body())
	for start := time.Now(); time.Since(start) < time.Second; { // long enough for a delivery
		wantUnconfirmed("GET /v1/events", "")
	}
	if len(inbox.events) > 0 {
		t.Errorf("delivered %s", <-inbox.events)
	}
	primary.Exec(t, "ALTER SYSTEM RESET synchronous_standby_names")
	primary.Exec(t, "SELECT pg_reload_conf()")
	if got := inbox.next(t).Get("type"); got != "allocation.confirmed" {
		t.Errorf("once no standby is needed, the webhook got %s", got)
	}
}

func TestAServerIsNotReadyWithoutAFunctionThatSalesNeed(t *testing.T) {
	t.Parallel()
	cluster := ownedCluster(t)
	server := fefotest.Serve(t, "--database-url", cluster.URL()+asOwner)
	stock(t, server, plenty, "W1")
	for _, function := range []string{"pg_relation_filepath", "pg_postmaster_start_time"} {
		cluster.Exec(t, "REVOKE EXECUTE ON FUNCTION "+function+" FROM public")
		ready, sold := server.Admin().Do(t, "GET /readyz", ""), sale{"W1", function}.sendOnce(t, server)
		for _, reply := range []servertest.Reply{ready, sold} {
			if reply.Status != http.StatusServiceUnavailable || !strings.Contains(reply.Get("detail"), function) {
				t.Errorf("without %s: %s", function, reply.Body)
			}
		}
		cluster.Exec(t, "GRANT EXECUTE ON FUNCTION "+function+" TO public")
		waitForReadiness(t, server, http.StatusOK)
	}
}
