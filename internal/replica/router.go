// Package replica serves the reads that decide nothing. They go to a replica
// that is close enough behind, or else to the primary through a small pool of
// their own, so that no read takes a connection that a sale needs. Package
// inventory, which decides, cannot import this one.
package replica

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/internal/metrics"
)

// DefaultMaxLag is how far behind a replica may be, unless Config says otherwise.
const DefaultMaxLag = time.Second

// Config needs only PrimaryURL.
type Config struct {
	PrimaryURL  string
	ReplicaURLs []string
	MaxLag      time.Duration
	Metrics     *metrics.Metrics
	Logger      *slog.Logger
}

// Router picks the server for each read.
type Router struct {
	primary  *server
	replicas []*standby
	turn     atomic.Uint64
	metrics  *metrics.Metrics
	stop     context.CancelFunc
	watching sync.WaitGroup
}

// Display is the class of reads that show the present, such as stock levels.
// They may be up to the maximum lag behind.
type Display struct{ router *Router }

// History is the class of reads that look back, and may be long: the ledger,
// traces, exports. They may be as far behind as Display, and get at most half
// of a server's connections.
type History struct{ router *Router }

// Open does not fail for a replica that is down: it joins when it is up.
func Open(ctx context.Context, config Config) (*Router, error) {
	config.MaxLag = cmp.Or(config.MaxLag, DefaultMaxLag)
	config.Logger = cmp.Or(config.Logger, slog.Default())
	primary, err := newServer(ctx, config.PrimaryURL, false)
	if err != nil {
		return nil, err
	}
	config.Metrics.WatchPool("reads", primary.pool)
	watchCtx, stop := context.WithCancel(context.WithoutCancel(ctx))
	r := &Router{primary: primary, metrics: config.Metrics, stop: stop}
	for i, url := range config.ReplicaURLs {
		server, err := newServer(ctx, url, true)
		if err != nil {
			r.Close()
			return nil, fmt.Errorf("replica %d: %w", i+1, err)
		}
		replica := &standby{server: server, name: "replica-" + strconv.Itoa(i+1), config: config}
		config.Metrics.WatchPool(replica.name, server.pool)
		r.replicas = append(r.replicas, replica)
	}
	if len(r.replicas) > 0 {
		r.watch(watchCtx, config.MaxLag)
	}
	return r, nil
}

// Close waits for the reads in progress.
func (r *Router) Close() {
	r.stop()
	r.watching.Wait()
	r.primary.close()
	for _, replica := range r.replicas {
		replica.close()
	}
}

// Display returns the reader of that class.
func (r *Router) Display() Display { return Display{r} }

// History returns the reader of that class.
func (r *Router) History() History { return History{r} }

// Read runs read in one read-only snapshot on one server. If a replica fails
// before read got a row, read runs again on the primary.
func (d Display) Read(ctx context.Context, read func(pgx.Tx) error) error {
	return d.router.read(ctx, request{read: read})
}

// Read is as for Display.
func (h History) Read(ctx context.Context, read func(pgx.Tx) error) error {
	return h.router.read(ctx, request{read: read, long: true})
}

// request is one call of Read.
type request struct {
	read  func(pgx.Tx) error
	long  bool
	after database.Position // zero without a token
}

// The reasons for which a read goes to the primary although there are replicas.
const (
	noReplica     = "no_replica"
	behindToken   = "behind_token"
	replicaFailed = "replica_failed"
)

func (r *Router) read(ctx context.Context, req request) (err error) {
	req.after, err = positionOf(ctx)
	if err != nil {
		return err
	}
	if len(r.replicas) > 0 {
		reason := noReplica
		if replica := r.pick(req.after); replica != nil {
			reason, err = replica.serve(ctx, req)
			if reason == "" {
				r.metrics.ReplicaRead(routeOf(ctx))
				return err
			}
		}
		r.metrics.ReplicaFallback(routeOf(ctx), reason)
	}
	return r.readPrimary(ctx, req)
}

// readPrimary tries a second connection when the first turns out dead before the read began, as after a failover.
func (r *Router) readPrimary(ctx context.Context, req request) (err error) {
	for range 2 {
		var began, dead bool
		err = r.primary.withConn(ctx, req.long, func(conn *pgx.Conn) error {
			defer func() { dead = conn.IsClosed() }()
			return inSnapshot(ctx, conn, func(tx pgx.Tx) error {
				began = true
				return req.read(tx)
			})
		})
		if began || !dead {
			break
		}
	}
	return err
}

// pick takes the admitted replicas in turn, and prefers one that is known to have reached after.
func (r *Router) pick(after database.Position) *standby {
	var picked *standby
	first := r.turn.Add(1)
	for i := range uint64(len(r.replicas)) {
		replica := r.replicas[(first+i)%uint64(len(r.replicas))]
		at := replica.admittedAt.Load()
		if at == nil {
			continue
		}
		if after == (database.Position{}) || at.Covers(after) {
			return replica
		}
		picked = replica
	}
	return picked
}
