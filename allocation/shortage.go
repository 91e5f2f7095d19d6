package allocation

import (
	"cmp"
	"slices"

	"github.com/fefo/fefo/internal/fault"
)

// maxReasons keeps a refusal's message short enough for a till. Its shortages list them all.
const maxReasons = 3

// explain says, for each SKU or named lot that came short, what stock there is, and what bars the pack itself.
func (n *sourcing) explain(
	s *Stock, warehouses []WarehouseID, fills []Fill,
) (shortages []Shortage, packs []Obstacle) {
	var short []*IdentifiedItem
	listed, requested := map[ProductLot]bool{}, map[ProductLot]Amount{}
	for i := range n.items {
		item := &n.items[i]
		about, product := ProductLot{item.SKU, LotKey(item.Lot)}, ProductLot{SKU: item.SKU}
		requested[about] = requested[about].Add(item.Quantity)
		if item.Lot != "" { // a named lot's units are part of the demand for its SKU too
			requested[product] = requested[product].Add(item.Quantity)
		}
		if fills[i].Short.IsPositive() && !listed[about] {
			listed[about], short = true, append(short, item)
		}
	}
	for _, item := range short {
		tally, pack := n.tally(s, warehouses, item)
		shortage := Shortage{
			item.SKU, item.Lot, requested[ProductLot{item.SKU, LotKey(item.Lot)}], tally.Available, tally.Blocked,
		}
		shortages, packs = append(shortages, shortage), append(packs, pack)
	}
	return shortages, packs
}

func (n *sourcing) refusal(s *Stock, warehouses []WarehouseID, fills []Fill) error {
	shortages, packs := n.explain(s, warehouses, fills)
	reasons := make([]fault.Message, len(shortages))
	for i := range shortages {
		reasons[i] = describe(shortages[i], packs[i])
	}
	return insufficientStock(shortages, reasons)
}

func (n *sourcing) tally(s *Stock, warehouses []WarehouseID, item *IdentifiedItem) (tally Tally, pack Obstacle) {
	var usedUp Obstacle // of a lot that the books have none left of
	for _, warehouse := range warehouses {
		d := n.demand(s, warehouse, item, item.Quantity)
		s.lockStocked(d.shelf)
		pack = cmp.Or(pack, d.shelf.PackObstacle(d.Terms, item.label()))
		hasStock := func(b *Batch) bool { return b.Quantity.IsPositive() }
		if pack == NoObstacle && item.Lot != "" && !slices.ContainsFunc(d.shelf.Lot(item.Lot), hasStock) {
			usedUp = cmp.Or(usedUp, s.lotPast(d.shelf, item.Lot).obstacle(d.shelf, item.Lot, d.Terms))
		}
		for _, b := range d.shelf.Batches() {
			if (Demand{Lot: item.Lot}).Accepts(b) {
				tally.AddAs(b, cmp.Or(d.Terms.Obstacle(b), pack))
			}
		}
	}
	if tally.Available.IsZero() {
		pack = cmp.Or(pack, usedUp)
	}
	return tally, pack
}

// describe is the shortage in words that a cashier can act on.
func describe(s Shortage, pack Obstacle) fault.Message {
	blocked := s.Blocked.describe()
	switch {
	case pack != NoObstacle:
		return fault.Say("short.pack_blocked", Goods(s.SKU, s.Lot), blockedAs(pack))
	case len(blocked) > 0:
		return fault.Say("short.stock_blocked", Goods(s.SKU, s.Lot), fault.List("blocked", blocked),
			fault.Amount("requested", s.Requested), fault.Amount("available", s.Available))
	case s.Lot != "" && s.Available.IsZero():
		return fault.Say("short.lot_absent", Goods(s.SKU, s.Lot))
	}
	return fault.Say("short.stock", Goods(s.SKU, s.Lot),
		fault.Amount("requested", s.Requested), fault.Amount("available", s.Available))
}

func (b Blocked) describe() (parts []fault.Message) {
	add := func(quantity Amount, state fault.Message) {
		if quantity.IsPositive() {
			parts = append(parts,
				fault.Say("blocked.units", fault.Amount("quantity", quantity), fault.Nested("state", state)))
		}
	}
	add(b.Recalled, obstacleNames[IsRecalled])
	add(b.Expired, obstacleNames[IsExpired])
	add(b.ShortDated, obstacleNames[IsShortDated])
	add(b.Staged, obstacleNames[IsStaged])
	add(b.Frozen, fault.Say("blocked.frozen"))
	add(b.Damaged, fault.Say("blocked.damaged"))
	add(b.Locked, fault.Say("blocked.held"))
	return parts
}

func insufficientStock(shortages []Shortage, reasons []fault.Message) *Refusal {
	if len(reasons) > maxReasons {
		reasons = append(reasons[:maxReasons], fault.Say("join.more", fault.Int("count", len(reasons)-maxReasons)))
	}
	message := reasons[0]
	if len(reasons) > 1 {
		message = fault.Say("join.all", fault.Clauses("clauses", reasons))
	}
	return &Refusal{Fault: fault.InsufficientStock.With(message), Evidence: Evidence{Shortages: shortages}}
}

// shortOf refuses to take more out of a batch than it has to give.
func shortOf(s *Stock, b *Batch, what fault.Message, requested, available Amount) error {
	var tally Tally
	tally.Add(b, b.Shelf.Terms(s.Now))
	refusal := RefusalOf(fault.InsufficientStock.Because("short.batch", fault.ID("batch", b.ID),
		fault.SKU("product", b.SKU), fault.Amount("available", available), fault.Nested("units", what),
		fault.Amount("requested", requested)))
	refusal.Shortages = []Shortage{
		{SKU: b.SKU, Lot: b.Lot, Requested: requested, Available: available, Blocked: tally.Blocked},
	}
	return withBatch(s, b, refusal)
}

func withBatch(s *Stock, b *Batch, err error) error {
	refusal := RefusalOf(err)
	refusal.Batch = new(b.Shown(s.Now))
	return refusal
}

func batchRecalled(s *Stock, b *Batch, advice fault.Message) error {
	return withBatch(s, b, fault.BatchRecalled.Because("batch.recalled",
		fault.ID("batch", b.ID), fault.SKU("product", b.SKU), fault.Nested("advice", advice)))
}

func versionConflict(s *Stock, b *Batch, expected int64) error {
	return withBatch(s, b, fault.VersionConflict.Because("batch.changed",
		fault.Int("version", b.Version), fault.Int("expected", expected)))
}
