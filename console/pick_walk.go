package console

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/fefo/fefo/allocation"
)

const (
	// shortLocation is how many characters of a location fit a phone in the largest type.
	shortLocation = 8
	// A wave may have thousands of items, so its screen lists those around the picker.
	itemsBehind, itemsAhead = 5, 12
)

// walk is what a picker's screen shows: a wave, or one order as its only tote.
type walk struct {
	Wave    *allocation.WaveHead // nil for one order
	Totes   []*tote
	Items   []*walkItem
	Done    int
	Current *walkItem // nil when nothing is left for this picker
	// Leaves is the warehouse that the picker was working in, once all that is left is in others.
	Leaves string
	// Returning takes the place of Current, and of its scans, while the picker puts something back.
	Returning *putBack
	Changed   []*tote // by someone else, since the screen was drawn

	position int // in Items, of where the picker is
	asked    url.Values
}

// walkItem is what one tote takes from one batch.
type walkItem struct {
	allocation.PickItem
	Tote *tote
}

// Left is what is still to be picked.
func (item *walkItem) Left() allocation.Amount { return item.Quantity.Sub(item.Picked) }

// Query is the part of an address that names the item, for the picker to be "at" it or to "undo" it.
func (item *walkItem) Query(purpose string) string { return item.Tote.query(purpose, item.BatchID) }

// MayUndo is false while the batch owes a put-back, since units that come off the trolley settle that first.
func (item *walkItem) MayUndo() bool {
	isOwed := func(owed allocation.PutBack) bool { return owed.BatchID == item.BatchID }
	return item.Tote.isOpenIn(item.Warehouse) && item.Picked.IsPositive() &&
		!slices.ContainsFunc(item.Tote.PutBacks, isOwed)
}

// IsWeighed reports whether the picker gives its real weight, which the screen cannot offer.
func (item *walkItem) IsWeighed() bool {
	return item.TolerancePercent > 0 && allocation.IsWeight(item.Unit)
}

// IsOpen reports whether the picker has some of it to take.
func (item *walkItem) IsOpen() bool {
	return item.Tote.isOpenIn(item.Warehouse) && item.Left().IsPositive()
}

// isScrap reports whether what is left is only the difference between a batch's last piece and its books.
func (item *walkItem) isScrap() bool {
	product := item.Tote.Product(item.SKU).Terms()
	least, _ := product.Tolerated(item.Quantity)
	return item.IsWeighed() && item.Picked.IsPositive() && !item.Picked.Less(least)
}

// restOf returns another batch that the tote still takes a weighed product from, if this one cannot complete its line.
func (w *walk) restOf(item *walkItem) *walkItem {
	if !item.IsWeighed() || !item.Left().Less(item.Tote.Weights[item.BatchID].Least) {
		return nil
	}
	return firstOf(w.Items, func(other *walkItem) bool {
		return other != item && other.Tote == item.Tote && other.SKU == item.SKU && other.IsOpen() && !other.isScrap()
	})
}

// Rest is where the current weighed line goes on, or nil.
func (w *walk) Rest() *walkItem { return w.restOf(w.Current) }

// locate finds the picker's place from the page's address. The warehouse is the one that they have chosen, if any.
func (w *walk) locate(asked url.Values, warehouse string) {
	w.asked = asked
	for _, item := range w.Items {
		if item.Left().IsZero() {
			w.Done++
		}
	}
	batch := cmp.Or(asked.Get("at"), asked.Get("undo"))
	isAt := func(item *walkItem) bool { return item.BatchID.String() == batch }
	at := cmp.Or(firstOf(w.Items, func(item *walkItem) bool { return isAt(item) && w.isAsked(item.Tote) }),
		firstOf(w.Items, isAt))
	if at != nil {
		w.position, warehouse = slices.Index(w.Items, at), at.Warehouse
	}
	w.moveOn(isAt, warehouse)
	w.Returning = w.findReturning(at)
}

// moveOn prefers the batch that the picker is at, then what lies ahead in that warehouse, and then what lies behind.
func (w *walk) moveOn(isAt func(*walkItem) bool, warehouse string) {
	isDue := func(item *walkItem) bool { return item.IsOpen() && (!item.isScrap() || w.restOf(item) == nil) }
	onwards := those(slices.Concat(w.Items[w.position:], w.Items[:w.position]), isDue)
	if len(onwards) == 0 {
		return
	}
	isHere := func(item *walkItem) bool { return item.Warehouse == warehouse }
	w.Current = cmp.Or(firstOf(onwards, isAt), firstOf(onwards, isHere), onwards[0])
	w.position = slices.Index(w.Items, w.Current)
	if !isHere(w.Current) && slices.ContainsFunc(w.Items, isHere) {
		w.Leaves = warehouse
	}
}

func (w *walk) isAsked(t *tote) bool {
	return w.Wave == nil || w.asked.Get("tote") == strconv.Itoa(t.Number)
}

func (w *walk) findReturning(at *walkItem) *putBack {
	if at != nil && w.asked.Has("undo") && w.isAsked(at.Tote) && at.MayUndo() {
		return &putBack{Tote: at.Tote, IsUndo: true, Then: w.Path() + at.Query("at"), PutBack: allocation.PutBack{
			BatchID: at.BatchID, Warehouse: at.Warehouse, SKU: at.SKU, Lot: at.Lot, Location: at.Location,
			Quantity: at.Picked,
		}}
	}
	return firstOf(w.PutBacks(), func(owed *putBack) bool {
		return owed.BatchID.String() == w.asked.Get("owed") && w.isAsked(owed.Tote)
	})
}

func firstOf[T any](items []*T, matches func(*T) bool) *T {
	if at := slices.IndexFunc(items, matches); at >= 0 {
		return items[at]
	}
	return nil
}

func those[T any](items []*T, matches func(*T) bool) []*T {
	return slices.DeleteFunc(slices.Clone(items), func(item *T) bool { return !matches(item) })
}

// Order is the only one, outside a wave.
func (w *walk) Order() *tote { return w.Totes[0] }

// ID is the wave's, or the order's.
func (w *walk) ID() allocation.ID {
	if w.Wave != nil {
		return w.Wave.ID
	}
	return w.Order().AllocationID
}

// Version rises with any change to a tote.
func (w *walk) Version() (sum int64) {
	for _, t := range w.Totes {
		sum += t.Version
	}
	return sum
}

// Path is the screen's address.
func (w *walk) Path() string {
	if w.Wave != nil {
		return wavePath(w.Wave.ID)
	}
	return pickPath(w.Order().AllocationID)
}

// Here is the address that shows what the picker sees now.
func (w *walk) Here() string {
	if w.Returning != nil {
		return w.Path() + w.Returning.Query()
	}
	return w.Onwards()
}

// Onwards is the address of the next thing to pick.
func (w *walk) Onwards() string {
	switch {
	case w.Current == nil:
		return w.Path()
	case w.asked.Has(lastLabel):
		return w.Path() + w.Current.Query("at") + "&" + lastLabel + "=" + url.QueryEscape(w.asked.Get(lastLabel))
	}
	return w.Path() + w.Current.Query("at")
}

// Poll is Here with each tote's version.
func (w *walk) Poll() string {
	versions := allocation.Map(w.Totes, func(t *tote) string { return strconv.FormatInt(t.Version, 10) })
	_, place, _ := strings.Cut(w.Here(), "?")
	return strings.TrimSuffix(w.Path()+"?seen="+strings.Join(versions, ".")+"&"+place, "&")
}

// Stop is what the totes still take from the current batch.
func (w *walk) Stop() []*walkItem {
	return those(w.Items, func(item *walkItem) bool { return item.BatchID == w.Current.BatchID && item.IsOpen() })
}

// StopTotal is the sum of that.
func (w *walk) StopTotal() (total allocation.Amount) {
	for _, item := range w.Stop() {
		total = total.Add(item.Left())
	}
	return total
}

// Listed are the items that the screen has room for.
func (w *walk) Listed() []*walkItem {
	if w.Wave == nil || w.asked.Has("all") {
		return w.Items
	}
	return w.Items[max(0, w.position-itemsBehind):min(len(w.Items), w.position+itemsAhead)]
}

// printedStop is one batch of a printed list.
type printedStop struct {
	allocation.PickItem // summed over the totes
	Shares              []*walkItem
}

// Stops are the items by batch.
func (w *walk) Stops() (stops []printedStop) {
	for i, item := range w.Items {
		if i == 0 || item.BatchID != w.Items[i-1].BatchID {
			stops = append(stops, printedStop{item.PickItem, []*walkItem{item}})
			continue
		}
		stop := &stops[len(stops)-1]
		stop.Quantity, stop.Picked = stop.Quantity.Add(item.Quantity), stop.Picked.Add(item.Picked)
		stop.Shares = append(stop.Shares, item)
	}
	return stops
}

// IsLong reports whether a location needs smaller type, and a line of its own in the list.
func (*walk) IsLong(location string) bool { return utf8.RuneCountInString(location) > shortLocation }
