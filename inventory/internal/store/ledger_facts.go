package store

import (
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/fefo/fefo/allocation"
)

// A batch's entries are in the order of time, but for losses in transit that an upgrade has entered.
// So each search goes back only as far as it must. It ends at the version that was read, since a batch that is not
// locked may have moved on.
var recentEntries = forEachKey(`SELECT {place} AS place, (SELECT max(counted_at) FROM counts WHERE batch_id = {id}
	AND warehouse_id = {warehouse}),
		coalesce(sum(quantity_change) FILTER (WHERE recent AND NOT correction), 0)::text,
		coalesce(sum(quantity_change) FILTER (WHERE recent AND NOT correction AND quantity_change > 0), 0)::text,
		coalesce(sum(quantity_change) FILTER (WHERE recent AND kind = 'move' AND quantity_change > 0), 0)::text,
		coalesce(-sum(quantity_change) FILTER (WHERE recent AND kind = 'move' AND quantity_change < 0), 0)::text,
		coalesce(min(version) FILTER (WHERE at > {at}), 0),
		coalesce(sum(missing_change) FILTER (WHERE recent AND kind = 'short_pick'), 0)::text,
		coalesce(sum(quantity_change) FILTER (WHERE at > {at} AND kind = 'count'), 0)::text,
		count(*) FILTER (WHERE recent AND kind IN ('sale', 'return', 'transfer_out', 'transfer_in',
		'transfer_cancel')) > 0,
		count(*) FILTER (WHERE recent AND version = 1 AND NOT correction) > 0,
		(array_agg(moved_from ORDER BY version) FILTER (WHERE recent AND moved_from IS NOT NULL))[1],
		count(*) FILTER (WHERE version > {seen} AND kind NOT IN ('hold', 'release', 'recall', 'lift', 'clear',
		'revalue')) > 0
	FROM (SELECT *, least(sold_at, at) > {at} AS recent, kind IN ('count', 'rebook', 'mix_up',
	'reconcile') OR kind = 'receipt'
			AND reference_id IN (SELECT count_id FROM counts WHERE batch_id = {id} AND warehouse_id = {warehouse})
			AS correction FROM ledger
		WHERE batch_id = {id} AND warehouse_id = {warehouse} AND version <= {version} AND version >
		coalesce((SELECT version FROM ledger
			WHERE batch_id = {id} AND warehouse_id = {warehouse} AND version <= {seen} AND at <= {at}
				AND kind NOT IN ('transfer_cancel', 'transfer_loss') ORDER BY version DESC LIMIT 1), 0)) entries`)

var countedBatches = forEachKey(`SELECT {place} AS place, batch_id FROM counts
	WHERE sku = {sku} AND warehouse_id = {warehouse} AND counted_at > {at} ORDER BY sku, warehouse_id, counted_at`)

const ledgerSumsSQL = `SELECT coalesce(sum(quantity_change), 0), coalesce(sum(frozen_change), 0),
	coalesce(sum(missing_change), 0),
	coalesce(sum(damaged_change), 0), coalesce(sum(locked_change), 0), coalesce(sum(cost_change), 0),
	coalesce(max(version), 0)
	FROM (SELECT * FROM ledger WHERE batch_id = $1 AND warehouse_id = $2 ORDER BY version) entries`

const firstUseSQL = `SELECT kind FROM ledger WHERE batch_id = $1 AND warehouse_id = $2
	AND kind NOT IN ('receipt', 'recall', 'lift', 'clear', 'correct') ORDER BY version LIMIT 1`

func (t *Txn) queueLedgerFacts() {
	needs := &t.Stock.Needs
	if asked := needs.History.Take(); len(asked) > 0 {
		t.queueHistory(asked)
	}
	if asked := needs.CountedSince.Take(); len(asked) > 0 {
		t.queueCountedSince(asked)
	}
	for _, id := range needs.LedgerSums.Take() {
		t.queueEach(func(rows pgx.Rows) error {
			var sums allocation.LedgerSums
			err := rows.Scan(&sums.Quantity, &sums.Frozen, &sums.Missing, &sums.Damaged, &sums.Locked, &sums.Cost,
				&sums.LastVersion)
			needs.LedgerSums.Set(id, sums)
			return err
		}, ledgerSumsSQL, id.Number, id.Warehouse)
	}
	for _, id := range needs.FirstUse.Take() {
		t.queueEach(func(rows pgx.Rows) error {
			kind, err := pgx.RowTo[allocation.EntryKind](rows)
			needs.FirstUse.Set(id, kind)
			return err
		}, firstUseSQL, id.Number, id.Warehouse)
	}
}

// placesOf numbers some questions, so that each row can say which it answers.
func placesOf[T any](asked []T) []int32 {
	places := make([]int32, len(asked))
	for i := range places {
		places[i] = int32(i)
	}
	return places
}

func placeColumn(places []int32) column {
	return columnOf("place", "int", places, func(i int32) int32 { return i })
}

func (t *Txn) queueHistory(asked []allocation.Lookback) {
	warehouseOf := func(i int32) allocation.WarehouseID { return asked[i].Batch.Warehouse }
	queueRead(t, recentEntries, placesOf(asked), warehouseOf, func(places []int32) []column {
		return []column{
			placeColumn(places),
			columnOf("at", "timestamptz", places, func(i int32) time.Time { return asked[i].At }),
			columnOf("id", "bigint", places, func(i int32) int64 { return asked[i].Batch.Number }),
			columnOf("version", "bigint", places, func(i int32) int64 { return asked[i].UpTo }),
			columnOf("seen", "bigint", places, func(i int32) int64 { return asked[i].Seen }),
		}
	}, func(rows pgx.Rows) error {
		var place int32
		var countedAt pgtype.Timestamptz
		var s allocation.Since
		err := rows.Scan(&place, &countedAt, &s.Moved, &s.CameIn, &s.MovedIn, &s.MovedOut, &s.NextVersion,
			&s.WentMissing, &s.CountedChange, &s.Traded, &s.Arrived, &s.FormerPlace, &s.ChangedSinceVersion)
		s.Counted = countedAt.Time.After(asked[place].At)
		t.Stock.Needs.History.Set(asked[place], s)
		return err
	})
}

func (t *Txn) queueCountedSince(asked []allocation.ShelfTime) {
	warehouseOf := func(i int32) allocation.WarehouseID { return asked[i].Warehouse }
	queueRead(t, countedBatches, placesOf(asked), warehouseOf, func(places []int32) []column {
		return []column{
			placeColumn(places),
			columnOf("at", "timestamptz", places, func(i int32) time.Time { return asked[i].From }),
			columnOf("sku", "text", places, func(i int32) string { return asked[i].SKU }),
		}
	}, func(rows pgx.Rows) error {
		var place int32
		var batch int64
		err := rows.Scan(&place, &batch)
		counted, question := &t.Stock.Needs.CountedSince, asked[place]
		counted.Set(question, append(counted.Answer(question),
			allocation.ID{Warehouse: question.Warehouse, Number: batch}))
		return err
	})
}
