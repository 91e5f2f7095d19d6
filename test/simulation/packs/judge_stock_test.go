package packs

import (
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/query"
)

// judgeBatches does not wait for a sale: a batch that ought to be blocked fails as soon as it is on offer.
func (w *world) judgeBatches() {
	for _, b := range w.batches() {
		rec := w.records[b.ID]
		if rec == nil {
			w.failf("batch %s came from nowhere", b.ID)
			return
		}
		why := w.whyBlocked(rec)
		switch {
		case why != "" && b.Obstacle == allocation.NoObstacle:
			w.failf("batch %s (%s) may sell, though it is %s", b.ID, b.Label(), why)
		case !sameLabel(b.Label(), rec.label()):
			w.failf("batch %s has %s, though it was given %s", b.ID, b.Label(), rec.label())
		case frozenUnits(b) < rec.frozen:
			w.failf("batch %s has %d frozen units, though nobody released any of %d", b.ID, frozenUnits(b), rec.frozen)
		}
		rec.frozen = frozenUnits(b)
		w.sawIf(why != "" && b.Sellable.IsPositive(), "stock "+why)
	}
}

// judgeSoldBatches is for a sale that fefo was free to refuse.
func (w *world) judgeSoldBatches(order *allocation.Allocation) {
	for _, pick := range order.Picks() {
		why := w.whyBlocked(w.records[pick.BatchID])
		if why != "" {
			w.failf("order %s was sold from batch %s, which is %s", order.ID, pick.BatchID, why)
		}
	}
}

// judgeScan is for a pack that fefo has let through, having read its barcode.
func (w *world) judgeScan(p *pack, scan allocation.Label) {
	if scan.ExpiresOn.Before(w.today()) {
		w.failf("pack %s was sold, though it was scanned as expired", p)
	}
	for _, r := range w.recalls {
		if r.barsScan(scan, p.warehouse) {
			w.failf("pack %s was sold, though it was scanned as %s, under recall %s", p, scan, r.id)
		}
	}
}

// judgeLeaving is for a pack that has got past fefo and the cashier.
func (w *world) judgeLeaving(p *pack) {
	for _, r := range w.recalls {
		if w.isKnownBad(p, r) {
			w.failf("pack %s left %s without a notice of recall %s", p, p.warehouse, r.id)
		}
	}
}

// judgeCount takes batches whose packs a counter cannot tell apart, as they were before the count and are now.
// Any that they gain may be the frozen ones that were not found, so those must be made up first.
func (w *world) judgeCount(before, after []query.Batch) {
	short, released := 0, false
	for _, b := range after {
		rec, was := w.records[b.ID], 0
		at := slices.IndexFunc(before, func(old query.Batch) bool { return old.ID == b.ID })
		if at >= 0 {
			was = unfrozenUnits(before[at])
		}
		released = released || unfrozenUnits(b) > was
		owed := rec.frozen + rec.countedOut - frozenUnits(b)
		short += owed
		w.sawIf(rec.countedOut > 0 && frozenUnits(b) > rec.frozen, "a count found frozen units again")
		rec.frozen, rec.countedOut = frozenUnits(b), max(owed, 0)
	}
	if released && short > 0 {
		w.failf("a count put units of %s on sale, while %d frozen ones are not found", after[0].Label(), short)
	}
}

// excuseFrozenLoss is for a sale that fefo hears of afterwards. Its packs are gone, frozen or not.
func (w *world) excuseFrozenLoss(picks []allocation.Pick) {
	for _, pick := range picks {
		rec := w.records[pick.BatchID]
		rec.frozen = max(0, rec.frozen-units(pick.Quantity))
	}
}
