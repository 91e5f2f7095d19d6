package allocation

import (
	"cmp"
	"slices"
	"time"

	"github.com/fefo/fefo/internal/fault"
)

// LocationUse is what a location is for.
type LocationUse string

// The uses. A batch in a location for picking has none, so that it sorts before one in reserve.
const (
	ForPicking    LocationUse = "pick"
	ForReserve    LocationUse = "reserve"    // at equal expiry, its stock sells last
	ForStaging    LocationUse = "staging"    // nothing sells from it
	ForQuarantine LocationUse = "quarantine" // all that is in it, or arrives, is frozen
)

// LocationUses lists them.
var LocationUses = []LocationUse{ForPicking, ForReserve, ForStaging, ForQuarantine}

// Check lets the use be left out.
func (u LocationUse) Check() error {
	return notAllowed("use", u != "" && !slices.Contains(LocationUses, u), "location.unknown_use")
}

// OnBatch returns the use as Batch.Use has it.
func (u LocationUse) OnBatch() LocationUse {
	if u == ForPicking {
		return ""
	}
	return u
}

// Place is a location in a warehouse, whatever its spelling.
type Place struct {
	Warehouse WarehouseID
	Key       string // its LocationKey
}

// PlaceOf returns the place that a location's name stands for.
func PlaceOf(warehouse WarehouseID, location string) Place {
	return Place{warehouse, LocationKey(location)}
}

// LocationName is how a path names a location.
type LocationName struct{ Warehouse, Name string }

// Location is a named place. One that was never given a use is at version 0.
type Location struct {
	Warehouse string      `json:"warehouse"`
	Name      string      `json:"name"`
	Use       LocationUse `json:"use" enum:"pick,reserve,staging,quarantine"`
	Reason    string      `json:"reason,omitzero"`
	ChangedBy string      `json:"changed_by,omitzero"`
	ChangedAt time.Time   `json:"changed_at,omitzero"`
	Version   int64       `json:"version"`
}

// LocationRequest gives a location a use.
type LocationRequest struct {
	Use             LocationUse `json:"use,omitzero" enum:"pick,reserve,staging,quarantine" doc:"The default is pick."`
	Reason          string      `json:"reason,omitzero"`
	ExpectedVersion *int64      `json:"expected_version,omitzero" doc:"Refuse unless the location is at this version; 0 for one that never had a use."`
}

// Check is for before the request is decided.
func (r LocationRequest) Check(name string) error {
	return cmp.Or(CheckLocationName(name), r.Use.Check(), fault.CheckText("reason", r.Reason, MaxReason))
}

// CheckLocationName refuses one that is blank to the eye.
func CheckLocationName(name string) error {
	return cmp.Or(fault.RequireText("name", name, MaxLocation), checkOneLine("name", name),
		notAllowed("name", LocationKey(name) == "", "value.required"))
}

// LocationReply is a location, and what giving it its use did.
type LocationReply struct {
	Location
	Batches  int      `json:"batches" doc:"How many have stock there."`
	Holds    []ID     `json:"holds,omitempty" doc:"The open orders that have lost units there, and moved on if they could."`
	Warnings []string `json:"warnings,omitempty"`
	warnings `json:"-"`
}

// PutLocation changes nothing, and announces nothing, when the location has that use already.
func (s *Stock) PutLocation(warehouse *Warehouse, name string, r LocationRequest) (*LocationReply, error) {
	place := PlaceOf(warehouse.ID, name)
	s.lockProducts(ForNewRecall, EveryProduct) // so that nothing can arrive there unseen
	was := cmp.Or(s.Needs.Locations.get(s, place), &Location{Name: name, Use: ForPicking})
	batches, err := s.lockPlace(place)
	if err != nil {
		return nil, err
	}
	reply := &LocationReply{Location: *was, Batches: len(batches)}
	reply.Warehouse = warehouse.Code
	use := cmp.Or(r.Use, ForPicking)
	// An outside change may have left batches with another use.
	strays := slices.ContainsFunc(batches, func(b *Batch) bool { return b.Use != use.OnBatch() })
	if use == was.Use && was.Version > 0 && !strays {
		return reply, nil
	}
	if seen := r.ExpectedVersion; seen != nil && *seen != was.Version {
		return nil, fault.VersionConflict.Because("location.changed", fault.Text("location", was.Name))
	}
	reply.Location = Location{warehouse.Code, was.Name, use, r.Reason, s.Actor.Name, s.Now, was.Version + 1}
	if use == ForStaging || use == ForQuarantine {
		reply.Holds = s.holdsToMove(batches...)
	}
	if use == ForQuarantine && len(batches) == 0 {
		reply.warn(&reply.Warnings, fault.Say("location.is_empty", fault.Text("location", was.Name)))
	}
	if s.putToUse(batches, use.OnBatch(), quarantined(was.Name, r.Reason)) {
		s.repairHoldsOn(batches...)
	}
	s.write(SavedLocation{place, &reply.Location})
	s.write(CatalogueChanged{})
	s.Announce(LocationSaved, warehouse.ID, &reply.Location)
	return reply, nil
}

// lockPlace returns the batches with stock there. It also locks the shelves of the empty ones, which a return could
// refill. It needs the lock of every product.
func (s *Stock) lockPlace(place Place) ([]*Batch, error) {
	for _, sku := range s.Needs.SKUsAt.get(s, place) {
		s.LockShelves(ShelfKey{place.Warehouse, sku})
	}
	if err := s.stopIfLacking(); err != nil {
		return nil, err
	}
	return s.lockExisting(Map(s.Needs.StockedAt.get(s, place), func(b *Batch) ID { return b.ID }))
}

// StockedAt returns the batches with stock in a location, without a lock.
func (s *Stock) StockedAt(warehouse WarehouseID, location string) []*Batch {
	return s.Needs.StockedAt.get(s, PlaceOf(warehouse, location))
}

// useOf returns the use that a batch has in a location. It holds while any product is locked.
func (s *Stock) useOf(warehouse WarehouseID, location string) LocationUse {
	if location == "" {
		return ""
	}
	return s.Needs.Uses.get(s, PlaceOf(warehouse, location))
}

// putToUse gives locked batches the use of their location. It reports whether their holds must now move.
func (s *Stock) putToUse(batches []*Batch, use LocationUse, whyFrozen fault.Message) (blocks bool) {
	blocks = use == ForStaging || use == ForQuarantine
	for _, b := range batches {
		if b.Use == use {
			continue
		}
		if b.Locked.IsPositive() {
			s.lockStocked(b.Shelf) // its place in the FEFO order is about to differ from its row's
		}
		s.remember(b)
		b.Use = use
		b.Shelf.reordered()
		if use == ForQuarantine {
			s.book(b, b.blockingWhatMayTurnUp(), Cause{Kind: Freeze}.WithReason(whyFrozen))
		}
	}
	return blocks
}

func quarantined(location, reason string) fault.Message {
	if reason == "" {
		return fault.Say("reason.quarantined", fault.Text("location", location))
	}
	return fault.Say("reason.quarantined_because", fault.Text("reason", reason), fault.Text("location", location))
}

// blockingWhatMayTurnUp makes sure that units which a later count finds do not come back sellable. So missing ones
// become frozen like the rest.
func (b *Batch) blockingWhatMayTurnUp() Change {
	return Change{
		Missing:    b.Missing.Neg(),
		CountedOut: CountedOut{Sellable: b.CountedOut.Sellable.Neg(), Frozen: b.CountedOut.Sellable},
	}
}

// keptFrozen returns the change as it applies in quarantine, where it must leave nothing sellable.
func (b *Batch) keptFrozen(c Change) Change {
	c.Frozen = c.Frozen.Add(b.Sellable).Add(c.Sellable())
	return c
}

func requireOutOfQuarantine(s *Stock, b *Batch) error {
	if b.Use == ForQuarantine {
		return withBatch(s, b, fault.InvalidState.Because("location.nothing_unfrozen",
			Goods(b.SKU, b.Lot), fault.Text("location", b.Location)))
	}
	return nil
}
