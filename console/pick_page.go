package console

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/query"
)

// shortLocation is how many characters of a location fit a phone in the largest type.
const shortLocation = 8

type pick struct {
	query.PickSheet
	Current *allocation.PickItem // nil when all is picked
	Done    int
	Begun   bool // some of it is on the trolley
	Changed bool // by someone else, since the picker's screen was drawn
	// Leaves is the warehouse that the picker was working in, once all that is left is in others.
	Leaves string
}

// loadPick also answers the screen's poll, which names the version that it shows.
func loadPick(v *visit, id allocation.ID) (p pick, err error) {
	p.PickSheet, err = v.Reader.PickSheet(v.ctx, v.actor, id)
	if err != nil {
		return p, err
	}
	if seen, err := strconv.ParseInt(v.query.Get("seen"), 10, 64); err == nil && v.isHTMX() {
		p.Changed = p.Version > seen
		if !p.Changed {
			v.w.WriteHeader(http.StatusNoContent)
			return p, errAnswered
		}
	}
	p.Begun = slices.ContainsFunc(p.Items, func(item allocation.PickItem) bool { return item.Picked.IsPositive() })
	left := slices.DeleteFunc(slices.Clone(p.Items), func(item allocation.PickItem) bool {
		return item.Picked.Equal(item.Quantity)
	})
	p.Done = len(p.Items) - len(left)
	if len(left) > 0 {
		p.chooseFrom(left, v.query.Get("at"), v.scope)
	}
	return p, nil
}

// chooseFrom prefers the batch that the picker is at, and then the rest of its warehouse, or else of the chosen one.
func (p *pick) chooseFrom(left []allocation.PickItem, batch, warehouse string) {
	isAt := func(item allocation.PickItem) bool { return item.BatchID.String() == batch }
	if at := slices.IndexFunc(p.Items, isAt); at >= 0 {
		warehouse = p.Items[at].Warehouse
	}
	isHere := func(item allocation.PickItem) bool { return item.Warehouse == warehouse }
	p.Current = cmp.Or(firstOf(left, isAt), firstOf(left, isHere), &left[0])
	if !isHere(*p.Current) && slices.ContainsFunc(p.Items, isHere) {
		p.Leaves = warehouse
	}
}

func firstOf(items []allocation.PickItem, matches func(allocation.PickItem) bool) *allocation.PickItem {
	if at := slices.IndexFunc(items, matches); at >= 0 {
		return &items[at]
	}
	return nil
}

// MayUndo is false while the batch owes a put-back, since units that come off the trolley settle that first.
func (p pick) MayUndo(item allocation.PickItem) bool {
	isOwed := func(owed allocation.PutBack) bool { return owed.BatchID == item.BatchID }
	return p.Status == allocation.Held && item.Picked.IsPositive() && !slices.ContainsFunc(p.PutBacks, isOwed)
}

// WhyPutBack names the gravest reason that units must come off the trolley.
func (p pick) WhyPutBack(owed allocation.PutBack) string {
	switch obstacle := p.Obstacles[owed.BatchID]; {
	case obstacle == allocation.IsRecalled || obstacle == allocation.IsExpired:
		return string(obstacle)
	case p.Status != allocation.Held:
		return "ended"
	default:
		return cmp.Or(string(obstacle), "stock_changed")
	}
}

// IsLong reports whether a location needs smaller type, and a line of its own in the list.
func (pick) IsLong(location string) bool { return utf8.RuneCountInString(location) > shortLocation }
