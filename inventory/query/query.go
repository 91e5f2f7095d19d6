// Package query answers every read, list, report and export. It decides
// nothing, so a replica may serve it. Each method checks the actor's
// permission and narrows what it shows to the actor's warehouses.
//
// Its statements also run on Citus: they join sharded tables only on equal
// warehouse_id, and do anything else in two steps.
package query

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/replica"
	"github.com/fefo/fefo/inventory/internal/catalogue"
)

// MaxFilterLength bounds the characters of a filter's value.
const MaxFilterLength = 1024

// Reader is safe for concurrent use.
type Reader struct {
	display, history class
	now              func() time.Time
	catalogue        *catalogue.Cache
	forecasts        *keptForecasts
}

// class is replica.Display or replica.History.
type class interface {
	Read(ctx context.Context, read func(pgx.Tx) error) error
}

// New returns a Reader whose reports go by the clock now.
func New(router *replica.Router, now func() time.Time) *Reader {
	return &Reader{
		display: router.Display(), history: router.History(), now: now, catalogue: catalogue.New(),
		forecasts: newKeptForecasts(),
	}
}

type snapshotKey struct{}

type sharedSnapshot struct{ tx pgx.Tx }

func (s sharedSnapshot) Read(_ context.Context, read func(pgx.Tx) error) error { return read(s.tx) }

// InOneSnapshot makes the reads that take the context which it passes, one after another, see the same state.
// It may call reads twice.
func (r *Reader) InOneSnapshot(ctx context.Context, reads func(context.Context) error) error {
	return r.history.Read(ctx, func(tx pgx.Tx) error {
		return reads(context.WithValue(ctx, snapshotKey{}, sharedSnapshot{tx}))
	})
}

// view is one actor's look at one snapshot.
type view struct {
	warehouses *catalogue.Warehouses
	ctx        context.Context
	tx         pgx.Tx
	actor      access.Actor
	now        time.Time
	catalogue  *catalogue.Cache
}

// read is the way into the database for every method.
func read[T any](
	ctx context.Context, r *Reader, from class, actor access.Actor, look func(*view) (T, error),
) (result T, err error) {
	if err := actor.Require(access.Read); err != nil {
		return result, err
	}
	if shared, ok := ctx.Value(snapshotKey{}).(sharedSnapshot); ok {
		from = shared
	}
	err = from.Read(ctx, func(tx pgx.Tx) (err error) {
		v := &view{ctx: ctx, tx: tx, actor: actor, now: r.now(), catalogue: r.catalogue}
		v.warehouses, err = r.catalogue.Current().CheckWarehouses(ctx, tx)
		if err != nil {
			return err
		}
		result, err = look(v)
		return err
	})
	if err != nil {
		var nothing T
		return nothing, err
	}
	return result, nil
}

// collect runs a statement and makes a value of each row.
func collect[T any](v *view, scan func(pgx.CollectableRow) (T, error), sql string, args ...any) ([]T, error) {
	rows, err := v.tx.Query(v.ctx, sql, args...)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, scan)
}

func (v *view) each(targets []any, visit func(), sql string, args ...any) error {
	return database.EachRow(v.ctx, v.tx, targets, visit, sql, args...)
}

// only returns the row that a look-up by id found.
func only[T any](found []listed[T], err error, missing error) (nothing T, _ error) {
	switch {
	case err != nil:
		return nothing, err
	case len(found) == 0:
		return nothing, missing
	}
	return found[0].item, nil
}

func checkFilter(field, text string) error { return fault.CheckText(field, text, MaxFilterLength) }

func mapped[T, U any](items []T, f func(T) U) []U {
	results := make([]U, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}
