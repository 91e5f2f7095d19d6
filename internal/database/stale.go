package database

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// trustIdle is how long an idle connection is handed out without a ping.
const trustIdle = time.Second

// staleGuard keeps a dead or demoted server from failing one request for each
// pooled connection. Once one connection comes back bad, every other is pinged
// before its next use, and dropped if it is bad too. Closing them all unseen
// would also punish a healthy pool for each caller that hangs up mid-query.
type staleGuard struct {
	needsWrites bool
	lastBad     atomic.Pointer[time.Time]
}

func (g *staleGuard) shouldPing(_ context.Context, params pgxpool.ShouldPingParams) bool {
	lastBad := g.lastBad.Load()
	// The margin covers the time between the pool's reading of the clock and ours.
	return params.IdleDuration > trustIdle || lastBad != nil && time.Since(*lastBad) < params.IdleDuration+trustIdle/10
}

func (g *staleGuard) isUsable(_ context.Context, conn *pgx.Conn) (bool, error) {
	delete(conn.PgConn().CustomData(), unconfirmedKey) // of a commit that its last user had no need to check
	return !g.isBad(conn), nil
}

// isBad costs no round trip: PostgreSQL reports the setting whenever it changes.
func (g *staleGuard) isBad(conn *pgx.Conn) bool {
	return conn.IsClosed() || g.needsWrites && conn.PgConn().ParameterStatus("default_transaction_read_only") == "on"
}

// TraceRelease implements pgxpool.ReleaseTracer.
func (g *staleGuard) TraceRelease(_ *pgxpool.Pool, data pgxpool.TraceReleaseData) {
	if g.isBad(data.Conn) {
		g.lastBad.Store(new(time.Now()))
	}
}

// TraceQueryStart is here because every tracer must be a pgx.QueryTracer.
func (*staleGuard) TraceQueryStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	return ctx
}

// TraceQueryEnd does nothing, like TraceQueryStart.
func (*staleGuard) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) {}
