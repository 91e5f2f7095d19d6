package packs

import (
	"slices"

	"github.com/fefo/fefo/allocation"

	"github.com/fefo/fefo/inventory/query"
)

// checkShelf has staff search a warehouse for the recalled packs. At first they pass over
// those that the books list on the shelf, taking them for someone else's job. If fefo objects, they take those too.
func (w *world) checkShelf() {
	r, found := oneWhere(w, w.recalls, func(r *recall) bool { return !r.lifted })
	if !found {
		return
	}
	request := allocation.ShelfCheckRequest{Warehouse: oneOf(w, w.warehouses), Reason: "looked everywhere"}
	blocked := where(w.batches(), func(b query.Batch) bool {
		return b.Warehouse == request.Warehouse && r.blocks(w.records[b.ID])
	})
	if len(blocked) == 0 {
		return
	}
	request.Strays = w.searchShelves(r, request.Warehouse, blocked)
	if !w.sendShelfCheck(r, request) {
		for _, b := range blocked {
			putAll(w.packsOf(b, onShelf), quarantined)
		}
		request.SetAside = true
		if !w.sendShelfCheck(r, request) {
			return // none was due
		}
		w.saw("a shelf check was refused until the stock was set aside")
	}
	w.sawIf(len(request.Strays) > 0, "a shelf check booked strays")
	for _, b := range w.newBatches() {
		of := &delivery{}
		if made, isRepacked := w.contents[b.Lot]; isRepacked && r.catchesInputOf(made.delivery) {
			of = made.delivery
		}
		w.addRecord(&b.Batch, of, b.Label()).frozen = units(b.Quantity)
	}
	w.judgeRecall(r)
}

// searchShelves quarantines the recalled packs that are not where the books list them, and returns the strays.
// It goes through the trolleys too.
func (w *world) searchShelves(r *recall, warehouse string, blocked []query.Batch) (strays []allocation.StrayPack) {
	for _, p := range w.packsIn(warehouse) {
		if !r.names(p.printed) || p.place == quarantined {
			continue
		}
		at := slices.IndexFunc(blocked, func(b query.Batch) bool {
			return b.ID == p.batch && b.Location == p.bin && hasStock(b)
		})
		if at >= 0 && p.place == onShelf && blocked[at].Sellable.IsPositive() {
			continue
		}
		p.place = quarantined
		if at < 0 && r.barsScan(p.printed, warehouse) {
			strays = append(strays, allocation.StrayPack{SKU: sku, Label: p.printed, Quantity: amountOf(1)})
		}
	}
	return strays
}

func (w *world) sendShelfCheck(r *recall, request allocation.ShelfCheckRequest) bool {
	w.logf("check %s for recall %s, set aside %t, %d strays",
		request.Warehouse, r.id, request.SetAside, len(request.Strays))
	_, err := w.store.CheckShelf(w.t.Context(), w.call(quality), r.id, request)
	return w.accepted(err)
}
