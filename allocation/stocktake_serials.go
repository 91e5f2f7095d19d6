package allocation

import "slices"

// countedPack is one that has a serial. A trace code gives no lot, so one scan may lead to lines of several.
type countedPack struct{ sku, lotKey, serial, gtin string }

func (l *StocktakeLine) pack() countedPack {
	return countedPack{l.SKU, LotKey(l.Lot), l.Serial, l.GTIN}
}

func (l *StocktakeLine) isSamePack(other *StocktakeLine) bool {
	return l.Serial != "" && l.Serial == other.Serial && l.pack() == other.pack()
}

// eachPackOnce leaves a pack that has a serial where it was last scanned. It takes lines oldest first.
func (p *planner) eachPackOnce(lines []*StocktakeLine) []*StocktakeLine {
	later := map[countedPack]*StocktakeLine{}
	for i, l := range slices.Backward(lines) {
		if l.Serial == "" {
			continue
		}
		again := later[l.pack()]
		if again != nil && !p.followsBookedMove(l, again) {
			lines[i] = nil
		}
		later[l.pack()] = l
	}
	return slices.DeleteFunc(lines, func(l *StocktakeLine) bool { return l == nil })
}

// followsBookedMove reports whether the books moved some of a pack's lot to the place of its second scan, after its
// first. They then expect it in each place at that place's time.
func (p *planner) followsBookedMove(first, second *StocktakeLine) bool {
	place := LocationKey(second.Location)
	return place != LocationKey(first.Location) && slices.ContainsFunc(p.Books.Lot(first.Lot), func(b *Batch) bool {
		early, late := p.since(b, first.CountedAt), p.since(b, second.CountedAt)
		wasMoved := late.MovedIn.Less(early.MovedIn) || LocationKey(p.placeAt(b, first.CountedAt)) != place
		return wasMoved && LocationKey(p.placeAt(b, second.CountedAt)) == place
	})
}
