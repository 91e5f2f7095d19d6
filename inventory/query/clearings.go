package query

import (
	"context"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
)

var (
	clearingHeads = documents[allocation.ClearingHead]{
		from: "clearings c", number: "c.id", text: "c.head", size: "octet_length(c.head)",
	}
	clearingDocuments = documents[allocation.Clearing]{
		from: "clearings c", number: "c.id", text: "c.document", size: "octet_length(c.document)",
	}
)

// ClearingFilter narrows Clearings.
type ClearingFilter struct {
	Warehouse string `query:"warehouse" doc:"A warehouse's code."`
	Paging
}

// Clearings lists clearings without their items, newest first.
func (r *Reader) Clearings(
	ctx context.Context, actor access.Actor, f ClearingFilter,
) (Page[allocation.ClearingHead], error) {
	return list[allocation.ClearingHead]{"clearings",
		func(v *view, after position, limit int) ([]listed[allocation.ClearingHead], error) {
			s, err := v.scope(f.Warehouse)
			if err != nil {
				return nil, err
			}
			w := new(where).within("c.warehouse_id", s).beyond("c.id", after.Number, true)
			return clearingHeads.page(v, w, limit, "c.id DESC")
		}}.read(ctx, r, r.display, actor, f.Paging)
}

// Clearing returns the note of one.
func (r *Reader) Clearing(ctx context.Context, actor access.Actor, id allocation.ID) (allocation.Clearing, error) {
	return read(ctx, r, r.display, actor, func(v *view) (allocation.Clearing, error) {
		found, err := clearingDocuments.page(v, new(where).is("c", id), 1, "c.id")
		clearing, err := only(found, err, fault.NotFound.Because("missing.clearing", fault.ID("id", id)))
		if err != nil {
			return clearing, err
		}
		return clearing, v.requireAny(clearing.Warehouse)
	})
}
