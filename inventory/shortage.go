package inventory

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// maxReasons keeps a refusal's message short enough for a till. Its shortages list them all.
const maxReasons = 3

// explain says, for each SKU or named lot that came short, what stock there is and what blocks it.
func (n *need) explain(t *txn.Txn, sites []allocation.WarehouseID, fills []allocation.Fill) (shortages []allocation.Shortage, reasons []string, err error) {
	type subject struct{ sku, lotKey string }
	var short []*goods
	listed, requested := map[subject]bool{}, map[subject]amount{}
	var shelves []*txn.Shelf
	for i := range n.goods {
		g := &n.goods[i]
		about := subject{g.sku, allocation.LotKey(g.lot)}
		if requested[about] = requested[about].Add(g.quantity); g.lot != "" {
			// A named lot's units are part of the demand for its SKU too.
			requested[subject{sku: g.sku}] = requested[subject{sku: g.sku}].Add(g.quantity)
		}
		if fills[i].Short.IsPositive() && !listed[about] {
			listed[about], short = true, append(short, g)
			for _, site := range sites {
				shelves = append(shelves, t.Shelf(site, g.sku))
			}
		}
	}
	t.QueueStocked(shelves...)
	if err := t.Send(); err != nil {
		return nil, nil, err
	}
	for _, g := range short {
		tally, pack := n.tally(t, sites, g)
		shortage := allocation.Shortage{
			SKU: g.sku, Lot: g.lot, Requested: requested[subject{g.sku, allocation.LotKey(g.lot)}], Available: tally.Available, Blocked: tally.Blocked,
		}
		shortages, reasons = append(shortages, shortage), append(reasons, describe(shortage, pack))
	}
	return shortages, reasons, nil
}

func (n *need) tally(t *txn.Txn, sites []allocation.WarehouseID, g *goods) (tally allocation.Tally, pack allocation.Obstacle) {
	for _, site := range sites {
		w := n.want(t, site, g, g.quantity)
		pack = cmp.Or(pack, g.packObstacle(w))
		for _, b := range w.Shelf.Batches() {
			if (allocation.Demand{Lot: g.lot}).Accepts(b) {
				tally.AddAs(b, cmp.Or(w.Terms.Obstacle(b), pack))
			}
		}
	}
	return tally, pack
}

var obstacleWords = map[allocation.Obstacle]string{
	allocation.IsRecalled:   "recalled",
	allocation.IsExpired:    "expired",
	allocation.IsShortDated: "too close to expiry",
}

func subjectOf(sku, lot string) string {
	if lot == "" {
		return sku
	}
	return fmt.Sprintf("lot %s of %s", lot, sku)
}

// describe is the shortage in words that a cashier can act on.
func describe(s allocation.Shortage, pack allocation.Obstacle) string {
	subject := subjectOf(s.SKU, s.Lot)
	if pack != allocation.NoObstacle {
		return fmt.Sprintf("%s: this pack is %s and must not be sold", subject, obstacleWords[pack])
	}
	var blocked []string
	for _, part := range []struct {
		quantity amount
		words    string
	}{
		{s.Blocked.Recalled, obstacleWords[allocation.IsRecalled]}, {s.Blocked.Expired, obstacleWords[allocation.IsExpired]},
		{s.Blocked.ShortDated, obstacleWords[allocation.IsShortDated]},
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

func insufficientStock(shortages []allocation.Shortage, reasons []string) *allocation.Refusal {
	if more := len(reasons) - maxReasons; more > 0 {
		reasons = append(reasons[:maxReasons], fmt.Sprintf("and %d more", more))
	}
	return &allocation.Refusal{Fault: fault.New(fault.InsufficientStock, "%s", strings.Join(reasons, "; ")), Evidence: allocation.Evidence{Shortages: shortages}}
}

// shortOf refuses to take more out of a batch than it has to give.
func shortOf(t *txn.Txn, b *txn.Batch, what string, requested, available amount) error {
	var tally allocation.Tally
	tally.Add(&b.Batch, b.Shelf.Terms(t.Now, 0))
	refusal := allocation.RefusalOf(fault.New(fault.InsufficientStock, "batch %s of %s has %s %s, and %s were asked for", b.ID, b.SKU, available, what, requested))
	refusal.Shortages = []allocation.Shortage{{SKU: b.SKU, Lot: b.Lot, Requested: requested, Available: available, Blocked: tally.Blocked}}
	return withBatch(t, refusal, b)
}

func withBatch(t *txn.Txn, err error, b *txn.Batch) error {
	refusal := allocation.RefusalOf(err)
	refusal.Batch = new(b.Shown(t.Now))
	return refusal
}

func batchRecalled(t *txn.Txn, b *txn.Batch, advice string) error {
	return withBatch(t, fault.New(fault.BatchRecalled, "batch %s of %s is recalled; %s", b.ID, b.SKU, advice), b)
}

func versionConflict(t *txn.Txn, b *txn.Batch, expected int64) error {
	return withBatch(t, fault.New(fault.VersionConflict, "the batch has changed: it is at version %d, not %d", b.Version, expected), b)
}
