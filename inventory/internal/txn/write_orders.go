package txn

import (
	"cmp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/fefo/fefo/allocation"
)

var (
	insertOrders = insertInto("allocations")
	updateOrders = updateLocked("allocations")
)

func (t *Txn) queueOrders() {
	var created, changed []*Order
	for _, o := range t.orders {
		if o.event != nil {
			o.eventID = o.event.id
		}
		switch {
		case !o.changed:
		case o.row.Valid:
			changed = append(changed, o)
		default:
			created = append(created, o)
		}
	}
	slices.SortFunc(created, func(a, b *Order) int { return cmp.Compare(a.ID.Serial, b.ID.Serial) })
	queueWrite(t, insertOrders, created, orderWarehouse, func(orders []*Order) []column {
		return append(orderColumns(columnOf("id", "bigint", orders, func(o *Order) int64 { return o.ID.Serial }), orders),
			columnOf("order_ref", "text", orders, func(o *Order) string { return o.OrderRef }))
	})
	queueWrite(t, updateOrders, changed, orderWarehouse, func(orders []*Order) []column {
		return orderColumns(columnOf("ctid", "tid", orders, func(o *Order) pgtype.TID { return o.row }), orders)
	})
}

func orderWarehouse(o *Order) allocation.WarehouseID { return o.ID.Warehouse }

func orderColumns(identity column, orders []*Order) []column {
	return []column{
		identity,
		columnOf("warehouse_id", "int", orders, orderWarehouse),
		columnOf("event_id", "bigint", orders, func(o *Order) int64 { return o.eventID }),
		columnOf("version", "bigint", orders, func(o *Order) int64 { return o.Version }),
		columnOf("status", "text", orders, func(o *Order) string { return string(o.Status) }),
		columnOf("short", "bool", orders, func(o *Order) bool { return o.IsShort() }),
		columnOf("review_at", "timestamptz", orders, func(o *Order) pgtype.Timestamptz {
			return pgtype.Timestamptz{Time: o.ReviewAt, Valid: !o.ReviewAt.IsZero()}
		}),
		bytesColumn("short_skus", "text::text[]", orders, (*Order).shortSKUs),
		arrayColumn("site_ids", "int[]", orders, (*Order).otherSites),
		arrayColumn("batch_ids", "bigint[]", orders, (*Order).openBatches),
	}
}

// openBatches lists the batches that the order holds or must put back.
func (o *Order) openBatches() (serials []int64) {
	if o.Status == allocation.Held {
		for _, p := range o.Picks() {
			serials = append(serials, p.BatchID.Serial)
		}
	}
	for _, p := range o.PutBacks {
		serials = append(serials, p.BatchID.Serial)
	}
	return serials
}

func (o *Order) otherSites() []allocation.WarehouseID {
	if len(o.FilledBy) == 0 {
		return nil
	}
	return o.SiteIDs
}

var arrayElement = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// shortSKUs is an array literal of what a hold lacks, or nil.
func (o *Order) shortSKUs() (literal []byte) {
	for i := range o.Lines {
		if o.Status == allocation.Held && o.Lines[i].Short.IsPositive() {
			literal = append(literal, `,"`+arrayElement.Replace(o.Lines[i].SKU)+`"`...)
		}
	}
	if literal == nil {
		return nil
	}
	return []byte(braces(literal))
}
