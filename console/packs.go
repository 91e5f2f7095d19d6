package console

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/gobuffalo/flect"

	"github.com/fefo/fefo/allocation"
)

// catalogue is the products that a page shows, by SKU.
type catalogue map[string]allocation.Product

func catalogueOf[T any](v *visit, items []T, skuOf func(T) string) (catalogue, error) {
	if len(items) == 0 {
		return catalogue{}, nil
	}
	return v.Reader.ProductsBySKU(v.ctx, v.actor, allocation.Map(items, skuOf))
}

func (c catalogue) names() map[string]string {
	names := make(map[string]string, len(c))
	for sku, p := range c {
		names[sku] = p.Name
	}
	return names
}

// unitName is what a menu calls the product's unit.
func (l *locale) unitName(p allocation.Product) string { return cmp.Or(p.Unit, l.say("packs.unit")) }

// packChoices are what a quantity may count: the unit, whose value is blank, and then each pack.
// A product without packs has none.
func (l *locale) packChoices(p allocation.Product) []choice {
	if len(p.Packs) == 0 {
		return nil
	}
	all := choices("", l.unitName(p))
	for _, pack := range p.Packs {
		all = append(all, choice{pack.Name, l.aside(pack.Name, l.quantity(pack.Quantity))})
	}
	return all
}

// anyPackChoices are packChoices for a form in which the product is chosen too. The label is that of the blank one.
func anyPackChoices(products catalogue, blank string) (all []choice) {
	for _, sku := range slices.Sorted(maps.Keys(products)) {
		p := products[sku]
		for _, pack := range p.Packs {
			for _, name := range []string{p.Unit, pack.Name} {
				if name != "" && !slices.Contains(all, choice{name, name}) {
					all = append(all, choice{name, name})
				}
			}
		}
	}
	if all == nil {
		return nil
	}
	return append(choices("", blank), all...)
}

// inPacks reads "2 boxes and 3 tablets". It is empty for a quantity that fills no pack.
func (l *locale) inPacks(p allocation.Product, quantity allocation.Amount) string {
	parts := allocation.Map(p.Split(quantity, p.Unit), func(part allocation.PackCount) string {
		return l.counted(part.Count, part.Pack)
	})
	if len(parts) < 2 {
		return l.list(parts)
	}
	last := len(parts) - 1
	return l.say("format.packs", "packs", l.list(parts[:last]), "rest", parts[last])
}

// counted writes a number of packs or units, under the name that the shop gave them.
func (l *locale) counted(count allocation.Amount, name string) string {
	if name == "" {
		return l.say("format.units", "count", count)
	}
	spoken, _ := l.tag.Base()
	if spoken.String() == "en" && !count.Equal(allocation.Int(1)) {
		name = englishPlural(name)
	}
	return l.say("format.counted", "count", count, "name", name)
}

var (
	// headNoun is the word that takes the plural: the last of "blister strip", and the first of "box of 28".
	headNoun = regexp.MustCompile(`^(.*?)\b([A-Za-z]{3,})( of .*| ?[(\d].*)?$`)
	vowel    = regexp.MustCompile(`(?i)[aeiouy]`)
)

// englishPlural leaves abbreviations such as kg and ctn alone, and names in other scripts.
func englishPlural(name string) string {
	parts := headNoun.FindStringSubmatch(name)
	if parts == nil || !vowel.MatchString(parts[2]) {
		return name
	}
	noun := parts[2]
	if noun == strings.ToUpper(noun) {
		return parts[1] + strings.ToUpper(flect.Pluralize(strings.ToLower(noun))) + parts[3]
	}
	return parts[1] + flect.Pluralize(noun) + parts[3]
}
