package allocation

// An unscanned sale takes the first lot by the books, whichever the customer really had. So packs of a lot can still be
// on the shelf when the books have none. When one is scanned, the next batch stands in for it.

// LotPast is what a shelf's books say of a lot, in all the batches that it has had.
type LotPast struct {
	FirstExpiry Date
	Recalled    bool   // a recall blocks one of them
	SetAside    bool   // the pack may be one that was ever frozen, damaged or disposed of, or lie in quarantine
	Unscanned   Amount // sold without a scan, and not returned
	StoodInFor  Amount // scanned since, and sold from other batches
}

// obstacle is what the books know against a pack of the lot.
func (p LotPast) obstacle(shelf *Shelf, lot string, terms Terms) Obstacle {
	if p.Recalled {
		return IsRecalled
	}
	return shelf.PackObstacle(terms, Label{lot, p.FirstExpiry})
}

// lotPast adds what this transaction has done to the stored figures.
func (s *Stock) lotPast(shelf *Shelf, lot string) LotPast {
	past := s.Needs.LotPasts.get(s, ShelfLot{shelf.Key, LotKey(lot)})
	for _, e := range s.Changes.Entries {
		if e.Batch.Shelf != shelf || !e.Batch.HasLot(lot) {
			continue
		}
		past.Recalled = past.Recalled || e.Batch.Status == Recalled
		past.SetAside = past.SetAside || e.Frozen.IsPositive() || e.Damaged.IsPositive() || e.Kind.Removes()
		if e.Kind == SaleEntry && !e.Scanned {
			past.Unscanned = past.Unscanned.Sub(e.Quantity)
		}
	}
	for _, write := range s.Changes.Writes {
		sold, isLabel := write.(ScannedLabel)
		isHere := isLabel && ShelfKey{sold.Batch.Warehouse, sold.SKU} == shelf.Key
		if isHere && sold.StoodIn && SameLot(sold.Lot, lot) {
			past.StoodInFor = past.StoodInFor.Add(sold.Quantity)
		}
	}
	return past
}

// unbookedUnits returns how many packs with that label may be on the shelf beyond the books, and good to sell.
func (s *Stock) unbookedUnits(shelf *Shelf, pack Label, terms Terms) Amount {
	if shelf.PackObstacle(terms, pack) != NoObstacle {
		return Amount{}
	}
	past := s.lotPast(shelf, pack.Lot)
	if past.SetAside || past.obstacle(shelf, pack.Lot, terms) != NoObstacle {
		return Amount{}
	}
	return past.Unscanned.Sub(past.StoodInFor).Max(Amount{})
}

// planWithStandIns is plan for the warehouse where the packs were scanned. The demands are those of the items.
func (s *Stock) planWithStandIns(items []IdentifiedItem, demands []shelfDemand) ([]Fill, error) {
	fills, err := s.plan(demands)
	if err != nil {
		return nil, err
	}
	var lines []int // of the further demands
	var used map[ProductLot]Amount
	for i, fill := range fills {
		item, d := &items[i], demands[i]
		if fill.Short.IsZero() || !item.LotIsScanned {
			continue
		}
		if used == nil {
			used, demands = map[ProductLot]Amount{}, demands[:len(demands):len(demands)]
		}
		lot := ProductLot{item.SKU, LotKey(item.Lot)}
		d.Quantity, d.Lot = fill.Short.Min(s.unbookedUnits(d.shelf, item.label(), d.Terms).Sub(used[lot])), ""
		if d.Quantity.IsPositive() {
			used[lot], lines, demands = used[lot].Add(d.Quantity), append(lines, i), append(demands, d)
		}
	}
	if lines == nil {
		return fills, s.stopIfLacking()
	}
	fills, err = s.plan(demands)
	if err != nil {
		return nil, err
	}
	for j, i := range lines {
		more := fills[len(items)+j]
		fills[i].Draws = append(fills[i].Draws, more.Draws...)
		fills[i].Short = fills[i].Short.Sub(demands[len(items)+j].Quantity).Add(more.Short)
	}
	return fills[:len(items)], nil
}

// standsIn reports whether the batch is given to the line for packs of another lot.
func (l *Line) standsIn(b *Batch) bool { return l.Lot != "" && !b.HasLot(l.Lot) }

// vouchesFor reports whether the batch's lot was named or scanned for the line.
func (l *Line) vouchesFor(b *Batch) bool { return l.Lot != "" && b.HasLot(l.Lot) }
