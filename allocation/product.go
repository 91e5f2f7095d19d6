package allocation

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fefo/fefo/internal/fault"
)

// Product is a kind of goods.
type Product struct {
	SKU  string `json:"sku"`
	Name string `json:"name"`
	Unit string `json:"unit"`
	Packaging
	QuantityDecimals     int   `json:"quantity_decimals" doc:"How many places its quantities may have."`
	StopSaleDays         int   `json:"stop_sale_days" doc:"It stops selling this many days before it expires."`
	PickTolerancePercent int   `json:"pick_tolerance_percent" doc:"How far a final pick may be from what was ordered."`
	Retired              bool  `json:"retired" doc:"It sells what is left, and takes no receipt."`
	Version              int64 `json:"version"`
}

// Terms returns the product's, but for its recalls.
func (p Product) Terms() ProductTerms {
	return ProductTerms{
		InCatalogue: p.Version > 0, Name: p.Name, Unit: p.Unit, QuantityDecimals: p.QuantityDecimals,
		StopSaleDays: p.StopSaleDays, PickTolerancePercent: p.PickTolerancePercent, Retired: p.Retired,
		Packaging: p.Packaging,
	}
}

// ProductRequest creates or changes a product. A field that is left out keeps its value.
type ProductRequest struct {
	Name                 *string  `json:"name,omitzero" doc:"Required for a new product."`
	Unit                 *string  `json:"unit,omitzero" doc:"Such as box. With a unit of mass, such as kg, a label's weight is converted to it."`
	GTINs                []string `json:"gtins,omitzero" doc:"All the barcodes of one unit: EAN-8, UPC, EAN-13 or GTIN-14."`
	Packs                []Pack   `json:"packs,omitzero" doc:"All its packs."`
	Prefixes             []Prefix `json:"prefixes,omitzero" doc:"All the prefixes of its scale labels and trace codes."`
	Retired              *bool    `json:"retired,omitzero" doc:"It sells what is left, and takes no receipt."`
	QuantityDecimals     *int     `json:"quantity_decimals,omitzero" doc:"How many places its quantities may have, from 0 to 6. A product that is given kg or litres gets 3."`
	StopSaleDays         *int     `json:"stop_sale_days,omitzero" doc:"Stop selling this many days before expiry."`
	PickTolerancePercent *int     `json:"pick_tolerance_percent,omitzero" doc:"How far a final pick may be from what was ordered, from 0 to 100."`
	ExpectedVersion      *int64   `json:"expected_version,omitzero" doc:"Refuse unless the product is at this version; 0 for one that does not exist yet."`
	RenameUnit           bool     `json:"rename_unit,omitzero" doc:"The new unit is only another name for the one that the stock is counted in."`
	RefuseNearMatch      bool     `json:"refuse_near_match,omitzero" doc:"Refuse, instead of warning, a new SKU that looks like another, as amox does like AMOX."`
}

// ProductReply is a product as a request left it.
type ProductReply struct {
	Product
	Warnings []string `json:"warnings,omitempty" doc:"The SKU is new, and looks like another."`
}

// Check is for before the request is decided. It leaves the barcodes to the caller, who brings them to 14 digits.
func (r *ProductRequest) Check(sku string) error {
	given := r.applyTo(Product{Name: sku})
	return cmp.Or(CheckCode("sku", sku, MaxSKU),
		fault.RequireText("name", given.Name, MaxName),
		fault.CheckText("unit", given.Unit, MaxUnit),
		fault.CheckRange("quantity_decimals", given.QuantityDecimals, 0, MaxPlaces),
		fault.CheckRange("stop_sale_days", given.StopSaleDays, 0, MaxShelfLifeDays),
		fault.CheckRange("pick_tolerance_percent", given.PickTolerancePercent, 0, percent),
		checkPacks(r.Packs), checkPrefixes(r.Prefixes))
}

// Revise returns the product as the request would leave it, at the version that it had.
func (r *ProductRequest) Revise(was Product) (Product, error) {
	p := r.applyTo(was)
	return p, p.checkPackaging()
}

func (r *ProductRequest) applyTo(p Product) Product {
	if r.Unit != nil && !SameUnit(*r.Unit, p.Unit) {
		p.QuantityDecimals = max(p.QuantityDecimals, DecimalsOf(*r.Unit))
	}
	p.Name, p.Unit = *cmp.Or(r.Name, &p.Name), *cmp.Or(r.Unit, &p.Unit)
	p.QuantityDecimals = *cmp.Or(r.QuantityDecimals, &p.QuantityDecimals)
	p.StopSaleDays, p.Retired = *cmp.Or(r.StopSaleDays, &p.StopSaleDays), *cmp.Or(r.Retired, &p.Retired)
	p.PickTolerancePercent = *cmp.Or(r.PickTolerancePercent, &p.PickTolerancePercent)
	if r.GTINs != nil {
		p.GTINs = r.GTINs
	}
	if r.Packs != nil {
		p.Packs = Map(r.Packs, p.completePack)
		slices.SortStableFunc(p.Packs, func(a, b Pack) int { return a.Quantity.Cmp(b.Quantity) })
	}
	if r.Prefixes != nil {
		p.Prefixes = r.Prefixes
	}
	return p
}

// completePack gives a request's pack the barcodes that it has, if they are left out.
func (p Product) completePack(pack Pack) Pack {
	pack.Name = strings.TrimSpace(pack.Name)
	if pack.GTINs == nil {
		was, _ := p.PackNamed(pack.Name)
		pack.GTINs = append([]string{}, was.GTINs...)
	}
	return pack
}

// ProductStock is what a change to a product's terms would reach.
type ProductStock struct {
	Warehouses []string // those that have some, or await some
	Held       []ID     // the batches with held units
	Finest     ID       // the batch whose quantities have the most places
	Places     int
}

// PutProduct changes nothing, and announces nothing, when the product is as asked already.
func (s *Stock) PutProduct(sku string, r *ProductRequest) (*ProductReply, error) {
	s.lockProducts(ForRelabel, sku)
	if r.GTINs != nil || r.Packs != nil || r.Prefixes != nil {
		s.lockProducts(ForRelabel, BarcodesLock)
	}
	isNew := s.ProductOnRecord(sku).Version == 0
	p, err := s.SaveProduct(sku, r, BarcodeMoves{})
	if err != nil {
		return nil, err
	}
	reply := &ProductReply{Product: *p}
	if isNew {
		reply.Warnings, err = r.checkNearMatch(s, p)
	}
	return reply, err
}

// ProductOnRecord is at version 0 where there is none.
func (s *Stock) ProductOnRecord(sku string) Product {
	p := s.Needs.ProductRows.get(s, sku)
	p.SKU = sku
	return p
}

// IsStocked reports whether any warehouse has some of a product, or awaits some.
func (s *Stock) IsStocked(sku string) bool {
	return len(s.Needs.ProductStock.get(s, sku).Warehouses) > 0
}

// SaveProduct is PutProduct for a file, which takes the locks of all its products at once, or only looks.
func (s *Stock) SaveProduct(sku string, r *ProductRequest, moves BarcodeMoves) (*Product, error) {
	was := s.ProductOnRecord(sku)
	p, err := r.Revise(was)
	if err := cmp.Or(err, s.requireOwnBarcodes(was, p, moves)); err != nil {
		return nil, err
	}
	switch {
	case p.IsAsOnRecord(was):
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

func (r *ProductRequest) checkNearMatch(s *Stock, p *Product) (warnings []string, _ error) {
	other := s.Needs.Lookalikes.get(s, LookalikeKey(p.SKU))
	if other == "" {
		return nil, nil
	}
	if r.RefuseNearMatch {
		return nil, fault.BadField("sku", "product.near_match", fault.Quote("other", other),
			fault.SKU("product", other))
	}
	warning := fault.Say("product.made_beside", fault.Quote("code", p.SKU), fault.Quote("other", other))
	return []string{warning.English()}, nil
}

// IsAsOnRecord reports whether saving the product would change nothing.
func (p Product) IsAsOnRecord(was Product) bool {
	return was.Version > 0 && p.hasTermsOf(was) && p.Name == was.Name && p.equal(was.Packaging)
}

func (p Product) hasTermsOf(other Product) bool {
	return p.QuantityDecimals == other.QuantityDecimals && p.StopSaleDays == other.StopSaleDays &&
		p.Unit == other.Unit && p.Retired == other.Retired && p.PickTolerancePercent == other.PickTolerancePercent
}

func (r *ProductRequest) change(s *Stock, was, p Product) error {
	if !p.hasTermsOf(was) || !p.keeps(was.Packaging) {
		stock := s.Needs.ProductStock.get(s, p.SKU)
		if err := r.suitsStock(s, was, p, stock); err != nil {
			return err
		}
		if p.StopSaleDays != was.StopSaleDays && len(stock.Held) > 0 {
			s.write(ReviewHoldsOn(stock.Held))
		}
	}
	s.write(CatalogueChanged{})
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
