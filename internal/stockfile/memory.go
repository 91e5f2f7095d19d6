package stockfile

import (
	"hash/maphash"
	"slices"

	"github.com/fefo/fefo/internal/fault"
)

// What the parts of a file need while it is read, in bytes and without their text.
const (
	rowMemory          = 128
	goodsMemory        = 80
	gtinMemory         = 16
	placeMemory        = 32
	blockedMemory      = 32
	amountMemory       = 56
	cellMemory         = 48 // in a column or an index
	positionMemory     = 5  // of a row in a column
	sharedStringMemory = 12
)

// What booking a file needs besides, as measured. The import keeps these notes in package inventory.
const (
	bookedRowMemory     = 32
	bookedProductMemory = 190
	plannedRowMemory    = 310 // all the rows of one product are planned together
	claimedGTINMemory   = 60  // in the search for one that two products share
	catalogueRowMemory  = 500
)

// memoryUse adds up what a file needs, so that one which needs too much is refused before it has taken it.
type memoryUse struct {
	limit   int
	kept    int // by the rows, until they are booked
	passing int // by the stage that the import is in
}

func (m *memoryUse) check() error {
	if m.kept+m.passing > m.limit {
		return fault.TooLarge.Because("file.needs_memory", fault.Int("max", m.limit>>20))
	}
	return nil
}

// checkMemoryForAmounts counts each different amount, which takes the place of its cell.
func (r *reader) checkMemoryForAmounts(sources []amountSource) error {
	largest, all := 0, 0
	for _, s := range sources {
		largest, all = max(largest, len(s.cells.distinct)), all+len(s.cells.distinct)
	}
	r.memory.kept += all * amountMemory
	r.memory.passing -= (all - largest) * cellMemory
	if err := r.memory.check(); err != nil {
		return err
	}
	if unitCosts := r.columns[FieldUnitCost]; unitCosts != nil && r.columns[FieldTotalCost].isAllNumbers() {
		r.memory.kept -= len(unitCosts.distinct) * amountMemory // the total costs replace them
	}
	return nil
}

// checkMemoryToBook puts what the import will need in place of what reading did.
func (r *reader) checkMemoryToBook() error {
	rows := r.file.Rows
	for i := range rows {
		if rows[i].Blocked != noneBlocked {
			r.memory.kept += blockedMemory
		}
	}
	r.memory.passing = len(rows) * (bookedRowMemory + bookedProductMemory + plannedRowMemory)
	if r.memory.check() != nil { // only then is it worth counting them
		products, mostRows := countProducts(rows)
		r.memory.passing = len(rows)*bookedRowMemory + products*bookedProductMemory + mostRows*plannedRowMemory
	}
	return r.memory.check()
}

// countProducts also returns the most rows that any has.
func countProducts(rows []Row) (products, mostRows int) {
	seed, hashes := maphash.MakeSeed(), make([]uint64, len(rows))
	for i := range rows {
		hashes[i] = maphash.String(seed, rows[i].SKU)
	}
	slices.Sort(hashes)
	first := 0
	for i := range hashes {
		if i == 0 || hashes[i] != hashes[first] {
			products, first = products+1, i
		}
		mostRows = max(mostRows, i-first+1)
	}
	return products, mostRows
}
