package txn

import (
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
)

// changes is what the commit will write.
type changes struct {
	entries    []entry
	operations []*Operation
	writes     []*pgx.QueuedQuery
}

// Cause is why a batch changed.
type Cause struct {
	Kind      allocation.EntryKind
	Reference allocation.ID // the order, transfer, recall or receipt
	Reason    string
	Scanned   bool
	SoldAt    time.Time // of a sale that is booked later than it took place
	MovedFrom *string   // of a move of the whole batch
}

type entry struct {
	Cause
	allocation.Change
	id, version   int64
	batch         *Batch
	before, after allocation.Amount
	actor         string
}

// Book changes a batch and writes its ledger entry.
func (t *Txn) Book(b *Batch, change allocation.Change, cause Cause) {
	t.remember(b)
	before := b.Quantity
	b.Apply(change)
	b.relabelled = b.relabelled || !change.CountedOut.IsZero()
	if b.Status == allocation.Active && change.Sellable().IsPositive() {
		b.Shelf.spent = nil
	}
	t.entries = append(t.entries, entry{Cause: cause, Change: change, version: b.Version, batch: b, before: before, after: b.Quantity, actor: t.Actor})
}

// Relabel is Book for a change to anything but amounts: status, lot, expiry, location.
func (t *Txn) Relabel(b *Batch, cause Cause, edit func(*allocation.Batch)) {
	t.Book(b, allocation.Change{}, cause)
	t.Amend(b, edit)
}

// Amend makes an edit part of the batch's latest entry, which this transaction must have booked.
func (t *Txn) Amend(b *Batch, edit func(*allocation.Batch)) {
	edit(&b.Batch)
	b.relabelled = true
	b.Shelf.reordered()
}

// Write sends a statement with the commit, unless the request is refused first.
func (t *Txn) Write(sql string, args ...any) {
	t.writes = append(t.writes, &pgx.QueuedQuery{SQL: sql, Arguments: args})
}

// undoLog holds what the request being served has overwritten. It does the
// work of a savepoint without a round trip.
type undoLog struct {
	entries, operations, writes int
	batches                     []savedBatch
	orders                      []savedOrder
}

type savedBatch struct {
	batch *Batch
	was   allocation.Batch
}

type savedOrder struct {
	serial int64
	was    *Order
}

func (t *Txn) remember(b *Batch) {
	if b.storedVersion > 0 {
		t.undo.batches = append(t.undo.batches, savedBatch{b, b.Batch})
	}
}

// Keep puts the changes so far beyond the reach of Undo.
func (t *Txn) Keep() {
	t.undo = undoLog{len(t.entries), len(t.operations), len(t.writes), t.undo.batches[:0], t.undo.orders[:0]}
}

// Undo takes back the changes since Keep.
func (t *Txn) Undo() {
	for _, saved := range slices.Backward(t.undo.batches) {
		saved.batch.Batch = saved.was
		saved.batch.Shelf.reordered()
	}
	for _, saved := range slices.Backward(t.undo.orders) {
		if t.orders[saved.serial] = saved.was; saved.was == nil {
			delete(t.orders, saved.serial)
		}
	}
	t.changes = changes{t.entries[:t.undo.entries], t.operations[:t.undo.operations], t.writes[:t.undo.writes]}
	t.Keep()
}

// Rebase sets a batch to the sums of its ledger, for the entry that reconciles the two.
func (t *Txn) Rebase(b *Batch, sums allocation.Change, lastVersion int64) {
	t.remember(b)
	b.Quantity, b.Frozen, b.Missing, b.Damaged, b.Locked = sums.Quantity, sums.Frozen, sums.Missing, sums.Damaged, sums.Locked
	b.Sellable, b.TotalCost, b.Version, b.relabelled = sums.Sellable(), sums.Cost, max(b.Version, lastVersion), true
}
