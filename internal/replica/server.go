package replica

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fefo/fefo/internal/budget"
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
	SET LOCAL jit = off; SET LOCAL plan_cache_mode = force_custom_plan;
	SET LOCAL citus.max_adaptive_executor_pool_size = 1`}

// server is the primary or a replica, as reads see it.
type server struct {
	pool             *pgxpool.Pool
	probes           *pgxpool.Pool // apart, so that busy readers do not look like an outage
	reads, longReads *budget.Budget
}

func newServer(ctx context.Context, url string, standby bool) (*server, error) {
	pool, err := database.NewPool(ctx, url, database.PoolOptions{
		Connections: Connections, Capped: true, Standby: standby,
	})
	if err != nil {
		return nil, err
	}
	probes, err := database.NewPool(ctx, url, database.PoolOptions{Connections: 1, Capped: true, Standby: standby})
	if err != nil {
		pool.Close()
		return nil, err
	}
	size := int64(pool.Stat().MaxConns())
	return &server{pool: pool, probes: probes, reads: shareOut(size), longReads: shareOut(max(1, size/2))}, nil
}

func shareOut(connections int64) *budget.Budget {
	return budget.New(budget.Limits{
		Total: connections, Share: budget.MostOf(connections), Wait: MaxWait, Refusal: fault.Say("busy.no_connection"),
	})
}

func (s *server) close() {
	s.pool.Close()
	s.probes.Close()
}

func (s *server) withConn(ctx context.Context, long bool, use func(*pgx.Conn) error) error {
	waiting, cancel := context.WithTimeout(ctx, MaxWait)
	defer cancel()
	var held budget.Held
	defer held.Release()
	if long {
		if err := held.Take(waiting, s.longReads, 1); err != nil {
			return cmp.Or(ctx.Err(), err)
		}
	}
	if err := held.Take(waiting, s.reads, 1); err != nil {
		return cmp.Or(ctx.Err(), err)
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
		return fault.Overloaded.Because("busy.no_connection")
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
