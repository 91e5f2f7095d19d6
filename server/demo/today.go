package demo

import (
	"time"

	"github.com/fefo/fefo/allocation"
)

// leaveWork plays the last few hours, and leaves something to do on every screen.
func (s *story) leaveWork() {
	s.rewind(11 * time.Hour)
	s.hold(Grocer, "WEB-3107", item("COFFEE-227", 2), item("OATS-1KG", 1))
	s.stockLabelledGoods()
	s.rewind(5 * time.Hour)
	s.recallPesto()
	s.rewind(3 * time.Hour)
	do(s.store.Adjust(s.ctx, s.by("stockroom"), s.latest["EGGS-12"].ID, allocation.Adjustment{
		Kind: allocation.Damage, Quantity: new(allocation.Int(3)), Reason: "Tray dropped while shelving",
	})).in(s)
	do(s.store.Dispatch(s.ctx, s.by("stockroom"), allocation.TransferRequest{
		From: Depot, To: Pharmacy, Reference: "Van 2",
		Lines: []allocation.TransferLine{{Item: item(RecallSKU, 24)}, {Item: item("PARA-500", 20)}},
	})).in(s)
	s.rewind(2 * time.Hour)
	stale := item("MILK-1L", 2)
	stale.Lot = "MIL-8017" // the second week's, sold out by the books
	do(s.store.Allocate(s.ctx, s.by("till-grocer"), allocation.OrderRequest{
		Warehouse: Grocer, OrderRef: "TG-OFFLINE-1", Mode: allocation.Offline, SoldAt: s.now().Add(-time.Hour),
		Lines: []allocation.Item{stale},
	})).in(s)
	s.fillTheDock()
	s.beginStocktake()
	s.openOrders()
}

// recallPesto shows a recall that is under way, and a hold that it left short.
func (s *story) recallPesto() {
	pesto := item("PESTO-150", 4)
	pesto.Lot = s.latest[pesto.SKU].Lot
	s.hold(Grocer, "WEB-3112", pesto, item("TORTILLA-8", 2))
	do(s.store.Recall(s.ctx, s.by("quality"), allocation.RecallRequest{
		SKU: pesto.SKU, Selection: allocation.Selection{Lots: []string{pesto.Lot}},
		Reason: "Supplier notice: may contain peanut, which is not on the label",
	})).in(s)
}

func (s *story) openOrders() {
	s.rewind(40 * time.Minute)
	begun := s.hold(Pharmacy, "CARE-881", item("PARA-500", 6), item(RecallSKU, 4), item("IBU-200", 3),
		item("VITD-1000", 2), item("PLASTER-40", 1))
	if s.err != nil {
		return
	}
	for _, line := range begun.Lines[:2] {
		for _, p := range line.Picks {
			do(s.store.Pick(s.ctx, s.by("picker"), begun.ID,
				allocation.PickRequest{BatchID: p.BatchID, Quantity: p.Quantity})).in(s)
		}
	}
	s.rewind(25 * time.Minute)
	s.hold(Grocer, "WEB-3120", item("MILK-1L", 4), item("EGGS-12", 2), item("BREAD-800", 1), item("COFFEE-227", 1),
		item("OATS-1KG", 2), item("CHEDDAR-350", 1))
	s.rewind(12 * time.Minute)
	s.hold(Pharmacy, "CARE-884", item(RecallSKU, 2), item("INSULIN-PEN", 2), item(PackedSKU, 59))
	s.rewind(4 * time.Minute)
	s.hold(Grocer, "WEB-3121", item("YOG-500", 3), item("JUICE-1L", 2), item("SALMON-200", 1),
		allocation.Item{SKU: WeighedSKU, Quantity: new(allocation.MustAmount("0.3"))})
}

// hold has no deadline, so that the order is still there whenever the visitor comes.
func (s *story) hold(shop, ref string, lines ...allocation.Item) allocation.Allocation {
	return do(s.store.Allocate(s.ctx, s.by("web-shop"), allocation.OrderRequest{
		Warehouse: shop, OrderRef: ref, CustomerRef: "account " + ref[len(ref)-3:], Mode: allocation.Hold,
		HoldSeconds: new(0), Lines: lines,
	})).in(s)
}
