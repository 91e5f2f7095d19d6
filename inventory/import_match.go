package inventory

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/stockfile"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// stockKey is what the rows and batches of one SKU are matched by.
type stockKey struct {
	lotKey, location string
	expiresOn        allocation.Date
}

// matchers go from the closest match to the loosest. The last lets a corrected
// file change a lot's expiry; without a lot, another expiry is other stock.
var matchers = []func(stockKey) stockKey{
	func(k stockKey) stockKey { return k },
	func(k stockKey) stockKey { return stockKey{lotKey: k.lotKey, expiresOn: k.expiresOn} },
	func(k stockKey) stockKey {
		if k.location = ""; k.lotKey != "" {
			k.expiresOn = allocation.Date{}
		}
		return k
	},
}

// uncountedStock is the batches of counted products that no row matched.
type uncountedStock struct {
	batches int
	example string
}

// match pairs one SKU's rows with the stock on its shelf, and returns the rows that are new stock.
func (run *importRun) match(rows productRows, shelf *txn.Shelf) (fresh productRows, counts []*fileCount) {
	isEmpty := func(r *stockfile.Row) bool { return r.Quantity.IsZero() }
	fresh = slices.Clone(rows)
	if run.options.Existing != ExistingCount {
		fresh = slices.DeleteFunc(fresh, isEmpty) // only a count gives them a meaning
	}
	var batches []*txn.Batch
	if run.options.Existing != ExistingAdd {
		batches = txn.Column(shelf.Batches(), func(b *allocation.Batch) *txn.Batch { return run.t.Batch(b.ID) })
	}
	for _, matcher := range matchers {
		if len(fresh) > 0 && len(batches) > 0 {
			var paired []*fileCount
			paired, fresh, batches = pair(fresh, batches, matcher)
			counts = append(counts, paired...)
		}
	}
	for _, count := range counts {
		run.judgeCount(count)
	}
	if u := &run.uncounted; run.options.Existing == ExistingCount && len(batches) > 0 {
		if b := batches[0]; u.batches == 0 {
			u.example = fmt.Sprintf("%s (batch %s, %s on hand)", subjectOf(b.SKU, b.Lot), b.ID, b.Quantity)
		}
		u.batches += len(batches)
	}
	return slices.DeleteFunc(fresh, isEmpty), counts
}

// pair makes a count of each key that both rows and batches have, and returns the rest.
func pair(rows productRows, batches []*txn.Batch, matcher func(stockKey) stockKey) (counts []*fileCount, _ productRows, _ []*txn.Batch) {
	byKey := make(map[stockKey]*fileCount, len(batches))
	keyOf := func(b *txn.Batch) stockKey {
		return matcher(stockKey{allocation.LotKey(b.Lot), b.Location, b.ExpiresOn})
	}
	for _, b := range batches {
		count := cmp.Or(byKey[keyOf(b)], &fileCount{})
		count.batches, byKey[keyOf(b)] = append(count.batches, b), count
	}
	rows = slices.DeleteFunc(rows, func(r *stockfile.Row) bool {
		count := byKey[matcher(stockKey{allocation.LotKey(r.Lot), r.Location, r.ExpiresOn})]
		if count != nil {
			if count.rows = append(count.rows, r); len(count.rows) == 1 {
				counts = append(counts, count)
			}
		}
		return count != nil
	})
	return counts, rows, slices.DeleteFunc(batches, func(b *txn.Batch) bool { return len(byKey[keyOf(b)].rows) > 0 })
}

// judgeCount totals a count, and says where the file and the books differ in more than quantity.
func (run *importRun) judgeCount(c *fileCount) {
	first := c.rows[0]
	for _, r := range c.rows {
		switch {
		case run.options.Existing == "":
			run.errors.Ask("existing", r.Number, run.Columns[stockfile.FieldQuantity],
				subjectOf(r.SKU, r.Lot)+" is in "+run.site.Code+" already", "set existing to add if this is more stock, or to count if it is the same stock")
		case r.ExpiresOn != first.ExpiresOn:
			run.errors.at(r, stockfile.FieldExpiresOn, "row %d gives %s another expiry, and neither is the one on record: correct the file or the batch",
				first.Number, subjectOf(r.SKU, r.Lot))
		}
		c.gain, c.damaged = c.gain.Add(r.Quantity), c.damaged.Add(r.Damaged)
		c.frozen = c.frozen.Add(run.frozenOf(r, c.batches[0].Status == allocation.Recalled))
	}
	run.reply.RowsCounted += len(c.rows)
	for _, b := range c.batches {
		if c.gain = c.gain.Sub(b.Quantity); c.redates(b) {
			run.warnings.at(first, stockfile.FieldExpiresOn, "the expiry of %s changes from %s to %s",
				subjectOf(b.SKU, b.Lot), cmp.Or(b.ExpiresOn.String(), "never"), cmp.Or(first.ExpiresOn.String(), "never"))
		}
	}
	b := c.batches[0]
	if first.Location != "" && first.Location != b.Location {
		run.warnings.at(first, stockfile.FieldLocation, "%s is counted, but stays on record at %q: move batch %s if it is elsewhere", subjectOf(b.SKU, b.Lot), b.Location, b.ID)
	}
	if first.UnitCost != nil && !slices.ContainsFunc(c.batches, func(b *txn.Batch) bool { return b.UnitCost.Equal(*first.UnitCost) }) {
		run.warnings.at(first, stockfile.FieldUnitCost, "%s is counted, but keeps its unit cost of %s: revalue batch %s to change it", subjectOf(b.SKU, b.Lot), b.UnitCost, b.ID)
	}
}
