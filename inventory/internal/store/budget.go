package store

import (
	"errors"
	"math"
	"slices"

	"github.com/fefo/fefo/allocation"
)

// ErrTooLarge fails a transaction that would lock more batches than its Limits allow.
var ErrTooLarge = errors.New("too many batches for a shared transaction")

// batchesLeft is how many more it may load. Each shelf has one to begin with.
func (t *Txn) batchesLeft() int {
	if t.limits.Batches == 0 {
		return math.MaxInt32
	}
	shelves, batches := t.Stock.Size()
	return t.limits.Batches + shelves - batches
}

// mayLoad fails the next round trip if so many batches are too many.
func (t *Txn) mayLoad(batches int) bool {
	t.tooLarge = t.tooLarge || batches > t.batchesLeft()
	return !t.tooLarge
}

// bounded ends a statement's rows one beyond the limit, so that finding it too large costs little.
func bounded(s *statement) *statement {
	return &statement{text: func(columns []column, values []string, k string, sharded bool) string {
		most := values[slices.IndexFunc(columns, func(c column) bool { return c.name == "most" })]
		return s.text(columns, values, k, sharded) + " LIMIT " + most
	}}
}

func (t *Txn) boundColumn() column {
	_, loaded := t.Stock.Size()
	return column{"most", "bigint", false, int64(t.batchesLeft()) + int64(loaded) + 1}
}

func (t *Txn) skusAndBound(keys []allocation.ShelfKey) []column {
	return append(skuColumn(keys), t.boundColumn())
}

// IsCrowded reports whether many of a shelf's batches are loaded.
func (t *Txn) IsCrowded(key allocation.ShelfKey) bool {
	const many = 64
	shelf := t.Stock.Shelf(key.Warehouse, key.SKU)
	return shelf != nil && len(shelf.Batches()) > many
}
