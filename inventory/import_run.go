package inventory

import (
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/stockfile"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// rowsPerPart bounds the batches that an import holds in memory.
const rowsPerPart = 4000

// importRun is one run of an import's transaction. It takes every lock, then
// goes through the products a part at a time. An error in any part rolls all of them back.
type importRun struct {
	*checkedFile
	t          *txn.Txn
	receivedAt time.Time
	recalls    activeRecalls
	known      map[string]bool // the SKUs that were in the catalogue

	reply                         Import
	errors, warnings, nearMatches fileProblems
	expiredRows                   int
	uncounted                     uncountedStock
}

func (f *checkedFile) decide(t *txn.Txn) ([]byte, error) {
	run := &importRun{
		checkedFile: f, t: t, reply: f.summary(),
		errors: f.problems(stockfile.MaxErrors), warnings: f.problems(stockfile.MaxWarnings), nearMatches: f.problems(stockfile.MaxWarnings),
	}
	if err := run.lock(); err != nil {
		return nil, err
	}
	for start, rows, i := 0, 0, 0; i < len(f.products); i++ {
		if rows += len(f.products[i]); rows >= rowsPerPart || i == len(f.products)-1 {
			if err := run.importPart(f.products[start : i+1]); err != nil {
				return nil, err
			}
			start, rows = i+1, 0
		}
	}
	return run.finish()
}

func (run *importRun) writes() bool { return !run.options.DryRun && run.errors.Count() == 0 }

func (run *importRun) shelfKey(sku string) txn.ShelfKey {
	return txn.ShelfKey{Warehouse: run.site.ID, SKU: sku}
}

func (run *importRun) lock() (err error) {
	if run.recalls, run.known, err = lockProducts(run.t, txn.Column(run.products, productRows.sku), txn.ForIntake); err != nil {
		return err
	}
	keys := make([]txn.ShelfKey, 0, len(run.known))
	for _, p := range run.products {
		if run.known[p.sku()] {
			keys = append(keys, run.shelfKey(p.sku()))
		}
	}
	run.queueNearMatches()
	if run.writes() {
		run.t.CreateShelves(keys)
	}
	run.t.LockShelves(keys)
	if err := run.t.Send(); err != nil || !run.writes() {
		return err
	}
	run.receivedAt = run.t.Now
	run.reply.ID, err = run.t.NewID(run.site.ID)
	return err
}

// importPart judges the rows of some products against their stock, and books them.
func (run *importRun) importPart(products []productRows) error {
	shelves := run.shelvesOf(products)
	dated, err := run.readStock(products, shelves)
	if err != nil {
		return err
	}
	var arrivals []arrival
	var counts []*fileCount
	for i, rows := range products {
		run.checkPlaces(rows, shelves[i])
		fresh, matched := run.match(rows, shelves[i])
		for _, r := range fresh {
			arrivals = append(arrivals, run.judgeArrival(r, shelves[i], dated[r.SKU]))
		}
		counts = append(counts, matched...)
	}
	if run.writes() {
		if err := run.book(arrivals, counts); err != nil {
			return err
		}
	}
	return run.t.Flush()
}

// readStock loads the batches that rows could match, and finds the SKUs whose blank expiries must be asked about.
func (run *importRun) readStock(products []productRows, shelves []*txn.Shelf) (dated map[string]bool, err error) {
	var undated []string
	for _, rows := range products {
		if run.known[rows.sku()] && slices.ContainsFunc(rows, hasBlankExpiry) {
			undated = append(undated, rows.sku())
		}
	}
	dated = map[string]bool{}
	queueDatedStock(run.t, run.site.ID, undated, dated)
	if run.options.Existing != ExistingAdd {
		run.t.QueueStocked(slices.DeleteFunc(slices.Clone(shelves), func(s *txn.Shelf) bool { return !run.known[s.SKU] })...)
	}
	return dated, run.t.Send()
}

func hasBlankExpiry(r *stockfile.Row) bool { return r.ExpiresOn.IsZero() && !r.NoExpiry }

// arrival is a row that becomes a batch.
type arrival struct {
	*stockfile.Row
	shelf        *txn.Shelf
	frozen, cost amount
}

func (run *importRun) judgeArrival(r *stockfile.Row, shelf *txn.Shelf, hasDatedStock bool) arrival {
	if hasDatedStock && hasBlankExpiry(r) {
		run.errors.at(r, stockfile.FieldExpiresOn, `has no expiry date, but %s has dated stock here: fill it in, or write "never"`, r.SKU)
	}
	blocked := run.recalls.catch(run.site.Code, r.SKU, r.Lot, r.ExpiresOn)
	if blocked {
		run.warnings.at(r, stockfile.FieldLot, "%s is recalled, and comes in blocked", subjectOf(r.SKU, r.Lot))
	}
	if r.ExpiresOn.Before(run.site.DateAt(run.t.Now)) {
		run.expiredRows++
	}
	a := arrival{r, shelf, run.frozenOf(r, blocked), rowCost(r)}
	run.reply.BatchesCreated, run.reply.TotalCost = run.reply.BatchesCreated+1, run.reply.TotalCost.Add(a.cost)
	return a
}

// frozenOf keeps a row that the file calls recalled from selling, where no recall blocks it.
func (run *importRun) frozenOf(r *stockfile.Row, blocked bool) amount {
	if !r.Recalled || blocked {
		return r.Frozen
	}
	run.warnings.at(r, stockfile.FieldStatus, "the file marks %s as recalled, but no recall here covers it, so it is frozen", subjectOf(r.SKU, r.Lot))
	return r.Quantity.Sub(r.Damaged)
}

// book takes losses last, so that a hold which loses its units can move to any that the file brings.
func (run *importRun) book(arrivals []arrival, counts []*fileCount) error {
	// One SKU can have far more rows than a part should.
	mayFlush, booked := !slices.ContainsFunc(counts, (*fileCount).needsShelf), 0
	after := func(err error) error {
		if booked++; err == nil && mayFlush && booked%rowsPerPart == 0 {
			return run.t.Flush()
		}
		return err
	}
	cause := txn.Cause{Kind: allocation.ReceiptEntry, Reference: run.reply.ID, Reason: "import"}
	for _, a := range arrivals {
		like := &allocation.Batch{Lot: a.Lot, ExpiresOn: a.ExpiresOn, Location: a.Location, ReceivedAt: run.receivedAt}
		inflow := allocation.Change{Quantity: a.Quantity, Frozen: a.frozen, Damaged: a.Damaged, Cost: a.cost}
		_, err := run.recalls.admit(run.t, a.shelf, like, txn.Origin{}, inflow, cause)
		if err := after(err); err != nil {
			return err
		}
	}
	cause.Kind = allocation.Count
	for _, losses := range []bool{false, true} {
		for _, count := range counts {
			if count.gain.IsNegative() != losses {
				continue
			}
			if err := after(count.book(run.t, run.recalls, cause)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (run *importRun) finish() ([]byte, error) {
	if err := run.errors.err(); err != nil {
		return nil, err
	}
	if run.expiredRows > 0 {
		run.warnings.Add(0, run.Columns[stockfile.FieldExpiresOn], "rows that are past their expiry, and will not sell: %d", run.expiredRows)
	}
	if u := run.uncounted; u.batches > 0 {
		run.warnings.Add(0, "", "batches of the file's products that match no row, and were left as they are: %d, such as %s", u.batches, u.example)
	}
	run.reply.Warnings = slices.Concat(run.nearMatches.List(), run.warnings.List(), run.Warnings)
	if run.options.DryRun {
		return json.Marshal(run.reply)
	}
	return run.t.Announce(txn.Event{Type: ImportCompleted, Scope: run.site.ID, ObjectID: run.reply.ID.String(), Version: 1}, run.reply)
}
