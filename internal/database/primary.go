// Package database connects to PostgreSQL, and above all to the primary, the only place where stock is decided.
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

// Open connects to a migrated database. Of several hosts in the URL it uses
// the one that takes writes, and moves on when that changes.
func Open(ctx context.Context, url string) (*Primary, error) {
	pool, err := NewPool(ctx, url, PoolOptions{Connections: DefaultConnections})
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

// Token returns a token that covers everything committed so far.
func (p *Primary) Token(ctx context.Context) (Token, error) {
	var token Token
	err := p.QueryRow(ctx, TokenSQL).Scan(&token)
	return token, err
}
