package allocation

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
)

// PickList is an order as a picker walks it.
type PickList struct {
	AllocationID ID           `json:"allocation_id"`
	OrderRef     string       `json:"order_ref"`
	Status       Status       `json:"status" enum:"held,confirmed,released,expired"`
	Version      int64        `json:"version" doc:"Rises whenever the list changes."`
	Items        []PickItem   `json:"items" doc:"In walking order."`
	PutBacks     []PutBack    `json:"put_backs" doc:"Picked units that must come off the trolley."`
	Short        bool         `json:"short" doc:"The hold lost units that could not be replaced."`
	Transfer     HeldTransfer `json:"transfer,omitzero" doc:"As on the order."`
	Picker       string       `json:"picker,omitzero" doc:"Who has it."`
	DeliverOn    Date         `json:"deliver_on,omitzero"`
	ExpiresAt    time.Time    `json:"expires_at,omitzero" doc:"When the hold lapses, unless picking starts."`
	NotReady     bool         `json:"not_ready,omitzero"`

	Claims []Claim `json:"-"`
}

// PickItem is all that the order takes from one batch.
type PickItem struct {
	Warehouse        string      `json:"warehouse"`
	Location         string      `json:"location"`
	SKU              string      `json:"sku"`
	Name             string      `json:"name"`
	Lot              string      `json:"lot"`
	ExpiresOn        Date        `json:"expires_on"`
	BatchID          ID          `json:"batch_id"`
	Quantity         Amount      `json:"quantity"`
	Picked           Amount      `json:"picked"`
	Unit             string      `json:"unit,omitzero"`
	Packs            []PackCount `json:"packs,omitempty" doc:"The quantity as the fewest packs, where it fills one."`
	TolerancePercent int         `json:"pick_tolerance_percent,omitzero" doc:"It may be picked at its real weight, with final."`
}

// PickList lists the order by batch.
func (a *Allocation) PickList(termsOf func(sku string) ProductTerms) PickList {
	return a.listOf(a.pickItems(termsOf))
}

// PickListSince is PickList with only the items that differ from an earlier version's. One that is gone has quantity 0.
func (a *Allocation) PickListSince(earlier *Allocation, termsOf func(sku string) ProductTerms) PickList {
	was := map[ID]PickItem{}
	for _, item := range earlier.pickItems(termsOf) {
		was[item.BatchID] = item
	}
	changed := slices.DeleteFunc(a.pickItems(termsOf), func(item PickItem) bool {
		then := was[item.BatchID]
		delete(was, item.BatchID)
		return item.Quantity.Equal(then.Quantity) && item.Picked.Equal(then.Picked) &&
			item.Lot == then.Lot && item.ExpiresOn == then.ExpiresOn && item.Location == then.Location
	})
	for _, id := range slices.SortedFunc(maps.Keys(was), ID.Compare) {
		gone := was[id]
		gone.Quantity, gone.Picked, gone.Packs = Amount{}, Amount{}, nil
		changed = append(changed, gone)
	}
	return a.listOf(changed)
}

// pickItems is empty for an order that was released or has lapsed.
func (a *Allocation) pickItems(termsOf func(sku string) ProductTerms) (items []PickItem) {
	if a.Status == Released || a.Status == Expired {
		return nil
	}
	position := map[ID]int{}
	for line, p := range a.Picks() {
		at, listed := position[p.BatchID]
		if !listed {
			at, position[p.BatchID] = len(items), len(items)
			items = append(items, PickItem{
				Warehouse: p.Warehouse, Location: p.Location, SKU: line.SKU,
				Lot: p.Lot, ExpiresOn: p.ExpiresOn, BatchID: p.BatchID,
			})
		}
		item := &items[at]
		item.Quantity, item.Picked = item.Quantity.Add(p.Quantity), item.Picked.Add(p.Picked)
	}
	for i := range items {
		item, terms := &items[i], termsOf(items[i].SKU)
		item.Name, item.Unit, item.TolerancePercent = terms.Name, terms.Unit, terms.PickTolerancePercent
		item.Packs = terms.Split(item.Quantity, terms.Unit)
	}
	return items
}

func (a *Allocation) listOf(items []PickItem) PickList {
	if len(items) > 1 { // a brief pick has one, and making the comparison is slow
		walk := WalkingOrder()
		slices.SortStableFunc(items, func(a, b PickItem) int {
			byPlace := cmp.Or(cmp.Compare(a.Warehouse, b.Warehouse), walk(a.Location, b.Location))
			return cmp.Or(byPlace, cmp.Compare(a.SKU, b.SKU))
		})
	}
	list := PickList{
		AllocationID: a.ID, OrderRef: a.OrderRef, Status: a.Status, Version: a.Version, Items: items,
		PutBacks: a.PutBacks, Short: a.IsShort(), DeliverOn: a.DeliverOn, NotReady: a.NotReady, Claims: a.Claims,
		Transfer: a.Transfer,
	}
	if a.Status == Held {
		list.ExpiresAt = a.ExpiresAt
	}
	return list
}

// WalkingOrder returns a comparison of locations, for one goroutine: A-2 before
// A-10, in any letter case, and stock without a location last.
func WalkingOrder() func(a, b string) int {
	collator := collate.New(language.Und, collate.Numeric, collate.IgnoreCase)
	return func(a, b string) int {
		if a == "" || b == "" {
			return cmp.Compare(b, a)
		}
		return collator.CompareString(a, b)
	}
}

// Only keeps the parts of the list that are in the warehouses that a picker may see.
func (l PickList) Only(reaches func(warehouse string) bool) PickList {
	l.Items = slices.DeleteFunc(slices.Clone(l.Items), func(i PickItem) bool { return !reaches(i.Warehouse) })
	l.PutBacks = slices.DeleteFunc(slices.Clone(l.PutBacks), func(p PutBack) bool { return !reaches(p.Warehouse) })
	l.Claims = without(l.Claims, func(c Claim) bool { return !reaches(c.Warehouse) })
	if len(l.Claims) > 0 {
		l.Picker = l.Claims[0].Picker
	}
	return l
}
