package allocation

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fefo/fefo/internal/fault"
)

// Code is a scan, or the start of one, in the form by which its product is found: a GTIN at 14 digits, or "s" and the
// digits of a trace code. A product's code covers every scan that starts with it, so products' codes never overlap.
type Code string

// The parts of labels that a prefix names, in digits.
const (
	TraceCodeDigits = 20
	minPrefix       = 3
	maxScalePrefix  = 7 // five digits and the check digit follow
	maxTracePrefix  = 12
	gtinDigits      = 14
)

const traceMark = "s"

// IsPrefix reports whether the code covers more than one number.
func (c Code) IsPrefix() bool { return len(c) < gtinDigits }

// Covers reports whether the other code starts with this one.
func (c Code) Covers(other Code) bool { return strings.HasPrefix(string(other), string(c)) }

// CoveredBy returns every code that a product could have for it, the longest first.
func (c Code) CoveredBy() []Code {
	longest := maxScalePrefix
	if strings.HasPrefix(string(c), traceMark) {
		longest = maxTracePrefix
	}
	codes := []Code{c}
	for digits := min(longest, len(c)-2); digits >= minPrefix; digits-- {
		codes = append(codes, c[:1+digits])
	}
	return codes
}

// Digits returns the code as people know it.
func (c Code) Digits() string {
	if c.IsPrefix() {
		return string(c[1:])
	}
	return strings.TrimPrefix(string(c), traceMark)
}

// Barcode is one code of a product, and what it stands for.
type Barcode struct {
	Code Code
	Pack string    // by UnitKey; empty for one unit
	Rest LabelRest // for a prefix
}

// field is where a request gives it.
func (b Barcode) field() string {
	switch {
	case b.Rest != "":
		return "prefixes"
	case b.Pack != "":
		return "packs"
	}
	return "gtins"
}

// Barcodes returns all that the product has, the prefixes last.
func (p Packaging) Barcodes() (all []Barcode) {
	for _, gtin := range p.GTINs {
		all = append(all, Barcode{Code: Code(gtin)})
	}
	for _, pack := range p.Packs {
		for _, gtin := range pack.GTINs {
			all = append(all, Barcode{Code: Code(gtin), Pack: UnitKey(pack.Name)})
		}
	}
	for _, prefix := range p.Prefixes {
		mark := "0" // as the first digit of an EAN-13's GTIN
		if prefix.Rest == RestSerial {
			mark = traceMark
		}
		all = append(all, Barcode{Code(mark + prefix.Prefix), UnitKey(prefix.Pack), prefix.Rest})
	}
	return all
}

// BarcodeOf returns the one by which a scan is of this product, if it is.
func (p Packaging) BarcodeOf(scan Scan) (Barcode, bool) {
	switch {
	case scan.Code() == "":
		return Barcode{}, false
	case slices.Contains(p.GTINs, scan.GTIN):
		return Barcode{Code: scan.Code()}, true
	}
	for _, barcode := range p.Barcodes() {
		if barcode.Code.Covers(scan.Code()) {
			return barcode, true
		}
	}
	return Barcode{}, false
}

// BarcodeOwner is a code with the product that has it.
type BarcodeOwner struct {
	Code Code
	SKU  string
}

func checkPrefixes(prefixes []Prefix) error {
	for i, prefix := range prefixes {
		if err := prefix.check(); err != nil {
			return inList("prefixes", i, err)
		}
	}
	return nil
}

func (p Prefix) check() error {
	longest := maxScalePrefix
	switch p.Rest {
	case RestGrams, RestPrice:
	case RestSerial:
		longest = maxTracePrefix
	default:
		return fault.BadField("rest", "product.unknown_rest")
	}
	switch {
	case len(p.Prefix) < minPrefix || len(p.Prefix) > longest || strings.Trim(p.Prefix, "0123456789") != "":
		return fault.BadField("prefix", "product.not_a_prefix", fault.Int("min", minPrefix), fault.Int("max", longest))
	case p.Rest == RestSerial && p.Prefix[0] == '0':
		return fault.BadField("prefix", "product.trace_prefix_zero")
	}
	return onlyWhen("pack", p.Pack != "" && p.Rest != RestSerial, "rest", RestSerial)
}

// checkBarcodes lets a GTIN stand under its own product's prefix, since a scan is held against GTINs first.
func checkBarcodes(barcodes []Barcode) error {
	if len(barcodes) > MaxBarcodes {
		return fault.BadField(barcodes[MaxBarcodes].field(), "product.too_many_barcodes", fault.Int("max", MaxBarcodes))
	}
	for i, b := range barcodes {
		for _, earlier := range barcodes[:i] {
			overlap := b.Code.Covers(earlier.Code) || earlier.Code.Covers(b.Code)
			if overlap && b.Code.IsPrefix() == earlier.Code.IsPrefix() {
				return fault.BadField(b.field(), "product.barcode_twice", fault.Text("code", b.Code.Digits()))
			}
		}
	}
	return nil
}

// BarcodesLock stands in for a SKU, so that two products cannot be given overlapping codes at once.
const BarcodesLock = ""

// BarcodeMoves is what the products of one file do to their codes, so that the order of its rows does not matter.
type BarcodeMoves struct {
	freed   map[Code]bool
	claimed map[Code]string // by the first product to ask
}

// Note takes one product's change.
func (m *BarcodeMoves) Note(was, p Product) {
	if m.freed == nil {
		m.freed, m.claimed = map[Code]bool{}, map[Code]string{}
	}
	for _, b := range p.barcodesNotIn(was) {
		m.claimed[b.Code] = cmp.Or(m.claimed[b.Code], p.SKU)
	}
	for _, b := range was.barcodesNotIn(p) {
		m.freed[b.Code] = true
	}
}

// Retaken returns the codes that one product gives up and another, or another pack, gets.
func (m *BarcodeMoves) Retaken() (codes []Code) {
	for code := range m.freed {
		if m.claimed[code] != "" {
			codes = append(codes, code)
		}
	}
	return codes
}

func (p Product) barcodesNotIn(other Product) []Barcode {
	others := other.Barcodes()
	return slices.DeleteFunc(p.Barcodes(), func(b Barcode) bool { return slices.Contains(others, b) })
}

func (s *Stock) requireOwnBarcodes(was, p Product, moves BarcodeMoves) (err error) {
	for _, b := range p.barcodesNotIn(was) {
		err = cmp.Or(err, s.RequireOwnBarcode(p.SKU, b, moves)) // goes on, so that one run asks for them all
	}
	return err
}

// RequireOwnBarcode refuses a code that overlaps another product's.
func (s *Stock) RequireOwnBarcode(sku string, b Barcode, moves BarcodeMoves) error {
	for _, owner := range s.Needs.BarcodeOwners.get(s, b.Code) {
		if owner.SKU != sku && !moves.freed[owner.Code] {
			return barcodeTaken(b, owner)
		}
	}
	for _, code := range b.Code.CoveredBy() {
		if claimant := moves.claimed[code]; claimant != "" && claimant != sku {
			return barcodeTaken(b, BarcodeOwner{code, claimant})
		}
	}
	return nil
}

func barcodeTaken(b Barcode, owner BarcodeOwner) error {
	if b.Code == owner.Code {
		return fault.BadField(b.field(), "product.barcode_taken", fault.Text("gtin", b.Code.Digits()),
			fault.SKU("product", owner.SKU))
	}
	return fault.BadField(b.field(), "product.barcode_overlaps",
		fault.Text("code", b.Code.Digits()), fault.Text("other", owner.Code.Digits()),
		fault.SKU("product", owner.SKU))
}
