package txn

import (
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/fefo/fefo/allocation"
)

type amount = allocation.Amount

var (
	insertBatches  = insertInto("batches")
	updateBatches  = updateLocked("batches")
	relabelBatches = updateLocked("batches")
	insertEntries  = insertInto("ledger")
)

// queueStock writes the ledger entries, and once each the batches that they changed.
func (t *Txn) queueStock() error {
	var created, changed, relabelled []*Batch
	var err error
	entries := make([]*entry, len(t.entries))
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
		entries[i], e.batch.storedVersion = e, e.batch.Version
	}
	queueWrite(t, updateBatches, changed, batchWarehouse, func(batches []*Batch) []column { return amountColumns(rowColumn(batches), batches) })
	queueWrite(t, relabelBatches, relabelled, batchWarehouse, func(batches []*Batch) []column { return labelColumns(rowColumn(batches), batches) })
	queueWrite(t, insertBatches, created, batchWarehouse, newBatchColumns)
	queueWrite(t, insertEntries, entries, entryWarehouse, func(entries []*entry) []column { return entryColumns(entries, t.Now) })
	return nil
}

func entryWarehouse(e *entry) allocation.WarehouseID { return e.batch.ID.Warehouse }

func batchWarehouse(b *Batch) allocation.WarehouseID { return b.ID.Warehouse }

func rowColumn(batches []*Batch) column {
	return columnOf("ctid", "tid", batches, func(b *Batch) pgtype.TID { return b.row })
}

func amountColumns(identity column, batches []*Batch) []column {
	return []column{
		identity,
		columnOf("warehouse_id", "int", batches, batchWarehouse),
		columnOf("version", "bigint", batches, func(b *Batch) int64 { return b.Version }),
		amountColumn("quantity", batches, func(b *Batch) amount { return b.Quantity }),
		amountColumn("frozen_quantity", batches, func(b *Batch) amount { return b.Frozen }),
		amountColumn("missing_quantity", batches, func(b *Batch) amount { return b.Missing }),
		amountColumn("damaged_quantity", batches, func(b *Batch) amount { return b.Damaged }),
		amountColumn("locked_quantity", batches, func(b *Batch) amount { return b.Locked }),
		amountColumn("unit_cost", batches, func(b *Batch) amount { return b.UnitCost }),
		amountColumn("total_cost", batches, func(b *Batch) amount { return b.TotalCost }),
	}
}

func labelColumns(identity column, batches []*Batch) []column {
	return append(amountColumns(identity, batches),
		columnOf("lot", "text", batches, func(b *Batch) string { return b.Lot }),
		columnOf("lot_key", "text", batches, func(b *Batch) string { return allocation.LotKey(b.Lot) }),
		columnOf("expires_on", "text::date", batches, func(b *Batch) string { return b.ExpiresOn.Column() }),
		columnOf("location", "text", batches, func(b *Batch) string { return b.Location }),
		columnOf("status", "text", batches, func(b *Batch) string { return string(b.Status) }),
		listColumn("former_labels", batches, func(b *Batch) []allocation.FormerLabel { return b.FormerLabels }),
		listColumn("catches", batches, func(b *Batch) []allocation.Catch { return b.Catches }),
		amountColumn("counted_out_sellable", batches, func(b *Batch) amount { return b.CountedOut.Sellable }),
		amountColumn("counted_out_frozen", batches, func(b *Batch) amount { return b.CountedOut.Frozen }),
		amountColumn("counted_out_damaged", batches, func(b *Batch) amount { return b.CountedOut.Damaged }))
}

func newBatchColumns(batches []*Batch) []column {
	return append(labelColumns(columnOf("id", "bigint", batches, func(b *Batch) int64 { return b.ID.Serial }), batches),
		columnOf("sku", "text", batches, func(b *Batch) string { return b.SKU }),
		columnOf("received_at", "timestamptz", batches, func(b *Batch) time.Time { return b.ReceivedAt }),
		columnOf("supplier_ref", "text", batches, func(b *Batch) string { return b.origin.SupplierRef }),
		columnOf("split_from", "bigint", batches, func(b *Batch) pgtype.Int8 { return nullIfZero(b.SplitFrom) }),
		columnOf("origin_id", "bigint", batches, func(b *Batch) pgtype.Int8 { return nullIfZero(b.origin.Batch.Serial) }),
		columnOf("origin_warehouse_id", "int", batches, func(b *Batch) pgtype.Int4 {
			return pgtype.Int4{Int32: b.origin.Batch.Warehouse, Valid: !b.origin.Batch.IsZero()}
		}))
}

func entryColumns(entries []*entry, at time.Time) []column {
	return []column{
		{"at", "timestamptz", false, at},
		columnOf("id", "bigint", entries, func(e *entry) int64 { return e.id }),
		columnOf("warehouse_id", "int", entries, entryWarehouse),
		columnOf("batch_id", "bigint", entries, func(e *entry) int64 { return e.batch.ID.Serial }),
		columnOf("version", "bigint", entries, func(e *entry) int64 { return e.version }),
		columnOf("kind", "text", entries, func(e *entry) string { return string(e.Kind) }),
		columnOf("reference_id", "bigint", entries, func(e *entry) int64 { return e.Reference.Serial }),
		columnOf("reference_warehouse_id", "int", entries, func(e *entry) int32 { return e.Reference.Warehouse }),
		columnOf("scanned", "bool", entries, func(e *entry) bool { return e.Scanned }),
		columnOf("sold_at", "timestamptz", entries, func(e *entry) pgtype.Timestamptz {
			return pgtype.Timestamptz{Time: e.SoldAt, Valid: !e.SoldAt.IsZero()}
		}),
		columnOf("moved_from", "text", entries, func(e *entry) *string { return e.MovedFrom }),
		columnOf("actor", "text", entries, func(e *entry) string { return e.actor }),
		columnOf("reason", "text", entries, func(e *entry) string { return e.Reason }),
		amountColumn("quantity_before", entries, func(e *entry) amount { return e.before }),
		amountColumn("quantity_change", entries, func(e *entry) amount { return e.Quantity }),
		amountColumn("quantity_after", entries, func(e *entry) amount { return e.after }),
		amountColumn("frozen_change", entries, func(e *entry) amount { return e.Frozen }),
		amountColumn("missing_change", entries, func(e *entry) amount { return e.Missing }),
		amountColumn("damaged_change", entries, func(e *entry) amount { return e.Damaged }),
		amountColumn("locked_change", entries, func(e *entry) amount { return e.Locked }),
		amountColumn("cost_change", entries, func(e *entry) amount { return e.Cost }),
	}
}
