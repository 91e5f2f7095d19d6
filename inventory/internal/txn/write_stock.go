package txn

import (
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/fefo/fefo/allocation"
)

type amount = allocation.Amount

// queueStock writes the ledger entries, and once each the batches that they changed.
func (t *Txn) queueStock() error {
	var created, changed, relabelled []*Batch
	var err error
	for i := range t.entries {
		e := &t.entries[i]
		if e.id, err = t.newSerial(); err != nil {
			return err
		}
		switch b := e.batch; {
		case b.storedVersion == b.Version:
		case b.storedVersion == 0:
			created = append(created, b)
		case b.relabelled:
			relabelled = append(relabelled, b)
		default:
			changed = append(changed, b)
		}
		e.batch.storedVersion = e.batch.Version
	}
	eachShard(t, changed, batchWarehouse, func(pin *allocation.WarehouseID, batches []*Batch) {
		t.Queue(updateBatchesSQL, append(amountColumns(pin, batches), Column(batches, batchRow))...)
	})
	eachShard(t, relabelled, batchWarehouse, func(pin *allocation.WarehouseID, batches []*Batch) {
		t.Queue(relabelBatchesSQL, append(labelColumns(pin, batches), Column(batches, batchRow))...)
	})
	eachShard(t, created, batchWarehouse, t.queueInsertBatches)
	t.queueEntries()
	return nil
}

func batchWarehouse(b *Batch) allocation.WarehouseID { return b.ID.Warehouse }

func batchRow(b *Batch) pgtype.TID { return b.row }

const (
	amountArrays = `$2::int[], $3::bigint[], $4::text[]::numeric[], $5::text[]::numeric[], $6::text[]::numeric[], $7::text[]::numeric[],
		$8::text[]::numeric[], $9::text[]::numeric[], $10::text[]::numeric[]`
	amountNames = `warehouse_id, version, quantity, frozen, missing, damaged, locked, unit_cost, total_cost`
	setAmounts  = `version = k.version, quantity = k.quantity, frozen_quantity = coalesce(k.frozen, 0), missing_quantity = coalesce(k.missing, 0),
		damaged_quantity = coalesce(k.damaged, 0), locked_quantity = coalesce(k.locked, 0), unit_cost = k.unit_cost, total_cost = k.total_cost`

	labelArrays = amountArrays + `, $11::text[], $12::text[], $13::text[]::date[], $14::text[], $15::text[], $16::text[]`
	labelNames  = amountNames + `, lot, lot_key, expires_on, location, status, recall_ids`

	lockedRow = ` WHERE b.ctid = k.row AND b.warehouse_id = coalesce($1, k.warehouse_id)`

	updateBatchesSQL  = `UPDATE batches b SET ` + setAmounts + ` FROM unnest(` + amountArrays + `, $11::tid[]) k(` + amountNames + `, row)` + lockedRow
	relabelBatchesSQL = `UPDATE batches b SET ` + setAmounts + `, lot = k.lot, lot_key = k.lot_key, expires_on = k.expires_on,
		location = k.location, status = k.status, recall_ids = nullif(k.recall_ids, '')::bigint[]
		FROM unnest(` + labelArrays + `, $17::tid[]) k(` + labelNames + `, row)` + lockedRow

	insertBatchesSQL = `INSERT INTO batches (warehouse_id, version, quantity, frozen_quantity, missing_quantity, damaged_quantity, locked_quantity,
		unit_cost, total_cost, lot, lot_key, expires_on, location, status, recall_ids, id, sku, received_at, supplier_ref, origin_id, origin_warehouse_id)
	SELECT coalesce($1, warehouse_id), version, quantity, coalesce(frozen, 0), coalesce(missing, 0), coalesce(damaged, 0), coalesce(locked, 0),
		unit_cost, total_cost, lot, lot_key, expires_on, location, status, nullif(recall_ids, '')::bigint[],
		id, sku, received_at, supplier_ref, nullif(origin_id, 0), nullif(origin_warehouse_id, 0)
	FROM unnest(` + labelArrays + `, $17::bigint[], $18::text[], $19::timestamptz[], $20::text[], $21::bigint[], $22::int[])
		k(` + labelNames + `, id, sku, received_at, supplier_ref, origin_id, origin_warehouse_id)`
)

func amountColumns(pin *allocation.WarehouseID, batches []*Batch) []any {
	return []any{
		pin, Column(batches, batchWarehouse),
		Column(batches, func(b *Batch) int64 { return b.Version }),
		amounts(batches, func(b *Batch) amount { return b.Quantity }),
		rareAmounts(batches, func(b *Batch) amount { return b.Frozen }),
		rareAmounts(batches, func(b *Batch) amount { return b.Missing }),
		rareAmounts(batches, func(b *Batch) amount { return b.Damaged }),
		rareAmounts(batches, func(b *Batch) amount { return b.Locked }),
		amounts(batches, func(b *Batch) amount { return b.UnitCost }),
		amounts(batches, func(b *Batch) amount { return b.TotalCost }),
	}
}

func labelColumns(pin *allocation.WarehouseID, batches []*Batch) []any {
	return append(amountColumns(pin, batches),
		Column(batches, func(b *Batch) string { return b.Lot }),
		Column(batches, func(b *Batch) string { return allocation.LotKey(b.Lot) }),
		Column(batches, func(b *Batch) string { return b.ExpiresOn.Column() }),
		Column(batches, func(b *Batch) string { return b.Location }),
		Column(batches, func(b *Batch) string { return string(b.Status) }),
		Column(batches, func(b *Batch) string { return arrayText(b.RecallIDs) }))
}

func (t *Txn) queueInsertBatches(pin *allocation.WarehouseID, batches []*Batch) {
	t.Queue(insertBatchesSQL, append(labelColumns(pin, batches),
		Column(batches, func(b *Batch) int64 { return b.ID.Serial }),
		Column(batches, func(b *Batch) string { return b.SKU }),
		Column(batches, func(b *Batch) time.Time { return b.ReceivedAt }),
		Column(batches, func(b *Batch) string { return b.origin.SupplierRef }),
		rare(batches, func(b *Batch) int64 { return b.origin.Batch.Serial }),
		rare(batches, func(b *Batch) int32 { return b.origin.Batch.Warehouse }))...)
}

const insertEntriesSQL = `INSERT INTO ledger (at, id, warehouse_id, batch_id, version, kind, reference_id, reference_warehouse_id, scanned, actor, reason,
		quantity_before, quantity_change, quantity_after, cost_change, frozen_change, missing_change, damaged_change, locked_change)
	SELECT $1, id, warehouse_id, batch_id, version, kind, reference_id, reference_warehouse_id, coalesce(scanned, false), actor, coalesce(reason, ''),
		after - change, change, after, cost, coalesce(frozen, 0), coalesce(missing, 0), coalesce(damaged, 0), coalesce(locked, 0)
	FROM unnest($2::bigint[], $3::int[], $4::bigint[], $5::bigint[], $6::text[], $7::bigint[], $8::int[], $9::bool[], $10::text[], $11::text[],
		$12::text[]::numeric[], $13::text[]::numeric[], $14::text[]::numeric[],
		$15::text[]::numeric[], $16::text[]::numeric[], $17::text[]::numeric[], $18::text[]::numeric[])
		AS e(id, warehouse_id, batch_id, version, kind, reference_id, reference_warehouse_id, scanned, actor, reason,
			change, after, cost, frozen, missing, damaged, locked)`

func (t *Txn) queueEntries() {
	if len(t.entries) == 0 {
		return
	}
	entries := make([]*entry, len(t.entries))
	for i := range entries {
		entries[i] = &t.entries[i]
	}
	t.Queue(insertEntriesSQL, t.Now,
		Column(entries, func(e *entry) int64 { return e.id }),
		Column(entries, func(e *entry) int32 { return e.batch.ID.Warehouse }),
		Column(entries, func(e *entry) int64 { return e.batch.ID.Serial }),
		Column(entries, func(e *entry) int64 { return e.version }),
		Column(entries, func(e *entry) string { return string(e.Kind) }),
		Column(entries, func(e *entry) int64 { return e.Reference.Serial }),
		Column(entries, func(e *entry) int32 { return e.Reference.Warehouse }),
		rare(entries, func(e *entry) bool { return e.Scanned }),
		Column(entries, func(e *entry) string { return e.actor }),
		rare(entries, func(e *entry) string { return e.Reason }),
		amounts(entries, func(e *entry) amount { return e.Quantity }),
		amounts(entries, func(e *entry) amount { return e.after }),
		amounts(entries, func(e *entry) amount { return e.Cost }),
		rareAmounts(entries, func(e *entry) amount { return e.Frozen }),
		rareAmounts(entries, func(e *entry) amount { return e.Missing }),
		rareAmounts(entries, func(e *entry) amount { return e.Damaged }),
		rareAmounts(entries, func(e *entry) amount { return e.Locked }))
}
