package allocation

import (
	"cmp"

	"github.com/fefo/fefo/internal/fault"
)

// Item names goods in a line: by SKU or by barcode, and perhaps by lot.
type Item struct {
	SKU              string  `json:"sku,omitzero" doc:"Give this or barcode."`
	Barcode          string  `json:"barcode,omitzero" doc:"EAN, UPC, a GS1 element string or a GS1 Digital Link, as the scanner sent it."`
	Lot              string  `json:"lot,omitzero"`
	Quantity         *Amount `json:"quantity,omitzero" doc:"With a barcode it defaults to the weight in it, for a product kept by weight; otherwise to the count in it, or 1."`
	Pack             string  `json:"pack,omitzero" doc:"The pack that quantity counts, or the product's unit. It defaults to the barcode's."`
	MinShelfLifeDays *int    `json:"min_shelf_life_days,omitzero" doc:"In an order or a transfer: this line's own, instead of the request's."`
}

func (i *Item) check() error {
	if i.Barcode == "" {
		if err := CheckCode("sku", i.SKU, MaxSKU); err != nil {
			return err
		}
		if i.Quantity == nil {
			return fault.BadField("quantity", "value.required")
		}
	} else if i.SKU != "" {
		return fault.BadField("barcode", "item.barcode_beside_sku")
	}
	if i.Quantity != nil {
		if err := checkQuantity(*i.Quantity); err != nil {
			return err
		}
	}
	return cmp.Or(CheckLot(i.Lot), checkPackName(i.Pack), CheckShelfLife(i.MinShelfLifeDays))
}

// checkNoShelfLife is for a line whose batches fefo does not choose.
func (i *Item) checkNoShelfLife() error {
	return notAllowed("min_shelf_life_days", i.MinShelfLifeDays != nil, "item.no_shelf_life")
}

func checkPackName(name string) error { return fault.CheckText("pack", name, MaxUnit) }

// Scan is what a barcode says. Each part is zero where it says nothing.
type Scan struct {
	GTIN        string // 14 digits
	Lot, Serial string
	ExpiresOn   Date
	Contents
}

// Code is empty where nothing was scanned. A trace code has a serial and no GTIN.
func (s Scan) Code() Code {
	if s.GTIN == "" && s.Serial != "" {
		return Code(traceMark + s.Serial)
	}
	return Code(s.GTIN)
}

// Unknown is the error for a scan that is of no product.
func (s Scan) Unknown() error {
	if s.GTIN == "" {
		return fault.UnknownProduct.OnField("barcode",
			fault.Say("item.unknown_trace_code", fault.Text("code", s.Serial)))
	}
	return fault.UnknownProduct.OnField("barcode", fault.Say("item.unknown_barcode", fault.Text("gtin", s.GTIN)))
}

// IdentifiedItem is an Item with its barcode read, and its product found.
type IdentifiedItem struct {
	SKU, Lot         string
	LotIsScanned     bool   // and not named, so that another batch may stand in for it
	Given            Amount // zero where the quantity is left to the barcode
	Pack             string
	MinShelfLifeDays *int
	Barcode          string
	Scan             Scan
	Measured         // once its shelf is locked
	// Unknown waits until the key has been looked up: the barcode may have been known when the request was first sent.
	Unknown error

	onlyBatch ID
}

// label is what is known to be printed on the goods.
func (item *IdentifiedItem) label() Label { return Label{item.Lot, item.Scan.ExpiresOn} }

// measure settles the quantity by the product of a locked shelf.
func (item *IdentifiedItem) measure(shelf *Shelf) (err error) {
	item.Measured, err = shelf.Measure(shelf.Key.SKU, item.Given, item.Pack, item.Scan)
	return err
}

// measureAll holds the lines to the catalogue, once their shelves are locked.
func (s *Stock) measureAll(warehouse WarehouseID, items []IdentifiedItem) error {
	if err := firstUnknown(items); err != nil {
		return err
	}
	for i := range items {
		if err := items[i].measure(s.Shelf(warehouse, items[i].SKU)); err != nil {
			return InLine(i, err)
		}
	}
	return nil
}

func firstUnknown(items []IdentifiedItem) error {
	for i := range items {
		if items[i].Unknown != nil {
			return items[i].Unknown
		}
	}
	return nil
}

func shelvesOf(warehouse WarehouseID, items []IdentifiedItem) []ShelfKey {
	return Map(items, func(item IdentifiedItem) ShelfKey { return ShelfKey{warehouse, item.SKU} })
}
