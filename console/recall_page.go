package console

import (
	"context"
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/query"
)

type recall struct {
	query.RecallReport
	Shelves  []query.RecalledBatch // those that it blocks, and that still have stock
	Suspects []query.RecalledBatch // those that it blocks on suspicion, empty ones too
	Names    map[string]string     // of the products that still sell, by SKU
	Story    []happening
	Trace    query.Page[query.TraceItem]
}

// happening is a step of a recall, or a disposal of its stock.
type happening struct {
	allocation.RecallStep
	Disposed allocation.Amount
	SentBack bool // to the supplier
}

func loadRecall(v *visit, id allocation.ID) (r recall, err error) {
	err = v.Reader.InOneSnapshot(v.ctx, func(ctx context.Context) (err error) {
		r, err = v.readRecall(ctx, id, pageSize)
		return err
	})
	return r, err
}

func (v *visit) readRecall(ctx context.Context, id allocation.ID, traceRows int) (r recall, err error) {
	r.RecallReport, err = v.Reader.Recall(ctx, v.actor, id)
	if err != nil {
		return r, err
	}
	for _, b := range r.Batches {
		if !b.Freed && b.Quantity.IsPositive() {
			r.Shelves = append(r.Shelves, b)
		}
		if !b.Freed && b.Why.IsSuspicion() {
			r.Suspects = append(r.Suspects, b)
		}
	}
	selling, err := catalogueOf(v, r.StillSelling, func(s allocation.StillSelling) string { return s.SKU })
	if err != nil {
		return r, err
	}
	r.Names, r.Story = selling.names(), storyOf(&r.RecallReport)
	r.Trace, err = v.Reader.Trace(ctx, v.actor, id, query.Paging{Limit: traceRows, Cursor: v.query.Get("cursor")})
	if err != nil {
		return r, err
	}
	return r, v.noteOrders(ctx, slices.Concat(
		allocation.Map(r.Trace.Items, func(item query.TraceItem) allocation.ID { return item.AllocationID }),
		allocation.Map(r.PutBacks, func(owed allocation.OwedPutBack) allocation.ID { return owed.AllocationID })))
}

func storyOf(report *query.RecallReport) (story []happening) {
	for _, step := range report.Steps {
		story = append(story, happening{RecallStep: step})
	}
	for _, e := range report.Disposals {
		story = append(story, happening{allocation.RecallStep{
			Warehouse: e.Warehouse, BatchID: e.BatchID, Label: allocation.Label{Lot: e.Lot, ExpiresOn: e.ExpiresOn},
			Actor: e.Actor, At: e.At, Reason: e.Reason,
		}, e.QuantityChange.Neg(), e.Kind == allocation.ReturnToSupplier})
	}
	slices.SortStableFunc(story, func(a, b happening) int { return a.At.Compare(b.At) })
	return story
}

// OnShelfIn returns the blocked units in a warehouse that nobody has set aside yet.
func (r recall) OnShelfIn(warehouse string) (units allocation.Amount) {
	for _, b := range r.Shelves {
		if b.Warehouse == warehouse {
			units = units.Add(b.OnShelf)
		}
	}
	return units
}

// Products are what a stray pack may be of. As in a request, the blank one is the recall's own.
func (r recall) Products() []choice {
	all := allocation.Map(r.TotalsBySKU, func(t query.ProductTotals) choice { return choice{t.SKU, t.Name} })
	all[0].Value = ""
	return all
}

// IsRepacked reports whether the page is about several products, and so must name them.
func (r recall) IsRepacked() bool { return len(r.TotalsBySKU) > 1 }
