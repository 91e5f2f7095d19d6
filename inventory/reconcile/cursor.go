package reconcile

import (
	"strconv"

	"github.com/jackc/pgx/v5"
)

const cursorRows = 2000

// cursor reads a statement's rows a few at a time, so that one connection can follow two statements side by side.
type cursor[T any] struct {
	audit *audit
	name  string
	scan  func(pgx.CollectableRow) (T, error)
	rows  []T
	ended bool
	err   error
}

// openCursor takes a statement whose $1 is audit.only.
func openCursor[T any](a *audit, name, sql string, scan func(pgx.CollectableRow) (T, error)) *cursor[T] {
	// Unless told, PostgreSQL plans a cursor as if only a tenth of it will be read.
	_, err := a.tx.Exec(a.ctx, `SET LOCAL cursor_tuple_fraction = 1`)
	if err == nil {
		_, err = a.tx.Exec(a.ctx, `DECLARE `+name+` NO SCROLL CURSOR FOR `+sql, pgx.QueryExecModeExec, a.only)
	}
	return &cursor[T]{audit: a, name: name, scan: scan, err: err}
}

// peek returns the next row without taking it, or nil at the end or after an error.
func (c *cursor[T]) peek() *T {
	if len(c.rows) == 0 && !c.ended && c.err == nil {
		var rows pgx.Rows
		rows, c.err = c.audit.tx.Query(c.audit.ctx, `FETCH `+strconv.Itoa(cursorRows)+` FROM `+c.name,
			pgx.QueryExecModeExec)
		if c.err == nil {
			c.rows, c.err = pgx.CollectRows(rows, c.scan)
		}
		c.ended = len(c.rows) < cursorRows
	}
	if len(c.rows) == 0 {
		return nil
	}
	return &c.rows[0]
}

func (c *cursor[T]) take() { c.rows = c.rows[1:] }
