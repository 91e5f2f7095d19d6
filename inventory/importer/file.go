package importer

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/stockfile"
	"github.com/fefo/fefo/inventory/internal/store"
)

const previewRows = 10

// CheckedFile is a stock file that has passed every check that needs no
// transaction. Nothing changes it, since the transaction may be run again.
type CheckedFile struct {
	*stockfile.File
	Warehouses  []*allocation.Warehouse          // that its rows go to, by code
	byCell      map[string]*allocation.Warehouse // nil when the request names the one
	options     Options
	countedAt   time.Time       // zero unless it is given
	products    []productRows   // by SKU, and then by warehouse
	sharedGTINs map[string]bool // those that it gives to several products
}

// productRows is the rows of one SKU in one warehouse, in the file's order.
type productRows []*stockfile.Row

func (p productRows) sku() string { return p[0].SKU }

// fileProblems gathers errors or warnings about the cells of a file.
type fileProblems struct {
	stockfile.Problems
	file *stockfile.File
}

func problemsOf(file *stockfile.File, limit int) fileProblems {
	return fileProblems{stockfile.Problems{Limit: limit}, file}
}

func (p *fileProblems) at(row *stockfile.Row, field stockfile.Field, key fault.Key, params ...fault.Param) {
	p.Note(row.Number, p.column(field), key, params...)
}

// column is the header that a field was read from, also where it has no column of its own.
func (p *fileProblems) column(field stockfile.Field) string {
	columns := p.file.Columns
	switch field {
	case stockfile.FieldUnit:
		return cmp.Or(columns[field], columns[stockfile.FieldQuantity])
	case stockfile.FieldBarcode:
		return cmp.Or(columns[field], columns[stockfile.FieldSKU])
	}
	return columns[field]
}

// check files an error that was worded for a field of a request.
func (p *fileProblems) check(row *stockfile.Row, err error) {
	if err != nil {
		problem := fault.As(err).Errors[0]
		p.Add(row.Number, p.file.Columns[problem.Field], problem.Message)
	}
}

func (p *fileProblems) err() error {
	if p.Count() == 0 {
		return nil
	}
	return p.Refusal(p.file)
}

// Read holds each row to the limits of a receipt line, finds its product, and brings it to that product's unit.
// Without a warehouse, each row goes to its own.
func (r Request) Read(
	ctx context.Context, upload *stockfile.Upload, db *store.Store, actor access.Actor, warehouse *allocation.Warehouse,
) (*CheckedFile, error) {
	file, err := upload.Read(ctx, r.reader)
	if err != nil {
		return nil, err
	}
	f := &CheckedFile{File: file, options: r.Options, countedAt: r.countedAt}
	errors := problemsOf(file, stockfile.MaxErrors)
	if warehouse != nil {
		f.keepRowsOf(warehouse, &errors)
	} else if err := f.findWarehouses(ctx, db, actor, &errors); err != nil {
		return nil, err
	}
	if err := findByBarcode(ctx, db, file, &errors); err != nil {
		return nil, err
	}
	for i := range f.Rows {
		checkTexts(&f.Rows[i], &errors)
	}
	if errors.Count() > 0 {
		return nil, errors.err()
	}
	f.products = groupRows(f.Rows, func(a, b *stockfile.Row) int {
		if order := strings.Compare(a.SKU, b.SKU); order != 0 {
			return order
		}
		return cmp.Compare(f.warehouseOf(a).ID, f.warehouseOf(b).ID)
	})
	if err := f.bringToUnits(ctx, db, &errors); err != nil {
		return nil, err
	}
	for i := range f.Rows {
		errors.check(&f.Rows[i], checkRowCost(&f.Rows[i]))
	}
	f.sharedGTINs = sharedGTINs(f.Rows)
	return f, errors.err()
}

func checkTexts(r *stockfile.Row, errors *fileProblems) {
	for _, err := range [...]error{
		allocation.CheckCode("sku", r.SKU, allocation.MaxSKU), fault.CheckText("name", r.Name, allocation.MaxName),
		allocation.CheckLot(r.Lot), fault.CheckText("location", r.Location, allocation.MaxLocation),
		fault.CheckText("unit", r.Unit, allocation.MaxUnit),
	} {
		errors.check(r, err)
	}
}

// groupRows puts together those that compare as equal. Each group is in the file's order.
func groupRows(all []stockfile.Row, compare func(a, b *stockfile.Row) int) (groups []productRows) {
	rows := make([]*stockfile.Row, len(all))
	for i := range rows {
		rows[i] = &all[i]
	}
	slices.SortFunc(rows, func(a, b *stockfile.Row) int { return cmp.Or(compare(a, b), a.Number-b.Number) })
	for start, i := 0, 1; i <= len(rows); i++ {
		if i == len(rows) || compare(rows[i], rows[start]) != 0 {
			groups, start = append(groups, rows[start:i]), i
		}
	}
	return groups
}

// eachSKU gives the rows of each product in all its warehouses, with the index of the first of them.
func eachSKU(products []productRows) iter.Seq2[int, productRows] {
	return func(yield func(int, productRows) bool) {
		for start, i := 0, 1; i <= len(products); i++ {
			if i < len(products) && products[i].sku() == products[start].sku() {
				continue
			}
			rows := products[start]
			if i > start+1 {
				rows = slices.Concat(products[start:i]...)
			}
			if !yield(start, rows) {
				return
			}
			start = i
		}
	}
}

// checkRowCost leaves the digits of each amount to the reader.
func checkRowCost(r *stockfile.Row) (err error) {
	if r.Quantity.IsPositive() && r.TotalCost != nil {
		_, err = allocation.LineCost(allocation.Measured{Quantity: r.Quantity}, nil, r.TotalCost)
	}
	return err
}

func rowCost(r *stockfile.Row) amount {
	if r.TotalCost != nil {
		return *r.TotalCost
	}
	// Only a total can be wrong.
	cost, _ := allocation.LineCost(allocation.Measured{Quantity: r.Quantity}, r.UnitCost, nil)
	return cost
}

// summary is the part of the reply that the file alone decides.
func (f *CheckedFile) summary() Import {
	reply := Import{
		DryRun: f.options.DryRun, Warehouse: f.options.Warehouse, Sheet: f.Sheet, Rows: len(f.Rows),
		SkippedRows: f.SkippedRows, Columns: f.Columns, Headers: f.Headers,
	}
	for i := range f.Rows {
		r := &f.Rows[i]
		reply.TotalQuantity = reply.TotalQuantity.Add(r.Quantity)
		if r.Quantity.IsZero() {
			reply.ZeroQuantityRows++
		}
		if i < previewRows {
			reply.FirstRows = append(reply.FirstRows, f.show(r))
		}
	}
	return reply
}

func (f *CheckedFile) show(r *stockfile.Row) ImportRow {
	return ImportRow{
		Row: r.Number, SKU: r.SKU, Name: r.Name, Lot: r.Lot, ExpiresOn: r.ExpiresOn, Location: r.Location,
		Quantity: r.Quantity, UnitCost: r.UnitCost, TotalCost: r.TotalCost,
		Warehouse: f.ownWarehouse(r), Barcode: cmp.Or(r.GTINs...), Unit: r.Unit, PackSize: r.PackSize,
	}
}
