package packs

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/query"
)

// fillFromTank receives a tank, perhaps under a wrong label, and makes packs of it.
func (w *world) fillFromTank() {
	printed := allocation.Label{Lot: fmt.Sprintf("TK%d017", len(w.tanks))}
	printed.ExpiresOn = w.today().AddDays(w.between(1, 9))
	typed := printed
	typed.Lot = oneOf(w, []string{printed.Lot, printed.Lot, toggleDash(printed.Lot), swapLastDigits(printed.Lot)})
	line := allocation.ReceiptLine{ExpiresOn: typed.ExpiresOn}
	line.SKU, line.Lot, line.Quantity = bulkSKU, typed.Lot, new(amountOf(1))
	request := allocation.ReceiptRequest{Warehouse: oneOf(w, w.warehouses), Lines: []allocation.ReceiptLine{line}}
	result, err := w.store.Receive(w.t.Context(), w.call(clerk), request)
	w.must(err)
	b := replyOf(w, result).Batches[0]
	t := &tank{b.ID, printed, &record{delivery: &delivery{isBulk: true}, warehouse: b.Warehouse}}
	t.record.relabel(typed)
	w.tanks = append(w.tanks, t)
	w.logf("tank %s comes in as %s, and is really %s", b.ID, typed, printed)
	inputs := []allocation.RepackInput{{BatchID: b.ID, Quantity: amountOf(1)}}
	if w.sendRepack(b.Warehouse, inputs, []*record{t.record}, []content{{bulkSKU, printed}}, w.between(6, 14)) {
		w.saw("a tank was filled into packs")
	}
}

// correctTank reads the label of an empty tank, or gets it wrong.
func (w *world) correctTank() {
	if len(w.tanks) == 0 {
		return
	}
	t := oneOf(w, w.tanks[max(0, len(w.tanks)-currentLots):])
	label := t.printed
	if sameLabel(t.record.label(), label) {
		label.Lot = swapLastDigits(label.Lot)
	}
	w.logf("correct tank %s to %s", t.batch, label)
	request := allocation.Adjustment{Kind: allocation.Correct, Reason: "read the tank", Lot: &label.Lot}
	_, err := w.store.Adjust(w.t.Context(), w.call(clerk), t.batch, request)
	w.must(err)
	t.record.relabel(label)
}

// repack pours packs of one or two batches into new ones. Staff read each pack, and take none that is not as booked.
func (w *world) repack() {
	wasRepacked := w.oneIn(2)
	first, found := oneWhere(w, w.batches(), func(b query.Batch) bool {
		return b.Sellable.IsPositive() && (!wasRepacked || len(w.records[b.ID].delivery.inputs) > 0)
	})
	if !found {
		return
	}
	warehouse := first.Warehouse
	var inputs []allocation.RepackInput
	var records []*record
	var used []*pack
	var inside []content
	others := where(w.batchesIn(warehouse), func(b query.Batch) bool {
		return b.ID != first.ID && b.Available.IsPositive()
	})
	for _, b := range append(someOf(w, others, w.between(0, 1)), first) {
		rec := w.records[b.ID]
		asBooked := func(p *pack) bool { return p.delivery == rec.delivery && sameLabel(p.printed, b.Label()) }
		packs := someOf(w, where(w.packsOf(b, onShelf, keptBack), asBooked), w.between(1, units(b.Sellable)))
		if len(packs) > 0 {
			inputs = append(inputs, allocation.RepackInput{BatchID: b.ID, Quantity: amountOf(len(packs))})
			records, used = append(records, rec), append(used, packs...)
			inside = append(append(inside, content{sku, packs[0].printed}), w.contents[packs[0].printed.Lot].inside...)
		}
	}
	if len(inputs) == 0 || !w.sendRepack(warehouse, inputs, records, inside, 2*len(used)) {
		return
	}
	for _, p := range used {
		p.warehouse = ""
	}
	w.sawIf(len(inside) > len(inputs), "repacked packs were repacked again")
}

// sendRepack makes so many packs under a new lot, unless fefo refuses.
func (w *world) sendRepack(
	warehouse string, inputs []allocation.RepackInput, records []*record, inside []content, count int,
) bool {
	output := allocation.RepackOutput{Item: itemOf(count), Location: oneOf(w, bins)}
	output.Lot = fmt.Sprintf("RP%d017", len(w.contents))
	w.logf("repack %v into %d of %s", inputs, count, output.Lot)
	request := allocation.RepackRequest{Warehouse: warehouse, Inputs: inputs}
	request.Outputs = []allocation.RepackOutput{output}
	result, err := w.store.Repack(w.t.Context(), w.call(clerk), request)
	if !w.accepted(err) {
		return false
	}
	printed := allocation.Label{Lot: output.Lot}
	for _, rec := range records {
		if why := w.whyBlocked(rec); why != "" {
			w.failf("stock of %s was repacked, though it is %s", rec.label(), why)
		}
		printed.ExpiresOn = slices.MinFunc([]allocation.Date{printed.ExpiresOn, rec.label().ExpiresOn},
			allocation.Date.Compare)
	}
	made := &delivery{inputs: records}
	w.contents[printed.Lot] = repacked{made, inside}
	b := &replyOf(w, result).Batches[0]
	w.shelve(b, w.addRecord(b, made, printed), slices.Repeat([]allocation.Label{printed}, count))
	return true
}

// isInside reports whether something that the recall names was repacked into packs with that label.
func (r *recall) isInside(label allocation.Label) bool {
	return slices.ContainsFunc(r.contents[label.Lot].inside, func(c content) bool {
		return c.sku == r.sku && r.selects(c.label)
	})
}

// catchesInputOf reports whether the delivery was repacked from stock that the recall catches, wherever that is.
func (r *recall) catchesInputOf(d *delivery) bool {
	return slices.ContainsFunc(d.inputs, func(input *record) bool { return r.whyCaught(input) != "" })
}

// clearsInputOf reports whether the delivery comes of cleared stock, and of none that is caught.
func (r *recall) clearsInputOf(d *delivery) bool {
	return !r.catchesInputOf(d) && slices.ContainsFunc(d.inputs, func(input *record) bool {
		return r.hasCleared(input) || r.clearsInputOf(input.delivery)
	})
}

// relabel corrects a batch's record. What was repacked from it does not outlast a date that has become earlier.
func (w *world) relabel(batch allocation.ID, label allocation.Label) {
	input, date := w.records[batch], label.ExpiresOn
	isEarlier := date.Before(input.label().ExpiresOn)
	input.relabel(label)
	if !isEarlier {
		return
	}
	for _, id := range slices.SortedFunc(maps.Keys(w.records), byNumber) {
		rec := w.records[id]
		outlasts := date.Before(rec.label().ExpiresOn) ||
			slices.ContainsFunc(w.shipmentsFrom(id), func(s *shipment) bool { return date.Before(s.label.ExpiresOn) })
		if outlasts && slices.Contains(rec.delivery.inputs, input) {
			w.saw("an output took the earlier date of its input")
			w.bringDateForward(id, date)
		}
	}
}

func byNumber(a, b allocation.ID) int { return cmp.Compare(a.Number, b.Number) }
