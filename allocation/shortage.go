package allocation

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/fefo/fefo/internal/fault"
)

// maxReasons keeps a refusal's message short enough for a till. Its shortages list them all.
const maxReasons = 3

// explain says, for each SKU or named lot that came short, what stock there is and what blocks it.
func (n *sourcing) explain(s *Stock, warehouses []WarehouseID, fills []Fill) (shortages []Shortage, reasons []string) {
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
		shortage := Shortage{item.SKU, item.Lot, requested[ProductLot{item.SKU, LotKey(item.Lot)}], tally.Available, tally.Blocked}
		shortages, reasons = append(shortages, shortage), append(reasons, describe(shortage, pack))
	}
	return shortages, reasons
}

func (n *sourcing) tally(s *Stock, warehouses []WarehouseID, item *IdentifiedItem) (tally Tally, pack Obstacle) {
	for _, warehouse := range warehouses {
		d := n.demand(s, warehouse, item, item.Quantity)
		s.lockStocked(d.shelf)
		pack = cmp.Or(pack, d.shelf.PackObstacle(d.Terms, item.label()))
		for _, b := range d.shelf.Batches() {
			if (Demand{Lot: item.Lot}).Accepts(b) {
				tally.AddAs(b, cmp.Or(d.Terms.Obstacle(b), pack))
			}
		}
	}
	return tally, pack
}

var obstacleWords = map[Obstacle]string{
	IsRecalled:   "recalled",
	IsExpired:    "expired",
	IsShortDated: "too close to expiry",
}

// NameOfLot is how messages name some stock.
func NameOfLot(sku, lot string) string {
	if lot == "" {
		return sku
	}
	return fmt.Sprintf("lot %s of %s", lot, sku)
}

// describe is the shortage in words that a cashier can act on.
func describe(s Shortage, pack Obstacle) string {
	subject := NameOfLot(s.SKU, s.Lot)
	if pack != NoObstacle {
		return fmt.Sprintf("%s: this pack is %s and must not be sold", subject, obstacleWords[pack])
	}
	var blocked []string
	for _, part := range []struct {
		quantity Amount
		words    string
	}{
		{s.Blocked.Recalled, obstacleWords[IsRecalled]}, {s.Blocked.Expired, obstacleWords[IsExpired]},
		{s.Blocked.ShortDated, obstacleWords[IsShortDated]},
		{s.Blocked.Frozen, "frozen"}, {s.Blocked.Damaged, "damaged"}, {s.Blocked.Locked, "held for other orders"},
	} {
		if part.quantity.IsPositive() {
			blocked = append(blocked, part.quantity.String()+" "+part.words)
		}
	}
	if s.Lot != "" && len(blocked) == 0 && s.Available.IsZero() {
		return subject + " is not in stock here; check the lot number on the pack"
	}
	text := fmt.Sprintf("%s: %s requested, %s available", subject, s.Requested, s.Available)
	if len(blocked) > 0 {
		text += " (" + strings.Join(blocked, ", ") + ")"
	}
	return text
}

func insufficientStock(shortages []Shortage, reasons []string) *Refusal {
	if more := len(reasons) - maxReasons; more > 0 {
		reasons = append(reasons[:maxReasons], fmt.Sprintf("and %d more", more))
	}
	return &Refusal{Fault: fault.New(fault.InsufficientStock, "%s", strings.Join(reasons, "; ")), Evidence: Evidence{Shortages: shortages}}
}

// shortOf refuses to take more out of a batch than it has to give.
func shortOf(s *Stock, b *Batch, what string, requested, available Amount) error {
	var tally Tally
	tally.Add(b, b.Shelf.Terms(s.Now, 0))
	refusal := RefusalOf(fault.New(fault.InsufficientStock, "batch %s of %s has %s %s, and %s were asked for", b.ID, b.SKU, available, what, requested))
	refusal.Shortages = []Shortage{{SKU: b.SKU, Lot: b.Lot, Requested: requested, Available: available, Blocked: tally.Blocked}}
	return withBatch(s, refusal, b)
}

func withBatch(s *Stock, err error, b *Batch) error {
	refusal := RefusalOf(err)
	refusal.Batch = new(b.Shown(s.Now))
	return refusal
}

func batchRecalled(s *Stock, b *Batch, advice string) error {
	return withBatch(s, fault.New(fault.BatchRecalled, "batch %s of %s is recalled; %s", b.ID, b.SKU, advice), b)
}

func versionConflict(s *Stock, b *Batch, expected int64) error {
	return withBatch(s, fault.New(fault.VersionConflict, "the batch has changed: it is at version %d, not %d", b.Version, expected), b)
}
