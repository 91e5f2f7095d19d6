package orderrow

import "github.com/fefo/fefo/allocation"

// This file is the stored form. A field may be added anywhere, under a number that its group has never had.
// Renumbering, reordering or removing one needs a migration.

// The groups that follow an order's terms. A line's picks come after it, not inside it, so that each can have a row.
const (
	lineGroup    = 8
	pickGroup    = 9
	putBackGroup = 10
)

// terms is what the head has beyond its columns.
func (c *coder) terms(a *allocation.Allocation) {
	c.text(1, (*string)(&a.Mode))
	c.text(2, &a.Warehouse)
	list(c, 3, &a.FilledBy, func(c *coder, code *string) { c.text(1, code) })
	c.time(4, &a.ExpiresAt)
	c.count(5, &a.MinShelfLifeDays)
	c.flag(6, &a.Picking)
	c.flag(7, &a.ListChanged)
	c.date(14, &a.DeliverOn)
	c.flag(15, &a.NotReady)
	list(c, 16, &a.Claims, (*coder).claim)
	c.id(17, &a.Transfer.ID)
	c.text(19, &a.Transfer.To)
	c.warehouse(20, &a.Transfer.Destination)
	c.id(21, &a.SoldAs)
}

func (c *coder) claim(claim *allocation.Claim) {
	c.text(1, &claim.Warehouse)
	c.text(2, &claim.Picker)
	c.time(3, &claim.Since)
	c.id(4, &claim.WaveID)
	c.count(6, &claim.Tote)
	c.text(7, &claim.TakenFrom)
}

func (c *coder) line(l *allocation.Line) {
	c.text(1, &l.SKU)
	c.text(2, &l.Lot)
	c.text(3, &l.Barcode)
	c.text(4, &l.Serial)
	c.date(5, &l.PackExpiresOn)
	c.amount(6, &l.Requested)
	c.amount(7, &l.Short)
	list(c, 11, &l.Serials, (*coder).serial)
	c.amount(12, &l.Ordered)
	c.text(13, &l.Replaces)
	c.optionalCount(14, &l.MinShelfLifeDays)
}

func (c *coder) serial(s *allocation.Serial) {
	c.text(1, &s.Number)
	c.id(2, &s.BatchID)
	c.amount(4, &s.Quantity)
	c.amount(5, &s.Returned)
	c.warehouse(6, &s.Warehouse)
	c.amount(7, &s.PackSize)
	c.text(8, &s.GTIN)
	c.amount(9, &s.Unsure)
}

func (c *coder) pick(p *allocation.Pick) {
	c.id(1, &p.BatchID)
	c.text(3, &p.Warehouse)
	c.text(4, &p.Lot)
	c.date(5, &p.ExpiresOn)
	c.text(6, &p.Location)
	c.amount(7, &p.Quantity)
	c.amount(8, &p.Cost)
	c.amount(9, &p.Picked)
	c.amount(10, &p.Scanned)
	list(c, 11, &p.PackDates, (*coder).packDate)
	c.amount(12, &p.Returned)
	c.amount(13, &p.ReturnedCost)
	c.text(14, &p.ScannedLot)
}

func (c *coder) putBack(p *allocation.PutBack) {
	c.id(1, &p.BatchID)
	c.text(3, &p.Warehouse)
	c.text(4, &p.SKU)
	c.text(5, &p.Lot)
	c.date(6, &p.ExpiresOn)
	c.text(7, &p.Location)
	c.amount(8, &p.Quantity)
	c.flag(9, &p.Amended)
	c.amount(10, &p.Held)
	c.text(11, &p.ScannedLot)
	list(c, 12, &p.PackDates, (*coder).packDate)
}

func (c *coder) packDate(date *allocation.Date) { c.date(1, date) }

// remarks come last.
func (c *coder) remarks(a *allocation.Allocation) {
	list(c, 11, &a.Shortages, (*coder).shortage)
	list(c, 12, &a.Notices, (*coder).notice)
	list(c, 13, &a.Discrepancies, (*coder).discrepancy)
}

func (c *coder) shortage(s *allocation.Shortage) {
	c.text(1, &s.SKU)
	c.text(2, &s.Lot)
	c.amount(3, &s.Requested)
	c.amount(4, &s.Available)
	c.amount(5, &s.Blocked.Expired)
	c.amount(6, &s.Blocked.ShortDated)
	c.amount(7, &s.Blocked.Recalled)
	c.amount(8, &s.Blocked.Frozen)
	c.amount(9, &s.Blocked.Damaged)
	c.amount(10, &s.Blocked.Locked)
	c.amount(11, &s.Blocked.Staged)
}

// notice leaves out what its recall says, which can be far larger than the order. One of repacked stock is
// whole, since what a recall catches of that can change.
func (c *coder) notice(n *allocation.Notice) {
	c.id(1, &n.RecallID)
	c.text(3, &n.Warehouse)
	c.text(4, &n.RepackedFrom)
	if n.RepackedFrom == "" {
		return
	}
	c.text(5, &n.SKU)
	c.text(6, &n.Reason)
	list(c, 7, &n.Lots, func(c *coder, lot *string) { c.text(1, lot) })
	c.flag(8, &n.AllLots)
	c.date(9, &n.ExpiresFrom)
	c.date(10, &n.ExpiresTo)
}

// discrepancy is as of the order's last change. Its own row has what has become of it since.
func (c *coder) discrepancy(d *allocation.Discrepancy) {
	c.id(1, &d.ID)
	c.id(3, &d.AllocationID)
	c.text(5, &d.Warehouse)
	c.text(6, (*string)(&d.Kind))
	c.text(7, &d.SKU)
	c.text(8, &d.Lot)
	c.date(9, &d.ExpiresOn)
	c.id(10, &d.BatchID)
	c.amount(12, &d.Quantity)
	c.text(13, &d.Detail)
	c.time(14, &d.SoldAt)
	c.time(15, &d.ResolvedAt)
	c.text(16, &d.ResolvedBy)
	c.text(17, &d.Resolution)
	c.text(18, &d.Serial)
}
