package allocation

import (
	"cmp"
	"slices"

	"github.com/fefo/fefo/internal/fault"
)

// Product is a kind of goods.
type Product struct {
	SKU              string   `json:"sku"`
	Name             string   `json:"name"`
	Unit             string   `json:"unit"`
	GTINs            []string `json:"gtins" doc:"Its barcodes, at 14 digits."`
	QuantityDecimals int      `json:"quantity_decimals" doc:"How many places its quantities may have."`
	StopSaleDays     int      `json:"stop_sale_days" doc:"It stops selling this many days before it expires."`
	Version          int64    `json:"version"`
}

// ProductRequest creates or changes a product. A field that is left out keeps its value.
type ProductRequest struct {
	Name             *string  `json:"name,omitzero" doc:"Required for a new product."`
	Unit             *string  `json:"unit,omitzero" doc:"Such as box. With a unit of mass, such as kg, a label's weight is converted to it."`
	GTINs            []string `json:"gtins,omitzero" doc:"All its barcodes: EAN-8, UPC, EAN-13 or GTIN-14."`
	QuantityDecimals *int     `json:"quantity_decimals,omitzero" doc:"How many places its quantities may have, from 0 to 6."`
	StopSaleDays     *int     `json:"stop_sale_days,omitzero" doc:"Stop selling this many days before expiry."`
	ExpectedVersion  *int64   `json:"expected_version,omitzero" doc:"Refuse unless the product is at this version; 0 for one that does not exist yet."`
	RenameUnit       bool     `json:"rename_unit,omitzero" doc:"The new unit is only another name for the one that the stock is counted in."`
}

// Check is for before the request is decided. It leaves the barcodes to the caller, who brings them to 14 digits.
func (r *ProductRequest) Check(sku string) error {
	given := r.applyTo(Product{Name: sku})
	return cmp.Or(CheckCode("sku", sku, MaxSKU),
		fault.RequireText("name", given.Name, MaxName),
		fault.CheckText("unit", given.Unit, MaxUnit),
		fault.CheckRange("quantity_decimals", given.QuantityDecimals, 0, MaxPlaces),
		fault.CheckRange("stop_sale_days", given.StopSaleDays, 0, MaxShelfLifeDays))
}

func (r *ProductRequest) applyTo(p Product) Product {
	p.Name, p.Unit = *cmp.Or(r.Name, &p.Name), *cmp.Or(r.Unit, &p.Unit)
	p.QuantityDecimals, p.StopSaleDays = *cmp.Or(r.QuantityDecimals, &p.QuantityDecimals),
		*cmp.Or(r.StopSaleDays, &p.StopSaleDays)
	if r.GTINs != nil {
		p.GTINs = r.GTINs
	}
	return p
}

// ProductStock is what a change to a product's terms would reach.
type ProductStock struct {
	Warehouses []string // those that have some, or await some
	Held       []ID     // the batches with held units
	Finest     ID       // the batch whose quantities have the most places
	Places     int
}

// PutProduct changes nothing, and announces nothing, when the product is as asked already.
func (s *Stock) PutProduct(sku string, r *ProductRequest) (*Product, error) {
	s.lockProducts(ForRelabel, sku)
	was := s.Needs.ProductRows.get(s, sku)
	was.SKU = sku
	for _, gtin := range r.GTINs {
		if owner := s.Needs.BarcodeOwners.get(s, gtin); owner != "" && owner != sku {
			return nil, fault.BadField("gtins", "product.barcode_taken",
				fault.Text("gtin", gtin), fault.SKU("product", owner))
		}
	}
	p := r.applyTo(was)
	var err error
	switch {
	case was.Version > 0 && p.hasTermsOf(was) && p.Name == was.Name && slices.Equal(p.GTINs, was.GTINs):
		return &p, nil
	case r.ExpectedVersion != nil && *r.ExpectedVersion != was.Version:
		err = fault.VersionConflict.Because("product.changed",
			fault.SKU("product", sku), fault.Int("version", was.Version), fault.Int("expected", *r.ExpectedVersion))
	case was.Version == 0:
		err = cmp.Or(fault.RequireText("name", p.Name, MaxName), checkSurvivesExport("sku", sku))
	default:
		err = r.change(s, was, p)
	}
	if err != nil {
		return nil, err
	}
	p.Version++
	s.write(SavedProduct{was, p})
	s.Announce(ProductSaved, 0, &p)
	return &p, nil
}

func (p Product) hasTermsOf(other Product) bool {
	return p.QuantityDecimals == other.QuantityDecimals && p.StopSaleDays == other.StopSaleDays && p.Unit == other.Unit
}

func (r *ProductRequest) change(s *Stock, was, p Product) error {
	losesBarcode := slices.ContainsFunc(was.GTINs, func(gtin string) bool { return !slices.Contains(p.GTINs, gtin) })
	if !p.hasTermsOf(was) || losesBarcode {
		stock := s.Needs.ProductStock.get(s, p.SKU)
		if err := r.suitsStock(s, was, p, stock); err != nil {
			return err
		}
		if p.StopSaleDays != was.StopSaleDays && len(stock.Held) > 0 {
			s.write(ReviewHoldsOn(stock.Held))
		}
	}
	if !p.hasTermsOf(was) || p.Name != was.Name {
		s.write(CatalogueChanged{})
	}
	return nil
}

func (r *ProductRequest) suitsStock(s *Stock, was, p Product, stock ProductStock) error {
	switch {
	case slices.ContainsFunc(stock.Warehouses, func(code string) bool { return !s.Actor.Reaches(code) }):
		return fault.Forbidden.Because("product.stocked_elsewhere",
			fault.SKU("product", p.SKU), fault.Text("actor", s.Actor.Name))
	case p.QuantityDecimals < stock.Places && p.QuantityDecimals < was.QuantityDecimals:
		// A fraction of a unit would be left on a shelf that no request could name.
		return fault.BadField("quantity_decimals", "product.finer_stock",
			fault.Int("decimals", p.QuantityDecimals), fault.ID("batch", stock.Finest))
	case len(stock.Warehouses) > 0 && was.Unit != "" && !SameUnit(p.Unit, was.Unit) && !r.RenameUnit:
		return fault.BadField("unit", "product.unit_in_use", fault.Quote("unit", was.Unit))
	}
	return nil
}
