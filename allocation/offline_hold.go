package allocation

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/fefo/fefo/internal/fault"
)

// heldUnits is units that a hold had, from which its offline sale may have been made.
type heldUnits struct {
	batch    ID
	sku      string
	quantity Amount
	// These are what was scanned, where it contradicts the batch.
	scannedLot string
	packDates  []Date
}

// fulfil makes a hold the sale. The till says what left; the hold says from which batches, and the rest of it is freed.
func (sale *offlineSale) fulfil(hold *Allocation, left []IdentifiedItem) error {
	s, held, sources := sale.s, hold.Clone(), sale.likelySources(hold)
	s.lockBatches(Map(sources, func(u heldUnits) ID { return u.batch })...)
	hold.Status, hold.ExpiresAt, hold.SoldAt = Confirmed, time.Time{}, sale.soldAt
	hold.OrderRef, hold.CustomerRef = cmp.Or(hold.OrderRef, sale.OrderRef), cmp.Or(hold.CustomerRef, sale.CustomerRef)
	hold.Shortages, hold.Lines = nil, sale.lines(s)
	if home := sale.Warehouses[0]; !slices.Contains(hold.WarehouseIDs, home) {
		hold.FilledBy = append(slices.Clip(hold.Warehouses()), sale.Warehouse)
		hold.WarehouseIDs = append(slices.Clip(hold.WarehouseIDs), home)
	}
	s.LockShelves(append(held.Shelves(), hold.Shelves()...)...)
	if err := s.stopIfLacking(); err != nil {
		return err
	}
	unholdAll(s, held, fault.Say("reason.sold_offline"))
	hold.PutBacks = held.PutBacks
	// As an open hold it would give way to this sale, and with these lines its serials would count as sold.
	ended := hold.Clone()
	ended.Lines = nil
	s.putOrder(ended)
	sale.order, sale.hold = hold, hold
	sale.sellFromAll(sources, left)
	hold.keepPickedSerials(held)
	sale.noteChangesFrom(held)
	return nil
}

// standFor makes the sale that of a hold which has ended, so that no other is. What was left on its trolley went first.
func (sale *offlineSale) standFor(ended *Allocation, left []IdentifiedItem) error {
	s := sale.s
	isElsewhere := func(u heldUnits) bool { return u.batch.Warehouse != sale.Warehouses[0] }
	sources := without(ended.putBackSources(), isElsewhere)
	s.LockShelves(ended.Shelves()...)
	s.lockBatches(Map(sources, func(u heldUnits) ID { return u.batch })...)
	if err := s.stopIfLacking(); err != nil {
		return err
	}
	sale.hold = ended.Clone()
	sale.hold.SoldAs = sale.order.ID
	sale.sellFromAll(sources, left)
	sale.order.keepPickedSerials(ended)
	s.saveOrder(sale.hold, AllocationChanged)
	return nil
}

func (sale *offlineSale) sellFromAll(sources []heldUnits, left []IdentifiedItem) {
	for i := range NamedFirst(len(left), func(i int) bool { return left[i].Lot != "" }) {
		for j := range sources {
			sale.sellFrom(&sources[j], &sale.order.Lines[i], &left[i])
		}
	}
}

// keepPickedSerials gives the packs that a picker scanned to the lines for which the till scanned none.
func (a *Allocation) keepPickedSerials(held *Allocation) {
	for _, was := range held.Lines {
		for _, serial := range was.Serials {
			if a.keptOf(serial.On(was.SKU)).IsPositive() {
				continue
			}
			for line, p := range a.Picks() {
				if p.BatchID == serial.BatchID || serial.BatchID.IsZero() && line.SKU == was.SKU {
					units, withSerial := line.kept()
					line.addSerial(&serial, units.Sub(withSerial).Min(p.Quantity))
				}
			}
		}
	}
}

// likelySources lists first what is on the trolley, even if it has left the order since.
func (sale *offlineSale) likelySources(hold *Allocation) (sources []heldUnits) {
	for line, p := range hold.Picks() {
		sources = append(sources, heldUnits{p.BatchID, line.SKU, p.Picked, p.ScannedLot, p.PackDates})
	}
	sources = append(sources, hold.putBackSources()...)
	counted := map[string]bool{} // a count may have moved the hold, so the books of the sale's time decide instead
	for id := range sale.since {
		counted[sale.s.Batch(id).SKU] = true
	}
	for line, p := range hold.Picks() {
		if !counted[line.SKU] {
			sources = append(sources, heldUnits{p.BatchID, line.SKU, p.Unpicked(), p.ScannedLot, nil})
		}
	}
	return sources
}

func (a *Allocation) putBackSources() []heldUnits {
	return Map(a.PutBacks, func(p PutBack) heldUnits {
		return heldUnits{p.BatchID, p.SKU, p.Quantity, p.ScannedLot, p.PackDates}
	})
}

func (sale *offlineSale) sellFrom(source *heldUnits, line *Line, item *IdentifiedItem) {
	b := sale.s.Batch(source.batch)
	if source.sku != item.SKU || line.standsIn(b) && !SameLot(source.scannedLot, item.Lot) {
		return
	}
	units := item.Quantity.Min(source.quantity).Min(b.Quantity.Add(sale.since[b.ID].Regained()))
	if units.IsZero() {
		return
	}
	item.Quantity, source.quantity = item.Quantity.Sub(units), source.quantity.Sub(units)
	sale.hold.PutBack(b.ID, units, "")
	wrong := DiscrepancyKind(sale.obstacle(b, line, source.packDates))
	if b.Sellable.Add(sale.since[b.ID].Regained()).Less(units) {
		sale.sell(line, b, b.Loss(units), cmp.Or(wrong, NotSellable))
	} else {
		sale.sell(line, b, b.Outflow(SellableBucket, units), wrong)
	}
	p := &line.Picks[line.find(b.ID)]
	for _, date := range without(source.packDates, func(date Date) bool { return date == line.PackExpiresOn }) {
		p.PackDates = withOtherDate(p.PackDates, date, p.ExpiresOn)
	}
}

// obstacle judges held units by their batch, and by all that was scanned from them.
func (sale *offlineSale) obstacle(b *Batch, line *Line, packDates []Date) Obstacle {
	terms := b.Shelf.TermsFor(sale.soldAt, sale.order.ShelfLifeOf(line))
	obstacle := terms.Obstacle(b)
	for _, pack := range line.Label().andDated(packDates) {
		obstacle = cmp.Or(obstacle, b.Shelf.PackObstacle(terms, pack))
	}
	if obstacle == NoObstacle && line.standsIn(b) {
		return sale.s.lotPast(b.Shelf, line.Lot).obstacle(b.Shelf, line.Lot, terms)
	}
	return obstacle
}

// noteChangesFrom lists each product of which more or less left than the hold was for.
func (sale *offlineSale) noteChangesFrom(held *Allocation) {
	ordered, sold := map[string]Amount{}, map[string]Amount{}
	for _, line := range held.Lines {
		ordered[line.SKU] = ordered[line.SKU].Add(line.Allocated).Add(line.Short)
	}
	for _, line := range sale.order.Lines {
		sold[line.SKU] = sold[line.SKU].Add(line.Requested)
	}
	skus := slices.AppendSeq(slices.Collect(maps.Keys(ordered)), maps.Keys(sold))
	slices.Sort(skus)
	for _, sku := range slices.Compact(skus) {
		if ordered[sku].Equal(sold[sku]) {
			continue
		}
		d := Discrepancy{
			Kind: NotAsHeld, Quantity: sold[sku].Max(ordered[sku]).Sub(sold[sku].Min(ordered[sku])),
		}.withDetail(fault.Say("detail.other_quantity",
			fault.Amount("held", ordered[sku]), fault.Amount("sold", sold[sku])))
		sale.note(d, &Line{SKU: sku})
	}
}
