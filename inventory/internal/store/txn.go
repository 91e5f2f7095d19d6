package store

import (
	"context"
	"strconv"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/inventory/internal/catalogue"
)

// Limits bound how long a transaction may keep others waiting.
type Limits struct {
	LockWait time.Duration
	Idle     time.Duration // between round trips; PostgreSQL ends the session of a server that hangs
	Total    time.Duration
	Batches  int // that it may lock; 0 for any number
}

// Txn is one transaction. It is used by one goroutine.
type Txn struct {
	Stock *allocation.Stock
	// MayLockLate lets it take locks out of order, and so deadlock. It is for one that can StartOver.
	MayLockLate bool

	store    *Store
	ctx      context.Context
	cancel   context.CancelFunc
	conn     *pgxpool.Conn
	trip     *pgx.Batch
	limits   Limits
	tooLarge bool

	held     Locks // without the shelves, which the stock has
	needsIDs bool  // the next trip takes locks, and new ids after them

	catalogue        *catalogue.Edition
	catalogueVersion int64 // as last read
	ownProducts      bool  // a rollback would take some back, so none is cached
	changesCatalogue bool
	usesRelied       map[allocation.Place]allocation.LocationUse // with MayLockLate, as they were first read

	orders     map[int64]*orderRow
	toLock     []allocation.ID // orders
	keys       map[Key]*Operation
	operations []*Operation
	lastEvent  *Operation // of the request that was encoded last
}

// The settings are local to the transaction, so they hold behind a pooler and
// whatever the database's defaults. Those for the planner pin the hot
// statements to their indexes, even when planned on empty tables.
const settingsSQL = `SELECT set_config('lock_timeout', $1, true), set_config('idle_in_transaction_session_timeout',
	$2, true),
	set_config('plan_cache_mode', $3, true), set_config('jit', 'off', true),
	set_config('enable_seqscan', 'off', true), set_config('enable_sort', 'off', true), ` + database.DurableSQL

// Begin opens a transaction that no caller can cancel: a commit that is cut
// short could be acknowledged without its standby.
func (s *Store) Begin(limits Limits) (*Txn, error) {
	ctx, cancel := context.WithTimeout(context.Background(), limits.Total)
	conn, err := s.primary.Acquire(ctx)
	if err != nil {
		cancel()
		return nil, err
	}
	t := &Txn{
		Stock: allocation.NewStock(s.now()), store: s, ctx: ctx, cancel: cancel, conn: conn, trip: &pgx.Batch{},
		limits: limits, needsIDs: true, catalogue: s.catalogue.Current(),
		orders: map[int64]*orderRow{}, keys: map[Key]*Operation{},
	}
	t.catalogueVersion = t.catalogue.Version
	t.queue(`BEGIN ISOLATION LEVEL READ COMMITTED`)
	plans := "force_generic_plan"
	if t.sharded() {
		plans = "force_custom_plan" // Citus needs the warehouse's value to find the shard
		t.queueWorkerSettings(limits)
	}
	t.queue(settingsSQL, milliseconds(limits.LockWait), milliseconds(limits.Idle), plans)
	return t, nil
}

func milliseconds(d time.Duration) string { return strconv.FormatInt(d.Milliseconds(), 10) }

// now has the precision that PostgreSQL keeps, so a reply equals a later read.
func (s *Store) now() time.Time { return s.Now().UTC().Truncate(time.Microsecond) }

// Close rolls back whatever was not committed.
func (t *Txn) Close() {
	if conn := t.conn.Conn().PgConn(); !conn.IsClosed() && conn.TxStatus() != 'I' {
		_, _ = t.conn.Exec(t.ctx, `ROLLBACK`) // the pool drops a connection that is left in a transaction
	}
	t.conn.Release()
	t.cancel()
}

// queue adds a statement to the next round trip.
func (t *Txn) queue(sql string, args ...any) *pgx.QueuedQuery { return t.trip.Queue(sql, args...) }

// queueEach is queue for a query, calling back for each row.
func (t *Txn) queueEach(each func(pgx.Rows) error, sql string, args ...any) {
	t.queue(sql, args...).Query(func(rows pgx.Rows) error {
		for rows.Next() {
			if err := each(rows); err != nil {
				return err
			}
		}
		return rows.Err()
	})
}

// send makes the round trip, if anything is queued.
func (t *Txn) send() error {
	if t.tooLarge {
		return ErrTooLarge
	}
	if t.trip.Len() == 0 {
		return nil
	}
	if t.needsIDs {
		t.queueIDs()
	}
	trip := t.trip
	t.trip = &pgx.Batch{}
	err := t.conn.SendBatch(t.ctx, trip).Close()
	t.Stock.Now = t.store.now()
	switch {
	case err != nil:
		return err
	case !t.mayLoad(0):
		return ErrTooLarge
	case t.catalogueVersion != t.catalogue.Version:
		return t.renewCatalogue()
	}
	return nil
}

// SpellOut returns a stored reply as its caller sees it.
func (t *Txn) SpellOut(stored []byte) ([]byte, error) {
	return t.store.catalogue.SpellOut(t.ctx, t.conn, stored)
}

// IsLockTimeout reports whether a transaction gave up waiting for a lock.
func IsLockTimeout(err error) bool { return database.ErrorCode(err) == pgerrcode.LockNotAvailable }

// IsDeadlock reports whether PostgreSQL ended a statement to break one.
func IsDeadlock(err error) bool { return database.ErrorCode(err) == pgerrcode.DeadlockDetected }

// IsTaken reports whether another transaction was first with a key, a product or a barcode.
func IsTaken(err error) bool { return database.ErrorCode(err) == pgerrcode.UniqueViolation }
