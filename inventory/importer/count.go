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
}

// count takes the product's rows as what was on the shelves.
func (p *productPlan) count(lots []*fileLot, stock []*allocation.Batch) {
	for _, lot := range lots {
		if len(lot.batches) > 0 {
			p.countLot(lot, stock)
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
	earlier := len(p.arrivals)
	for _, r := range unknown {
		p.arrive(r)
	}
	p.keepRespelledBlocked(stock, p.arrivals[earlier:])
}

func (p *productPlan) countLot(lot *fileLot, stock []*allocation.Batch) {
	if p.countedAt.IsZero() && p.askWhenCounted(lot) {
		return
	}
	// An empty batch counts if it had stock at the time, or if blocked units may come back to it.
	present := slices.DeleteFunc(slices.Clone(lot.batches), func(b *allocation.Batch) bool {
		return b.Quantity.IsZero() && b.CountedOut.Blocked().IsZero() &&
			(p.countedAt.IsZero() || p.since[b.ID].Expected(b).IsZero() && !p.since[b.ID].Counted)
	})
	for i, b := range present {
		if place := p.since[b.ID].FormerPlace; place != nil && !p.countedAt.IsZero() {
			present[i] = new(*b)
			present[i].Location = *place
		}
	}
	if len(p.MayHaveLocation) > 0 && len(locationsOf(present)) > 1 {
		r := lot.rows[0]
		p.errors.AskAbout(stockfile.OptionColumn, r.Number, p.MayHaveLocation[0],
			fault.Say("import.several_locations", allocation.Goods(r.SKU, r.Lot)),
			fault.Say("advice.name_location_column"))
	}
	counts, strays, unnamed := lot.match(present, p.Columns[stockfile.FieldLocation] != "")
	for _, c := range counts {
		p.judgeCount(c)
	}
	p.counts = append(p.counts, counts...)
	earlier, places := len(p.arrivals), locationsOf(present)
	unnamed = slices.DeleteFunc(unnamed, func(b *allocation.Batch) bool { return b.Quantity.IsZero() })
	for _, r := range strays {
		if _, known := places[allocation.LocationKey(r.Location)]; !known && len(unnamed) > 0 {
			p.errors.at(r, stockfile.FieldLocation, "import.other_location", allocation.Goods(r.SKU, r.Lot),
				fault.Quote("location", r.Location), fault.Quote("on_record", unnamed[0].Location))
		} else if r.Quantity.IsPositive() {
			p.arriveAsFound(r, lot)
		}
	}
	p.keepBlocked(lot, stock, counts, p.arrivals[earlier:])
}

func (p *productPlan) askWhenCounted(lot *fileLot) (asked bool) {
	stocked := 0
	for _, b := range lot.batches {
		asked = asked || p.since[b.ID].Traded || p.since[b.ID].ChangedSinceVersion
		if b.Quantity.IsPositive() {
			stocked++
		}
	}
	// An export has a row for each batch, so there has been a delivery since.
	asked = asked || len(lot.versions) > 0 && len(lot.versions) < stocked && len(locationsOf(lot.batches)) < stocked
	if r := lot.rows[0]; asked {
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

// expiryFor returns the expiry that counted stock has afterwards.
// No file makes one later, or frees stock by giving it one.
func (p *productPlan) expiryFor(r *stockfile.Row, b *allocation.Batch) allocation.Date {
	if r.ExpiresOn == b.ExpiresOn || hasBlankExpiry(r) || isInMonthOf(r, b.ExpiresOn) {
		return b.ExpiresOn
	}
	if b.ExpiresOn.Before(r.ExpiresOn) || b.ExpiresOn.IsZero() && b.Status == allocation.Recalled {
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
	source := lot.batches[len(lot.batches)-1]
	for _, b := range lot.batches {
		if lot.dateInFile(b.ExpiresOn) == r.ExpiresOn &&
			(lot.dateInFile(source.ExpiresOn) != r.ExpiresOn || b.Status == allocation.Recalled) {
			source = b
		}
	}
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
