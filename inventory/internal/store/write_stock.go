package store

import (
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/fefo/fefo/allocation"
)

type (
	amount = allocation.Amount
	batch  = allocation.Batch
)

var (
	insertBatches  = insertInto("batches")
	updateBatches  = updateLocked("batches")
	relabelBatches = updateLocked("batches")
	insertEntries  = insertInto("ledger")
)

// entry is a row of the ledger.
type entry struct {
	*allocation.Entry
	id int64
}

// queueStock writes the ledger entries, and once each the batches that they changed. It needs an id for each entry.
func (t *Txn) queueStock() {
	var created, changed, relabelled []*batch
	entries := make([]entry, len(t.Stock.Changes.Entries))
	for i := range entries {
		entries[i] = entry{&t.Stock.Changes.Entries[i], t.Stock.NewID(0).Number}
		b := entries[i].Batch
		switch {
		case b.Row.Version == b.Version:
		case b.Row.Version == 0:
			created = append(created, b)
		case b.Row.Relabelled:
			relabelled = append(relabelled, b)
		default:
			changed = append(changed, b)
		}
		b.Row.Version = b.Version
	}
	queueWrite(t, updateBatches, changed, batchWarehouse, func(batches []*batch) []column {
		return amountColumns(rowColumn(batches), batches)
	})
	queueWrite(t, relabelBatches, relabelled, batchWarehouse, func(batches []*batch) []column {
		return labelColumns(rowColumn(batches), batches)
	})
	queueWrite(t, insertBatches, created, batchWarehouse, newBatchColumns)
	queueWrite(t, insertEntries, entries, entryWarehouse, func(entries []entry) []column {
		return entryColumns(entries, t.Stock.Now)
	})
}

func batchNumber(b *batch) int64 { return b.ID.Number }

func entryWarehouse(e entry) allocation.WarehouseID { return e.Batch.ID.Warehouse }

func batchWarehouse(b *batch) allocation.WarehouseID { return b.ID.Warehouse }

func rowColumn(batches []*batch) column {
	return columnOf("ctid", "tid", batches, addressOf)
}

func amountColumns(identity column, batches []*batch) []column {
	return []column{
		identity,
		columnOf("warehouse_id", "int", batches, batchWarehouse),
		columnOf("version", "bigint", batches, func(b *batch) int64 { return b.Version }),
		amountColumn("quantity", batches, func(b *batch) amount { return b.Quantity }),
		amountColumn("frozen_quantity", batches, func(b *batch) amount { return b.Frozen }),
		amountColumn("missing_quantity", batches, func(b *batch) amount { return b.Missing }),
		amountColumn("damaged_quantity", batches, func(b *batch) amount { return b.Damaged }),
		amountColumn("locked_quantity", batches, func(b *batch) amount { return b.Locked }),
		amountColumn("unit_cost", batches, func(b *batch) amount { return b.UnitCost }),
		amountColumn("total_cost", batches, func(b *batch) amount { return b.TotalCost }),
	}
}

func labelColumns(identity column, batches []*batch) []column {
	return append(amountColumns(identity, batches),
		columnOf("lot", "text", batches, func(b *batch) string { return b.Lot }),
		columnOf("lot_key", "text", batches, func(b *batch) string { return allocation.LotKey(b.Lot) }),
		columnOf("expires_on", "text::date", batches, func(b *batch) string { return b.ExpiresOn.Column() }),
		columnOf("location", "text", batches, func(b *batch) string { return b.Location }),
		columnOf("location_key", "text", batches, func(b *batch) string { return allocation.LocationKey(b.Location) }),
		columnOf("location_use", "text", batches, func(b *batch) string { return string(b.Use) }),
		columnOf("status", "text", batches, func(b *batch) string { return string(b.Status) }),
		listColumn("former_labels", batches, func(b *batch) []allocation.FormerLabel { return b.FormerLabels }),
		listColumn("catches", batches, func(b *batch) []allocation.Catch { return b.Catches }),
		amountColumn("counted_out_sellable", batches, func(b *batch) amount { return b.CountedOut.Sellable }),
		amountColumn("counted_out_frozen", batches, func(b *batch) amount { return b.CountedOut.Frozen }),
		amountColumn("counted_out_damaged", batches, func(b *batch) amount { return b.CountedOut.Damaged }))
}

func newBatchColumns(batches []*batch) []column {
	return append(labelColumns(columnOf("id", "bigint", batches, batchNumber), batches),
		columnOf("sku", "text", batches, func(b *batch) string { return b.SKU }),
		columnOf("received_at", "timestamptz", batches, func(b *batch) time.Time { return b.ReceivedAt }),
		columnOf("supplier_ref", "text", batches, func(b *batch) string { return b.Origin.SupplierRef }),
		columnOf("split_from", "bigint", batches, func(b *batch) pgtype.Int8 { return nullIfZero(b.SplitFrom) }),
		columnOf("origin_id", "bigint", batches, func(b *batch) pgtype.Int8 {
			return nullIfZero(b.Origin.Batch.Number)
		}),
		columnOf("origin_warehouse_id", "int", batches, func(b *batch) pgtype.Int4 {
			return pgtype.Int4{Int32: b.Origin.Batch.Warehouse, Valid: !b.Origin.Batch.IsZero()}
		}))
}

func entryColumns(entries []entry, at time.Time) []column {
	return []column{
		{"at", "timestamptz", false, at},
		columnOf("id", "bigint", entries, func(e entry) int64 { return e.id }),
		columnOf("warehouse_id", "int", entries, entryWarehouse),
		columnOf("batch_id", "bigint", entries, func(e entry) int64 { return e.Batch.ID.Number }),
		columnOf("version", "bigint", entries, func(e entry) int64 { return e.Version }),
		columnOf("kind", "text", entries, func(e entry) string { return string(e.Kind) }),
		columnOf("reference_id", "bigint", entries, func(e entry) int64 { return e.Reference.Number }),
		columnOf("reference_warehouse_id", "int", entries, func(e entry) int32 { return e.Reference.Warehouse }),
		columnOf("scanned", "bool", entries, func(e entry) bool { return e.Scanned }),
		columnOf("sold_at", "timestamptz", entries, func(e entry) pgtype.Timestamptz {
			return pgtype.Timestamptz{Time: e.SoldAt, Valid: !e.SoldAt.IsZero()}
		}),
		columnOf("moved_from", "text", entries, func(e entry) *string { return e.MovedFrom }),
		columnOf("actor", "text", entries, func(e entry) string { return e.Actor }),
		columnOf("reason", "text", entries, func(e entry) string { return e.Reason }),
		columnOf("reason_code", "text", entries, func(e entry) pgtype.Text { return nullIfEmpty(e.ReasonCode) }),
		bytesColumn("message", "text", entries, func(e entry) []byte { return e.Message.Pack() }),
		amountColumn("quantity_before", entries, func(e entry) amount { return e.Before }),
		amountColumn("quantity_change", entries, func(e entry) amount { return e.Quantity }),
		amountColumn("quantity_after", entries, func(e entry) amount { return e.After }),
		amountColumn("frozen_change", entries, func(e entry) amount { return e.Frozen }),
		amountColumn("missing_change", entries, func(e entry) amount { return e.Missing }),
		amountColumn("damaged_change", entries, func(e entry) amount { return e.Damaged }),
		amountColumn("locked_change", entries, func(e entry) amount { return e.Locked }),
		amountColumn("cost_change", entries, func(e entry) amount { return e.Cost }),
	}
}
