package importer

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/gs1"
	"github.com/fefo/fefo/internal/stockfile"
	"github.com/fefo/fefo/inventory/internal/store"
)

// ProductOptions settle what a catalogue file leaves open.
type ProductOptions struct {
	DryRun      bool     `json:"-" query:"dry_run" doc:"Check everything and change nothing. It needs no key."`
	Sheet       string   `json:"sheet,omitzero" query:"sheet"`
	DecimalMark string   `json:"decimal_mark,omitzero" query:"decimal_mark" enum:"point,comma"`
	Encoding    string   `json:"encoding,omitzero" query:"encoding" doc:"Such as gbk or windows-1252, for a text file that is not UTF-8."`
	Columns     []string `json:"columns,omitempty" query:"column" doc:"FIELD=HEADER. Repeat it for each field."`
	RenameUnit  bool     `json:"rename_unit,omitzero" query:"rename_unit" doc:"Each new unit is only another name for the one that the stock is counted in."`
}

// ProductRequest is options that are checked.
type ProductRequest struct {
	Options ProductOptions
	reader  stockfile.Options
}

// Check is for before the file is received.
func (o ProductOptions) Check() (ProductRequest, error) {
	shared := Options{Sheet: o.Sheet, DecimalMark: o.DecimalMark, Encoding: o.Encoding, Columns: o.Columns}
	reader, err := shared.forReader()
	reader.IsCatalogue, o.Columns = true, shared.Columns
	return ProductRequest{o, reader}, err
}

// ProductFile is a catalogue that has passed every check that needs no transaction. Nothing changes it.
type ProductFile struct {
	*stockfile.File
	options ProductOptions
	edits   []productEdit // in the file's order
	// adding has, by SKU, the rows whose barcodes are not a list of the unit's: they name a pack, or are the SKU.
	adding map[string]productRows
}

// productEdit is what all the rows of one SKU ask for.
type productEdit struct {
	row     *stockfile.Row // the first
	request *allocation.ProductRequest
}

// Read makes one request of the rows of each product, and checks it as that of a PUT is.
func (r ProductRequest) Read(ctx context.Context, upload *stockfile.Upload, db *store.Store) (*ProductFile, error) {
	file, err := upload.Read(ctx, r.reader)
	if err != nil {
		return nil, err
	}
	f := &ProductFile{File: file, options: r.Options, adding: map[string]productRows{}}
	errors, warnings := problemsOf(file, stockfile.MaxErrors), problemsOf(file, maxGoodsWarnings)
	if err := findByBarcode(ctx, db, file, &errors); err != nil {
		return nil, err
	}
	firstOf := map[string]productEdit{}
	for i := range file.Rows {
		edit := productEdit{&file.Rows[i], &file.Products[i]}
		if edit.row.SKUFrom == stockfile.FromBarcodeCell { // it found the product, and is not all of its barcodes
			edit.request.GTINs = nil
		} else if edit.row.Pack != "" || edit.row.GTINIsSKU {
			edit.request.GTINs, f.adding[edit.row.SKU] = nil, append(f.adding[edit.row.SKU], edit.row)
		}
		edit.request.RenameUnit = r.Options.RenameUnit
		if err := cmp.Or(gs1.NormalizeBarcodes(edit.request), edit.request.Check(edit.row.SKU)); err != nil {
			errors.refuseProduct(edit.row, err)
		} else if first, repeats := firstOf[edit.row.SKU]; repeats {
			first.merge(edit, &errors, &warnings)
		} else {
			firstOf[edit.row.SKU], f.edits = edit, append(f.edits, edit)
		}
	}
	if err := f.dropTakenSKUs(ctx, db); err != nil {
		return nil, err
	}
	f.Warnings = append(warnings.List(), f.Warnings...)
	return f, errors.err()
}

// merge takes a later row of the product, as a stock list has them. It may add barcodes, but not contradict.
func (e productEdit) merge(later productEdit, errors, warnings *fileProblems) {
	a, b := e.request, later.request
	for _, field := range []struct {
		name   stockfile.Field
		agrees bool
	}{
		{stockfile.FieldName, fill(&a.Name, b.Name)}, {stockfile.FieldUnit, fill(&a.Unit, b.Unit)},
		{stockfile.FieldPacks, fill(&a.Packs, b.Packs)}, {stockfile.FieldPrefixes, fill(&a.Prefixes, b.Prefixes)},
		{stockfile.FieldQuantityDecimals, fill(&a.QuantityDecimals, b.QuantityDecimals)},
		{stockfile.FieldStopSaleDays, fill(&a.StopSaleDays, b.StopSaleDays)},
		{stockfile.FieldPickTolerance, fill(&a.PickTolerancePercent, b.PickTolerancePercent)},
		{stockfile.FieldRetired, fill(&a.Retired, b.Retired)},
	} {
		if !field.agrees {
			errors.at(later.row, field.name, "import.contradicts_row",
				fault.Int("row", e.row.Number), fault.Quote("code", e.row.SKU))
		}
	}
	if fill(&a.GTINs, b.GTINs) || len(a.GTINs) > allocation.MaxBarcodes {
		return
	}
	had := len(a.GTINs)
	a.GTINs = slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.GTINs, b.GTINs))))
	if len(a.GTINs) > had && had > 0 {
		warnings.at(later.row, stockfile.FieldBarcode, "import.another_barcode",
			fault.Int("row", e.row.Number), fault.Quote("code", e.row.SKU))
	}
}

// fill gives a field that is left out the later value, and reports whether the two agree.
func fill[T any](field *T, later T) bool {
	if reflect.ValueOf(*field).IsNil() {
		*field = later
	}
	return reflect.ValueOf(later).IsNil() || reflect.DeepEqual(*field, later)
}

// refuseProduct files the refusal of a PUT under the column of the field that it names.
func (p *fileProblems) refuseProduct(row *stockfile.Row, err error) {
	refusal := fault.As(err)
	if len(refusal.Errors) == 0 {
		p.Add(row.Number, p.file.Columns[stockfile.FieldSKU], refusal.Message)
		return
	}
	problem := refusal.Errors[0]
	field, _, isInList := strings.Cut(problem.Field, "[")
	if field == "gtins" {
		field = stockfile.FieldBarcode
	}
	switch column := p.file.Columns[field]; {
	case problem.Message.Key == "product.unit_in_use":
		p.Ask("rename_unit", row.Number, column, problem.Message, fault.Say("advice.rename_unit"))
	case column == "" || isInList:
		p.Add(row.Number, column, refusal.Message) // which names the field
	default:
		p.Add(row.Number, column, problem.Message)
	}
}
