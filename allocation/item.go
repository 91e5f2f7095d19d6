package allocation

import (
	"github.com/fefo/fefo/internal/fault"
)

// Item names goods in a line: by SKU or by barcode, and perhaps by lot.
type Item struct {
	SKU      string  `json:"sku,omitzero" doc:"Give this or barcode."`
	Barcode  string  `json:"barcode,omitzero" doc:"EAN, UPC, a GS1 element string or a GS1 Digital Link, as the scanner sent it."`
	Lot      string  `json:"lot,omitzero"`
	Quantity *Amount `json:"quantity,omitzero" doc:"With a barcode it defaults to the weight in it, for a product kept by weight; otherwise to the count in it, or 1."`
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
	return CheckLot(i.Lot)
}

// Scan is what a barcode says. Each part is zero where it says nothing.
type Scan struct {
	GTIN        string // 14 digits
	Lot, Serial string
	ExpiresOn   Date
	Contents
}

// IdentifiedItem is an Item with its barcode read, and its product found.
type IdentifiedItem struct {
	SKU, Lot string
	Quantity Amount
	ByLabel  bool // the quantity is left to the barcode
	Barcode  string
	Scan     Scan
	// Unknown waits until the key has been looked up: the barcode may have been known when the request was first sent.
	Unknown error
}

// label is what is known to be printed on the goods.
func (item *IdentifiedItem) label() Label { return Label{item.Lot, item.Scan.ExpiresOn} }

// measure settles the quantity by the product of a locked shelf.
func (item *IdentifiedItem) measure(shelf *Shelf) error {
	if item.ByLabel && shelf.InCatalogue {
		quantity, isClear := item.Scan.Quantity(shelf.Unit, shelf.QuantityDecimals)
		if !isClear {
			return fault.BadField("quantity", "item.quantity_unclear",
				fault.SKU("product", shelf.Key.SKU), unitOf(shelf))
		}
		if err := checkQuantity(quantity); err != nil {
			return err
		}
		item.Quantity = quantity
	}
	return shelf.CheckQuantity(item.Quantity)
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

func unitOf(shelf *Shelf) fault.Param {
	if shelf.Unit == "" {
		return fault.Nested("unit", fault.Say("item.nameless_unit"))
	}
	return fault.Text("unit", shelf.Unit)
}
