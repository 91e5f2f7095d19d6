package query

import (
	"cmp"
	"context"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
)

// BatchState is a reason to look for a batch that the lists of stock do not bring out.
type BatchState string

// The states by which batches are listed.
const (
	Gone      BatchState = "gone" // sold out, moved, written off or voided
	Voided    BatchState = "voided"
	Missing   BatchState = "missing"    // a picker could not find some of it
	ToInspect BatchState = "to_inspect" // some of it is frozen, as returns are, and no recall sees to that
)

const (
	hasMissingUnits   = "b.missing_quantity > 0"
	hasUnitsToInspect = "b.frozen_quantity > b.missing_quantity AND b.status = 'active'"
)

// stateConditions spell out both values of deleted, since each has an index of its own.
var stateConditions = map[BatchState]string{
	Gone:      "NOT b.deleted AND NOT b.stocked OR b.deleted",
	Voided:    "b.deleted",
	Missing:   "b.stocked AND " + hasMissingUnits,
	ToInspect: "b.stocked AND " + hasUnitsToInspect,
}

// StateFilter narrows BatchesIn.
type StateFilter struct {
	State          BatchState
	Warehouse, SKU string
	Lot            string // its beginning
	Paging
}

// BatchesIn lists the batches in a state, newest first.
func (r *Reader) BatchesIn(ctx context.Context, actor access.Actor, f StateFilter) (Page[Batch], error) {
	return list[Batch]{"batches-in", func(v *view, after position, limit int) ([]listed[Batch], error) {
		s, err := v.scope(f.Warehouse)
		if err := cmp.Or(err, checkFilter("sku", f.SKU), checkFilter("lot", withoutSeparators(f.Lot))); err != nil {
			return nil, err
		}
		if stateConditions[f.State] == "" {
			return nil, fault.NotFound.Because("missing.list")
		}
		w := new(where).and(stateConditions[f.State]).onShelves(s, f.SKU).beyond("b.id", after.Number, true)
		if f.Lot != "" {
			w.and(w.lotBegins(allocation.LotKey(f.Lot)))
		}
		// Sorted by plain b.id, the plan could walk through every batch.
		return v.batches(w, limit, "b.id + 0 DESC", expiryPosition)
	}}.read(ctx, r, r.display, actor, f.Paging)
}
