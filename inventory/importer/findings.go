package importer

import (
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
	errors, warnings, nearMatches fileProblems

	productsCreated, batchesCreated int
	rowsCounted, expiredRows        int
	totalCost                       amount

	differences     []allocation.Difference
	differenceCount int
	costChange      amount

	uncounted        int // batches of counted products that no row matched
	uncountedExample fault.Message

	staged []stagedProduct
}

func (f *CheckedFile) newFindings() importFindings {
	return importFindings{
		errors: f.problems(stockfile.MaxErrors), warnings: f.problems(stockfile.MaxWarnings),
		nearMatches: f.problems(stockfile.MaxWarnings),
	}
}

// add takes all but the errors, which count whether or not their product is booked now.
func (f *importFindings) add(more *importFindings) {
	f.warnings.Merge(&more.warnings.Problems)
	f.batchesCreated, f.totalCost = f.batchesCreated+more.batchesCreated, f.totalCost.Add(more.totalCost)
	f.rowsCounted, f.expiredRows = f.rowsCounted+more.rowsCounted, f.expiredRows+more.expiredRows
	f.differences = append(f.differences,
		more.differences[:min(len(more.differences), MaxDifferences-len(f.differences))]...)
	f.differenceCount, f.costChange = f.differenceCount+more.differenceCount, f.costChange.Add(more.costChange)
	if f.uncounted == 0 {
		f.uncountedExample = more.uncountedExample
	}
	f.uncounted += more.uncounted
}

func (f *importFindings) addDifference(d allocation.Difference) {
	f.differenceCount, f.costChange = f.differenceCount+1, f.costChange.Add(d.CostChange)
	if len(f.differences) < MaxDifferences {
		f.differences = append(f.differences, d)
	}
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
	slices.SortStableFunc(f.differences, func(a, b allocation.Difference) int { return strings.Compare(a.SKU, b.SKU) })
	reply.ProductsCreated, reply.BatchesCreated, reply.RowsCounted, reply.TotalCost = f.productsCreated,
		f.batchesCreated, f.rowsCounted, f.totalCost
	reply.Differences, reply.DifferenceCount, reply.CostChange = f.differences, f.differenceCount, f.costChange
	reply.Warnings = slices.Concat(f.nearMatches.List(), f.warnings.List(), file.Warnings)
}
