package allocation

import "slices"

// Seen is the goods and the place of a count's row.
type Seen struct {
	Label
	Location string
	ByMonth  bool // only a month was given, of which ExpiresOn is the last day
	NoExpiry bool // it says "never", as opposed to nothing
	NoLot    bool // it says that there is none
}

// IsInMonth reports whether the row gives only a month, and the date is in it.
func (s Seen) IsInMonth(date Date) bool { return s.ByMonth && date.EndOfMonth() == s.ExpiresOn }

// LacksExpiry reports whether the row says nothing of an expiry.
func (s Seen) LacksExpiry() bool { return s.ExpiresOn.IsZero() && !s.NoExpiry }

// AgreesWith reports whether the row has nothing against an expiry on record.
func (s Seen) AgreesWith(date Date) bool {
	return s.ExpiresOn == date || s.LacksExpiry() || s.IsInMonth(date)
}

// ExpiryFor returns the expiry that a counted batch has afterwards.
// No count makes one later, or frees stock by giving it one.
func (s Seen) ExpiryFor(b *Batch) Date {
	if s.AgreesWith(b.ExpiresOn) || b.ExpiresOn.Before(s.ExpiresOn) || b.ExpiresOn.IsZero() && b.Status == Recalled {
		return b.ExpiresOn
	}
	return s.ExpiresOn
}

// CountRow is a row of a count file, or a line of a stocktake.
type CountRow interface{ Seen() Seen }

// CountedLot is a count's rows of one lot, and the warehouse's batches of it, empty ones too.
// Stock without a lot is told apart by its expiry.
type CountedLot[Row CountRow] struct {
	Rows    []Row
	Batches []*Batch // in FEFO order

	dates map[Date]bool // those that the rows give; true for a month's last day that stands for the month
}

type lotIdentity struct {
	lotKey    string
	expiresOn Date
}

func identityOf(label Label) lotIdentity {
	if key := LotKey(label.Lot); key != "" {
		return lotIdentity{lotKey: key}
	}
	return lotIdentity{expiresOn: label.ExpiresOn}
}

// LotsOf sorts one product's rows and stock into the lots that the rows name. It puts the stock in FEFO order.
func LotsOf[Row CountRow](rows []Row, stock []*Batch) (lots []*CountedLot[Row]) {
	byIdentity, unlotted := map[lotIdentity]*CountedLot[Row]{}, &CountedLot[Row]{}
	for _, r := range rows {
		identity := identityOf(r.Seen().Label)
		if identity.lotKey == "" {
			unlotted.add(r)
		}
		if byIdentity[identity] == nil {
			byIdentity[identity] = &CountedLot[Row]{}
			lots = append(lots, byIdentity[identity])
		}
		byIdentity[identity].add(r)
	}
	slices.SortFunc(stock, CompareFEFO)
	lotOf := func(label Label) *CountedLot[Row] {
		return byIdentity[identityOf(Label{label.Lot, unlotted.dateInRows(label.ExpiresOn)})]
	}
	var unmatched []*Batch
	for _, b := range stock {
		lot := lotOf(b.Label())
		if lot != nil {
			lot.Batches = append(lot.Batches, b)
		} else if len(b.FormerLabels) > 0 {
			unmatched = append(unmatched, b)
		}
	}
	for _, b := range unmatched {
		addByFormerLabel(b, lotOf)
	}
	return lots
}

// addByFormerLabel lets a row that is older than a correction mean the corrected batch, unless it can mean another.
func addByFormerLabel[Row CountRow](b *Batch, lotOf func(Label) *CountedLot[Row]) {
	inItsPlace := func(other *Batch) bool {
		return other.Quantity.IsPositive() && LocationKey(other.Location) == LocationKey(b.Location) &&
			lotOf(other.Label()) != nil
	}
	for _, former := range slices.Backward(b.FormerLabels) {
		lot := lotOf(former.Label)
		if lot != nil && !slices.ContainsFunc(lot.Batches, inItsPlace) {
			lot.Batches = append(lot.Batches, b)
			return
		}
	}
}

func (l *CountedLot[Row]) add(r Row) {
	if l.dates == nil {
		l.dates = map[Date]bool{}
	}
	seen := r.Seen()
	l.Rows, l.dates[seen.ExpiresOn] = append(l.Rows, r), l.dates[seen.ExpiresOn] || seen.ByMonth
}

// dateInRows returns an expiry on record as the rows write it. A month that contains the date is that date.
func (l *CountedLot[Row]) dateInRows(onRecord Date) Date {
	_, exact := l.dates[onRecord]
	if !exact && len(l.dates) > 0 && l.dates[onRecord.EndOfMonth()] {
		return onRecord.EndOfMonth()
	}
	return onRecord
}

// SourceOf returns the batch of whose delivery some units are, if they are found where the books have none of the lot.
func (l *CountedLot[Row]) SourceOf(found Label) *Batch {
	source := l.Batches[len(l.Batches)-1]
	for _, b := range l.Batches {
		if l.dateInRows(b.ExpiresOn) == found.ExpiresOn &&
			(l.dateInRows(source.ExpiresOn) != found.ExpiresOn || b.Status == Recalled) {
			source = b
		}
	}
	return source
}

// Paired is rows, and the batches that they are a count of.
type Paired[Row CountRow] struct {
	Rows    []Row
	Batches []*Batch
}

// countedPlace is what the rows and batches of one lot are paired by.
type countedPlace struct {
	location  string
	expiresOn Date
}

// pairing says which parts of a place must be the same.
type pairing struct{ location, expiry bool }

func (by pairing) placeOf(location string, expiresOn Date) (p countedPlace) {
	if by.location {
		p.location = LocationKey(location)
	}
	if by.expiry {
		p.expiresOn = expiresOn
	}
	return p
}

// pair returns each place that both rows and batches have, and what is left of both.
func (l *CountedLot[Row]) pair(by pairing, all Paired[Row]) (pairs []*Paired[Row], left Paired[Row]) {
	byPlace := make(map[countedPlace]*Paired[Row], len(all.Batches))
	places := Map(all.Batches, func(b *Batch) *Paired[Row] {
		at := by.placeOf(b.Location, l.dateInRows(b.ExpiresOn))
		if byPlace[at] == nil {
			byPlace[at] = &Paired[Row]{}
		}
		byPlace[at].Batches = append(byPlace[at].Batches, b)
		return byPlace[at]
	})
	for _, r := range all.Rows {
		seen := r.Seen()
		place := byPlace[by.placeOf(seen.Location, seen.ExpiresOn)]
		if place == nil {
			left.Rows = append(left.Rows, r)
			continue
		}
		if len(place.Rows) == 0 {
			pairs = append(pairs, place)
		}
		place.Rows = append(place.Rows, r)
	}
	for i, b := range all.Batches {
		if len(places[i].Rows) == 0 {
			left.Batches = append(left.Batches, b)
		}
	}
	return pairs, left
}

// pairClosest pairs rows with batches of their own expiry first, and then with any.
func (l *CountedLot[Row]) pairClosest(byLocation bool, all Paired[Row]) (pairs []*Paired[Row], left Paired[Row]) {
	left = all
	for _, byExpiry := range []bool{true, false} {
		if len(left.Rows) > 0 && len(left.Batches) > 0 {
			var more []*Paired[Row]
			more, left = l.pair(pairing{byLocation, byExpiry}, left)
			pairs = append(pairs, more...)
		}
	}
	return pairs, left
}

// Match pairs the lot's rows with some of its batches. A location is
// overlooked only where no other bin could be meant: the count has none, or the books have none.
func (l *CountedLot[Row]) Match(batches []*Batch, countHasLocations bool) (pairs []*Paired[Row], left Paired[Row]) {
	inOnePlace := len(LocationsOf(batches)) == 1
	namesNone := !slices.ContainsFunc(l.Rows, func(r Row) bool { return r.Seen().Location != "" })
	overlooks := namesNone && (inOnePlace || !countHasLocations) || inOnePlace && batches[0].Location == ""
	return l.pairClosest(!overlooks, Paired[Row]{l.Rows, batches})
}

// LocationsOf returns one spelling of each location, by its key.
func LocationsOf(batches []*Batch) map[string]string {
	locations := map[string]string{}
	for _, b := range batches {
		locations[LocationKey(b.Location)] = b.Location
	}
	return locations
}
