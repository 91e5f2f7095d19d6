package importer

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
	lotOf := func(label allocation.Label) *fileLot {
		identity := lotIdentity{lotKey: allocation.LotKey(label.Lot)}
		if identity.lotKey == "" {
			identity.expiresOn = unlotted.dateInFile(label.ExpiresOn)
		}
		return byIdentity[identity]
	}
	var unmatched []*allocation.Batch
	for _, b := range stock {
		if lot := lotOf(b.Label()); lot != nil {
			lot.batches = append(lot.batches, b)
		} else if len(b.FormerLabels) > 0 {
			unmatched = append(unmatched, b)
		}
	}
	for _, b := range unmatched {
		addByFormerLabel(b, lotOf)
	}
	for _, lot := range lots {
		slices.Sort(lot.versions)
	}
	return lots
}

// rowsWithoutStock returns those of a product's rows that match no batch.
func rowsWithoutStock(all productRows, lots []*fileLot) (rows productRows) {
	if len(lots) == 0 {
		return all
	}
	for _, lot := range lots {
		if len(lot.batches) == 0 {
			rows = append(rows, lot.rows...)
		}
	}
	return rows
}

// addByFormerLabel lets a file that is older than a correction mean the corrected batch, unless it can mean another.
func addByFormerLabel(b *allocation.Batch, lotOf func(allocation.Label) *fileLot) {
	inItsPlace := func(other *allocation.Batch) bool {
		return other.Quantity.IsPositive() &&
			allocation.LocationKey(other.Location) == allocation.LocationKey(b.Location) &&
			lotOf(other.Label()) != nil
	}
	for _, former := range slices.Backward(b.FormerLabels) {
		if lot := lotOf(former.Label); lot != nil && !slices.ContainsFunc(lot.batches, inItsPlace) {
			lot.batches = append(lot.batches, b)
			return
		}
	}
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

// dateInFile returns an expiry on record as the rows write it. A month that contains the date is that date.
func (l *fileLot) dateInFile(onRecord allocation.Date) allocation.Date {
	if _, exact := l.dates[onRecord]; !exact && l.dates[onRecord.EndOfMonth()] {
		return onRecord.EndOfMonth()
	}
	return onRecord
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
func (l *fileLot) pair(
	by pairing, rows productRows, batches []*allocation.Batch,
) (counts []*placeCount, _ productRows, _ []*allocation.Batch) {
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
		at := placeOf(b.Location, l.dateInFile(b.ExpiresOn))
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
		return len(byPlace[placeOf(b.Location, l.dateInFile(b.ExpiresOn))].rows) > 0
	})
}

// match pairs the lot's rows with its batches, from the closest fit to the loosest. A location is
// overlooked only where no other bin could be meant: the file has none, or the books have none.
func (l *fileLot) match(
	batches []*allocation.Batch, fileHasLocations bool,
) (counts []*placeCount, rows productRows, _ []*allocation.Batch) {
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
