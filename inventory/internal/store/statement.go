package store

import (
	"fmt"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
)

// statement does its work for many rows at once. Its text depends on which
// columns vary, so it is built once for each such shape. No value goes into the text.
type statement struct {
	// text gets an expression for each column, and the subquery k that those of varying columns refer to, or "".
	text func(columns []column, values []string, k string, sharded bool) string
	// On Citus an insert unnests within VALUES, which goes straight to the shard. From a subquery its rows
	// would be copied through the coordinator, with a two-phase commit.
	inserts bool
	shapes  sync.Map // a bit for each column that varies, and shardedShape, to the text
}

const shardedShape = 1 << 63

func (s *statement) bind(columns []column, sharded bool) (sql string, args []any) {
	var shape uint64
	if sharded {
		shape = shardedShape
	}
	for i, c := range columns {
		if c.varies {
			shape |= 1 << i
		}
	}
	built, found := s.shapes.Load(shape)
	if !found {
		built = s.build(columns, sharded)
		s.shapes.Store(shape, built)
	}
	return built.(string), allocation.Map(columns, func(c column) any { return c.parameter })
}

func (s *statement) build(columns []column, sharded bool) string {
	values := make([]string, len(columns))
	var arrays []string
	for i, c := range columns {
		switch {
		case !c.varies:
			values[i] = fmt.Sprintf("$%d::%s", i+1, c.sqlType)
		case sharded && s.inserts:
			values[i] = c.unnest(i+1, sharded)
		default:
			arrays, values[i] = append(arrays, fmt.Sprintf("%s AS v%d", c.unnest(i+1, sharded), i)),
				fmt.Sprintf("k.v%d", i)
		}
	}
	if len(arrays) == 0 {
		return s.text(columns, values, "", sharded)
	}
	return s.text(columns, values, "(SELECT "+strings.Join(arrays, ", ")+") k", sharded)
}

// forEachKey runs a query once for each row of its columns, in their order, which is thus the order of its locks.
// The query names a column as {name}.
func forEachKey(query string) *statement {
	return &statement{text: func(columns []column, values []string, k string, _ bool) string {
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
	return &statement{inserts: true, text: func(columns []column, values []string, k string, _ bool) string {
		insert := fmt.Sprintf("INSERT INTO %s (%s)", table, strings.Join(allocation.Map(columns, func(c column) string {
			return c.name
		}), ", "))
		if k == "" {
			return insert + " VALUES (" + strings.Join(values, ", ") + ")"
		}
		return insert + " SELECT " + strings.Join(values, ", ") + " FROM " + k
	}}
}

// insertOr is insertInto for rows that may be there already.
func insertOr(table, onConflict string) *statement {
	insert := insertInto(table).text
	return &statement{inserts: true, text: func(columns []column, values []string, k string, _ bool) string {
		return insert(columns, values, k, false) + " ON CONFLICT " + onConflict
	}}
}

// updateLocked finds each row by its first two columns, ctid and warehouse_id, and sets the others.
func updateLocked(table string) *statement {
	return &statement{text: func(columns []column, values []string, k string, sharded bool) string {
		for i, c := range columns {
			values[i] = c.name + " = " + values[i]
		}
		if k != "" {
			k = " FROM " + k
		}
		where := values[0] + " AND " + values[1]
		if !sharded {
			// With the warehouse bare, a plan for a small table would walk an index that starts with it.
			where = values[0] + " AND (" + values[1] + ") IS TRUE"
		}
		return fmt.Sprintf("UPDATE %s SET %s%s WHERE %s", table, strings.Join(values[2:], ", "), k, where)
	}}
}

// queueWrite queues an insertInto or updateLocked statement, unless there are no rows.
func queueWrite[T any](
	t *Txn, s *statement, rows []T, warehouseOf func(T) allocation.WarehouseID, columnsOf func([]T) []column,
) {
	eachShard(t, rows, warehouseOf, func(rows []T) {
		columns := columnsOf(rows)
		if t.sharded() && !shareArrays(columns) {
			for _, half := range [][]T{rows[:len(rows)/2], rows[len(rows)/2:]} {
				queueWrite(t, s, half, warehouseOf, columnsOf)
			}
			return
		}
		sql, args := s.bind(columns, t.sharded())
		t.queue(sql, args...)
	})
}

// queueRead queues a forEachKey statement. Its column {warehouse} comes from warehouseOf.
func queueRead[T any](
	t *Txn, s *statement, keys []T, warehouseOf func(T) allocation.WarehouseID, columns func([]T) []column,
	each func(pgx.Rows) error,
) {
	eachShard(t, keys, warehouseOf, func(keys []T) {
		sql, args := s.bind(append(columns(keys), columnOf("warehouse", "int", keys, warehouseOf)), t.sharded())
		t.queueEach(each, sql, args...)
	})
}

// queueLocks is queueRead for a statement that locks stock.
func queueLocks[T any](
	t *Txn, s *statement, keys []T, warehouseOf func(T) allocation.WarehouseID, columns func([]T) []column,
	each func(pgx.Rows) error,
) {
	t.needsIDs = t.needsIDs || len(keys) > 0
	queueRead(t, s, keys, warehouseOf, columns, each)
}
