package allocation_test

import (
	"slices"

	"github.com/fefo/fefo/allocation"
)

// load meets the stock's needs with no more rows than the store would, so that a rule which forgets to ask fails.
func (b *books) load(stock *allocation.Stock) {
	needs := &stock.Needs
	needs.Products.Take()
	for _, key := range needs.NewShelves.Take() {
		if b.shelves[key] == nil {
			b.shelves[key] = &shelfRow{}
		}
	}
	for _, key := range needs.Shelves {
		if stock.Shelf(key.Warehouse, key.SKU) == nil {
			stock.LoadShelf(b.shelf(key))
		}
	}
	b.loadBatches(stock)
	b.loadPlaces(stock)
	batches, byLabel := needs.HoldsOnBatch.Take(), len(needs.HoldsByLabel.Take()) > 0
	for _, order := range b.orders {
		isAsked := byLabel && hasOtherLabels(order) || isOpenOn(order, batches)
		if isAsked && stock.Order(order.ID) == nil {
			b.loadOrder(stock, order)
		}
	}
	b.answerFacts(needs)
	if needs.IDs > stock.IDsLeft() {
		blocks := make([]int64, 1+needs.IDs/allocation.IDBlock)
		for i := range blocks {
			blocks[i] = b.nextID + int64(i*allocation.IDBlock)
		}
		stock.LoadIDs(blocks)
	}
	needs.Shelves, needs.Windows, needs.Stocked = nil, nil, nil
}

func (b *books) shelf(key allocation.ShelfKey) *allocation.Shelf {
	shelf := &allocation.Shelf{Key: key, Warehouse: b.warehouseOf(key.Warehouse), ProductTerms: b.terms(key.SKU)}
	if row := b.shelves[key]; row != nil {
		shelf.Exists, shelf.Unchecked = true, slices.Clone(row.unchecked)
	}
	return shelf
}

func (b *books) warehouseOf(id allocation.WarehouseID) *allocation.Warehouse {
	for _, warehouse := range b.warehouses {
		if warehouse.ID == id {
			return warehouse
		}
	}
	return nil
}

// batchesOf returns copies of a product's, in every warehouse.
func (b *books) batchesOf(sku string) []*allocation.Batch {
	rows := where(oldestFirst(b.batches), func(row *allocation.Batch) bool { return row.SKU == sku && !row.Deleted })
	return allocation.Map(rows, asStored)
}

func (b *books) batchesOn(key allocation.ShelfKey) []*allocation.Batch {
	return where(b.batchesOf(key.SKU), func(row *allocation.Batch) bool { return shelfOf(row) == key })
}

func (b *books) loadBatches(stock *allocation.Stock) {
	needs := &stock.Needs
	loadWhere := func(key allocation.ShelfKey, wanted func(*allocation.Batch) bool) {
		for _, row := range where(b.batchesOn(key), wanted) {
			stock.LoadBatch(row)
		}
	}
	for _, id := range needs.Batches.Take() {
		if row := b.batches[id]; row != nil {
			stock.LoadBatch(asStored(row))
		}
	}
	for _, shelf := range needs.Windows {
		b.loadWindow(stock, shelf)
	}
	for _, lot := range needs.Lots.Take() {
		loadWhere(lot.ShelfKey, func(row *allocation.Batch) bool {
			return allocation.LotKey(row.Lot) == lot.LotKey && row.Quantity.IsPositive()
		})
	}
	for _, shelf := range needs.Stocked {
		if shelf.MarkWhole() {
			loadWhere(shelf.Key, func(row *allocation.Batch) bool { return row.Quantity.IsPositive() })
		}
	}
	for _, key := range needs.EveryBatch.Take() {
		stock.Shelf(key.Warehouse, key.SKU).MarkWhole()
		loadWhere(key, func(*allocation.Batch) bool { return true })
	}
	for _, key := range needs.EverCaught.Take() {
		loadWhere(key, func(row *allocation.Batch) bool { return len(row.Catches) > 0 })
	}
}

func (b *books) loadWindow(stock *allocation.Stock, shelf *allocation.Shelf) {
	window := shelf.OpenWindow()
	rows := where(b.batchesOn(shelf.Key), func(row *allocation.Batch) bool {
		return row.MaySellByDate() && !row.ExpiresOn.Before(window.From)
	})
	slices.SortFunc(rows, allocation.CompareFEFO)
	for _, row := range rows[:min(len(rows), window.Depth)] {
		shelf.FoundInWindow(stock.LoadBatch(row))
	}
}

// loadOrder also loads the batches that it holds on locked shelves.
func (b *books) loadOrder(stock *allocation.Stock, order *allocation.Allocation) {
	stock.LoadOrder(copyOfOrder(order))
	for batch := range order.HeldUnits() {
		stock.LoadBatch(asStored(b.batches[batch]))
	}
}

func isOpenOn(order *allocation.Allocation, batches []allocation.ID) bool {
	return slices.ContainsFunc(batches, func(batch allocation.ID) bool {
		isOwed := func(p allocation.PutBack) bool { return p.BatchID == batch }
		return order.HeldOf(batch).IsPositive() || slices.ContainsFunc(order.PutBacks, isOwed)
	})
}

func hasOtherLabels(order *allocation.Allocation) bool {
	for line, p := range order.Picks() {
		if order.Status == allocation.Held && len(line.OtherLabels(p)) > 0 {
			return true
		}
	}
	return false
}
