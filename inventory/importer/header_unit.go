package importer

import (
	"slices"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/stockfile"
)

var (
	// usualUnits are known to be units even where a product has none of that name.
	usualUnits = strings.Fields(`box case carton pack packet strip blister tray crate pallet bag sack bottle can tin jar
		tube vial ampoule sachet roll dozen tablet capsule boîte boite caisse paquet bouteille flacon comprimé
		karton packung schachtel kiste flasche caja paquete botella caixa pacote garrafa comprimido
		уп кор 盒 箱 瓶 袋 包 板 片 粒 支 錠 ケース`)
	// pieceWords say only that things are counted, and not which.
	pieceWords = strings.Fields(`pc pce piece pièce stk stück pieza peça шт 个 件 個`)
)

// isFormOf reports whether two words are the same but for a plural's ending.
func isFormOf(a, b string) bool {
	return slices.ContainsFunc([]string{"", "s", "es", "n", "en"}, func(ending string) bool {
		return allocation.UnitKey(a) == allocation.UnitKey(b+ending) ||
			allocation.UnitKey(b) == allocation.UnitKey(a+ending)
	})
}

// formAmong returns the name that a word is a form of, if any.
func formAmong(names []string, word string) string {
	if at := slices.IndexFunc(names, func(name string) bool { return isFormOf(name, word) }); at >= 0 {
		return names[at]
	}
	return ""
}

// headerUnit is the remark in a quantity's header, such as the "boxes" of "Qty (boxes)".
type headerUnit struct {
	word     string
	usual    string // the unit that it names whatever the product, if any
	isPieces bool
}

func newHeaderUnit(remark string) headerUnit {
	word := strings.ToLower(remark)
	for _, preposition := range []string{"in ", "en ", "em "} {
		word = strings.TrimPrefix(word, preposition)
	}
	if allocation.IsWeight(word) || allocation.IsVolume(word) {
		return headerUnit{word: word, usual: word}
	}
	return headerUnit{word, formAmong(usualUnits, word), formAmong(pieceWords, word) != ""}
}

// of returns what a product's rows count. It is empty where the remark is no unit.
func (h headerUnit) of(terms *allocation.ProductTerms) string {
	own := formAmong(unitNames(terms), h.word)
	switch {
	case own != "":
		return own
	case h.isPieces && len(terms.Packs) > 0 && formAmong(pieceWords, terms.Unit) == "":
		return h.word // a piece could be the unit or any pack
	}
	return h.usual
}

// giveTo fills in the rows' unit as a column would. Rows that shared their goods go on doing so.
func (h headerUnit) giveTo(rows productRows, terms *allocation.ProductTerms) {
	if h.word == "" {
		return
	}
	unit := h.of(terms)
	var was, now *stockfile.Goods
	for _, r := range rows {
		if unit == "" || h.isPieces && r.Pack != "" { // the pack says what the pieces are
			continue
		}
		if r.Goods != was {
			was, now = r.Goods, new(*r.Goods)
			now.Unit = unit
		}
		r.Goods = now
	}
}
