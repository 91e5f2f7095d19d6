// Package database connects to PostgreSQL, and above all to the primary, the only place where stock is decided.
package database

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/singleflight"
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

	hidesLog    atomic.Bool // as some managed services do
	trialCommit singleflight.Group
	life        context.Context
	end         context.CancelFunc
}

// Open connects to a migrated database. Of several hosts in the URL it uses
// the one that takes writes, and moves on when that changes.
func Open(ctx context.Context, url string) (*Primary, error) {
	pool, err := NewPool(ctx, url, PoolOptions{Connections: DefaultConnections})
	if err != nil {
		return nil, err
	}
	primary := &Primary{Pool: pool}
	primary.life, primary.end = context.WithCancel(context.WithoutCancel(ctx))
	if err := pool.QueryRow(ctx, ShardedSQL).Scan(&primary.Sharded); err != nil {
		primary.Close()
		return nil, fmt.Errorf("connect to the database: %w", err)
	}
	primary.Token(ctx) // finds out whether it can be had
	return primary, nil
}

// Close waits for the connections in use, but not for a trial commit.
func (p *Primary) Close() {
	p.end()
	p.Pool.Close()
}

// Token returns a token that covers everything committed so far.
func (p *Primary) Token(ctx context.Context) Token {
	token, batch := OnlyPrimary, &pgx.Batch{}
	p.QueueToken(batch, &token)
	p.NoteTokenFailure(p.SendBatch(ctx, batch).Close())
	return token
}

// QueueToken has the batch set the token, if the database tells where its log has got to.
func (p *Primary) QueueToken(batch *pgx.Batch, token *Token) {
	if !p.hidesLog.Load() {
		batch.Queue(TokenSQL).QueryRow(func(row pgx.Row) error { return row.Scan((*string)(token)) })
	}
}

// NoteTokenFailure stops QueueToken from asking a database that will not answer.
func (p *Primary) NoteTokenFailure(err error) {
	if ErrorCode(err) != "" && !IsOutage(err) && !IsTimeout(err) {
		p.hidesLog.Store(true)
	}
}
