package reconcile

import (
	"context"
	"fmt"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/table"
)

const (
	// RememberedBatches bounds the balances that a Watcher keeps.
	RememberedBatches = 20_000
	// shortHistory is as many entries as are cheaper to read again than to remember.
	shortHistory = 16
)

// Watcher checks batches as they change. It remembers the version up to which
// a batch was sound, and next time reads only the entries since. So it costs
// as much as what is new, but only Books notices a change to an old entry.
// It is safe for concurrent use.
type Watcher struct {
	source Source
	sound  *lru.Cache[allocation.ID, balance]
}

// NewWatcher returns a Watcher that remembers nothing yet.
func NewWatcher(source Source) *Watcher {
	sound, _ := lru.New[allocation.ID, balance](RememberedBatches) // fails only for a size below 1
	return &Watcher{source, sound}
}

// Batches checks the batches against their entries, the open holds and the
// active recalls. It passes over an id that no batch has.
func (w *Watcher) Batches(ctx context.Context, ids []allocation.ID) (Report, error) {
	ids = slices.Compact(slices.SortedFunc(slices.Values(ids), allocation.ID.Compare))
	return settle(ctx, w.source, func(a *audit) error {
		if _, err := a.tx.Exec(ctx, byIndexSQL); err != nil {
			return err
		}
		if err := a.loadHoldsOn(ids); err != nil {
			return err
		}
		return w.check(a, ids)
	})
}

// byIndexSQL rules out a scan of the whole ledger, which looks cheap when one batch has most of it.
const byIndexSQL = `SET LOCAL enable_seqscan = off; SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off`

var newEntriesSQL = `SELECT h.warehouse_id, h.batch_id, ` + historyColumns + ` FROM ` + fmt.Sprintf(historySQL,
	"k.version", "k.quantity",
	`JOIN unnest($1::int[], $2::bigint[], $3::bigint[], $4::text[]::numeric[]) k(warehouse_id, id, version, quantity)
	ON l.batch_id = k.id AND l.warehouse_id = k.warehouse_id AND l.version > k.version`)

const someBatchesSQL = `SELECT ` + table.BatchColumns + ` FROM unnest($1::int[], $2::bigint[]) k(warehouse_id, id)
	JOIN batches b ON b.id = k.id AND b.warehouse_id = k.warehouse_id`

func (w *Watcher) check(a *audit, ids []allocation.ID) error {
	var warehouses []allocation.WarehouseID
	var numbers, versions []int64
	var quantities []string
	histories := make(map[allocation.ID]history, len(ids))
	for _, id := range ids {
		known, _ := w.sound.Get(id)
		histories[id] = history{balance: known, quantityAfter: known.Quantity}
		warehouses, numbers = append(warehouses, id.Warehouse), append(numbers, id.Number)
		versions, quantities = append(versions, known.version), append(quantities, known.Quantity.String())
	}
	var id allocation.ID
	var h history
	err := a.each(append([]any{&id.Warehouse, &id.Number}, h.fields()...), func() {
		histories[id] = h.after(histories[id].balance)
	},
		newEntriesSQL, warehouses, numbers, versions, quantities)
	if err != nil {
		return err
	}
	var b allocation.Batch
	var afresh []allocation.ID
	err = a.each(table.BatchFields(nil, &b), func() {
		// A replica may not have reached the version that is remembered.
		if b.Version < histories[b.ID].version && w.sound.Remove(b.ID) {
			afresh = append(afresh, b.ID)
		} else {
			w.checkBatch(a, &b, histories[b.ID])
		}
	}, someBatchesSQL, warehouses, numbers)
	if err != nil || len(afresh) == 0 {
		return err
	}
	return w.check(a, afresh)
}

func (w *Watcher) checkBatch(a *audit, b *allocation.Batch, h history) {
	problems := len(a.report.Problems)
	a.checkBatch(b, &h)
	switch {
	case len(a.report.Problems) > problems || a.report.More:
		w.sound.Remove(b.ID)
	case h.version > shortHistory:
		w.sound.Add(b.ID, h.balance)
	}
}

// after returns the history with the balance that came before it added in.
func (h history) after(earlier balance) history {
	h.Quantity, h.Cost = h.Quantity.Add(earlier.Quantity), h.Cost.Add(earlier.Cost)
	h.Frozen, h.Missing = h.Frozen.Add(earlier.Frozen), h.Missing.Add(earlier.Missing)
	h.Damaged, h.Locked = h.Damaged.Add(earlier.Damaged), h.Locked.Add(earlier.Locked)
	return h
}
