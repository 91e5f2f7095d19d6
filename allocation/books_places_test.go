package allocation_test

import "github.com/fefo/fefo/allocation"

// batchesAt returns the rows themselves.
func (b *books) batchesAt(place allocation.Place) []*allocation.Batch {
	return where(oldestFirst(b.batches), func(row *allocation.Batch) bool {
		return allocation.PlaceOf(row.ID.Warehouse, row.Location) == place && !row.Deleted
	})
}

func (b *books) saveLocation(saved allocation.SavedLocation) {
	b.locations[saved.Place] = saved.Location
	for _, row := range b.batchesAt(saved.Place) {
		row.Use = saved.Use.OnBatch()
	}
}

func (b *books) loadPlaces(stock *allocation.Stock) {
	needs := &stock.Needs
	for _, line := range needs.LinesAt.Take() {
		for _, row := range b.batchesAt(line.Place) {
			if row.ReceiptLine() == line.ReceiptLine {
				stock.LoadBatch(asStored(row))
			}
		}
	}
	answer(&needs.Locations, byKey(b.locations))
	answer(&needs.Uses, func(place allocation.Place) (use allocation.LocationUse) {
		if location := b.locations[place]; location != nil {
			use = location.Use.OnBatch()
		}
		return use
	})
	answer(&needs.SKUsAt, func(place allocation.Place) []string {
		return allocation.Map(b.batchesAt(place), func(row *allocation.Batch) string { return row.SKU })
	})
	answer(&needs.StockedAt, func(place allocation.Place) []*allocation.Batch {
		hasStock := func(row *allocation.Batch) bool { return row.Quantity.IsPositive() }
		return allocation.Map(where(b.batchesAt(place), hasStock), asStored)
	})
}
