package allocation

import (
	"slices"
	"time"
)

// foundStock is units in a place where the books have none of their lot. They become a batch.
type foundStock struct {
	*StocktakeDifference
	lot       *stocktakeLot
	source    *Batch // of whose receipt line they are; nil for a lot that the warehouse never had
	inflow    Change
	countedAt time.Time
}

func (p *planner) find(lines stray) {
	c, first := sumOf(lines.lines), lines.lines[0]
	expected, _ := p.expectedOf(lines.visit, &Paired[*StocktakeLine]{Rows: lines.lines}, Amount{})
	units := c.Found.Sub(expected)
	if !units.IsPositive() {
		return
	}
	d := &StocktakeDifference{ExpiresOn: first.ExpiresOn, Note: FoundNote, Difference: Difference{
		SKU: first.SKU, Lot: first.Lot, Location: first.Location, Expected: expected, Counted: c.Found, Change: units,
	}}
	switch {
	case p.isUnclear(lines.lines):
		p.doubt(*d, CorrectedNote)
		return
	case p.wasBookedSince(lines.visit):
		p.doubt(*d, BookedSinceNote)
		return
	}
	found := &foundStock{StocktakeDifference: d, lot: lines.lot, countedAt: lines.last}
	damaged := c.Damaged.Min(units)
	frozen := c.Frozen.Min(units.Sub(damaged))
	if len(lines.lot.Batches) > 0 {
		found.source = p.planned[lines.lot.SourceOf(first.Seen().Label).ID].onRecord
		d.Lot, d.ExpiresOn = found.source.Lot, first.Seen().ExpiryFor(found.source)
		d.CostChange = units.Mul(found.source.UnitCost)
		if found.source.IsWhollySetAside() {
			frozen = units.Sub(damaged)
		}
	} else if len(p.stock) > 0 {
		latest := slices.MaxFunc(p.stock, func(a, b *Batch) int { return a.ReceivedAt.Compare(b.ReceivedAt) })
		d.CostChange = units.Mul(latest.UnitCost)
	}
	found.inflow = Change{Quantity: units, Frozen: frozen, Damaged: damaged, Cost: d.CostChange}
	p.found, p.differences = append(p.found, found), append(p.differences, d)
}

// wasBookedSince reports whether found units may be those of a late receipt, or of a move that put the books right.
// After such a move they are a gain all the same if the stocktake has found them lacking where they were.
func (p *planner) wasBookedSince(v *visit) bool {
	lacksElsewhere := slices.ContainsFunc(v.lot.Batches, func(b *Batch) bool {
		return b.Quantity.Less(p.planned[b.ID].onRecord.Quantity)
	})
	return slices.ContainsFunc(v.batches, func(b *Batch) bool {
		if LocationKey(b.Location) != v.place || p.wasThere(v, b, v.last) {
			return false
		}
		since := p.since(b, v.last)
		return !lacksElsewhere || since.Arrived && since.MovedIn.IsZero()
	})
}

// keepBlocked freezes each gain that may be blocked units from another place, or under another label.
func (p *planner) keepBlocked(lots []*stocktakeLot) {
	gains := func(b *plannedBatch) bool { return b.change.Quantity.IsPositive() }
	if len(p.found) == 0 && !slices.ContainsFunc(p.batches, gains) {
		return
	}
	today := p.Books.Terms(p.s.Now).Today
	guard := GuardCount(p.stock, lots, nil, today) // the copies have the losses
	for _, b := range p.batches {
		if gains(b) {
			b.difference.Frozen = b.difference.Frozen.Add(guard.KeepLot(&b.Batch, &b.change))
		}
	}
	unseen := batchesWhere(p.stock, func(b *Batch) bool { return b.hasStock() && !p.planned[b.ID].seen })
	slips, strayed := SlipsAmong(unseen, today), map[*stocktakeLot]*KeepBlocked{}
	for _, f := range p.found {
		label := Label{f.Lot, f.ExpiresOn}
		switch {
		case f.source != nil:
			if strayed[f.lot] == nil {
				strayed[f.lot] = p.unseenBlocked(f.lot)
			}
			guard.KeepLot(&p.planned[f.source.ID].Batch, &f.inflow)
			strayed[f.lot].Apply(&f.inflow)
		case slips.Of(label) != nil:
			f.inflow.Frozen = f.inflow.Quantity.Sub(f.inflow.Damaged)
		default:
			guard.KeepRespelled(label, &f.inflow)
		}
		f.Frozen = f.inflow.Frozen
	}
}

// unseenBlocked is a lot's blocked units that nobody has seen where the books have them.
func (p *planner) unseenBlocked(lot *stocktakeLot) *KeepBlocked {
	unseen := &KeepBlocked{}
	for _, b := range lot.Batches {
		if !p.planned[b.ID].seen {
			unseen.Note(CountedOut{Frozen: b.Frozen.Sub(b.Missing), Damaged: b.Damaged})
		}
	}
	return unseen
}
