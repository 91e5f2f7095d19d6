package stockfile

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// lineNumberHeaders name a place, or else the number of a line on a document.
	lineNumberHeaders = words(`position, posición, posição, позиция`)

	// otherHeaders are known to hold something other than a location. The first are those of fefo's own exports.
	otherHeaders = words(`id, received_at, locked, locked_quantity, sellable_quantity, version, suspected, days_left,
		last_sale_day, short_dated, in_transit, staged,
		#, no, nr, pos, line, row, item type, product type, uom, unit, unit of measure, pack, size, colour, color,
		group, product group, subcategory, min, max, reserved, allocated, counted by, serial, serial no, serial number,
		unité, taille, einheit, me, größe, unidad, unidade, 序号, 行号, 单位, 规格, 规格型号, 剂型, 単位, 規格,
		№ п/п, ед. изм., единица, единица измерения`)
	// otherWords say the same from anywhere in a header.
	otherWords = words(`price, cost, value, amount, total, vat, tax, currency, margin, discount, qty, quantity, weight,
		date, received, created, updated, name, description, brand, supplier, vendor, manufacturer, category,
		barcode, ean, gtin, upc, reorder,
		prix, coût, valeur, montant, tva, quantité, poids, nom, marque, fournisseur, fabricant, catégorie, famille,
		mwst, menge, gewicht, marke, lieferant, hersteller, kategorie, warengruppe,
		precio, costo, coste, valor, importe, iva, cantidad, peso, fecha, nombre, marca, proveedor, fabricante,
		categoría, preço, custo, quantidade, data, nome, fornecedor,
		цена, стоимость, сумма, ндс, количество, вес, дата, наименование, поставщик, производитель, категория`)
	// otherStems are for the languages that join their words. They are written as wordKey leaves them.
	otherStems = strings.Fields(`preis datum wert 价 金额 数量 日期 时间 名称 条码 厂家 供应商 品牌 类别 分类 価 金額 入荷日 製造日 仕入先 分類`)
	// placeStems win over all of those: "Bin name", "Location barcode".
	placeStems = strings.Fields(`loc bin shelf rack aisle slot zone area room place platz lagerort fach regal ubicac
		estante prateleira endereco 位 架 区 棚 場所 мест ячейк стеллаж`)

	// otherFigures match a price, a barcode and a date with its year. 01.02 and 01-02-03 may be bins.
	otherFigures = regexp.MustCompile(`^(?:\pS ?)?(?:[1-9][\d,. ]*|0)[.,]\d\d(?: ?\pS)?$|^\d{8,14}$|` +
		`^(?:19|20)\d\d[-/.年]\d\d?[-/.月]\d|^\d\d?[-/.]\d\d?[-/.](?:19|20)\d\d`)
)

// locationSample judges a column by its header and its first filled cells.
type locationSample struct {
	isRuledOut, isPossible bool
	sampled                int
}

func (s *locationSample) add(value cell) {
	if s.isRuledOut || s.isPossible || !isFilled(value) {
		return
	}
	s.sampled++
	s.isPossible = mayBeLocation(value)
	s.isRuledOut = !s.isPossible && s.sampled == maxSampledCells
}

func mayBeLocation(c cell) bool {
	if c.kind == dateCell || len(c.text) > maxHeaderSize {
		return false
	}
	key := wordKey(c.text)
	isAnswer := len(key) > 1 && (yesWords[key] || noWords[key]) // one letter may be an aisle
	return !isAnswer && !blankWords[key] && key != "0" && !otherFigures.MatchString(c.text)
}

func isNoLocationHeader(header string) bool {
	key := headerKey(header)
	hasStem := func(stem string) bool { return strings.Contains(key, stem) }
	isOfOtherField := func(field Field) bool { return field != FieldLocation && isHeaderOf(field, key) }
	if otherHeaders[key] || slices.ContainsFunc(Fields(), isOfOtherField) {
		return true
	}
	isOther := slices.ContainsFunc(wordsOf(header), otherWords.has) || slices.ContainsFunc(otherStems, hasStem)
	return isOther && !slices.ContainsFunc(placeStems, hasStem)
}

// checkLocationColumn names the columns in which a location may have been missed.
func (r *reader) checkLocationColumn() {
	if _, isChosen := r.opts.Columns[FieldLocation]; isChosen {
		return
	}
	r.dropLineNumbers()
	read := r.file.Columns[FieldLocation]
	for _, other := range r.otherColumns {
		switch {
		case !other.location.isPossible:
		case read == "":
			r.file.MayHaveLocation = append(r.file.MayHaveLocation, other.name())
		case isHeaderOf(FieldLocation, headerKey(other.header)) && !lineNumberHeaders.has(other.header):
			r.warnings.Note(0, read, "column.location_in_parts",
				quoteName("header", read), quoteName("other_header", other.header))
		}
	}
}

// dropLineNumbers leaves a column such as "Position" unread if it has nothing but numbers.
func (r *reader) dropLineNumbers() {
	header := r.file.Columns[FieldLocation]
	isNumbered := func(row Row) bool { return isDigits(row.Location) }
	isPlaced := func(row Row) bool { return row.Location != "" && !isNumbered(row) }
	if !lineNumberHeaders[headerKey(header)] || slices.ContainsFunc(r.file.Rows, isPlaced) {
		return
	}
	if slices.ContainsFunc(r.file.Rows, isNumbered) {
		r.file.MayHaveLocation = []ColumnName{{Header: header}}
	}
	delete(r.file.Columns, FieldLocation)
	delete(r.layout.columns, FieldLocation)
	for i := range r.file.Rows {
		r.file.Rows[i].Location = "" // and so for the rows that share its Place
	}
}
