package database

import (
	"context"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
)

// poolerProbe finds out, once, whether a URL leads to a pooler such as PgBouncer.
// There each transaction may get another session, which lacks the statements
// that were prepared by name. Elsewhere they save parsing and planning each sale.
type poolerProbe struct {
	mode atomic.Pointer[pgx.QueryExecMode]
}

func (p *poolerProbe) chooseExecMode(ctx context.Context, config *pgx.ConnConfig) error {
	if p.mode.Load() == nil {
		pooled, err := isPooled(ctx, config)
		if err != nil {
			return err
		}
		mode := pgx.QueryExecModeCacheStatement
		if pooled {
			mode = pgx.QueryExecModeCacheDescribe
		}
		p.mode.Store(&mode)
	}
	config.DefaultQueryExecMode = *p.mode.Load()
	return nil
}

// isPooled relies on a pooler making up the process id that it greets a client with.
func isPooled(ctx context.Context, config *pgx.ConnConfig) (bool, error) {
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return false, err
	}
	defer conn.Close(ctx)
	ctx, cancel := context.WithTimeout(ctx, config.ConnectTimeout)
	defer cancel()
	var backend uint32
	err = conn.QueryRow(ctx, `SELECT pg_backend_pid()`, pgx.QueryExecModeExec).Scan(&backend)
	return backend != conn.PgConn().PID(), err
}
