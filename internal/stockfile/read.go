package stockfile

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/fefo/fefo/internal/fault"
)

// Read reads a whole file or nothing. Its error holds a fault.Error: invalid_request
// for a bad option, too_large beyond a limit, else invalid_file within a Refusal.
func Read(data []byte, opts Options) (*File, error) {
	if err := opts.check(); err != nil {
		return nil, err
	}
	if len(data) > MaxFileSize {
		return nil, tooLarge("is larger than %d MiB", MaxFileSize>>20)
	}
	open := openText
	switch {
	case bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")):
		return nil, refuse("this is an old .xls workbook, or one with a password: save it as .xlsx, without a password")
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		open = openWorkbook
	}
	source, err := open(data, opts)
	if err != nil {
		return nil, err
	}
	return newReader(source, opts).read()
}

func (o Options) check() error {
	if o.DateOrder != "" && !slices.Contains(dateOrders, o.DateOrder) {
		return fault.Invalid(OptionDateOrder, "must be dmy, mdy or ymd")
	}
	if o.DecimalMark != "" && !slices.Contains(decimalMarks, o.DecimalMark) {
		return fault.Invalid(OptionDecimalMark, "must be point or comma")
	}
	for field := range o.Columns {
		if !slices.Contains(Fields(), field) {
			return fault.Invalid(OptionColumn, "names %.40q, which is not one of %s", field, strings.Join(Fields(), ", "))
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
}

// reader turns a source into a File. Text is taken row by row; dates and
// numbers wait until their whole column has been seen.
type reader struct {
	source
	opts             Options
	layout           layout
	file             File
	errors, warnings Problems

	columns       map[Field]*column
	unreadColumns []unreadColumn // by index
	otherColumns  []*otherColumn
	watchedWidth  int   // the columns that were considered for otherColumns
	maybeTotals   []int // indexes in file.Rows
	totalRows     []int // row numbers
	overlong      []int // row numbers
	withoutSKU    int
	textSize      int
	warnedOfCodes bool
}

func newReader(s source, opts Options) *reader {
	return &reader{source: s, opts: opts, errors: Problems{Limit: MaxErrors}, warnings: Problems{Limit: MaxWarnings}}
}

func (r *reader) read() (*File, error) {
	r.layOut()
	if r.errors.Count() > 0 {
		return nil, r.refusal()
	}
	err := r.table.scan(r.addRecord)
	if errors.Is(err, errScanAgain) {
		return newReader(r.source, r.opts).read()
	}
	if err != nil {
		return nil, err
	}
	r.checkLocationColumn()
	blockedUnits, marks := r.readBlockColumns()
	r.checkShape()
	r.readDates()
	r.readAmounts(blockedUnits)
	r.readStatuses(marks)
	r.columns, r.otherColumns = nil, nil // frees them for the checks
	r.dropTotals()
	r.checkRows()
	if r.errors.Count() > 0 {
		return nil, r.refusal()
	}
	r.warnOfOtherSheets()
	r.file.Sheet, r.file.Warnings = r.sheet, r.warnings.List()
	return &r.file, nil
}

func (r *reader) warnOfOtherSheets() {
	const only = "only sheet %q was read: "
	if len(r.unread) > 0 {
		r.warnings.Add(0, "", only+"no stock columns were recognised on %s", r.sheet, quoteAll(r.unread))
	}
	if len(r.hidden) > 0 {
		r.warnings.Add(0, "", only+"hidden sheets have stock too: %s", r.sheet, quoteAll(r.hidden))
	}
}

func (r *reader) refusal() error {
	refusal := r.errors.Refusal(&r.file)
	refusal.Sheets = r.sheets
	return refusal
}
