package packs

import (
	"slices"

	"github.com/fefo/fefo/allocation"
)

// useBin gives a bin a use for a while. Staff go on putting stock there, and moving it out.
func (w *world) useBin() {
	at := allocation.LocationName{Warehouse: oneOf(w, w.warehouses), Name: oneOf(w, bins)}
	use := oneOf(w, allocation.LocationUses)
	w.putLocation(at, use)
	if use == allocation.ForStaging || use == allocation.ForQuarantine {
		w.paperwork = append(w.paperwork, func() { w.putLocation(at, allocation.ForPicking) })
	}
}

func (w *world) putLocation(at allocation.LocationName, use allocation.LocationUse) {
	w.logf("use %s in %s for %s", at.Name, at.Warehouse, use)
	_, err := w.store.PutLocation(w.t.Context(), w.call(quality), at, allocation.LocationRequest{Use: use})
	w.must(err)
	w.uses[at] = use
}

// judgeBins also has staff take what fefo has frozen in quarantine out of customers' reach.
func (w *world) judgeBins() {
	for _, b := range w.batches() {
		use := w.uses[allocation.LocationName{Warehouse: b.Warehouse, Name: b.Location}]
		isBarred := slices.Contains([]allocation.LocationUse{allocation.ForStaging, allocation.ForQuarantine}, use)
		if isBarred && b.Available.IsPositive() || use == allocation.ForQuarantine && b.Sellable.IsPositive() {
			w.failf("batch %s has %s sellable units in a bin for %s", b.ID, b.Sellable, use)
		}
		if use == allocation.ForQuarantine {
			putAll(w.packsOf(b, onShelf, keptBack), quarantined)
		}
		w.sawIf(isBarred && b.Quantity.IsPositive(), "stock lay in "+string(use))
	}
}
