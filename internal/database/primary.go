// Package database connects to PostgreSQL, and above all to the primary, the only place where stock is decided.
package database

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5/pgxpool"
)

// DefaultConnections is the size of the primary's pool, unless the URL sets pool_max_conns.
const DefaultConnections = 16

// ShardedSQL selects whether the database is spread over Citus.
const ShardedSQL = `SELECT EXISTS (SELECT FROM pg_extension WHERE extname = 'citus')`

// Primary is the "latest" class of reads, and takes every write.
type Primary struct {
	*pgxpool.Pool
	// Sharded is true on Citus, where a statement that locks rows must name one warehouse.
	Sharded bool
}

// Open connects to a migrated database. Of several hosts in the URL it uses
// the one that takes writes, and moves on when that changes.
func Open(ctx context.Context, url string) (*Primary, error) {
	pool, err := NewPool(ctx, url, PoolOptions{Connections: DefaultConnections})
	if err != nil {
		return nil, err
	}
	primary := &Primary{Pool: pool}
	if err := pool.QueryRow(ctx, ShardedSQL).Scan(&primary.Sharded); err != nil {
		pool.Close()
		return nil, fmt.Errorf("connect to the database: %w", err)
	}
	return primary, nil
}

// Token returns a token that covers everything committed so far.
func (p *Primary) Token(ctx context.Context) (Token, error) {
	var token Token
	err := p.QueryRow(ctx, TokenSQL).Scan(&token)
	return token, err
}

// A role without pg_read_all_stats sees the standbys, but not which are synchronous.
const writableSQL = `SELECT current_setting('transaction_read_only')::boolean,
	current_setting('synchronous_standby_names') <> '' AND current_setting('synchronous_commit') <> 'local'
		AND NOT EXISTS (SELECT FROM pg_stat_replication WHERE coalesce(sync_state, 'sync') IN ('sync', 'quorum'))`

// CheckWritable says why a write could not commit now, if it could not.
func (p *Primary) CheckWritable(ctx context.Context) error {
	var readOnly, lacksStandby bool
	err := p.QueryRow(ctx, writableSQL).Scan(&readOnly, &lacksStandby)
	switch {
	case readOnly:
		return errors.New("the database is read-only")
	case lacksStandby:
		return errors.New("commits wait for a synchronous standby, and none is connected")
	}
	return err
}
