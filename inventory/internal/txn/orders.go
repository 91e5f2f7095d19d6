package txn

import (
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/orderrow"
)

// Order is an allocation with what its head adds.
type Order struct {
	*allocation.Allocation
	// SiteIDs are the warehouses that fill it, in priority order.
	SiteIDs []allocation.WarehouseID
	// ReviewAt is when the sweeper must look at the hold; zero for never.
	ReviewAt time.Time

	row     pgtype.TID             // invalid until it is locked
	loaded  *allocation.Allocation // as its rows have it; nil for a new order
	changed bool
}

// Shelves returns every shelf that the order draws on or may top up from. It is read
// before the locks, since it hardly ever changes.
func (o *Order) Shelves() []ShelfKey {
	keys := make([]ShelfKey, 0, len(o.SiteIDs)*len(o.Lines))
	for _, site := range o.SiteIDs {
		for i := range o.Lines {
			keys = append(keys, ShelfKey{site, o.Lines[i].SKU})
		}
	}
	return keys
}

// HasLockedShelvesOf reports whether the order has not gained a shelf since it was first read.
func (t *Txn) HasLockedShelvesOf(o *Order) bool {
	return !slices.ContainsFunc(o.Shelves(), func(key ShelfKey) bool { return t.shelves[key] == nil })
}

// AddSite lets the order draw on a warehouse.
func (o *Order) AddSite(id allocation.WarehouseID, code string) {
	if !slices.Contains(o.SiteIDs, id) {
		o.SiteIDs, o.FilledBy = append(slices.Clip(o.SiteIDs), id), append(slices.Clip(o.Sites()), code)
	}
}

// Order returns nil if the order was not found. The value is shared: change a copy from Edit.
func (t *Txn) Order(id allocation.ID) *Order {
	if o := t.orders[id.Serial]; o != nil && o.ID == id {
		return o
	}
	return nil
}

// Edit returns a copy, for Save.
func (o *Order) Edit() *Order {
	edited := *o
	edited.Allocation = o.Clone()
	return &edited
}

const orderSQL = `SELECT ` + orderrow.HeadSQL + `, a.site_ids, ` + orderrow.FormSQL + `
	FROM allocations a WHERE id = {id} AND warehouse_id = {warehouse} OFFSET 0`

var (
	readOrders = forEachKey(orderSQL)
	// Citus finds the one shard only if the subquery for the parts names the warehouse by value too.
	readShardOrders = forEachKey(strings.ReplaceAll(orderSQL, "= a.warehouse_id", "= {warehouse}"))
	lockOrders      = forEachKey(`SELECT ctid, id, version, review_at FROM allocations
		WHERE id = {id} AND warehouse_id = {warehouse} FOR UPDATE`)
)

// QueueOrders reads orders without locking them.
func (t *Txn) QueueOrders(ids []allocation.ID) {
	read := readOrders
	if t.sharded() {
		read = readShardOrders
	}
	queueRead(t, read, ids, idWarehouse, idColumn, func(rows pgx.Rows) error {
		loaded := &allocation.Allocation{}
		o := &Order{Allocation: loaded, loaded: loaded}
		var form pgtype.DriverBytes
		if err := rows.Scan(append(orderrow.HeadFields(loaded), &o.SiteIDs, &form)...); err != nil {
			return err
		}
		if err := orderrow.Decode(form, loaded); err != nil {
			return err
		}
		if o.SiteIDs == nil {
			o.SiteIDs = []allocation.WarehouseID{o.ID.Warehouse}
		}
		if locked := t.orders[o.ID.Serial]; locked != nil {
			o.row, o.ReviewAt = locked.row, locked.ReviewAt
		}
		t.orders[o.ID.Serial] = o
		return nil
	})
}

// LockOrders locks orders that QueueOrders found, with the batches that they
// hold on the locked shelves. It reads again any order that changed meanwhile.
func (t *Txn) LockOrders(ids []allocation.ID) error {
	ids = slices.Compact(slices.SortedFunc(slices.Values(ids), allocation.ID.Compare))
	var stale []allocation.ID
	queueLocks(t, lockOrders, ids, idWarehouse, idColumn, func(rows pgx.Rows) error {
		var row pgtype.TID
		var serial, version int64
		var reviewAt pgtype.Timestamptz
		if err := rows.Scan(&row, &serial, &version, &reviewAt); err != nil {
			return err
		}
		o := t.orders[serial]
		o.row, o.ReviewAt = row, reviewAt.Time
		if o.Version != version {
			stale = append(stale, o.ID)
		}
		return nil
	})
	t.queueHeldBatches(ids)
	if err := t.Send(); err != nil {
		return err
	}
	t.QueueOrders(stale)
	if err := t.Send(); err != nil {
		return err
	}
	t.queueHeldBatches(stale)
	return t.Send()
}

func (t *Txn) queueHeldBatches(orders []allocation.ID) {
	var batches []allocation.ID
	for _, id := range orders {
		if o := t.Order(id); o.Status == allocation.Held {
			for line, p := range o.Picks() {
				if t.Shelf(p.BatchID.Warehouse, line.SKU) != nil {
					batches = append(batches, p.BatchID)
				}
			}
		}
	}
	t.QueueBatches(batches...)
}

// Save makes o the order's next version, announces it, and returns its JSON.
func (t *Txn) Save(o *Order, eventType string) ([]byte, error) {
	o.Version++
	document, err := t.Announce(Event{eventType, o.ID.Warehouse, o.ID.String(), o.Version}, o.Allocation)
	if err != nil {
		return nil, err
	}
	t.Reschedule(o)
	return document, nil
}

// Reschedule stores o.ReviewAt, which is no change to the order itself.
func (t *Txn) Reschedule(o *Order) {
	t.undo.orders = append(t.undo.orders, savedOrder{o.ID.Serial, t.orders[o.ID.Serial]})
	o.changed, t.orders[o.ID.Serial] = true, o
}
