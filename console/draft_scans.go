package console

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/gs1"
)

// scanOf is zero for text that is no barcode.
func (v *visit) scanOf(barcode string) allocation.Scan {
	scan, _ := gs1.Parse(barcode, allocation.DateOf(v.Now()))
	return scan
}

// scannedLabel is what a line's barcode says of its pack.
type scannedLabel struct {
	Lot, Serial string
	Expiry      expiry
}

// Scanned judges a line's barcode by the calendar of the warehouse that the draft takes from.
func (p *page) Scanned(line draftLine) scannedLabel {
	scan := p.visit.scanOf(line["barcode"])
	if len(line.serials()) > 1 {
		scan.Serial = ""
	}
	warehouse := cmp.Or(p.visit.typed.Get("warehouse"), p.visit.typed.Get("from"))
	return scannedLabel{scan.Lot, scan.Serial, p.Expiry(scan.ExpiresOn, warehouse)}
}

// lineView is a line of a draft, as its template needs it.
type lineView struct {
	Form    form
	Typed   draftLine
	Product allocation.Product
	Pack    field
	Counts  string // the name of the pack or unit that is chosen
}

// LineView returns the draft's line at that place.
func (p *page) LineView(d draft, i int) lineView {
	line := lineView{Form: p.Form("draft").Line(i), Typed: d.Lines[i], Product: d.Goods[d.Lines[i]["sku"]]}
	line.Pack = among(p.LinePacks(line.Product, line.Typed),
		line.Form.Field("select", "pack", p.visit.say("packs.counted_in")))
	line.Counts = p.visit.unitName(line.Product)
	for _, c := range line.Pack.Choices {
		if c.Value == line.Typed["pack"] {
			line.Counts = c.Label
		}
	}
	return line
}

// LinePacks are what a line may count. As in a request, the blank one is what its barcode stands for.
func (p *page) LinePacks(product allocation.Product, line draftLine) []choice {
	all := p.visit.packChoices(product)
	barcode, _ := product.BarcodeOf(p.visit.scanOf(line["barcode"]))
	if barcode.Pack != "" {
		all[0].Value = product.Unit
		if product.Unit == "" {
			all = all[1:] // no request can name it
		}
		for i := range all {
			if allocation.UnitKey(all[i].Value) == barcode.Pack {
				all[i].Value = ""
			}
		}
	}
	isChosen := func(c choice) bool { return c.Value == line["pack"] }
	if line["pack"] != "" && !slices.ContainsFunc(all, isChosen) {
		all = append(all, choice{line["pack"], line["pack"]}) // the product has lost it, but it must not become units
	}
	return all
}

func (l draftLine) serials() []string { return strings.Fields(l["serials"]) }

// addScan counts another pack with the same label into its line.
// Where the label leaves the quantity open, so does the line.
func (d *draft) addScan(v *visit, sku, barcode string) error {
	product, err := v.Reader.Product(v.ctx, v.actor, sku)
	if err != nil {
		return err
	}
	scan, terms := v.scanOf(barcode), product.Terms()
	hasIt := func(l draftLine) bool { return l["sku"] == sku && slices.Contains(l.serials(), scan.Serial) }
	if slices.ContainsFunc(d.Lines, hasIt) {
		d.Repeated = scan.Serial
		return nil
	}
	line := draftLine{
		"sku": sku, "name": product.Name, "barcode": barcode, "lot": scan.Lot, "expires_on": scan.ExpiresOn.String(),
		"serials": scan.Serial,
	}
	measured, unclear := terms.Measure(sku, allocation.Amount{}, "", scan)
	if unclear != nil {
		return d.append(line)
	}
	code, _ := product.BarcodeOf(scan)
	if code.Pack != "" && measured.PackSize.IsZero() {
		line["pack"] = product.Unit // the label has the pack's real weight
	}
	for _, other := range d.Lines {
		counted, err := allocation.ParseAmount(other["quantity"])
		if err == nil && d.countsInto(v, product, line, other) {
			other["quantity"] = counted.Add(measured.Counted()).String()
			other["serials"] = strings.TrimSpace(other["serials"] + " " + scan.Serial)
			d.Added = other
			return nil
		}
	}
	line["quantity"] = measured.Counted().String()
	return d.append(line)
}

// countsInto reports whether a scanned line is more of an earlier one.
func (d *draft) countsInto(v *visit, product allocation.Product, line, earlier draftLine) bool {
	for _, input := range []string{"sku", "lot", "expires_on", "pack"} {
		if line[input] != earlier[input] {
			return false
		}
	}
	code, _ := product.BarcodeOf(v.scanOf(line["barcode"]))
	earlierCode, _ := product.BarcodeOf(v.scanOf(earlier["barcode"]))
	isOwnLine := code.Rest == allocation.RestGrams || d.keepsSerials && line["serials"]+earlier["serials"] != ""
	return code == earlierCode && !isOwnLine
}
