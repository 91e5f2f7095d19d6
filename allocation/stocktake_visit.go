package allocation

import (
	"slices"
	"time"
)

type stocktakeLot = CountedLot[*StocktakeLine]

// visit is the lines of one lot in one place. They add up to a count at the time of the last.
type visit struct {
	lot         *stocktakeLot
	lines       []*StocktakeLine
	place       string   // its LocationKey
	batches     []*Batch // those that are or may have been there
	first, last time.Time
}

func (p *planner) visitsOf(lot *stocktakeLot) (visits []*visit) {
	overlooks, byPlace := p.overlooksPlaces(lot.Batches), map[string]*visit{}
	for _, line := range lot.Rows {
		place := LocationKey(line.Location)
		if overlooks {
			place = ""
		}
		if byPlace[place] == nil {
			byPlace[place] = &visit{lot: lot, place: place, first: line.CountedAt}
			visits = append(visits, byPlace[place])
		}
		v := byPlace[place]
		v.lines, v.last = append(v.lines, line), line.CountedAt
	}
	for _, b := range lot.Batches {
		own := byPlace[LocationKey(b.Location)]
		if p.since(b, p.OpenedAt).FormerPlace != nil {
			for _, v := range visits {
				v.batches = append(v.batches, b)
			}
		} else if own != nil {
			own.batches = append(own.batches, b)
		}
	}
	return visits
}

// wasThere also takes a batch that had no location then, and has been given this one: counters put that right.
func (p *planner) wasThere(v *visit, b *Batch, at time.Time) bool {
	then := p.placeAt(b, at)
	wasPlaced := then == "" && p.CoversPlace("") && LocationKey(b.Location) == v.place
	return (LocationKey(then) == v.place || wasPlaced) && !p.since(b, at).Arrived
}

// stray is lines for which the books have no batch in that place.
type stray struct {
	*visit
	lines []*StocktakeLine
}

func (p *planner) count(v *visit) {
	there := batchesWhere(v.batches, func(b *Batch) bool { return p.wasThere(v, b, v.last) })
	there = narrowed(there, func(b *Batch) bool { return p.since(b, v.last).WasThere(b) })
	pairs, left := v.lot.pairClosest(false, Paired[*StocktakeLine]{v.lines, there})
	for _, pair := range pairs {
		p.countPair(v, pair)
	}
	for _, first := range firstOfEach(left.Rows, func(l *StocktakeLine) Date { return l.ExpiresOn }) {
		lines := slices.DeleteFunc(slices.Clone(left.Rows), func(l *StocktakeLine) bool {
			return l.ExpiresOn != first.ExpiresOn
		})
		p.strays = append(p.strays, stray{v, lines})
	}
}

// sumOf returns a count of no batches.
func sumOf(lines []*StocktakeLine) (c ShelfCount) {
	for _, l := range lines {
		c.Found, c.Frozen, c.Damaged = c.Found.Add(l.Quantity), c.Frozen.Add(l.Frozen), c.Damaged.Add(l.Damaged)
	}
	return c
}

func (p *planner) countPair(v *visit, pair *Paired[*StocktakeLine]) {
	c := sumOf(pair.Rows)
	c.Batches, c.Since = pair.Batches, p.sinceEach(pair.Batches, v.last)
	counted, onBooks := c.Found, c.Expected()
	onShelf := onBooks.Sub(pair.Rows[len(pair.Rows)-1].OnTrolleys).Max(Amount{})
	expected, traded := p.expectedOf(v, pair, onShelf)
	c.Found = onBooks.Add(counted.Sub(expected)).Max(Amount{})
	changes := c.Changes()
	d := &StocktakeDifference{Difference: c.Difference(changes), ExpiresOn: c.Batches[0].ExpiresOn}
	d.Location, d.Expected, d.Counted = p.placeAt(c.Batches[0], v.last), expected, counted
	for _, b := range c.Batches {
		if !p.planned[b.ID].seen {
			p.batchesCounted++
		}
		p.planned[b.ID].seen = true
	}
	switch {
	case p.isUnclear(pair.Rows):
		p.doubt(*d, CorrectedNote)
		return
	case c.IsSuperseded() && !counted.Equal(expected):
		p.doubt(*d, SupersededNote)
		return
	case traded:
		d.Note = TradedNote
	}
	unbooked := c.Unbooked(changes)
	for i, b := range c.Batches {
		if !c.Since[b.ID].Counted {
			p.takeCount(p.planned[b.ID], changes[i], pair.Rows, d)
			p.planned[b.ID].countedAt = v.last
		}
	}
	if !d.Change.IsZero() || d.Note == RedatedNote {
		p.differences = append(p.differences, d)
	}
	if unbooked.IsPositive() {
		p.spill(c, unbooked, v.last)
	}
}

// sinceEach leaves out the batches to which nothing has happened.
func (p *planner) sinceEach(batches []*Batch, at time.Time) (each map[ID]Since) {
	for _, b := range batches {
		if !p.Books.Touched[b.ID] {
			continue
		}
		if each == nil {
			each = map[ID]Since{}
		}
		each[b.ID] = p.since(b, at)
	}
	return each
}

func (p *planner) takeCount(b *plannedBatch, change Change, lines []*StocktakeLine, d *StocktakeDifference) {
	p.apply(b, change)
	b.difference = d
	if change.Quantity.IsPositive() {
		d.Frozen = d.Frozen.Add(change.Frozen.Max(Amount{}).Min(change.Quantity))
	}
	for _, line := range lines {
		expiry := line.Seen().ExpiryFor(&b.Batch)
		if expiry != b.ExpiresOn && line.Quantity.IsPositive() {
			b.ExpiresOn, d.ExpiresOn, d.Note = expiry, expiry, RedatedNote
		}
	}
}

// expectedOf returns what the lines should add up to. Where units came or went between the first and the last, nobody
// knows whether those had been counted yet, so any sum that they can explain is right.
func (p *planner) expectedOf(v *visit, pair *Paired[*StocktakeLine], atLast Amount) (_ Amount, traded bool) {
	if v.first.Equal(v.last) {
		return atLast, false
	}
	first := pair.Rows[0]
	atFirst, cameIn := first.OnTrolleys.Neg(), Amount{}
	for _, b := range v.batches {
		wasFirst, wasLast := p.wasThere(v, b, v.first), slices.Contains(pair.Batches, b)
		early, late := p.since(b, v.first), p.since(b, v.last)
		switch {
		case wasFirst && wasLast:
			atFirst, cameIn = atFirst.Add(early.Expected(b)), cameIn.Add(early.CameIn.Sub(late.CameIn))
		case wasLast:
			cameIn = cameIn.Add(late.Expected(b))
		case wasFirst && b.ExpiresOn == first.ExpiresOn:
			atFirst = atFirst.Add(early.Expected(b))
		}
	}
	least, most := atFirst.Min(atLast.Sub(cameIn)).Max(Amount{}), atLast.Max(atFirst.Add(cameIn))
	return sumOf(pair.Rows).Found.Max(least).Min(most), !least.Equal(most)
}

func (p *planner) spill(c ShelfCount, loss Amount, at time.Time) {
	offshoots := batchesWhere(p.stock, c.IsOffshoot)
	c.Since = p.sinceEach(offshoots, at)
	for _, spilled := range c.Spill(loss, offshoots) {
		p.takeLoss(p.planned[spilled.Batch.ID], spilled.Change, MovedOnNote)
	}
}

func (p *planner) isUnclear(lines []*StocktakeLine) bool {
	return slices.ContainsFunc(lines, func(l *StocktakeLine) bool { return p.unclear[l] })
}

func (p *planner) doubt(d StocktakeDifference, note CountNote) {
	d.Change, d.CostChange, d.Note = Amount{}, Amount{}, note
	p.doubts = append(p.doubts, d)
}
