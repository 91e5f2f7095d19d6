package drills

import (
	"net/http"
	"strings"
	"testing"

	"github.com/fefo/fefo/test/fefotest"
	"github.com/fefo/fefo/test/pgtest"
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
		admin.Must(t, "GET /v1/allocations/"+sold.Get("id"), "", "Consistency-Token", sold.Header.Get("Consistency-Token"))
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
	if reply := server.Admin().Do(t, "GET /v1/batches", ""); reply.Status != http.StatusServiceUnavailable || !strings.Contains(reply.Get("detail"), "statement_timeout") {
		t.Errorf("got %s", reply.Body)
	}
}

func TestAServerIsNotReadyWhileOnlyAnAsynchronousStandbyIsConnected(t *testing.T) {
	t.Parallel()
	primary := ownedCluster(t)
	primary.Standby(t, "reports")
	server := fefotest.Serve(t, "--database-url", primary.URL()+asOwner)
	waitUntil(t, primary.URL(), "it streams", `SELECT EXISTS (SELECT FROM pg_stat_replication WHERE state = 'streaming')`)
	for _, step := range []struct {
		standby string
		status  int
	}{{"another", http.StatusServiceUnavailable}, {"reports", http.StatusOK}} {
		primary.Exec(t, "ALTER SYSTEM SET synchronous_standby_names = '"+step.standby+"'")
		primary.Exec(t, "SELECT pg_reload_conf()")
		waitForReadiness(t, server, step.status)
	}
}
