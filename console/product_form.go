package console

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

// spareRows is how many more packs, and how many more prefixes, one saving of the form can add.
const spareRows = 3

// productForm has a row for each pack and prefix, and then blank ones.
type productForm struct {
	allocation.Product
	PackRows   []allocation.Pack
	PrefixRows []allocation.Prefix
}

func loadProductForm(v *visit) (_ any, err error) {
	var f productForm
	if v.query.Has("sku") {
		f.Product, err = v.Reader.Product(v.ctx, v.actor, v.query.Get("sku"))
	}
	f.PackRows = withSpareRows(f.Packs, packRows.count(v.typed))
	f.PrefixRows = withSpareRows(f.Prefixes, prefixRows.count(v.typed))
	return f, err
}

func withSpareRows[Row any](stored []Row, typed int) []Row {
	rows := make([]Row, max(len(stored)+spareRows, typed))
	copy(rows, stored)
	return rows
}

// rows are a list in a form, with inputs such as packs.0.name.
type rows struct {
	list   string
	typed  []string // a row is blank without any of these
	chosen []string
}

var (
	packRows   = rows{list: "packs", typed: []string{"name", "quantity", "gtins"}}
	prefixRows = rows{list: "prefixes", typed: []string{"prefix"}, chosen: []string{"rest", "pack"}}
)

func (r rows) input(row int, name string) string { return fmt.Sprintf("%s.%d.%s", r.list, row, name) }

func (r rows) count(form url.Values) (count int) {
	for count < allocation.MaxBarcodes+spareRows && form.Has(r.input(count, r.typed[0])) {
		count++
	}
	return count
}

// closeGaps moves the filled rows to the top, so that a refusal points at the right one.
func (r rows) closeGaps(form url.Values) {
	filled := 0
	for row := range r.count(form) {
		isFilled := slices.ContainsFunc(r.typed, func(name string) bool {
			return strings.TrimSpace(form.Get(r.input(row, name))) != ""
		})
		for _, name := range slices.Concat(r.typed, r.chosen) {
			value := form.Get(r.input(row, name))
			form.Set(r.input(row, name), "")
			if isFilled {
				form.Set(r.input(filled, name), value)
			}
		}
		if isFilled {
			filled++
		}
	}
}

// productRequest takes a blank for a value, since the form shows every field.
func productRequest(typed url.Values, isNew bool) (allocation.ProductRequest, error) {
	packRows.closeGaps(typed)
	prefixRows.closeGaps(typed)
	values := maps.Clone(typed)
	for name := range values {
		if strings.HasSuffix(name, "gtins") {
			values[name] = linesOf(typed.Get(name))
		}
	}
	r, err := decode[allocation.ProductRequest](values)
	r.GTINs, r.Packs, r.Prefixes = orEmpty(r.GTINs), orEmpty(r.Packs), orEmpty(r.Prefixes)
	for i := range r.Packs {
		r.Packs[i].GTINs = orEmpty(r.Packs[i].GTINs)
	}
	r.Name, r.Unit, r.Retired = cmp.Or(r.Name, new("")), cmp.Or(r.Unit, new("")), cmp.Or(r.Retired, new(false))
	r.StopSaleDays, r.PickTolerancePercent = cmp.Or(r.StopSaleDays, new(0)), cmp.Or(r.PickTolerancePercent, new(0))
	if !isNew { // a new product's follow from its unit
		r.QuantityDecimals = cmp.Or(r.QuantityDecimals, new(0))
	}
	return r, err
}

// orEmpty is never nil, which would keep what the product has.
func orEmpty[T any](list []T) []T { return append([]T{}, list...) }

func saveProduct(v *visit) (done, error) {
	sku := v.query.Get("sku")
	request, err := productRequest(v.typed, sku == "")
	if err != nil {
		return done{}, err
	}
	request.RefuseNearMatch = v.mindsNearMatch()
	if sku == "" {
		sku, request.ExpectedVersion = strings.TrimSpace(v.typed.Get("sku")), new(int64(0))
		if taken, err := v.Reader.Product(v.ctx, v.actor, sku); err == nil {
			return done{}, fault.BadField("sku", "form.sku_taken", fault.Text("name", taken.Name))
		} else if fault.CodeOf(err) != fault.NotFound {
			return done{}, err
		}
	}
	_, err = send(v, about(sku, v.Store.PutProduct), request)
	return done{to: productPath(sku), message: v.say("catalogue.saved")}, v.showAnew(err)
}

// mindsNearMatch holds until the person has said that a new SKU which looks like another is meant.
func (v *visit) mindsNearMatch() bool { return !v.typed.Has("another_product") }

// MetNearMatch reports whether the form was refused for such a SKU.
func (f form) MetNearMatch() bool {
	return f.problem != nil && slices.ContainsFunc(f.problem.Errors, func(e fault.FieldError) bool {
		return e.Message.Key == "product.near_match"
	})
}

// linesOf reads a box with one value on each line.
func linesOf(text string) (values []string) {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line != "" {
			values = append(values, line)
		}
	}
	return values
}
