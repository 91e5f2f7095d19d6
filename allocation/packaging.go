package allocation

import (
	"cmp"
	"slices"

	"github.com/fefo/fefo/internal/fault"
)

// Packaging is how a product is packed and labelled. Its stock is always in its own unit.
type Packaging struct {
	GTINs    []string `json:"gtins" doc:"The barcodes of one unit, at 14 digits."`
	Packs    []Pack   `json:"packs" doc:"Smallest first."`
	Prefixes []Prefix `json:"prefixes"`
}

// Pack is a number of a product's units that is counted as one, such as a box of 28 tablets.
type Pack struct {
	Name     string   `json:"name"`
	Quantity Amount   `json:"quantity" doc:"In the product's unit."`
	GTINs    []string `json:"gtins,omitzero" doc:"Its barcodes. Left out, a pack of this name keeps those that it has."`
}

// Prefix is the first digits of the labels that name a product and then say something of the one pack.
type Prefix struct {
	Prefix string    `json:"prefix"`
	Rest   LabelRest `json:"rest" enum:"grams,price,serial" doc:"grams and price are the five digits before the check digit of an EAN-13. serial makes all of a 20-digit code the serial."`
	Pack   string    `json:"pack,omitzero" doc:"For serial: the pack that carries the code, unless that is one unit."`
}

// LabelRest is what a label says after its prefix.
type LabelRest string

// The first two are printed by a shop's scale.
const (
	RestGrams  LabelRest = "grams"
	RestPrice  LabelRest = "price"
	RestSerial LabelRest = "serial"
)

// PackNamed finds one in any letter case.
func (p Packaging) PackNamed(name string) (Pack, bool) {
	at := slices.IndexFunc(p.Packs, func(pack Pack) bool { return UnitKey(pack.Name) == UnitKey(name) })
	if at < 0 {
		return Pack{}, false
	}
	return p.Packs[at], true
}

// PackCount is a number of whole packs, or of loose units.
type PackCount struct {
	Pack  string `json:"pack" doc:"A pack's name, or the product's unit."`
	Count Amount `json:"count"`
}

// Split returns a quantity as the fewest packs and then loose units, or nothing where it fills no pack.
func (p Packaging) Split(quantity Amount, unit string) (parts []PackCount) {
	for _, pack := range slices.Backward(p.Packs) {
		if count := quantity.DivDown(pack.Quantity, 0); count.IsPositive() && Int(1).Less(pack.Quantity) {
			parts, quantity = append(parts, PackCount{pack.Name, count}), quantity.Sub(count.Mul(pack.Quantity))
		}
	}
	if parts != nil && quantity.IsPositive() {
		parts = append(parts, PackCount{unit, quantity})
	}
	return parts
}

// keeps reports whether every pack and barcode that a product had still means what it did.
func (p Packaging) keeps(was Packaging) bool {
	for _, old := range was.Packs {
		if pack, found := p.PackNamed(old.Name); !found || !pack.Quantity.Equal(old.Quantity) {
			return false
		}
	}
	barcodes := p.Barcodes()
	return !slices.ContainsFunc(was.Barcodes(), func(old Barcode) bool { return !slices.Contains(barcodes, old) })
}

func (p Packaging) equal(other Packaging) bool {
	sameName := func(a, b Pack) bool { return a.Name == b.Name }
	return p.keeps(other) && other.keeps(p) && slices.EqualFunc(p.Packs, other.Packs, sameName)
}

// checkPacks is for the packs of a request.
func checkPacks(packs []Pack) error {
	if len(packs) > MaxPacks {
		return fault.BadField("packs", "product.too_many_packs", fault.Int("max", MaxPacks))
	}
	for i, pack := range packs {
		if err := cmp.Or(CheckCode("name", pack.Name, MaxUnit), checkQuantity(pack.Quantity)); err != nil {
			return inList("packs", i, err)
		}
		if _, twice := (Packaging{Packs: packs[:i]}).PackNamed(pack.Name); twice {
			return inList("packs", i, fault.BadField("name", "product.pack_twice", fault.Quote("pack", pack.Name)))
		}
	}
	return nil
}

// checkPackaging holds the parts of a product against each other, whichever of them a request has changed.
func (p Product) checkPackaging() error {
	for _, pack := range p.Packs {
		switch {
		case SameUnit(pack.Name, p.Unit):
			return fault.BadField("packs", "product.pack_is_unit", fault.Quote("pack", pack.Name))
		case !pack.Quantity.HasPlaces(p.QuantityDecimals):
			return fault.BadField("packs", "product.pack_too_fine",
				fault.Quote("pack", pack.Name), fault.Int("max", p.QuantityDecimals))
		}
	}
	for _, prefix := range p.Prefixes {
		if _, found := p.PackNamed(prefix.Pack); prefix.Pack != "" && !found {
			return fault.BadField("prefixes", "product.prefix_without_pack", fault.Quote("pack", prefix.Pack))
		}
		if prefix.Rest == RestGrams && !IsWeight(p.Unit) {
			return fault.BadField("prefixes", "product.grams_need_weight")
		}
	}
	return checkBarcodes(p.Barcodes())
}
