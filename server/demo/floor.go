package demo

import (
	"time"

	"github.com/fefo/fefo/allocation"
)

// fillTheDock leaves a delivery to put away.
func (s *story) fillTheDock() {
	s.rewind(90 * time.Minute)
	const dock = "DOCK"
	do(s.store.PutLocation(s.ctx, s.by("stockroom"), allocation.LocationName{Warehouse: Grocer, Name: dock},
		allocation.LocationRequest{Use: allocation.ForStaging})).in(s)
	delivery := allocation.ReceiptRequest{Warehouse: Grocer, SupplierRef: "DN-20577"}
	for _, w := range wares {
		if w.sku == "BUTTER-250" || w.sku == "OATS-1KG" {
			line := s.delivered(w, tradingDays/7+1)
			line.Location = dock
			delivery.Lines = append(delivery.Lines, line)
		}
	}
	do(s.store.Receive(s.ctx, s.by("goods-in"), delivery)).in(s)
}

// beginStocktake leaves one with a difference, and with stock that is yet to be counted.
func (s *story) beginStocktake() {
	s.rewind(time.Hour)
	stocktake := do(s.store.OpenStocktake(s.ctx, s.by("stockroom"), allocation.StocktakeRequest{
		Warehouse: Depot, Locations: []string{"R1-3", "R1-4", "R2-4"}, Reference: "Chilled and bakery",
	})).in(s)
	do(s.store.EnterCounts(s.ctx, s.by("stockroom"), stocktake.ID, allocation.CountsRequest{
		Lines: []allocation.CountLine{{Item: item("BUTTER-250", 28), Location: "R1-3"}},
	})).in(s)
}
