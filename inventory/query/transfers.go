package query

import (
	"cmp"
	"context"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
)

// TransferFilter narrows Transfers.
type TransferFilter struct {
	Warehouse string `query:"warehouse" doc:"The sender or the receiver."`
	Status    string `query:"status" enum:"held,in_transit,received,cancelled,lost"`
	Paging
}

// Transfers lists transfers, newest first.
func (r *Reader) Transfers(
	ctx context.Context, actor access.Actor, f TransferFilter,
) (Page[allocation.Transfer], error) {
	return list[allocation.Transfer]{"transfers",
		func(v *view, after position, limit int) ([]listed[allocation.Transfer], error) {
			s, err := v.scope(f.Warehouse)
			if err := cmp.Or(err, checkChoice("status", f.Status, allocation.HeldForPicking, allocation.InTransit,
				allocation.Received, allocation.Cancelled, allocation.Lost)); err != nil {
				return nil, err
			}
			w := transfersTouching(s).given("t.status = ?", f.Status).beyond("t.id", after.Number, true)
			return transferDocuments.page(v, w, limit, "t.id DESC")
		}}.read(ctx, r, r.display, actor, f.Paging)
}

// Transfer returns one transfer. The actor must reach either end.
func (r *Reader) Transfer(ctx context.Context, actor access.Actor, id allocation.ID) (allocation.Transfer, error) {
	return read(ctx, r, r.display, actor, func(v *view) (allocation.Transfer, error) {
		found, err := transferDocuments.page(v, new(where).is("t", id), 1, "t.id")
		transfer, err := only(found, err, allocation.NoTransfer(id))
		if err != nil {
			return transfer, err
		}
		return transfer, v.requireAny(transfer.From, transfer.To)
	})
}

// Destination is all that a sender is told of a warehouse that may be closed to it.
type Destination struct{ Code, Name string }

// Destinations lists the first MaxLimit warehouses by code, for someone who may send stock to any of them.
func (r *Reader) Destinations(ctx context.Context, actor access.Actor) ([]Destination, error) {
	if err := actor.Require(access.ManageStock); err != nil {
		return nil, err
	}
	return read(ctx, r, r.display, actor, func(v *view) (all []Destination, _ error) {
		for _, w := range v.warehouses.All[:min(len(v.warehouses.All), MaxLimit)] {
			all = append(all, Destination{w.Code, w.Name})
		}
		return all, nil
	})
}

func transfersTouching(s scope) *where {
	if s.all {
		return new(where)
	}
	return new(where).and("t.warehouse_id = ANY(?) OR t.to_warehouse_id = ANY(?)", s.ids, s.ids)
}

func transfersOf(sku string) *where {
	return new(where).and("t.document->'items' @> jsonb_build_array(jsonb_build_object('sku', ?::text))", sku)
}

// eachInTransit visits those of "transfers t" that are on their way. Sorted by plain t.id,
// the plan could walk through every old transfer.
func (v *view) eachInTransit(w *where, visit func(*allocation.Transfer)) error {
	return transferDocuments.each(v, w.and("t.status = 'in_transit'"), everyRow, "t.id + 0",
		func(transfer listed[allocation.Transfer]) { visit(&transfer.item) })
}
