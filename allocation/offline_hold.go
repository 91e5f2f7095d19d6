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
	for _, p := range held.Picks() {
		unhold(s, hold, p, p.Quantity, fault.Say("reason.sold_offline"))
	}
	// As an open hold it would give way to this sale, and with these lines its serials would count as sold.
	ended := hold.Clone()
	ended.Lines = nil
	s.putOrder(ended)
	sale.order = hold
	for i := range NamedFirst(len(left), func(i int) bool { return left[i].Lot != "" }) {
		for j := range sources {
			sale.sellFrom(&sources[j], &hold.Lines[i], &left[i])
		}
	}
	hold.keepPickedSerials(held)
	sale.noteChangesFrom(held)
	return nil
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
		sources = append(sources, heldUnits{p.BatchID, line.SKU, p.Picked})
	}
	for _, owed := range hold.PutBacks {
		sources = append(sources, heldUnits{owed.BatchID, owed.SKU, owed.Quantity})
	}
	counted := map[string]bool{} // a count may have moved the hold, so the books of the sale's time decide instead
	for id := range sale.since {
		counted[sale.s.Batch(id).SKU] = true
	}
	for line, p := range hold.Picks() {
		if !counted[line.SKU] {
			sources = append(sources, heldUnits{p.BatchID, line.SKU, p.Unpicked()})
		}
	}
	return sources
}

func (sale *offlineSale) sellFrom(source *heldUnits, line *Line, item *IdentifiedItem) {
	b := sale.s.Batch(source.batch)
	if source.sku != item.SKU || item.Lot != "" && !b.HasLot(item.Lot) {
		return
	}
	units := item.Quantity.Min(source.quantity).Min(b.Quantity.Add(sale.since[b.ID].Regained()))
	if units.IsZero() {
		return
	}
	item.Quantity, source.quantity = item.Quantity.Sub(units), source.quantity.Sub(units)
	sale.order.PutBack(b.ID, units, "")
	terms := b.Shelf.TermsFor(sale.soldAt, sale.order.ShelfLifeOf(line))
	wrong := DiscrepancyKind(cmp.Or(terms.Obstacle(b), b.Shelf.PackObstacle(terms, item.label())))
	if b.Sellable.Add(sale.since[b.ID].Regained()).Less(units) {
		sale.sell(line, b, b.Loss(units), cmp.Or(wrong, NotSellable))
	} else {
		sale.sell(line, b, b.Outflow(SellableBucket, units), wrong)
	}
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
