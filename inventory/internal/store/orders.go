package store

import (
	"cmp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/orderrow"
)

// orderRow is an order as its rows have it.
type orderRow struct {
	order   *allocation.Allocation
	address pgtype.TID // invalid until it is locked
	isStale bool       // it changed between the read and the lock
	// rememberedAt is the catalogue's version, for one that was not read but remembered.
	rememberedAt int64
}

const orderSQL = `SELECT ` + orderrow.HeadSQL + `, a.filled_by, ` + orderrow.FormSQL + `
	FROM allocations a WHERE id = {id} AND warehouse_id = {warehouse} OFFSET 0`

var (
	readOrders = forEachKey(orderSQL)
	// Citus finds the one shard only if the subquery for the parts names the warehouse by value too.
	readShardOrders = forEachKey(strings.ReplaceAll(orderSQL, "= a.warehouse_id", "= {warehouse}"))
	lockOrders      = forEachKey(`SELECT ctid, id, version, review_at FROM allocations
		WHERE id = {id} AND warehouse_id = {warehouse} FOR UPDATE`)
)

// ReadOrders reads them without a lock, to learn their shelves, which must be locked before them.
// Those that do not exist are nil.
func (t *Txn) ReadOrders(ids []allocation.ID) ([]*allocation.Allocation, error) {
	read := readOrders
	if t.sharded() {
		read = readShardOrders
	}
	queueRead(t, read, ids, idWarehouse, idColumn, func(rows pgx.Rows) error {
		order := &allocation.Allocation{}
		var form pgtype.DriverBytes
		if err := rows.Scan(append(orderrow.HeadFields(order), &order.WarehouseIDs, &form)...); err != nil {
			return err
		}
		if order.WarehouseIDs == nil {
			order.WarehouseIDs = []allocation.WarehouseID{order.ID.Warehouse}
		}
		row := cmp.Or(t.orders[order.ID.Number], &orderRow{order: order})
		order.ReviewAt, row.order, t.orders[order.ID.Number] = row.order.ReviewAt, order, row
		return orderrow.Decode(form, order)
	})
	err := t.send()
	return allocation.Map(ids, t.OrderAsRead), err
}

// OrderAsRead returns nil unless ReadOrders found it.
func (t *Txn) OrderAsRead(id allocation.ID) *allocation.Allocation {
	if row := t.orders[id.Number]; row != nil && row.order.ID == id {
		return row.order
	}
	return nil
}

// LockOrder has the next Load lock an order that was read, with the batches that it holds on locked shelves.
func (t *Txn) LockOrder(id allocation.ID) { t.toLock = append(t.toLock, id) }

func (t *Txn) queueOrderLocks() {
	if len(t.toLock) == 0 {
		return
	}
	slices.SortFunc(t.toLock, allocation.ID.Compare)
	t.toLock = slices.Compact(t.toLock)
	queueLocks(t, lockOrders, t.toLock, idWarehouse, idColumn, func(rows pgx.Rows) error {
		var address pgtype.TID
		var id, version int64
		var reviewAt pgtype.Timestamptz
		if err := rows.Scan(&address, &id, &version, &reviewAt); err != nil {
			return err
		}
		row := t.orders[id]
		row.address, row.order.ReviewAt, row.isStale = address, reviewAt.Time, row.order.Version != version
		return nil
	})
	t.queueHeldBatches(t.toLock)
}

// loadLockedOrders reads again those that changed before their locks were had.
func (t *Txn) loadLockedOrders() error {
	if err := t.checkRemembered(t.toLock); err != nil {
		return err
	}
	stale := slices.DeleteFunc(slices.Clone(t.toLock), func(id allocation.ID) bool {
		return !t.orders[id.Number].isStale
	})
	if len(stale) > 0 {
		if _, err := t.ReadOrders(stale); err != nil {
			return err
		}
		t.queueHeldBatches(stale)
	}
	for _, id := range t.toLock {
		t.Stock.LoadOrder(t.OrderAsRead(id))
	}
	t.toLock = nil
	return t.send()
}

func (t *Txn) queueHeldBatches(orders []allocation.ID) {
	var batches []allocation.ID
	for _, id := range orders {
		order := t.OrderAsRead(id)
		add := func(batch allocation.ID, sku string) {
			if order.Status == allocation.Held && t.Stock.Shelf(batch.Warehouse, sku) != nil {
				batches = append(batches, batch)
			}
		}
		for line, p := range order.Picks() {
			add(p.BatchID, line.SKU)
		}
		for _, owed := range order.PutBacks {
			add(owed.BatchID, owed.SKU)
		}
	}
	t.queueBatchesByID(batches)
}

// readUnlockedOrders answers the need of that name.
func (t *Txn) readUnlockedOrders() error {
	ids := t.Stock.Needs.UnlockedOrder.Take()
	if len(ids) == 0 {
		return nil
	}
	orders, err := t.ReadOrders(ids)
	for i, order := range orders {
		t.Stock.Needs.UnlockedOrder.Set(ids[i], order)
	}
	return err
}

// lockHolds locks the open orders on some batches, or with other labels on some products. Their shelves are locked,
// so none can take or leave them meanwhile.
func (t *Txn) lockHolds() error {
	batches, skus := t.Stock.Needs.HoldsOnBatch.Take(), t.Stock.Needs.HoldsByLabel.Take()
	if len(batches)+len(skus) == 0 {
		return nil
	}
	rows, _ := t.conn.Query(t.ctx, `SELECT DISTINCT warehouse_id, allocation_id FROM allocation_parts
		WHERE batch_id = ANY($1) OR label_sku = ANY($2)`, allocation.Map(batches, idNumber), skus)
	ids, err := pgx.CollectRows(rows, pgx.RowToStructByPos[allocation.ID])
	if err != nil {
		return err
	}
	t.toLock = slices.DeleteFunc(ids, func(id allocation.ID) bool { return t.Stock.Order(id) != nil })
	if _, err := t.ReadOrders(t.toLock); err != nil {
		return err
	}
	t.queueOrderLocks()
	if err := t.send(); err != nil {
		return err
	}
	return t.loadLockedOrders()
}
