package txn

import (
	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/table"
)

// Survey reads the labels of every batch of a SKU, in every warehouse, and locks none. Under
// the product's exclusive lock they cannot change. Of the amounts it has those of table.LabelColumns.
func (t *Txn) Survey(sku string) (batches []*allocation.Batch, shelves []ShelfKey, err error) {
	codes := map[allocation.WarehouseID]string{}
	t.QueueEach(func(rows pgx.Rows) error {
		var id allocation.WarehouseID
		var code string
		err := rows.Scan(&id, &code)
		codes[id], shelves = code, append(shelves, ShelfKey{id, sku})
		return err
	}, `SELECT w.id, w.code FROM shelves s JOIN warehouses w ON w.id = s.warehouse_id WHERE s.sku = $1`, sku)
	if err := t.Send(); err != nil {
		return nil, nil, err
	}
	t.QueueEach(func(rows pgx.Rows) error {
		b := &allocation.Batch{SKU: sku}
		err := rows.Scan(table.LabelFields(b)...)
		b.Warehouse, batches = codes[b.ID.Warehouse], append(batches, b)
		return err
	}, `SELECT `+table.LabelColumns+` FROM batches b WHERE warehouse_id = ANY($1) AND sku = $2 AND NOT deleted ORDER BY warehouse_id, sku, lot_key, id`,
		Column(shelves, keyWarehouse), sku)
	err = t.Send()
	return batches, shelves, err
}

// LineLabels returns the labels of a SKU's corrected receipt lines. The product must be locked.
func (t *Txn) LineLabels(sku string) (allocation.LineLabels, error) {
	lines := allocation.LineLabels{}
	t.QueueEach(func(rows pgx.Rows) error {
		var b allocation.Batch
		err := rows.Scan(table.LabelFields(&b)...)
		lines.Add(&b)
		return err
	}, table.CorrectedBatchesSQL, []string{sku})
	return lines, t.Send()
}

// Sighting is a pack whose scanned label the books did not expect.
type Sighting struct {
	allocation.Label
	Warehouse allocation.WarehouseID
}

// Sightings returns those of a SKU: sales that contradict their batch, and offline ones that had none.
func (t *Txn) Sightings(sku string) (all []Sighting, err error) {
	for _, sql := range table.SightingsSQL {
		t.QueueEach(func(rows pgx.Rows) error {
			var s Sighting
			err := rows.Scan(&s.Lot, &s.ExpiresOn, &s.Warehouse, nil)
			all = append(all, s)
			return err
		}, sql, sku)
	}
	err = t.Send()
	return all, err
}

// RecordScannedLabel lets a recall find a sale by what was scanned, which differs from the batch that the books gave it.
func (t *Txn) RecordScannedLabel(order *Order, sku string, p *allocation.Pick, pack allocation.Label) error {
	serial, err := t.newSerial()
	t.Write(`INSERT INTO scanned_labels (id, warehouse_id, batch_id, allocation_id, allocation_warehouse_id, sold_at, sku, lot, expires_on, quantity)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`,
		serial, p.BatchID.Warehouse, p.BatchID.Serial, order.ID.Serial, order.ID.Warehouse, order.SaleTime(), sku, pack.Lot, pack.ExpiresOn.Column(), p.Quantity.String())
	return err
}
