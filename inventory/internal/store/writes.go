package store

import (
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/table"
)

const (
	saveRecallSQL = `INSERT INTO recalls (id, sku, status, document) VALUES ($1, $2, $3, $4)
		ON CONFLICT (id) DO UPDATE SET status = excluded.status, document = excluded.document`
	saveTransferSQL = `INSERT INTO transfers (warehouse_id, id, to_warehouse_id, status, document) VALUES ($1, $2,
		$3, $4, $5)
		ON CONFLICT (id, warehouse_id) DO UPDATE SET status = excluded.status, document = excluded.document`
	saveWarehouseSQL = `INSERT INTO warehouses (id, code, name, time_zone, version)
		SELECT coalesce(max(id), 0) + 1, $1, $2, $3, $4 FROM warehouses
		ON CONFLICT (code) DO UPDATE SET name = excluded.name, time_zone = excluded.time_zone,
		version = excluded.version`
	checksDueSQL = `UPDATE shelves SET unchecked_recalls = nullif($3::bigint[], '{}') WHERE warehouse_id = $1
		AND sku = $2`
	transitSQL      = `UPDATE shelves SET in_transit = in_transit + $3 WHERE warehouse_id = $1 AND sku = $2`
	scannedLabelSQL = `INSERT INTO scanned_labels
		(id, warehouse_id, batch_id, allocation_id, allocation_warehouse_id, sold_at, sku, lot, expires_on, quantity,
		stood_in_for) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)`
	reviewHoldsInSQL = `UPDATE allocations SET review_at = $2 WHERE status = 'held' AND (warehouse_id = $1 OR $1 =
		ANY(filled_by))`
)

// With the status bare, a plan for a small table would compare every open hold with every one that was found.
var reviewHoldsOnSQL = `UPDATE allocations a SET review_at = $2 WHERE status || '' = 'held' AND ` +
	table.HoldsAnyOf("$1")

// queueWrites gathers the kinds of which a catalogue file or a stocktake makes many.
func (t *Txn) queueWrites() error {
	var products []allocation.SavedProduct
	var reviewed []allocation.ID
	var counts []allocation.CountTaken
	for _, write := range t.Stock.Changes.Writes {
		switch w := write.(type) {
		case allocation.SavedProduct:
			products = append(products, w)
		case allocation.ReviewHoldsOn:
			reviewed = append(reviewed, w...)
		case allocation.CountTaken:
			counts = append(counts, w)
		case allocation.CatalogueChanged:
			t.changesCatalogue = true
		default:
			if err := t.queueOne(write); err != nil {
				return err
			}
		}
	}
	t.queueProducts(products)
	t.queueCounts(counts)
	if len(reviewed) > 0 {
		t.queue(reviewHoldsOnSQL, allocation.Map(reviewed, idNumber), t.Stock.Now)
	}
	t.Stock.Changes.Writes = nil
	return nil
}

func (t *Txn) queueOne(write allocation.Write) (err error) {
	var document []byte
	switch w := write.(type) {
	case *allocation.Recall:
		document, err = json.Marshal(w)
		t.queue(saveRecallSQL, w.ID.Number, w.SKU, string(w.Status), string(document))
	case allocation.SavedTransfer:
		document, err = json.Marshal(w.Transfer)
		t.queue(saveTransferSQL, w.ID.Warehouse, w.ID.Number, w.Destination, string(w.Status), document)
	case allocation.Discrepancy:
		t.queueDiscrepancy(w)
	case allocation.WaveHead:
		document, err = json.Marshal(w)
		t.queue(saveWaveSQL, w.ID.Warehouse, w.ID.Number, string(document))
	case allocation.SavedReceipt:
		t.queueReceipt(w)
	case *allocation.Repack:
		err = t.queueRepack(w)
	case *allocation.Clearing:
		err = t.queueClearing(w)
	case allocation.SavedWarehouse:
		t.queue(saveWarehouseSQL, w.Code, w.Name, w.TimeZone, w.Version)
	case allocation.SavedLocation:
		t.queueLocation(w)
	case allocation.ChecksDue:
		t.queue(checksDueSQL, w.Shelf.Warehouse, w.Shelf.SKU, w.Recalls)
	case allocation.TransitChange:
		t.queue(transitSQL, w.Shelf.Warehouse, w.Shelf.SKU, w.Quantity.String())
	case allocation.SavedStocktake, allocation.EnteredLines, allocation.TakenBackLines:
		err = t.queueStocktakeWrite(w)
	case allocation.ScannedLabel:
		t.queue(scannedLabelSQL, w.ID.Number, w.Batch.Warehouse, w.Batch.Number, w.Order.Number, w.Order.Warehouse,
			w.SoldAt, w.SKU, w.Lot, w.ExpiresOn.Column(), w.Quantity.String(),
			pgtype.Text{String: allocation.LotKey(w.Lot), Valid: w.StoodIn})
	case allocation.ReviewHoldsIn:
		t.queue(reviewHoldsInSQL, allocation.WarehouseID(w), t.Stock.Now)
	default:
		return fmt.Errorf("no statement writes a %T", w)
	}
	return err
}

func (t *Txn) queueDiscrepancy(d allocation.Discrepancy) {
	if d.ResolvedBy != "" {
		t.queue(`UPDATE discrepancies SET resolved_at = $3, resolved_by = $4, resolution = $5
			WHERE warehouse_id = $1 AND id = $2`,
			d.ID.Warehouse, d.ID.Number, d.ResolvedAt, d.ResolvedBy, d.Resolution)
		return
	}
	t.queue(`INSERT INTO discrepancies
		(warehouse_id, id, allocation_id, batch_id, sold_at, kind, sku, lot, expires_on, quantity, detail, serial,
		message)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)`,
		d.ID.Warehouse, d.ID.Number, d.AllocationID.Number, d.BatchID.Number, d.SoldAt, string(d.Kind),
		d.SKU, d.Lot, d.ExpiresOn.Column(), d.Quantity.String(), d.Detail, d.Serial,
		nullIfEmpty(string(d.Message.Pack())))
}
