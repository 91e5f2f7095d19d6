package demo

import (
	"fmt"
	"time"

	"github.com/fefo/fefo/allocation"
)

// The goods that are not sold as they are delivered.
const (
	PackedSKU  = "METF-500"
	WeighedSKU = "HAM-SLICED"
)

// hamPrefix is under 2, which GS1 leaves to each shop. The label is that of 250 g.
const (
	hamPrefix = "2100042"
	hamLabel  = hamPrefix + "002500"
)

// stockLabelledGoods adds tablets that come in packs with serials, and ham that is weighed.
func (s *story) stockLabelledGoods() {
	s.rewind(9 * time.Hour)
	do(s.store.PutProduct(s.ctx, s.by("head-office"), PackedSKU, allocation.ProductRequest{
		Name: new("Metformin 500 mg tablets"), Unit: new("tablet"), StopSaleDays: new(30),
		Packs: []allocation.Pack{
			{Name: "strip", Quantity: allocation.Int(7)},
			{Name: "box", Quantity: allocation.Int(28), GTINs: []string{gtin(len(wares))}},
			{Name: "case", Quantity: allocation.Int(1008), GTINs: []string{gtin(len(wares) + 1)}},
		},
	})).in(s)
	do(s.store.PutProduct(s.ctx, s.by("head-office"), WeighedSKU, allocation.ProductRequest{
		Name: new("Hedgerow sliced ham"), Unit: new("kg"), PickTolerancePercent: new(10),
		Prefixes: []allocation.Prefix{{Prefix: hamPrefix, Rest: allocation.RestGrams}},
	})).in(s)
	tablets := s.delivered(ware{sku: PackedSKU, location: "P-5", cost: "37.8", life: 600, delivery: 2}, 0)
	tablets.Pack = "case"
	ham := s.delivered(ware{sku: WeighedSKU, location: "C-8", cost: "9.4", life: 12, delivery: 8}, 0)
	for _, delivery := range []allocation.ReceiptRequest{
		{Warehouse: Pharmacy, SupplierRef: "DN-20561", Lines: []allocation.ReceiptLine{tablets}},
		{Warehouse: Grocer, SupplierRef: "DN-20562", Lines: []allocation.ReceiptLine{ham}},
	} {
		do(s.store.Receive(s.ctx, s.by("goods-in"), delivery)).in(s)
	}
	s.sellLabelledGoods(tablets.Lot)
}

// sellLabelledGoods sells a whole box, loose tablets from another, and ham by the scale's label.
func (s *story) sellLabelledGoods(lot string) {
	s.rewind(8 * time.Hour)
	box := func(serial string) string { return fmt.Sprintf("(01)%s(10)%s(21)%s", gtin(len(wares)), lot, serial) }
	do(s.store.Allocate(s.ctx, s.by("till-pharmacy"), allocation.OrderRequest{
		Warehouse: Pharmacy, OrderRef: "TP-2001", CustomerRef: "RX-80412", Lines: []allocation.Item{
			{Barcode: box("7K2M9Q41")}, {Barcode: box("7K2M9Q58"), Quantity: new(allocation.Int(10)), Pack: "tablet"},
		},
	})).in(s)
	do(s.store.Allocate(s.ctx, s.by("till-grocer"), allocation.OrderRequest{
		Warehouse: Grocer, OrderRef: "TG-2002", Lines: []allocation.Item{{Barcode: hamLabel}},
	})).in(s)
}
