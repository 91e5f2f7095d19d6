package stockfile

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

// noneWord empties a list of a product. A blank leaves it as it is, except in an export.
const noneWord = "none"

// addProduct takes a row of a catalogue.
func (r *reader) addProduct(row record, sku string, goods *Goods) {
	name := r.text(row, FieldName)
	r.keepRow(Row{Number: row.number, SKU: sku, Name: name, Goods: goods}, Place{})
	request := allocation.ProductRequest{
		QuantityDecimals:     r.wholeNumber(row, FieldQuantityDecimals),
		StopSaleDays:         r.wholeNumber(row, FieldStopSaleDays),
		PickTolerancePercent: r.wholeNumber(row, FieldPickTolerance),
		Retired:              r.yesOrNo(row, FieldRetired),
		Packs:                readList(r, row, FieldPacks, r.readPack),
		Prefixes:             readList(r, row, FieldPrefixes, readPrefix),
	}
	if name != "" {
		request.Name = new(r.file.Rows[len(r.file.Rows)-1].Name)
	}
	if goods.Unit != "" {
		request.Unit = &goods.Unit
	}
	if len(goods.GTINs) > 0 || r.saysNone(row, FieldBarcode) {
		request.GTINs = append([]string{}, goods.GTINs...)
	}
	r.file.Products = append(r.file.Products, request)
	r.memory.kept += catalogueRowMemory
}

func (r *reader) saysNone(row record, field Field) bool {
	c := r.layout.cell(row, field)
	return r.layout.has(field) && (strings.EqualFold(c.text, noneWord) || r.layout.isExport && !isFilled(c))
}

// wholeNumber is nil for a blank. The product's own rules judge its range.
func (r *reader) wholeNumber(row record, field Field) *int {
	c := r.layout.cell(row, field)
	if r.isBlank(c) {
		return nil
	}
	amount, problem := r.readFigure(field, c, row.number)
	number, err := strconv.Atoi(amount.String())
	if err != nil || !problem.IsZero() {
		r.errors.Note(row.number, r.file.Columns[field], "cell.not_whole", quoteValue(c.text))
	}
	return &number
}

// readFigure asks for the decimal mark where the number can be read in two ways, and is then 0.
func (r *reader) readFigure(field Field, c cell, row int) (none allocation.Amount, _ fault.Message) {
	if r.figures == nil {
		mark := r.opts.DecimalMark
		if r.layout.isExport && mark == "" { // no spreadsheet rewrites a number inside a text
			mark = decimalPoint
		}
		r.figures = numberNotation.settle(&column{}, mark, &r.errors)
	}
	r.figures.header = r.file.Columns[field]
	kind := amountColumn{field: field, wholeDigits: allocation.MaxWholeDigits, places: allocation.MaxPlaces}
	read := kind.read(c, row, r.figures)
	return *cmp.Or(read.value, &none), read.problem
}

func (r *reader) yesOrNo(row record, field Field) *bool {
	c := r.layout.cell(row, field)
	answer := answerOf(c)
	switch {
	case !isFilled(c):
		return nil
	case answer == saysYes, answer == saysOne, isHeaderOf(field, wordKey(c.text)):
		return new(true)
	case answer != saysNo:
		r.errors.Note(row.number, r.file.Columns[field], "cell.not_yes_or_no", quoteValue(c.text))
	}
	return new(false)
}

// readList is nil where the product keeps its list.
func readList[T any](r *reader, row record, field Field, read func(listEntry) (T, fault.Message)) []T {
	c := r.layout.cell(row, field)
	if r.saysNone(row, field) {
		return []T{}
	}
	if r.isBlank(c) {
		return nil
	}
	var list []T
	entries, isList := splitList(strings.Clone(c.text), row.number)
	problem := c.listFlaw()
	if !isList && problem.IsZero() {
		problem = fault.Say("cell.not_a_list", quoteValue(c.text), fault.Text("example", listExamples[field]))
	}
	for i := 0; i < len(entries) && problem.IsZero(); i++ {
		var item T
		item, problem = read(entries[i])
		list = append(list, item)
	}
	if !problem.IsZero() {
		r.errors.Add(row.number, r.file.Columns[field], problem)
	}
	r.memory.kept += len(c.text) + len(list)*goodsMemory
	return list
}

// readPack leaves a pack its barcodes if none are given, except in an export.
func (r *reader) readPack(entry listEntry) (pack allocation.Pack, _ fault.Message) {
	quantity, problem := r.readFigure(FieldPacks, cell{text: entry.value}, entry.row)
	if !problem.IsZero() {
		return pack, problem
	}
	barcodes := readBarcodes(cell{text: entry.detail})
	pack = allocation.Pack{Name: entry.name, Quantity: quantity, GTINs: barcodes.gtins}
	if pack.GTINs == nil && (r.layout.isExport || strings.EqualFold(entry.detail, noneWord)) {
		pack.GTINs = []string{}
	}
	r.memory.kept += len(pack.GTINs) * (gtinMemory + claimedGTINMemory)
	return pack, barcodes.problem
}

func readPrefix(entry listEntry) (allocation.Prefix, fault.Message) {
	rest := allocation.LabelRest(strings.ToLower(entry.value))
	return allocation.Prefix{Prefix: entry.name, Rest: rest, Pack: entry.detail}, fault.Message{}
}
