// Package stockfile reads a stock list or a catalogue as people really save it, in CSV,
// TSV or XLSX. It returns exactly what the file says, or names the cells to fix or the
// option to set. It never guesses, and knows nothing of the database.
package stockfile

import (
	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

// Limits on a file. Beyond them, as beyond the memory that imports have, reading fails with the code too_large.
const (
	MaxFileSize     = 256 << 20 // bytes
	MaxUnzippedSize = 2 << 30   // bytes in all the parts of an XLSX file
	MaxRows         = 1 << 20   // as in a spreadsheet, with titles and empty rows
	MaxColumns      = 512
	MaxRowSize      = 1 << 20 // bytes
)

// Limits on what is read and reported.
const (
	MaxCellLength = 1000   // characters, in a column that is read
	MaxListLength = 32_767 // characters, in a cell of barcodes, packs or prefixes; as in a spreadsheet
	MaxTitleRows  = 100    // filled rows in which the header is looked for
	MaxErrors     = 1000   // listed; the rest are counted
	MaxWarnings   = 100    // listed; the rest are counted
)

// Field names what a column holds.
type Field = string

// The fields that a stock list can have. It needs a quantity, and a SKU or a barcode.
const (
	FieldSKU       Field = "sku"
	FieldName      Field = "name"
	FieldLot       Field = "lot"
	FieldExpiresOn Field = "expires_on"
	FieldLocation  Field = "location"
	FieldQuantity  Field = "quantity"
	FieldUnitCost  Field = "unit_cost"
	FieldTotalCost Field = "total_cost"
	FieldFrozen    Field = "frozen_quantity"
	FieldDamaged   Field = "damaged_quantity"
	FieldStatus    Field = "status"
	FieldWarehouse Field = "warehouse"
	FieldBarcode   Field = "barcode"
	FieldUnit      Field = "unit"
	FieldPack      Field = "pack"
)

// The fields that only a catalogue has.
const (
	FieldPacks            Field = "packs"
	FieldPrefixes         Field = "prefixes"
	FieldQuantityDecimals Field = "quantity_decimals"
	FieldStopSaleDays     Field = "stop_sale_days"
	FieldPickTolerance    Field = "pick_tolerance_percent"
	FieldRetired          Field = "retired"
)

// fieldVersion is read only from a batch export, and cannot be chosen.
const fieldVersion Field = "version"

// Fields lists those of a stock list, in the order in which to show them.
func Fields() []Field {
	return []Field{
		FieldSKU, FieldName, FieldBarcode, FieldLot, FieldExpiresOn, FieldLocation, FieldQuantity, FieldUnit, FieldPack,
		FieldUnitCost, FieldTotalCost, FieldFrozen, FieldDamaged, FieldStatus, FieldWarehouse,
	}
}

// CatalogueFileFields is Fields for a catalogue. Its pack is what the row's barcode is on.
func CatalogueFileFields() []Field { return append(CatalogueFields(), FieldPack) }

// CatalogueFields are those of a product. They are the headers of a catalogue's export.
func CatalogueFields() []Field {
	return []Field{
		FieldSKU, FieldName, FieldBarcode, FieldUnit, FieldPacks, FieldPrefixes,
		FieldQuantityDecimals, FieldStopSaleDays, FieldPickTolerance, FieldRetired,
	}
}

// The names of the options. An error that one of them settles has it as its Field.
const (
	OptionSheet       = "sheet"
	OptionDateOrder   = "date_order"
	OptionDecimalMark = "decimal_mark"
	OptionEncoding    = "encoding"
	OptionColumn      = "column"
)

// Options settle what a file leaves open. All may be empty.
type Options struct {
	IsCatalogue bool // the file has products, and any stock in it is not read
	Sheet       string
	DateOrder   string           // dmy, mdy or ymd
	DecimalMark string           // point or comma
	Encoding    string           // a WHATWG label, such as gbk or windows-1252
	Columns     map[Field]string // the header of each field; an empty one says that the file has no such column
}

func (o Options) fields() []Field {
	if o.IsCatalogue {
		return CatalogueFileFields()
	}
	return Fields()
}

// File is one that was read without error.
type File struct {
	Rows             []Row                       // in the file's order; repeated rows are not merged
	Products         []allocation.ProductRequest // of a catalogue: one for each row
	Sheet            string                      // the sheet that was read; empty for CSV
	Headers          []string                    // every header of the file
	Columns          map[Field]string            // the header from which each field was read
	Warnings         []fault.FieldError          // Row and Column are empty where a warning is about the whole file
	ZeroQuantityRows int                         // these are among Rows
	SkippedRows      int                         // totals, headings and repeated headers; not empty rows
	// QuantityRemark is the "box" of "Qty (box)". It is empty if the file or the options settle the unit column.
	QuantityRemark string
	// MayHaveLocation has the filled columns that were not read and could hold the location. It is empty if a
	// location column was read, or if the options say there is none.
	MayHaveLocation []ColumnName
}

// Row is one line of stock. A million must fit in memory, so rows share what they point to: do not write through it.
type Row struct {
	Number         int // the file's own row number
	SKU, Name, Lot string
	*Goods
	*Place
	Quantity allocation.Amount
	*Blocked
	UnitCost, TotalCost *allocation.Amount // at most one is set
	ExpiresOn           allocation.Date
	ExpiresByMonth      bool // the file gave only a month; ExpiresOn is that month's last day
	NoExpiry            bool // the file says "never", as opposed to nothing
	Recalled            bool
	Version             int64 // of the batch, in a file that fefo exported; otherwise 0
}

// Goods is what a row says of its product, beside the SKU and the name. Every row has one.
type Goods struct {
	GTINs      []string // at 14 digits
	Unit, Pack string   // either may name what the quantity counts
	// SKUFrom is where the row's SKU comes from. Unless that is its own, a product that has the barcode is meant.
	SKUFrom SKUSource
	// GTINIsSKU marks a GTIN that is only the row's SKU read as one. It finds no product, and names no pack.
	GTINIsSKU bool
	// PackSize is for whoever brings the row's amounts to the product's unit: what they were multiplied by.
	PackSize allocation.Amount
}

// SKUSource is a cell that a SKU is read from.
type SKUSource uint8

// The last two give the barcode as it is written.
const (
	FromSKU           SKUSource = iota
	FromBarcodeColumn           // the file has no other
	FromBarcodeCell             // the row's SKU is blank
)

// Place is where a row's stock is. Every row has one.
type Place struct{ Warehouse, Location string }

// Blocked is the parts of a row's quantity that do not sell. Every row has one.
type Blocked struct{ Frozen, Damaged allocation.Amount }

// Refusal is the error of code invalid_file, with what a form needs to offer
// choices. fault.As finds the fault.Error in it.
type Refusal struct {
	Fault   *fault.Error
	Sheets  []string         // the sheets to choose from
	Headers []string         // the headers to choose from, once a header row was found
	Columns map[Field]string // the columns understood so far
}

func (r *Refusal) Error() string { return r.Fault.Error() }

// Unwrap returns the fault.
func (r *Refusal) Unwrap() error { return r.Fault }
