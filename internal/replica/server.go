package replica

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/internal/fault"
)

const (
	// Connections is how many reads one database server gets at once.
	Connections = 8
	// MaxWait is how long a read waits for a connection before it is refused as overloaded.
	MaxWait = 3 * time.Second
)

// snapshot is one round trip. The settings are local so that they also hold behind a pooler.
// On Citus, each connection to a worker has a snapshot of its own, so there must be only one.
var snapshot = pgx.TxOptions{BeginQuery: `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
	SET LOCAL jit = off; SET LOCAL plan_cache_mode = force_custom_plan; SET LOCAL citus.max_adaptive_executor_pool_size = 1`}

// server is the primary or a replica, as reads see it.
type server struct {
	pool      *pgxpool.Pool
	probes    *pgxpool.Pool // apart, so that busy readers do not look like an outage
	longReads chan struct{}
}

func newServer(ctx context.Context, url string, standby bool) (*server, error) {
	pool, err := database.NewPool(ctx, url, database.PoolOptions{Connections: Connections, Capped: true, Standby: standby})
	if err != nil {
		return nil, err
	}
	probes, err := database.NewPool(ctx, url, database.PoolOptions{Connections: 1, Capped: true, Standby: standby})
	if err != nil {
		pool.Close()
		return nil, err
	}
	return &server{pool: pool, probes: probes, longReads: make(chan struct{}, max(1, pool.Stat().MaxConns()/2))}, nil
}

func (s *server) close() {
	s.pool.Close()
	s.probes.Close()
}

func (s *server) withConn(ctx context.Context, long bool, use func(*pgx.Conn) error) error {
	waiting, cancel := context.WithTimeout(ctx, MaxWait)
	defer cancel()
	if long {
		select {
		case s.longReads <- struct{}{}:
			defer func() { <-s.longReads }()
		case <-waiting.Done():
			return waitError(ctx, waiting.Err())
		}
	}
	conn, err := s.pool.Acquire(waiting)
	if err != nil {
		return waitError(ctx, err)
	}
	defer conn.Release()
	return use(conn.Conn())
}

func waitError(ctx context.Context, err error) error {
	if ctx.Err() == nil && errors.Is(err, context.DeadlineExceeded) {
		return fault.New(fault.Overloaded, "no database connection came free for this read; try again shortly")
	}
	return err
}

func inSnapshot(ctx context.Context, conn *pgx.Conn, read func(pgx.Tx) error) error {
	tx, err := conn.BeginTx(ctx, snapshot)
	if err != nil {
		return err
	}
	// Nothing was written, so a failure to end the transaction does not spoil what was read.
	defer func() { _ = tx.Rollback(ctx) }()
	return read(tx)
}
