package query

import (
	"time"

	"github.com/fefo/fefo/allocation"
)

// isOpenTransfer spells out both states, since each has an index of its own.
const isOpenTransfer = "t.status = 'in_transit' OR t.status = 'held'"

// arrivals is the sellable stock that is on its way to each shelf, or held to be sent there.
type arrivals map[allocation.ShelfKey][]allocation.Incoming

func (v *view) arrivals(s scope, transitDays int) (arrivals, error) {
	coming := arrivals{}
	add := func(to, sku string, leavesAt time.Time, stock allocation.Incoming) {
		warehouse := v.warehouses.ByCode[to]
		key := allocation.ShelfKey{Warehouse: warehouse.ID, SKU: sku}
		stock.ArrivesOn = warehouse.DateAt(leavesAt).AddDays(transitDays)
		coming[key] = append(coming[key], stock)
	}
	var holds []allocation.ID
	w := new(where).and(isOpenTransfer).within("t.to_warehouse_id", s)
	err := transferDocuments.each(v, w, everyRow, "t.id + 0", func(row listed[allocation.Transfer]) {
		if row.item.Status == allocation.HeldForPicking {
			holds = append(holds, row.item.AllocationID)
		}
		for _, item := range row.item.Items {
			if item.Bucket == allocation.SellableBucket && item.InTransit.IsPositive() {
				add(row.item.To, item.SKU, row.item.SentAt(), allocation.Incoming{
					Lot: item.Lot, ExpiresOn: item.ExpiresOn, From: row.item.From, Quantity: item.InTransit,
				})
			}
		}
	})
	if err != nil || len(holds) == 0 {
		return coming, err
	}
	w = new(where).and("a.id = ANY(?) AND a.warehouse_id = ANY(?)", numbersOf(holds), warehousesOf(holds))
	return coming, orderDocuments.each(v, w, everyRow, "a.id", func(row listed[allocation.Allocation]) {
		for line, p := range row.item.Picks() {
			add(row.item.Transfer.To, line.SKU, v.now, allocation.Incoming{
				Lot: p.Lot, ExpiresOn: p.ExpiresOn, From: p.Warehouse, Quantity: p.Quantity,
			})
		}
	})
}

// sentSince returns the shelves from which open transfers that were made since then take stock.
func (v *view) sentSince(s scope, since time.Time) (map[allocation.ShelfKey]bool, error) {
	sent := map[allocation.ShelfKey]bool{}
	var key allocation.ShelfKey
	w := new(where).and(isOpenTransfer).within("t.warehouse_id", s).
		and("(t.document->>'created_at')::timestamptz >= ?", since)
	return sent, v.each([]any{&key.Warehouse, &key.SKU}, func() { sent[key] = true },
		`SELECT DISTINCT t.warehouse_id, line->>'sku' FROM transfers t,
		jsonb_array_elements(coalesce(t.document->'requested', t.document->'items')) line`+w.String(), w.args...)
}
