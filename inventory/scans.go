package inventory

import (
	"cmp"
	"context"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/gs1"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// Item names goods in a line: by SKU or by barcode, and perhaps by lot.
type Item struct {
	SKU      string  `json:"sku,omitzero" doc:"Give this or barcode."`
	Barcode  string  `json:"barcode,omitzero" doc:"EAN, UPC, a GS1 element string or a GS1 Digital Link, as the scanner sent it."`
	Lot      string  `json:"lot,omitzero"`
	Quantity *amount `json:"quantity,omitzero" doc:"With a barcode it defaults to the weight in it, for a product kept by weight; otherwise to the count in it, or 1."`
}

func (i *Item) check() error {
	if i.Barcode == "" {
		if err := checkCode("sku", i.SKU, MaxSKU); err != nil {
			return err
		}
		if i.Quantity == nil {
			return fault.Invalid("quantity", "is required")
		}
	} else if i.SKU != "" {
		return fault.Invalid("barcode", "is not allowed beside sku; give one of them")
	}
	if i.Quantity != nil {
		if err := checkQuantity(*i.Quantity); err != nil {
			return err
		}
	}
	return checkLot(i.Lot)
}

// goods is an Item with its barcode read.
type goods struct {
	sku, lot    string
	quantity    amount
	byLabel     bool // the quantity is left to the barcode, and is known once measure has run
	barcode     string
	wasSetAside bool // for a return: it turns out to be of stock that staff have frozen or found damaged
	scan        gs1.Scan
	// unknown is kept until the key has been looked up: the barcode may have been readable and known when the request was first sent.
	unknown error
}

// label is what is known to be printed on the goods.
func (g *goods) label() allocation.Label {
	return allocation.Label{Lot: g.lot, ExpiresOn: g.scan.ExpiresOn}
}

func (s *Store) parseBarcode(barcode string) (gs1.Scan, error) {
	scan, err := gs1.Parse(barcode, allocation.DateOf(s.source.Now()))
	if err != nil {
		return scan, fault.Invalid("barcode", "cannot be read: %v", err)
	}
	return scan, nil
}

// identify reads the barcodes of checked items, and finds their products.
func (s *Store) identify(ctx context.Context, items []Item) ([]goods, error) {
	all := make([]goods, len(items))
	var gtins []string
	for i, item := range items {
		g, err := s.read(item)
		all[i], all[i].unknown = g, inLine(i, err)
		if g.scan.GTIN != "" {
			gtins = append(gtins, g.scan.GTIN)
		}
	}
	skus, err := s.skusOf(ctx, gtins...)
	for i := range all {
		if g := &all[i]; g.barcode != "" && g.unknown == nil {
			if g.sku = skus[g.scan.GTIN]; g.sku == "" {
				g.unknown = inLine(i, unknownBarcode(g.scan.GTIN))
			}
		}
	}
	return all, err
}

func (s *Store) read(item Item) (g goods, err error) {
	g = goods{sku: item.SKU, lot: strings.TrimSpace(item.Lot), barcode: item.Barcode}
	if item.Barcode != "" {
		if g.scan, err = s.parseBarcode(item.Barcode); err != nil {
			return g, err
		}
		if g.lot != "" && g.scan.Lot != "" && !allocation.SameLot(g.lot, g.scan.Lot) {
			return g, fault.Invalid("lot", "is %q, but the barcode says %q", g.lot, g.scan.Lot)
		}
		g.lot = cmp.Or(g.scan.Lot, g.lot)
	}
	g.byLabel = item.Quantity == nil
	if !g.byLabel {
		g.quantity = *item.Quantity
	}
	return g, nil
}

// measure settles the quantity by the product of a locked shelf.
func (g *goods) measure(shelf *txn.Shelf) (err error) {
	if g.byLabel && shelf.InCatalogue {
		if g.quantity, err = quantityOf(g.scan, shelf); err != nil {
			return err
		}
	}
	return checkSoldAs(shelf, g.quantity)
}

func quantityOf(scan gs1.Scan, shelf *txn.Shelf) (amount, error) {
	quantity, clear := scan.Quantity(shelf.Unit, shelf.QuantityDecimals)
	if !clear {
		return quantity, fault.Invalid("quantity", "is required, since this barcode does not say how much of %s it is, in %s",
			shelf.SKU, cmp.Or(shelf.Unit, "the product's unit, which has no name"))
	}
	return quantity, checkQuantity(quantity)
}

func firstUnknown(all []goods) error {
	for i := range all {
		if all[i].unknown != nil {
			return all[i].unknown
		}
	}
	return nil
}

func unknownBarcode(gtin string) error {
	return fault.AtField(fault.UnknownProduct, "barcode", "is GTIN %s, which no product has; add it to the product's gtins", gtin)
}

// scannedPack is a picker's scan. Its zero value is no scan, which fits any batch.
type scannedPack struct {
	scan       gs1.Scan
	sku        string
	unreadable error // kept, like goods.unknown
}

func (s *Store) scanPack(ctx context.Context, barcode string) (pack scannedPack, err error) {
	if barcode == "" {
		return pack, nil
	}
	pack.scan, pack.unreadable = s.parseBarcode(barcode)
	if pack.unreadable != nil {
		return pack, nil
	}
	skus, err := s.skusOf(ctx, pack.scan.GTIN)
	pack.sku = skus[pack.scan.GTIN]
	return pack, err
}

func (p scannedPack) check(b *txn.Batch) error {
	var inHand string
	switch {
	case p.scan.GTIN == "":
		return nil
	case p.sku != b.SKU:
		inHand = cmp.Or(p.sku, "an unknown product (GTIN "+p.scan.GTIN+")")
	case p.scan.Lot != "" && !b.HasLot(p.scan.Lot):
		inHand = "lot " + p.scan.Lot
	case p.scan.Lot == "" && !p.scan.ExpiresOn.IsZero() && p.scan.ExpiresOn != b.ExpiresOn:
		inHand = "dated " + p.scan.ExpiresOn.String()
	default:
		return nil
	}
	return fault.New(fault.WrongLot, "this pack is %s, but the list asks for %s; put it back", inHand, subjectOf(b.SKU, b.Lot))
}
