package console

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/gs1"
)

// maxLabels bounds one printout.
const maxLabels = 500

// plainSymbol is what some scanners put before the text of a Code 128 or QR symbol that has no GS1 data.
var plainSymbol = regexp.MustCompile(`^\](C0|Q1)`)

func labelText(scanned string) string {
	return plainSymbol.ReplaceAllString(strings.TrimSpace(scanned), "")
}

// readLocationLabel tells the scan of a location's label, which is its name, from that of a pack or a product's code.
// What reads as a product's barcode is a location only if the warehouse has one of that name.
func (v *visit) readLocationLabel(warehouse, text string) (name string, isLocation bool, _ error) {
	name = labelText(text)
	isPack, err := v.isScan(name)
	if err != nil || isPack || allocation.CheckLocationName(name) != nil {
		return "", false, err
	}
	known, err := v.Reader.Location(v.ctx, v.actor, allocation.LocationName{Warehouse: warehouse, Name: name})
	if err != nil || known.Batches > 0 || known.Version > 0 {
		return known.Name, true, err
	}
	if _, err := gs1.Parse(name, allocation.DateOf(v.Now())); err == nil || bareNumber.MatchString(name) {
		return "", false, nil
	}
	products, err := v.Reader.Names(v.ctx, v.actor, []string{name})
	_, isProduct := products[name]
	return name, !isProduct, err
}

// loadLabels takes one name a line, as a spreadsheet's column is pasted. The locations need not exist yet.
func loadLabels(v *visit) (any, error) {
	var labels []barcode
	for line := range strings.Lines(cmp.Or(v.typed.Get("names"), v.query.Get("names"))) {
		name := strings.TrimSpace(line)
		if name == "" {
			continue
		}
		if len(labels) == maxLabels {
			return nil, fault.BadField("names", "value.too_many_lines", fault.Int("max", maxLabels))
		}
		if err := allocation.CheckLocationName(name); err != nil {
			return nil, err
		}
		label, err := labelOf(name)
		if err != nil {
			return nil, err
		}
		labels = append(labels, label)
	}
	return labels, nil
}
