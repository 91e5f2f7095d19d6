package reconcile

import (
	"cmp"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

func (a *audit) loadUses() error {
	a.uses = map[allocation.Place]allocation.LocationUse{}
	var place allocation.Place
	var use allocation.LocationUse
	return a.each([]any{&place.Warehouse, &place.Key, &use}, func() { a.uses[place] = use },
		`SELECT warehouse_id, key, use FROM locations WHERE use <> 'pick'`)
}

// checkUse holds a batch against the use of its location.
func (a *audit) checkUse(p Problem, b *allocation.Batch) {
	use := a.uses[allocation.PlaceOf(b.ID.Warehouse, b.Location)]
	if b.Use != use.OnBatch() {
		a.differ(p, fault.Say("figure.use"), useOf(b.Use), fault.Say("witness.location"), useOf(use))
	}
	if use == allocation.ForQuarantine {
		a.compare(p, fault.Say("figure.sellable"), b.Sellable, fault.Say("witness.location"), allocation.Amount{})
	}
}

func useOf(use allocation.LocationUse) fault.Message {
	return fault.Say("finding.use", fault.Choice("use", cmp.Or(use, allocation.ForPicking)))
}
