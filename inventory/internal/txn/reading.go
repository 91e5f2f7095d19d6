package txn

import (
	"time"

	"github.com/fefo/fefo/allocation"
)

// reading gathers the batches to lock in one round trip.
type reading struct {
	windows []*Shelf
	lots    []shelfLot
}

type shelfLot struct {
	ShelfKey
	lotKey string
}

// cover asks for what a want needs before it can be planned at all.
func (r *reading) cover(shelf *Shelf, lot string, from allocation.Date) {
	switch {
	case lot == "" && !shelf.covers(from):
		r.slide(shelf, from, max(firstDepth, shelf.window.depth))
	case lot != "" && !shelf.hasLot(lot):
		key := allocation.LotKey(lot)
		shelf.lots, r.lots = append(shelf.lots, key), append(r.lots, shelfLot{shelf.ShelfKey, key})
	}
}

// slide asks for a new window. If one is asked for already, it only widens it.
func (r *reading) slide(shelf *Shelf, from allocation.Date, depth int) {
	if !shelf.window.pending {
		shelf.window, r.windows = window{from: from, depth: depth, pending: true}, append(r.windows, shelf)
	} else if from.Before(shelf.window.from) {
		shelf.window.from = from
	}
}

// No SKIP LOCKED: it would sell later stock first. The date only narrows the
// search; allocation.Terms decides what sells.
const sellableBatchesSQL = `SELECT b.* FROM unnest($2::int[], $3::text[], $4::date[], $5::int[]) k(warehouse_id, sku, earliest, depth), LATERAL (
	SELECT ` + lockedBatchColumns + ` FROM batches b
	WHERE warehouse_id = coalesce($1, k.warehouse_id) AND sku = k.sku AND stocked
		AND expires_on >= k.earliest AND sellable_quantity > 0 AND status = 'active'
	ORDER BY expires_on, received_at, id LIMIT k.depth FOR UPDATE) b`

func (t *Txn) queueReading(r reading) {
	shelfWarehouse := func(s *Shelf) allocation.WarehouseID { return s.Warehouse }
	for _, shelf := range r.windows {
		shelf.window.pending = false
	}
	eachShard(t, r.windows, shelfWarehouse, func(pin *allocation.WarehouseID, shelves []*Shelf) {
		t.queueBatches(func(b *Batch) {
			b.Shelf.window.found++
			b.Shelf.window.last = &b.Batch
		}, sellableBatchesSQL, pin, Column(shelves, shelfWarehouse),
			Column(shelves, func(s *Shelf) string { return s.SKU }),
			Column(shelves, func(s *Shelf) time.Time { return s.window.from.Start(time.UTC) }),
			Column(shelves, func(s *Shelf) int32 { return int32(s.window.depth) }))
	})
	lotWarehouse := func(l shelfLot) allocation.WarehouseID { return l.Warehouse }
	eachShard(t, r.lots, lotWarehouse, func(pin *allocation.WarehouseID, lots []shelfLot) {
		t.queueBatches(nil, lotBatchesSQL, pin, Column(lots, lotWarehouse),
			Column(lots, func(l shelfLot) string { return l.SKU }), Column(lots, func(l shelfLot) string { return l.lotKey }))
	})
}
