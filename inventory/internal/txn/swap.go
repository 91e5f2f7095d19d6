package txn

import (
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/table"
)

const peekSQL = `SELECT w.code, w.time_zone, p.quantity_decimals, p.stop_sale_days, ` + table.BatchColumns + ` FROM batches b,
	LATERAL (SELECT quantity_decimals, stop_sale_days FROM products WHERE sku = b.sku OFFSET 0) p,
	LATERAL (SELECT code, time_zone FROM warehouses WHERE id = b.warehouse_id OFFSET 0) w
	WHERE b.id = $1 AND b.warehouse_id = $2`

// Peek reads one batch without its shelf's lock, or returns nil. The batch can
// only be written by Swap.
func (t *Txn) Peek(id allocation.ID) (*Batch, error) {
	var found *Batch
	t.locksQueued = true
	t.QueueEach(func(rows pgx.Rows) (err error) {
		var zone string
		site := &Site{ID: id.Warehouse}
		shelf := &Shelf{Site: site, ProductTerms: ProductTerms{InCatalogue: true}}
		found = &Batch{Shelf: shelf}
		if err := rows.Scan(table.BatchFields([]any{&site.Code, &zone, &shelf.QuantityDecimals, &shelf.StopSaleDays}, &found.Batch)...); err != nil {
			return err
		}
		shelf.ShelfKey = ShelfKey{id.Warehouse, found.SKU}
		found.Warehouse, found.ReceivedAt, found.storedVersion = site.Code, found.ReceivedAt.UTC(), found.Version
		site.Zone, err = loadZone(zone)
		return err
	}, peekSQL, id.Serial, id.Warehouse)
	err := t.Send()
	return found, err
}

// The six conditions: the primary key, enough on hand, enough sellable, the
// status and version that were read, and not deleted. A deduction is only ever
// made from a batch that was read as active.
const swapSQL = `UPDATE batches SET
		quantity = quantity + $7, frozen_quantity = frozen_quantity + $8, missing_quantity = missing_quantity + $9,
		damaged_quantity = damaged_quantity + $10, locked_quantity = locked_quantity + $11, total_cost = total_cost + $12,
		version = version + $13, unit_cost = $14, deleted = $15,
		counted_out_sellable = $16, counted_out_frozen = $17, counted_out_damaged = $18, catches = $19::text::jsonb
	WHERE id = $1 AND warehouse_id = $2
		AND quantity >= $3
		AND sellable_quantity >= $4
		AND status = $5
		AND version = $6
		AND NOT deleted`

// Swap writes the changes to b's amounts, provided that its row is still as was. It
// reports whether it did; if so, the request can no longer be refused.
func (t *Txn) Swap(b *Batch, was *allocation.Batch) (swapped bool, err error) {
	change := b.Since(was)
	t.Queue(swapSQL, was.ID.Serial, was.ID.Warehouse,
		change.Quantity.Neg().String(), change.Sellable().Neg().String(), string(was.Status), was.Version,
		change.Quantity.String(), change.Frozen.String(), change.Missing.String(), change.Damaged.String(), change.Locked.String(), change.Cost.String(),
		b.Version-was.Version, b.UnitCost.String(), b.Deleted,
		b.CountedOut.Sellable.String(), b.CountedOut.Frozen.String(), b.CountedOut.Damaged.String(), listJSON(b.Catches),
	).Exec(func(tag pgconn.CommandTag) error {
		if swapped = tag.RowsAffected() == 1; swapped {
			b.storedVersion = b.Version
		}
		return nil
	})
	err = t.Send()
	return swapped, err
}
