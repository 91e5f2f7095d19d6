package inventory

import (
	"cmp"
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/stockfile"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// fileCount is rows of a file and the batches that they are a count of.
type fileCount struct {
	rows    []*stockfile.Row
	batches []*txn.Batch // in FEFO order
}

// stockKey is what rows and batches are matched by. Each matcher leaves more of it out.
type stockKey struct {
	sku, lotKey, location string
	expiresOn             allocation.Date
}

// matchers go from the closest match to the loosest. The last lets a corrected
// file change a lot's expiry; without a lot, another expiry is other stock.
var matchers = []func(stockKey) stockKey{
	func(k stockKey) stockKey { return k },
	func(k stockKey) stockKey { return stockKey{sku: k.sku, lotKey: k.lotKey, expiresOn: k.expiresOn} },
	func(k stockKey) stockKey {
		if k.location = ""; k.lotKey != "" {
			k.expiresOn = allocation.Date{}
		}
		return k
	},
}

// matchExisting pairs rows with the stock that is loaded. The other rows become batches.
func (im *importer) matchExisting(t *txn.Txn) {
	rows := make([]*stockfile.Row, len(im.file.Rows))
	var batches []*txn.Batch
	seen := map[*txn.Shelf]bool{}
	for i := range rows {
		rows[i] = &im.file.Rows[i]
		if shelf := t.Shelf(im.site.ID, rows[i].SKU); len(shelf.Batches()) > 0 && !seen[shelf] {
			seen[shelf] = true
			batches = append(batches, txn.Column(shelf.Batches(), func(b *allocation.Batch) *txn.Batch { return t.Batch(b.ID) })...)
		}
	}
	for _, matcher := range matchers {
		rows, batches = im.pair(rows, batches, matcher)
	}
	im.fresh = slices.DeleteFunc(rows, func(r *stockfile.Row) bool { return r.Quantity.IsZero() })
	for _, count := range im.counts {
		im.checkCount(count)
	}
	if im.options.Existing != ExistingCount {
		im.counts = nil // only rows of quantity 0 got this far without an error, and nobody asked for a count
		return
	}
	for _, b := range batches {
		im.warnings.add(0, "", "%s (batch %s, %s on hand) is not in the file, and was left as it is", subjectOf(b.SKU, b.Lot), b.ID, b.Quantity)
	}
}

// pair makes a count of each key that both rows and batches have, and returns the rest.
func (im *importer) pair(rows []*stockfile.Row, batches []*txn.Batch, matcher func(stockKey) stockKey) ([]*stockfile.Row, []*txn.Batch) {
	if len(batches) == 0 {
		return rows, nil
	}
	byKey := map[stockKey]*fileCount{}
	keyOf := func(b *txn.Batch) stockKey {
		return matcher(stockKey{b.SKU, allocation.LotKey(b.Lot), b.Location, b.ExpiresOn})
	}
	for _, b := range batches {
		count := cmp.Or(byKey[keyOf(b)], &fileCount{})
		count.batches, byKey[keyOf(b)] = append(count.batches, b), count
	}
	rows = slices.DeleteFunc(rows, func(r *stockfile.Row) bool {
		count := byKey[matcher(stockKey{r.SKU, allocation.LotKey(r.Lot), r.Location, r.ExpiresOn})]
		if count != nil {
			if count.rows = append(count.rows, r); len(count.rows) == 1 {
				im.counts = append(im.counts, count)
			}
		}
		return count != nil
	})
	return rows, slices.DeleteFunc(batches, func(b *txn.Batch) bool { return len(byKey[keyOf(b)].rows) > 0 })
}

func (im *importer) checkCount(count *fileCount) {
	first, b := count.rows[0], count.batches[0]
	for _, r := range count.rows {
		switch {
		case im.options.Existing == "" && r.Quantity.IsZero():
		case im.options.Existing == "":
			im.errors.addOption(r.Number, "existing", "%s is in %s already; set existing to add if this is more stock, or to count if it is the same stock",
				subjectOf(r.SKU, r.Lot), im.site.Code)
		case r.ExpiresOn != first.ExpiresOn:
			im.errors.add(r.Number, stockfile.FieldExpiresOn, "row %d gives %s another expiry, and neither is the one on record; correct the file or the batch",
				first.Number, subjectOf(r.SKU, r.Lot))
		}
	}
	if count.redates(b) && im.options.Existing == ExistingCount {
		im.warnings.add(first.Number, stockfile.FieldExpiresOn, "the expiry of %s changes from %s to %s",
			subjectOf(b.SKU, b.Lot), cmp.Or(b.ExpiresOn.String(), "never"), cmp.Or(first.ExpiresOn.String(), "never"))
	}
}

// redates is false for a blank expiry, which leaves the one on record.
func (c *fileCount) redates(b *txn.Batch) bool {
	r := c.rows[0]
	return r.ExpiresOn != b.ExpiresOn && (r.NoExpiry || !r.ExpiresOn.IsZero())
}

// book brings the batches to the rows' total. A loss falls on the batches that sell first, a gain on the last.
func (c *fileCount) book(t *txn.Txn, recalls activeRecalls, id allocation.ID) error {
	var file, books allocation.Change
	for _, r := range c.rows {
		frozen := r.Frozen
		if r.Recalled && c.batches[0].Status != allocation.Recalled {
			frozen = r.Quantity.Sub(r.Damaged)
		}
		file.Quantity, file.Frozen, file.Damaged = file.Quantity.Add(r.Quantity), file.Frozen.Add(frozen), file.Damaged.Add(r.Damaged)
	}
	for _, b := range c.batches {
		books.Quantity, books.Frozen, books.Damaged = books.Quantity.Add(b.Quantity), books.Frozen.Add(b.Frozen), books.Damaged.Add(b.Damaged)
	}
	difference := file.Quantity.Sub(books.Quantity)
	for i, b := range c.batches {
		share := difference.Max(b.Quantity.Neg())
		if share.IsPositive() && i < len(c.batches)-1 {
			share = amount{}
		}
		difference = difference.Sub(share)
		change := b.Count(b.Quantity.Add(share))
		if share.IsPositive() {
			// Units that the file calls frozen or damaged do not come back sellable.
			change.Damaged = file.Damaged.Sub(books.Damaged).Max(amount{}).Min(share)
			change.Frozen = change.Frozen.Add(file.Frozen.Sub(books.Frozen).Max(amount{}).Min(share.Sub(change.Damaged)))
		}
		if err := c.bookBatch(t, b, change, recalls, id); err != nil {
			return err
		}
	}
	return nil
}

func (c *fileCount) bookBatch(t *txn.Txn, b *txn.Batch, change allocation.Change, recalls activeRecalls, id allocation.ID) error {
	if c.redates(b) {
		fix := Adjustment{Kind: allocation.Correct, Reason: "import", ExpiresOn: c.rows[0].ExpiresOn, NoExpiry: c.rows[0].NoExpiry}
		if err := fix.apply(t, b, allocation.Change{}, recalls); err != nil {
			return err
		}
	}
	if change.Quantity.IsZero() && change.Missing.IsZero() {
		return nil
	}
	return displacingHolds(t, b, change, func() { t.Book(b, change, txn.Cause{Kind: allocation.Count, Reference: id, Reason: "import"}) })
}
