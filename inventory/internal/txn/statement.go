package txn

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
)

// statement does its work for many rows at once. Its text depends on which
// columns vary, so it is built once for each such shape. No value goes into the text.
type statement struct {
	// text gets an expression for each column, and the subquery k that those of varying columns refer to, or "".
	text   func(columns []column, values []string, k string) string
	shapes sync.Map // a bit for each column that varies, to the text
}

func (s *statement) bind(columns []column) (sql string, args []any) {
	var shape uint64
	for i, c := range columns {
		if c.varies {
			shape |= 1 << i
		}
	}
	if sql = cached[string](&s.shapes, shape); sql == "" {
		sql = s.build(columns)
		s.shapes.Store(shape, sql)
	}
	return sql, Column(columns, func(c column) any { return c.parameter })
}

func (s *statement) build(columns []column) string {
	values := make([]string, len(columns))
	var arrays []string
	for i, c := range columns {
		values[i] = fmt.Sprintf("$%d::%s", i+1, c.sqlType)
		if c.varies {
			sent, _, _ := strings.Cut(c.sqlType, "::")
			arrays, values[i] = append(arrays, fmt.Sprintf("unnest($%d::%s[])::%s AS v%d", i+1, sent, c.sqlType, i)), fmt.Sprintf("k.v%d", i)
		}
	}
	if len(arrays) == 0 {
		return s.text(columns, values, "")
	}
	return s.text(columns, values, "(SELECT "+strings.Join(arrays, ", ")+") k")
}

// forEachKey runs a query once for each row of its columns, in their order, which is thus the order of its locks.
// The query names a column as {name}.
func forEachKey(query string) *statement {
	return &statement{text: func(columns []column, values []string, k string) string {
		sql := query
		for i, c := range columns {
			sql = strings.ReplaceAll(sql, "{"+c.name+"}", values[i])
		}
		if k == "" {
			return sql
		}
		return "SELECT found.* FROM " + k + ", LATERAL (" + sql + ") found"
	}}
}

// insertInto needs a column that is different in each row, such as an id.
func insertInto(table string) *statement {
	return &statement{text: func(columns []column, values []string, k string) string {
		insert := fmt.Sprintf("INSERT INTO %s (%s)", table, strings.Join(Column(columns, func(c column) string { return c.name }), ", "))
		if k == "" {
			return insert + " VALUES (" + strings.Join(values, ", ") + ")"
		}
		return insert + " SELECT " + strings.Join(values, ", ") + " FROM " + k
	}}
}

// updateLocked finds each row by its first two columns, ctid and warehouse_id, and sets the others.
func updateLocked(table string) *statement {
	return &statement{text: func(columns []column, values []string, k string) string {
		for i, c := range columns {
			values[i] = c.name + " = " + values[i]
		}
		if k != "" {
			k = " FROM " + k
		}
		return fmt.Sprintf("UPDATE %s SET %s%s WHERE %s AND %s", table, strings.Join(values[2:], ", "), k, values[0], values[1])
	}}
}

func (t *Txn) queueWrite(s *statement, columns []column) {
	sql, args := s.bind(columns)
	t.Queue(sql, args...)
}

// queueRead queues a forEachKey statement. Its column {warehouse} comes from warehouseOf.
func queueRead[T any](t *Txn, s *statement, keys []T, warehouseOf func(T) allocation.WarehouseID, columns func([]T) []column, each func(pgx.Rows) error) {
	eachShard(t, keys, warehouseOf, func(keys []T) {
		sql, args := s.bind(append(columns(keys), columnOf("warehouse", "int", keys, warehouseOf)))
		t.QueueEach(each, sql, args...)
	})
}

// queueLocks is queueRead for a statement that locks stock.
func queueLocks[T any](t *Txn, s *statement, keys []T, warehouseOf func(T) allocation.WarehouseID, columns func([]T) []column, each func(pgx.Rows) error) {
	t.locksQueued = t.locksQueued || len(keys) > 0
	queueRead(t, s, keys, warehouseOf, columns, each)
}

// eachShard calls queue once for all the items, or on Citus once for each
// warehouse, in order: a statement that locks rows there must name one shard.
func eachShard[T any](t *Txn, items []T, warehouseOf func(T) allocation.WarehouseID, queue func([]T)) {
	if len(items) == 0 {
		return
	}
	if !t.source.Primary.Sharded {
		queue(items)
		return
	}
	items = slices.Clone(items)
	slices.SortStableFunc(items, func(a, b T) int { return cmp.Compare(warehouseOf(a), warehouseOf(b)) })
	for len(items) > 0 {
		end := 1
		for end < len(items) && warehouseOf(items[end]) == warehouseOf(items[0]) {
			end++
		}
		queue(items[:end])
		items = items[end:]
	}
}
