package importer

import (
	"cmp"
	"slices"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/stockfile"
	"github.com/fefo/fefo/inventory/internal/stocktaking"
	"github.com/fefo/fefo/inventory/internal/store"
)

// CountFileOptions settle what a stocktake's file leaves open.
type CountFileOptions struct {
	CountedAt   string   `json:"counted_at" query:"counted_at" doc:"Required: when the shelves were counted, in RFC 3339, or now."`
	Add         bool     `json:"add,omitzero" query:"add" doc:"Add to the earlier lines for the same stock and place. By default the rows are a recount, so a file that is sent twice counts once."`
	Sheet       string   `json:"sheet,omitzero" query:"sheet"`
	DateOrder   string   `json:"date_order,omitzero" query:"date_order" enum:"dmy,mdy,ymd"`
	DecimalMark string   `json:"decimal_mark,omitzero" query:"decimal_mark" enum:"point,comma"`
	Encoding    string   `json:"encoding,omitzero" query:"encoding"`
	Columns     []string `json:"columns,omitempty" query:"column" doc:"FIELD=HEADER. Repeat it for each field."`
}

// Check is for before the file is received.
func (o CountFileOptions) Check(now time.Time) (Request, error) {
	request, err := Options{
		Existing: ExistingCount, CountedAt: o.CountedAt, Sheet: o.Sheet, DateOrder: o.DateOrder,
		DecimalMark: o.DecimalMark, Encoding: o.Encoding, Columns: o.Columns,
	}.Check(now)
	if o.CountedAt == "" {
		return request, fault.BadField("counted_at", "option.bad_count_time")
	}
	return request, err
}

// CountFile is what a file added to a stocktake.
type CountFile struct {
	StocktakeID   allocation.ID      `json:"stocktake_id"`
	Rows          int                `json:"rows"`
	SkippedRows   int                `json:"skipped_rows" doc:"Totals, headings, and rows of other warehouses."`
	TotalQuantity amount             `json:"total_quantity"`
	Columns       map[string]string  `json:"columns" doc:"The header from which each field was read."`
	Warnings      []fault.FieldError `json:"warnings"`
}

// countSheet is a file on its way into a stocktake.
type countSheet struct {
	*CheckedFile
	scope            allocation.StocktakeScope
	adds             bool
	errors, warnings fileProblems
}

// EnterInto makes each row a line of a stocktake that is open.
func (f *CheckedFile) EnterInto(t *store.Txn, stocktake *allocation.Stocktake, adds bool) (*CountFile, error) {
	if f.countedAt.Before(stocktake.OpenedAt.Truncate(time.Minute)) {
		return nil, fault.BadField("counted_at", "stocktake.before_opening")
	}
	if err := stocktaking.RequireRoom(t, stocktake, len(f.Rows)); err != nil {
		return nil, err
	}
	sheet := &countSheet{
		f, stocktake.Scope(), adds, problemsOf(f.File, stockfile.MaxErrors), problemsOf(f.File, stockfile.MaxWarnings),
	}
	if err := inParts(f.products, func(part []productRows) error { return sheet.enterPart(t, part) }); err != nil {
		return nil, err
	}
	summary := f.summary()
	return &CountFile{
		stocktake.ID, summary.Rows, summary.SkippedRows, summary.TotalQuantity, f.Columns,
		slices.Concat(sheet.warnings.List(), f.Warnings),
	}, sheet.errors.err()
}

func (c *countSheet) enterPart(t *store.Txn, part []productRows) error {
	books, err := t.ShelfBooks(c.scope.Stocktake, allocation.Map(part, productRows.sku))
	if err != nil {
		return err
	}
	var errors, warnings fileProblems
	err = t.Do(func(s *allocation.Stock) error {
		errors, warnings = problemsOf(c.File, stockfile.MaxErrors), problemsOf(c.File, stockfile.MaxWarnings)
		var lines []allocation.StocktakeLine
		for _, rows := range part {
			lines = append(lines, c.linesOf(s, books[rows.sku()], rows, &errors, &warnings)...)
		}
		s.EnterLines(c.scope.ID, lines)
		return nil
	})
	if err != nil {
		return err
	}
	c.errors.Merge(&errors.Problems)
	c.warnings.Merge(&warnings.Problems)
	return t.Flush()
}

func (c *countSheet) linesOf(
	s *allocation.Stock, books allocation.ShelfBooks, rows productRows, errors, warnings *fileProblems,
) (lines []allocation.StocktakeLine) {
	for _, r := range rows {
		line := allocation.StocktakeLine{
			Quantity: r.Quantity, Frozen: r.Frozen, Damaged: r.Damaged, CountedAt: c.countedAt,
		}
		unmeasurable := books.CheckQuantity(r.Quantity)
		seen := r.Seen()
		// A file cannot say that there is no lot but by an empty cell, as the sheet of uncounted stock does.
		seen.NoLot = seen.Lot == "" && c.Columns[stockfile.FieldLot] != "" && books.HasWithoutLot(seen.ExpiresOn)
		line, err := s.SettleLine(c.scope, books, seen, line)
		if err := cmp.Or(unmeasurable, err); err != nil {
			errors.check(r, err)
			continue
		}
		if r.Recalled && !anyCatches(books.Recalls, books.Warehouse.Code, line.Seen().Label) {
			line.Frozen = r.Quantity.Sub(r.Damaged)
		}
		warning := s.WarnOfLine(books, &line)
		if !warning.IsZero() {
			warnings.Add(r.Number, c.Columns[stockfile.FieldLot], warning)
		}
		lines = append(lines, line)
	}
	if !c.adds {
		allocation.MarkRecounts(lines)
	}
	return lines
}
