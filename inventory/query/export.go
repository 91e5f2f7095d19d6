package query

import (
	"context"
	"io"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/sheet"
)

// exportRows is how many rows an export reads at a time.
const exportRows = 2000

// Export is a whole list, ready to be sent once. Its filter and the actor have
// been checked, so that a refusal comes before any byte of the file.
//
// Each part is read in a snapshot of its own and sent afterwards, so a slow
// client holds nothing in the database. A row that changes meanwhile is
// exported as it is when its part is read.
type Export struct {
	Name  string // for the file, without an extension
	write func(ctx context.Context, w io.Writer, format sheet.Format) error
}

// Write sends every row. It ignores the filter's limit and cursor.
func (e *Export) Write(ctx context.Context, w io.Writer, format sheet.Format) error {
	return e.write(ctx, w, format)
}

// ExportBatches is Batches as a file that can be imported again.
func (r *Reader) ExportBatches(ctx context.Context, actor access.Actor, f BatchFilter) (*Export, error) {
	return export(ctx, r, actor, f.list(), batchColumns)
}

// ExportStock is Stock as a file.
func (r *Reader) ExportStock(ctx context.Context, actor access.Actor, f StockFilter) (*Export, error) {
	return export(ctx, r, actor, f.list(), stockColumns)
}

// ExportLedger is Ledger as a file.
func (r *Reader) ExportLedger(ctx context.Context, actor access.Actor, f LedgerFilter) (*Export, error) {
	return export(ctx, r, actor, f.list(), entryColumns)
}

// ExportExpiring is Expiring as a file.
func (r *Reader) ExportExpiring(ctx context.Context, actor access.Actor, f ExpiryFilter) (*Export, error) {
	return export(ctx, r, actor, f.list(), expiryColumns)
}

// ExportTrace is Trace as a file, of one recall or of several.
func (r *Reader) ExportTrace(ctx context.Context, actor access.Actor, recalls ...allocation.ID) (*Export, error) {
	return export(ctx, r, actor, traceList(recalls...), traceColumns)
}

func export[T any](ctx context.Context, r *Reader, actor access.Actor, l list[T], columns []column[T]) (*Export, error) {
	fetch := func(ctx context.Context, after position) ([]listed[T], error) {
		return read(ctx, r, r.history, actor, func(v *view) ([]listed[T], error) { return l.fetch(v, after, exportRows) })
	}
	rows, err := fetch(ctx, position{})
	if err != nil {
		return nil, err
	}
	return &Export{l.name, func(ctx context.Context, w io.Writer, format sheet.Format) error {
		file, err := sheet.NewWriter(w, format, mapped(columns, func(c column[T]) sheet.Column { return c.Column }))
		if err != nil {
			return err
		}
		defer file.Discard()
		for {
			if err := writeRows(file, columns, rows); err != nil {
				return err
			}
			if len(rows) < exportRows {
				return file.Close()
			}
			if rows, err = fetch(ctx, l.end(rows)); err != nil {
				return err
			}
		}
	}}, nil
}

func writeRows[T any](file sheet.Writer, columns []column[T], rows []listed[T]) error {
	cells := make([]string, len(columns))
	for i := range rows {
		for j, c := range columns {
			cells[j] = c.cell(&rows[i].item)
		}
		if err := file.Write(cells); err != nil {
			return err
		}
	}
	return nil
}
