package allocation

import (
	"cmp"
	"slices"
	"time"

	"github.com/fefo/fefo/internal/fault"
)

// sourcing finds batches for the lines of an order or transfer.
type sourcing struct {
	items     []IdentifiedItem
	life      ShelfLife
	at        time.Time // when expiry is judged; zero for now
	asScanned bool      // a pack is taken as it is, whatever date it shows
	avoid     func(*Batch) bool
	regained  map[ID]Amount // see Demand
	scannedIn WarehouseID   // where a batch may stand in for a scanned lot; 0 for nowhere
}

// sources is where the lines will come from.
type sources struct {
	warehouses []WarehouseID
	fills      []Fill // one for each line
	shortages  []Shortage
}

func (s *sources) complete() bool {
	return !slices.ContainsFunc(s.fills, func(f Fill) bool { return f.Short.IsPositive() })
}

func (s *sources) drawn() (total Amount) {
	for _, fill := range s.fills {
		for _, draw := range fill.Draws {
			total = total.Add(draw.Quantity)
		}
	}
	return total
}

// source gives all the lines to the first warehouse that can fill them. Failing
// that it splits them, or takes a part, if allowed, or else refuses.
func (n *sourcing) source(s *Stock, warehouses []WarehouseID, allowSplit, allowPartial bool) (*sources, error) {
	var best *sources
	for i := range warehouses {
		whole, err := n.planAt(s, warehouses[i:i+1])
		if err != nil || whole.complete() {
			return whole, err
		}
		if best == nil || allowPartial && best.drawn().Less(whole.drawn()) {
			best = whole
		}
	}
	asked := best.warehouses
	if allowSplit && len(warehouses) > 1 {
		split, err := n.planAt(s, warehouses)
		if err != nil || split.complete() {
			return split, err
		}
		best, asked = split, warehouses
	}
	if !allowPartial || best.drawn().IsZero() {
		return nil, n.refusal(s, asked, best.fills)
	}
	// Whoever may see the warehouses that fill an order may see all of it, so it must not tell of the others' stock.
	best.shortages, _ = n.explain(s, best.warehouses, best.fills)
	return best, s.stopIfLacking()
}

// planAt fills each line from the warehouses in turn.
func (n *sourcing) planAt(s *Stock, warehouses []WarehouseID) (*sources, error) {
	found := &sources{fills: make([]Fill, len(n.items))}
	for i := range n.items {
		found.fills[i].Short = n.items[i].Quantity
	}
	demands := make([]shelfDemand, len(n.items))
	for _, warehouse := range warehouses {
		for i := range n.items {
			demands[i] = n.demand(s, warehouse, &n.items[i], found.fills[i].Short)
		}
		fills, err := n.plan(s, warehouse, demands)
		if err != nil {
			return nil, err
		}
		if CountDraws(found.fills)+CountDraws(fills) > MaxPicks {
			return nil, fault.BadField("lines", "order.too_many_batches", fault.Int("max", MaxPicks))
		}
		if len(warehouses) == 1 {
			return &sources{warehouses: warehouses, fills: fills}, nil
		}
		for i, fill := range fills {
			found.fills[i] = Fill{Draws: append(found.fills[i].Draws, fill.Draws...), Short: fill.Short}
		}
		if CountDraws(fills) > 0 {
			found.warehouses = append(found.warehouses, warehouse)
		}
	}
	return found, nil
}

func (n *sourcing) plan(s *Stock, warehouse WarehouseID, demands []shelfDemand) ([]Fill, error) {
	if warehouse == n.scannedIn {
		return s.planWithStandIns(n.items, demands)
	}
	return s.plan(demands)
}

func (n *sourcing) demand(s *Stock, warehouse WarehouseID, item *IdentifiedItem, quantity Amount) shelfDemand {
	shelf := s.Shelf(warehouse, item.SKU)
	terms := shelf.TermsFor(cmp.Or(n.at, s.Now), n.life.forLine(item.MinShelfLifeDays))
	d := Demand{Quantity: quantity, Lot: item.Lot, Terms: terms, Avoid: n.avoid, Regained: n.regained}
	if !item.onlyBatch.IsZero() {
		d.Avoid = func(b *Batch) bool { return b.ID != item.onlyBatch }
	}
	if !n.asScanned && shelf.PackObstacle(terms, item.label()) != NoObstacle {
		d.Avoid = func(*Batch) bool { return true }
	}
	return shelfDemand{d, shelf}
}
