package query

import (
	"cmp"
	"slices"
	"time"

	"github.com/fefo/fefo/allocation"
)

// Source is a receipt line from which recalled stock came.
type Source struct {
	BatchID     allocation.ID     `json:"batch_id"`
	ReceiptID   allocation.ID     `json:"receipt_id,omitzero"`
	Warehouse   string            `json:"warehouse"`
	Supplier    string            `json:"supplier"`
	SupplierRef string            `json:"supplier_ref"`
	Lot         string            `json:"lot" doc:"As it was received."`
	ExpiresOn   allocation.Date   `json:"expires_on"`
	Quantity    allocation.Amount `json:"quantity" doc:"All that the line brought in."`
	Actor       string            `json:"actor"`
	At          time.Time         `json:"at"`
	Imported    bool              `json:"imported,omitzero" doc:"It came in by a file, and receipt_id is that import's."`
}

// relative is a batch with how it came to be.
type relative struct {
	Source                      // its first entry
	batch  *allocation.Batch    // its labels
	kind   allocation.EntryKind // of its first entry
	origin int64                // the batch that its units were taken from; 0 for none
	caught bool                 // by the recall, in one of the actor's warehouses
}

// family is, by number, every batch of the receipt lines of which a recall caught some, in any warehouse.
type family map[int64]relative

func (v *view) family(s *recallStock) (family, error) {
	lines := map[int64]bool{}
	for _, b := range s.caught {
		lines[b.ReceiptLine()] = true
	}
	var numbers []int64
	for _, b := range s.batches {
		if lines[b.ReceiptLine()] {
			numbers = append(numbers, b.ID.Number)
		}
	}
	f := family{}
	var r relative
	err := v.each([]any{&r.BatchID.Number, &r.origin, &r.SupplierRef, (*string)(&r.kind), &r.ReceiptID.Number,
		&r.ReceiptID.Warehouse, &r.Quantity, &r.Actor, &r.At}, func() {
		r.batch = s.byID[r.BatchID.Number]
		label := r.batch.LabelAt(1)
		r.BatchID, r.Warehouse, r.Lot, r.ExpiresOn, r.At = r.batch.ID, r.batch.Warehouse, label.Lot, label.ExpiresOn,
			r.At.UTC()
		_, r.caught = r.batch.CatchOf(s.ID)
		r.caught = r.caught && v.actor.Reaches(r.Warehouse)
		f[r.BatchID.Number] = r
	}, `SELECT b.id, coalesce(b.origin_id, 0), b.supplier_ref, l.kind, l.reference_id, l.reference_warehouse_id,
		l.quantity_change::text, l.actor, l.at
		FROM batches b JOIN ledger l ON l.batch_id = b.id AND l.warehouse_id = b.warehouse_id AND l.version = 1
		WHERE b.id = ANY($1)`, numbers)
	return f, err
}

func (f family) receipts(v *view) (sources []Source, _ error) {
	for _, r := range f {
		if r.kind == allocation.ReceiptEntry && v.actor.Reaches(r.Warehouse) {
			sources = append(sources, r.Source)
		}
	}
	slices.SortFunc(sources, func(a, b Source) int { return cmp.Compare(a.BatchID.Number, b.BatchID.Number) })
	suppliers := map[int64]string{}
	var number int64
	var supplier string
	err := v.each([]any{&number, &supplier}, func() { suppliers[number] = supplier },
		`SELECT id, supplier FROM receipts WHERE id = ANY($1)`,
		mapped(sources, func(s Source) int64 { return s.ReceiptID.Number }))
	for i := range sources {
		supplier, isDelivery := suppliers[sources[i].ReceiptID.Number]
		sources[i].Supplier, sources[i].Imported = supplier, !isDelivery
	}
	return sources, err
}
