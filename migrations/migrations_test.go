package migrations_test

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/fefo/fefo/migrations"
	"github.com/fefo/fefo/test/fefotest"
	"github.com/fefo/fefo/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// session runs a script on a connection that lasts until the test ends.
func session(t testing.TB, url, script string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	must(t, err)
	t.Cleanup(func() { _ = conn.Close(t.Context()) })
	_, err = conn.Exec(t.Context(), script)
	must(t, err)
	return conn
}

func wantCurrent(t *testing.T, url string, want bool) {
	t.Helper()
	if current, err := migrations.IsCurrent(t.Context(), url); current != want || err != nil {
		t.Fatalf("IsCurrent = %v, %v; want %v", current, err, want)
	}
}

func TestServersThatStartAtOnceMigrateOnce(t *testing.T) {
	t.Parallel()
	url := pgtest.EmptyURL(t)
	wantCurrent(t, url, false)
	var servers errgroup.Group
	for range 4 {
		servers.Go(func() error { return migrations.Up(t.Context(), url) })
	}
	must(t, servers.Wait())
	wantCurrent(t, url, true)
	must(t, migrations.Up(t.Context(), url))
}

func TestMigrationThatIsKilledIsFinishedByTheNextStart(t *testing.T) {
	t.Parallel()
	for when, obstacle := range map[string]string{
		"in the first script":                            `CREATE TABLE recalls ()`,
		"in a later script":                              `CREATE TABLE webhooks ()`,
		"between a script and the record of its version": `INSERT INTO schema_migrations VALUES (2, false)`,
	} {
		t.Run(when, func(t *testing.T) {
			t.Parallel()
			url := pgtest.EmptyURL(t)
			session(t, url, `CREATE TABLE schema_migrations (version bigint PRIMARY KEY, dirty boolean NOT NULL)`)
			// Uncommitted, the obstacle makes the statement that needs its name wait.
			blocker := session(t, url, "BEGIN; "+obstacle)
			killed := make(chan error, 1)
			go func() { killed <- migrations.Up(t.Context(), url) }()
			pgtest.Eventually(t, "the migration is stuck, and killed", func() bool {
				return fefotest.Value[bool](t, url, `SELECT count(pg_terminate_backend(pid)) > 0 FROM pg_stat_activity
					WHERE datname = current_database() AND wait_event = 'transactionid'`)
			})
			if <-killed == nil {
				t.Fatal("the killed migration reported success")
			}
			must(t, blocker.Close(t.Context()))
			wantCurrent(t, url, false)
			must(t, migrations.Up(t.Context(), url))
			wantCurrent(t, url, true)
		})
	}
}

func TestDatabaseOfANewerReleaseIsRefused(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	session(t, url, `UPDATE schema_migrations SET version = 9999`)
	wantCurrent(t, url, false)
	if err := migrations.Up(t.Context(), url); err == nil ||
		!strings.Contains(err.Error(), "version 9999, from a newer release") {
		t.Errorf("got %v, want a refusal that names the version", err)
	}
	if version := fefotest.Value[int](t, url, `SELECT version FROM schema_migrations`); version != 9999 {
		t.Errorf("the refusal left version %d", version)
	}
}

func TestEveryTableWithAWarehouseCanBeShardedAndIs(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	const byWarehouse = ` FROM pg_attribute a JOIN pg_class c ON c.oid = attrelid AND relkind = 'r' `
	if left := fefotest.Value[[]string](t, url, `SELECT array_agg(relname::text)`+byWarehouse+
		`WHERE attname = 'warehouse_id' AND relname <> ALL ($1)`, migrations.ShardedTables); len(left) > 0 {
		t.Errorf("%v would stay on the coordinator", left)
	}
	if keys := fefotest.Value[[]string](t, url, `SELECT array_agg(indexrelid::regclass::text)`+byWarehouse+
		`JOIN pg_index ON indrelid = c.oid WHERE attname = 'warehouse_id' AND indisunique
		AND attnum <> ALL (indkey)`); len(keys) > 0 {
		t.Errorf("Citus would refuse %v: they are unique without the warehouse", keys)
	}
}
