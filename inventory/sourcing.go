package inventory

import (
	"slices"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// need is the lines of an order or transfer, to be filled by FEFO.
type need struct {
	goods            []goods
	minShelfLifeDays int
	at               time.Time // when expiry is judged; zero for now
	// asScanned takes a pack as it is, whatever date it shows.
	asScanned bool
	avoid     func(*allocation.Batch) bool
	regained  map[allocation.ID]amount // see allocation.Demand
}

// sourcing is where the lines will come from.
type sourcing struct {
	sites     []allocation.WarehouseID
	fills     []allocation.Fill // one for each line
	shortages []allocation.Shortage
}

func (s *sourcing) complete() bool {
	return !slices.ContainsFunc(s.fills, func(f allocation.Fill) bool { return f.Short.IsPositive() })
}

func (s *sourcing) drawn() (total amount) {
	for _, fill := range s.fills {
		for _, draw := range fill.Draws {
			total = total.Add(draw.Quantity)
		}
	}
	return total
}

// source gives the whole need to the first warehouse that can fill it. Failing
// that it splits it, or takes part of it, if allowed, or else refuses.
func (n *need) source(t *txn.Txn, sites []allocation.WarehouseID, allowSplit, allowPartial bool) (*sourcing, error) {
	var best *sourcing
	for i := range sites {
		whole, err := n.planAt(t, sites[i:i+1])
		if err != nil || whole.complete() {
			return whole, err
		}
		if best == nil || allowPartial && best.drawn().Less(whole.drawn()) {
			best = whole
		}
	}
	asked := best.sites
	if allowSplit && len(sites) > 1 {
		var err error
		if best, err = n.planAt(t, sites); err != nil || best.complete() {
			return best, err
		}
		asked = sites
	}
	shortages, reasons, err := n.explain(t, asked, best.fills)
	if err != nil {
		return nil, err
	}
	if !allowPartial || best.drawn().IsZero() {
		return nil, insufficientStock(shortages, reasons)
	}
	best.shortages = shortages
	return best, nil
}

// planAt fills each line from the warehouses in turn.
func (n *need) planAt(t *txn.Txn, sites []allocation.WarehouseID) (*sourcing, error) {
	plan := &sourcing{fills: make([]allocation.Fill, len(n.goods))}
	for i := range n.goods {
		plan.fills[i].Short = n.goods[i].quantity
	}
	wants := make([]txn.Want, len(n.goods))
	for _, site := range sites {
		for i := range n.goods {
			wants[i] = n.want(t, site, &n.goods[i], plan.fills[i].Short)
		}
		fills, err := t.Plan(wants)
		if err != nil {
			return nil, err
		}
		if allocation.CountDraws(plan.fills)+allocation.CountDraws(fills) > allocation.MaxPicks {
			return nil, fault.Invalid("lines", "would draw on more than %d batches; send it in parts", allocation.MaxPicks)
		}
		if len(sites) == 1 {
			return &sourcing{sites: sites, fills: fills}, nil
		}
		for i, fill := range fills {
			plan.fills[i] = allocation.Fill{Draws: append(plan.fills[i].Draws, fill.Draws...), Short: fill.Short}
		}
		if slices.ContainsFunc(fills, func(f allocation.Fill) bool { return len(f.Draws) > 0 }) {
			plan.sites = append(plan.sites, site)
		}
	}
	return plan, nil
}

func (n *need) want(t *txn.Txn, site allocation.WarehouseID, g *goods, quantity amount) txn.Want {
	shelf, at := t.Shelf(site, g.sku), n.at
	if at.IsZero() {
		at = t.Now
	}
	w := txn.Want{Shelf: shelf, Quantity: quantity, Lot: g.lot, Terms: shelf.Terms(at, n.minShelfLifeDays), Avoid: n.avoid, Regained: n.regained}
	if !n.asScanned && g.packObstacle(w) != allocation.NoObstacle {
		w.Avoid = func(*allocation.Batch) bool { return true }
	}
	return w
}

// packObstacle judges a scanned pack by what is printed on it, which may be worse than what the books say.
func (g *goods) packObstacle(w txn.Want) allocation.Obstacle {
	return w.Shelf.PackObstacle(w.Terms, g.label())
}
