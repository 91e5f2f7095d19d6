package allocation_test

import (
	"cmp"
	"maps"
	"slices"

	"github.com/fefo/fefo/allocation"
)

func answer[Key comparable, Answer any](lookup *allocation.Lookup[Key, Answer], find func(Key) Answer) {
	for _, key := range lookup.Take() {
		lookup.Set(key, find(key))
	}
}

func byKey[Key comparable, Row any](table map[Key]Row) func(Key) Row {
	return func(key Key) Row { return table[key] }
}

func (b *books) answerFacts(needs *allocation.Needs) {
	answer(&needs.Transfers, byKey(b.transfers))
	answer(&needs.Discrepancies, byKey(b.discrepancies))
	answer(&needs.Warehouses, byKey(b.warehouses))
	answer(&needs.ProductRows, byKey(b.products))
	answer(&needs.Recalls, byKey(b.recalls))
	answer(&needs.Terms, b.terms)
	answer(&needs.ProductStock, b.productStock)
	answer(&needs.Surveys, b.survey)
	answer(&needs.LineLabels, b.lineLabels)
	answer(&needs.Repacks, b.repacksOf)
	answer(&needs.RepackedInto, b.repackedInto)
	answer(&needs.Sightings, b.sightings)
	answer(&needs.InTransit, b.inTransit)
	answer(&needs.History, b.history)
	answer(&needs.SerialSales, b.serialSales)
	answer(&needs.LotPasts, b.lotPast)
	answer(&needs.CountedSince, b.countedSince)
	answer(&needs.LedgerSums, b.ledgerSums)
	answer(&needs.FirstUse, b.firstUse)
	answer(&needs.OrderDiscrepancies, b.discrepanciesOf)
	answer(&needs.UnlockedBatch, b.unlockedBatch)
	answer(&needs.UnlockedOrder, byKey(b.orders))
	answer(&needs.UnlockedStock, b.batchesOn)
	answer(&needs.BarcodeOwners, b.ownersOf)
	answer(&needs.Lookalikes, b.lookalike)
	answer(&needs.EverDated, b.wasEverDated)
	answer(&needs.LotDates, b.lotDates)
}

func (b *books) terms(sku string) allocation.ProductTerms {
	active := where(oldestFirst(b.recalls), func(r *allocation.Recall) bool {
		return slices.Contains(r.Products(), sku) && r.Status == allocation.RecallActive
	})
	terms := b.products[sku].Terms()
	terms.Recalls = allocation.Map(active, func(r *allocation.Recall) allocation.Net {
		return allocation.NewNet(r).For(sku)
	})
	return terms
}

func (b *books) productStock(sku string) (stock allocation.ProductStock) {
	for key, row := range b.shelves {
		if key.SKU == sku && row.inTransit.IsPositive() {
			stock.Warehouses = append(stock.Warehouses, b.warehouseOf(key.Warehouse).Code)
		}
	}
	for _, row := range b.batchesOf(sku) {
		if row.Quantity.IsPositive() {
			stock.Warehouses = append(stock.Warehouses, row.Warehouse)
		}
		if row.Locked.IsPositive() {
			stock.Held = append(stock.Held, row.ID)
		}
		for !row.Quantity.HasPlaces(stock.Places) {
			stock.Finest, stock.Places = row.ID, stock.Places+1
		}
	}
	return stock
}

func (b *books) survey(sku string) allocation.Survey {
	survey := allocation.Survey{Batches: b.batchesOf(sku)}
	for id := range allocation.WarehouseID(len(b.warehouses) + 1) {
		if b.shelves[allocation.ShelfKey{Warehouse: id, SKU: sku}] != nil {
			survey.Warehouses = append(survey.Warehouses, b.warehouseOf(id))
		}
	}
	return survey
}

func (b *books) lineLabels(sku string) allocation.LineLabels {
	labels := allocation.LineLabels{}
	for _, row := range b.batchesOf(sku) {
		labels.Add(row)
	}
	return labels
}

func (b *books) repacksOf(sku string) []*allocation.Repack {
	return where(b.repacks, func(r *allocation.Repack) bool {
		return slices.Contains(allocation.SKUsOf(r.Inputs), sku)
	})
}

func (b *books) repackedInto(sku string) (skus []string) {
	for _, r := range b.repacksOf(sku) {
		skus = append(skus, allocation.SKUsOf(r.Outputs)...)
	}
	return skus
}

func (b *books) sightings(sku string) (seen []allocation.Sighting) {
	for _, scan := range b.scans {
		if scan.SKU == sku {
			seen = append(seen, allocation.Sighting{Label: scan.Label, Warehouse: scan.Batch.Warehouse})
		}
	}
	for _, d := range oldestFirst(b.discrepancies) {
		if d.SKU == sku && (d.Kind == allocation.Shortfall || d.Kind == allocation.Unbooked) {
			label := allocation.Label{Lot: d.Lot, ExpiresOn: d.ExpiresOn}
			seen = append(seen, allocation.Sighting{Label: label, Warehouse: d.ID.Warehouse})
		}
	}
	return seen
}

func (b *books) inTransit(sku string) []*allocation.Transfer {
	return where(oldestFirst(b.transfers), func(t *allocation.Transfer) bool {
		isOfSKU := func(item allocation.TransferItem) bool { return item.SKU == sku }
		return t.Status == allocation.InTransit && slices.ContainsFunc(t.Items, isOfSKU)
	})
}

func (b *books) entriesOf(batch allocation.ID) []ledgerRow {
	return where(b.ledger, func(row ledgerRow) bool { return row.Batch.ID == batch })
}

// history leaves out what only count files ask for.
func (b *books) history(asked allocation.Lookback) (since allocation.Since) {
	shelf := allocation.ShelfTime{ShelfKey: shelfOf(b.batches[asked.Batch]), From: asked.At}
	since.Counted = slices.Contains(b.countedSince(shelf), asked.Batch)
	corrections := []allocation.EntryKind{allocation.Count, allocation.RebookEntry, allocation.MixUpEntry}
	for _, e := range b.entriesOf(asked.Batch) {
		if e.Kind == allocation.Count && e.at.After(asked.At) {
			since.CountedChange = since.CountedChange.Add(e.Quantity)
		}
		if e.at.After(asked.At) {
			since.NextVersion = cmp.Or(since.NextVersion, e.Version)
			since.FormerPlace = cmp.Or(since.FormerPlace, e.MovedFrom)
		}
		if cmp.Or(e.SoldAt, e.at).After(asked.At) && !slices.Contains(corrections, e.Kind) {
			since.Moved, since.Arrived = since.Moved.Add(e.Quantity), since.Arrived || e.Version == 1
			gained := e.Quantity.Max(allocation.Amount{})
			since.CameIn = since.CameIn.Add(gained)
			if e.Kind == allocation.MoveEntry {
				since.MovedIn, since.MovedOut = since.MovedIn.Add(gained), since.MovedOut.Add(gained.Sub(e.Quantity))
			}
			if e.Kind == allocation.ShortPickEntry {
				since.WentMissing = since.WentMissing.Add(e.Missing)
			}
		}
	}
	return since
}

func (b *books) countedSince(asked allocation.ShelfTime) (ids []allocation.ID) {
	for _, count := range b.counts {
		for _, counted := range count.Batches {
			if shelfOf(counted) == asked.ShelfKey && count.At.After(asked.From) {
				ids = append(ids, counted.ID)
			}
		}
	}
	return ids
}

func (b *books) ledgerSums(batch allocation.ID) allocation.LedgerSums {
	var sum allocation.Batch
	for _, e := range b.entriesOf(batch) {
		sum.Apply(e.Change)
	}
	return allocation.LedgerSums{Change: sum.Since(&allocation.Batch{}), LastVersion: sum.Version}
}

func (b *books) firstUse(batch allocation.ID) allocation.EntryKind {
	for _, e := range b.entriesOf(batch) {
		if !slices.Contains([]allocation.EntryKind{"receipt", "recall", "lift", "clear", "correct"}, e.Kind) {
			return e.Kind
		}
	}
	return ""
}

func (b *books) discrepanciesOf(order allocation.ID) (list []allocation.Discrepancy) {
	for _, d := range oldestFirst(b.discrepancies) {
		if d.AllocationID == order {
			list = append(list, *d)
		}
	}
	return list
}

func (b *books) unlockedBatch(id allocation.ID) *allocation.Batch {
	if b.batches[id] == nil {
		return nil
	}
	row := asStored(b.batches[id])
	b.shelf(shelfOf(row)).Add(row)
	return row
}

func (b *books) ownersOf(code allocation.Code) (owners []allocation.BarcodeOwner) {
	for _, sku := range slices.Sorted(maps.Keys(b.products)) {
		for _, barcode := range b.products[sku].Barcodes() {
			if barcode.Code.Covers(code) || code.Covers(barcode.Code) {
				owners = append(owners, allocation.BarcodeOwner{Code: barcode.Code, SKU: sku})
			}
		}
	}
	return owners
}

func (b *books) wasEverDated(sku string) bool {
	return slices.ContainsFunc(b.batchesOf(sku), func(row *allocation.Batch) bool { return !row.ExpiresOn.IsZero() })
}

func (b *books) lotDates(lot allocation.ProductLot) (dates []allocation.Date) {
	for _, row := range b.batchesOf(lot.SKU) {
		if allocation.LotKey(row.Lot) == lot.LotKey {
			dates = append(dates, row.ExpiresOn)
		}
	}
	return dates
}

func (b *books) serialSales(asked allocation.ShelfSerial) (sales []allocation.SerialSale) {
	for _, order := range oldestFirst(b.orders) {
		sales = append(sales, order.SerialSale(asked))
	}
	return sales
}

func (b *books) lotPast(lot allocation.ShelfLot) (past allocation.LotPast) {
	isOfLot := func(row *allocation.Batch) bool { return row.HasLot(lot.LotKey) }
	for _, row := range where(b.batchesOn(lot.ShelfKey), isOfLot) {
		past.FirstExpiry = slices.MinFunc([]allocation.Date{past.FirstExpiry, row.ExpiresOn}, allocation.Date.Compare)
		past.Recalled = past.Recalled || row.Status == allocation.Recalled
		past.SetAside = past.SetAside || row.Use == allocation.ForQuarantine
		byOrder := map[allocation.ID]allocation.Amount{}
		for _, e := range b.entriesOf(row.ID) {
			past.SetAside = past.SetAside || e.Frozen.IsPositive() || e.Damaged.IsPositive() || e.Kind.Removes()
			if e.Kind == "sale" && !e.Scanned || e.Kind == "return" || e.Kind == "rebook" {
				byOrder[e.Reference] = byOrder[e.Reference].Sub(e.Quantity)
			}
		}
		for _, units := range byOrder {
			past.Unscanned = past.Unscanned.Add(units.Max(allocation.Amount{}))
		}
	}
	for _, scan := range b.scans {
		isHere := scan.SKU == lot.SKU && scan.Batch.Warehouse == lot.Warehouse
		if scan.StoodIn && isHere && allocation.SameLot(scan.Lot, lot.LotKey) {
			past.StoodInFor = past.StoodInFor.Add(scan.Quantity)
		}
	}
	return past
}

func (b *books) lookalike(key string) string {
	for _, sku := range slices.Sorted(maps.Keys(b.products)) {
		if allocation.LookalikeKey(sku) == key {
			return sku
		}
	}
	return ""
}
