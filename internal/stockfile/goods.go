package stockfile

import (
	"cmp"
	"strings"

	"github.com/fefo/fefo/internal/fault"
)

// maxBarcodeWarnings keeps a column of them from crowding out all other warnings.
const maxBarcodeWarnings = 10

// readGoods returns the row's SKU, which may be its barcode.
func (r *reader) readGoods(row record) (string, *Goods) {
	sku, barcode := r.text(row, FieldSKU), r.layout.cell(row, FieldBarcode)
	goods := Goods{Unit: r.unitName(row, FieldUnit), Pack: r.unitName(row, FieldPack)}
	if gtin := r.skuAsGTIN(sku); gtin != "" {
		goods.GTINs, goods.GTINIsSKU = []string{gtin}, true
		return sku, r.store.keepGoods(goods)
	}
	if !isFilled(barcode) && goods.Unit == "" && goods.Pack == "" {
		return sku, noGoods
	}
	found := readBarcodes(barcode)
	goods.GTINs = found.gtins
	switch {
	case sku == "":
		sku, goods.SKUFrom = strings.Clone(barcode.text), FromBarcodeCell
	case r.layout.has(FieldBarcode) && r.layout.columns[FieldBarcode] == r.layout.columns[FieldSKU]:
		goods.SKUFrom = FromBarcodeColumn
	}
	header := r.file.Columns[FieldBarcode]
	switch {
	case found.problem.IsZero():
	case goods.SKUFrom == FromBarcodeColumn && barcode.lostDigits(): // refused as a SKU already
	case goods.SKUFrom == FromBarcodeCell, r.opts.IsCatalogue && goods.SKUFrom == FromSKU:
		r.errors.Add(row.number, header, found.problem)
	default:
		r.barcodeWarnings.Note(row.number, header, "cell.barcode_not_kept", fault.Nested("cause", found.problem))
	}
	if found.wasPadded && !r.warnedOfZeros {
		r.warnedOfZeros = true
		r.warnings.Note(row.number, header, "cell.barcode_padded", quoteValue(barcode.text))
	}
	return sku, r.store.keepGoods(goods)
}

// skuAsGTIN passes over shorter numbers, since one in ten of a shop's own codes has a check digit by chance.
func (r *reader) skuAsGTIN(sku string) string {
	if len(sku) < upcDigits || !isDigits(sku) || r.isSettled(FieldBarcode) {
		return ""
	}
	return cmp.Or(readBarcodes(cell{text: sku}).gtins...)
}

// isSettled reports whether a field has a column, or the options say that it has none.
func (r *reader) isSettled(field Field) bool {
	_, isChosen := r.opts.Columns[field]
	return isChosen || r.layout.has(field)
}

// isBlank takes a dash or "n/a" for nothing, except in an export.
func (r *reader) isBlank(c cell) bool {
	return !isFilled(c) || !r.layout.isExport && blankWords.has(c.text)
}

func (r *reader) unitName(row record, field Field) string {
	if r.isBlank(r.layout.cell(row, field)) {
		return ""
	}
	return r.text(row, field)
}
