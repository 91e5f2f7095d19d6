package simulation

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fefo/fefo/internal/database"
	engine "github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/server"
	"github.com/fefo/fefo/test/fefotest"
	"github.com/fefo/fefo/test/pgtest"
	"github.com/fefo/fefo/test/servertest"
)

const day = 24 * time.Hour

// firstNoon is where the clock starts, so that only the simulation changes the date within a round.
var firstNoon = time.Date(2030, time.January, 1, 12, 0, 0, 0, time.UTC)

// world is a database, two servers, and their clock.
type world struct {
	t       *testing.T
	cluster *pgtest.Server
	nodes   [2]atomic.Pointer[node]
	http    *http.Client
	pickers [3]picker

	zero    atomic.Pointer[time.Time] // the real time at which the clock would have shown firstNoon
	closing sync.WaitGroup
}

// node is a server in this process, where its clock can be moved, with a wire of its own to the database.
type node struct {
	server *server.Server
	web    *httptest.Server
	wire   *fefotest.Wire
}

func newWorld(t *testing.T) *world {
	t.Helper()
	w := &world{
		t: t, cluster: pgtest.Cluster(t), http: &http.Client{
			Transport: &http.Transport{MaxIdleConnsPerHost: 2 * clients},
		},
	}
	w.zero.Store(new(time.Now()))
	t.Cleanup(func() {
		for i := range w.nodes {
			w.dropServer(i)
		}
		w.closing.Wait()
	})
	for i := range w.nodes {
		w.startServer(i)
	}
	w.hirePickers()
	return w
}

func (w *world) now() time.Time { return firstNoon.Add(time.Since(*w.zero.Load())) }

// advance is for one goroutine at a time.
func (w *world) advance(by time.Duration) { w.zero.Store(new(w.zero.Load().Add(-by))) }

// nextNoon moves the clock to noon of the next day, and returns that time.
func (w *world) nextNoon() time.Time {
	now := w.now()
	noon := now.Truncate(day).Add(day + day/2)
	w.advance(noon.Sub(now))
	return noon
}

func (w *world) startServer(i int) {
	w.t.Helper()
	wire := fefotest.NewWire(w.t, w.cluster.Addr())
	opened, err := server.Open(w.t.Context(), server.Config{
		DatabaseURL: pgtest.URLAt(wire.Addr()), Now: w.now, AdminToken: servertest.AdminToken,
		AdminPassword: servertest.AdminPassword,
		Log: slog.New(strictLog{
			slog.NewTextHandler(w.t.Output(), &slog.HandlerOptions{Level: slog.LevelError}), w.t,
		}),
	})
	if err != nil {
		wire.Close()
		w.t.Fatalf("start a server: %v", err)
	}
	w.nodes[i].Store(&node{opened, httptest.NewServer(opened.API), wire})
}

// strictLog fails the test for any error that a server logs, but for an outage of the database, and a sweep that
// leaves a busy shelf, or a commit whose answer was cut off, to the next.
type strictLog struct {
	slog.Handler
	t *testing.T
}

func (l strictLog) Handle(ctx context.Context, record slog.Record) error {
	for attr := range record.Attrs {
		err, isError := attr.Value.Any().(error)
		if !isError {
			continue
		}
		isForNextSweep := engine.MessageOf(err).Key == "busy.stock" || engine.CodeOf(err) == engine.OutcomeUnknown
		if isForNextSweep || database.IsOutage(err) {
			return nil
		}
	}
	l.t.Fail()
	return l.Handler.Handle(ctx, record)
}

// dropServer is what the database and the clients see of kill -9: all its connections end at once.
func (w *world) dropServer(i int) {
	n := w.nodes[i].Swap(nil)
	if n == nil {
		return
	}
	n.wire.Sever()
	n.web.CloseClientConnections()
	w.closing.Go(func() {
		n.web.Close()
		n.server.Close()
		n.wire.Close()
	})
}

// client calls one of the servers. While that is down it has no address, and its calls fail.
func (w *world) client(i int) servertest.Client {
	client := servertest.Client{Token: servertest.AdminToken, HTTP: w.http}
	if n := w.nodes[i%len(w.nodes)].Load(); n != nil {
		client.URL = n.web.URL
	}
	return client
}

// insist begins with one server, and takes them in turn until it has an answer.
func (w *world) insist(first int, token, request, body, key string) (servertest.Reply, error) {
	next := func(attempt int) servertest.Client {
		return w.client(first + attempt).As(cmp.Or(token, servertest.AdminToken))
	}
	return fefotest.Insist(w.t, next, request, body, key)
}

// must is insist for a request that stores no key, and has to succeed.
func (w *world) must(request, body string) servertest.Reply {
	w.t.Helper()
	reply, err := w.insist(0, servertest.AdminToken, request, body, "")
	if err != nil || reply.Status != http.StatusOK {
		w.t.Fatalf("%s: %v %d %s", request, err, reply.Status, reply.Body)
	}
	return reply
}

// fault is a thing that goes wrong at one of the servers, or for both.
type fault struct {
	name   string
	strike func(r *round, server int)
}

var (
	killDatabase = fault{"kill PostgreSQL", func(r *round, _ int) {
		r.cluster.Kill(r.t)
		r.cluster.Restart(r.t)
	}}
	nextDay = fault{"move the date", func(r *round, _ int) { r.dawn() }}

	faultsOfEveryRound = []fault{
		nextDay, nextDay,
		{"drop a server", func(r *round, server int) {
			r.dropServer(server)
			r.startServer(server)
		}},
		{"cut the database connections", func(r *round, server int) { r.nodes[server].Load().wire.Cut() }},
		{"cut the clients' connections", func(r *round, server int) {
			r.nodes[server].Load().web.CloseClientConnections()
		}},
		{"lose answers to COMMIT", func(r *round, server int) { r.nodes[server].Load().wire.LoseCommitAnswers(3) }},
	}
)
