package importer

import (
	"cmp"
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/stockfile"
)

// askAboutSlips refuses new stock that is probably old stock written
// differently, which would come in free of its blocks.
func (p *productPlan) askAboutSlips(rows productRows, uncounted []*allocation.Batch) {
	byLook, byDate, unlottedByDate := map[string]*allocation.Batch{}, map[allocation.Date]*allocation.Batch{},
		map[allocation.Date]*allocation.Batch{}
	var blockedUnlotted *allocation.Batch
	for _, b := range slices.Backward(uncounted) {
		byLook[allocation.LookalikeKey(b.Lot)], byDate[b.ExpiresOn] = b, b
		if b.Lot == "" {
			unlottedByDate[b.ExpiresOn] = b
			if b.Status == allocation.Recalled || b.ExpiresOn.Before(p.today) || b.Sellable.Add(b.Locked).IsZero() {
				blockedUnlotted = b
			}
		}
	}
	for _, r := range rows {
		like := cmp.Or(byDate[r.ExpiresOn], blockedUnlotted)
		if r.Lot != "" {
			like = cmp.Or(byLook[allocation.LookalikeKey(r.Lot)], unlottedByDate[r.ExpiresOn])
		}
		if like != nil && r.Quantity.IsPositive() {
			p.errors.at(r, stockfile.FieldLot, "import.may_be_on_record",
				fault.ID("batch", like.ID), fault.Quote("lot", like.Lot), expiryOrNone(like.ExpiresOn))
		}
	}
}

// keepBlocked freezes units that may be blocked ones, found in another place.
func (p *productPlan) keepBlocked(lot *fileLot, stock []*allocation.Batch, counts []*placeCount, arrivals []*arrival) {
	var guard allocation.KeepBlocked
	var changes []*allocation.Change
	correctedTo := map[string]bool{}
	for _, b := range lot.batches {
		guard.Note(b.CountedOut)
		if !b.HasLot(lot.rows[0].Lot) {
			correctedTo[allocation.LotKey(b.Lot)] = true
		}
	}
	for i := 0; i < len(stock) && len(correctedTo) > 0; i++ {
		if correctedTo[allocation.LotKey(stock[i].Lot)] && !slices.Contains(lot.batches, stock[i]) {
			guard.Note(stock[i].CountedOut)
		}
	}
	for _, c := range counts {
		for i := range c.changes {
			guard.Note(c.changes[i].CountedOut)
			changes = append(changes, &c.changes[i])
		}
	}
	var frozen amount
	for _, change := range append(changes, allocation.Map(arrivals, func(a *arrival) *allocation.Change {
		return &a.inflow
	})...) {
		frozen = frozen.Add(guard.Apply(change))
	}
	if r := lot.rows[0]; frozen.IsPositive() {
		p.warnings.at(r, stockfile.FieldQuantity, "import.frozen_for_missing",
			fault.Amount("quantity", frozen), allocation.Goods(r.SKU, r.Lot))
	}
}

// likeness is a way in which a row may be old stock with a slip in its label.
type likeness struct {
	lookalike string
	expiresOn allocation.Date
	dayOfYear string // for stock without a lot, whose year may be wrong
}

func likenessesOf(label allocation.Label) (all []likeness) {
	if look := allocation.LookalikeKey(label.Lot); look != "" {
		all = append(all, likeness{lookalike: look})
	}
	if date := label.ExpiresOn.String(); date != "" {
		all = append(all, likeness{expiresOn: label.ExpiresOn})
		if label.Lot == "" {
			all = append(all, likeness{dayOfYear: date[len("2027-"):]})
		}
	}
	return all
}

// keepRespelledBlocked freezes new stock that resembles blocked stock which counts did not find.
func (p *productPlan) keepRespelledBlocked(stock []*allocation.Batch, arrivals []*arrival) {
	if len(arrivals) == 0 {
		return
	}
	lostNow := map[allocation.ID]allocation.CountedOut{}
	for _, c := range p.counts {
		for i, b := range c.Batches {
			lostNow[b.ID] = c.changes[i].CountedOut
		}
	}
	guards := map[likeness][]*allocation.KeepBlocked{}
	for _, b := range stock {
		lost := b.CountedOut.Add(lostNow[b.ID])
		if lost.IsZero() {
			continue
		}
		guard := &allocation.KeepBlocked{}
		guard.Note(lost)
		if b.Status == allocation.Recalled || b.ExpiresOn.Before(p.today) {
			guard.NoteUnsellable(lost)
		}
		for _, like := range likenessesOf(b.Label()) {
			guards[like] = append(guards[like], guard)
		}
	}
	for _, a := range arrivals {
		var frozen amount
		for _, like := range likenessesOf(a.label) {
			for _, guard := range guards[like] {
				frozen = frozen.Add(guard.Apply(&a.inflow))
			}
		}
		if frozen.IsPositive() {
			p.warnings.at(a.Row, stockfile.FieldLot, "import.frozen_for_lookalike",
				fault.Amount("quantity", frozen), allocation.Goods(a.SKU, a.Lot))
		}
	}
}

func expiryOrNone(date allocation.Date) fault.Param {
	if date.IsZero() {
		return fault.Nested("expiry", fault.Say("expiry.none"))
	}
	return fault.Date("expiry", date)
}
