package txn

import (
	"fmt"
	"slices"
	"strings"
	"sync"
)

// bulkWrite is one statement for many rows. Its text depends on which columns
// vary, so it is built once for each such shape. No value goes into the text.
type bulkWrite struct {
	text   func(columns []column, values []string) string
	shapes sync.Map // a bit for each column that varies, to the statement's text
}

func (t *Txn) queueWrite(w *bulkWrite, columns []column) {
	var shape uint64
	for i, c := range columns {
		if c.varies {
			shape |= 1 << i
		}
	}
	cached, _ := w.shapes.Load(shape)
	sql, built := cached.(string)
	if !built {
		sql = w.text(columns, placeholders(columns))
		w.shapes.Store(shape, sql)
	}
	t.Queue(sql, Column(columns, func(c column) any { return c.parameter })...)
}

func placeholders(columns []column) []string {
	values := make([]string, len(columns))
	for i, c := range columns {
		values[i] = fmt.Sprintf("$%d::%s", i+1, c.sqlType)
		if c.varies {
			sent, _, _ := strings.Cut(c.sqlType, "::")
			values[i] = fmt.Sprintf("unnest($%d::%s[])::%s", i+1, sent, c.sqlType)
		}
	}
	return values
}

// insertInto needs a column that is different in each row, such as an id.
func insertInto(table string) *bulkWrite {
	return &bulkWrite{text: func(columns []column, values []string) string {
		names := strings.Join(Column(columns, func(c column) string { return c.name }), ", ")
		if !slices.ContainsFunc(columns, func(c column) bool { return c.varies }) {
			return fmt.Sprintf("INSERT INTO %s (%s) VALUES (%s)", table, names, strings.Join(values, ", "))
		}
		return fmt.Sprintf("INSERT INTO %s (%s) SELECT %s", table, names, strings.Join(values, ", "))
	}}
}

// updateLocked finds each row by its first two columns, ctid and warehouse_id, and sets the others.
func updateLocked(table string) *bulkWrite {
	return &bulkWrite{text: func(columns []column, values []string) string {
		var arrays, pairs []string
		for i, c := range columns {
			if c.varies {
				arrays, values[i] = append(arrays, fmt.Sprintf("%s AS v%d", values[i], i)), fmt.Sprintf("k.v%d", i)
			}
			pairs = append(pairs, c.name+" = "+values[i])
		}
		from := ""
		if len(arrays) > 0 {
			from = " FROM (SELECT " + strings.Join(arrays, ", ") + ") k"
		}
		return fmt.Sprintf("UPDATE %s SET %s%s WHERE %s AND %s", table, strings.Join(pairs[2:], ", "), from, pairs[0], pairs[1])
	}}
}
