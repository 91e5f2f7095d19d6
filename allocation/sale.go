package allocation

import (
	"cmp"
	"slices"

	"github.com/fefo/fefo/internal/fault"
)

// NewOrder is an OrderRequest that is checked, and whose names are looked up.
type NewOrder struct {
	*OrderRequest
	Items      []IdentifiedItem
	Warehouses []WarehouseID // its own first

	transfer HeldTransfer
}

// Forecasts returns the shelves that the order may draw on.
func (n *NewOrder) Forecasts() []Forecast {
	list := make([]Forecast, 0, len(n.Warehouses)*len(n.Items))
	for _, warehouse := range n.Warehouses {
		for i := range n.Items {
			item := &n.Items[i]
			shelf, life := ShelfKey{warehouse, item.SKU}, n.shelfLife().forLine(item.MinShelfLifeDays)
			list = append(list, Forecast{shelf, item.Lot, item.Scan.Serial, item.Scan.GTIN, life})
		}
	}
	return list
}

// Allocate sells or holds stock, earliest expiry first. The shelves of the order's Forecasts must be locked.
func (s *Stock) Allocate(n *NewOrder) (*Allocation, error) {
	if err := s.measureAll(n.Warehouses[0], n.Items); err != nil {
		return nil, err
	}
	lines, home := n.lines(s), s.Shelf(n.Warehouses[0], n.Items[0].SKU).Warehouse
	if err := cmp.Or(s.checkDelivery(n.DeliverOn, home), s.requireUnspent(lines)); err != nil {
		return nil, err
	}
	wanted := &sourcing{items: n.Items, life: n.shelfLife(), scannedIn: n.Warehouses[0]}
	found, err := wanted.source(s, n.Warehouses, n.AllowSplit, n.AllowPartial)
	if err != nil {
		return nil, err
	}
	order := n.open(s, lines, found.warehouses)
	order.Shortages = found.shortages
	take := sell
	if n.Mode == Hold {
		take = hold
		order.Status, order.ExpiresAt = Held, s.deadline(*n.HoldSeconds)
	}
	for i, fill := range found.fills {
		for _, draw := range fill.Draws {
			take(s, order, &order.Lines[i], draw.Batch, draw.Quantity)
		}
		order.Lines[i].placeSerial(found.warehouses[0])
		order.Lines[i].fitSerials()
	}
	if order.FilledBy != nil {
		if err := s.requireUnspent(order.Lines); err != nil {
			return nil, err
		}
	}
	if order.Status == Confirmed {
		return s.saveSale(order), nil
	}
	order.Notices = noticesFor(s, order)
	return s.saveOrder(order, AllocationHeld), nil
}

// checkDelivery takes yesterday, for a request from around midnight. Anything earlier is a slip, such as a wrong year.
func (s *Stock) checkDelivery(on Date, warehouse *Warehouse) error {
	if !on.IsZero() && on.AddDays(1).Before(warehouse.DateAt(s.Now)) {
		return fault.BadField("deliver_on", "order.delivery_has_passed")
	}
	return nil
}

// open returns the order, confirmed and with nothing allocated yet.
func (n *NewOrder) open(s *Stock, lines []Line, filledBy []WarehouseID) *Allocation {
	order := &Allocation{
		ID: s.NewID(n.Warehouses[0]), Status: Confirmed, Mode: n.Mode, Warehouse: n.Warehouse, WarehouseIDs: filledBy,
		OrderRef: n.OrderRef, CustomerRef: n.CustomerRef, CreatedAt: s.Now, MinShelfLifeDays: n.MinShelfLifeDays,
		DeliverOn: n.DeliverOn, NotReady: n.NotReady, Transfer: n.transfer, Lines: lines,
	}
	if !slices.Equal(filledBy, n.Warehouses[:1]) {
		order.FilledBy = Map(filledBy, func(id WarehouseID) string {
			return s.Shelf(id, n.Items[0].SKU).Warehouse.Code
		})
	}
	return order
}

// lines returns the order's lines, with nothing allocated yet.
func (n *NewOrder) lines(s *Stock) []Line {
	lines := make([]Line, len(n.Items))
	for i := range n.Items {
		item := &n.Items[i]
		lines[i] = Line{
			SKU: item.SKU, Lot: item.Lot, Barcode: item.Barcode, Requested: item.Quantity,
			Serial: item.Scan.Serial, PackExpiresOn: item.Scan.ExpiresOn, MinShelfLifeDays: item.MinShelfLifeDays,
		}
		if item.Scan.Serial != "" {
			lines[i].Serials = []Serial{item.serialOn(s.Shelf(n.Warehouses[0], item.SKU))}
		}
	}
	return lines
}

// sell takes sellable units out of the warehouse for a line.
func sell(s *Stock, order *Allocation, line *Line, b *Batch, quantity Amount) {
	change := b.Outflow(SellableBucket, quantity)
	s.book(b, change, Cause{Kind: SaleEntry, Reference: order.ID, Scanned: line.vouchesFor(b)})
	line.Add(b, quantity, change.Cost.Neg())
}

// saveSale saves an order that has just been sold, with what a recall needs to know of it.
func (s *Stock) saveSale(order *Allocation) *Allocation {
	for line, p := range order.Picks() {
		for _, pack := range line.Labels(p) {
			if p.ScannedLot != "" && pack.ExpiresOn.IsZero() { // so that a recall by expiry finds it too
				pack.ExpiresOn = s.lotPast(s.Shelf(p.BatchID.Warehouse, line.SKU), pack.Lot).FirstExpiry
			}
			if p.Quantity.IsPositive() && pack.Contradicts(Label{p.Lot, p.ExpiresOn}) {
				s.write(ScannedLabel{
					ID: s.NewID(p.BatchID.Warehouse), Order: order.ID, Batch: p.BatchID,
					SoldAt: order.SaleTime(), SKU: line.SKU, Label: pack, Quantity: p.Quantity,
					StoodIn: p.ScannedLot != "",
				})
			}
		}
	}
	return s.saveConfirmed(order)
}

// saveConfirmed saves an order whose goods have just left, with the recalls that they must be checked against.
func (s *Stock) saveConfirmed(order *Allocation) *Allocation {
	order.Notices = noticesFor(s, order)
	if order.Picking {
		addTrolleyNotices(s, order)
	}
	return s.saveOrder(order, AllocationConfirmed)
}

// addTrolleyNotices adds those that a shelf check has ended, where unscanned packs may have been picked before it.
func addTrolleyNotices(s *Stock, order *Allocation) {
	for line, p := range order.Picks() {
		for _, net := range s.Shelf(p.BatchID.Warehouse, line.SKU).Recalls {
			if line.Assumed(p).IsPositive() && !s.recall(net.ID).LastCheckIn(p.Warehouse).Before(order.CreatedAt) {
				order.Notices = net.addNotices(order.Notices, p.Warehouse)
			}
		}
	}
}

// noticesFor lists the recalls that await a shelf check where the order is filled.
func noticesFor(s *Stock, order *Allocation) (list []Notice) {
	for _, warehouse := range order.WarehouseIDs {
		for i := range order.Lines {
			shelf := s.Shelf(warehouse, order.Lines[i].SKU)
			for _, recall := range shelf.Recalls {
				if shelf.AwaitsCheck(recall.ID) {
					list = recall.addNotices(list, shelf.Warehouse.Code)
				}
			}
		}
	}
	return list
}
