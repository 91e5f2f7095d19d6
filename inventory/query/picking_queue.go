package query

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
)

// QueuedOrder is an order that has work for a picker. Its counts are of the warehouses asked about.
type QueuedOrder struct {
	ID        allocation.ID           `json:"id"`
	OrderRef  string                  `json:"order_ref"`
	Warehouse string                  `json:"warehouse" doc:"Where the order was placed."`
	Status    allocation.Status       `json:"status" enum:"held,confirmed,released,expired" doc:"An order that has ended is listed while it owes put-backs."`
	CreatedAt time.Time               `json:"created_at"`
	ExpiresAt time.Time               `json:"expires_at,omitzero"`
	Transfer  allocation.HeldTransfer `json:"transfer,omitzero" doc:"As on the order."`
	DeliverOn allocation.Date         `json:"deliver_on,omitzero"`
	Claims    []allocation.Claim      `json:"pickers,omitempty" doc:"Who has it."`
	Picking   bool                    `json:"picking" doc:"Picking has begun."`
	Short     bool                    `json:"short" doc:"The hold lost units that could not be replaced."`
	Items     int                     `json:"items" doc:"How many batches it takes from."`
	ItemsDone int                     `json:"items_done" doc:"How many of those are picked in full."`
	PutBacks  int                     `json:"put_backs" doc:"How many batches it must put back."`
	PickedIn  []string                `json:"picked_in" doc:"Those of the warehouses asked about that fill it."`
	IsPart    bool                    `json:"is_part" doc:"Other warehouses fill the rest of it."`
}

// QueueFilter narrows PickingQueue.
type QueueFilter struct {
	Warehouse string `query:"warehouse" doc:"A warehouse that fills the order."`
	OrderRef  string `query:"order_ref" doc:"Matched ignoring letter case."`
	Paging
}

// PickingQueue lists open holds that are ready, and orders that owe put-backs, by delivery date and then oldest first.
func (r *Reader) PickingQueue(ctx context.Context, actor access.Actor, f QueueFilter) (Page[QueuedOrder], error) {
	return list[QueuedOrder]{"picking-queue", func(v *view, after position, limit int) ([]listed[QueuedOrder], error) {
		s, err := v.scope(f.Warehouse)
		if err := cmp.Or(err, checkFilter("order_ref", f.OrderRef)); err != nil {
			return nil, err
		}
		w := new(where).and("a.queued_on IS NOT NULL")
		if after.Date.IsZero() { // the start, or a cursor of the first format
			w.beyond("a.id", after.Number, false)
		} else {
			w.and("(a.queued_on, a.id) > (?, ?)", after.Date.Column(), after.Number)
		}
		w.given("lower(a.order_ref) = lower(?)", f.OrderRef)
		if !s.all {
			w.and("a.filled_by IS NULL AND a.warehouse_id = ANY(?) OR a.filled_by && ?::int[]", s.ids, s.ids)
		}
		var rows []listed[QueuedOrder]
		err = orderDocuments.each(v, w, limit, "a.queued_on, a.id", func(order listed[allocation.Allocation]) {
			order.at.Date = order.item.QueuedOn()
			rows = append(rows, listed[QueuedOrder]{v.queued(&order.item, s), order.at})
		})
		return rows, err
	}}.read(ctx, r, r.display, actor, f.Paging)
}

func (v *view) queued(a *allocation.Allocation, s scope) QueuedOrder {
	q := QueuedOrder{
		ID: a.ID, OrderRef: a.OrderRef, Warehouse: a.Warehouse, Status: a.Status, Transfer: a.Transfer,
		CreatedAt: a.CreatedAt, ExpiresAt: a.ExpiresAt, DeliverOn: a.DeliverOn, Picking: a.Picking, Short: a.IsShort(),
	}
	q.PickedIn = mapped(v.among(s, a.Warehouses()).ids, v.warehouses.Code)
	q.IsPart = len(q.PickedIn) < len(a.Warehouses())
	for _, claim := range a.Claims {
		if slices.Contains(q.PickedIn, claim.Warehouse) {
			q.Claims = append(q.Claims, claim)
		}
	}
	unpicked := map[allocation.ID]allocation.Amount{}
	for _, p := range a.Picks() {
		if a.Status == allocation.Held && s.has(p.BatchID.Warehouse) {
			unpicked[p.BatchID] = unpicked[p.BatchID].Add(p.Unpicked())
		}
	}
	q.Items = len(unpicked)
	for _, left := range unpicked {
		if left.IsZero() {
			q.ItemsDone++
		}
	}
	for _, p := range a.PutBacks {
		if s.has(p.BatchID.Warehouse) {
			q.PutBacks++
		}
	}
	return q
}
