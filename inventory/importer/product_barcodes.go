package importer

import (
	"context"
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/stockfile"
	"github.com/fefo/fefo/inventory/internal/store"
)

// dropTakenSKUs leaves a SKU to become a barcode only where no product has it, on record or elsewhere in the file.
func (f *ProductFile) dropTakenSKUs(ctx context.Context, db *store.Store) error {
	var rows productRows
	claimed := map[allocation.Code]bool{}
	for _, edit := range f.edits {
		if edit.row.GTINIsSKU {
			rows = append(rows, edit.row)
		}
		listed := allocation.Packaging{Packs: edit.request.Packs, Prefixes: edit.request.Prefixes}
		for _, b := range listed.Barcodes() {
			claimed[b.Code] = true
		}
	}
	shared := sharedGTINs(f.Rows)
	isClaimed := func(code allocation.Code) bool { return claimed[code] }
	for part := range slices.Chunk(rows, rowsPerPart) {
		owners, err := ownersOf(ctx, db, part)
		if err != nil {
			return err
		}
		for _, r := range part {
			gtin := r.GTINs[0]
			if owners[gtin] != "" || shared[gtin] || slices.ContainsFunc(allocation.Code(gtin).CoveredBy(), isClaimed) {
				delete(f.adding, r.SKU)
			}
		}
	}
	return nil
}

// withAddedBarcodes gives the barcodes of a product's adding rows to the packs that it will have.
func (run *productRun) withAddedBarcodes(e productEdit, was allocation.Product) productEdit {
	rows := run.adding[e.row.SKU]
	if len(rows) == 0 {
		return e
	}
	request := *e.request
	p, _ := request.Revise(was) // the caller refuses what is wrong with it
	p.Packs = slices.Clone(p.Packs)
	namesOnePack := !slices.ContainsFunc(rows, func(r *stockfile.Row) bool { return r.Pack != rows[0].Pack })
	for _, r := range rows {
		if len(r.GTINs) > 0 {
			run.addRowBarcodes(&p, r, namesOnePack)
		}
	}
	request.GTINs, request.Packs = p.GTINs, p.Packs
	return productEdit{e.row, &request}
}

// addRowBarcodes refuses a pack that the product lacks, but nothing for the sake of a SKU.
func (run *productRun) addRowBarcodes(p *allocation.Product, r *stockfile.Row, namesOnePack bool) {
	gtins := barcodesOf(p, r.Pack)
	switch {
	case r.GTINIsSKU && (gtins == nil || !namesOnePack):
		run.warnings.at(r, stockfile.FieldBarcode, "cell.barcode_not_kept", fault.Nested("cause",
			fault.Say("import.barcode_of_which_pack", fault.Text("gtin", r.GTINs[0]), fault.SKU("product", r.SKU))))
	case r.GTINIsSKU && len(p.Barcodes()) >= allocation.MaxBarcodes:
	case gtins == nil:
		askAboutUnit(r, &unitProblem{stockfile.FieldPack, fault.Say("import.barcode_without_pack",
			fault.Excerpt("name", r.Pack, allocation.MaxUnit), fault.SKU("product", r.SKU))}, &run.errors)
	default:
		*gtins = slices.Compact(slices.Sorted(slices.Values(slices.Concat(*gtins, r.GTINs))))
	}
}

// barcodesOf returns the list of the pack or unit of that name. Without a name, it must be the only list.
func barcodesOf(p *allocation.Product, name string) *[]string {
	for i := range p.Packs {
		if allocation.UnitKey(p.Packs[i].Name) == allocation.UnitKey(name) {
			return &p.Packs[i].GTINs
		}
	}
	if name == "" && len(p.Packs) == 0 || name != "" && allocation.SameUnit(name, p.Unit) {
		return &p.GTINs
	}
	return nil
}
