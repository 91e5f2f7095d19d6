package importer

import (
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/stockfile"
)

// placeCount is rows of a file, and the batches that they are a count of.
type placeCount struct {
	allocation.ShelfCount
	rows    productRows
	changes []allocation.Change // one for each batch
	redated []*allocation.Batch // those that take the rows' earlier expiry
	spilled bool                // its batch was not counted, and only bears a loss whose units were moved to it
}

// count takes the product's rows as what was on the shelves.
func (p *productPlan) count(lots []*fileLot, stock []*allocation.Batch) {
	for _, lot := range lots {
		if len(lot.Batches) > 0 {
			p.countLot(lot)
		}
	}
	unknown := rowsWithoutStock(p.rows, lots)
	counted := map[allocation.ID]bool{}
	for _, c := range p.counts {
		for _, b := range c.Batches {
			counted[b.ID] = true
		}
	}
	uncounted := slices.DeleteFunc(slices.Clone(stock), func(b *allocation.Batch) bool {
		return counted[b.ID] || b.Quantity.IsZero()
	})
	p.uncounted = len(uncounted)
	if p.uncounted > 0 {
		b := uncounted[0]
		p.uncountedExample = fault.Say("import.uncounted_batch",
			allocation.Goods(b.SKU, b.Lot), fault.ID("batch", b.ID), fault.Amount("quantity", b.Quantity))
	}
	p.askAboutSlips(unknown, uncounted)
	for _, r := range unknown {
		p.arrive(r)
	}
	p.keepBlocked(lots, stock)
}

func (p *productPlan) countLot(lot *fileLot) {
	if p.countedAt.IsZero() && p.askWhenCounted(lot) {
		return
	}
	present := slices.DeleteFunc(slices.Clone(lot.Batches), func(b *allocation.Batch) bool {
		return !p.sinceCount(b).WasThere(b)
	})
	for i, b := range present {
		if place := p.sinceCount(b).FormerPlace; place != nil {
			present[i] = new(*b)
			present[i].Location = *place
		}
	}
	if len(p.MayHaveLocation) > 0 && len(allocation.LocationsOf(present)) > 1 {
		r := lot.Rows[0]
		p.errors.AskAbout(stockfile.OptionColumn, r.Number, p.MayHaveLocation[0],
			fault.Say("import.several_locations", allocation.Goods(r.SKU, r.Lot)),
			fault.Say("advice.name_location_column"))
	}
	pairs, left := lot.Match(present, p.Columns[stockfile.FieldLocation] != "")
	earlier := len(p.counts)
	for _, pair := range pairs {
		c := &placeCount{ShelfCount: allocation.ShelfCount{Batches: pair.Batches}, rows: pair.Rows}
		p.judgeCount(c)
		p.counts = append(p.counts, c)
	}
	p.spillLosses(lot, p.counts[earlier:])
	places := allocation.LocationsOf(present)
	unnamed := slices.DeleteFunc(left.Batches, func(b *allocation.Batch) bool { return b.Quantity.IsZero() })
	for _, r := range left.Rows {
		if _, known := places[allocation.LocationKey(r.Location)]; !known && len(unnamed) > 0 {
			p.errors.at(r, stockfile.FieldLocation, "import.other_location", allocation.Goods(r.SKU, r.Lot),
				fault.Quote("location", r.Location), fault.Quote("on_record", unnamed[0].Location))
		} else if r.Quantity.IsPositive() {
			p.arriveAsFound(r, lot)
		}
	}
}

// spillLosses follows losses to the batches, otherwise unchanged, to which their units have been moved since.
func (p *productPlan) spillLosses(lot *fileLot, counts []*placeCount) {
	for _, c := range counts {
		loss := c.Unbooked(c.changes)
		if loss.IsZero() {
			continue
		}
		offshoots := slices.DeleteFunc(slices.Clone(lot.Batches), func(b *allocation.Batch) bool {
			return !c.IsOffshoot(b) || p.changes(b)
		})
		for _, spilled := range c.Spill(loss, offshoots) {
			onto := &placeCount{rows: c.rows, changes: []allocation.Change{spilled.Change}, spilled: true}
			onto.Batches = []*allocation.Batch{spilled.Batch}
			p.counts = append(p.counts, onto)
			p.addDifference(spilled.Difference())
		}
	}
}

func (p *productPlan) changes(b *allocation.Batch) bool {
	return slices.ContainsFunc(p.counts, func(c *placeCount) bool {
		at := slices.IndexFunc(c.Batches, func(counted *allocation.Batch) bool { return counted.ID == b.ID })
		return at >= 0 && !c.changes[at].IsZero()
	})
}

// sinceCount is empty for a count without a time, which is one of now.
func (p *productPlan) sinceCount(b *allocation.Batch) allocation.Since {
	if p.countedAt.IsZero() {
		return allocation.Since{}
	}
	return p.since[b.ID]
}

func (p *productPlan) askWhenCounted(lot *fileLot) (asked bool) {
	stocked := 0
	for _, b := range lot.Batches {
		asked = asked || p.since[b.ID].Traded || p.since[b.ID].ChangedSinceVersion
		if b.Quantity.IsPositive() {
			stocked++
		}
	}
	// An export has a row for each batch, so there has been a delivery since.
	exported := len(versionsOf(lot))
	asked = asked || exported > 0 && exported < stocked && len(allocation.LocationsOf(lot.Batches)) < stocked
	if r := lot.Rows[0]; asked {
		p.errors.Ask("counted_at", r.Number, p.Columns[stockfile.FieldQuantity],
			fault.Say("import.moved_lately", allocation.Goods(r.SKU, r.Lot)),
			fault.Say("advice.set_counted_at"))
	}
	return asked
}

// judgeCount works out a count's changes, and says where the file and the books differ in more than quantity.
func (p *productPlan) judgeCount(c *placeCount) {
	first, b := c.rows[0], c.Batches[0]
	if !p.countedAt.IsZero() {
		c.Since = p.since
	}
	for _, r := range c.rows {
		if r.ExpiresOn != first.ExpiresOn {
			p.errors.at(r, stockfile.FieldExpiresOn, "import.two_expiries",
				fault.Int("row", first.Number), allocation.Goods(r.SKU, r.Lot))
		}
		c.Found, c.Damaged = c.Found.Add(r.Quantity), c.Damaged.Add(r.Damaged)
		c.Frozen = c.Frozen.Add(p.frozenOf(r, b.Status == allocation.Recalled))
	}
	if c.PrecedesItsStock() {
		p.errors.at(first, stockfile.FieldQuantity, "import.arrived_after_count", allocation.Goods(b.SKU, b.Lot))
	}
	p.rowsCounted, c.changes = p.rowsCounted+len(c.rows), c.Changes()
	if difference := c.Difference(c.changes); !difference.Change.IsZero() {
		p.addDifference(difference)
	}
	if c.IsSuperseded() {
		p.warnings.at(first, stockfile.FieldQuantity, "import.superseded", allocation.Goods(b.SKU, b.Lot))
	}
	for _, b := range c.Batches {
		if p.expiryFor(first, b) != b.ExpiresOn {
			c.redated = append(c.redated, b)
		}
	}
	if first.Location != "" && b.Location == "" {
		p.warnings.at(first, stockfile.FieldLocation, "import.location_not_set",
			allocation.Goods(b.SKU, b.Lot), fault.ID("batch", b.ID))
	}
	if first.UnitCost != nil && !slices.ContainsFunc(c.Batches, func(b *allocation.Batch) bool {
		return b.UnitCost.Equal(*first.UnitCost)
	}) {
		p.warnings.at(first, stockfile.FieldUnitCost, "import.cost_kept",
			allocation.Goods(b.SKU, b.Lot), fault.Amount("cost", b.UnitCost), fault.ID("batch", b.ID))
	}
}

// expiryFor returns the expiry that counted stock has afterwards, and warns where the file and the books differ.
func (p *productPlan) expiryFor(r *stockfile.Row, b *allocation.Batch) allocation.Date {
	if r.Seen().AgreesWith(b.ExpiresOn) {
		return b.ExpiresOn
	}
	if r.Seen().ExpiryFor(b) == b.ExpiresOn {
		p.warnings.at(r, stockfile.FieldExpiresOn, "import.expiry_kept", allocation.Goods(b.SKU, b.Lot),
			allocation.Expiry("on_record", b.ExpiresOn), allocation.Expiry("in_file", r.ExpiresOn),
			fault.ID("batch", b.ID))
		return b.ExpiresOn
	}
	p.warnings.at(r, stockfile.FieldExpiresOn, "import.expiry_changed", allocation.Goods(b.SKU, b.Lot),
		allocation.Expiry("on_record", b.ExpiresOn), allocation.Expiry("in_file", r.ExpiresOn))
	return r.ExpiresOn
}

// arriveAsFound makes a batch for units of a known lot in a place where the books have none of it.
func (p *productPlan) arriveAsFound(r *stockfile.Row, lot *fileLot) {
	source := lot.SourceOf(r.Seen().Label)
	cost := r.Quantity.Mul(source.UnitCost)
	if r.UnitCost != nil || r.TotalCost != nil {
		cost = rowCost(r)
	}
	a := &arrival{Row: r, label: allocation.Label{Lot: source.Lot, ExpiresOn: p.expiryFor(r, source)}, source: source}
	p.addArrival(a, cost, source.Status == allocation.Recalled)
	if source.IsWhollySetAside() {
		a.inflow.Frozen = r.Quantity.Sub(r.Damaged)
	}
}
