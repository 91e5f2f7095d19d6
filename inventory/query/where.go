package query

import (
	"strconv"
	"strings"

	"github.com/fefo/fefo/allocation"
)

// where gathers a statement's conditions. Values only ever travel as parameters.
type where struct {
	conditions []string
	args       []any
}

// bind makes each ? in sql a parameter with the next of the values.
func (w *where) bind(sql string, values ...any) string {
	for _, value := range values {
		w.args = append(w.args, value)
		sql = strings.Replace(sql, "?", "$"+strconv.Itoa(len(w.args)), 1)
	}
	return sql
}

func (w *where) and(condition string, values ...any) *where {
	w.conditions = append(w.conditions, "("+w.bind(condition, values...)+")")
	return w
}

// given adds the condition unless the filter was left empty.
func (w *where) given(condition, value string) *where {
	if value == "" {
		return w
	}
	return w.and(condition, value)
}

// within keeps a warehouse column inside the scope.
func (w *where) within(column string, s scope) *where {
	switch {
	case s.all:
		return w
	case len(s.ids) == 1:
		return w.and(column+" = ?", s.ids[0])
	}
	return w.and(column+" = ANY(?)", s.ids)
}

// onShelves keeps "batches b" to a scope and perhaps a SKU. With a SKU it names
// every warehouse, because the indexes of batches lead with that.
func (w *where) onShelves(s scope, sku string) *where {
	s.all = s.all && sku == ""
	return w.within("b.warehouse_id", s).given("b.sku = ?", sku)
}

// is picks the row with that id from the table with that alias.
func (w *where) is(alias string, id allocation.ID) *where {
	return w.and(alias+".id = ? AND "+alias+".warehouse_id = ?", id.Number, id.Warehouse)
}

// beyond continues a list that is sorted by one number.
func (w *where) beyond(column string, last int64, descending bool) *where {
	switch {
	case last == 0:
		return w
	case descending:
		return w.and(column+" < ?", last)
	}
	return w.and(column+" > ?", last)
}

// pastWarehouse continues a list of "batches b" that is sorted by warehouse and then by the columns.
// In one warehouse it leaves that out, or the index scan would start at the warehouse's first row.
func (w *where) pastWarehouse(s scope, after position, columns string, values ...any) *where {
	if after.isStart() {
		return w
	}
	if len(s.ids) > 1 {
		columns, values = "b.warehouse_id, "+columns, append([]any{after.Warehouse}, values...)
	}
	return w.and("("+columns+") > (?"+strings.Repeat(", ?", len(values)-1)+")", values...)
}

func (w *where) String() string {
	if len(w.conditions) == 0 {
		return ""
	}
	return " WHERE " + strings.Join(w.conditions, " AND ")
}

// first ends a statement that takes the first rows in an order.
func (w *where) first(limit int, order string) string {
	return w.String() + " ORDER BY " + order + " LIMIT " + strconv.Itoa(limit)
}

func direction(column string, descending bool) string {
	if descending {
		return column + " DESC"
	}
	return column
}
