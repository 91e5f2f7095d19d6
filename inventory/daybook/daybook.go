// Package daybook sums the ledger up to any instant. Each warehouse's days are closed into stored sums, and a read adds
// the entries since the last closing, so it is exact however far the closing has come.
//
// A closing ends at an instant and names no date, so a change of time zone spoils none.
package daybook

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/database"
)

// Grace is how long after an entry's time its transaction may still commit.
const Grace = time.Hour

// EntriesSQL is the ledger in the columns of product_sums. Columns that go unused cost nothing.
const EntriesSQL = `(SELECT l.at, l.warehouse_id, b.sku, b.deleted, l.kind,
		CASE WHEN l.kind IN ` + transitKinds + ` THEN l.reference_warehouse_id ELSE 0 END AS sender_id,
		coalesce(CASE WHEN l.kind = 'transfer_in' THEN l.warehouse_id WHEN l.kind IN ` + transitKinds + ` THEN
			(SELECT t.to_warehouse_id FROM transfers t WHERE t.id = l.reference_id AND t.warehouse_id = l.warehouse_id)
			END, 0) AS destination_id,
		l.quantity_change AS quantity, l.cost_change AS cost
	FROM ledger l LEFT JOIN batches b ON b.id = l.batch_id AND b.warehouse_id = l.warehouse_id
	WHERE l.quantity_change <> 0 OR l.cost_change <> 0) entries`

// transitKinds move units between a batch and transit. A loss in transit is first cancelled back.
const transitKinds = `('transfer_out', 'transfer_in', 'transfer_cancel')`

// closing is how far some warehouses' entries are summed. The zero value has summed nothing.
type closing struct {
	until      time.Time
	parts      []time.Time
	warehouses []allocation.WarehouseID
}

const lastClosingsSQL = `SELECT c.warehouse_id, c.until, c.parts FROM closings c JOIN (
		SELECT warehouse_id, coalesce(max(until) FILTER (WHERE until <= $2), min(until)) AS until FROM closings
		WHERE warehouse_id = ANY($1) GROUP BY warehouse_id) last
	ON last.warehouse_id = c.warehouse_id AND last.until = c.until ORDER BY c.until, c.warehouse_id`

// lastClosings groups warehouses by their last closing up to an instant, or else their first, oldest first.
func lastClosings(
	ctx context.Context, tx pgx.Tx, warehouses []allocation.WarehouseID, upTo time.Time,
) (groups []*closing, _ error) {
	alike, isClosed := map[string]*closing{}, map[allocation.WarehouseID]bool{}
	var id allocation.WarehouseID
	var until time.Time
	var parts []time.Time
	err := database.EachRow(ctx, tx, []any{&id, &until, &parts}, func() {
		key := fmt.Sprint(until, parts)
		if alike[key] == nil {
			alike[key] = &closing{until: until, parts: slices.Clone(parts)}
			groups = append(groups, alike[key])
		}
		alike[key].warehouses, isClosed[id] = append(alike[key].warehouses, id), true
	}, lastClosingsSQL, warehouses, upTo)
	unclosed := slices.DeleteFunc(slices.Clone(warehouses),
		func(id allocation.WarehouseID) bool { return isClosed[id] })
	if len(unclosed) > 0 {
		groups = slices.Insert(groups, 0, &closing{warehouses: unclosed})
	}
	return groups, err
}

// PlanEachTime is for a transaction that reads spans of the ledger: no one plan suits both a minute and a year.
func PlanEachTime(ctx context.Context, tx pgx.Tx) error {
	_, err := tx.Exec(ctx, `SET LOCAL plan_cache_mode = force_custom_plan; SET LOCAL jit = off`)
	return err
}
