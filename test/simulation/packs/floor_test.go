package packs

import (
	"fmt"
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/query"
)

// place is where in a warehouse a pack is.
type place int

const (
	onShelf     place = iota // where a customer or a picker can take it
	keptBack                 // for as long as fefo shows its batch as blocked
	quarantined              // until someone unfreezes and inspects it
	onTrolley
)

// pack is one real unit.
type pack struct {
	number   int
	printed  allocation.Label
	delivery *delivery
	// batch is the one under which staff put it away. A sale may well be booked to another.
	batch     allocation.ID
	warehouse string // empty while it is in transit or with a customer, and once it is destroyed
	bin       string
	place     place
}

func (p *pack) String() string {
	return fmt.Sprintf("#%d(%s %s of %s)", p.number, p.printed.Lot, p.printed.ExpiresOn, p.batch)
}

func (w *world) packsIn(warehouse string) []*pack {
	return where(w.packs, func(p *pack) bool { return p.warehouse == warehouse })
}

func (w *world) shelf(warehouse string) []*pack {
	return where(w.packsIn(warehouse), func(p *pack) bool { return p.place == onShelf })
}

// packsOf returns the packs of a batch that are in any of the places.
func (w *world) packsOf(b query.Batch, places ...place) []*pack {
	return where(w.packsIn(b.Warehouse), func(p *pack) bool {
		return p.batch == b.ID && slices.Contains(places, p.place)
	})
}

// anyShelvedPack is what a customer walks up to.
func (w *world) anyShelvedPack() (*pack, bool) {
	return oneWhere(w, w.packs, func(p *pack) bool { return p.warehouse != "" && p.place == onShelf })
}

func putAll(packs []*pack, to place) {
	for _, p := range packs {
		p.place = to
	}
}

// putAway leaves a pack in its place, be that the shelf or quarantine.
func (p *pack) putAway(b *allocation.Batch) {
	p.batch, p.warehouse, p.bin = b.ID, b.Warehouse, b.Location
}

// misplace puts some packs of a batch in the wrong bin, and tells nobody.
func (w *world) misplace() {
	b, found := oneWhere(w, w.batches(), hasStock)
	if !found {
		return
	}
	bin := otherThan(w, bins, b.Location)
	for _, p := range someOf(w, w.packsOf(b, onShelf, keptBack, quarantined), w.between(1, 4)) {
		p.bin = bin
		w.logf("%s ends up in %s", p, bin)
	}
}

// tidyShelves takes off what fefo shows as expired, and puts back what it no longer blocks.
// Recalled packs stay until someone sees to them: meanwhile only the tills stand in their way.
func (w *world) tidyShelves() {
	for _, b := range w.batches() {
		if b.DaysLeft != nil && *b.DaysLeft < 0 {
			putAll(w.packsOf(b, onShelf), keptBack)
		} else if b.Obstacle == allocation.NoObstacle {
			putAll(w.packsOf(b, keptBack), onShelf)
		}
	}
}
