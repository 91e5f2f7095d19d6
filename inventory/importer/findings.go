package importer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/stockfile"
)

// MaxDifferences bounds the differences that an import's reply lists.
const MaxDifferences = 10_000

// importFindings is what some of a file's products come to.
type importFindings struct {
	errors, warnings, nearMatches, goodsWarnings fileProblems

	tally
	byWarehouse                                 map[allocation.WarehouseID]tally
	productsCreated, barcodesAdded, expiredRows int
	differences                                 []allocation.Difference

	uncounted        int // batches of counted products that no row matched
	uncountedExample fault.Message

	staged []stagedProduct
}

// tally is the figures that are given for each warehouse too.
type tally struct {
	batchesCreated, rowsCounted, differenceCount int
	totalCost, costChange                        amount
}

func (t tally) plus(more tally) tally {
	return tally{
		t.batchesCreated + more.batchesCreated, t.rowsCounted + more.rowsCounted,
		t.differenceCount + more.differenceCount,
		t.totalCost.Add(more.totalCost), t.costChange.Add(more.costChange),
	}
}

func (f *CheckedFile) newFindings() importFindings {
	return importFindings{
		errors: problemsOf(f.File, stockfile.MaxErrors), warnings: problemsOf(f.File, stockfile.MaxWarnings),
		nearMatches: problemsOf(f.File, stockfile.MaxWarnings), goodsWarnings: problemsOf(f.File, maxGoodsWarnings),
	}
}

// add takes all but the errors, which count whether or not their product is booked now.
func (f *importFindings) add(more *importFindings) {
	f.warnings.Merge(&more.warnings.Problems)
	f.goodsWarnings.Merge(&more.goodsWarnings.Problems)
	f.tally = f.plus(more.tally)
	for warehouse, part := range more.byWarehouse {
		f.addTally(warehouse, part)
	}
	f.barcodesAdded, f.expiredRows = f.barcodesAdded+more.barcodesAdded, f.expiredRows+more.expiredRows
	f.differences = append(f.differences,
		more.differences[:min(len(more.differences), MaxDifferences-len(f.differences))]...)
	if f.uncounted == 0 {
		f.uncountedExample = more.uncountedExample
	}
	f.uncounted += more.uncounted
}

func (f *importFindings) addTally(warehouse allocation.WarehouseID, more tally) {
	if f.byWarehouse == nil {
		f.byWarehouse = map[allocation.WarehouseID]tally{}
	}
	f.byWarehouse[warehouse] = f.byWarehouse[warehouse].plus(more)
}

func (f *importFindings) report(reply *Import) {
	file := f.warnings.file
	if f.expiredRows > 0 {
		f.warnings.Note(0, file.Columns[stockfile.FieldExpiresOn], "import.expired_rows",
			fault.Int("count", f.expiredRows))
	}
	if f.uncounted > 0 {
		f.warnings.Note(0, "", "import.uncounted",
			fault.Int("count", f.uncounted), fault.Nested("example", f.uncountedExample))
	}
	slices.SortStableFunc(f.differences, func(a, b allocation.Difference) int {
		return cmp.Or(strings.Compare(a.Warehouse, b.Warehouse), strings.Compare(a.SKU, b.SKU))
	})
	reply.ProductsCreated, reply.BatchesCreated, reply.RowsCounted, reply.TotalCost = f.productsCreated,
		f.batchesCreated, f.rowsCounted, f.totalCost
	reply.Differences, reply.DifferenceCount, reply.CostChange = f.differences, f.differenceCount, f.costChange
	reply.BarcodesAdded = f.barcodesAdded
	reply.Warnings = slices.Concat(f.nearMatches.List(), f.warnings.List(), f.goodsWarnings.List(), file.Warnings)
}
