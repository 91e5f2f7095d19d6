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
	SupplierRef string            `json:"supplier_ref"`
	Lot         string            `json:"lot"`
	ExpiresOn   allocation.Date   `json:"expires_on"`
	Quantity    allocation.Amount `json:"quantity" doc:"All that the line brought in."`
	Actor       string            `json:"actor"`
	At          time.Time         `json:"at"`
}

// relative is a batch with how it came to be.
type relative struct {
	Source                      // its first entry
	kind   allocation.EntryKind // of its first entry
	origin allocation.ID        // zero for a receipt
	caught bool                 // it carries the recall, in one of the actor's warehouses
	voided bool
}

// family is a recall's batches, those that were split off them, and all their forebears, in any warehouse.
type family map[allocation.ID]relative

const relativesSQL = `SELECT b.id, b.warehouse_id, coalesce(b.origin_id, 0), coalesce(b.origin_warehouse_id, 0), b.deleted, b.supplier_ref, b.lot, b.expires_on,
		l.kind, l.reference_id, l.reference_warehouse_id, l.quantity_change::text, l.actor, l.at
	FROM batches b JOIN ledger l ON l.batch_id = b.id AND l.warehouse_id = b.warehouse_id AND l.version = 1`

func (v *view) family(r *Recall) (family, error) {
	f := family{}
	if err := v.addRelatives(f, v.carrying(r), true); err != nil {
		return nil, err
	}
	var caught []int64
	for id := range f {
		caught = append(caught, id.Serial)
	}
	everywhere := scope{ids: mapped(v.sites, func(s *site) allocation.WarehouseID { return s.id })}
	w := new(where).and("NOT b.deleted AND b.origin_id = ANY(?)", caught).onShelves(everywhere, r.SKU)
	for asked := map[allocation.ID]bool{}; ; {
		if err := v.addRelatives(f, w, false); err != nil {
			return nil, err
		}
		var forebears []int64
		for _, b := range f {
			if _, known := f[b.origin]; !known && !b.origin.IsZero() && !asked[b.origin] {
				forebears, asked[b.origin] = append(forebears, b.origin.Serial), true
			}
		}
		if len(forebears) == 0 {
			return f, nil
		}
		w = new(where).and("b.id = ANY(?)", forebears)
	}
}

func (v *view) addRelatives(f family, w *where, caught bool) error {
	b := relative{caught: caught}
	return v.each([]any{
		&b.BatchID.Serial, &b.BatchID.Warehouse, &b.origin.Serial, &b.origin.Warehouse, &b.voided, &b.SupplierRef, &b.Lot, &b.ExpiresOn,
		(*string)(&b.kind), &b.ReceiptID.Serial, &b.ReceiptID.Warehouse, &b.Quantity, &b.Actor, &b.At,
	}, func() {
		if _, known := f[b.BatchID]; !known {
			b.Warehouse, b.At = v.code(b.BatchID.Warehouse), b.At.UTC()
			f[b.BatchID] = b
		}
	}, relativesSQL+w.String(), w.args...)
}

// receipt follows a batch back to the one that was received. A batch is younger than its origin, so the walk ends.
func (f family) receipt(b relative) relative {
	for !b.origin.IsZero() && b.origin.Serial < b.BatchID.Serial {
		b = f[b.origin]
	}
	return b
}

func (r *RecallReport) addReceipts(v *view, f family) error {
	listed := map[allocation.ID]bool{}
	for _, b := range f {
		if first := f.receipt(b); b.caught && !first.voided && !listed[first.BatchID] && v.actor.Reaches(first.Warehouse) {
			listed[first.BatchID], r.Receipts = true, append(r.Receipts, first.Source)
		}
	}
	slices.SortFunc(r.Receipts, func(a, b Source) int { return cmp.Compare(a.BatchID.Serial, b.BatchID.Serial) })
	return nil
}
