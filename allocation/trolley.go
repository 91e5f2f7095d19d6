package allocation

import "slices"

// HasPicked reports whether any of the order is on the trolley.
func (a *Allocation) HasPicked() bool {
	return a.anyPick(func(p *Pick) bool { return p.Picked.IsPositive() })
}

// IsPartlyPicked reports whether some of the order is on the trolley, and some is not.
func (a *Allocation) IsPartlyPicked() bool {
	return a.HasPicked() && a.anyPick(func(p *Pick) bool { return p.Unpicked().IsPositive() })
}

func (a *Allocation) anyPick(test func(*Pick) bool) bool {
	for _, p := range a.Picks() {
		if test(p) {
			return true
		}
	}
	return false
}

// TakesTheSameAs reports whether two versions of an order ask a picker for the same packs.
func (a *Allocation) TakesTheSameAs(earlier *Allocation) bool {
	return slices.EqualFunc(a.Lines, earlier.Lines, func(now, then Line) bool {
		return slices.EqualFunc(now.Picks, then.Picks, func(p, q Pick) bool {
			return p.BatchID == q.BatchID && p.Quantity.Equal(q.Quantity) && p.Lot == q.Lot &&
				p.ExpiresOn == q.ExpiresOn
		})
	})
}

// Unpicked is what the picker has yet to take.
func (p *Pick) Unpicked() Amount { return p.Quantity.Sub(p.Picked) }

// Unpick takes units off the trolley. It cannot know which were scanned, so it claims the fewest.
func (p *Pick) Unpick(quantity Amount) {
	p.Picked, p.Scanned = p.Picked.Sub(quantity), p.Scanned.Sub(quantity).Max(Amount{})
	if p.Picked.IsZero() {
		p.PackDates = nil
	}
}

// Drop takes held units out of a pick, unpicked ones first, and leaves the
// line short by as many. It returns how many of them had been picked.
func (l *Line) Drop(p *Pick, quantity Amount) (picked Amount) {
	picked = quantity.Sub(p.Unpicked()).Max(Amount{})
	p.Unpick(picked)
	p.Cost, p.Quantity = p.Cost.Sub(p.Cost.Share(quantity, p.Quantity)), p.Quantity.Sub(quantity)
	l.Short = l.Short.Add(quantity)
	return picked
}

// OwePutBack notes that picked units must come off the trolley. It returns all that are owed of such packs, or nil.
func (a *Allocation) OwePutBack(l *Line, p *Pick, quantity Amount) *PutBack {
	if quantity.IsZero() {
		return nil
	}
	at := slices.IndexFunc(a.PutBacks, func(owed PutBack) bool {
		return owed.BatchID == p.BatchID && SameLot(owed.ScannedLot, p.ScannedLot)
	})
	if at < 0 {
		at, a.PutBacks = len(a.PutBacks), append(a.PutBacks, PutBack{
			BatchID: p.BatchID, Warehouse: p.Warehouse, SKU: l.SKU, Lot: p.Lot, ExpiresOn: p.ExpiresOn,
			Location: p.Location, ScannedLot: p.ScannedLot,
		})
	}
	owed := &a.PutBacks[at]
	owed.Quantity = owed.Quantity.Add(quantity)
	for _, pack := range l.Labels(p) {
		owed.PackDates = withOtherDate(owed.PackDates, pack.ExpiresOn, p.ExpiresOn)
	}
	return owed
}

// withOtherDate adds a scanned date to a list of those that differ from the batch's.
func withOtherDate(dates []Date, scanned, booked Date) []Date {
	if scanned.IsZero() || scanned == booked || slices.Contains(dates, scanned) {
		return dates
	}
	return append(slices.Clip(dates), scanned)
}

// PutBack takes units of a batch off the trolley, those that are owed first. Only now is it known which packs go, so
// an order keeps the serials of those that it owes. It returns how many units were never on the trolley.
func (a *Allocation) PutBack(batch ID, quantity Amount, serial string) (excess Amount) {
	excess = quantity
	for i := range a.PutBacks {
		if owed := &a.PutBacks[i]; owed.BatchID == batch {
			settled := excess.Min(owed.Quantity)
			owed.Quantity, excess = owed.Quantity.Sub(settled), excess.Sub(settled)
			owed.Held = owed.Held.Min(owed.Quantity)
		}
	}
	a.PutBacks = slices.DeleteFunc(a.PutBacks, func(p PutBack) bool { return p.Quantity.IsZero() })
	if a.Status == Confirmed {
		return excess
	}
	for _, anyLine := range []bool{false, true} {
		for line, p := range a.Picks() {
			if p.BatchID == batch && (anyLine || line.serialAt(p, serial) >= 0) {
				unpicked := excess.Min(p.Picked)
				p.Unpick(unpicked)
				excess = excess.Sub(unpicked)
			}
		}
	}
	a.unpickSerials(batch, quantity.Sub(excess), serial)
	return excess
}

// MarkPicked puts units of a batch on the trolley. It returns how many of them the order does not need.
func (a *Allocation) MarkPicked(batch ID, quantity Amount, pack Label, serial Serial) (excess Amount) {
	for line, p := range a.Picks() {
		if p.BatchID == batch {
			picked := quantity.Min(p.Unpicked())
			p.Picked, quantity = p.Picked.Add(picked), quantity.Sub(picked)
			line.addSerial(&serial, picked)
			if pack.Lot != "" {
				p.Scanned = p.Scanned.Add(picked)
			}
			if picked.IsPositive() {
				p.PackDates = withOtherDate(p.PackDates, pack.ExpiresOn, p.ExpiresOn)
			}
		}
	}
	return quantity
}
