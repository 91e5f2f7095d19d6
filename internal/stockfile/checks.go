package stockfile

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

// checkShape looks for what makes whole rows or columns unsafe to read.
func (r *reader) checkShape() {
	switch header := r.file.Columns[FieldSKU]; {
	case len(r.file.Rows) == 0 && r.withoutSKU > 0:
		r.errors = Problems{Limit: MaxErrors} // one question, in place of an error for each row
		r.errors.Ask(OptionColumn, r.header.number, header, fault.Say("column.empty"),
			fault.Say("advice.choose_sku_column"))
	case len(r.file.Rows) == 0 && r.errors.Count() == 0 && r.opts.IsCatalogue:
		r.errors.Note(r.header.number, "", "file.no_products")
	case len(r.file.Rows) == 0 && r.errors.Count() == 0:
		r.errors.Note(r.header.number, "", "file.no_rows")
	}
	// A separator at the end of every row is a habit. In a few rows, it is a value split in two.
	if len(r.overlong) < len(r.file.Rows) {
		for _, row := range r.overlong {
			r.refuseOverlong(row)
		}
	}
	if r.table.merged != nil {
		for _, merged := range r.table.merged() {
			r.checkMerged(merged)
		}
	}
}

// checkMerged refuses a cell that shows one value beside several rows of stock but holds it in the first only.
func (r *reader) checkMerged(merged area) {
	byNumber := func(row Row, number int) int { return cmp.Compare(row.Number, number) }
	below, _ := slices.BinarySearchFunc(r.file.Rows, merged.top+1, byNumber)
	if below == len(r.file.Rows) || r.file.Rows[below].Number > merged.bottom {
		return
	}
	check := func(index int, header string) {
		if merged.left <= index && index <= merged.right {
			r.errors.Note(merged.top, header, "cell.merged", fault.Int("row", merged.bottom))
		}
	}
	for _, field := range r.opts.fields() {
		if index, found := r.layout.columns[field]; found && field != FieldName && field != FieldBarcode {
			check(index, r.file.Columns[field])
		}
	}
	for _, index := range r.layout.blocking {
		check(index, strings.Map(plainSpace, r.header.at(index).text))
	}
}

// checkRows judges the rows against each other.
func (r *reader) checkRows() {
	amountsAreSound := r.errors.Count() == 0
	var undated []*Row
	for i := range r.file.Rows {
		row := &r.file.Rows[i]
		if amountsAreSound && row.Quantity.Less(row.Frozen.Add(row.Damaged)) {
			r.errors.Note(row.Number, r.file.Columns[FieldQuantity], "cell.less_than_blocked")
		}
		if row.Quantity.IsZero() {
			r.file.ZeroQuantityRows++
		} else if row.ExpiresOn.IsZero() && !row.NoExpiry {
			undated = append(undated, row)
		}
	}
	r.checkBlankExpiries(undated)
	if r.errors.Count() == 0 {
		r.warnOfRepeats()
		r.warnOfBlankCosts()
		r.warnOfUndatedLots(undated)
	}
}

// warnOfUndatedLots points out blanks that are likely gaps: a pack that has a lot mostly has a date too.
func (r *reader) warnOfUndatedLots(undated []*Row) {
	if !r.layout.has(FieldExpiresOn) {
		return
	}
	var numbers []int
	for _, row := range undated {
		if row.Lot != "" {
			numbers = append(numbers, row.Number)
		}
	}
	if len(numbers) > 0 {
		r.warnings.Note(0, r.file.Columns[FieldExpiresOn], "file.rows_without_expiry", listRows(numbers))
	}
}

func (r *reader) warnOfBlankCosts() {
	header := cmp.Or(r.file.Columns[FieldUnitCost], r.file.Columns[FieldTotalCost])
	if header == "" {
		return
	}
	var blank []int
	for i := range r.file.Rows {
		if row := &r.file.Rows[i]; row.UnitCost == nil && row.TotalCost == nil && !row.Quantity.IsZero() {
			blank = append(blank, row.Number)
		}
	}
	if len(blank) > 0 {
		r.warnings.Note(0, header, "file.rows_without_cost", listRows(blank))
	}
}

func (r *reader) checkBlankExpiries(undated []*Row) {
	if len(undated) == 0 {
		return
	}
	datedAt := map[string]int{}
	for _, row := range slices.Backward(r.file.Rows) {
		if !row.ExpiresOn.IsZero() {
			datedAt[row.SKU] = row.Number
		}
	}
	for _, row := range undated {
		if dated, found := datedAt[row.SKU]; found {
			r.errors.Note(row.Number, r.file.Columns[FieldExpiresOn], "cell.expiry_missing",
				fault.Int("row", dated), quoteName("code", row.SKU))
		}
	}
}

func (r *reader) warnOfRepeats() {
	type lot struct{ sku, lot string }
	type place struct {
		lot
		warehouse, location string
		unit, pack, gtins   string
		expiresOn           allocation.Date
	}
	eachRepeat(r.file.Rows, func(row *Row) place {
		return place{
			lot{row.SKU, row.Lot}, row.Warehouse, row.Location, row.Unit, row.Pack, strings.Join(row.GTINs, ""),
			row.ExpiresOn,
		}
	},
		func(first, row *Row) {
			if !row.Quantity.IsZero() && !first.Quantity.IsZero() {
				r.warnings.Note(row.Number, "", "cell.repeats_row",
					fault.Int("row", first.Number), quoteName("code", row.SKU))
			}
		})
	eachRepeat(r.file.Rows, func(row *Row) lot { return lot{row.SKU, row.Lot} }, func(first, row *Row) {
		if row.Lot != "" && row.ExpiresOn != first.ExpiresOn {
			r.warnings.Note(row.Number, r.file.Columns[FieldExpiresOn], "cell.other_expiry",
				quoteName("lot", row.Lot), quoteName("code", row.SKU), fault.Int("row", first.Number))
		}
	})
}

// eachRepeat visits every row whose key an earlier row has. It keeps hashes, a fifth the size of the keys.
func eachRepeat[Key comparable](rows []Row, key func(*Row) Key, visit func(first, row *Row)) {
	seed, firsts := maphash.MakeSeed(), make(map[uint64]*Row, len(rows))
	for i := range rows {
		row := &rows[i]
		hash := maphash.Comparable(seed, key(row))
		if first, found := firsts[hash]; !found {
			firsts[hash] = row
		} else if key(first) == key(row) {
			visit(first, row)
		}
	}
}
