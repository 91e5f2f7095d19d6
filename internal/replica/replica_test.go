package replica_test

import (
	"context"
	"log/slog"
	"net"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/metrics"
	"github.com/fefo/fefo/internal/replica"
	"github.com/fefo/fefo/test/metricstest"
	"github.com/fefo/fefo/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type router struct {
	*replica.Router
	metrics *metrics.Metrics
}

func open(t *testing.T, maxLag time.Duration, primaryURL string, replicaURLs ...string) router {
	m := metrics.New()
	r, err := replica.Open(t.Context(), replica.Config{
		PrimaryURL: primaryURL, ReplicaURLs: replicaURLs, MaxLag: maxLag, Metrics: m,
		Logger: slog.New(slog.DiscardHandler),
	})
	must(t, err)
	t.Cleanup(r.Close)
	return router{r, m}
}

// look returns the stock that a read sees, and whether a replica served it.
func (r router) look(ctx context.Context, t *testing.T) (units int, onReplica bool) {
	t.Helper()
	must(t, r.Display().Read(replica.WithRoute(ctx, "stock"), func(tx pgx.Tx) error {
		return tx.QueryRow(ctx, `SELECT units, pg_is_in_recovery() FROM stock`).Scan(&units, &onReplica)
	}))
	return units, onReplica
}

func (r router) awaitReadsOnReplica(ctx context.Context, t *testing.T, want bool) {
	t.Helper()
	pgtest.Eventually(t, "reads on the replica = "+strconv.FormatBool(want), func() bool {
		_, onReplica := r.look(ctx, t)
		return onReplica == want
	})
}

func stockedCluster(t *testing.T) *pgtest.Server {
	primary := pgtest.Cluster(t)
	primary.Exec(t, `CREATE TABLE stock AS SELECT 100 AS units`)
	return primary
}

func sell(t *testing.T, server *pgtest.Server) database.Token {
	server.Exec(t, `UPDATE stock SET units = units - 1`)
	primary, err := database.Open(t.Context(), server.URL())
	must(t, err)
	defer primary.Close()
	return primary.Token(t.Context())
}

func pauseReplay(t *testing.T, standby *pgtest.Server) {
	standby.Exec(t, `DO $$ BEGIN
		PERFORM pg_wal_replay_pause();
		WHILE pg_get_wal_replay_pause_state() <> 'paused' LOOP PERFORM pg_sleep(0.01); END LOOP;
	END $$`)
}

// relay passes connections on to target, and swallows their bytes while silence is set.
func relay(t *testing.T, target string) (address string, silence *atomic.Bool) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	silence = new(atomic.Bool)
	pass := func(to, from net.Conn) {
		defer to.Close()
		defer context.AfterFunc(t.Context(), func() { _ = from.Close() })()
		buffer := make([]byte, 4096)
		for n, err := from.Read(buffer); err == nil; n, err = from.Read(buffer) {
			if !silence.Load() {
				_, _ = to.Write(buffer[:n])
			}
		}
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			if server, err := net.Dial("tcp", target); err == nil {
				go pass(server, client)
				go pass(client, server)
			}
		}
	}()
	return listener.Addr().String(), silence
}

// The subtests share one pair of servers, and run in turn.
func TestOneReplica(t *testing.T) {
	t.Parallel()
	primary := stockedCluster(t)
	standby := primary.Standby(t, "first")
	ctx := t.Context()

	t.Run("a read with the token is never stale", func(t *testing.T) {
		r := open(t, time.Hour, primary.URL(), standby.URL())
		r.awaitReadsOnReplica(ctx, t, true)
		pauseReplay(t, standby)
		withToken := replica.WithToken(ctx, sell(t, primary))
		if units, onReplica := r.look(ctx, t); units != 100 || !onReplica {
			t.Errorf("without the token: %d units, on the replica %t", units, onReplica)
		}
		if units, onReplica := r.look(withToken, t); units != 99 || onReplica {
			t.Errorf("with the token: %d units, on the replica %t", units, onReplica)
		}
		if n := metricstest.Value(r.metrics,
			`fefo_replica_fallbacks_total{reason="behind_token",route="stock"}`); n != "1" {
			t.Errorf("fallbacks = %q", n)
		}
		standby.Exec(t, `SELECT pg_wal_replay_resume()`)
		r.awaitReadsOnReplica(withToken, t, true)
		if _, onReplica := r.look(replica.WithToken(ctx, "00000002-0/1"), t); onReplica {
			t.Error("the replica served a token of another timeline")
		}
	})

	t.Run("a slow replica is ejected until it has caught up", func(t *testing.T) {
		r := open(t, 200*time.Millisecond, primary.URL(), standby.URL())
		r.awaitReadsOnReplica(ctx, t, true)
		pauseReplay(t, standby)
		sell(t, primary)
		r.awaitReadsOnReplica(ctx, t, false)
		pgtest.Eventually(t, "the ejection is counted", func() bool {
			return metricstest.Value(r.metrics, `fefo_replica_ejections_total{replica="replica-1"}`) > "0"
		})
		standby.Exec(t, `SELECT pg_wal_replay_resume()`)
		r.awaitReadsOnReplica(ctx, t, true)
	})

	t.Run("a read starts again on the primary only if it got no row", func(t *testing.T) {
		r := open(t, time.Hour, primary.URL(), standby.URL())
		for _, gotRow := range []bool{false, true} {
			r.awaitReadsOnReplica(ctx, t, true)
			runs := 0
			err := r.History().Read(ctx, func(tx pgx.Tx) error {
				runs++
				if gotRow {
					must(t, tx.QueryRow(ctx, `SELECT 1`).Scan(new(int)))
				}
				_, err := tx.Exec(ctx,
					`SELECT pg_terminate_backend(pg_backend_pid()), pg_sleep(10) WHERE pg_is_in_recovery()`)
				return err
			})
			if (err != nil) != gotRow || (runs == 1) != gotRow {
				t.Errorf("got a row %t: %d runs, %v", gotRow, runs, err)
			}
		}
	})

	t.Run("a read on a replica that hangs moves to the primary", func(t *testing.T) {
		address, silence := relay(t, standby.Addr())
		r := open(t, time.Hour, primary.URL(), pgtest.URLAt(address))
		r.awaitReadsOnReplica(ctx, t, true)
		var onReplica bool
		must(t, r.Display().Read(ctx, func(tx pgx.Tx) error {
			silence.Store(true)
			return tx.QueryRow(ctx, `SELECT pg_is_in_recovery()`).Scan(&onReplica)
		}))
		if onReplica {
			t.Error("the silent replica answered")
		}
		silence.Store(false)
	})

	t.Run("a dead replica fails no read, and comes back", func(t *testing.T) {
		r := open(t, time.Hour, primary.URL(), standby.URL())
		r.awaitReadsOnReplica(ctx, t, true)
		standby.Kill(t)
		if _, onReplica := r.look(ctx, t); onReplica {
			t.Error("a dead replica answered")
		}
		startedMeanwhile := open(t, time.Hour, primary.URL(), standby.URL())
		standby.Restart(t)
		r.awaitReadsOnReplica(ctx, t, true)
		startedMeanwhile.awaitReadsOnReplica(ctx, t, true)
	})
}

func TestAfterAPromotionOnlyReplicasOfTheNewPrimaryServe(t *testing.T) {
	t.Parallel()
	old := stockedCluster(t)
	heir := old.Standby(t, "heir")
	other := old.Standby(t, "other")
	r := open(t, time.Hour, pgtest.URLAt(old.Addr()+","+heir.Addr()), heir.URL(), other.URL())
	r.awaitReadsOnReplica(t.Context(), t, true)
	old.Stop(t)
	heir.Promote(t)
	withToken := replica.WithToken(t.Context(), sell(t, heir))
	for range 4 {
		if units, _ := r.look(withToken, t); units != 99 {
			t.Fatalf("a read with the new primary's token saw %d units", units)
		}
	}
	pgtest.Eventually(t, "both are ejected", func() bool {
		return metricstest.Value(r.metrics, `fefo_replica_admitted{replica="replica-1"}`)+metricstest.Value(r.metrics,
			`fefo_replica_admitted{replica="replica-2"}`) == "00"
	})
	other.Exec(t, `ALTER SYSTEM SET primary_conninfo = '`+heir.URL()+`'`)
	other.Exec(t, `SELECT pg_reload_conf()`)
	r.awaitReadsOnReplica(withToken, t, true)
}

func TestAReadIsOneSnapshotAndCannotWrite(t *testing.T) {
	t.Parallel()
	url, ctx := pgtest.EmptyURL(t), t.Context()
	primary, err := database.Open(ctx, url)
	must(t, err)
	defer primary.Close()
	_, err = primary.Exec(ctx, `CREATE TABLE sales ()`)
	must(t, err)
	err = open(t, 0, url).Display().Read(ctx, func(tx pgx.Tx) error {
		for range 2 {
			var seen string
			must(t, tx.QueryRow(ctx, `SELECT concat_ws(' ', count(*), current_setting('jit'),
				current_setting('plan_cache_mode')) FROM sales`).Scan(&seen))
			if seen != "0 off force_custom_plan" {
				t.Errorf("saw %q", seen)
			}
			_, err := primary.Exec(ctx, `INSERT INTO sales DEFAULT VALUES`)
			must(t, err)
		}
		_, err := tx.Exec(ctx, `DELETE FROM sales`)
		return err
	})
	if database.ErrorCode(err) != pgerrcode.ReadOnlySQLTransaction {
		t.Errorf("a write: %v", err)
	}
}

func TestLongReadsLeaveRoomForDisplayAndTheExcessIsRefused(t *testing.T) {
	t.Parallel()
	r := open(t, 0, pgtest.EmptyURL(t))
	var started, running sync.WaitGroup
	finish := make(chan struct{})
	defer running.Wait()
	defer close(finish)
	started.Add(replica.Connections / 2)
	for range replica.Connections / 2 {
		running.Go(func() {
			if err := r.History().Read(t.Context(), func(pgx.Tx) error {
				started.Done()
				<-finish
				return nil
			}); err != nil {
				t.Error(err)
				started.Done()
			}
		})
	}
	started.Wait()
	nothing := func(pgx.Tx) error { return nil }
	must(t, r.Display().Read(t.Context(), nothing))
	if err := r.History().Read(t.Context(), nothing); fault.CodeOf(err) != fault.Overloaded {
		t.Errorf("one more long read: %v", err)
	}
}

func TestMalformedTokenIsRefused(t *testing.T) {
	t.Parallel()
	r := open(t, 0, pgtest.EmptyURL(t))
	for _, token := range []database.Token{"x", "0/1", "00000001-0/", "00000001-0/123456789", "00000001-0/1\n"} {
		err := r.Display().Read(replica.WithToken(t.Context(), token), func(pgx.Tx) error { return nil })
		if fault.CodeOf(err) != fault.MalformedRequest {
			t.Errorf("%q: %v", token, err)
		}
	}
}
