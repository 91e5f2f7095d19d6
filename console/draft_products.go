package console

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/gs1"
	"github.com/fefo/fefo/inventory/query"
)

const (
	// maxUnknownScans bounds the scans that wait in a draft for a product.
	maxUnknownScans = 100
	// productInputs begins the names of the inputs for a new product.
	productInputs = "product."
)

// miss explains text that stands for no product. A good barcode is kept until it has one.
func (d *draft) miss(v *visit, text string) error {
	scan, unreadable := gs1.Parse(text, allocation.DateOf(v.Now()))
	switch {
	case unreadable == nil:
		if len(d.Unknown) < maxUnknownScans {
			d.Unknown, d.SetAside = append(d.Unknown, text), true
		}
		return unknownBarcode(scan)
	case gs1Label.MatchString(text) || bareNumber.MatchString(text):
		return unreadable
	}
	d.Unmatched = true
	return fault.UnknownProduct.Because("form.no_such_product", fault.Quote("text", text))
}

// forget leaves out every scan of the barcode that was asked about.
func (d *draft) forget(v *visit) {
	asked := d.asked(v)
	d.Unknown = slices.DeleteFunc(d.Unknown, func(text string) bool { return asked.isLike(v.scanOf(text)) })
	clearProductInputs(v.typed)
}

// addKnown gives their lines to the waiting scans that have a product by now.
func (d *draft) addKnown(v *visit) error {
	for i := 0; i < len(d.Unknown); {
		scanned, err := v.readPack(d.Unknown[i])
		if fault.CodeOf(err) == fault.UnknownProduct {
			i++
			continue
		} else if err != nil {
			return err
		}
		if err := d.addScan(v, scanned.SKU, d.Unknown[i]); err != nil {
			return err
		}
		d.Unknown = slices.Delete(d.Unknown, i, i+1)
	}
	return nil
}

// findOwners offers even a single match, since a barcode on the wrong product would sell the wrong goods.
func (d *draft) findOwners(v *visit) error {
	text := strings.TrimSpace(v.typed.Get("owner"))
	found, err := v.Reader.Search(v.ctx, v.actor, query.SearchFilter{
		Text: text, Paging: query.Paging{Limit: offeredProducts},
	})
	d.Owners = found.Items
	if err == nil && len(d.Owners) == 0 {
		return fault.UnknownProduct.Because("form.no_such_product", fault.Quote("text", text))
	}
	return err
}

func (d *draft) giveBarcodeTo(v *visit, sku string) error {
	product, err := v.Reader.Product(v.ctx, v.actor, sku)
	if err != nil {
		return err
	}
	asked := d.asked(v)
	_, hasIt := product.BarcodeOf(asked.Scan)
	if !hasIt {
		request := allocation.ProductRequest{ExpectedVersion: &product.Version}
		err = asked.addTo(&request, product.Packaging, v.typed)
		if err == nil {
			_, err = sendAs(v, "", about(sku, v.Store.PutProduct), request)
		}
	}
	if err != nil {
		d.Owners = []query.ProductStock{{SKU: sku, Name: product.Name}} // for the next press
		return onProductInputs(err)
	}
	clearProductInputs(v.typed)
	return d.addKnown(v)
}

// createProduct gives the new product the barcode that was asked about, if there is one.
func (d *draft) createProduct(v *visit) error {
	d.Unmatched = true // so that a refusal shows the inputs again
	request, err := decodeProductInputs[allocation.ProductRequest](v.typed)
	if err != nil {
		return onProductInputs(err)
	}
	if err := d.asked(v).addTo(&request, allocation.Packaging{}, v.typed); err != nil {
		return onProductInputs(err)
	}
	sku, name := strings.TrimSpace(v.typed.Get(productInputs+"sku")), *cmp.Or(request.Name, new(""))
	request.Name, request.ExpectedVersion, request.RefuseNearMatch = &name, new(int64(0)), v.mindsNearMatch()
	switch taken, lookup := v.Reader.Product(v.ctx, v.actor, sku); {
	case lookup != nil:
		_, err = sendAs(v, "", about(sku, v.Store.PutProduct), request)
	case taken.Name != name:
		err = fault.BadField("sku", "form.code_taken", fault.Text("name", taken.Name))
	} // otherwise this form has made it already, and its answer was lost
	if err != nil {
		return onProductInputs(err)
	}
	d.Unmatched = false
	if len(d.Unknown) > 0 {
		return d.giveBarcodeTo(v, sku)
	}
	clearProductInputs(v.typed)
	return d.add(sku, name)
}

func decodeProductInputs[Q any](typed url.Values) (Q, error) {
	values := url.Values{}
	for name, all := range typed {
		field, isOfProduct := strings.CutPrefix(name, productInputs)
		if isOfProduct {
			values[field] = all
		}
	}
	return decode[Q](values)
}

// onProductInputs points a refusal of a product at the inputs that a draft has for it.
func onProductInputs(err error) error {
	if refused := fault.As(err); refused != nil {
		for i := range refused.Errors {
			refused.Errors[i].Field = productInputs + refused.Errors[i].Field
		}
	}
	return err
}

func clearProductInputs(typed url.Values) {
	for name := range typed {
		if name == "owner" || name == "another_product" || strings.HasPrefix(name, productInputs) {
			typed.Del(name)
		}
	}
}
