package stockfile

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/fefo/fefo/internal/fault"
)

const maxHeaderSize = 200 // bytes; a longer cell is a note

// remark is a unit or hint after a header: "Qty (pcs)", or in Russian "Количество, шт.".
var remark = regexp.MustCompile(`\s*[(\[（][^(\[（]*[)\]）][\s*]*$|,\s*\p{Cyrillic}{1,3}\.?$`)

var errSeenEnough = errors.New("the header is found")

// header is a row, and the columns in it that each field could be read from.
type header struct {
	record
	candidates map[Field][]int
	isComplete bool // it has the columns that the file needs
	hasBody    bool
}

func newHeader(row record, opts Options) header {
	h := header{record: row, candidates: matchFields(row, opts)}
	for field, found := range h.candidates {
		if sku := h.candidates[FieldSKU]; len(sku) > 0 {
			h.isComplete = h.isComplete || field == FieldQuantity || opts.IsCatalogue && found[0] != sku[0]
		}
	}
	return h
}

// isFollowedBy reports whether a row is plainly data, so that no later one can be the header.
func (h header) isFollowedBy(row record) bool {
	telling := h.candidates[FieldQuantity]
	if len(telling) == 0 {
		telling = h.candidates[FieldSKU]
	}
	return h.isComplete && strings.ContainsFunc(row.at(telling[0]).text, isDigit)
}

func (h header) beats(other header) bool {
	if h.isComplete != other.isComplete {
		return h.isComplete
	}
	return cmp.Or(cmp.Compare(len(h.candidates), len(other.candidates)), cmp.Compare(h.filled(), other.filled())) > 0
}

// findHeader returns the likeliest row among those above the first row of stock.
func findHeader(t table, opts Options) (header, error) {
	var best header
	seen := 0
	err := t.scan(func(row record) error {
		best.hasBody = seen > 0
		seen++
		if seen > MaxTitleRows || best.isFollowedBy(row) {
			return errSeenEnough
		}
		if next := newHeader(row, opts); next.beats(best) {
			next.record = row.clone()
			best = next
		}
		return nil
	})
	if errors.Is(err, errSeenEnough) || errors.Is(err, errScanAgain) {
		err = nil
	}
	return best, err
}

func headerKey(text string) string {
	if len(text) > maxHeaderSize {
		return ""
	}
	return wordKey(remark.ReplaceAllString(text, ""))
}

func matchFields(row record, opts Options) map[Field][]int {
	keys := make([]string, len(row.cells))
	for i, c := range row.cells {
		keys[i] = headerKey(c.text)
	}
	// In fefo's own lists of batches, "available" is the part of the quantity that sells now.
	available := slices.Index(keys, "available")
	if available >= 0 && slices.Contains(keys, "sellablequantity") && slices.Contains(keys, "quantity") {
		keys[available] = ""
	}
	candidates := map[Field][]int{}
	taken := map[int][]Field{}
	for field, name := range opts.Columns {
		if found := findChosen(row, name); len(found) > 0 {
			candidates[field], taken[found[0]] = found, append(taken[found[0]], field)
		}
	}
	for _, field := range opts.fields() {
		if _, isChosen := opts.Columns[field]; isChosen {
			continue
		}
		isFree := func(i int) bool {
			return len(taken[i]) == 0 || slices.ContainsFunc(taken[i], func(f Field) bool { return mayShare(field, f) })
		}
		for _, tier := range headerNames[field] {
			if found := indexes(len(keys), func(i int) bool { return tier[keys[i]] && isFree(i) }); len(found) > 0 {
				candidates[field] = found
				break
			}
		}
	}
	barcodes := candidates[FieldBarcode]
	if len(candidates[FieldSKU]) == 0 && len(barcodes) > 0 && trim(opts.Columns[FieldSKU]) == "" {
		candidates[FieldSKU] = barcodes[:1]
	}
	return candidates
}

// mayShare reports whether a field can be read from a column that was chosen for another.
func mayShare(field, chosen Field) bool {
	return chosen == FieldSKU && (field == FieldName || field == FieldBarcode) ||
		chosen == FieldBarcode && field == FieldSKU
}

func findChosen(row record, name string) []int {
	name = trim(name)
	if name == "" {
		return nil
	}
	if exact := indexes(len(row.cells), func(i int) bool { return row.cells[i].text == name }); len(exact) > 0 {
		return exact
	}
	key := wordKey(name)
	return indexes(len(row.cells), func(i int) bool {
		return key != "" && len(row.cells[i].text) <= maxHeaderSize && wordKey(row.cells[i].text) == key
	})
}

func indexes(n int, match func(int) bool) []int {
	var found []int
	for i := range n {
		if match(i) {
			found = append(found, i)
		}
	}
	return found
}

// layout says which column holds each field.
type layout struct {
	columns  map[Field]int
	read     []int // the values of columns; a slice is quicker to walk for each row
	blocking []int // other columns that turned out to block stock
	isExport bool
}

func (l layout) has(field Field) bool {
	_, found := l.columns[field]
	return found
}

func (l layout) cell(row record, field Field) cell {
	if index, found := l.columns[field]; found {
		return row.at(index)
	}
	return cell{}
}

// layOut gives each field its column, or asks.
func (r *reader) layOut() {
	r.layout.columns, r.file.Columns, r.columns = map[Field]int{}, map[Field]string{}, map[Field]*column{}
	for _, c := range r.header.cells {
		if isFilled(c) && len(c.text) <= maxHeaderSize {
			r.file.Headers = append(r.file.Headers, strings.Map(plainSpace, c.text))
		}
	}
	if r.header.number == 0 {
		r.errors.Note(0, "", "file.empty")
		return
	}
	headers := exportHeaders
	if r.opts.IsCatalogue {
		headers = CatalogueFields()
	}
	r.layout.isExport = !slices.ContainsFunc(headers, func(name string) bool {
		return !slices.Contains(r.file.Headers, name)
	})
	for _, field := range r.opts.fields() {
		r.layOutField(field)
	}
	if !r.isSettled(FieldUnit) {
		r.file.QuantityRemark = strings.Trim(remark.FindString(r.file.Columns[FieldQuantity]), " ()[]（）*,.")
	}
	if r.layout.isExport && !r.opts.IsCatalogue {
		at := slices.IndexFunc(r.header.cells, func(c cell) bool { return c.text == fieldVersion })
		r.layout.columns[fieldVersion], r.layout.read = at, append(r.layout.read, at)
	}
}

func (r *reader) layOutField(field Field) {
	found, row := r.header.candidates[field], r.header.number
	var names []string
	for _, index := range found {
		names = append(names, strings.Map(plainSpace, r.header.cells[index].text))
	}
	// Further columns of blocked units are added to the first.
	takesFirst := field == FieldName || field == FieldFrozen || field == FieldDamaged
	if len(found) > 1 && (field == FieldBarcode || field == FieldUnit || field == FieldPack) {
		takesFirst = true
		r.warnings.Note(0, names[0], "column.first_of_several", fault.Field("field", field), quoteAll("headers", names))
	}
	switch {
	case len(found) == 1, len(found) > 1 && takesFirst:
		r.layout.columns[field], r.file.Columns[field] = found[0], names[0]
		r.layout.read = append(r.layout.read, found[0])
		if slices.Contains(columnWideFields, field) {
			r.columns[field] = r.newColumn(names[0])
			r.columnList = append(r.columnList, indexedColumn{found[0], r.columns[field]})
		}
	case len(found) > 1 && names[0] == names[1]:
		r.errors.Note(row, names[0], "column.header_twice", fault.Field("field", field))
	case len(found) > 1:
		r.errors.Ask(OptionColumn, row, names[0],
			fault.Say("column.ambiguous", fault.Field("field", field), quoteAll("headers", names)),
			fault.Say("advice.choose_column", fault.Field("field", field)))
	case trim(r.opts.Columns[field]) != "":
		r.errors.Ask(OptionColumn, row, "",
			fault.Say("column.no_such_header", quoteName("header", r.opts.Columns[field]), fault.Field("field", field)),
			fault.Say("advice.headers", quoteAll("headers", r.file.Headers)))
	case field == FieldSKU, field == FieldQuantity:
		r.errors.Ask(OptionColumn, row, "",
			fault.Say("column.not_recognised", fault.Field("field", field), quoteAll("headers", r.file.Headers)),
			fault.Say("advice.name_column", fault.Field("field", field)))
	}
}
