package inventory

import (
	"cmp"
	"context"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/gs1"
)

// skuFinder returns a SKU for each code, empty where no product has it.
type skuFinder func(context.Context, []allocation.Code) ([]string, error)

// identify reads the barcodes of checked items, and finds their products.
func (s *Store) identify(ctx context.Context, items []allocation.Item) ([]allocation.IdentifiedItem, error) {
	return s.identifyBy(ctx, items, s.db.SKUsOf)
}

func (s *Store) identifyBy(
	ctx context.Context, items []allocation.Item, find skuFinder,
) ([]allocation.IdentifiedItem, error) {
	return s.identifyIn(ctx, allocation.InLine, items, find)
}

// identifyIn is for items in any list of a request, under which inList puts their faults.
func (s *Store) identifyIn(
	ctx context.Context, inList func(int, error) error, items []allocation.Item, find skuFinder,
) ([]allocation.IdentifiedItem, error) {
	all := allocation.Map(items, s.read)
	var scanned []*allocation.IdentifiedItem
	for i := range all {
		if all[i].Scan.Code() != "" {
			scanned = append(scanned, &all[i])
		}
	}
	if len(scanned) > 0 {
		skus, err := find(ctx, allocation.Map(scanned, func(item *allocation.IdentifiedItem) allocation.Code {
			return item.Scan.Code()
		}))
		if err != nil {
			return nil, err
		}
		for i, item := range scanned {
			item.SKU = skus[i]
			if item.SKU == "" {
				item.Unknown = item.Scan.Unknown()
			}
		}
	}
	for i := range all {
		all[i].Unknown = inList(i, all[i].Unknown)
	}
	return all, nil
}

func (s *Store) read(item allocation.Item) allocation.IdentifiedItem {
	read := allocation.IdentifiedItem{
		SKU: item.SKU, Lot: strings.TrimSpace(item.Lot), Barcode: item.Barcode, Pack: item.Pack,
		MinShelfLifeDays: item.MinShelfLifeDays,
	}
	if item.Quantity != nil {
		read.Given = *item.Quantity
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
		read.LotIsScanned = read.Lot == "" && scan.Lot != ""
		read.Scan, read.Lot = scan, cmp.Or(scan.Lot, read.Lot)
	}
	return read
}
