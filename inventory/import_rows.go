package inventory

import (
	"fmt"
	"maps"
	"slices"

	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/stockfile"
)

// cellNotes gathers errors or warnings about a file, up to a limit.
type cellNotes struct {
	columns map[stockfile.Field]string
	limit   int
	listed  []fault.FieldError
	count   int
}

func (n *cellNotes) add(row int, field stockfile.Field, format string, args ...any) {
	if n.count++; len(n.listed) < n.limit {
		n.listed = append(n.listed, fault.FieldError{Row: row, Column: n.columns[field], Message: fmt.Sprintf(format, args...)})
	}
}

// addOption is for an error that an option of the import settles.
func (n *cellNotes) addOption(row int, option, format string, args ...any) {
	if n.add(row, stockfile.FieldQuantity, format, args...); n.count == len(n.listed) {
		n.listed[n.count-1].Field = option
	}
}

// addFieldError files an error that was worded for a field of a request.
func (n *cellNotes) addFieldError(row int, err error) {
	if failure := fault.As(err); failure != nil {
		n.add(row, failure.Errors[0].Field, "%s", failure.Detail)
	}
}

func (n *cellNotes) fork() cellNotes {
	return cellNotes{n.columns, n.limit, slices.Clone(n.listed), n.count}
}

func (n *cellNotes) list() []fault.FieldError {
	if more := n.count - len(n.listed); more > 0 {
		return append(n.listed, fault.FieldError{Message: fmt.Sprintf("and %d more", more)})
	}
	return n.listed
}

// refusal is nil when there is no error.
func (im *importer) refusal() error {
	if im.errors.count == 0 {
		return nil
	}
	first := im.errors.listed[0]
	detail := first.Message
	if first.Row > 0 {
		detail = fmt.Sprintf("row %d: %s", first.Row, detail)
	}
	if im.errors.count > 1 {
		detail += fmt.Sprintf(" (and %d more)", im.errors.count-1)
	}
	return &stockfile.Refusal{
		Fault:   &fault.Error{Code: fault.InvalidFile, Detail: "nothing was imported; " + detail, Errors: im.errors.list()},
		Headers: im.file.Headers, Columns: im.file.Columns,
	}
}

// checkRows holds each row to the limits of a receipt line.
func (im *importer) checkRows() error {
	im.errors = cellNotes{columns: im.file.Columns, limit: stockfile.MaxErrors}
	im.warnings = cellNotes{columns: im.file.Columns, limit: stockfile.MaxWarnings}
	im.keepOwnRows()
	for i := range im.file.Rows {
		r := &im.file.Rows[i]
		for _, err := range [...]error{
			checkCode("sku", r.SKU, MaxSKU), fault.CheckText("name", r.Name, MaxName),
			fault.CheckText("lot", r.Lot, MaxLot), fault.CheckText("location", r.Location, MaxLocation),
			checkAmount("quantity", r.Quantity), checkCosts(r.UnitCost, r.TotalCost), checkRowCost(r),
		} {
			im.errors.addFieldError(r.Number, err)
		}
	}
	return im.refusal()
}

func checkRowCost(r *stockfile.Row) (err error) {
	if r.Quantity.IsPositive() && r.TotalCost != nil {
		_, err = costOf(r.Quantity, nil, r.TotalCost)
	}
	return err
}

// keepOwnRows leaves out other warehouses' rows, when the file mixes several.
func (im *importer) keepOwnRows() {
	named := map[string]bool{}
	for i := range im.file.Rows {
		named[im.file.Rows[i].Warehouse] = true
	}
	delete(named, "")
	switch code := im.site.Code; {
	case len(named) < 2:
	case !named[code]:
		im.errors.add(0, stockfile.FieldWarehouse, "the file mixes %d warehouses, such as %s, and none is %s; import each into its own, or give the column warehouse= to put them all here",
			len(named), slices.Min(slices.Collect(maps.Keys(named))), code)
	default:
		all := len(im.file.Rows)
		im.file.Rows = slices.DeleteFunc(im.file.Rows, func(r stockfile.Row) bool { return r.Warehouse != code && r.Warehouse != "" })
		im.file.SkippedRows += all - len(im.file.Rows)
		im.warnings.add(0, stockfile.FieldWarehouse, "%d rows are of other warehouses, and were left out", all-len(im.file.Rows))
	}
}
