package importer

import (
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/stockfile"
)

type fileLot = allocation.CountedLot[*stockfile.Row]

// lotsOf returns nothing for a product without stock, since there is nothing to match.
func lotsOf(rows productRows, stock []*allocation.Batch) []*fileLot {
	if len(stock) == 0 {
		return nil
	}
	return allocation.LotsOf(rows, stock)
}

// rowsWithoutStock returns those of a product's rows that match no batch.
func rowsWithoutStock(all productRows, lots []*fileLot) (rows productRows) {
	if len(lots) == 0 {
		return all
	}
	for _, lot := range lots {
		if len(lot.Batches) == 0 {
			rows = append(rows, lot.Rows...)
		}
	}
	return rows
}

// exportedVersions is those that a lot's rows give, sorted.
type exportedVersions []int64

func versionsOf(lot *fileLot) (versions exportedVersions) {
	for _, r := range lot.Rows {
		if r.Version > 0 {
			versions = append(versions, r.Version)
		}
	}
	slices.Sort(versions)
	return versions
}

// of returns the version at which the batch was most likely exported, or 0.
func (v exportedVersions) of(b *allocation.Batch) int64 {
	after, _ := slices.BinarySearch(v, b.Version+1)
	if after == 0 {
		return 0
	}
	return v[after-1]
}
