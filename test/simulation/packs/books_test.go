package packs

import (
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/query"
	"github.com/fefo/fefo/inventory/reconcile"
)

// batches returns what fefo shows now, by id.
func (w *world) batches() []query.Batch {
	if w.books == nil {
		w.books = allPages(w, func(paging query.Paging) (query.Page[query.Batch], error) {
			return w.reader.Batches(w.t.Context(), admin, query.BatchFilter{SKU: sku, Paging: paging})
		})
		slices.SortFunc(w.books, func(a, b query.Batch) int { return a.ID.Compare(b.ID) })
	}
	return w.books
}

func (w *world) batchesIn(warehouse string) []query.Batch {
	return where(w.batches(), func(b query.Batch) bool { return b.Warehouse == warehouse })
}

func (w *world) batch(id allocation.ID) query.Batch {
	at := slices.IndexFunc(w.batches(), func(b query.Batch) bool { return b.ID == id })
	if at < 0 {
		w.failf("batch %s has gone from the books", id)
	}
	return w.books[at]
}

// newBatches returns those that the last change made, which have no record yet.
func (w *world) newBatches() []query.Batch {
	return where(w.batches(), func(b query.Batch) bool { return w.records[b.ID] == nil })
}

func allPages[T any](w *world, read func(query.Paging) (query.Page[T], error)) (items []T) {
	paging := query.Paging{Limit: query.MaxLimit}
	for {
		page, err := read(paging)
		w.must(err)
		items = append(items, page.Items...)
		if page.NextCursor == "" {
			return items
		}
		paging.Cursor = page.NextCursor
	}
}

func (w *world) judgeBooks() {
	report, err := reconcile.Books(w.t.Context(), w.router.History())
	w.must(err)
	if !report.OK {
		w.failf("the books do not agree: %+v", report.Problems)
	}
}

func hasStock(b query.Batch) bool { return b.Quantity.IsPositive() }

// frozenUnits leaves out the missing ones, which a count may release.
func frozenUnits(b query.Batch) int { return units(b.Frozen.Sub(b.Missing)) }

func unfrozenUnits(b query.Batch) int { return units(b.Quantity) - frozenUnits(b) }

func units(amount allocation.Amount) int { return int(amount.Decimal().IntPart()) }

func amountOf(n int) allocation.Amount { return allocation.Int(int64(n)) }

func itemOf(n int) allocation.Item { return allocation.Item{SKU: sku, Quantity: new(amountOf(n))} }
