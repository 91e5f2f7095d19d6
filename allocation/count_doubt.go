package allocation

import (
	"cmp"
	"slices"
)

// KeepBlocked is for the counts of one lot in several places, or under several spellings.
// Where they lose blocked units in one and gain sellable ones in another, those may be the same, so they are frozen.
type KeepBlocked struct{ lost Amount }

// Note adds blocked units that counts have taken off a batch of the lot.
func (k *KeepBlocked) Note(lost CountedOut) { k.lost = k.lost.Add(lost.Blocked()) }

// Apply freezes as much of a gain as may be those units, and returns how many.
func (k *KeepBlocked) Apply(c *Change) Amount {
	units := k.lost.Min(c.Quantity.Min(c.Sellable())).Max(Amount{})
	k.lost, c.Frozen = k.lost.Sub(units), c.Frozen.Add(units)
	return units
}

// CountGuard keeps one count of one product from freeing blocked units by finding them somewhere or as something else.
// It must know all of the count's losses before it judges a gain.
type CountGuard struct {
	byLot  map[lotIdentity]*KeepBlocked
	byLook map[labelLikeness][]*KeepBlocked
}

// GuardCount takes all of a shelf's batches, the lots that rows name, and what the count takes off each batch.
// It goes by the labels that the batches have now, since rows may name one lot in several of its former ways.
func GuardCount[Row CountRow](
	stock []*Batch, lots []*CountedLot[Row], lostNow map[ID]CountedOut, today Date,
) CountGuard {
	g := CountGuard{}
	for _, b := range stock {
		lost := b.CountedOut.Add(lostNow[b.ID])
		if lost.IsZero() {
			continue
		}
		if g.byLot == nil {
			g = CountGuard{map[lotIdentity]*KeepBlocked{}, map[labelLikeness][]*KeepBlocked{}}
		}
		g.of(b).Note(lost)
		own := &KeepBlocked{lost.Blocked()}
		if b.isUnsellable(today) {
			own.lost = own.lost.Add(lost.Sellable)
		}
		for _, like := range likenessesOf(b.Label()) {
			g.byLook[like] = append(g.byLook[like], own)
		}
	}
	for i := 0; i < len(lots) && g.byLot != nil; i++ {
		for _, b := range lots[i].Batches {
			g.join(g.of(lots[i].Batches[0]), g.of(b))
		}
	}
	return g
}

func (b *Batch) isUnsellable(today Date) bool {
	return b.Status == Recalled || b.ExpiresOn.Before(today)
}

func (g CountGuard) of(b *Batch) *KeepBlocked {
	lot := identityOf(b.Label())
	if g.byLot[lot] == nil {
		g.byLot[lot] = &KeepBlocked{}
	}
	return g.byLot[lot]
}

// join is for lots that one row can mean.
func (g CountGuard) join(kept, other *KeepBlocked) {
	if kept == other {
		return
	}
	kept.lost = kept.lost.Add(other.lost)
	for lot, guard := range g.byLot {
		if guard == other {
			g.byLot[lot] = kept
		}
	}
}

// KeepLot freezes as much of a gain of the batch's lot as may be its lost blocked units, and returns how many.
func (g CountGuard) KeepLot(b *Batch, gain *Change) Amount {
	if g.byLot == nil {
		return Amount{}
	}
	return g.of(b).Apply(gain)
}

// KeepRespelled does the same for stock of a new lot that resembles blocked stock which counts did not find.
func (g CountGuard) KeepRespelled(label Label, inflow *Change) (frozen Amount) {
	if g.byLook == nil {
		return frozen
	}
	for _, like := range likenessesOf(label) {
		for _, guard := range g.byLook[like] {
			frozen = frozen.Add(guard.Apply(inflow))
		}
	}
	return frozen
}

// labelLikeness is a way in which a row may be old stock with a slip in its label.
type labelLikeness struct {
	lookalike string
	expiresOn Date
	dayOfYear string // for stock without a lot, whose year may be wrong
}

func likenessesOf(label Label) (all []labelLikeness) {
	look, date := LookalikeKey(label.Lot), label.ExpiresOn.String()
	if look != "" {
		all = append(all, labelLikeness{lookalike: look})
	}
	if date != "" {
		all = append(all, labelLikeness{expiresOn: label.ExpiresOn})
	}
	if date != "" && label.Lot == "" {
		all = append(all, labelLikeness{dayOfYear: date[len("2027-"):]})
	}
	return all
}

// Slips finds the batch that a label which is not on record probably means.
type Slips struct {
	byLook                 map[string]*Batch
	byDate, unlottedByDate map[Date]*Batch
	blockedUnlotted        *Batch
}

// SlipsAmong takes the batches with stock that no row has counted.
func SlipsAmong(uncounted []*Batch, today Date) Slips {
	s := Slips{map[string]*Batch{}, map[Date]*Batch{}, map[Date]*Batch{}, nil}
	for _, b := range slices.Backward(uncounted) {
		s.byLook[LookalikeKey(b.Lot)], s.byDate[b.ExpiresOn] = b, b
		if b.Lot != "" {
			continue
		}
		s.unlottedByDate[b.ExpiresOn] = b
		if b.isUnsellable(today) || b.Sellable.Add(b.Locked).IsZero() {
			s.blockedUnlotted = b
		}
	}
	return s
}

// Of returns nil if the label resembles none.
func (s Slips) Of(label Label) *Batch {
	if label.Lot == "" {
		return cmp.Or(s.byDate[label.ExpiresOn], s.blockedUnlotted)
	}
	return cmp.Or(s.byLook[LookalikeKey(label.Lot)], s.unlottedByDate[label.ExpiresOn])
}
