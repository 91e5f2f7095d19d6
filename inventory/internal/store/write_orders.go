package store

import (
	"cmp"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/orderrow"
)

var (
	insertOrders = insertInto("allocations")
	updateOrders = updateLocked("allocations")
)

// head is an order with the values of its rows.
type head struct {
	*allocation.Allocation
	rows    orderrow.Rows
	address pgtype.TID
}

func (t *Txn) queueOrders() {
	var created, changed []*head
	var changes orderrow.Changes
	for _, order := range t.Stock.Changes.Orders {
		if order != t.Stock.Order(order.ID) {
			continue // it has a later version
		}
		h := &head{Allocation: order, rows: orderrow.Of(order)}
		if stored := t.orders[order.ID.Number]; stored == nil {
			created = append(created, h)
			changes.Add(orderrow.Rows{}, h.rows)
		} else {
			h.address, changed = stored.address, append(changed, h)
			changes.Add(orderrow.Of(stored.order), h.rows)
		}
	}
	slices.SortFunc(created, func(a, b *head) int { return cmp.Compare(a.ID.Number, b.ID.Number) })
	queueWrite(t, insertOrders, created, headWarehouse, func(heads []*head) []column {
		return append(headColumns(columnOf("id", "bigint", heads, func(h *head) int64 { return h.ID.Number }), heads),
			timeColumn("created_at", heads, func(h *head) time.Time { return h.CreatedAt }))
	})
	queueWrite(t, updateOrders, changed, headWarehouse, func(heads []*head) []column {
		return headColumns(columnOf("ctid", "tid", heads, func(h *head) pgtype.TID { return h.address }), heads)
	})
	t.queueOrderParts(changes)
}

func headWarehouse(h *head) allocation.WarehouseID { return h.ID.Warehouse }

// headColumns are those that can change.
func headColumns(identity column, heads []*head) []column {
	return []column{
		identity,
		columnOf("warehouse_id", "int", heads, headWarehouse),
		columnOf("version", "bigint", heads, func(h *head) int64 { return h.Version }),
		columnOf("status", "text", heads, func(h *head) string { return string(h.Status) }),
		columnOf("order_ref", "text", heads, func(h *head) string { return h.OrderRef }),
		columnOf("customer_ref", "text", heads, func(h *head) string { return h.CustomerRef }),
		columnOf("short", "bool", heads, func(h *head) bool { return h.IsShort() }),
		columnOf("owes_put_backs", "bool", heads, func(h *head) bool { return len(h.PutBacks) > 0 }),
		timeColumn("confirmed_at", heads, func(h *head) time.Time { return h.ConfirmedAt }),
		timeColumn("sold_at", heads, func(h *head) time.Time { return h.SoldAt }),
		timeColumn("review_at", heads, func(h *head) time.Time { return h.ReviewAt }),
		arrayColumn("filled_by", "int[]", heads, (*head).otherWarehouses),
		columnOf("queued_on", "date", heads, func(h *head) pgtype.Date { return orderrow.QueuedOn(h.Allocation) }),
		arrayColumn("awaits_picker", "int[]", heads, (*head).AwaitsPickerIn),
		columnOf("parts_size", "int", heads, func(h *head) int32 { return h.rows.PartsSize }),
		bytesColumn("form", "bytea", heads, func(h *head) []byte { return h.rows.Form }),
	}
}

// timeColumn sends zero as null.
func timeColumn[Row any](name string, rows []Row, field func(Row) time.Time) column {
	return columnOf(name, "timestamptz", rows, func(row Row) pgtype.Timestamptz {
		at := field(row)
		return pgtype.Timestamptz{Time: at, Valid: !at.IsZero()}
	})
}

func (h *head) otherWarehouses() []allocation.WarehouseID {
	if len(h.FilledBy) == 0 {
		return nil
	}
	return h.WarehouseIDs
}
