package migrations_test

import (
	"bytes"
	_ "embed"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/fefo/fefo/internal/localdb"
	"github.com/fefo/fefo/inventory/reconcile"
	"github.com/fefo/fefo/migrations"
	"github.com/fefo/fefo/test/fefotest"
	"github.com/fefo/fefo/test/pgtest"
)

// The versions of the first release, and of the script that the orders move after.
const firstFormat, beforeTheMove = 3, 9

//go:embed testdata/orders.sql
var ordersSQL string

// fillFirstFormat takes a multiple of 4. The orders' ids are 1000, 1005 and so on, in warehouses 1 to 4 in turn.
func fillFirstFormat(t testing.TB, url string, orders int) {
	must(t, migrations.UpTo(t.Context(), url, firstFormat))
	session(t, url, strings.ReplaceAll(ordersSQL, "{orders}", fmt.Sprint(orders)))
}

func wantValue(t *testing.T, url, want, sql string) {
	t.Helper()
	if got := fefotest.Value[string](t, url, `SELECT (`+sql+`)::text`); got != want {
		t.Errorf("%s: got %s, want %s", sql, got, want)
	}
}

// It is not parallel, since it reads the process's log.
func TestAMoveOfOrdersThatIsKilledGoesOnFromItsLastCommit(t *testing.T) {
	url := pgtest.EmptyURL(t)
	fillFirstFormat(t, url, 8000)
	must(t, migrations.UpTo(t.Context(), url, beforeTheMove))
	// Uncommitted, a row with the last order's id makes the last transaction wait.
	blocker := session(t, url, `BEGIN; INSERT INTO allocations (id, warehouse_id, version, created_at, status,
		order_ref, form) VALUES (1000 + 5 * 7999, 4, 1, now(), '', '', '')`)
	killed := make(chan error, 1)
	go func() { killed <- migrations.Up(t.Context(), url) }()
	pgtest.Eventually(t, "the move is killed after its first commit", func() bool {
		return fefotest.Value[bool](t, url, `SELECT count(pg_terminate_backend(pid)) > 0 FROM pg_stat_activity
			WHERE datname = current_database() AND state = 'active' AND query LIKE 'copy "allocations"%'
			AND backend_xid::text <> (SELECT xmin::text FROM moved_orders WHERE last_id > 0)`)
	})
	if <-killed == nil {
		t.Fatal("the killed migration reported success")
	}
	_, err := blocker.Exec(t.Context(), `ROLLBACK`)
	must(t, err)
	wantCurrent(t, url, false)
	wantValue(t, url, "true", `SELECT count(*) BETWEEN 1000 AND 7000 FROM allocations`)

	var printed bytes.Buffer
	log.SetOutput(&printed)
	defer log.SetOutput(os.Stderr)
	must(t, migrations.Up(t.Context(), url))
	if !strings.Contains(printed.String(), "moving the orders moved=8000 of=8000") {
		t.Errorf("it printed %q", &printed)
	}
	wantCurrent(t, url, true)
	wantValue(t, url, "8000", `SELECT count(*) FROM allocations`)
	wantValue(t, url, "800", `SELECT count(*) FROM allocation_serials`)
	wantValue(t, url, "800", `SELECT count(*) FROM scanned_labels WHERE expires_on = '2059-12-31'`)
	wantValue(t, url, "240", `SELECT count(*) FROM ledger WHERE sold_at = at - interval '1 hour'`)
	report, err := reconcile.Database(t.Context(), url)
	if err != nil || !report.OK {
		t.Errorf("the books do not agree: %v %v", report.Problems, err)
	}
}

func TestAnOrderThatCannotBeReadStopsTheMoveAndIsNamed(t *testing.T) {
	t.Parallel()
	for _, damage := range []string{`DELETE FROM operations`, `UPDATE operations SET reply = '{}', data = NULL`} {
		url := pgtest.EmptyURL(t)
		fillFirstFormat(t, url, 4)
		session(t, url, damage+` WHERE key = 'key-1'`)
		err := migrations.Up(t.Context(), url)
		if err == nil || !strings.Contains(err.Error(), "order 2-1005 is missing") {
			t.Errorf("after %s: got %v", damage, err)
		}
		wantValue(t, url, "4", `SELECT count(*) FROM former_allocations`)
	}
}

var benchOrders = flag.Int("orders", 100_000, "how many orders BenchmarkUpgrade migrates: a multiple of 4")

// BenchmarkUpgrade takes a private database, with its usual settings, from the first format to this one.
func BenchmarkUpgrade(b *testing.B) {
	var url string
	for b.Loop() {
		b.StopTimer()
		private, err := localdb.Start(b.Context(), localdb.Options{Dir: pgtest.DataDir(b)})
		must(b, err)
		b.Cleanup(func() { must(b, private.Stop()) })
		url = private.URL()
		fillFirstFormat(b, url, *benchOrders)
		session(b, url, `VACUUM ANALYZE`)
		session(b, url, `CHECKPOINT`)
		b.StartTimer()
		must(b, migrations.Up(b.Context(), url))
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys>>20), "peak-MiB")
	size := fefotest.Value[float64](b, url, `SELECT sum(pg_total_relation_size(oid))::float8 FROM pg_class
		WHERE relkind = 'r' AND relname LIKE 'allocation%'`)
	b.ReportMetric(size/float64(*benchOrders), "B/order")
	b.ReportMetric(b.Elapsed().Seconds()/float64(b.N), "seconds")
}
