package store

import (
	"cmp"
	"slices"

	"github.com/fefo/fefo/allocation"
)

func (t *Txn) sharded() bool { return t.store.primary.Sharded }

// queueWorkerSettings repeats settingsSQL in the one form that Citus passes on to its workers.
func (t *Txn) queueWorkerSettings(limits Limits) {
	for _, setting := range []string{
		"citus.propagate_set_commands = 'local'",
		// One connection to each worker, or a statement could wait for a lock that its own transaction holds.
		"citus.multi_shard_modify_mode = sequential",
		"lock_timeout = " + milliseconds(limits.LockWait),
		// A worker is also idle while the others work. The coordinator's shorter limit catches a server that hangs.
		"idle_in_transaction_session_timeout = " + milliseconds(limits.Total),
		"jit = off", "enable_seqscan = off", "enable_sort = off", "synchronous_commit = on",
	} {
		t.queue("SET LOCAL " + setting)
	}
}

// eachShard calls queue once for all the items, or on Citus once for each warehouse, in order.
// There a statement that locks rows must name one shard, and a write that does not takes a two-phase commit.
func eachShard[T any](t *Txn, items []T, warehouseOf func(T) allocation.WarehouseID, queue func([]T)) {
	if len(items) == 0 {
		return
	}
	if !t.sharded() {
		queue(items)
		return
	}
	items = slices.Clone(items)
	slices.SortStableFunc(items, func(a, b T) int { return cmp.Compare(warehouseOf(a), warehouseOf(b)) })
	for len(items) > 0 {
		end := 1
		for end < len(items) && warehouseOf(items[end]) == warehouseOf(items[0]) {
			end++
		}
		queue(items[:end])
		items = items[end:]
	}
}

// shareArrays turns each column of arrays into one value, and reports whether
// the rows allow that. Citus refuses a write that casts text to an array for each row.
func shareArrays(columns []column) bool {
	for i, c := range columns {
		if !c.varies || !c.holdsArrays() {
			continue
		}
		arrays := c.parameter.([][]byte)
		if slices.ContainsFunc(arrays, func(array []byte) bool { return !slices.Equal(array, arrays[0]) }) {
			return false
		}
		columns[i].varies, columns[i].parameter = false, arrays[0]
	}
	return true
}
