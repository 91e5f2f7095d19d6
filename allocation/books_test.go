package allocation_test

import (
	"cmp"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/fefo/fefo/allocation"
)

// books stands in for the database: it holds what has been committed.
type books struct {
	t   testing.TB
	now time.Time

	warehouses    map[string]*allocation.Warehouse
	products      map[string]allocation.Product
	shelves       map[allocation.ShelfKey]*shelfRow
	batches       map[allocation.ID]*allocation.Batch
	orders        map[allocation.ID]*allocation.Allocation
	recalls       map[allocation.ID]*allocation.Recall
	transfers     map[allocation.ID]*allocation.Transfer
	discrepancies map[allocation.ID]*allocation.Discrepancy
	locations     map[allocation.Place]*allocation.Location
	ledger        []ledgerRow
	repacks       []*allocation.Repack
	counts        []allocation.CountTaken
	scans         []allocation.ScannedLabel

	nextID int64
	rounds int // of loading, that the latest request took
}

type shelfRow struct {
	unchecked []int64
	inTransit allocation.Amount
}

type ledgerRow struct {
	allocation.Entry
	at time.Time
}

func newBooks(t testing.TB) *books {
	return &books{
		t: t, now: opening, nextID: 1,
		warehouses:    map[string]*allocation.Warehouse{},
		products:      map[string]allocation.Product{},
		shelves:       map[allocation.ShelfKey]*shelfRow{},
		batches:       map[allocation.ID]*allocation.Batch{},
		orders:        map[allocation.ID]*allocation.Allocation{},
		recalls:       map[allocation.ID]*allocation.Recall{},
		transfers:     map[allocation.ID]*allocation.Transfer{},
		locations:     map[allocation.Place]*allocation.Location{},
		discrepancies: map[allocation.ID]*allocation.Discrepancy{},
	}
}

// oldestFirst returns the rows of a table.
func oldestFirst[Row any](table map[allocation.ID]Row) []Row {
	ids := slices.SortedFunc(maps.Keys(table), func(a, b allocation.ID) int { return cmp.Compare(a.Number, b.Number) })
	return allocation.Map(ids, func(id allocation.ID) Row { return table[id] })
}

func where[Row any](rows []Row, wanted func(Row) bool) []Row {
	return slices.DeleteFunc(slices.Clone(rows), func(row Row) bool { return !wanted(row) })
}

func shelfOf(b *allocation.Batch) allocation.ShelfKey {
	return allocation.ShelfKey{Warehouse: b.ID.Warehouse, SKU: b.SKU}
}

// asStored returns a copy that shares nothing with b, so that a rule which edits a list in place is found out.
func asStored(b *allocation.Batch) *allocation.Batch {
	row := *b
	row.Catches, row.FormerLabels = slices.Clone(b.Catches), slices.Clone(b.FormerLabels)
	row.Shelf, row.Row = nil, allocation.Row{Version: b.Version}
	return &row
}

func copyOfOrder(order *allocation.Allocation) *allocation.Allocation {
	clone := order.Clone()
	for _, p := range clone.Picks() {
		p.PackDates = slices.Clone(p.PackDates)
	}
	return clone
}

func (b *books) commit(stock *allocation.Stock) {
	b.nextID += 10 * allocation.IDBlock
	for _, entry := range stock.Changes.Entries {
		b.batches[entry.Batch.ID] = asStored(entry.Batch)
		b.ledger = append(b.ledger, ledgerRow{entry, b.now})
	}
	for _, order := range stock.Changes.Orders {
		b.orders[order.ID] = copyOfOrder(order)
	}
	for _, write := range stock.Changes.Writes {
		b.write(write)
	}
	b.wantAgreement()
}

// write leaves out what only tells caches and the sweeper where to look.
func (b *books) write(write allocation.Write) {
	switch w := write.(type) {
	case *allocation.Recall:
		b.recalls[w.ID] = w
	case allocation.SavedTransfer:
		b.transfers[w.ID] = w.Transfer
	case allocation.Discrepancy:
		b.discrepancies[w.ID] = &w
	case allocation.SavedProduct:
		b.products[w.Now.SKU] = w.Now
	case allocation.SavedWarehouse:
		row := *w.Warehouse
		row.ID = cmp.Or(b.warehouses[w.Code], &allocation.Warehouse{ID: int32(len(b.warehouses) + 1)}).ID
		zone, err := time.LoadLocation(w.TimeZone)
		b.must(err)
		row.Zone, b.warehouses[w.Code] = zone, &row
	case allocation.SavedLocation:
		b.saveLocation(w)
	case allocation.ChecksDue:
		b.shelves[w.Shelf].unchecked = w.Recalls
	case allocation.TransitChange:
		b.shelves[w.Shelf].inTransit = b.shelves[w.Shelf].inTransit.Add(w.Quantity)
	case *allocation.Repack:
		b.repacks = append(b.repacks, w)
	case allocation.CountTaken:
		b.counts = append(b.counts, w)
	case allocation.ScannedLabel:
		b.scans = append(b.scans, w)
	}
}

// wantAgreement does the work of the database's constraints, and holds the batches to the open holds.
func (b *books) wantAgreement() {
	held := map[allocation.ID]allocation.Amount{}
	for _, order := range b.orders {
		for batch, units := range order.HeldUnits() {
			held[batch] = held[batch].Add(units)
		}
	}
	for id, row := range b.batches {
		parts := []allocation.Amount{row.Sellable, row.Missing, row.Frozen.Sub(row.Missing), row.Damaged, row.TotalCost}
		if slices.ContainsFunc(parts, allocation.Amount.IsNegative) || !row.Locked.Equal(held[id]) {
			b.t.Fatalf("holds have %s of the batch %+v", held[id], *row)
		}
	}
}

func (b *books) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}
