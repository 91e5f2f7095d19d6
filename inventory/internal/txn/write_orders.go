package txn

import (
	"cmp"
	"slices"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/fefo/fefo/allocation"
)

const (
	orderArrays = `$2::int[], $3::bigint[], $4::bigint[], $5::text[], $6::bool[], $7::timestamptz[], $8::text[]`
	orderNames  = `warehouse_id, event_id, version, status, short, review_at, batch_ids`

	insertOrdersSQL = `INSERT INTO allocations (` + orderNames + `, id, order_ref, site_ids)
	SELECT coalesce($1, warehouse_id), event_id, version, status, coalesce(short, false), review_at, nullif(batch_ids, '')::bigint[],
		id, order_ref, nullif(site_ids, '')::int[]
	FROM unnest(` + orderArrays + `, $9::bigint[], $10::text[], $11::text[]) k(` + orderNames + `, id, order_ref, site_ids)`

	updateOrdersSQL = `UPDATE allocations b SET event_id = k.event_id, version = k.version, status = k.status,
		short = coalesce(k.short, false), review_at = k.review_at, batch_ids = nullif(k.batch_ids, '')::bigint[]
	FROM unnest(` + orderArrays + `, $9::tid[]) k(` + orderNames + `, row)` + lockedRow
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
	eachShard(t, created, orderWarehouse, func(pin *allocation.WarehouseID, orders []*Order) {
		t.Queue(insertOrdersSQL, append(orderColumns(pin, orders),
			Column(orders, func(o *Order) int64 { return o.ID.Serial }),
			Column(orders, func(o *Order) string { return o.OrderRef }),
			rare(orders, (*Order).otherSites))...)
	})
	eachShard(t, changed, orderWarehouse, func(pin *allocation.WarehouseID, orders []*Order) {
		t.Queue(updateOrdersSQL, append(orderColumns(pin, orders), Column(orders, func(o *Order) pgtype.TID { return o.row }))...)
	})
}

func orderWarehouse(o *Order) allocation.WarehouseID { return o.ID.Warehouse }

func orderColumns(pin *allocation.WarehouseID, orders []*Order) []any {
	return []any{
		pin, Column(orders, orderWarehouse),
		Column(orders, func(o *Order) int64 { return o.eventID }),
		Column(orders, func(o *Order) int64 { return o.Version }),
		Column(orders, func(o *Order) string { return string(o.Status) }),
		rare(orders, func(o *Order) bool { return o.IsShort() }),
		rare(orders, func(o *Order) pgtype.Timestamptz {
			return pgtype.Timestamptz{Time: o.ReviewAt, Valid: !o.ReviewAt.IsZero()}
		}),
		rare(orders, (*Order).openBatches),
	}
}

// openBatches lists the batches that the order holds or must put back.
func (o *Order) openBatches() string {
	var serials []int64
	if o.Status == allocation.Held {
		for _, p := range o.Picks() {
			serials = append(serials, p.BatchID.Serial)
		}
	}
	for _, p := range o.PutBacks {
		serials = append(serials, p.BatchID.Serial)
	}
	return arrayText(serials)
}

func (o *Order) otherSites() string {
	if len(o.FilledBy) == 0 {
		return ""
	}
	return arrayText(o.SiteIDs)
}
