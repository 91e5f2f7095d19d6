package importer

import (
	"cmp"
	"context"
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/stockfile"
	"github.com/fefo/fefo/inventory/internal/store"
)

// maxGoodsWarnings keeps warnings that a whole column may deserve from crowding out all others.
const maxGoodsWarnings = 10

// findByBarcode gives the rows that have no SKU of their own that of their barcode's product. Where the barcodes serve
// as SKUs, a product with that very SKU comes first, and an unknown one is new.
func findByBarcode(ctx context.Context, db *store.Store, file *stockfile.File, errors *fileProblems) error {
	var rows productRows
	for i := range file.Rows {
		if file.Rows[i].SKUFrom != stockfile.FromSKU {
			rows = append(rows, &file.Rows[i])
		}
	}
	if len(rows) == 0 {
		return nil
	}
	inFile := givenGTINs(file.Rows, func(r *stockfile.Row) bool { return r.SKUFrom == stockfile.FromSKU })
	for part := range slices.Chunk(rows, rowsPerPart) {
		asWritten, err := db.Products(ctx, allocation.Map(part, func(r *stockfile.Row) string { return r.SKU }))
		if err != nil {
			return err
		}
		owners, err := ownersOf(ctx, db, part)
		if err != nil {
			return err
		}
		for _, r := range part {
			if _, isSKU := asWritten[r.SKU]; !isSKU || r.SKUFrom == stockfile.FromBarcodeCell {
				identify(r, owners, inFile, errors)
			}
		}
	}
	return nil
}

// ownersOf returns a SKU for each of the rows' GTINs, empty where no product has it.
func ownersOf(ctx context.Context, db *store.Store, rows productRows) (map[string]string, error) {
	var codes []allocation.Code
	for _, r := range rows {
		for _, gtin := range r.GTINs {
			codes = append(codes, allocation.Code(gtin))
		}
	}
	skus, err := db.SKUsOf(ctx, codes)
	owners := make(map[string]string, len(skus))
	for i, sku := range skus {
		owners[string(codes[i])] = sku
	}
	return owners, err
}

func identify(r *stockfile.Row, owners, inFile map[string]string, errors *fileProblems) {
	var sku string
	for _, gtin := range r.GTINs {
		owner := cmp.Or(owners[gtin], inFile[gtin])
		if sku != "" && owner != "" && owner != sku {
			errors.at(r, stockfile.FieldBarcode, "import.barcodes_of_two",
				fault.SKU("product", sku), fault.SKU("other", owner))
		}
		sku = cmp.Or(sku, owner)
	}
	switch {
	case sku != "":
		r.SKU = sku
	case r.SKUFrom == stockfile.FromBarcodeCell:
		errors.at(r, stockfile.FieldSKU, "import.unknown_barcode", fault.Excerpt("text", r.SKU, 40))
	default:
		for _, gtin := range r.GTINs { // a later row may write it with other zeros
			inFile[gtin] = r.SKU
		}
	}
}

// givenGTINs returns the SKU that some rows give each GTIN, empty where they give it several.
func givenGTINs(rows []stockfile.Row, counts func(*stockfile.Row) bool) map[string]string {
	given := map[string]string{}
	for i := range rows {
		r := &rows[i]
		if !counts(r) {
			continue
		}
		for _, gtin := range r.GTINs {
			if earlier, seen := given[gtin]; !seen {
				given[gtin] = r.SKU
			} else if earlier != r.SKU {
				given[gtin] = ""
			}
		}
	}
	return given
}

func sharedGTINs(rows []stockfile.Row) map[string]bool {
	shared := map[string]bool{}
	for gtin, sku := range givenGTINs(rows, func(*stockfile.Row) bool { return true }) {
		if sku == "" {
			shared[gtin] = true
		}
	}
	return shared
}

func hasGTIN(p allocation.Packaging, gtin string) bool {
	_, found := p.BarcodeOf(allocation.Scan{GTIN: gtin})
	return found
}

// missingGTIN is one that rows give and their product lacks.
type missingGTIN struct {
	gtin string
	row  *stockfile.Row // the first that gives it
	pack string         // what those rows count; empty for the product's unit
	// isUnclear is set where the product has packs, and the rows do not say which of them the GTIN is on.
	isUnclear bool
}

func (p productRows) missingGTINs(packaging allocation.Packaging) (missing []*missingGTIN) {
	byGTIN := map[string]*missingGTIN{}
	for _, r := range p {
		for _, gtin := range r.GTINs {
			if hasGTIN(packaging, gtin) {
				continue
			}
			named, _ := packaging.PackNamed(r.Pack)
			asUnit, _ := packaging.PackNamed(r.Unit)
			pack := cmp.Or(named.Name, asUnit.Name)
			if byGTIN[gtin] == nil {
				byGTIN[gtin] = &missingGTIN{gtin: gtin, row: r, pack: pack}
				missing = append(missing, byGTIN[gtin])
			}
			saysNothing := len(packaging.Packs) > 0 && r.Pack == "" && r.Unit == ""
			byGTIN[gtin].isUnclear = byGTIN[gtin].isUnclear || saysNothing || byGTIN[gtin].pack != pack
		}
	}
	return missing
}

// addBarcodes returns a request that gives a product those of its rows' GTINs that it can have, and how many they are.
func (f *CheckedFile) addBarcodes(
	s *allocation.Stock, p allocation.Product, rows productRows, warnings *fileProblems,
) (request allocation.ProductRequest, added int) {
	request.GTINs, request.Packs = slices.Clone(p.GTINs), slices.Clone(p.Packs)
	room := allocation.MaxBarcodes - len(p.Barcodes())
	for _, m := range rows.missingGTINs(p.Packaging) {
		if cause := f.whyNotAdd(s, m, room-added); !cause.IsZero() {
			warnings.at(m.row, stockfile.FieldBarcode, "cell.barcode_not_kept", fault.Nested("cause", cause))
			continue
		}
		gtins := &request.GTINs
		if at := slices.IndexFunc(p.Packs, func(pack allocation.Pack) bool { return pack.Name == m.pack }); at >= 0 {
			gtins = &request.Packs[at].GTINs
		}
		*gtins, added = slices.Sorted(slices.Values(append(slices.Clip(*gtins), m.gtin))), added+1
	}
	return request, added
}

func (f *CheckedFile) whyNotAdd(s *allocation.Stock, m *missingGTIN, room int) fault.Message {
	barcode := allocation.Barcode{Code: allocation.Code(m.gtin)}
	taken := s.RequireOwnBarcode(m.row.SKU, barcode, allocation.BarcodeMoves{})
	switch {
	case taken != nil:
		return fault.Say("import.barcode_in_use", fault.Nested("problem", fault.As(taken).Errors[0].Message))
	case f.sharedGTINs[m.gtin]:
		return fault.Say("import.barcode_shared", fault.Text("gtin", m.gtin))
	case m.isUnclear:
		return fault.Say("import.barcode_of_which_pack", fault.Text("gtin", m.gtin), fault.SKU("product", m.row.SKU))
	case room <= 0:
		return fault.Say("import.no_room_for_barcode", fault.Int("max", allocation.MaxBarcodes))
	}
	return fault.Message{}
}
