package query

import (
	"cmp"
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
)

var repackDocuments = documents[allocation.Repack]{
	from: "repacks k", number: "k.id", text: "k.document::text", size: sizeOfJSONB("k.document"),
}

// RepackFilter narrows Repacks.
type RepackFilter struct {
	Warehouse string `query:"warehouse"`
	SKU       string `query:"sku" doc:"Of an input or an output."`
	Reference string `query:"reference"`
	Paging
}

// Repacks lists repacks, newest first.
func (r *Reader) Repacks(ctx context.Context, actor access.Actor, f RepackFilter) (Page[allocation.Repack], error) {
	return list[allocation.Repack]{"repacks",
		func(v *view, after position, limit int) ([]listed[allocation.Repack], error) {
			s, err := v.scope(f.Warehouse)
			if err := cmp.Or(err, checkFilter("sku", f.SKU), checkFilter("reference", f.Reference)); err != nil {
				return nil, err
			}
			w := new(where).within("k.warehouse_id", s).given("? = ANY(k.input_skus || k.output_skus)", f.SKU).
				given("k.document->>'reference' = ?", f.Reference).beyond("k.id", after.Number, true)
			return repackDocuments.page(v, w, limit, "k.id DESC")
		}}.read(ctx, r, r.display, actor, f.Paging)
}

// Repack returns one repack.
func (r *Reader) Repack(ctx context.Context, actor access.Actor, id allocation.ID) (allocation.Repack, error) {
	return read(ctx, r, r.display, actor, func(v *view) (allocation.Repack, error) {
		found, err := repackDocuments.page(v, new(where).is("k", id), 1, "k.id")
		repack, err := only(found, err, allocation.NoRepack(id))
		if err != nil {
			return repack, err
		}
		return repack, v.requireAny(repack.Warehouse)
	})
}

// maxRepacksOfBatch bounds Descent.Into. The batch's ledger has them all.
const maxRepacksOfBatch = 50

// Descent is the repacks that a batch comes of and went into.
type Descent struct {
	From []allocation.Repack // the one that made its receipt line, unless that was in a warehouse closed to the actor
	Into []allocation.Repack // the latest, newest first
}

// Descent is for a batch that the actor has read.
func (r *Reader) Descent(ctx context.Context, actor access.Actor, b *allocation.Batch) (Descent, error) {
	return read(ctx, r, r.display, actor, func(v *view) (d Descent, err error) {
		d.From, err = v.repacksInLedger(new(where).and("l.batch_id = ? AND l.version = 1", b.ReceiptLine()))
		if err != nil {
			return d, err
		}
		d.Into, err = v.repacksInLedger(new(where).and("l.batch_id = ? AND l.version > 1", b.ID.Number))
		return d, err
	})
}

// repacksInLedger returns the latest of those that some of "ledger l" name.
func (v *view) repacksInLedger(w *where) ([]allocation.Repack, error) {
	w.and("l.kind = 'repack'").within("l.warehouse_id", v.reach())
	numbers, err := collect(v, pgx.RowTo[int64],
		`SELECT l.reference_id FROM ledger l`+w.first(maxRepacksOfBatch, "l.version DESC"), w.args...)
	if err != nil || len(numbers) == 0 {
		return nil, err
	}
	var repacks []allocation.Repack
	err = repackDocuments.each(v, new(where).and("k.id = ANY(?)", numbers), maxRepacksOfBatch, "k.id DESC",
		func(row listed[allocation.Repack]) { repacks = append(repacks, row.item) })
	return repacks, err
}
