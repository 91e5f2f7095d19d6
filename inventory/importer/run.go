package importer

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/stockfile"
	"github.com/fefo/fefo/inventory/internal/store"
)

const (
	// rowsPerPart bounds the batches that an import holds in memory, and how long a recall waits for it to notice.
	rowsPerPart = 4000
	// maxLockTimeouts is how often an import starts over for stock that other work keeps locked.
	maxLockTimeouts = 20
)

var errGiveWay = errors.New("a recall needs stock that the import has locked")

// importRun is one run of an import's transaction. It must keep no recall waiting, so it works in three stages:
//
//  1. It adds the new batches, which nobody else can see yet, and so locks nothing.
//  2. It locks the shelves whose stock the file changes, a part at a time.
//  3. It locks the products, does what needs that, and applies the recalls that started meanwhile.
//
// When a recall wants what it has locked, it takes back the last two stages and begins them again.
type importRun struct {
	*CheckedFile
	t                *store.Txn
	id               allocation.ID
	receivedAt       time.Time
	catalogueVersion int64                     // when it began
	newSKUs          map[string]*stockfile.Row // the first row of each, by its LookalikeKey

	unlocked, locked importFindings // of the first stage, and of the other two
	changing, last   []productRows  // the products of the second and third stages
	lockedSKUs       map[int32]bool // by store.SKUHash
	locksProducts    bool
	contested        map[int32]bool // by store.SKUHash: recalls have asked for these, so they come last
}

// Book carries the file out in a transaction that it has to itself.
func (f *CheckedFile) Book(t *store.Txn) (*Import, error) {
	t.MayLockLate = true
	run := &importRun{
		CheckedFile: f, t: t, unlocked: f.newFindings(), newSKUs: map[string]*stockfile.Row{},
		contested: map[int32]bool{},
	}
	if err := run.begin(); err != nil {
		return nil, err
	}
	if run.writes() { // growing the list would hold it twice
		run.unlocked.staged = make([]stagedProduct, 0, len(f.products))
	}
	if err := inParts(f.products, run.stagePart); err != nil {
		return nil, err
	}
	run.newSKUs = nil // frees them for the later stages
	if run.writes() {
		if err := run.bookUnderLocks(); err != nil {
			return nil, err
		}
	} else if err := inParts(run.changing, run.stagePart); err != nil { // for the rest of the file's errors
		return nil, err
	}
	return run.finish()
}

func (run *importRun) writes() bool {
	return !run.options.DryRun && run.unlocked.errors.Count()+run.locked.errors.Count() == 0
}

func (run *importRun) begin() (err error) {
	if !run.options.DryRun {
		err = run.t.LockImports(run.warehouse.ID)
		run.id = run.t.Stock.NewID(run.warehouse.ID)
	}
	run.receivedAt, run.catalogueVersion = run.t.Stock.Now, run.t.CatalogueVersion()
	return err
}

func inParts(products []productRows, do func([]productRows) error) error {
	start, rows := 0, 0
	for i, product := range products {
		rows += len(product)
		if rows < rowsPerPart && i < len(products)-1 {
			continue
		}
		if err := do(products[start : i+1]); err != nil {
			return err
		}
		start, rows = i+1, 0
	}
	return nil
}

func (run *importRun) shelfKey(sku string) allocation.ShelfKey {
	return allocation.ShelfKey{Warehouse: run.warehouse.ID, SKU: sku}
}

func (run *importRun) shelfKeys(products []productRows) []allocation.ShelfKey {
	return allocation.Map(products, func(p productRows) allocation.ShelfKey { return run.shelfKey(p.sku()) })
}

// stagePart books the products whose stock stays as it is, and puts the others off.
func (run *importRun) stagePart(products []productRows) error {
	shelves, err := run.t.UnlockedShelves(run.shelfKeys(products))
	if err != nil {
		return err
	}
	stock, err := store.Decide(run.t, func(s *allocation.Stock) (shelfStock, error) {
		stock := shelfStock{}
		for _, shelf := range run.toMatch(shelves) {
			stock[shelf.Key] = s.UnlockedStock(shelf.Key)
		}
		return stock, nil
	})
	if err != nil {
		return err
	}
	products, shelves = run.putOffDiffering(products, shelves, stock)
	plans, err := run.plan(products, shelves, stock)
	if err != nil {
		return err
	}
	for _, plan := range plans {
		run.unlocked.errors.Merge(&plan.errors.Problems)
	}
	if err := run.addToCatalogue(plans); err != nil {
		return err
	}
	plans = slices.DeleteFunc(plans, func(plan *productPlan) bool { return run.writes() && run.putOff(plan) })
	if err := run.book(plans, &run.unlocked); err != nil {
		return err
	}
	return run.t.Flush()
}

// putOffDiffering spares a count from judging twice the products that plainly differ from the books.
// It returns the others.
func (run *importRun) putOffDiffering(
	products []productRows, shelves []*allocation.Shelf, stock shelfStock,
) (rest []productRows, itsShelves []*allocation.Shelf) {
	if run.options.Existing != ExistingCount || !run.writes() {
		return products, shelves
	}
	for i, rows := range products {
		if batches := stock[shelves[i].Key]; len(batches) > 0 && rows.differFrom(batches) {
			run.changing = append(run.changing, rows)
		} else {
			rest, itsShelves = append(rest, rows), append(itsShelves, shelves[i])
		}
	}
	return rest, itsShelves
}

// differFrom reports whether the rows give more or less of their lots than the batches have.
func (p productRows) differFrom(batches []*allocation.Batch) bool {
	var difference amount
	for _, lot := range lotsOf(p, batches) {
		if len(lot.batches) == 0 {
			continue
		}
		for _, r := range lot.rows {
			difference = difference.Add(r.Quantity)
		}
		for _, b := range lot.batches {
			difference = difference.Sub(b.Quantity)
		}
	}
	return !difference.IsZero()
}

// putOff leaves a product to the stage that has the locks which it needs.
func (run *importRun) putOff(plan *productPlan) bool {
	switch {
	case plan.needsProductLock():
		run.last = append(run.last, plan.rows)
	case plan.changesStock():
		run.changing = append(run.changing, plan.rows)
	default:
		return false
	}
	return true
}

func (run *importRun) bookUnderLocks() error {
	for timeouts := 0; ; {
		if err := run.catchUpUnlocked(); err != nil {
			return err
		}
		if err := run.t.Checkpoint(); err != nil {
			return err
		}
		run.locked, run.lockedSKUs = run.newFindings(), map[int32]bool{}
		err := run.attemptLockedStages()
		if store.IsLockTimeout(err) || store.IsDeadlock(err) {
			timeouts++
		} else if !errors.Is(err, errGiveWay) {
			return err
		}
		if timeouts > maxLockTimeouts {
			return err
		}
		run.lockedSKUs, run.locksProducts = nil, false
		if err := run.t.StartOver(); err != nil {
			return err
		}
	}
}

func (run *importRun) attemptLockedStages() error {
	last := slices.Clone(run.last)
	changing := slices.DeleteFunc(slices.Clone(run.changing), func(p productRows) bool {
		contested := run.contested[store.SKUHash(p.sku())]
		if contested {
			last = append(last, p)
		}
		return contested
	})
	err := inParts(changing, func(products []productRows) error {
		putOff, err := run.bookPart(products, false)
		last = append(last, putOff...)
		if err != nil {
			return err
		}
		return run.giveWay()
	})
	if err != nil {
		return err
	}
	slices.SortFunc(last, func(a, b productRows) int { return strings.Compare(a.sku(), b.sku()) })
	run.t.QueueProductLocks(allocation.Map(run.products, productRows.sku), allocation.Map(last, productRows.sku))
	run.locksProducts = true
	rows := 0
	err = inParts(last, func(products []productRows) error {
		if err := run.giveWayAfter(rows); err != nil {
			return err
		}
		rows += rowsPerPart
		_, err := run.bookPart(products, true)
		return err
	})
	if err != nil {
		return err
	}
	return run.catchUpLocked()
}

// bookPart judges products again, now under their shelves' locks, and books them.
// It returns those that turn out to need their product's lock, unless it has that.
func (run *importRun) bookPart(products []productRows, productsLocked bool) (putOff []productRows, err error) {
	shelves, err := run.lockShelves(run.shelfKeys(products))
	if err != nil {
		return nil, err
	}
	for _, rows := range products {
		run.lockedSKUs[store.SKUHash(rows.sku())] = true
	}
	stock, err := run.lockStock(run.toMatch(shelves))
	if err != nil {
		return nil, err
	}
	plans, err := run.plan(products, shelves, stock)
	if err != nil {
		return nil, err
	}
	plans = slices.DeleteFunc(plans, func(plan *productPlan) bool {
		run.locked.errors.Merge(&plan.errors.Problems)
		if productsLocked || !plan.needsProductLock() {
			return false
		}
		putOff = append(putOff, plan.rows)
		return true
	})
	if err := run.book(plans, &run.locked); err != nil {
		return nil, err
	}
	return putOff, run.t.Flush()
}

func (run *importRun) lockShelves(keys []allocation.ShelfKey) ([]*allocation.Shelf, error) {
	return store.Decide(run.t, func(s *allocation.Stock) ([]*allocation.Shelf, error) {
		s.LockShelves(keys...)
		return allocation.Map(keys, func(key allocation.ShelfKey) *allocation.Shelf {
			return s.Shelf(key.Warehouse, key.SKU)
		}), nil
	})
}

func (run *importRun) lockStock(shelves []*allocation.Shelf) (shelfStock, error) {
	return store.Decide(run.t, func(s *allocation.Stock) (shelfStock, error) {
		stock := make(shelfStock, len(shelves))
		for _, shelf := range shelves {
			s.LockEveryBatch(shelf.Key)
			stock[shelf.Key] = slices.Clone(shelf.Batches())
		}
		return stock, nil
	})
}

// giveWayAfter is giveWay for the last stage, which is quicker to finish than to give up while it is short.
func (run *importRun) giveWayAfter(rows int) error {
	if rows < rowsPerPart {
		return nil
	}
	return run.giveWay()
}

// giveWay returns errGiveWay if a recall waits for the import, or is about to.
func (run *importRun) giveWay() error {
	if len(run.lockedSKUs) == 0 && !run.locksProducts {
		return nil
	}
	recalls, err := run.t.RunningRecalls()
	for _, recall := range recalls {
		if recall.WaitsForUs || run.lockedSKUs[recall.SKUHash] {
			run.contested[recall.SKUHash], err = true, errGiveWay
		}
	}
	return err
}

func (run *importRun) finish() (*Import, error) {
	all := &run.unlocked
	all.errors.Merge(&run.locked.errors.Problems)
	if err := all.errors.err(); err != nil {
		return nil, err
	}
	all.add(&run.locked)
	reply := run.summary()
	reply.ID = run.id
	all.report(&reply)
	if !run.options.DryRun {
		run.t.Stock.Announce(allocation.ImportCompleted, run.warehouse.ID, &reply)
	}
	return &reply, nil
}
