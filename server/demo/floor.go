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
