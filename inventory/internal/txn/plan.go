package txn

import (
	"sort"

	"github.com/fefo/fefo/allocation"
)

// Most sales end in the first batch, so one is read at first, and more only when needed.
const (
	firstDepth  = 1
	depthGrowth = 16
)

// worthRemembering is more batches than are quicker to pass over again.
const worthRemembering = 16

// window is the stretch of a shelf's FEFO order in which every sellable batch is loaded.
type window struct {
	from    allocation.Date
	depth   int               // how many batches were asked for; 0 before the first read
	found   int               // fewer than depth means that there are no more
	last    *allocation.Batch // the last one found
	pending bool              // asked for, and not queued yet
}

func (s *Shelf) covers(from allocation.Date) bool {
	return s.whole || s.window.depth > 0 && !from.Before(s.window.from)
}

func (s *Shelf) exhausted() bool { return s.whole || s.window.found < s.window.depth }

func (s *Shelf) hasLot(lot string) bool {
	return s.whole || s.lots[allocation.LotKey(lot)]
}

// Want is a demand on a shelf.
type Want struct {
	Shelf    *Shelf
	Quantity allocation.Amount
	Lot      string
	Terms    allocation.Terms
	Avoid    func(*allocation.Batch) bool        // see allocation.Demand
	Regained map[allocation.ID]allocation.Amount // the same
}

func (w Want) demand() allocation.Demand {
	return allocation.Demand{Quantity: w.Quantity, Lot: w.Lot, Terms: w.Terms, Shelf: w.candidates(), Avoid: w.Avoid, Regained: w.Regained}
}

// candidates leaves out what the planner would pass over anyway, so that many wants cost no more than their shelf.
func (w Want) candidates() []*allocation.Batch {
	s := w.Shelf
	if w.Lot != "" {
		return s.Lot(w.Lot)
	}
	batches := s.Batches()
	if w.Regained != nil {
		return batches
	}
	if !s.exhausted() {
		// Beyond the window, a batch that was loaded for another reason could jump the queue.
		batches = batches[:sort.Search(len(batches), func(i int) bool { return allocation.CompareFEFO(batches[i], s.window.last) > 0 })]
	}
	from := w.Terms.EarliestExpiry()
	first := max(s.spent[from], sort.Search(len(batches), func(i int) bool { return !batches[i].ExpiresOn.Before(from) }))
	for first < len(batches) && (batches[first].Status == allocation.Recalled || batches[first].Sellable.IsZero()) {
		first++
	}
	if first > worthRemembering {
		if s.spent == nil {
			s.spent = map[allocation.Date]int{}
		}
		s.spent[from] = first
	}
	return batches[min(first, len(batches)):]
}

// Plan runs the planner, locking further batches until each want is filled, its shelf has no more,
// or there are more than allocation.MaxPicks draws.
func (t *Txn) Plan(wants []Want) ([]allocation.Fill, error) {
	var reads reading
	for _, w := range wants {
		reads.cover(w.Shelf, w.Lot, w.Terms.EarliestExpiry())
	}
	for {
		t.queueReading(reads)
		if err := t.Send(); err != nil {
			return nil, err
		}
		fills := allocation.Plan(Column(wants, Want.demand))
		if allocation.CountDraws(fills) > allocation.MaxPicks {
			return fills, nil
		}
		reads = reading{}
		for i, w := range wants {
			if w.Lot == "" && fills[i].Short.IsPositive() && !w.Shelf.exhausted() {
				reads.slide(w.Shelf, w.Terms.EarliestExpiry(), deeper(w.Shelf.window.depth))
			}
		}
		if len(reads.windows) == 0 {
			return fills, nil
		}
	}
}

func deeper(depth int) int { return min(depth*depthGrowth, max(2*depth, allocation.MaxPicks+1)) }

// Forecast is a guess at a Want, made before the shelf's lock has told the terms.
type Forecast struct {
	ShelfKey
	Lot              string
	MinShelfLifeDays int
}

// QueueForecasts reads, in the round trip that locks the shelves, the batches
// that Plan will most likely need. A wrong guess costs one more trip.
func (t *Txn) QueueForecasts(forecasts []Forecast) {
	var reads reading
	for _, f := range forecasts {
		if shelf := t.shelves[f.ShelfKey]; shelf.Site.Zone != nil {
			reads.cover(shelf, f.Lot, shelf.Terms(t.Now, f.MinShelfLifeDays).EarliestExpiry())
		}
	}
	t.queueReading(reads)
}

// QueueSoldOut reads, for all the shelves that had nothing to sell, the stock that their refusals will have to explain.
func (t *Txn) QueueSoldOut(forecasts []Forecast) {
	var soldOut []*Shelf
	for _, f := range forecasts {
		if shelf := t.shelves[f.ShelfKey]; shelf.exists && shelf.window.depth > 0 && shelf.window.found == 0 {
			soldOut = append(soldOut, shelf)
		}
	}
	t.QueueStocked(soldOut...)
}

// Tally counts the loaded batches that the want would accept.
func (w Want) Tally() (tally allocation.Tally) {
	demand := w.demand()
	for _, b := range w.Shelf.Batches() {
		if demand.Accepts(b) {
			tally.Add(b, w.Terms)
		}
	}
	return tally
}
