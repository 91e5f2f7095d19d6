package stockfile

import (
	"strings"

	"github.com/fefo/fefo/allocation"
)

const (
	// maxSharedValues keeps a column of ever new values from growing a huge map.
	maxSharedValues = 1 << 14
	// manyRows is where the rows get all the room that they may need, since growing them further would hold them twice.
	manyRows = 1 << 14
)

var (
	noneBlocked = &Blocked{}
	noGoods     = &Goods{}
)

// rowStore lets rows share what they repeat.
type rowStore struct {
	texts    textStore
	products map[string]string // SKUs and names
	places   map[Place]*Place
	goods    map[goodsKey]*Goods
}

func newRowStore(memory *memoryUse) *rowStore {
	return &rowStore{
		texts: textStore{used: &memory.kept}, products: map[string]string{}, places: map[Place]*Place{},
		goods: map[goodsKey]*Goods{},
	}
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
		r.file.Rows = append(make([]Row, 0, r.table.mostRows), rows...)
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

type goodsKey struct {
	gtins, unit, pack string
	skuFrom           SKUSource
}

func (s *rowStore) keepGoods(goods Goods) *Goods {
	key := goodsKey{strings.Join(goods.GTINs, ""), goods.Unit, goods.Pack, goods.SKUFrom}
	if kept := s.goods[key]; kept != nil {
		return kept
	}
	key.unit, key.pack = s.productText(key.unit, ""), s.productText(key.pack, "")
	kept := &Goods{
		GTINs: allocation.Map(goods.GTINs, s.texts.keep), Unit: key.unit, Pack: key.pack, SKUFrom: key.skuFrom,
		GTINIsSKU: goods.GTINIsSKU,
	}
	*s.texts.used += goodsMemory + len(goods.GTINs)*(gtinMemory+claimedGTINMemory)
	if len(s.goods) < maxSharedValues {
		key.gtins = strings.Clone(key.gtins)
		s.goods[key] = kept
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
