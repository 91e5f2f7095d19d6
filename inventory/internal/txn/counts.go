package txn

import (
	"cmp"
	"slices"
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
		count(*) FILTER (WHERE recent AND version = 1 AND NOT correction) > 0,
		(array_agg(moved_from ORDER BY version) FILTER (WHERE recent AND moved_from IS NOT NULL))[1],
		count(*) FILTER (WHERE version > {seen} AND kind NOT IN ('hold', 'release', 'recall', 'lift', 'clear', 'revalue')) > 0
	FROM (SELECT *, least(sold_at, at) > {at} AS recent, kind IN ('count', 'rebook', 'mix_up', 'reconcile') OR kind = 'receipt'
			AND reference_id IN (SELECT count_id FROM counts WHERE batch_id = {id} AND warehouse_id = {warehouse}) AS correction FROM ledger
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
		err := rows.Scan(&serial, &countedAt, &s.Moved, &s.WentMissing, &s.CountedChange, &s.Traded,
			&s.Arrived, &s.FormerPlace, &s.ChangedSinceVersion)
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
func (t *Txn) RecordCount(count allocation.ID, at time.Time, batches []*allocation.Batch) {
	if len(batches) > 0 {
		t.Write(`INSERT INTO counts (warehouse_id, count_id, counted_at, batch_id, sku) VALUES ($1, $2, $3, unnest($4::bigint[]), unnest($5::text[]))`,
			count.Warehouse, count.Serial, at,
			Column(batches, func(b *allocation.Batch) int64 { return b.ID.Serial }), Column(batches, func(b *allocation.Batch) string { return b.SKU }))
	}
}

var countedBatches = forEachKey(`SELECT warehouse_id, batch_id, sku FROM counts
	WHERE sku = {sku} AND warehouse_id = {warehouse} AND counted_at > {at} ORDER BY sku, warehouse_id, counted_at`)

// LockCountedSince locks the batches that were counted after an instant, and the rest of their
// shelves' stock. It returns what has happened to those batches since. The shelves must be locked.
func (t *Txn) LockCountedSince(at time.Time, shelves []ShelfKey) (map[allocation.ID]allocation.Since, error) {
	var ids []allocation.ID
	queueRead(t, countedBatches, SortShelves(shelves), keyWarehouse, func(keys []ShelfKey) []column {
		return append(skuColumn(keys), column{"at", "timestamptz", false, at})
	}, func(rows pgx.Rows) error {
		var id allocation.ID
		var sku string
		err := rows.Scan(&id.Warehouse, &id.Serial, &sku)
		ids = append(ids, id)
		t.QueueStocked(t.Shelf(id.Warehouse, sku))
		return err
	})
	if err := t.Send(); err != nil || len(ids) == 0 {
		return nil, err
	}
	slices.SortFunc(ids, allocation.ID.Compare)
	batches, err := t.LockBatches(slices.Compact(ids))
	if err != nil {
		return nil, err
	}
	since, err := t.Since(at, Column(batches, func(b *Batch) Lookback { return Lookback{Batch: &b.Batch} }))
	for _, e := range t.entries { // those of earlier requests in this transaction
		if s, counted := since[e.batch.ID]; counted && e.Kind == allocation.Count {
			s.CountedChange = s.CountedChange.Add(e.Quantity)
			since[e.batch.ID] = s
		}
	}
	return since, err
}
