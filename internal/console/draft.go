package console

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/gs1"
	"github.com/fefo/fefo/inventory"
	"github.com/fefo/fefo/inventory/query"
)

// offeredProducts bounds the matches that a draft asks the person to choose from.
const offeredProducts = 8

// draft is a receipt, basket or transfer that is being put together. Its lines
// live in the form alone, as lines.0.sku and so on, until it is booked.
type draft struct {
	Lines   []draftLine
	Offered []query.ProductStock
}

// draftLine maps a line's inputs to what was typed in them.
type draftLine map[string]string

var draftInputs = []string{"sku", "name", "quantity", "lot", "expires_on", "no_expiry", "location", "unit_cost"}

func lineInput(i int, input string) string { return fmt.Sprintf("lines.%d.%s", i, input) }

func draftOf(typed url.Values) (d draft) {
	for i := 0; i < inventory.MaxLines && typed.Has(lineInput(i, "sku")); i++ {
		line := draftLine{}
		for _, input := range draftInputs {
			line[input] = typed.Get(lineInput(i, input))
		}
		d.Lines = append(d.Lines, line)
	}
	return d
}

func (d *draft) writeTo(typed url.Values) {
	for i, line := range d.Lines {
		for _, input := range draftInputs {
			typed.Set(lineInput(i, input), line[input])
		}
	}
}

func loadDraft(v *visit) (any, error) { return v.draft(), nil }

func (v *visit) draft() draft {
	if edited, ok := v.result.(draft); ok {
		return edited
	}
	return draftOf(v.typed)
}

// drafting books the draft only for the button that says so. Enter, which every scanner sends, adds a line.
func drafting(book action) action {
	return func(v *visit) (_ done, err error) {
		d := draftOf(v.typed)
		text := strings.TrimSpace(v.typed.Get("find"))
		switch at, notRemoving := strconv.Atoi(v.typed.Get("remove")); {
		case v.typed.Has("book"):
			return book(v)
		case notRemoving == nil && at >= 0 && at < len(d.Lines):
			d.Lines = slices.Delete(d.Lines, at, at+1)
		case v.typed.Has("choose") || text != "":
			err = d.find(v, cmp.Or(v.typed.Get("choose"), text))
		}
		if err == nil {
			v.typed.Del("find")
		}
		d.writeTo(v.typed)
		return done{stay: d}, err
	}
}

// find adds the product that the text stands for, or offers those that it might.
func (d *draft) find(v *visit, text string) error {
	found, err := v.Reader.Search(v.ctx, v.actor, query.SearchFilter{Text: text, Paging: query.Paging{Limit: offeredProducts}})
	if err != nil {
		return err
	}
	if found.Scanned && len(found.Items) > 0 {
		scan, _ := gs1.Parse(text, allocation.DateOf(v.Now())) // the search has read it
		return d.add(found.Items[0].SKU, found.Items[0].Name, scan)
	}
	switch exact, err := v.Reader.Product(v.ctx, v.actor, text); {
	case err == nil:
		return d.add(exact.SKU, exact.Name, gs1.Scan{})
	case fault.CodeOf(err) != fault.NotFound:
		return err
	}
	switch len(found.Items) {
	case 0:
		return fault.New(fault.UnknownProduct, "no product has the name, SKU or barcode %q; add it under Stock first", text)
	case 1:
		return d.add(found.Items[0].SKU, found.Items[0].Name, gs1.Scan{})
	}
	d.Offered = found.Items
	return nil
}

// add counts another pack of a scanned lot into its line.
func (d *draft) add(sku, name string, scan gs1.Scan) error {
	units := allocation.Int(1)
	if scan.Quantity.IsPositive() {
		units = scan.Quantity
	}
	for _, line := range d.Lines {
		counted, err := allocation.ParseAmount(line["quantity"])
		if err == nil && scan.GTIN != "" && line["sku"] == sku && line["lot"] == scan.Lot && line["expires_on"] == scan.ExpiresOn.String() {
			line["quantity"] = counted.Add(units).String()
			return nil
		}
	}
	if len(d.Lines) == inventory.MaxLines {
		return fault.Invalid("lines", "must be at most %d; book these, then start another", inventory.MaxLines)
	}
	d.Lines = append(d.Lines, draftLine{"sku": sku, "name": name, "quantity": units.String(), "lot": scan.Lot, "expires_on": scan.ExpiresOn.String()})
	return nil
}
