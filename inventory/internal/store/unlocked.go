package store

import (
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/table"
)

var (
	unlockedByID = forEachKey(`SELECT ` + table.BatchColumns +
		` FROM batches b WHERE warehouse_id = {warehouse} AND id = {id} OFFSET 0`)
	unlockedBatches = forEachKey(`SELECT ` + table.BatchColumns + ` FROM batches b
		WHERE warehouse_id = {warehouse} AND sku = {sku} AND NOT deleted ORDER BY lot_key, id`)
)

func scanningUnlocked(each func(*allocation.Batch)) func(pgx.Rows) error {
	var row allocation.Batch
	fields := table.BatchFields(nil, &row)
	return func(rows pgx.Rows) error {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		row.ReceivedAt, row.Row.Version = row.ReceivedAt.UTC(), row.Version
		each(new(row))
		return nil
	}
}

// loadUnlockedBatches gives each a shelf of its own, for its terms.
func (t *Txn) loadUnlockedBatches() error {
	ids := t.Stock.Needs.UnlockedBatch.Take()
	if len(ids) == 0 {
		return nil
	}
	var found []*allocation.Batch
	// It counts as a lock, so that the terms are as new as the row, and its entry's id follows those before it.
	queueLocks(t, unlockedByID, ids, idWarehouse, idColumn, scanningUnlocked(func(b *allocation.Batch) {
		found = append(found, b)
	}))
	if err := t.send(); err != nil {
		return err
	}
	shelves, err := t.UnlockedShelves(allocation.Map(found, shelfOf))
	if err != nil {
		return err
	}
	for i, b := range found {
		shelves[i].Add(b)
		t.Stock.Needs.UnlockedBatch.Set(b.ID, b)
	}
	return nil
}

func shelfOf(b *allocation.Batch) allocation.ShelfKey {
	return allocation.ShelfKey{Warehouse: b.ID.Warehouse, SKU: b.SKU}
}

const (
	everDatedSQL = `SELECT DISTINCT s.sku FROM shelves s WHERE s.sku = ANY($1) AND (SELECT true FROM batches b
		WHERE b.warehouse_id = s.warehouse_id AND b.sku = s.sku AND NOT b.deleted
			AND (b.expires_on <> 'infinity' OR b.former_labels @? '$[*].expires_on') LIMIT 1)`
	// BETWEEN and ORDER BY choose batches_lot, which has all the warehouses of a chain in one place.
	lotDatesSQL = `SELECT DISTINCT k.sku, k.lot_key, b.expires_on FROM unnest($1::text[], $2::text[]) k(sku, lot_key),
		LATERAL (SELECT expires_on FROM batches WHERE lot_key = k.lot_key AND sku BETWEEN k.sku AND k.sku
			AND NOT deleted AND lot_key <> '' ORDER BY sku) b`
)

func (t *Txn) queueStockFacts() {
	needs := &t.Stock.Needs
	if keys := needs.UnlockedStock.Take(); len(keys) > 0 {
		queueRead(t, unlockedBatches, keys, keyWarehouse, skuColumn, scanningUnlocked(func(b *allocation.Batch) {
			needs.UnlockedStock.Set(shelfOf(b), append(needs.UnlockedStock.Answer(shelfOf(b)), b))
		}))
	}
	if skus := needs.EverDated.Take(); len(skus) > 0 {
		t.queueEach(func(rows pgx.Rows) error {
			sku, err := pgx.RowTo[string](rows)
			needs.EverDated.Set(sku, true)
			return err
		}, everDatedSQL, skus)
	}
	if lots := needs.LotDates.Take(); len(lots) > 0 {
		skus := allocation.Map(lots, func(l allocation.ProductLot) string { return l.SKU })
		lotKeys := allocation.Map(lots, func(l allocation.ProductLot) string { return l.LotKey })
		t.queueEach(func(rows pgx.Rows) error {
			var lot allocation.ProductLot
			var date allocation.Date
			err := rows.Scan(&lot.SKU, &lot.LotKey, &date)
			needs.LotDates.Set(lot, append(needs.LotDates.Answer(lot), date))
			return err
		}, lotDatesSQL, skus, lotKeys)
	}
}

// The six conditions: the primary key, enough on hand, enough sellable, the
// status and version that were read, and not deleted. A deduction is only ever
// made from a batch that was read as active.
const swapSQL = `UPDATE batches SET
		quantity = quantity + $7, frozen_quantity = frozen_quantity + $8, missing_quantity = missing_quantity + $9,
		damaged_quantity = damaged_quantity + $10, locked_quantity = locked_quantity + $11,
		total_cost = total_cost + $12,
		version = version + $13, unit_cost = $14, deleted = $15,
		counted_out_sellable = $16, counted_out_frozen = $17, counted_out_damaged = $18, catches = $19::text::jsonb
	WHERE id = $1 AND warehouse_id = $2
		AND quantity >= $3
		AND sellable_quantity >= $4
		AND status = $5
		AND version = $6
		AND NOT deleted`

// CompareAndSwap writes an adjustment, provided that the batch's row is still as it was read. It reports whether it
// did; if so, the request can no longer be refused.
func (t *Txn) CompareAndSwap(adjusted *allocation.Adjusted) (swapped bool, err error) {
	b, was := adjusted.Batch, &adjusted.Was
	change := b.Since(was)
	t.queue(swapSQL, was.ID.Number, was.ID.Warehouse,
		change.Quantity.Neg().String(), change.Sellable().Neg().String(), string(was.Status), was.Version,
		change.Quantity.String(), change.Frozen.String(), change.Missing.String(), change.Damaged.String(),
		change.Locked.String(), change.Cost.String(), b.Version-was.Version, b.UnitCost.String(), b.Deleted,
		b.CountedOut.Sellable.String(), b.CountedOut.Frozen.String(), b.CountedOut.Damaged.String(),
		listJSON(b.Catches),
	).Exec(func(tag pgconn.CommandTag) error {
		swapped = tag.RowsAffected() == 1
		return nil
	})
	err = t.send()
	if swapped {
		b.Row.Version = b.Version
	}
	return swapped, err
}
