package inventory

import (
	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// admit creates a batch with the labels and recalls of like, books its first entry,
// and brings it under the recalls that catch it. The product must be locked.
func admit(t *txn.Txn, shelf *txn.Shelf, like *allocation.Batch, origin txn.Origin, inflow allocation.Change, cause txn.Cause) (*txn.Batch, error) {
	var lines allocation.LineLabels
	if like.SplitFrom != 0 && len(shelf.Recalls) > 0 {
		var err error
		if lines, err = t.LineLabels(shelf.SKU); err != nil {
			return nil, err
		}
	}
	b, err := stage(t, shelf, like, origin, inflow, cause, lines)
	if err != nil {
		return nil, err
	}
	// Units that were on this shelf already do not call for another check of it.
	if cause.Kind != allocation.MoveEntry {
		callForChecks(t, b)
	}
	return b, nil
}

// stage is the part of admit that needs no lock on the shelf.
func stage(t *txn.Txn, shelf *txn.Shelf, like *allocation.Batch, origin txn.Origin, inflow allocation.Change, cause txn.Cause, lines allocation.LineLabels) (*txn.Batch, error) {
	b, err := t.NewBatch(shelf, like, origin)
	if err != nil {
		return nil, err
	}
	t.Book(b, inflow, cause)
	for _, recall := range shelf.Recalls {
		b.SetVerdict(recall.ID, recall.Verdict(&b.Batch, lines))
	}
	return b, nil
}

// callForChecks makes the shelf's sales warn of the recalls that block the batch, until staff have checked the shelf.
func callForChecks(t *txn.Txn, b *txn.Batch) {
	for _, c := range b.Catches {
		if c.Blocks() {
			t.SetAwaitsCheck(b.Shelf, allocation.ID{Serial: c.Recall}, true)
		}
	}
}

// putBackOnShelf is for a recalled batch whose latest entry has made units loose again.
func putBackOnShelf(t *txn.Txn, b *txn.Batch) {
	t.Amend(b, (*allocation.Batch).MarkBackOnShelf)
	callForChecks(t, b)
}

// block puts a batch under a recall, and warns the tills. Its holds have yet to move.
func block(t *txn.Txn, b *txn.Batch, recall *allocation.Recall, why allocation.Why) {
	markBlocked(t, b, recall, why)
	t.SetAwaitsCheck(b.Shelf, recall.ID, true)
}

func markBlocked(t *txn.Txn, b *txn.Batch, recall *allocation.Recall, why allocation.Why) {
	t.Relabel(b, txn.Cause{Kind: allocation.RecallEntry, Reference: recall.ID, Reason: recall.Reason}, func(b *allocation.Batch) {
		b.SetVerdict(recall.ID, why)
	})
}

// free takes a batch from under a recall, with an entry of its own.
func free(t *txn.Txn, b *txn.Batch, cause txn.Cause) {
	t.Relabel(b, cause, func(b *allocation.Batch) { b.SetVerdict(cause.Reference, allocation.NotCaught) })
}

// rejudge makes the active recalls' verdicts part of the entry that was just booked on the batch.
func rejudge(t *txn.Txn, b *txn.Batch, lines allocation.LineLabels) {
	for _, recall := range b.Shelf.Recalls {
		why := recall.Verdict(&b.Batch, lines)
		if why != allocation.NotCaught && !b.IsBlockedBy(recall.ID) {
			t.SetAwaitsCheck(b.Shelf, recall.ID, true)
		}
		t.Amend(b, func(b *allocation.Batch) { b.SetVerdict(recall.ID, why) })
	}
}

// catchUp blocks a batch for each active recall that should have it and does not. It reports whether there was one.
func catchUp(t *txn.Txn, b *txn.Batch, lines allocation.LineLabels) (blocked bool) {
	for _, recall := range b.Shelf.Recalls {
		if why := recall.Verdict(&b.Batch, lines); why != allocation.NotCaught && !b.IsBlockedBy(recall.ID) {
			block(t, b, recall.Recall, why)
			blocked = true
		}
	}
	return blocked
}
