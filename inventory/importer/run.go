package importer

import (
	"errors"
	"slices"
	"time"

	"github.com/fefo/fefo/allocation"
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
//  3. It locks the products, does what needs that, amends them, and applies the recalls that started meanwhile.
//
// When a recall wants what it has locked, it takes back the last two stages and begins them again.
type importRun struct {
	*CheckedFile
	t                *store.Txn
	ids              map[allocation.WarehouseID]allocation.ID // none in a dry run
	receivedAt       time.Time
	catalogueVersion int64 // when it began
	newSKUs          newSKUs
	hadStock         map[string]bool // of the products that gain a unit

	unlocked, locked importFindings // of the first stage, and of the other two
	changing, last   []productRows  // the products of the second and third stages
	amended          []productRows  // the known products that lack a barcode or a unit, with the rows of all warehouses
	lockedSKUs       map[int32]bool // by store.SKUHash
	locksProducts    bool
	contested        map[int32]bool // by store.SKUHash: recalls have asked for these, so they come last
}

// Book carries the file out in a transaction that it has to itself.
func (f *CheckedFile) Book(t *store.Txn) (*Import, error) {
	t.MayLockLate = true
	run := &importRun{
		CheckedFile: f, t: t, unlocked: f.newFindings(), locked: f.newFindings(), newSKUs: newSKUs{},
		contested: map[int32]bool{}, hadStock: map[string]bool{},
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
	finishStages := run.bookUnderLocks
	if !run.writes() {
		finishStages = run.lookAtTheRest
	}
	if err := finishStages(); err != nil {
		return nil, err
	}
	return run.finish()
}

// lookAtTheRest finds the errors and warnings of what the first stage has put off.
func (run *importRun) lookAtTheRest() error {
	if !run.options.DryRun { // it is refused already
		return inParts(run.changing, run.stagePart)
	}
	return inParts(run.amended, run.amendPart)
}

func (run *importRun) writes() bool {
	return !run.options.DryRun && run.unlocked.errors.Count()+run.locked.errors.Count() == 0
}

func (run *importRun) begin() error {
	if !run.options.DryRun {
		warehouses := allocation.Map(run.Warehouses, func(w *allocation.Warehouse) allocation.WarehouseID {
			return w.ID
		})
		if err := run.t.LockImports(warehouses); err != nil {
			return err
		}
		run.ids = map[allocation.WarehouseID]allocation.ID{}
		for _, warehouse := range warehouses {
			run.ids[warehouse] = run.t.Stock.NewID(warehouse)
		}
	}
	run.receivedAt, run.catalogueVersion = run.t.Stock.Now, run.t.CatalogueVersion()
	return nil
}

// inParts keeps together the warehouses of one SKU that follow each other.
func inParts(products []productRows, do func([]productRows) error) error {
	start, rows := 0, 0
	for i, product := range products {
		rows += len(product)
		if i < len(products)-1 && (rows < rowsPerPart || products[i+1].sku() == product.sku()) {
			continue
		}
		if err := do(products[start : i+1]); err != nil {
			return err
		}
		start, rows = i+1, 0
	}
	return nil
}

func (run *importRun) shelfKey(p productRows) allocation.ShelfKey {
	return allocation.ShelfKey{Warehouse: run.warehouseOf(p[0]).ID, SKU: p.sku()}
}

func (run *importRun) shelfKeys(products []productRows) []allocation.ShelfKey {
	return allocation.Map(products, run.shelfKey)
}

func (run *importRun) sortForLocking(products []productRows) {
	slices.SortFunc(products, func(a, b productRows) int { return run.shelfKey(a).Compare(run.shelfKey(b)) })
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
	if err := run.noteAmended(products, shelves); err != nil {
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
		if len(lot.Batches) == 0 {
			continue
		}
		for _, r := range lot.Rows {
			difference = difference.Add(r.Quantity)
		}
		for _, b := range lot.Batches {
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
	run.sortForLocking(changing)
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
	return run.attemptLastStage(last)
}

func (run *importRun) attemptLastStage(last []productRows) error {
	run.sortForLocking(last)
	exclusive := allocation.Map(slices.Concat(last, run.amended), productRows.sku)
	if len(run.amended) > 0 {
		exclusive = append(exclusive, allocation.BarcodesLock)
	}
	run.t.QueueProductLocks(allocation.Map(run.products, productRows.sku), exclusive)
	run.locksProducts = true
	rows := 0
	inTurn := func(all []productRows, do func([]productRows) error) error {
		return inParts(all, func(products []productRows) error {
			if err := run.giveWayAfter(rows); err != nil {
				return err
			}
			rows += rowsPerPart
			return do(products)
		})
	}
	err := inTurn(last, func(products []productRows) error {
		_, err := run.bookPart(products, true)
		return err
	})
	if err != nil {
		return err
	}
	if err := inTurn(run.amended, run.amendPart); err != nil {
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
