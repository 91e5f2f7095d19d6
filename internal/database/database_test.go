package database_test

import (
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/migrations"
	"github.com/fefo/fefo/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, url string) *database.Primary {
	primary, err := database.Open(t.Context(), url)
	must(t, err)
	t.Cleanup(primary.Close)
	return primary
}

// fill leaves the pool with many connections that were in use a moment ago.
func fill(t *testing.T, primary *database.Primary) {
	var held []*pgxpool.Conn
	for range 8 {
		conn, err := primary.Acquire(t.Context())
		must(t, err)
		held = append(held, conn)
	}
	for _, conn := range held {
		conn.Release()
	}
}

func failuresOf(t *testing.T, primary *database.Primary, writes int) (failures int) {
	for range writes {
		if _, err := primary.Exec(t.Context(), `INSERT INTO sales DEFAULT VALUES`); err != nil {
			failures++
			if !database.IsOutage(err) {
				t.Errorf("not reported as an outage: %v", err)
			}
		}
	}
	return failures
}

func TestURLSetsThePoolSizeAndStillMigrates(t *testing.T) {
	t.Parallel()
	url := pgtest.EmptyURL(t)
	must(t, migrations.Up(t.Context(), url+"&pool_max_conns=2"))
	for suffix, want := range map[string][2]int32{
		"": {database.DefaultConnections, 4}, "&pool_max_conns=2": {2, 2}, "&pool_max_conns=40": {40, 4},
	} {
		capped, err := database.NewPool(t.Context(), url+suffix, database.PoolOptions{Connections: 4, Capped: true})
		must(t, err)
		if got := [2]int32{open(t, url+suffix).Stat().MaxConns(), capped.Stat().MaxConns()}; got != want {
			t.Errorf("%q gives pools of %v, want %v", suffix, got, want)
		}
		capped.Close()
	}
}

func TestDirectConnectionPreparesItsStatements(t *testing.T) {
	t.Parallel()
	var prepared int
	must(t, open(t, pgtest.EmptyURL(t)).QueryRow(t.Context(),
		`SELECT count(*) FROM pg_prepared_statements`).Scan(&prepared))
	if prepared == 0 {
		t.Error("no statement is prepared")
	}
}

func TestBehindPgBouncerNoStatementNeedsItsSession(t *testing.T) {
	t.Parallel()
	primary := open(t, pgtest.Cluster(t).PgBouncer(t, 1))
	// Both clients get the one session, where a second statement of the same name would be refused.
	for i := range 2 {
		conn, err := primary.Acquire(t.Context())
		must(t, err)
		defer conn.Release()
		var sum int
		batch := new(pgx.Batch)
		batch.Queue(`SELECT $1::integer + 1`, i).QueryRow(func(row pgx.Row) error { return row.Scan(&sum) })
		must(t, conn.SendBatch(t.Context(), batch).Close())
		if sum != i+1 {
			t.Errorf("sum = %d", sum)
		}
	}
}

func TestPoolFollowsThePrimaryAndFailsAtMostOneRequest(t *testing.T) {
	t.Parallel()
	first := pgtest.Cluster(t)
	first.Exec(t, `CREATE TABLE sales ()`)
	second := first.Standby(t, "second")
	primary := open(t, pgtest.URLAt(second.Addr()+","+first.Addr()))
	expectAtMost := func(want int, when string) {
		t.Helper()
		if failures := failuresOf(t, primary, 10); failures > want {
			t.Errorf("%s, %d writes failed", when, failures)
		}
	}
	expectAtMost(0, "with a standby listed first")

	second.Promote(t)
	first.Exec(t, `ALTER SYSTEM SET default_transaction_read_only = on`)
	primary = open(t, pgtest.URLAt(first.Addr()+","+second.Addr()))
	fill(t, primary)
	first.Exec(t, `SELECT pg_reload_conf(), pg_sleep(0.2)`)
	expectAtMost(1, "after the primary turned read-only")

	fill(t, primary)
	second.Exec(t,
		`SELECT pg_terminate_backend(pid), pg_sleep(0.01) FROM pg_stat_activity WHERE application_name = 'fefo'`)
	expectAtMost(1, "after every connection was cut")
}

func TestTokenSaysHowFarTheLogHadCome(t *testing.T) {
	t.Parallel()
	got, err := database.Token("0000000A-1F/B0").Position()
	must(t, err)
	if want := (database.Position{Timeline: 10, LSN: 0x1F_0000_00B0}); got != want {
		t.Errorf("position = %+v, want %+v", got, want)
	}
	if now, err := open(t, pgtest.EmptyURL(t)).Token(t.Context()).Position(); err != nil || now.LSN == 0 {
		t.Errorf("the position now is %+v, %v", now, err)
	}
}
