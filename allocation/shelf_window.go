package allocation

import (
	"slices"
	"sort"
)

// Most sales end in the first batch, so one is read at first, and more only when needed.
const (
	firstDepth  = 1
	depthGrowth = 16
)

// Window asks for a shelf's first sellable batches that expire on a date or later.
type Window struct {
	From  Date
	Depth int // 0 for none
}

// IsDeep reports whether earlier reads have been too short twice.
func (w Window) IsDeep() bool { return w.Depth > firstDepth*depthGrowth }

// window is the stretch of a shelf's FEFO order in which every sellable batch is loaded.
type window struct {
	Window
	found int // fewer than Depth means that there are no more
	last  *Batch
}

// OpenWindow returns the window that rules have asked for. The store then passes each of its batches to FoundInWindow.
func (s *Shelf) OpenWindow() Window {
	s.window, s.wanted = window{Window: s.wanted}, Window{}
	return s.window.Window
}

// FoundInWindow takes the batches in FEFO order.
func (s *Shelf) FoundInWindow(b *Batch) { s.window.found, s.window.last = s.window.found+1, b }

func (s *Shelf) isExhausted() bool { return s.whole || s.window.found < s.window.Depth }

func (s *Stock) askForWindow(shelf *Shelf, w Window) {
	s.lacking = true
	if shelf.wanted.Depth == 0 {
		shelf.wanted, s.Needs.Windows = w, append(s.Needs.Windows, shelf)
		return
	}
	shelf.wanted.Depth = max(shelf.wanted.Depth, w.Depth)
	if w.From.Before(shelf.wanted.From) {
		shelf.wanted.From = w.From
	}
}

// askForFirstBatches asks for what a demand needs before it can be planned at all.
func (s *Stock) askForFirstBatches(shelf *Shelf, lot string, terms Terms) {
	switch from := terms.EarliestExpiry(); {
	case shelf.whole:
	case lot != "":
		s.Needs.Lots.get(s, ShelfLot{shelf.Key, LotKey(lot)})
	case shelf.window.Depth == 0 || from.Before(shelf.window.From):
		s.askForWindow(shelf, Window{from, max(firstDepth, shelf.window.Depth)})
	}
}

// Forecast is a guess at what an order will want of a shelf, made before its lock has told the terms.
type Forecast struct {
	ShelfKey
	Lot, Serial, GTIN string
	ShelfLife
}

// Foresee asks for the batches that a plan will most likely need, so that they come with their shelves' locks.
func (s *Stock) Foresee(forecasts []Forecast) {
	s.Changes.Entries = slices.Grow(s.Changes.Entries, len(forecasts))
	for _, f := range forecasts {
		shelf := s.shelves[f.ShelfKey]
		s.askForFirstBatches(shelf, f.Lot, shelf.TermsFor(s.Now, f.ShelfLife))
		if f.Serial != "" {
			s.Needs.SerialSales.get(s, ShelfSerial{f.ShelfKey, f.Serial, f.GTIN})
		}
	}
}

// ForeseeRefusals asks, for all the shelves that had nothing to sell, for the stock that their refusals will explain.
func (s *Stock) ForeseeRefusals(forecasts []Forecast) {
	for _, f := range forecasts {
		if shelf := s.shelves[f.ShelfKey]; shelf.Exists && shelf.window.Depth > 0 && shelf.window.found == 0 {
			s.lockStocked(shelf)
		}
	}
}

// shelfDemand is a Demand whose batches are yet to be found.
type shelfDemand struct {
	Demand
	shelf *Shelf
}

// plan is Plan on as many batches as it takes: until each demand is filled, its shelf has no more,
// or there are more than MaxPicks draws.
func (s *Stock) plan(demands []shelfDemand) ([]Fill, error) {
	// What other shelves lack must not hide what these do, or each shelf of a large request would take a round.
	othersLack := s.lacking
	s.lacking = false
	for _, d := range demands {
		s.askForFirstBatches(d.shelf, d.Lot, d.Terms)
	}
	if err := s.stopIfLacking(); err != nil {
		return nil, err
	}
	s.lacking = othersLack
	fills := Plan(Map(demands, shelfDemand.withBatches))
	if CountDraws(fills) > MaxPicks {
		return fills, s.stopIfLacking()
	}
	for i, d := range demands {
		if d.Lot == "" && fills[i].Short.IsPositive() && !d.shelf.isExhausted() {
			depth := d.shelf.window.Depth
			s.askForWindow(d.shelf, Window{d.Terms.EarliestExpiry(), min(depth*depthGrowth, max(2*depth, MaxPicks+1))})
		}
	}
	return fills, s.stopIfLacking()
}

// withBatches leaves out what the planner would pass over anyway, so that many demands cost no more than their shelf.
func (d shelfDemand) withBatches() Demand {
	switch {
	case d.Lot != "":
		d.Batches = d.shelf.Lot(d.Lot)
	case d.Regained != nil:
		d.Batches = d.shelf.Batches()
	default:
		d.Batches = d.shelf.sellableFrom(d.Terms.EarliestExpiry())
	}
	return d.Demand
}

func (s *Shelf) sellableFrom(from Date) []*Batch {
	const worthRemembering = 16 // more batches than are quicker to pass over again
	batches := s.Batches()
	if !s.isExhausted() {
		// Beyond the window, a batch that was loaded for another reason could jump the queue.
		batches = batches[:sort.Search(len(batches), func(i int) bool {
			return CompareFEFO(batches[i], s.window.last) > 0
		})]
	}
	first := max(s.spent[from], sort.Search(len(batches), func(i int) bool {
		return !batches[i].ExpiresOn.Before(from)
	}))
	for first < len(batches) && !batches[first].MaySellByDate() {
		first++
	}
	if first > worthRemembering {
		if s.spent == nil {
			s.spent = map[Date]int{}
		}
		s.spent[from] = first
	}
	return batches[min(first, len(batches)):]
}

// MaySellByDate reports whether only its date could keep the batch from selling. A window has just such batches.
func (b *Batch) MaySellByDate() bool {
	return b.Sellable.IsPositive() && b.Status == Active && b.Use != ForStaging
}
