package allocation

import (
	"cmp"
	"maps"
	"slices"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
)

// PickList is an order as a picker walks it.
type PickList struct {
	AllocationID ID         `json:"allocation_id"`
	OrderRef     string     `json:"order_ref"`
	Status       Status     `json:"status" enum:"held,confirmed,released,expired"`
	Version      int64      `json:"version" doc:"Rises whenever the list changes."`
	Items        []PickItem `json:"items" doc:"In walking order."`
	PutBacks     []PutBack  `json:"put_backs" doc:"Picked units that must come off the trolley."`
	Short        bool       `json:"short" doc:"The hold lost units that could not be replaced."`
}

// PickItem is all that the order takes from one batch.
type PickItem struct {
	Warehouse string `json:"warehouse"`
	Location  string `json:"location"`
	SKU       string `json:"sku"`
	Name      string `json:"name"`
	Lot       string `json:"lot"`
	ExpiresOn Date   `json:"expires_on"`
	BatchID   ID     `json:"batch_id"`
	Quantity  Amount `json:"quantity"`
	Picked    Amount `json:"picked"`
}

// PickList lists the order by batch.
func (a *Allocation) PickList(nameOf func(sku string) string) PickList {
	return a.listOf(a.pickItems(nameOf))
}

// PickListSince is PickList with only the items that differ from an earlier version's. One that is gone has quantity 0.
func (a *Allocation) PickListSince(earlier *Allocation, nameOf func(sku string) string) PickList {
	was := map[ID]PickItem{}
	for _, item := range earlier.pickItems(nameOf) {
		was[item.BatchID] = item
	}
	changed := slices.DeleteFunc(a.pickItems(nameOf), func(item PickItem) bool {
		then := was[item.BatchID]
		delete(was, item.BatchID)
		return item.Quantity.Equal(then.Quantity) && item.Picked.Equal(then.Picked) &&
			item.Lot == then.Lot && item.ExpiresOn == then.ExpiresOn && item.Location == then.Location
	})
	for _, id := range slices.SortedFunc(maps.Keys(was), ID.Compare) {
		gone := was[id]
		gone.Quantity, gone.Picked = Amount{}, Amount{}
		changed = append(changed, gone)
	}
	return a.listOf(changed)
}

// pickItems is empty for an order that was released or has lapsed.
func (a *Allocation) pickItems(nameOf func(sku string) string) (items []PickItem) {
	if a.Status == Released || a.Status == Expired {
		return nil
	}
	position := map[ID]int{}
	for line, p := range a.Picks() {
		at, listed := position[p.BatchID]
		if !listed {
			at, position[p.BatchID] = len(items), len(items)
			items = append(items, PickItem{
				Warehouse: p.Warehouse, Location: p.Location, SKU: line.SKU, Name: nameOf(line.SKU),
				Lot: p.Lot, ExpiresOn: p.ExpiresOn, BatchID: p.BatchID,
			})
		}
		item := &items[at]
		item.Quantity, item.Picked = item.Quantity.Add(p.Quantity), item.Picked.Add(p.Picked)
	}
	return items
}

func (a *Allocation) listOf(items []PickItem) PickList {
	walk := WalkingOrder()
	slices.SortStableFunc(items, func(a, b PickItem) int {
		return cmp.Or(cmp.Compare(a.Warehouse, b.Warehouse), walk(a.Location, b.Location), cmp.Compare(a.SKU, b.SKU))
	})
	return PickList{a.ID, a.OrderRef, a.Status, a.Version, items, a.PutBacks, a.IsShort()}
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
	return l
}

// HasPicked reports whether any of the order is on the trolley.
func (a *Allocation) HasPicked() bool {
	return a.anyPick(func(p *Pick) bool { return p.Picked.IsPositive() })
}

// IsPartlyPicked reports whether some of the order is on the trolley, and some is not.
func (a *Allocation) IsPartlyPicked() bool {
	return a.HasPicked() && a.anyPick(func(p *Pick) bool { return p.Unpicked().IsPositive() })
}

func (a *Allocation) anyPick(test func(*Pick) bool) bool {
	for _, p := range a.Picks() {
		if test(p) {
			return true
		}
	}
	return false
}

// TakesTheSameAs reports whether two versions of an order ask a picker for the same packs.
func (a *Allocation) TakesTheSameAs(earlier *Allocation) bool {
	return slices.EqualFunc(a.Lines, earlier.Lines, func(now, then Line) bool {
		return slices.EqualFunc(now.Picks, then.Picks, func(p, q Pick) bool {
			return p.BatchID == q.BatchID && p.Quantity.Equal(q.Quantity) && p.Lot == q.Lot &&
				p.ExpiresOn == q.ExpiresOn
		})
	})
}

// Unpicked is what the picker has yet to take.
func (p *Pick) Unpicked() Amount { return p.Quantity.Sub(p.Picked) }

// Unpick takes units off the trolley. It cannot know which were scanned, so it claims the fewest.
func (l *Line) Unpick(p *Pick, quantity Amount, serial string) {
	l.unpickSerials(p.BatchID, quantity, serial)
	p.Picked, p.Scanned = p.Picked.Sub(quantity), p.Scanned.Sub(quantity).Max(Amount{})
	if p.Picked.IsZero() {
		p.PackDates = nil
	}
}

// Drop takes held units out of a pick, unpicked ones first, and leaves the
// line short by as many. It returns how many of them had been picked.
func (l *Line) Drop(p *Pick, quantity Amount) (picked Amount) {
	picked = quantity.Sub(p.Unpicked()).Max(Amount{})
	l.Unpick(p, picked, "")
	p.Cost, p.Quantity = p.Cost.Sub(p.Cost.Share(quantity, p.Quantity)), p.Quantity.Sub(quantity)
	l.Short = l.Short.Add(quantity)
	return picked
}

// OwePutBack notes that picked units must come off the trolley.
func (a *Allocation) OwePutBack(l *Line, p *Pick, quantity Amount) {
	if quantity.IsZero() {
		return
	}
	for i := range a.PutBacks {
		if owed := &a.PutBacks[i]; owed.BatchID == p.BatchID {
			owed.Quantity = owed.Quantity.Add(quantity)
			return
		}
	}
	a.PutBacks = append(a.PutBacks, PutBack{p.BatchID, p.Warehouse, l.SKU, p.Lot, p.ExpiresOn, p.Location, quantity})
}

// PutBack takes units of a batch off the trolley, those that are owed first.
// It returns how many of them were never on it. The serial may be empty.
func (a *Allocation) PutBack(batch ID, quantity Amount, serial string) (excess Amount) {
	for i := range a.PutBacks {
		if owed := &a.PutBacks[i]; owed.BatchID == batch {
			settled := quantity.Min(owed.Quantity)
			owed.Quantity, quantity = owed.Quantity.Sub(settled), quantity.Sub(settled)
		}
	}
	a.PutBacks = slices.DeleteFunc(a.PutBacks, func(p PutBack) bool { return p.Quantity.IsZero() })
	if a.Status != Held {
		return quantity
	}
	for _, anyLine := range []bool{false, true} {
		for line, p := range a.Picks() {
			if p.BatchID == batch && (anyLine || line.serialAt(p, serial) >= 0) {
				unpicked := quantity.Min(p.Picked)
				line.Unpick(p, unpicked, serial)
				quantity = quantity.Sub(unpicked)
			}
		}
	}
	return quantity
}

// MarkPicked puts units of a batch on the trolley. It returns how many of them the order does not need.
func (a *Allocation) MarkPicked(batch ID, quantity Amount, pack Label, serial Serial) (excess Amount) {
	for line, p := range a.Picks() {
		if p.BatchID == batch {
			picked := quantity.Min(p.Unpicked())
			p.Picked, quantity = p.Picked.Add(picked), quantity.Sub(picked)
			line.addSerial(&serial, picked)
			if pack.Lot != "" {
				p.Scanned = p.Scanned.Add(picked)
			}
			if date := pack.ExpiresOn; picked.IsPositive() && !date.IsZero() && date != p.ExpiresOn &&
				!slices.Contains(p.PackDates, date) {
				p.PackDates = append(slices.Clip(p.PackDates), date)
			}
		}
	}
	return quantity
}
