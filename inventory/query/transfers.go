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
	Status    string `query:"status" enum:"in_transit,received,cancelled,lost"`
	Paging
}

// Transfers lists transfers, newest first.
func (r *Reader) Transfers(ctx context.Context, actor access.Actor, f TransferFilter) (Page[allocation.Transfer], error) {
	return list[allocation.Transfer]{"transfers", func(v *view, after position, limit int) ([]listed[allocation.Transfer], error) {
		s, err := v.scope(f.Warehouse)
		if err := cmp.Or(err, checkChoice("status", f.Status, allocation.InTransit, allocation.Received, allocation.Cancelled, allocation.Lost)); err != nil {
			return nil, err
		}
		w := transfersTouching(s).given("t.status = ?", f.Status).beyond("t.id", after.Serial, true)
		return v.transfers(w.first(limit, "t.id DESC"), w.args...)
	}}.read(ctx, r, r.display, actor, f.Paging)
}

// Transfer returns one transfer. The actor must reach either end.
func (r *Reader) Transfer(ctx context.Context, actor access.Actor, id allocation.ID) (allocation.Transfer, error) {
	return read(ctx, r, r.display, actor, func(v *view) (allocation.Transfer, error) {
		w := new(where).is("t", id)
		found, err := v.transfers(w.String(), w.args...)
		transfer, err := only(found, err, "transfer", id)
		if err != nil {
			return transfer, err
		}
		return transfer, v.requireAny(transfer.From, transfer.To)
	})
}

func transfersTouching(s scope) *where {
	if s.all {
		return new(where)
	}
	return new(where).and("t.warehouse_id = ANY(?) OR t.to_warehouse_id = ANY(?)", s.ids, s.ids)
}

// transfers reads "transfers t" with the rest of a statement.
func (v *view) transfers(rest string, args ...any) ([]listed[allocation.Transfer], error) {
	return collect(v, scanDocument[allocation.Transfer], `SELECT t.id, t.document::text FROM transfers t`+rest, args...)
}
