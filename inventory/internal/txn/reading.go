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
		if shelf.lots == nil {
			shelf.lots = map[string]bool{}
		}
		shelf.lots[key], r.lots = true, append(r.lots, shelfLot{shelf.ShelfKey, key})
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

var (
	// No SKIP LOCKED: it would sell later stock first. The date only narrows the search; allocation.Terms decides what sells.
	sellableBatches = lockBatches(`sku = {sku} AND stocked AND expires_on >= {from} AND sellable_quantity > 0 AND status = 'active'
		ORDER BY expires_on, received_at, id LIMIT {depth}`)
	lotBatches = bounded(lockBatches(`sku = {sku} AND lot_key BETWEEN {lot} AND {lot} AND NOT deleted AND quantity > 0 ORDER BY lot_key, id`))
)

func (t *Txn) queueReading(r reading) {
	if len(r.windows) > 0 {
		t.queueWindows(r.windows)
	}
	if len(r.lots) > 0 {
		queueLocks(t, lotBatches, r.lots, func(l shelfLot) allocation.WarehouseID { return l.Warehouse }, func(lots []shelfLot) []column {
			return []column{
				columnOf("sku", "text", lots, func(l shelfLot) string { return l.SKU }),
				columnOf("lot", "text", lots, func(l shelfLot) string { return l.lotKey }),
				t.boundColumn(),
			}
		}, t.fileBatches(nil))
	}
}

func (t *Txn) queueWindows(shelves []*Shelf) {
	deep := 0
	for _, shelf := range shelves {
		shelf.window.pending = false
		if shelf.window.depth > depthGrowth {
			deep += shelf.window.depth
		}
	}
	if !t.mayLoad(deep) {
		return
	}
	queueLocks(t, sellableBatches, shelves, func(s *Shelf) allocation.WarehouseID { return s.Warehouse }, func(shelves []*Shelf) []column {
		return []column{
			columnOf("sku", "text", shelves, func(s *Shelf) string { return s.SKU }),
			columnOf("from", "date", shelves, func(s *Shelf) time.Time { return s.window.from.Start(time.UTC) }),
			columnOf("depth", "int", shelves, func(s *Shelf) int32 { return int32(s.window.depth) }),
		}
	}, t.fileBatches(func(b *Batch) {
		b.Shelf.window.found++
		b.Shelf.window.last = &b.Batch
	}))
}
