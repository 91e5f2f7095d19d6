package allocation

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/fefo/fefo/internal/fault"
)

// Limits on a stocktake.
const (
	MaxStocktakeScope = 10_000  // locations, and products, that it names
	MaxStocktakeLines = 200_000 // those that were taken back too
	MaxStocktakeShown = 10_000  // items of each list in a reply; an export has all
)

// The events of a stocktake.
var (
	StocktakeOpenedEvent    = eventType("stocktake.opened")
	StocktakePostedEvent    = eventType("stocktake.posted")
	StocktakeCancelledEvent = eventType("stocktake.cancelled")
)

// StocktakeStatus is a stocktake's stage.
type StocktakeStatus string

// A stocktake ends exactly once.
const (
	StocktakeOpen      StocktakeStatus = "open"
	StocktakePosted    StocktakeStatus = "posted"
	StocktakeCancelled StocktakeStatus = "cancelled"
)

// StocktakeRequest opens a stocktake. With both lists, it covers those products in those locations.
type StocktakeRequest struct {
	Warehouse string   `json:"warehouse"`
	Locations []string `json:"locations,omitempty" doc:"Only these. The default is the whole warehouse."`
	SKUs      []string `json:"skus,omitempty" doc:"Only these. The default is every product."`
	Reference string   `json:"reference,omitzero" doc:"A name by which counters know it."`
}

// Check is for before the request is decided.
func (r StocktakeRequest) Check() error {
	return cmp.Or(checkScope("locations", r.Locations, MaxLocation), checkScope("skus", r.SKUs, MaxSKU),
		fault.CheckText("reference", r.Reference, MaxReference))
}

func checkScope(field string, names []string, maxCharacters int) error {
	// A list that came out empty must not stand for everything, of which all that is uncounted may be written off.
	if names != nil && len(names) == 0 || len(names) > MaxStocktakeScope {
		return fault.BadField(field, "stocktake.scope_size", fault.Int("max", MaxStocktakeScope))
	}
	for _, name := range names {
		if err := CheckCode(field, name, maxCharacters); err != nil {
			return err
		}
	}
	return nil
}

// Stocktake is a count of some shelves by several people, which changes nothing until it is posted.
type Stocktake struct {
	ID      ID              `json:"id"`
	Status  StocktakeStatus `json:"status" enum:"open,posted,cancelled"`
	Version int64           `json:"version"`
	StocktakeRequest
	OpenedAt      time.Time `json:"opened_at"`
	OpenedBy      string    `json:"opened_by"`
	ClosedAt      time.Time `json:"closed_at,omitzero" doc:"When it was posted or cancelled."`
	ClosedBy      string    `json:"closed_by,omitzero"`
	ZeroUncounted bool      `json:"zero_uncounted,omitzero" doc:"Posting wrote off what nobody counted."`
}

// SavedStocktake is a stocktake's next version. One that is posted comes with all that it found.
type SavedStocktake struct {
	*Stocktake
	Findings *StocktakeFindings
}

func (SavedStocktake) isWrite() {}

// Identity makes it the data of an event.
func (t *Stocktake) Identity() (string, int64) { return t.ID.String(), t.Version }

// NoStocktake is the error for an id that names none.
func NoStocktake(id ID) error { return fault.NotFound.Because("missing.stocktake", fault.ID("id", id)) }

// OpenStocktake locks nothing and stops nothing.
func (s *Stock) OpenStocktake(warehouse WarehouseID, r StocktakeRequest) (*Stocktake, error) {
	var unknown error
	for _, sku := range r.SKUs {
		if !s.Needs.Terms.get(s, sku).InCatalogue && unknown == nil {
			unknown = fault.UnknownProduct.OnField("skus", fault.Say("product.unknown", fault.Quote("code", sku)))
		}
	}
	if unknown != nil {
		return nil, unknown
	}
	r.Locations = firstOfEach(Map(r.Locations, strings.TrimSpace), LocationKey)
	r.SKUs = slices.Compact(slices.Sorted(slices.Values(r.SKUs)))
	t := &Stocktake{
		ID: s.NewID(warehouse), Status: StocktakeOpen, Version: 1, StocktakeRequest: r,
		OpenedAt: s.Now, OpenedBy: s.Actor.Name,
	}
	s.write(SavedStocktake{Stocktake: t})
	s.Announce(StocktakeOpenedEvent, warehouse, t)
	return t, nil
}

// firstOfEach drops the items whose key an earlier one has.
func firstOfEach[T any, Key comparable](items []T, keyOf func(T) Key) (firsts []T) {
	known := map[Key]bool{}
	for _, item := range items {
		key := keyOf(item)
		if !known[key] {
			known[key], firsts = true, append(firsts, item)
		}
	}
	return firsts
}

// RequireOpen refuses whatever comes after the end.
func (t *Stocktake) RequireOpen() error {
	switch t.Status {
	case StocktakePosted:
		return fault.InvalidState.Because("stocktake.posted", fault.Text("actor", t.ClosedBy))
	case StocktakeCancelled:
		return fault.InvalidState.Because("stocktake.cancelled", fault.Text("actor", t.ClosedBy))
	}
	return nil
}

func (s *Stock) closed(t *Stocktake, status StocktakeStatus) *Stocktake {
	next := *t
	next.Status, next.Version, next.ClosedAt, next.ClosedBy = status, t.Version+1, s.Now, s.Actor.Name
	return &next
}

// CancelStocktake ends an open one, and books nothing.
func (s *Stock) CancelStocktake(t *Stocktake) *Stocktake {
	t = s.closed(t, StocktakeCancelled)
	s.write(SavedStocktake{Stocktake: t})
	s.Announce(StocktakeCancelledEvent, t.ID.Warehouse, t)
	return t
}

// StocktakeScope says what a stocktake covers.
type StocktakeScope struct {
	*Stocktake
	places map[string]bool // by LocationKey; empty for all
}

// Scope is for many questions.
func (t *Stocktake) Scope() StocktakeScope {
	scope := StocktakeScope{t, map[string]bool{}}
	for _, location := range t.Locations {
		scope.places[LocationKey(location)] = true
	}
	return scope
}

func (t StocktakeScope) coversProduct(sku string) bool {
	_, found := slices.BinarySearch(t.SKUs, sku)
	return found || len(t.SKUs) == 0
}

// CoversPlace reports whether the location is to be counted.
func (t StocktakeScope) CoversPlace(location string) bool {
	return len(t.places) == 0 || t.places[LocationKey(location)]
}

// ShelfBooks is what a stocktake needs to know of one product.
type ShelfBooks struct {
	*Shelf                   // with every batch, empty ones too
	Touched    map[ID]bool   // the batches that have changed, or were counted, since the stocktake opened
	OnTrolleys map[ID]Amount // now
}

// Renewed returns the books of the shelf now that it is locked, and whether they differ from these.
func (books ShelfBooks) Renewed(locked *Shelf, onTrolleys map[ID]Amount) (_ ShelfBooks, moved bool) {
	was, now := books.Batches(), locked.Batches()
	moved = len(was) != len(now)
	for i, b := range now {
		if i >= len(was) || was[i].ID != b.ID || was[i].Version != b.Version {
			books.Touched[b.ID], moved = true, true
		}
		moved = moved || !onTrolleys[b.ID].Equal(books.OnTrolleys[b.ID])
	}
	return ShelfBooks{locked, books.Touched, onTrolleys}, moved
}

// AddTrolley adds to each batch what the order has taken off the shelf, and not yet sold or put back.
func (a *Allocation) AddTrolley(onTrolleys map[ID]Amount) {
	for _, p := range a.Picks() {
		if a.Status == Held {
			onTrolleys[p.BatchID] = onTrolleys[p.BatchID].Add(p.Picked)
		}
	}
	for _, owed := range a.PutBacks {
		onTrolleys[owed.BatchID] = onTrolleys[owed.BatchID].Add(owed.Quantity)
	}
}
