package migrations

import (
	"time"

	"github.com/go-json-experiment/json"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/gs1"
)

// fillFromOrders takes the dates out of scanned barcodes, and gives offline sales' entries their time.
func (u *upgrade) fillFromOrders() error {
	var offline []int64
	var soldAt []time.Time
	for after := int64(0); ; {
		rows, _ := u.tx.Query(u.ctx, `SELECT coalesce(o.data, o.reply) FROM allocations a JOIN operations o ON o.id = a.event_id AND o.warehouse_id = a.warehouse_id
			WHERE a.id > $1 AND coalesce(o.data, o.reply) ~ '"(barcode|sold_at)":' ORDER BY a.id LIMIT 2000`, after)
		documents, err := pgx.CollectRows(rows, pgx.RowTo[[]byte])
		if err != nil {
			return err
		}
		if len(documents) == 0 {
			break
		}
		for _, document := range documents {
			order := &allocation.Allocation{}
			if err := json.Unmarshal(document, order); err != nil {
				return err
			}
			if err := u.fillFromScans(order); err != nil {
				return err
			}
			if !order.SoldAt.IsZero() {
				offline, soldAt = append(offline, order.ID.Serial), append(soldAt, order.SoldAt)
			}
			after = order.ID.Serial
		}
	}
	return u.exec(`UPDATE ledger l SET sold_at = k.at FROM (SELECT unnest($1::bigint[]) AS id, unnest($2::timestamptz[]) AS at) k
		WHERE l.kind = 'sale' AND l.reference_id = k.id`, offline, soldAt)
}

func (u *upgrade) fillFromScans(order *allocation.Allocation) error {
	dated := false
	for i := range order.Lines {
		if scan, err := gs1.Parse(order.Lines[i].Barcode, allocation.DateOf(order.CreatedAt)); err == nil && !scan.ExpiresOn.IsZero() {
			order.Lines[i].PackExpiresOn, dated = scan.ExpiresOn, true
		}
	}
	switch {
	case dated && order.Status == allocation.Held:
		return u.restateHold(order)
	case dated && order.Status == allocation.Confirmed:
		return u.recordScans(order)
	}
	return nil
}

// restateHold stores the hold beside its last event, which must stay as it was. The sweeper then looks at it.
func (u *upgrade) restateHold(order *allocation.Allocation) error {
	document, err := json.Marshal(order)
	if err != nil {
		return err
	}
	serial, err := u.newSerial()
	if err != nil {
		return err
	}
	err = u.exec(`INSERT INTO operations (id, warehouse_id, at, object_id, object_version, refused, actor, data) VALUES ($1, $2, now(), $3, $4, false, 'system', $5)`,
		serial, order.ID.Warehouse, order.ID.String(), order.Version, string(document))
	if err != nil {
		return err
	}
	return u.exec(`UPDATE allocations SET event_id = $3, review_at = 'epoch' WHERE id = $1 AND warehouse_id = $2`, order.ID.Serial, order.ID.Warehouse, serial)
}

func (u *upgrade) recordScans(order *allocation.Allocation) error {
	for line, p := range order.Picks() {
		if line.PackExpiresOn.IsZero() || line.PackExpiresOn == p.ExpiresOn {
			continue
		}
		serial, err := u.newSerial()
		if err != nil {
			return err
		}
		err = u.exec(`INSERT INTO scanned_labels (id, warehouse_id, batch_id, allocation_id, allocation_warehouse_id, sold_at, sku, lot, expires_on, quantity)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`, serial, p.BatchID.Warehouse, p.BatchID.Serial, order.ID.Serial, order.ID.Warehouse,
			order.SaleTime(), line.SKU, line.Lot, line.PackExpiresOn.Column(), p.Quantity.String())
		if err != nil {
			return err
		}
	}
	return nil
}
