// Package eventstest writes events as a transaction of package inventory does,
// for tests that must control their ids and the moment of their commit.
package eventstest

import (
	"context"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/test/pgtest"
)

// Pool connects to a new database that lasts until the test ends.
func Pool(t testing.TB) *pgxpool.Pool {
	t.Helper()
	primary, err := database.Open(t.Context(), pgtest.URL(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(primary.Close)
	return primary.Pool
}

// Executor is a pool or a transaction.
type Executor interface {
	Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error)
}

// Write adds count events, up to 1,000, with one outbox row. They are about ten
// objects in turn, and each has its number as its version.
func Write(t testing.TB, db Executor, warehouse int32, eventType string, count int) {
	t.Helper()
	_, err := db.Exec(t.Context(), `
		WITH made AS (
			INSERT INTO operations (id, at, object_version, warehouse_id, refused, actor, event_type, object_id, reply)
			SELECT block + i, now(), block + i, $1, false, 'test', $2, 'object-' || i % 10, '{"n":' || i || '}'
			FROM nextval('id_blocks') block, generate_series(0, $3::integer - 1) i
			RETURNING id, warehouse_id)
		INSERT INTO outbox (warehouse_id, event_ids, event_warehouses)
		SELECT $1, array_agg(id ORDER BY id), array_agg(warehouse_id) FROM made`, warehouse, eventType, count)
	if err != nil {
		t.Error(err)
	}
}
