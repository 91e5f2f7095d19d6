package inventory

import (
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/stockfile"
)

// fileLot is a file's rows of one lot, and the warehouse's batches of it, empty ones too.
// Stock without a lot is told apart by its expiry.
type fileLot struct {
	rows    productRows
	batches []*allocation.Batch // in FEFO order

	dates    map[allocation.Date]bool // those that the rows give; true for a month's last day that stands for the month
	versions []int64                  // those that the rows give, sorted
}

type lotIdentity struct {
	lotKey    string
	expiresOn allocation.Date
}

// lotsOf returns nothing for a product without stock, since there is nothing to match.
func lotsOf(rows productRows, stock []*allocation.Batch) (lots []*fileLot) {
	if len(stock) == 0 {
		return nil
	}
	byIdentity, unlotted := map[lotIdentity]*fileLot{}, &fileLot{}
	for _, r := range rows {
		identity := lotIdentity{lotKey: allocation.LotKey(r.Lot)}
		if identity.lotKey == "" {
			identity.expiresOn = r.ExpiresOn
			unlotted.add(r)
		}
		if byIdentity[identity] == nil {
			byIdentity[identity] = &fileLot{}
			lots = append(lots, byIdentity[identity])
		}
		byIdentity[identity].add(r)
	}
	slices.SortFunc(stock, allocation.CompareFEFO)
	for _, b := range stock {
		identity := lotIdentity{lotKey: allocation.LotKey(b.Lot)}
		if identity.lotKey == "" {
			identity.expiresOn = unlotted.dateInFile(b)
		}
		if lot := byIdentity[identity]; lot != nil {
			lot.batches = append(lot.batches, b)
		}
	}
	for _, lot := range lots {
		slices.Sort(lot.versions)
	}
	return lots
}

func (l *fileLot) add(r *stockfile.Row) {
	if l.dates == nil {
		l.dates = map[allocation.Date]bool{}
	}
	l.rows, l.dates[r.ExpiresOn] = append(l.rows, r), l.dates[r.ExpiresOn] || r.ExpiresByMonth
	if r.Version > 0 {
		l.versions = append(l.versions, r.Version)
	}
}

// dateInFile returns the batch's expiry as the rows write it. A month that contains the date on record is that date.
func (l *fileLot) dateInFile(b *allocation.Batch) allocation.Date {
	if _, exact := l.dates[b.ExpiresOn]; !exact && l.dates[b.ExpiresOn.EndOfMonth()] {
		return b.ExpiresOn.EndOfMonth()
	}
	return b.ExpiresOn
}

func isInMonthOf(r *stockfile.Row, date allocation.Date) bool {
	return r.ExpiresByMonth && date.EndOfMonth() == r.ExpiresOn
}

// versionSeen returns the version at which the batch was most likely exported, or 0.
func (l *fileLot) versionSeen(b *allocation.Batch) int64 {
	after, _ := slices.BinarySearch(l.versions, b.Version+1)
	if after == 0 {
		return 0
	}
	return l.versions[after-1]
}

// place is what the rows and batches of one lot are paired by.
type place struct {
	location  string
	expiresOn allocation.Date
}

// pairing says which parts of a place must be the same.
type pairing struct{ location, expiry bool }

// pair returns a count for each place that both rows and batches have, and what is left of both.
func (l *fileLot) pair(by pairing, rows productRows, batches []*allocation.Batch) (counts []*placeCount, _ productRows, _ []*allocation.Batch) {
	placeOf := func(location string, expiresOn allocation.Date) (p place) {
		if by.location {
			p.location = allocation.LocationKey(location)
		}
		if by.expiry {
			p.expiresOn = expiresOn
		}
		return p
	}
	byPlace := make(map[place]*placeCount, len(batches))
	for _, b := range batches {
		at := placeOf(b.Location, l.dateInFile(b))
		if byPlace[at] == nil {
			byPlace[at] = &placeCount{}
		}
		byPlace[at].Batches = append(byPlace[at].Batches, b)
	}
	rows = slices.DeleteFunc(slices.Clone(rows), func(r *stockfile.Row) bool {
		count := byPlace[placeOf(r.Location, r.ExpiresOn)]
		if count == nil {
			return false
		}
		if len(count.rows) == 0 {
			counts = append(counts, count)
		}
		count.rows = append(count.rows, r)
		return true
	})
	return counts, rows, slices.DeleteFunc(slices.Clone(batches), func(b *allocation.Batch) bool {
		return len(byPlace[placeOf(b.Location, l.dateInFile(b))].rows) > 0
	})
}

// match pairs the lot's rows with its batches, from the closest fit to the loosest. A location is
// overlooked only where no other bin could be meant: the file has none, or the books have none.
func (l *fileLot) match(batches []*allocation.Batch, fileHasLocations bool) (counts []*placeCount, rows productRows, _ []*allocation.Batch) {
	inOnePlace := len(locationsOf(batches)) == 1
	namesNone := !slices.ContainsFunc(l.rows, func(r *stockfile.Row) bool { return r.Location != "" })
	pairings := []pairing{{location: true, expiry: true}, {location: true}}
	if namesNone && (inOnePlace || !fileHasLocations) || inOnePlace && batches[0].Location == "" {
		pairings = []pairing{{expiry: true}, {}}
	}
	rows = l.rows
	for _, by := range pairings {
		if len(rows) > 0 && len(batches) > 0 {
			var paired []*placeCount
			paired, rows, batches = l.pair(by, rows, batches)
			counts = append(counts, paired...)
		}
	}
	return counts, rows, batches
}

// locationsOf returns one spelling of each location, by its key.
func locationsOf(batches []*allocation.Batch) map[string]string {
	locations := map[string]string{}
	for _, b := range batches {
		locations[allocation.LocationKey(b.Location)] = b.Location
	}
	return locations
}
