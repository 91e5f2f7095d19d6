package importer

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/stockfile"
)

const previewRows = 10

// CheckedFile is a stock file that has passed every check that needs no
// transaction. Nothing changes it, since the transaction may be run again.
type CheckedFile struct {
	*stockfile.File
	warehouse *allocation.Warehouse
	options   Options
	countedAt time.Time     // zero unless it is given
	products  []productRows // by SKU, the order in which locks are taken
}

// productRows is the rows of one SKU, in the file's order.
type productRows []*stockfile.Row

func (p productRows) sku() string { return p[0].SKU }

// fileProblems gathers errors or warnings about the cells of a file.
type fileProblems struct {
	stockfile.Problems
	file *stockfile.File
}

func (f *CheckedFile) problems(limit int) fileProblems {
	return fileProblems{stockfile.Problems{Limit: limit}, f.File}
}

func (p *fileProblems) at(row *stockfile.Row, field stockfile.Field, key fault.Key, params ...fault.Param) {
	p.Note(row.Number, p.file.Columns[field], key, params...)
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

// Read holds each row to the limits of a receipt line.
func (r Request) Read(
	ctx context.Context, upload *stockfile.Upload, warehouse *allocation.Warehouse,
) (*CheckedFile, error) {
	file, err := upload.Read(ctx, r.reader)
	if err != nil {
		return nil, err
	}
	f := &CheckedFile{File: file, warehouse: warehouse, options: r.Options, countedAt: r.countedAt}
	errors := f.problems(stockfile.MaxErrors)
	f.keepOwnRows(&errors)
	rows := make([]*stockfile.Row, len(f.Rows))
	for i := range rows {
		r := &f.Rows[i]
		for _, err := range [...]error{
			allocation.CheckCode("sku", r.SKU, allocation.MaxSKU), fault.CheckText("name", r.Name, allocation.MaxName),
			allocation.CheckLot(r.Lot), fault.CheckText("location", r.Location, allocation.MaxLocation),
			checkRowCost(r),
		} {
			errors.check(r, err)
		}
		rows[i] = r
	}
	slices.SortFunc(rows, func(a, b *stockfile.Row) int {
		return cmp.Or(strings.Compare(a.SKU, b.SKU), a.Number-b.Number)
	})
	for start, i := 0, 1; i <= len(rows); i++ {
		if i == len(rows) || rows[i].SKU != rows[start].SKU {
			f.products, start = append(f.products, rows[start:i]), i
		}
	}
	return f, errors.err()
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
	cost, _ := allocation.LineCost(allocation.Measured{Quantity: r.Quantity}, r.UnitCost, nil) // only a total can be wrong
	return cost
}

// keepOwnRows leaves out other warehouses' rows, when the file mixes several. A file of one may be meant
// to move, or may have its own word for this warehouse, so that only gets a warning.
func (f *CheckedFile) keepOwnRows(errors *fileProblems) {
	named := map[string]bool{}
	for i := range f.Rows {
		named[f.Rows[i].Warehouse] = true
	}
	delete(named, "")
	isOwn := func(name string) bool { return strings.EqualFold(name, f.warehouse.Code) }
	switch names, header := slices.Sorted(maps.Keys(named)), f.Columns[stockfile.FieldWarehouse]; {
	case len(names) == 0:
	case len(names) == 1:
		if !isOwn(names[0]) && !strings.EqualFold(names[0], f.warehouse.Name) {
			elsewhere := fault.Say("import.other_warehouse", fault.Excerpt("named", names[0], 60),
				fault.Text("warehouse", f.warehouse.Code))
			f.Warnings = slices.Insert(f.Warnings, 0, fault.FieldError{Column: header, Message: elsewhere})
		}
	case !slices.ContainsFunc(names, isOwn):
		errors.Ask(stockfile.OptionColumn, 0, header,
			fault.Say("import.other_warehouses", fault.Int("count", len(names)), fault.Excerpt("example", names[0], 60),
				fault.Text("warehouse", f.warehouse.Code)),
			fault.Say("advice.one_warehouse"))
	default:
		all := len(f.Rows)
		f.Rows = slices.DeleteFunc(f.Rows, func(r stockfile.Row) bool {
			return r.Warehouse != "" && !isOwn(r.Warehouse)
		})
		if others := all - len(f.Rows); others > 0 {
			f.SkippedRows += others
			leftOut := fault.Say("import.rows_left_out", fault.Int("count", others))
			f.Warnings = slices.Insert(f.Warnings, 0, fault.FieldError{Column: header, Message: leftOut})
		}
	}
}

// summary is the part of the reply that the file alone decides.
func (f *CheckedFile) summary() Import {
	reply := Import{
		DryRun: f.options.DryRun, Warehouse: f.warehouse.Code, Sheet: f.Sheet, Rows: len(f.Rows),
		SkippedRows: f.SkippedRows,
		Columns:     f.Columns, Headers: f.Headers,
	}
	for i := range f.Rows {
		r := &f.Rows[i]
		reply.TotalQuantity = reply.TotalQuantity.Add(r.Quantity)
		if r.Quantity.IsZero() {
			reply.ZeroQuantityRows++
		}
		if i < previewRows {
			reply.FirstRows = append(reply.FirstRows, ImportRow{
				r.Number, r.SKU, r.Name, r.Lot, r.ExpiresOn, r.Location, r.Quantity, r.UnitCost, r.TotalCost,
			})
		}
	}
	return reply
}
