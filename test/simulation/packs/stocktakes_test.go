package packs

import (
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/query"
)

// stocktake is one that is open.
type stocktake struct {
	id        allocation.ID
	warehouse string
	dates     []allocation.Date // that its lines gave
}

func (w *world) openStocktake() *stocktake {
	t := &stocktake{warehouse: oneOf(w, w.warehouses)}
	opened, err := w.store.OpenStocktake(w.t.Context(), w.call(clerk),
		allocation.StocktakeRequest{Warehouse: t.warehouse})
	w.must(err)
	t.id = replyOf(w, opened).ID
	w.logf("open stocktake %s in %s", t.id, t.warehouse)
	return t
}

// takeStock has careless staff count a bin now and then, while the stock moves on.
func (w *world) takeStock() {
	t := w.openStocktake()
	steps := allocation.Map(bins, func(bin string) func() {
		return func() { w.countBin(t, bin, w.oneIn(5), w.slipInRow) }
	})
	var next func()
	next = func() {
		if len(steps) == 0 {
			w.postStocktake(t, w.oneIn(2))
			return
		}
		steps[0]()
		steps = steps[1:]
		w.nowOrLater(next)
	}
	next()
}

// takeStockWithCare counts everything without a slip, after which the books must have as many units as there are packs.
func (w *world) takeStockWithCare() {
	t := w.openStocktake()
	there := where(w.packsIn(t.warehouse), func(p *pack) bool { return p.place != onTrolley })
	isUnplaced := func(p *pack) bool { return p.bin == "" }
	if slices.ContainsFunc(there, isUnplaced) || len(there) < len(w.packsIn(t.warehouse)) || w.hasPicks(t) {
		return // it is left open, as some are
	}
	for _, bin := range bins {
		w.countBin(t, bin, false, func(*countRow) {})
	}
	w.postStocktake(t, true)
	onBooks := 0
	for _, b := range w.batchesIn(t.warehouse) {
		onBooks += units(b.Quantity)
	}
	w.saw("a careful stocktake brought the books to the packs")
	if onBooks != len(there) {
		w.failf("after a careful stocktake the books have %d units, and %s has %d", onBooks, t.warehouse, len(there))
	}
}

// hasPicks is true even once a shelf check has taken the packs off their trolley, since nobody has told fefo.
func (w *world) hasPicks(t *stocktake) bool {
	for _, h := range w.holds {
		for batch, picked := range h.trolley {
			if batch.Warehouse == t.id.Warehouse && len(picked) > 0 {
				return true
			}
		}
	}
	return false
}

func (w *world) countBin(t *stocktake, bin string, readsPacks bool, slip func(*countRow)) {
	var lines []allocation.CountLine
	isHere := func(r countRow) bool { return allocation.LocationKey(r.bin) == allocation.LocationKey(bin) }
	rows := where(w.countWarehouse(t.warehouse, readsPacks), isHere)
	for i := range rows {
		slip(&rows[i])
		item := itemOf(rows[i].quantity)
		item.Lot, t.dates = rows[i].label.Lot, append(t.dates, rows[i].label.ExpiresOn)
		lines = append(lines, allocation.CountLine{
			Item: item, ExpiresOn: rows[i].label.ExpiresOn, Location: rows[i].bin, NoLot: item.Lot == "",
		})
	}
	w.logf("count %s for stocktake %s: %v", bin, t.id, rows)
	for _, line := range lines {
		_, err := w.store.EnterCounts(w.t.Context(), w.call(clerk), t.id,
			allocation.CountsRequest{Lines: []allocation.CountLine{line}})
		w.accepted(err, fault.InvalidRequest)
	}
}

func (w *world) postStocktake(t *stocktake, zeroUncounted bool) {
	before := w.batchesIn(t.warehouse)
	posted, err := w.store.PostStocktake(w.t.Context(), w.call(clerk), t.id,
		allocation.PostRequest{ZeroUncounted: zeroUncounted})
	w.must(err)
	report := replyOf(w, posted)
	w.logf("post stocktake %s, zeroing %t: %v, but not %v", t.id, zeroUncounted, report.Differences, report.Doubts)
	w.sawIf(report.DifferenceCount > 0, "a stocktake booked differences")
	for _, b := range w.newBatches() {
		w.noteFoundBatch(b, before)
	}
	for _, was := range before {
		w.noteDateInStocktake(was, t)
	}
	w.judgeEachLot(before, countFile{warehouse: t.warehouse})
}

// noteDateInStocktake lets a stocktake make a date earlier, if a counter has read that one.
func (w *world) noteDateInStocktake(was query.Batch, t *stocktake) {
	date := w.batch(was.ID).ExpiresOn
	if date.Before(was.ExpiresOn) && slices.Contains(t.dates, date) {
		w.bringDateForward(was.ID, date)
	}
}
