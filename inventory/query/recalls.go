package query

import (
	"cmp"
	"context"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
)

// Recall is a recall with its product's name. It mentions only warehouses that are open to the actor.
type Recall struct {
	allocation.Recall
	Name string `json:"name"`
}

// RecallFilter narrows Recalls.
type RecallFilter struct {
	SKU    string `query:"sku"`
	Status string `query:"status" enum:"active,lifted"`
	Paging
}

// Recalls lists the recalls that cover any of the actor's warehouses, newest first.
func (r *Reader) Recalls(ctx context.Context, actor access.Actor, f RecallFilter) (Page[Recall], error) {
	return list[Recall]{"recalls", func(v *view, after position, limit int) ([]listed[Recall], error) {
		if err := cmp.Or(checkFilter("sku", f.SKU), checkChoice("status", f.Status, allocation.RecallActive, allocation.RecallLifted)); err != nil {
			return nil, err
		}
		w := new(where).given("r.sku = ?", f.SKU).given("r.status = ?", f.Status).beyond("r.id", after.Serial, true)
		if actor.IsLimited() {
			w.and("r.document->'warehouses' IS NULL OR jsonb_exists_any(r.document->'warehouses', ?::text[])", actor.Warehouses)
		}
		rows, err := v.recalls(w, limit)
		for i := range rows {
			rows[i].item.Recall = rows[i].item.Only(actor.Reaches)
		}
		return rows, err
	}}.read(ctx, r, r.display, actor, f.Paging)
}

// recalls returns the newest of "recalls r".
func (v *view) recalls(w *where, limit int) ([]listed[Recall], error) {
	return collect(v, scanDocument[Recall], `SELECT r.id, (r.document || jsonb_build_object('name', p.name))::text
		FROM recalls r JOIN products p ON p.sku = r.sku`+w.first(limit, "r.id DESC"), w.args...)
}

// recall returns a recall that covers any of the actor's warehouses.
func (v *view) recall(id allocation.ID) (Recall, error) {
	found, err := v.recalls(new(where).and("r.id = ? AND ? = 0", id.Serial, id.Warehouse), 1)
	recall, err := only(found, err, "recall", id)
	if err := cmp.Or(err, v.requireAny(recall.Warehouses...)); err != nil {
		return recall, err
	}
	recall.Recall = recall.Only(v.actor.Reaches)
	return recall, nil
}

// carrying matches the "batches b" that the recall caught, voided ones too, in the actor's warehouses.
func (v *view) carrying(r *Recall) *where {
	return new(where).and("b.recall_ids IS NOT NULL AND b.sku = ? AND ? = ANY(b.recall_ids)", r.SKU, r.ID.Serial).within("b.warehouse_id", v.reach())
}

// openOrdersOn returns the orders that hold the batches or must put them back, oldest first.
func (v *view) openOrdersOn(serials []int64, after int64, limit int) ([]listed[allocation.Allocation], error) {
	return v.orders(new(where).and(openOrders).and("a.batch_ids && ?::bigint[]", serials).beyond("a.id", after, false), limit, oldestOpenFirst)
}
