package allocation

import "strings"

// Contents is what a barcode says about how much is in its pack. Each part is 0 where it says nothing.
type Contents struct {
	Count       Amount
	Grams       Amount // net
	Millilitres Amount // net
}

// IsZero reports whether the barcode says nothing of it.
func (c Contents) IsZero() bool {
	return c.Count.IsZero() && c.Grams.IsZero() && c.Millilitres.IsZero()
}

// The customary units, as their definitions give them.
var (
	GramsInPound = MustAmount("453.59237")
	GramsInOunce = MustAmount("28.349523125")
)

// The units that fefo can convert to, by the LotKey of their names.
var (
	gramsIn = unitTable(map[string]Amount{
		"mg milligram milligrams 毫克":                               MustAmount("0.001"),
		"g gr gram grams gramme grammes gramm gramo gramos 克 г":    Int(1),
		"kg kgs kilo kilos kilogram kilograms kilogramme 千克 公斤 кг": Int(1000),
		"斤":                   Int(500),
		"t tonne tonnes 吨":    Int(1_000_000),
		"lb lbs pound pounds": GramsInPound,
		"oz ounce ounces":     GramsInOunce,
	})
	millilitresIn = unitTable(map[string]Amount{
		"ml millilitre millilitres milliliter milliliters 毫升 мл": Int(1),
		"cl": Int(10),
		"l litre litres liter liters litro 升 л": Int(1000),
	})
)

func unitTable(sizes map[string]Amount) map[string]Amount {
	table := map[string]Amount{}
	for names, size := range sizes {
		for _, name := range Words(names) {
			table[name] = size
		}
	}
	return table
}

// UnitKey is the form in which units are compared.
func UnitKey(unit string) string { return strings.TrimSuffix(LotKey(unit), ".") }

// IsWeight reports whether a label's weight can be converted to the unit.
func IsWeight(unit string) bool { return gramsIn[UnitKey(unit)].IsPositive() }

// IsVolume is IsWeight for a volume.
func IsVolume(unit string) bool { return millilitresIn[UnitKey(unit)].IsPositive() }

// DecimalsOf returns how many places a new product needs to be kept to the gram or millilitre.
func DecimalsOf(unit string) (places int) {
	size := gramsIn[UnitKey(unit)].Max(millilitresIn[UnitKey(unit)])
	for step := Int(1); step.Less(size); step = step.Mul(Int(10)) {
		places++
	}
	return places
}

// Measures reports whether the barcode gives a weight or volume that converts to the unit.
func (c Contents) Measures(unit string) bool {
	return IsWeight(unit) && c.Grams.IsPositive() || IsVolume(unit) && c.Millilitres.IsPositive()
}

// Quantity returns how much of a product one scanned pack is. It is not clear where any answer would be a guess.
func (c Contents) Quantity(unit string, decimals int) (quantity Amount, clear bool) {
	if size, byWeight := gramsIn[UnitKey(unit)]; byWeight {
		quantity = c.Grams.divRound(size, decimals)
		return quantity, quantity.IsPositive()
	}
	if size, byVolume := millilitresIn[UnitKey(unit)]; byVolume && !c.IsZero() {
		quantity = c.Millilitres.divRound(size, decimals)
		return quantity, quantity.IsPositive()
	}
	// A product that comes in fractions may be weighed, in a unit that its name does not give away.
	if decimals > 0 && (c.Grams.IsPositive() || c.Millilitres.IsPositive()) {
		return Amount{}, false
	}
	return c.Count.Max(Int(1)), true
}

func (a Amount) divRound(b Amount, places int) Amount {
	return Amount{a.value.DivRound(b.value, int32(places))}
}

// SameUnit reports whether two names mean one unit, as kg and Kilo do.
func SameUnit(a, b string) bool {
	a, b = UnitKey(a), UnitKey(b)
	return a == b || gramsIn[a].IsPositive() && gramsIn[a].Equal(gramsIn[b]) || millilitresIn[a].IsPositive() &&
		millilitresIn[a].Equal(millilitresIn[b])
}
