package stockfile

import (
	"slices"

	"github.com/fefo/fefo/allocation"
)

const (
	// maxSharedValues keeps a column of ever new values from growing a huge map.
	maxSharedValues = 1 << 14
	// manyRows is where the rows get all the room that they may need, since growing them further would hold them twice.
	manyRows = 1 << 14
)

var noneBlocked = &Blocked{}

// rowStore lets rows share what they repeat.
type rowStore struct {
	texts    textStore
	products map[string]string // SKUs and names
	places   map[Place]*Place
}

func newRowStore(memory *memoryUse) *rowStore {
	return &rowStore{texts: textStore{used: &memory.kept}, products: map[string]string{}, places: map[Place]*Place{}}
}

// keepRow adds a row whose texts still belong to the table.
func (r *reader) keepRow(row Row, place Place) {
	rows, previous := r.file.Rows, &Row{}
	if len(rows) > 0 {
		previous = &rows[len(rows)-1]
	}
	row.SKU = r.store.productText(row.SKU, previous.SKU)
	if row.Name == row.SKU {
		row.Name = row.SKU // one copy serves both
	} else {
		row.Name = r.store.productText(row.Name, previous.Name)
	}
	row.Lot, row.Place, row.Blocked = r.store.texts.keep(row.Lot), r.store.place(place), noneBlocked
	if len(rows) == cap(rows) && len(rows) >= manyRows && r.table.mostRows > len(rows) {
		r.file.Rows = slices.Grow(rows, r.table.mostRows-len(rows))
	}
	r.file.Rows = append(r.file.Rows, row)
	r.memory.kept += (cap(r.file.Rows) - cap(rows)) * rowMemory
}

func (s *rowStore) productText(text, previous string) string {
	if text == previous {
		return previous
	}
	kept, found := s.products[text]
	if !found {
		kept = s.texts.keep(text)
		if len(s.products) < maxSharedValues {
			s.products[kept] = kept
		}
	}
	return kept
}

func (s *rowStore) place(place Place) *Place {
	kept := s.places[place]
	if kept == nil {
		kept = &Place{Warehouse: s.texts.keep(place.Warehouse), Location: s.texts.keep(place.Location)}
		*s.texts.used += placeMemory
		if len(s.places) < maxSharedValues {
			s.places[*kept] = kept
		}
	}
	return kept
}

// block gives the row these blocked units, and leaves alone the rows with which it shared its own.
func (r *Row) block(frozen, damaged allocation.Amount) {
	r.Blocked = noneBlocked
	if !frozen.IsZero() || !damaged.IsZero() {
		r.Blocked = &Blocked{frozen, damaged}
	}
}
