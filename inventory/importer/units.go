package importer

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/stockfile"
	"github.com/fefo/fefo/inventory/internal/store"
)

// bringToUnits converts the rows that count packs. What it goes by is not locked, so checkTerms looks again.
func (f *CheckedFile) bringToUnits(ctx context.Context, db *store.Store, errors *fileProblems) error {
	columns := f.Columns[stockfile.FieldBarcode] + f.Columns[stockfile.FieldUnit] + f.Columns[stockfile.FieldPack]
	if columns == "" && f.QuantityRemark == "" {
		return nil
	}
	var notes unitNotes
	inHeader := newHeaderUnit(f.QuantityRemark)
	err := inParts(f.products, func(part []productRows) error {
		onRecord, err := db.Products(ctx, allocation.Map(part, productRows.sku))
		for _, rows := range eachSKU(part) {
			terms := onRecord[rows.sku()].Terms()
			inHeader.giveTo(rows, &terms)
			terms = rows.countedBy(terms)
			for _, r := range rows {
				size, problem := packSizeOf(&terms, r)
				if problem != nil {
					askAboutUnit(r, problem, errors)
				} else if size.IsPositive() {
					unpack(r, size)
				}
				notes.take(&terms, r)
			}
		}
		return err
	})
	f.Warnings = append(notes.warnings(f.Columns), f.Warnings...)
	return err
}

// takesUnit reports whether a product says nothing yet of how it is counted, and so takes its rows' unit.
func takesUnit(terms allocation.ProductTerms) bool { return terms.Unit == "" && len(terms.Packs) == 0 }

// countedBy returns a product's terms as the rows will leave them.
func (p productRows) countedBy(terms allocation.ProductTerms) allocation.ProductTerms {
	if takesUnit(terms) {
		terms.InCatalogue, terms.Unit = true, p.unit()
	}
	return terms
}

func (p productRows) unit() (unit string) {
	for _, r := range p {
		unit = cmp.Or(unit, r.Unit)
	}
	return unit
}

// describesOnly reports whether a row's pack, such as "6 x 330 ml", can only describe the one thing that is counted.
func describesOnly(terms *allocation.ProductTerms, pack string) bool {
	return pack != "" && len(terms.Packs) == 0 && (terms.Unit == "" || strings.ContainsAny(pack, "0123456789"))
}

// unitProblem is why it is not known what a row's quantity counts.
type unitProblem struct {
	field stockfile.Field
	cause fault.Message
}

// packSizeOf is zero for a row in the product's unit. A pack's name comes before a unit, and that before a barcode.
func packSizeOf(terms *allocation.ProductTerms, r *stockfile.Row) (size amount, _ *unitProblem) {
	sizeOf := func(name, gtin string) (amount, bool) {
		one, err := terms.Measure(r.SKU, allocation.Int(1), name, allocation.Scan{GTIN: gtin})
		return one.PackSize, err == nil
	}
	isKnown, pack := true, r.Pack
	if describesOnly(terms, pack) {
		pack = ""
	}
	if r.Unit != "" {
		size, isKnown = sizeOf(r.Unit, "")
	}
	if !isKnown {
		return size, unknownUnit(terms, r, stockfile.FieldUnit, r.Unit)
	}
	if pack != "" {
		packSize, isPack := sizeOf(pack, "")
		if !isPack {
			return size, unknownUnit(terms, r, stockfile.FieldPack, pack)
		}
		if size.IsPositive() && !size.Equal(packSize) {
			return size, &unitProblem{stockfile.FieldPack, fault.Say("import.two_packs", fault.Quote("unit", r.Unit))}
		}
		return packSize, nil
	}
	if r.Unit != "" || len(terms.Packs) == 0 || r.GTINIsSKU {
		return size, nil
	}
	found := false
	for _, gtin := range r.GTINs {
		if other, isOwn := sizeOf("", gtin); isOwn && found && !other.Equal(size) {
			return size, &unitProblem{stockfile.FieldBarcode, fault.Say("import.barcodes_of_two_packs")}
		} else if isOwn {
			size, found = other, true
		}
	}
	return size, nil
}

// unitNames lists a product's unit and packs.
func unitNames(terms *allocation.ProductTerms) []string {
	known := allocation.Map(terms.Packs, func(p allocation.Pack) string { return p.Name })
	if terms.Unit != "" {
		known = slices.Insert(known, 0, terms.Unit)
	}
	return known
}

func unknownUnit(terms *allocation.ProductTerms, r *stockfile.Row, field stockfile.Field, name string) *unitProblem {
	return &unitProblem{field, fault.Say("import.unknown_unit", fault.Excerpt("name", name, allocation.MaxUnit),
		fault.SKU("product", r.SKU), fault.Text("known", strings.Join(unitNames(terms), ", ")))}
}

func askAboutUnit(r *stockfile.Row, problem *unitProblem, errors *fileProblems) {
	errors.Ask(stockfile.OptionColumn, r.Number, errors.column(problem.field), problem.cause,
		fault.Say("advice.leave_out_unit", fault.Field("field", problem.field)))
}

// unpack brings all of a row's amounts from packs to units. Its unit cost is that of a pack.
func unpack(r *stockfile.Row, size amount) {
	goods := *r.Goods
	goods.PackSize = size
	r.Goods, r.Quantity = &goods, r.Quantity.Mul(size)
	r.Blocked = &stockfile.Blocked{Frozen: r.Frozen.Mul(size), Damaged: r.Damaged.Mul(size)}
	if r.UnitCost != nil {
		// Only a total can be wrong.
		cost, _ := allocation.LineCost(allocation.Measured{Quantity: r.Quantity, PackSize: size}, r.UnitCost, nil)
		r.UnitCost, r.TotalCost = nil, &cost
	}
}

// unitNotes counts the rows that may have been read in another way than was meant.
type unitNotes struct{ byBarcode, described rowCount }

type rowCount struct {
	count int
	first *stockfile.Row
}

func (c *rowCount) add(r *stockfile.Row) {
	c.count++
	if c.first == nil || r.Number < c.first.Number {
		c.first = r
	}
}

func (n *unitNotes) take(terms *allocation.ProductTerms, r *stockfile.Row) {
	switch {
	case describesOnly(terms, r.Pack):
		n.described.add(r)
	case r.PackSize.IsPositive() && r.Unit == "" && r.Pack == "":
		n.byBarcode.add(r)
	}
}

func (n *unitNotes) warnings(columns map[stockfile.Field]string) (all []fault.FieldError) {
	if r := n.byBarcode.first; r != nil {
		all = append(all, fault.FieldError{Row: r.Number, Column: columns[stockfile.FieldBarcode],
			Message: fault.Say("import.counted_by_barcode", fault.Amount("size", r.PackSize),
				fault.Amount("quantity", r.Quantity), fault.Int("count", n.byBarcode.count))})
	}
	if r := n.described.first; r != nil {
		all = append(all, fault.FieldError{Row: r.Number, Column: columns[stockfile.FieldPack],
			Message: fault.Say("import.pack_not_read", fault.Excerpt("name", r.Pack, allocation.MaxUnit),
				fault.SKU("product", r.SKU), fault.Int("count", n.described.count))})
	}
	return all
}

// checkTerms holds the rows to their product as the transaction sees it.
func (p productRows) checkTerms(shelf *allocation.Shelf, errors *fileProblems) {
	if !shelf.InCatalogue {
		return
	}
	terms := p.countedBy(shelf.ProductTerms)
	for _, r := range p {
		errors.check(r, cmp.Or(shelf.CheckQuantity(r.Quantity), shelf.CheckQuantity(r.Frozen),
			shelf.CheckQuantity(r.Damaged)))
		if size, problem := packSizeOf(&terms, r); problem != nil || !size.Equal(r.PackSize) {
			errors.at(r, stockfile.FieldQuantity, "import.product_changed", fault.SKU("product", r.SKU))
		}
	}
}

// checkTermsAgain catches a product whose quantity_decimals or packs changed while its rows were being staged.
func (run *importRun) checkTermsAgain() error {
	if run.t.CatalogueVersion() == run.catalogueVersion {
		return nil
	}
	atRisk := slices.DeleteFunc(slices.Clone(run.products), func(p productRows) bool {
		countsPacks := func(r *stockfile.Row) bool { return r.PackSize.IsPositive() }
		return p.places() == 0 && !slices.ContainsFunc(p, countsPacks)
	})
	shelves, err := run.t.UnlockedShelves(run.shelfKeys(atRisk))
	if err != nil {
		return err
	}
	for i, rows := range atRisk {
		rows.checkTerms(shelves[i], &run.locked.errors)
	}
	return nil
}
