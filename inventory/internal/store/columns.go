package store

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/fefo/fefo/allocation"
)

// column is the values of one column for all the rows of a statement. When they
// are all alike, which most are, it is sent as one value: each array costs
// PostgreSQL more to set up than a row costs to insert.
type column struct {
	name, sqlType string
	varies        bool
	parameter     any
}

func (c column) holdsArrays() bool { return strings.HasSuffix(c.sqlType, "[]") }

// unnest gives the values of a column that varies. Citus can cast only the whole array, not each value.
func (c column) unnest(parameter int, sharded bool) string {
	if sharded {
		return fmt.Sprintf("unnest($%d::%s[])", parameter, strings.ReplaceAll(c.sqlType, "::", "[]::"))
	}
	sent, _, _ := strings.Cut(c.sqlType, "::")
	return fmt.Sprintf("unnest($%d::%s[])::%s", parameter, sent, c.sqlType)
}

func columnOf[T any, V comparable](name, sqlType string, rows []T, field func(T) V) column {
	first := field(rows[0])
	if !slices.ContainsFunc(rows[1:], func(row T) bool { return field(row) != first }) {
		return column{name, sqlType, false, first}
	}
	return column{name, sqlType, true, allocation.Map(rows, field)}
}

// bytesColumn sends nil as null.
func bytesColumn[T any](name, sqlType string, rows []T, field func(T) []byte) column {
	if len(rows) == 1 || !slices.ContainsFunc(rows, func(row T) bool { return field(row) != nil }) {
		return column{name, sqlType, false, field(rows[0])}
	}
	return column{name, sqlType, true, allocation.Map(rows, field)}
}

// amountColumn writes an array literal, which is cheaper to build and to parse than binary numerics.
func amountColumn[T any](name string, rows []T, field func(T) allocation.Amount) column {
	first := field(rows[0])
	if !slices.ContainsFunc(rows[1:], func(row T) bool { return !field(row).Equal(first) }) {
		return column{name, "numeric", false, first.String()}
	}
	text := make([]byte, 0, 12*len(rows))
	for _, row := range rows {
		text, _ = field(row).AppendText(append(text, ','))
	}
	return column{name, "numeric", true, braces(text)}
}

// arrayColumn is for a column of arrays, null where empty. They travel as text, since unnest would flatten them.
func arrayColumn[T any, N int32 | int64](name, sqlType string, rows []T, field func(T) []N) column {
	return bytesColumn(name, "text::"+sqlType, rows, func(row T) []byte {
		var text []byte
		for _, n := range field(row) {
			text = strconv.AppendInt(append(text, ','), int64(n), 10)
		}
		if text == nil {
			return nil
		}
		return []byte(braces(text))
	})
}

// listColumn is for a column of JSON arrays, null where empty.
func listColumn[T, V any](name string, rows []T, field func(T) []V) column {
	return bytesColumn(name, "text::jsonb", rows, func(row T) []byte { return listJSON(field(row)) })
}

func listJSON[V any](list []V) (document []byte) {
	if len(list) > 0 {
		document, _ = json.Marshal(list) // plain data, whose text has been checked
	}
	return document
}

func nullIfZero(n int64) pgtype.Int8 { return pgtype.Int8{Int64: n, Valid: n != 0} }

// braces makes a literal of values that each follow a comma.
func braces(values []byte) string {
	values[0] = '{'
	return string(append(values, '}'))
}

func idWarehouse(id allocation.ID) allocation.WarehouseID { return id.Warehouse }

func idColumn(ids []allocation.ID) []column {
	return []column{columnOf("id", "bigint", ids, idNumber)}
}

func idNumber(id allocation.ID) int64 { return id.Number }
