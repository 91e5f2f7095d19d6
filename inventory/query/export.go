package query

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/sheet"
)

// exportRows is how many rows an export reads at a time.
const exportRows = 2000

// Export is a whole list as a file, read in one snapshot. It waits in the temporary
// directory, so a slow client holds nothing in the database.
type Export = sheet.File

// ExportBatches is Batches as a file that can be imported again.
func (r *Reader) ExportBatches(
	ctx context.Context, actor access.Actor, f BatchFilter, format sheet.Format,
) (*Export, error) {
	return export(ctx, r, actor, format, f.list(), batchColumns)
}

// ExportProducts is Products as a file that can be imported again.
func (r *Reader) ExportProducts(
	ctx context.Context, actor access.Actor, f ProductFilter, format sheet.Format,
) (*Export, error) {
	f.Retired = cmp.Or(f.Retired, WithRetired)
	return export(ctx, r, actor, format, f.list(), productColumns)
}

// ExportStock is Stock as a file.
func (r *Reader) ExportStock(
	ctx context.Context, actor access.Actor, f StockFilter, format sheet.Format,
) (*Export, error) {
	return export(ctx, r, actor, format, f.list(), stockColumns)
}

// ExportLedger is Ledger as a file.
func (r *Reader) ExportLedger(
	ctx context.Context, actor access.Actor, f LedgerFilter, format sheet.Format,
) (*Export, error) {
	return export(ctx, r, actor, format, f.list(), entryColumns)
}

// ExportExpiring is Expiring as a file.
func (r *Reader) ExportExpiring(
	ctx context.Context, actor access.Actor, f ExpiryFilter, format sheet.Format,
) (*Export, error) {
	return export(ctx, r, actor, format, f.list(), expiryColumns)
}

// ExportTrace is Trace as a file, of one recall or of several.
func (r *Reader) ExportTrace(
	ctx context.Context, actor access.Actor, recalls []allocation.ID, format sheet.Format,
) (*Export, error) {
	return export(ctx, r, actor, format, traceList(recalls...), traceColumns)
}

// export ignores the filter's limit and cursor.
func export[T any](
	ctx context.Context, r *Reader, actor access.Actor, format sheet.Format, l list[T], columns []column[T],
) (*Export, error) {
	return read(ctx, r, r.history, actor, func(v *view) (*Export, error) {
		spool, err := os.CreateTemp("", "fefo-export-")
		if err != nil {
			return nil, err
		}
		// Without a name, the file goes when it is closed, or when the server dies.
		if err := cmp.Or(os.Remove(spool.Name()), writeList(v, spool, format, l, columns)); err != nil {
			return nil, errors.Join(err, spool.Close())
		}
		if _, err := spool.Seek(0, io.SeekStart); err != nil {
			return nil, errors.Join(err, spool.Close())
		}
		return &Export{Name: l.name, Format: format, ReadSeekCloser: spool}, nil
	})
}

func writeList[T any](v *view, w io.Writer, format sheet.Format, l list[T], columns []column[T]) error {
	file, err := sheet.NewWriter(w, format, mapped(columns, func(c column[T]) sheet.Column { return c.Column }))
	if err != nil {
		return err
	}
	defer file.Discard()
	err = l.eachPart(v, exportRows, func(rows []listed[T]) error { return writeRows(file, columns, rows) })
	if err != nil {
		return err
	}
	return file.Close()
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
