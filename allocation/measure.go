package allocation

import (
	"cmp"
	"strings"

	"github.com/fefo/fefo/internal/fault"
)

// Measured is a line's goods in the product's unit.
type Measured struct {
	Quantity Amount
	// PackSize is the units in the pack that the line counts, and prices. It is zero where that is the unit itself.
	PackSize Amount
}

// Counted returns how many of its packs, or else units, the line is.
func (m Measured) Counted() Amount {
	if m.PackSize.IsZero() {
		return m.Quantity
	}
	return m.Quantity.DivDown(m.PackSize, MaxPlaces)
}

// Measure is the one rule for how much a line is. The pack and the scan may be absent, and so may the given quantity
// where there is a scan.
func (t *ProductTerms) Measure(sku string, given Amount, pack string, scan Scan) (none Measured, err error) {
	barcode, isOwn := t.BarcodeOf(scan)
	if scan.Code() != "" && !isOwn {
		return none, scan.Unknown() // it has left the product since it was looked up
	}
	if !t.InCatalogue {
		return none, unknownProduct(sku)
	}
	m := Measured{Quantity: given}
	m.PackSize, err = t.packSize(sku, cmp.Or(pack, barcode.Pack))
	if err != nil {
		return none, err
	}
	if given.IsZero() && scan.Code() != "" {
		if own, _ := t.packSize(sku, barcode.Pack); scan.Count.IsPositive() && !own.Equal(m.PackSize) {
			return none, fault.BadField("quantity", "item.count_of_other_pack")
		}
		if pack == "" && scan.Measures(t.Unit) {
			m.PackSize = Amount{} // what the pack really holds overrules what such packs should
		}
		m.Quantity, err = t.readLabel(sku, scan, barcode.Rest, m.PackSize.IsPositive())
		if err != nil {
			return none, err
		}
	}
	if m.PackSize.IsPositive() {
		m.Quantity = m.Quantity.Mul(m.PackSize)
	}
	return m, cmp.Or(t.checkPlaces(sku, m.Quantity), checkAmount("quantity", m.Quantity))
}

// packSize is zero for the product's own unit.
func (t *ProductTerms) packSize(sku, name string) (Amount, error) {
	if name == "" || SameUnit(name, t.Unit) {
		return Amount{}, nil
	}
	pack, found := t.PackNamed(name)
	switch {
	case found:
		return pack.Quantity, nil
	case len(t.Packs) == 0:
		return Amount{}, fault.BadField("pack", "item.no_packs", fault.Quote("pack", name), fault.SKU("product", sku))
	}
	names := Map(t.Packs, func(p Pack) string { return p.Name })
	return Amount{}, fault.BadField("pack", "item.unknown_pack",
		fault.Quote("pack", name), fault.SKU("product", sku), fault.Text("packs", strings.Join(names, ", ")))
}

// readLabel returns how many packs, or else how many units, a scan stands for.
func (t *ProductTerms) readLabel(sku string, scan Scan, rest LabelRest, inPacks bool) (Amount, error) {
	switch {
	case inPacks:
		return scan.Count.Max(Int(1)), nil
	case rest == RestPrice:
		return Amount{}, fault.BadField("quantity", "item.price_label", fault.SKU("product", sku))
	case rest == RestGrams:
		scan.Grams = MustAmount(scan.GTIN[1+maxScalePrefix : gtinDigits-1])
	}
	quantity, isClear := scan.Quantity(t.Unit, t.QuantityDecimals)
	if !isClear {
		return Amount{}, fault.BadField("quantity", "item.quantity_unclear", fault.SKU("product", sku), t.unitParam())
	}
	return quantity, nil
}

func (t *ProductTerms) checkPlaces(sku string, quantity Amount) error {
	switch {
	case quantity.HasPlaces(t.QuantityDecimals):
		return nil
	case t.QuantityDecimals == 0:
		return fault.BadField("quantity", "item.whole_units", fault.SKU("product", sku))
	}
	return fault.BadField("quantity", "item.too_many_places",
		fault.Int("max", t.QuantityDecimals), fault.SKU("product", sku))
}

func (t *ProductTerms) unitParam() fault.Param {
	if t.Unit == "" {
		return fault.Nested("unit", fault.Say("item.nameless_unit"))
	}
	return fault.Text("unit", t.Unit)
}

// InUnits is Measure for a quantity that was typed. The pack may be empty.
func (s *Shelf) InUnits(quantity Amount, pack string) (Amount, error) {
	m, err := s.Measure(s.Key.SKU, quantity, pack, Scan{})
	return m.Quantity, err
}

// CheckQuantity holds a quantity in the product's unit to the shelf's product.
func (s *Shelf) CheckQuantity(quantity Amount) error {
	_, err := s.InUnits(quantity, "")
	return err
}
