package store

import (
	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/table"
)

const (
	atPlace      = ` FROM batches b WHERE warehouse_id = $1 AND location_key = $2 AND ` + table.IsLocated
	skusAtSQL    = `SELECT DISTINCT ON (stocked, sku) sku` + atPlace + ` ORDER BY stocked, sku`
	stockedAtSQL = `SELECT ` + table.BatchColumns + atPlace + ` AND stocked ORDER BY location_key, stocked, sku`
	locationSQL  = `SELECT ` + table.LocationColumns + ` FROM locations l WHERE warehouse_id = $1 AND key = $2`

	saveLocationSQL = `INSERT INTO locations (warehouse_id, key, name, use, reason, changed_by, changed_at, version)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (warehouse_id, key) DO UPDATE SET use = excluded.use,
		reason = excluded.reason, changed_by = excluded.changed_by, changed_at = excluded.changed_at,
		version = excluded.version`
	// A use is no part of a batch's history, so this takes no ledger entry.
	useOnBatchesSQL = `UPDATE batches b SET location_use = $3
		WHERE warehouse_id = $1 AND location_key = $2 AND location_use <> $3 AND ` + table.IsLocated
)

var lineBatchesAt = lockBatches(`location_key = {location} AND stocked IN (true, false) AND sku = {sku} AND ` +
	table.IsLocated + ` AND coalesce(split_from, id) = {line} ORDER BY location_key, stocked, sku`)

func (t *Txn) queueLocationFacts() {
	needs := &t.Stock.Needs
	for _, place := range needs.Locations.Take() {
		t.queueEach(func(rows pgx.Rows) error {
			location := new(allocation.Location)
			needs.Locations.Set(place, location)
			return table.ScanLocation(rows, location)
		}, locationSQL, place.Warehouse, place.Key)
	}
	for _, place := range needs.SKUsAt.Take() {
		t.queueEach(func(rows pgx.Rows) error {
			sku, err := pgx.RowTo[string](rows)
			needs.SKUsAt.Set(place, append(needs.SKUsAt.Answer(place), sku))
			return err
		}, skusAtSQL, place.Warehouse, place.Key)
	}
	for _, place := range needs.StockedAt.Take() {
		t.queueEach(scanningUnlocked(func(b *allocation.Batch) {
			needs.StockedAt.Set(place, append(needs.StockedAt.Answer(place), b))
		}), stockedAtSQL, place.Warehouse, place.Key)
	}
	type line = allocation.LineAt
	queueLocks(t, lineBatchesAt, needs.LinesAt.Take(), func(l line) allocation.WarehouseID { return l.Warehouse },
		func(lines []line) []column {
			return []column{
				columnOf("location", "text", lines, func(l line) string { return l.Key }),
				columnOf("sku", "text", lines, func(l line) string { return l.SKU }),
				columnOf("line", "bigint", lines, func(l line) int64 { return l.ReceiptLine }),
			}
		}, t.loadingBatches(nil))
}

// loadUses answers from the catalogue, as of the latest locks.
func (t *Txn) loadUses() error {
	for _, place := range t.Stock.Needs.Uses.Take() {
		use, err := t.catalogue.UseOf(t.ctx, t.conn, place)
		if err != nil {
			return err
		}
		t.Stock.Needs.Uses.Set(place, use)
		if _, known := t.usesRelied[place]; t.MayLockLate && !known {
			if t.usesRelied == nil {
				t.usesRelied = map[allocation.Place]allocation.LocationUse{}
			}
			t.usesRelied[place] = use
		}
	}
	return nil
}

// checkUses is for a transaction that made batches before it locked their products.
func (t *Txn) checkUses() error {
	for place, relied := range t.usesRelied {
		use, err := t.catalogue.UseOf(t.ctx, t.conn, place)
		if err != nil {
			return err
		}
		if use != relied {
			return ErrOutOfDate
		}
	}
	return nil
}

func (t *Txn) queueLocation(l allocation.SavedLocation) {
	at := l.Place
	t.queue(saveLocationSQL, at.Warehouse, at.Key, l.Name, string(l.Use), l.Reason, l.ChangedBy, l.ChangedAt, l.Version)
	t.queue(useOnBatchesSQL, at.Warehouse, at.Key, string(l.Use.OnBatch()))
}
