package store

import "github.com/fefo/fefo/allocation"

// DrillScope has the keys of drills, so that a drill never uses up the key of a recall.
const DrillScope allocation.WarehouseID = -2

const saveReceiptSQL = `INSERT INTO receipts
	(warehouse_id, id, at, actor, supplier, supplier_key, supplier_ref, supplier_ref_key, batch_ids)
	VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`

func (t *Txn) queueReceipt(r allocation.SavedReceipt) {
	t.queue(saveReceiptSQL, r.ID.Warehouse, r.ID.Number, t.Stock.Now, r.Actor,
		r.Supplier, allocation.SupplierKey(r.Supplier), r.SupplierRef, allocation.SupplierKey(r.SupplierRef),
		allocation.Map(r.Batches, func(b allocation.Batch) int64 { return b.ID.Number }))
}

// Drill is the record of a mock recall, as it is stored.
type Drill struct {
	ID             allocation.ID
	SKU            string
	Reach          []string
	Head, Document []byte
	Trace          []string
}

// QueueDrill stores it with the commit.
func (t *Txn) QueueDrill(d Drill) {
	t.queue(`INSERT INTO drills (id, sku, reach, head, document) VALUES ($1, $2, nullif($3::text[], '{}'), $4, $5)`,
		d.ID.Number, d.SKU, d.Reach, string(d.Head), string(d.Document))
	for part, items := range d.Trace {
		t.queue(`INSERT INTO drill_traces (drill_id, part, items) VALUES ($1, $2, $3)`, d.ID.Number, part, items)
	}
}
