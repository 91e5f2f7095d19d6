package stockfile

import (
	"slices"
	"strings"

	"github.com/fefo/fefo/allocation"
)

type rowKind int

const (
	stockRow      rowKind = iota
	maybeTotalRow         // "Milk Total" is a subtotal, "Colgate Total" a product: the quantity decides
	totalRow
	headingRow
	repeatedHeaderRow
	namelessRow // stock without a SKU
)

var totalWords = words(`total, totals, subtotal, grand total, sum, totaux, sous-total, total général, somme,
	合计, 小计, 总计, 汇总, 合計, 小計, 總計, 総計, 総合計, 集計,
	summe, gesamt, gesamtsumme, zwischensumme, insgesamt, ergebnis, gesamtergebnis,
	totales, suma, total geral, totais, soma, итого, итог, общий итог, всего`)

func (r *reader) classify(row record) rowKind {
	at := func(field Field) cell { return r.layout.cell(row, field) }
	sku, quantity, name := at(FieldSKU), at(FieldQuantity), at(FieldName)
	isHeader := func(field Field) bool {
		return strings.EqualFold(at(field).text, r.layout.cell(r.header.record, field).text)
	}
	isDetail := func(c cell) bool { return isFilled(c) && !mentionsTotal(c) }
	switch {
	case isHeader(FieldSKU) && isHeader(FieldQuantity):
		return repeatedHeaderRow
	case !isFilled(quantity) && row.filled() == 1 && (!isFilled(sku) || len(r.file.Headers) > 2):
		return headingRow
	case isFilled(sku):
		return r.classifyNamed(row)
	case hasFigures(at(FieldBarcode)):
		return stockRow
	case isDetail(at(FieldLot)) || isDetail(at(FieldExpiresOn)):
		return namelessRow
	case slices.ContainsFunc(row.cells, mentionsTotal):
		return totalRow
	case !isFilled(quantity):
		return headingRow
	case isFilled(name) || isFilled(at(FieldLocation)):
		return namelessRow
	}
	return totalRow
}

// classifyProduct is classify for a catalogue.
func (r *reader) classifyProduct(row record) rowKind {
	sku, name := r.layout.cell(row, FieldSKU), r.layout.cell(row, FieldName)
	differsFromHeader := func(index int) bool { return !strings.EqualFold(row.at(index).text, r.header.at(index).text) }
	switch {
	case !slices.ContainsFunc(r.layout.read, differsFromHeader):
		return repeatedHeaderRow
	case !r.layout.isExport && totalWords.has(sku.text) && (!isFilled(name) || name == sku):
		return totalRow
	case row.filled() == 1 && len(r.file.Headers) > 2:
		return headingRow
	case isFilled(sku) || hasFigures(r.layout.cell(row, FieldBarcode)):
		return stockRow
	case slices.ContainsFunc(row.cells, func(c cell) bool { return totalWords.has(c.text) }):
		return totalRow
	}
	return namelessRow
}

// classifyNamed tells stock from a total whose label stands in the SKU or name column.
func (r *reader) classifyNamed(row record) rowKind {
	at := func(field Field) cell { return r.layout.cell(row, field) }
	sku, name, expiry := at(FieldSKU), at(FieldName), at(FieldExpiresOn)
	isUnnamed := !isFilled(name) || name == sku
	switch {
	case r.layout.isExport || isFilled(expiry) && !isUnnamed:
		return stockRow
	case totalWords.has(sku.text) && isUnnamed && !isFilled(expiry):
		return totalRow
	case totalWords.has(sku.text):
		return maybeTotalRow
	case isFilled(expiry) || isFilled(at(FieldLot)):
		return stockRow
	case isUnnamed && mentionsTotal(sku) || totalWords.has(name.text):
		return maybeTotalRow
	}
	return stockRow
}

// mentionsTotal reports whether the cell starts or ends with a word for total.
func mentionsTotal(c cell) bool {
	if c.kind != textCell || len(c.text) > maxHeaderSize {
		return false
	}
	parts := strings.Fields(c.text)
	return len(parts) > 0 && (totalWords.has(parts[0]) || len(parts) > 1 && totalWords.has(parts[len(parts)-1]))
}

// dropTotals removes each row that is labelled like a total and equals the sum
// of all rows above it, or of those since the last total.
func (r *reader) dropTotals() {
	if len(r.maybeTotals) > 0 {
		var all, group allocation.Amount
		maybe, kept, groupStart := r.maybeTotals, r.file.Rows[:0], 0
		for i, row := range r.file.Rows {
			if len(maybe) > 0 && maybe[0] == i {
				maybe = maybe[1:]
				if isTotalOf(row, kept[groupStart:], group) || isTotalOf(row, kept, all) {
					group, groupStart, r.totalRows = allocation.Amount{}, len(kept), append(r.totalRows, row.Number)
					r.file.SkippedRows++
					continue
				}
				r.warnings.Note(row.Number, r.file.Columns[FieldSKU], "cell.like_a_total", quoteName("text", row.SKU))
			}
			all, group, kept = all.Add(row.Quantity), group.Add(row.Quantity), append(kept, row)
		}
		r.file.Rows = kept
	}
}

func (r *reader) warnOfTotals() {
	if len(r.totalRows) > 0 {
		slices.Sort(r.totalRows)
		r.warnings.Note(0, "", "file.totals_skipped", listRows(r.totalRows))
	}
}

// isTotalOf wants more than an equal quantity from the total of a single row: it must name that row's SKU.
func isTotalOf(row Row, rows []Row, sum allocation.Amount) bool {
	return row.Quantity.Equal(sum) && (len(rows) > 1 || len(rows) == 1 && strings.Contains(row.SKU, rows[0].SKU))
}
