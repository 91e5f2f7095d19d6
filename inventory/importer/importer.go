// Package importer holds a stock file or a catalogue against the books, and books it in parts, by the rules of
// package allocation.
package importer

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/stockfile"
)

type amount = allocation.Amount

// What to do with rows that match stock already in the warehouse.
const (
	ExistingAdd   = "add"
	ExistingCount = "count"
)

// Options settle what a stock file leaves open.
type Options struct {
	Warehouse   string   `json:"warehouse" query:"warehouse" doc:"Without it, each row goes to the one in its warehouse column."`
	DryRun      bool     `json:"-" query:"dry_run" doc:"Check everything and change nothing. It needs no key."`
	Sheet       string   `json:"sheet,omitzero" query:"sheet"`
	Existing    string   `json:"existing,omitzero" query:"existing" enum:"add,count" doc:"For rows that match stock already there: add to it, or set it to the file's quantity."`
	CountedAt   string   `json:"counted_at,omitzero" query:"counted_at" doc:"For a count: when the shelves were counted, in RFC 3339, or now. Needed when the stock has moved lately."`
	DateOrder   string   `json:"date_order,omitzero" query:"date_order" enum:"dmy,mdy,ymd"`
	DecimalMark string   `json:"decimal_mark,omitzero" query:"decimal_mark" enum:"point,comma"`
	Encoding    string   `json:"encoding,omitzero" query:"encoding" doc:"Such as gbk or windows-1252, for a text file that is not UTF-8."`
	Columns     []string `json:"columns,omitempty" query:"column" doc:"FIELD=HEADER. Repeat it for each field."`
}

// Import is what a stock file did, or in a dry run would do.
type Import struct {
	ID               allocation.ID           `json:"id,omitzero" doc:"Absent from a dry run, and where each warehouse has its own."`
	DryRun           bool                    `json:"dry_run"`
	Warehouse        string                  `json:"warehouse,omitzero"`
	Warehouses       []WarehouseImport       `json:"warehouses,omitempty" doc:"When the request names none."`
	Sheet            string                  `json:"sheet,omitzero"`
	Rows             int                     `json:"rows" doc:"Rows of stock, with those of quantity 0."`
	ZeroQuantityRows int                     `json:"zero_quantity_rows"`
	SkippedRows      int                     `json:"skipped_rows" doc:"Totals, headings, and rows of other warehouses."`
	TotalQuantity    amount                  `json:"total_quantity"`
	TotalCost        amount                  `json:"total_cost" doc:"Of the batches that it creates."`
	ProductsCreated  int                     `json:"products_created"`
	BarcodesAdded    int                     `json:"barcodes_added,omitzero" doc:"To new products and known ones."`
	BatchesCreated   int                     `json:"batches_created"`
	RowsCounted      int                     `json:"rows_counted" doc:"Rows that set the quantity of stock already there."`
	Differences      []allocation.Difference `json:"differences,omitempty" doc:"For a count: the first 10,000 places where it and the books disagree."`
	DifferenceCount  int                     `json:"difference_count,omitzero"`
	CostChange       amount                  `json:"cost_change,omitzero" doc:"Of all the differences."`
	Columns          map[string]string       `json:"columns" doc:"The header from which each field was read."`
	Headers          []string                `json:"headers"`
	FirstRows        []ImportRow             `json:"first_rows" doc:"As they were understood."`
	Warnings         []fault.FieldError      `json:"warnings"`
}

// WarehouseImport is one warehouse's part of a file.
type WarehouseImport struct {
	ID              allocation.ID `json:"id,omitzero" doc:"Absent from a dry run."`
	Warehouse       string        `json:"warehouse"`
	Rows            int           `json:"rows"`
	TotalQuantity   amount        `json:"total_quantity"`
	TotalCost       amount        `json:"total_cost" doc:"Of the batches that it creates."`
	BatchesCreated  int           `json:"batches_created"`
	RowsCounted     int           `json:"rows_counted"`
	DifferenceCount int           `json:"difference_count,omitzero"`
	CostChange      amount        `json:"cost_change,omitzero"`
}

// ImportRow is one row of a file, as it was understood.
type ImportRow struct {
	Row       int             `json:"row"`
	SKU       string          `json:"sku"`
	Name      string          `json:"name"`
	Lot       string          `json:"lot"`
	ExpiresOn allocation.Date `json:"expires_on"`
	Location  string          `json:"location"`
	Quantity  amount          `json:"quantity" doc:"In the product's unit."`
	UnitCost  *amount         `json:"unit_cost,omitzero"`
	TotalCost *amount         `json:"total_cost,omitzero"`
	Warehouse string          `json:"warehouse,omitzero" doc:"When the request names none."`
	Barcode   string          `json:"barcode,omitzero" doc:"The first, at 14 digits."`
	Unit      string          `json:"unit,omitzero" doc:"As the file has it."`
	PackSize  amount          `json:"pack_size,omitzero" doc:"The units in the pack that the row counts."`
}

// Identity makes an import the data of an event.
func (i *Import) Identity() (string, int64) { return i.ID.String(), 1 }

// Identity does the same for a part.
func (i *WarehouseImport) Identity() (string, int64) { return i.ID.String(), 1 }

// Request is options that are checked.
type Request struct {
	Options   Options
	reader    stockfile.Options
	countedAt time.Time // zero unless it is given
}

// Check is for before the file is received.
func (o Options) Check(now time.Time) (Request, error) {
	reader, readerErr := o.forReader()
	countedAt, timeErr := o.countTime(now)
	return Request{o, reader, countedAt}, cmp.Or(readerErr, timeErr)
}

func (o *Options) forReader() (stockfile.Options, error) {
	options := stockfile.Options{
		Sheet: o.Sheet, DateOrder: o.DateOrder, DecimalMark: o.DecimalMark, Encoding: o.Encoding,
		Columns: map[string]string{},
	}
	err := cmp.Or(fault.CheckText("sheet", o.Sheet, allocation.MaxName),
		fault.CheckText("encoding", o.Encoding, allocation.MaxName))
	if o.Existing != "" && o.Existing != ExistingAdd && o.Existing != ExistingCount {
		err = fault.BadField("existing", "option.unknown_existing")
	}
	for _, column := range o.Columns {
		field, header, paired := strings.Cut(column, "=")
		if _, repeated := options.Columns[field]; !paired || repeated {
			err = fault.BadField("column", "option.bad_column")
		}
		options.Columns[field], err = header, cmp.Or(err, fault.CheckText("column", column, stockfile.MaxCellLength))
	}
	o.Columns = slices.Sorted(slices.Values(o.Columns))
	return options, err
}

// countTime is zero where none is given.
func (o *Options) countTime(now time.Time) (time.Time, error) {
	switch {
	case o.CountedAt == "":
		return time.Time{}, nil
	case o.Existing != ExistingCount:
		return time.Time{}, fault.BadField("counted_at", "value.only_when",
			fault.Field("field", "existing"), fault.Choice("choice", ExistingCount))
	case o.CountedAt == "now":
		return now, nil
	}
	// In a query string, the plus sign of an offset that was not escaped arrives as a space.
	at, err := time.Parse(time.RFC3339, strings.Replace(o.CountedAt, " ", "+", 1))
	if err != nil {
		return at, fault.BadField("counted_at", "option.bad_count_time")
	}
	return allocation.CheckCountTime(at, now)
}
