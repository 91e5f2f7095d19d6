package console

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

// usualPrefix is how many digits name the product in a trace code, and in most scales' labels.
const usualPrefix = 7

// unknownScan is the scan that a draft asks about. It is zero where none waits.
type unknownScan struct{ allocation.Scan }

func (d *draft) asked(v *visit) unknownScan {
	if len(d.Unknown) == 0 {
		return unknownScan{}
	}
	return unknownScan{v.scanOf(d.Unknown[0])}
}

// Asked is the draft's unknownScan.
func (p *page) Asked(d draft) unknownScan { return d.asked(p.visit) }

// IsTraceCode reports whether only a prefix can give it a product.
func (u unknownScan) IsTraceCode() bool { return u.GTIN == "" && u.Serial != "" }

// digits are those that a prefix would begin, or none for a code that no scale prints.
func (u unknownScan) digits() string {
	ean13, isEAN13 := strings.CutPrefix(u.GTIN, "0")
	switch {
	case u.IsTraceCode():
		return u.Serial
	case isEAN13:
		return ean13
	}
	return ""
}

// Prefix is the one that it most likely has, if it can have one.
func (u unknownScan) Prefix() string { return u.digits()[:min(len(u.digits()), usualPrefix)] }

// isLike reports whether another scan must be of the same product.
func (u unknownScan) isLike(other allocation.Scan) bool {
	return u.GTIN == other.GTIN && u.Prefix() == unknownScan{other}.Prefix()
}

// meaning is what the person says that the scan stands for.
type meaning struct {
	Kind     string             `json:"kind"` // blank for one unit, pack, or a LabelRest
	Pack     string             `json:"pack"`
	Quantity *allocation.Amount `json:"quantity"`
	Prefix   string             `json:"prefix"`
}

// addTo makes the request give the scan to a product that has that packaging.
func (u unknownScan) addTo(r *allocation.ProductRequest, has allocation.Packaging, typed url.Values) error {
	m, err := decodeProductInputs[meaning](typed)
	switch {
	case err != nil || u.Code() == "":
		return err
	case u.IsTraceCode():
		if m.Pack != "" {
			r.Packs, err = m.among(has)
		}
		m.Kind = string(allocation.RestSerial)
	case m.Kind == "":
		r.GTINs = append(slices.Clone(has.GTINs), u.GTIN)
		return nil
	case m.Kind == "pack":
		r.Packs, err = m.among(has, u.GTIN)
		return err
	default:
		m.Pack = ""
	}
	prefix := cmp.Or(m.Prefix, u.Prefix())
	if !strings.HasPrefix(u.digits(), prefix) {
		return fault.BadField("prefix", "form.prefix_not_of_scan", fault.Text("code", u.digits()))
	}
	added := allocation.Prefix{Prefix: prefix, Rest: allocation.LabelRest(m.Kind), Pack: m.Pack}
	r.Prefixes = append(slices.Clone(has.Prefixes), added)
	return err
}

// among returns all the product's packs, with this one among them. One that it has keeps its size.
func (m meaning) among(has allocation.Packaging, gtins ...string) ([]allocation.Pack, error) {
	pack, found := has.PackNamed(m.Pack)
	switch {
	case m.Pack == "":
		return nil, fault.BadField("pack", "value.required")
	case !found && m.Quantity == nil:
		return nil, fault.BadField("quantity", "value.required")
	case !found:
		pack = allocation.Pack{Name: m.Pack, Quantity: *m.Quantity}
	case m.Quantity != nil && !m.Quantity.Equal(pack.Quantity):
		return nil, fault.BadField("quantity", "form.other_pack_size",
			fault.Quote("pack", pack.Name), fault.Amount("quantity", pack.Quantity))
	}
	pack.GTINs = append(pack.GTINs, gtins...)
	others := slices.DeleteFunc(has.Packs, func(p allocation.Pack) bool { return p.Name == pack.Name })
	return append(others, pack), nil
}
