// Package txn is one transaction's view of the stock. It locks and loads rows,
// keeps every change in memory, and writes them all with the commit.
//
// Statements are queued and sent together, so a whole group of sales costs two
// round trips. Locks are taken in one order: products, shelves, then the
// orders, transfers and batches under those shelves, and idempotency keys last.
package txn

import (
	"context"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/inventory/internal/notices"
)

// Source begins transactions on the primary.
type Source struct {
	Primary *database.Primary
	Now     func() time.Time
	Notices *notices.Speller

	directory atomic.Pointer[directory]
	catalogue atomic.Pointer[catalogue]
}

// Limits bound how long a transaction may keep others waiting.
type Limits struct {
	LockWait time.Duration
	Idle     time.Duration // between round trips; PostgreSQL ends the session of a server that hangs
	Total    time.Duration
	Batches  int // that it may lock; 0 for any number
}

// Txn is used by one goroutine.
type Txn struct {
	// Now is the time after the latest round trip, and so after every lock that is held.
	Now time.Time
	// Actor is written on the entries and events that follow.
	Actor string

	source   *Source
	ctx      context.Context
	cancel   context.CancelFunc
	conn     *pgxpool.Conn
	trip     *pgx.Batch
	limits   Limits
	tooLarge bool

	nextSerial, blockEnd int64
	locksQueued          bool // the next trip must take a block of ids after its locks

	catalogue        *catalogue
	catalogueVersion int64 // as last read
	ownProducts      bool

	sites   map[allocation.WarehouseID]*Site
	shelves map[ShelfKey]*Shelf
	batches map[int64]*Batch
	orders  map[int64]*Order
	keys    map[Key]*Operation

	changes
	undo undoLog
}

// The settings are local to the transaction, so they hold behind a pooler and
// whatever the database's defaults. Those for the planner pin the hot
// statements to their indexes, even when planned on empty tables.
const settingsSQL = `SELECT set_config('lock_timeout', $1, true), set_config('idle_in_transaction_session_timeout', $2, true),
	set_config('plan_cache_mode', $3, true), set_config('jit', 'off', true),
	set_config('enable_seqscan', 'off', true), set_config('enable_sort', 'off', true), ` + database.DurableSQL

// Begin opens a transaction that no caller can cancel: a commit that is cut
// short could be acknowledged without its standby.
func (s *Source) Begin(limits Limits) (*Txn, error) {
	ctx, cancel := context.WithTimeout(context.Background(), limits.Total)
	conn, err := s.Primary.Acquire(ctx)
	if err != nil {
		cancel()
		return nil, err
	}
	t := &Txn{
		Now: s.now(), source: s, limits: limits, ctx: ctx, cancel: cancel, conn: conn, trip: &pgx.Batch{}, locksQueued: true,
		sites: map[allocation.WarehouseID]*Site{}, shelves: map[ShelfKey]*Shelf{}, batches: map[int64]*Batch{},
		orders: map[int64]*Order{}, keys: map[Key]*Operation{},
	}
	if t.catalogue = s.catalogue.Load(); t.catalogue == nil {
		t.catalogue = &catalogue{}
	}
	t.catalogueVersion = t.catalogue.version
	t.Queue(`BEGIN ISOLATION LEVEL READ COMMITTED`)
	plans := "force_generic_plan"
	if t.sharded() {
		plans = "force_custom_plan" // Citus needs the warehouse's value to find the shard
		t.queueWorkerSettings(limits)
	}
	t.Queue(settingsSQL, milliseconds(limits.LockWait), milliseconds(limits.Idle), plans)
	return t, nil
}

func milliseconds(d time.Duration) string { return strconv.FormatInt(d.Milliseconds(), 10) }

// now has the precision that PostgreSQL keeps, so a reply equals a later read.
func (s *Source) now() time.Time { return s.Now().UTC().Truncate(time.Microsecond) }

// Close rolls back whatever was not committed.
func (t *Txn) Close() {
	if conn := t.conn.Conn().PgConn(); !conn.IsClosed() && conn.TxStatus() != 'I' {
		_, _ = t.conn.Exec(t.ctx, `ROLLBACK`) // the pool drops a connection that is left in a transaction
	}
	t.conn.Release()
	t.cancel()
}

// Queue adds a statement to the next round trip.
func (t *Txn) Queue(sql string, args ...any) *pgx.QueuedQuery { return t.trip.Queue(sql, args...) }

// QueueEach is Queue for a query, calling back for each row.
func (t *Txn) QueueEach(each func(pgx.Rows) error, sql string, args ...any) {
	t.Queue(sql, args...).Query(func(rows pgx.Rows) error {
		for rows.Next() {
			if err := each(rows); err != nil {
				return err
			}
		}
		return rows.Err()
	})
}

// Send makes the round trip, if anything is queued.
func (t *Txn) Send() error {
	if t.tooLarge {
		return ErrTooLarge
	}
	if t.trip.Len() == 0 {
		return nil
	}
	if t.locksQueued {
		t.queueBlock()
	}
	trip := t.trip
	t.trip = &pgx.Batch{}
	err := t.conn.SendBatch(t.ctx, trip).Close()
	t.Now = t.source.now()
	if err == nil && !t.mayLoad(0) {
		return ErrTooLarge
	}
	if err == nil && t.catalogueVersion != t.catalogue.version {
		return t.refreshCatalogue(t.catalogueVersion)
	}
	return err
}

// SpellOut returns a stored reply as its caller sees it.
func (t *Txn) SpellOut(stored []byte) ([]byte, error) {
	return t.source.Notices.SpellOut(t.ctx, t.conn, stored)
}
