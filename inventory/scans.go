package inventory

import (
	"cmp"
	"context"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/gs1"
)

// identify reads the barcodes of checked items, and finds their products.
func (s *Store) identify(ctx context.Context, items []allocation.Item) ([]allocation.IdentifiedItem, error) {
	all := make([]allocation.IdentifiedItem, len(items))
	var gtins []string
	for i, item := range items {
		all[i] = s.read(item)
		if all[i].Scan.GTIN != "" {
			gtins = append(gtins, all[i].Scan.GTIN)
		}
	}
	skus, err := s.db.SKUsOf(ctx, gtins...)
	for i := range all {
		item := &all[i]
		if item.Barcode != "" && item.Unknown == nil {
			item.SKU = skus[item.Scan.GTIN]
		}
		if item.Barcode != "" && item.Unknown == nil && item.SKU == "" {
			item.Unknown = fault.UnknownProduct.OnField("barcode",
				fault.Say("item.unknown_barcode", fault.Text("gtin", item.Scan.GTIN)))
		}
		item.Unknown = allocation.InLine(i, item.Unknown)
	}
	return all, err
}

func (s *Store) read(item allocation.Item) allocation.IdentifiedItem {
	read := allocation.IdentifiedItem{
		SKU: item.SKU, Lot: strings.TrimSpace(item.Lot), Barcode: item.Barcode, ByLabel: item.Quantity == nil,
	}
	if !read.ByLabel {
		read.Quantity = *item.Quantity
	}
	if item.Barcode == "" {
		return read
	}
	scan, err := gs1.Parse(item.Barcode, allocation.DateOf(s.db.Now()))
	switch {
	case err != nil:
		read.Unknown = fault.BadField("barcode", "item.unreadable_barcode", fault.Nested("cause", fault.MessageOf(err)))
	case read.Lot != "" && scan.Lot != "" && !allocation.SameLot(read.Lot, scan.Lot):
		read.Unknown = fault.BadField("lot", "item.other_lot",
			fault.Quote("given", read.Lot), fault.Quote("scanned", scan.Lot))
	default:
		read.Scan, read.Lot = scan, cmp.Or(scan.Lot, read.Lot)
	}
	return read
}

// identifyPack is for a picker's scan, if there is one. A pack that no product has is simply the wrong one.
func (s *Store) identifyPack(ctx context.Context, barcode string) (allocation.IdentifiedItem, error) {
	pack := s.read(allocation.Item{Barcode: barcode})
	if pack.Scan.GTIN == "" {
		return pack, nil
	}
	skus, err := s.db.SKUsOf(ctx, pack.Scan.GTIN)
	pack.SKU = skus[pack.Scan.GTIN]
	return pack, err
}
