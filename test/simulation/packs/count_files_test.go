package packs

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fefo/fefo/inventory/importer"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/query"
)

// countRow is one row of a count file.
type countRow struct {
	label     allocation.Label
	monthOnly bool // the label has the month's last day
	bin       string
	quantity  int
}

func (r countRow) String() string {
	date := r.label.ExpiresOn.String()
	if r.monthOnly {
		date = date[:len("2027-01")]
	}
	return fmt.Sprintf("%s,%s,%s,%s,%d", sku, r.label.Lot, date, r.bin, r.quantity)
}

// countFile is a count of one warehouse.
type countFile struct {
	warehouse string
	countedAt string
	rows      []countRow
	books     []query.Batch // of that warehouse, when it was counted
}

// countIntoFile counts a warehouse. The file may be sent much later.
func (w *world) countIntoFile() {
	warehouse := oneOf(w, w.warehouses)
	rows := w.countWarehouse(warehouse, w.oneIn(5))
	if len(rows) == 0 {
		return
	}
	for i := range rows {
		w.slipInRow(&rows[i])
	}
	// A clerk who says "now" of an old file makes it a stale count.
	countedAt := oneOf(w, []string{w.now().Format(time.RFC3339), w.now().Format(time.RFC3339), "now"})
	w.logf("count %s into a file", warehouse)
	file := countFile{warehouse, countedAt, rows, w.batchesIn(warehouse)}
	w.nowOrLater(func() { w.sendCountFile(file) })
}

// countWarehouse fills in a sheet that lists the books' batches. A careful counter adds what the packs say instead.
func (w *world) countWarehouse(warehouse string, readsPacks bool) (rows []countRow) {
	add := func(label allocation.Label, bin string, quantity int) {
		at := slices.IndexFunc(rows, func(r countRow) bool { return sameLabel(r.label, label) && r.bin == bin })
		if at < 0 {
			at, rows = len(rows), append(rows, countRow{label: label, bin: bin})
		}
		rows[at].quantity += quantity
	}
	for _, b := range where(w.batchesIn(warehouse), hasStock) {
		add(b.Label(), b.Location, 0)
	}
	for _, p := range w.packsIn(warehouse) {
		if readsPacks {
			add(p.printed, p.bin, 1)
		} else {
			add(w.records[p.batch].label(), p.bin, 1)
		}
	}
	return rows
}

func (w *world) slipInRow(r *countRow) {
	switch w.random.IntN(10) {
	case 0, 1:
		r.label.ExpiresOn, r.monthOnly = r.label.ExpiresOn.EndOfMonth(), true
	case 2:
		r.label.ExpiresOn = w.wrongYear(r.label.ExpiresOn)
	case 3:
		r.bin = strings.ToLower(r.bin)
	case 4, 5:
		r.quantity = w.miscount(r.quantity)
	}
}

func (w *world) sendCountFile(file countFile) {
	text := "sku,lot,expires_on,location,quantity\n"
	for _, r := range file.rows {
		text += r.String() + "\n"
	}
	w.logf("send the count of %s at %s: %v", file.warehouse, file.countedAt, file.rows)
	before := w.batchesIn(file.warehouse)
	options := importer.Options{
		Warehouse: file.warehouse, Existing: importer.ExistingCount, CountedAt: file.countedAt,
	}
	_, err := w.store.Import(w.t.Context(), w.call(clerk), options, strings.NewReader(text))
	if !w.accepted(err, fault.InvalidFile) {
		w.saw("a count file was refused")
		return
	}
	w.saw("a count file was booked")
	for _, b := range w.newBatches() {
		w.noteFoundBatch(b, before)
	}
	for _, b := range before {
		w.noteDateInFile(b, before, file)
	}
	w.judgeEachLot(before, file)
}

func (w *world) judgeEachLot(before []query.Batch, file countFile) {
	left := w.batchesIn(file.warehouse)
	for len(left) > 0 {
		first := left[0]
		lot := where(left, func(b query.Batch) bool { return isSameStock(first, b) })
		left = where(left, func(b query.Batch) bool { return !isSameStock(first, b) })
		w.judgeCount(before, lot)
	}
}

// isSameStock tells stock without a lot apart by its date.
func isSameStock(a, b query.Batch) bool {
	return sameLot(a.Lot, b.Lot) && (a.Lot != "" || a.ExpiresOn == b.ExpiresOn)
}

// noteDateInFile lets a file make a date earlier, and never later. It must, where a row can mean only this batch.
func (w *world) noteDateInFile(b query.Batch, before []query.Batch, file countFile) {
	isHere := func(lot, bin string) bool { return sameLot(lot, b.Lot) && strings.EqualFold(bin, b.Location) }
	isAloneIn := func(books []query.Batch) bool {
		alike := where(books, func(other query.Batch) bool { return isHere(other.Lot, other.Location) })
		return len(alike) == 1 && alike[0].ID == b.ID && hasStock(alike[0])
	}
	rows := where(file.rows, func(r countRow) bool { return isHere(r.label.Lot, r.bin) })
	date := w.batch(b.ID).ExpiresOn
	// Any row of its lot may mean a batch without a bin.
	if len(rows) == 1 && b.Lot != "" && b.Location != "" && isAloneIn(before) && isAloneIn(file.books) {
		date = rows[0].label.ExpiresOn
		isBlocked := b.Obstacle != allocation.NoObstacle
		w.sawIf(isBlocked && b.ExpiresOn.Before(date), "a file gave blocked stock a later date")
	}
	if date.Before(b.ExpiresOn) {
		w.saw("a file made a date earlier")
		w.bringDateForward(b.ID, date)
	}
}

// noteFoundBatch is for stock in a bin where the books had none of it. Nobody has said of which delivery it is,
// so fefo's choice stands. But a lot that was wholly blocked must not come back on sale that way.
func (w *world) noteFoundBatch(b query.Batch, before []query.Batch) {
	of := &delivery{}
	for _, other := range w.batches() {
		if other.ID.Number == b.SplitFrom {
			of = w.records[other.ID].delivery
		}
	}
	w.addRecord(&b.Batch, of, b.Label())
	known := where(before, func(other query.Batch) bool { return isSameStock(b, other) })
	maySell := func(other query.Batch) bool {
		return other.Obstacle == allocation.NoObstacle || other.Obstacle == allocation.IsStaged
	}
	if len(known) > 0 && !slices.ContainsFunc(known, maySell) {
		w.saw("a file found blocked stock in another bin")
		if b.Available.IsPositive() {
			w.failf("a file put batch %s on sale, though all of its lot was blocked", b.ID)
		}
	}
}
