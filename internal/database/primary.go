// Package database connects to the primary PostgreSQL, the only place where stock is decided.
package database

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5/pgxpool"
)

// DefaultConnections is the size of the primary's pool, unless the URL sets pool_max_conns.
const DefaultConnections = 16

// Primary is the "latest" class of reads, and takes every write.
type Primary struct {
	*pgxpool.Pool
	// Sharded is true on Citus, where a statement that locks rows must name one warehouse.
	Sharded bool
}

// Open connects to a migrated database.
func Open(ctx context.Context, url string) (*Primary, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, err
	}
	config.MaxConns = max(config.MaxConns, DefaultConnections)
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	primary := &Primary{Pool: pool}
	if err := pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_extension WHERE extname = 'citus')`).Scan(&primary.Sharded); err != nil {
		pool.Close()
		return nil, fmt.Errorf("connect to the database: %w", err)
	}
	return primary, nil
}
