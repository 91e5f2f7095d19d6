package stockfile

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/fefo/fefo/internal/fault"
)

const (
	zipSignature         = "PK\x03\x04"
	oldWorkbookSignature = "\xd0\xcf\x11\xe0"
)

func read(content *io.SectionReader, opts Options, memory memoryUse) (*File, error) {
	open := openText
	switch {
	case startsWith(content, oldWorkbookSignature):
		return nil, refuse("file.old_workbook")
	case startsWith(content, zipSignature):
		open = openWorkbook
	}
	source, err := open(content, opts, memory)
	if err != nil {
		return nil, err
	}
	r := newReader(source, opts, memory)
	err = r.scan()
	if errors.Is(err, errScanAgain) {
		r = newReader(r.source, opts, memory)
		err = r.scan()
	}
	if err != nil {
		return nil, err
	}
	return r.finish()
}

func startsWith(content io.ReaderAt, signature string) bool {
	start := make([]byte, len(signature))
	_, err := content.ReadAt(start, 0)
	return err == nil && string(start) == signature
}

func (o Options) check() error {
	if o.DateOrder != "" && !slices.Contains(dateOrders, o.DateOrder) {
		return fault.BadField(OptionDateOrder, "option.unknown_date_order")
	}
	if o.DecimalMark != "" && !slices.Contains(decimalMarks, o.DecimalMark) {
		return fault.BadField(OptionDecimalMark, "option.unknown_decimal_mark")
	}
	for field := range o.Columns {
		if !slices.Contains(o.fields(), field) {
			return fault.BadField(OptionColumn, "option.unknown_field",
				fault.Excerpt("name", field, 40), fault.Text("fields", strings.Join(o.fields(), ", ")))
		}
	}
	return nil
}

// source is the one table of a file that holds its stock.
type source struct {
	table  table
	header header
	sheet  string
	sheets []string // all that have stock
	unread []string // sheets with something on them, but no header that is known
	hidden []string // hidden sheets with stock, which were passed over
	size   int      // of what it holds in memory
}

// reader turns a source into a File. Text is taken row by row; dates and
// numbers wait until their whole column has been seen.
type reader struct {
	source
	opts             Options
	layout           layout
	file             File
	errors, warnings Problems
	barcodeWarnings  Problems

	memory    memoryUse
	store     *rowStore
	cellTexts *textStore

	columns       map[Field]*column
	columnList    []indexedColumn // the same; a slice is quicker to walk for each row
	unreadColumns []unreadColumn  // by index
	otherColumns  []*otherColumn
	watchedWidth  int   // the columns that were considered for otherColumns
	maybeTotals   []int // indexes in file.Rows
	totalRows     []int // row numbers
	overlong      []int // row numbers
	withoutSKU    int
	warnedOfCodes bool
	warnedOfZeros bool
	figures       *settled[string] // of a catalogue
}

func newReader(s source, opts Options, memory memoryUse) *reader {
	r := &reader{source: s, opts: opts, errors: Problems{Limit: MaxErrors}, warnings: Problems{Limit: MaxWarnings}}
	r.memory, r.barcodeWarnings = memory, Problems{Limit: maxBarcodeWarnings}
	r.memory.passing += s.size
	r.store, r.cellTexts = newRowStore(&r.memory), &textStore{used: &r.memory.passing}
	return r
}

// scan takes the table's rows, and then lets go of the table.
func (r *reader) scan() error {
	r.layOut()
	if r.errors.Count() > 0 {
		return r.refusal()
	}
	if err := r.table.scan(r.addRecord); err != nil {
		return err
	}
	r.table.scan, r.store = nil, nil
	r.memory.passing -= r.size
	return nil
}

func (r *reader) finish() (*File, error) {
	if r.opts.IsCatalogue {
		r.checkShape()
	} else if err := r.finishStock(); err != nil {
		return nil, err
	}
	if r.errors.Count() > 0 {
		return nil, r.refusal()
	}
	r.warnOfTotals()
	r.warnOfOtherSheets()
	file := r.file // a copy, so that the rest of the reader is freed
	file.Sheet, file.Warnings = r.sheet, append(r.warnings.List(), r.barcodeWarnings.List()...)
	return &file, nil
}

func (r *reader) finishStock() error {
	r.checkLocationColumn()
	blockedUnits, marks := r.readBlockColumns()
	r.checkShape()
	r.checkExpiryColumn()
	r.readDates()
	if err := r.readAmounts(blockedUnits); err != nil {
		return err
	}
	r.readStatuses(marks)
	r.columns, r.columnList, r.otherColumns, r.cellTexts = nil, nil, nil, nil // frees them for the checks
	r.dropTotals()
	if err := r.checkMemoryToBook(); err != nil {
		return err
	}
	r.checkRows()
	return nil
}

func (r *reader) warnOfOtherSheets() {
	if len(r.unread) > 0 {
		r.warnings.Note(0, "", "sheet.others_unrecognised", fault.Quote("sheet", r.sheet), quoteAll("others", r.unread))
	}
	if len(r.hidden) > 0 {
		r.warnings.Note(0, "", "sheet.others_hidden", fault.Quote("sheet", r.sheet), quoteAll("others", r.hidden))
	}
}

func (r *reader) refusal() error {
	refusal := r.errors.Refusal(&r.file)
	refusal.Sheets = r.sheets
	return refusal
}
