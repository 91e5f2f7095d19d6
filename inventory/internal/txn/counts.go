package txn

import (
	"cmp"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/fefo/fefo/allocation"
)

// Lookback asks what has happened to a batch since an instant, or since one of its versions if that is earlier.
type Lookback struct {
	Batch   *allocation.Batch
	Version int64 // 0 for none
}

// A batch's entries are in the order of time, but for losses in transit that an upgrade has entered.
// So each search goes back only as far as it must. It ends at the version that was read, since a batch that is not locked may have moved on.
var recentEntries = forEachKey(`SELECT {id} AS id, (SELECT max(counted_at) FROM counts WHERE batch_id = {id} AND warehouse_id = {warehouse}),
		coalesce(sum(quantity_change) FILTER (WHERE recent AND NOT correction), 0)::text,
		coalesce(sum(missing_change) FILTER (WHERE recent AND kind = 'short_pick'), 0)::text,
		coalesce(sum(quantity_change) FILTER (WHERE at > {at} AND kind = 'count'), 0)::text,
		count(*) FILTER (WHERE recent AND kind IN ('sale', 'return', 'transfer_out', 'transfer_in', 'transfer_cancel')) > 0,
		count(*) FILTER (WHERE version > {seen} AND quantity_change <> 0 AND NOT correction) > 0
	FROM (SELECT *, least(sold_at, at) > {at} AS recent, kind IN ('count', 'rebook', 'mix_up', 'reconcile') AS correction FROM ledger
		WHERE batch_id = {id} AND warehouse_id = {warehouse} AND version <= {version} AND version > coalesce((SELECT version FROM ledger
			WHERE batch_id = {id} AND warehouse_id = {warehouse} AND version <= {seen} AND at <= {at}
				AND kind NOT IN ('transfer_cancel', 'transfer_loss') ORDER BY version DESC LIMIT 1), 0)) entries`)

// Since reads what has happened to the batches since an instant.
func (t *Txn) Since(at time.Time, batches []Lookback) (map[allocation.ID]allocation.Since, error) {
	bySerial := make(map[int64]allocation.Since, len(batches))
	queueRead(t, recentEntries, batches, func(l Lookback) allocation.WarehouseID { return l.Batch.ID.Warehouse }, func(batches []Lookback) []column {
		return []column{
			{"at", "timestamptz", false, at},
			columnOf("id", "bigint", batches, func(l Lookback) int64 { return l.Batch.ID.Serial }),
			columnOf("version", "bigint", batches, func(l Lookback) int64 { return l.Batch.Version }),
			columnOf("seen", "bigint", batches, func(l Lookback) int64 { return cmp.Or(l.Version, l.Batch.Version) }),
		}
	}, func(rows pgx.Rows) error {
		var serial int64
		var countedAt pgtype.Timestamptz
		var s allocation.Since
		err := rows.Scan(&serial, &countedAt, &s.Moved, &s.WentMissing, &s.CountedChange, &s.Traded, &s.MovedSinceVersion)
		s.Counted = countedAt.Time.After(at)
		bySerial[serial] = s
		return err
	})
	if err := t.Send(); err != nil {
		return nil, err
	}
	since := make(map[allocation.ID]allocation.Since, len(batches))
	for _, l := range batches {
		since[l.Batch.ID] = bySerial[l.Batch.ID.Serial]
	}
	return since, nil
}

// RecordCount notes that batches of one warehouse were counted. It needs none of their locks.
func (t *Txn) RecordCount(count allocation.ID, at time.Time, batches []allocation.ID) {
	if len(batches) > 0 {
		t.Write(`INSERT INTO counts (warehouse_id, count_id, counted_at, batch_id) VALUES ($1, $2, $3, unnest($4::bigint[]))`,
			count.Warehouse, count.Serial, at, Column(batches, func(id allocation.ID) int64 { return id.Serial }))
	}
}
