package inventory_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/store"
)

// together runs n calls at once, and waits for them.
func together(n int, call func(i int)) {
	var calls sync.WaitGroup
	start := make(chan struct{})
	for i := range n {
		calls.Go(func() {
			<-start
			call(i)
		})
	}
	close(start)
	calls.Wait()
}

// later starts a call, and returns where its result will arrive.
func later[T any](call func() T) <-chan T {
	result := make(chan T, 1)
	go func() { result <- call() }()
	return result
}

// await has a deadline only so that a fault fails the test instead of hanging it.
func (b *books) await(what string, happened func() bool) {
	b.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !happened(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (s shop) metric(name string) int {
	s.t.Helper()
	page := httptest.NewRecorder()
	s.metrics.Handler().ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/", nil))
	_, rest, _ := strings.Cut(page.Body.String(), "\n"+name+" ")
	text, _, _ := strings.Cut(rest, "\n")
	value, err := strconv.Atoi(text)
	s.must(err)
	return value
}

// lockFromOutside runs a statement in a transaction that stays open until unlock.
func (b *books) lockFromOutside(sql string) (unlock func()) {
	b.t.Helper()
	tx, err := b.db.Begin(context.Background())
	b.must(err)
	b.t.Cleanup(func() { _ = tx.Rollback(context.Background()) })
	_, err = tx.Exec(context.Background(), sql)
	b.must(err)
	return func() { b.must(tx.Commit(context.Background())) }
}

// lockedRows counts the products, or W1's rows of another table, that some transaction has locked.
func (b *books) lockedRows(table string) int {
	rows := table + " WHERE warehouse_id = 1"
	count := `SELECT (SELECT count(*) FROM ` + rows + `) - count(*) FROM (SELECT FROM ` + rows +
		` FOR UPDATE SKIP LOCKED) free`
	if table == "products" { // which are locked by their hashes
		count = `SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND database = (SELECT oid
			FROM pg_database WHERE datname = current_database())
			AND classid = ` + store.ProductLocks
	}
	n, err := strconv.Atoi(b.query(count))
	b.must(err)
	return n
}

func (b *books) advisoryLocks() (count int) {
	b.must(b.db.QueryRow(b.t.Context(), `SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'
		AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`).Scan(&count))
	return count
}

// someoneWaits reports whether a transaction is waiting for a lock.
func (b *books) someoneWaits() bool {
	activity := "pg_stat_activity"
	if b.db.Sharded {
		activity = "citus_stat_activity"
	}
	return b.query(`SELECT count(*) FROM `+activity+
		` WHERE datname = current_database() AND wait_event_type = 'Lock'`) != "0"
}

// betweenTrips runs hook between the server's round trips, for as long as call lasts.
func (s shop) betweenTrips(hook, call func()) {
	s.onClock.Store(&hook)
	defer s.onClock.Store(nil)
	call()
}

// stall makes the server's orders for W1 queue up, behind a decoy that waits for a connection.
func (s shop) stall() (resume func()) {
	s.t.Helper()
	s.sell("HAM 0.0001").invalid("lines[0].quantity") // so that the server needs no connection to know the warehouse
	var taken []*pgxpool.Conn
	resume = func() {
		for _, conn := range taken {
			conn.Release()
		}
	}
	s.t.Cleanup(resume)
	for range s.primary.Config().MaxConns {
		conn, err := s.primary.Acquire(s.t.Context())
		s.must(err)
		taken = append(taken, conn)
	}
	groups := s.metric("fefo_group_size_count")
	go s.release(allocation.ID{Warehouse: 1, Number: 1})
	s.await("the decoy to start", func() bool { return s.metric("fefo_group_size_count") > groups })
	return resume
}

// inOneGroup has one transaction serve the calls, in order.
func (s shop) inOneGroup(calls ...func() orderReply) []orderReply {
	s.t.Helper()
	resume := s.stall()
	pending := make([]<-chan orderReply, len(calls))
	for i, call := range calls {
		pending[i] = later(call)
		s.await("a call to queue", func() bool { return s.metric("fefo_queue_depth") > i })
	}
	resume()
	replies := make([]orderReply, len(calls))
	for i := range pending {
		replies[i] = <-pending[i]
	}
	return replies
}
