package store

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/table"
)

// Most batches have no history to read, which their last entry shows at a fraction of the cost.
var batchesAndWhetherTouched = forEachKey(`SELECT coalesce((SELECT at > {at} FROM ledger WHERE batch_id = b.id
			AND version = b.version AND warehouse_id = {warehouse}), true)
		OR EXISTS (SELECT FROM counts WHERE batch_id = b.id AND warehouse_id = {warehouse} AND counted_at > {at}
			OFFSET 0), ` + table.BatchColumns + `
	FROM batches b WHERE warehouse_id = {warehouse} AND sku = {sku} AND NOT deleted ORDER BY lot_key, id`)

// StockedSKUs returns the products that have stock in the stocktake's locations.
func (t *Txn) StockedSKUs(stocktake *allocation.Stocktake) ([]string, error) {
	sql, args := `SELECT DISTINCT sku FROM batches WHERE warehouse_id = $1 AND stocked`, []any{stocktake.ID.Warehouse}
	if len(stocktake.Locations) > 0 {
		sql, args = sql+` AND location_key = ANY($2)`,
			append(args, allocation.Map(stocktake.Locations, allocation.LocationKey))
	}
	rows, _ := t.conn.Query(t.ctx, sql, args...)
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

// ShelfBooks reads what a stocktake needs of some products, each named once, and locks nothing.
func (t *Txn) ShelfBooks(stocktake *allocation.Stocktake, skus []string) (map[string]allocation.ShelfBooks, error) {
	keys := allocation.Map(skus, func(sku string) allocation.ShelfKey {
		return allocation.ShelfKey{Warehouse: stocktake.ID.Warehouse, SKU: sku}
	})
	shelves, err := t.UnlockedShelves(keys)
	if err != nil {
		return nil, err
	}
	touched, onTrolleys := map[allocation.ID]bool{}, map[allocation.ID]amount{}
	books := make(map[string]allocation.ShelfBooks, len(skus))
	for _, shelf := range shelves {
		books[shelf.Key.SKU] = allocation.ShelfBooks{Shelf: shelf, Touched: touched, OnTrolleys: onTrolleys}
	}
	var row allocation.Batch
	var isTouched bool
	fields := table.BatchFields([]any{&isTouched}, &row)
	queueRead(t, batchesAndWhetherTouched, keys, keyWarehouse, func(keys []allocation.ShelfKey) []column {
		return append(skuColumn(keys), column{"at", "timestamptz", false, stocktake.OpenedAt})
	}, func(rows pgx.Rows) error {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		row.ReceivedAt, row.Row.Version = row.ReceivedAt.UTC(), row.Version
		books[row.SKU].Add(new(row))
		if isTouched {
			touched[row.ID] = true
		}
		return nil
	})
	if err := t.send(); err != nil {
		return nil, err
	}
	return books, t.ReadTrolleys(shelves, onTrolleys)
}

// ReadTrolleys adds the units of the shelves' batches that pickers have.
func (t *Txn) ReadTrolleys(shelves []*allocation.Shelf, onTrolleys map[allocation.ID]amount) error {
	var batches []int64
	for _, shelf := range shelves {
		batches = append(batches, allocation.Map(shelf.Batches(), batchNumber)...)
	}
	rows, _ := t.conn.Query(t.ctx, ordersOnBatchesSQL, batches)
	ids, err := pgx.CollectRows(rows, pgx.RowToStructByPos[allocation.ID])
	if err != nil {
		return err
	}
	// One that is locked is in memory, with what this transaction has done to it.
	_, err = t.ReadOrders(slices.DeleteFunc(slices.Clone(ids), func(id allocation.ID) bool {
		return t.Stock.Order(id) != nil
	}))
	for _, id := range ids {
		if order := cmp.Or(t.Stock.Order(id), t.OrderAsRead(id)); order != nil {
			order.AddTrolley(onTrolleys)
		}
	}
	return err
}

const ordersOnBatchesSQL = `SELECT DISTINCT warehouse_id, allocation_id FROM allocation_parts WHERE batch_id = ANY($1)`

var insertCounts = insertInto("counts")

// queueCounts gathers them, since a stocktake has one for each batch.
func (t *Txn) queueCounts(counts []allocation.CountTaken) {
	type row struct {
		*allocation.CountTaken
		batch *batch
	}
	var rows []row
	for i := range counts {
		for _, b := range counts[i].Batches {
			rows = append(rows, row{&counts[i], b})
		}
	}
	warehouseOf := func(r row) allocation.WarehouseID { return r.ID.Warehouse }
	queueWrite(t, insertCounts, rows, warehouseOf, func(rows []row) []column {
		return []column{
			columnOf("batch_id", "bigint", rows, func(r row) int64 { return r.batch.ID.Number }),
			columnOf("warehouse_id", "int", rows, warehouseOf),
			columnOf("count_id", "bigint", rows, func(r row) int64 { return r.ID.Number }),
			columnOf("counted_at", "timestamptz", rows, func(r row) time.Time { return r.At }),
			columnOf("sku", "text", rows, func(r row) string { return r.batch.SKU }),
		}
	})
}

// DecideEach is Do for a rule of each of many items. It loads what they lack together, and runs only those again.
func DecideEach[T any](t *Txn, items []T, rule func(*allocation.Stock, T) error) error {
	for len(items) > 0 {
		var lacking []T
		for _, item := range items {
			_, err := allocation.Decide(t.Stock, func(s *allocation.Stock) (allocation.Done, error) {
				return allocation.Done{}, rule(s, item)
			})
			if errors.Is(err, allocation.ErrLacksRows) {
				lacking = append(lacking, item)
			} else if err != nil {
				return err
			}
		}
		if len(lacking) == 0 {
			return nil
		}
		if err := t.Load(); err != nil {
			return err
		}
		items = lacking
	}
	return nil
}
