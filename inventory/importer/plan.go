package importer

import (
	"cmp"
	"slices"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/stockfile"
	"github.com/fefo/fefo/inventory/internal/store"
)

// recentTrade is how far back a sale makes it matter when a file was counted.
const recentTrade = 24 * time.Hour

// productPlan is what a file does to one product.
type productPlan struct {
	*CheckedFile
	importFindings
	rows  productRows
	shelf *allocation.Shelf
	today allocation.Date
	*onRecord

	arrivals []*arrival
	counts   []*placeCount
}

// arrival is a row that becomes a batch.
type arrival struct {
	*stockfile.Row
	label  allocation.Label
	inflow allocation.Change
	// source is set where a count finds a known lot in a new place. The batch is then of its receipt line.
	source *allocation.Batch
}

func (p *productPlan) changesStock() bool {
	return slices.ContainsFunc(p.counts, func(c *placeCount) bool {
		return slices.ContainsFunc(c.changes, func(change allocation.Change) bool { return !change.IsZero() })
	})
}

// needsProductLock reports whether the plan does what a recall that starts meanwhile could misjudge.
func (p *productPlan) needsProductLock() bool {
	return slices.ContainsFunc(p.counts, func(c *placeCount) bool { return len(c.redated) > 0 }) ||
		slices.ContainsFunc(p.arrivals, func(a *arrival) bool { return a.source != nil })
}

// shelfStock is all the batches of some shelves, empty ones too.
type shelfStock = map[allocation.ShelfKey][]*allocation.Batch

// toMatch returns the shelves against whose stock the rows must be held.
func (run *importRun) toMatch(shelves []*allocation.Shelf) []*allocation.Shelf {
	return slices.DeleteFunc(slices.Clone(shelves), func(s *allocation.Shelf) bool {
		return !s.InCatalogue || run.options.Existing == ExistingAdd
	})
}

// onRecord is what the books say beyond a shelf's batches.
type onRecord struct {
	everDated map[string]bool
	dates     map[*stockfile.Row][]allocation.Date // of its lot, in any warehouse
	since     map[allocation.ID]allocation.Since
}

// plan holds the rows of some products against the books.
func (run *importRun) plan(
	products []productRows, shelves []*allocation.Shelf, stock shelfStock,
) ([]*productPlan, error) {
	var arriving productRows
	lots := make([][]*fileLot, len(products))
	for i, rows := range products {
		lots[i] = lotsOf(rows, stock[shelves[i].Key])
		if run.options.Existing == ExistingCount {
			rows = rowsWithoutStock(rows, lots[i])
		}
		if shelves[i].InCatalogue {
			arriving = append(arriving, rows...)
		}
	}
	// Where a count's time is not given, the last day shows whether that matters.
	allLots, countedAt := slices.Concat(lots...), cmp.Or(run.countedAt, run.t.Stock.Now.Add(-recentTrade))
	if run.options.Existing != ExistingCount {
		allLots = nil
	}
	known, err := store.Decide(run.t, func(s *allocation.Stock) (*onRecord, error) {
		return lookUp(s, arriving, allLots, countedAt), nil
	})
	if err != nil {
		return nil, err
	}
	plans := make([]*productPlan, len(products))
	for i, rows := range products {
		plans[i] = &productPlan{
			CheckedFile: run.CheckedFile, importFindings: run.newFindings(), onRecord: known,
			rows: rows, shelf: shelves[i], today: shelves[i].Warehouse.DateAt(run.t.Stock.Now),
		}
		plans[i].judge(lots[i], stock[shelves[i].Key])
	}
	return plans, nil
}

func lookUp(s *allocation.Stock, arriving productRows, counted []*fileLot, countedAt time.Time) *onRecord {
	known := &onRecord{map[string]bool{}, map[*stockfile.Row][]allocation.Date{}, map[allocation.ID]allocation.Since{}}
	for _, r := range arriving {
		if r.Seen().LacksExpiry() {
			known.everDated[r.SKU] = s.WasEverDated(r.SKU)
		}
		if dates := s.DatesOnRecord(r.SKU, r.Lot); dates != nil {
			known.dates[r] = dates
		}
	}
	for _, lot := range counted {
		exported := versionsOf(lot)
		for _, b := range lot.Batches {
			known.since[b.ID] = s.Since(b, countedAt, exported.of(b))
		}
	}
	return known
}

func (p *productPlan) judge(lots []*fileLot, stock []*allocation.Batch) {
	p.rows.checkTerms(p.shelf, &p.errors)
	if p.options.Existing == ExistingCount {
		p.count(lots, stock)
		return
	}
	for _, lot := range lots {
		if slices.ContainsFunc(lot.Batches, func(b *allocation.Batch) bool {
			return b.Quantity.Add(b.CountedOut.Blocked()).IsPositive()
		}) {
			p.askAboutExisting(lot)
		}
	}
	for _, r := range p.rows {
		p.arrive(r)
	}
}

func (p *productPlan) askAboutExisting(lot *fileLot) {
	for _, r := range lot.Rows {
		if r.Quantity.IsPositive() {
			p.errors.Ask("existing", r.Number, p.Columns[stockfile.FieldQuantity],
				fault.Say("import.exists", allocation.Goods(r.SKU, r.Lot),
					fault.Text("warehouse", p.shelf.Warehouse.Code)),
				fault.Say("advice.set_existing"))
		}
	}
}

// arrive makes a row a new receipt line. Only a count gives a row of 0 a meaning.
func (p *productPlan) arrive(r *stockfile.Row) {
	if r.Quantity.IsZero() {
		return
	}
	p.checkInUse(r)
	if r.Seen().LacksExpiry() && p.everDated[r.SKU] {
		p.errors.at(r, stockfile.FieldExpiresOn, "import.expiry_missing", fault.SKU("product", r.SKU))
	}
	label := r.Seen().Label
	if other, found := label.OtherExpiry(p.dates[r]); found && r.Seen().IsInMonth(other) {
		label.ExpiresOn = other
	} else if found {
		p.warnings.Add(r.Number, p.Columns[stockfile.FieldExpiresOn], allocation.DescribeOtherDate(r.SKU, label, other))
	}
	blocked := anyCatches(p.shelf.Recalls, p.shelf.Warehouse.Code, label)
	if blocked {
		p.warnOfRecall(r)
	}
	p.addArrival(&arrival{Row: r, label: label}, rowCost(r), blocked)
}

// checkInUse lets a count find what is left of a retired product, also of a lot that the books lack.
func (p *productPlan) checkInUse(r *stockfile.Row) {
	switch err := p.shelf.RequireInUse(); {
	case err == nil:
	case p.options.Existing == ExistingCount:
		p.warnings.at(r, stockfile.FieldQuantity, "import.retired_found", allocation.Goods(r.SKU, r.Lot))
	default:
		p.errors.Add(r.Number, p.Columns[stockfile.FieldSKU], fault.MessageOf(err))
	}
}

func (p *productPlan) addDifference(d allocation.Difference) {
	d.Warehouse = p.ownWarehouse(p.rows[0])
	p.differenceCount, p.costChange = p.differenceCount+1, p.costChange.Add(d.CostChange)
	if len(p.differences) < MaxDifferences {
		p.differences = append(p.differences, d)
	}
}

func (p *productPlan) addArrival(a *arrival, cost amount, blocked bool) {
	a.inflow = allocation.Change{
		Quantity: a.Quantity, Frozen: p.frozenOf(a.Row, blocked), Damaged: a.Damaged, Cost: cost,
	}
	p.arrivals, p.batchesCreated, p.totalCost = append(p.arrivals, a), p.batchesCreated+1, p.totalCost.Add(cost)
	if a.label.ExpiresOn.Before(p.today) {
		p.expiredRows++
	}
	if p.options.Existing == ExistingCount {
		p.addDifference(allocation.Difference{
			SKU: a.SKU, Lot: a.Lot, Location: a.Location, Counted: a.Quantity, Change: a.Quantity, CostChange: cost,
		})
	}
}

// frozenOf keeps a row that the file calls recalled from selling, where no recall blocks it.
func (p *productPlan) frozenOf(r *stockfile.Row, blocked bool) amount {
	if !r.Recalled || blocked {
		return r.Frozen
	}
	p.warnings.at(r, stockfile.FieldStatus, "import.marked_recalled", allocation.Goods(r.SKU, r.Lot))
	return r.Quantity.Sub(r.Damaged)
}
