package inventory

import (
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// fileCount is rows of a file and the batches that they are a count of.
type fileCount struct {
	rows    productRows
	batches []*txn.Batch // in FEFO order

	gain            amount // the rows' quantity, less the batches'
	frozen, damaged amount // as the rows have them
}

// redates is false for a blank expiry, which leaves the one on record.
func (c *fileCount) redates(b *txn.Batch) bool {
	return c.rows[0].ExpiresOn != b.ExpiresOn && !hasBlankExpiry(c.rows[0])
}

// needsShelf reports whether booking the count may reach other batches, which a flush would have forgotten.
func (c *fileCount) needsShelf() bool {
	return slices.ContainsFunc(c.batches, func(b *txn.Batch) bool { return b.Locked.IsPositive() || c.redates(b) })
}

// changes brings the batches to the rows' total. A loss falls on those that sell first, a gain on the last.
// Units that the file calls frozen or damaged become so, but no file makes such units sellable.
func (c *fileCount) changes() []allocation.Change {
	changes := make([]allocation.Change, len(c.batches))
	gain, frozen, damaged := c.gain, c.frozen, c.damaged
	for i, b := range c.batches {
		share := gain.Max(b.Quantity.Neg())
		if share.IsPositive() && i < len(c.batches)-1 {
			share = amount{}
		}
		gain, changes[i] = gain.Sub(share), b.Count(b.Quantity.Add(share))
		frozen, damaged = frozen.Sub(b.Frozen).Sub(changes[i].Frozen), damaged.Sub(b.Damaged).Sub(changes[i].Damaged)
	}
	for i, b := range c.batches {
		change := &changes[i]
		block := func(bucket, wanted *amount) {
			if wanted.IsPositive() {
				units := wanted.Min(b.Sellable.Add(b.Locked).Add(change.Sellable()))
				*bucket, *wanted = bucket.Add(units), wanted.Sub(units)
			}
		}
		block(&change.Damaged, &damaged)
		block(&change.Frozen, &frozen)
	}
	return changes
}

func (c *fileCount) book(t *txn.Txn, recalls activeRecalls, cause txn.Cause) error {
	for i, change := range c.changes() {
		b := c.batches[i]
		if c.redates(b) {
			fix := Adjustment{Kind: allocation.Correct, Reason: cause.Reason, ExpiresOn: c.rows[0].ExpiresOn, NoExpiry: c.rows[0].NoExpiry}
			if err := fix.apply(t, b, allocation.Change{}, recalls); err != nil {
				return err
			}
		}
		if change.Quantity.IsZero() && change.Missing.IsZero() && change.Frozen.IsZero() && change.Damaged.IsZero() {
			continue
		}
		if err := displacingHolds(t, b, change, func() { t.Book(b, change, cause) }); err != nil {
			return err
		}
	}
	return nil
}
