package query

import (
	"context"
	"math"
	"slices"
	"sort"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
)

// Match is how sure it is that an order got recalled stock.
type Match string

// The matches, surest first.
const (
	Scanned  Match = "scanned"  // the lot was scanned or named
	Assigned Match = "assigned" // the books gave it that lot
	Possible Match = "possible" // the books gave it another lot, unscanned, while the recalled one was on the shelf
)

// Stage is where the units of a TraceItem are.
type Stage string

// The stages.
const (
	Sold      Stage = "sold"
	Returned  Stage = "returned" // sold, and all of it has come back
	Rebooked  Stage = "rebooked" // a return has shown that it was of another lot
	Held      Stage = "held"
	ToPutBack Stage = "to_put_back"
	Unbooked  Stage = "unbooked" // sold offline, beyond what the books had
)

// TraceItem is the part of one order that did or may come from a recalled batch.
type TraceItem struct {
	AllocationID allocation.ID     `json:"allocation_id"`
	SKU          string            `json:"sku"`
	Name         string            `json:"name"`
	OrderRef     string            `json:"order_ref"`
	CustomerRef  string            `json:"customer_ref"`
	Warehouse    string            `json:"warehouse" doc:"Where the units were."`
	BatchID      allocation.ID     `json:"batch_id,omitzero"`
	Lot          string            `json:"lot" doc:"The lot that the books gave it at the time."`
	ScannedLot   string            `json:"scanned_lot,omitzero" doc:"The lot on the packs, where this batch stood in for it."`
	Serials      []string          `json:"serials,omitempty" doc:"Those that were scanned for it."`
	Quantity     allocation.Amount `json:"quantity"`
	Returned     allocation.Amount `json:"returned,omitzero" doc:"How much of it has come back."`
	Status       allocation.Status `json:"status" enum:"held,confirmed,released,expired"`
	Stage        Stage             `json:"stage" enum:"sold,returned,rebooked,held,to_put_back,unbooked" doc:"rebooked: a return showed another lot. unbooked: sold offline, beyond what the books had."`
	Match        Match             `json:"match" enum:"scanned,assigned,possible"`
	At           time.Time         `json:"at" doc:"When it was sold, or else placed."`

	wasPicked  bool
	rebookedTo []int64 // the order's other batches, where a return has shown that all of it was of those
}

// Trace lists the orders that got a recall's stock: sales, open orders, offline
// shortfalls, scanned labels, and last the possible ones. Then come those of each product that it was repacked into.
func (r *Reader) Trace(
	ctx context.Context, actor access.Actor, id allocation.ID, paging Paging,
) (Page[TraceItem], error) {
	return traceList(id).read(ctx, r, r.history, actor, paging)
}

func traceList(ids ...allocation.ID) list[TraceItem] {
	return traceOf(mapped(ids, func(id allocation.ID) stockFinder {
		return func(v *view) ([]*recallStock, error) { return v.recallStocks(id) }
	})...)
}

// stockFinder reads the stock of one recall, which may be only supposed.
type stockFinder func(*view) ([]*recallStock, error)

// traceOf works out once where to look for each recall, however many pages are then fetched.
func traceOf(recalls ...stockFinder) list[TraceItem] {
	var areas []*searchArea
	areasOf := -1
	return list[TraceItem]{"trace", func(v *view, after position, limit int) (rows []listed[TraceItem], err error) {
		for i := max(after.Recall, 0); i < len(recalls) && len(rows) < limit; i++ {
			if areasOf != i {
				areas, err = v.searchAreas(recalls[i])
				if err != nil {
					return nil, err
				}
				areasOf = i
			}
			more, err := fetchTrace(v, areas, after, limit-len(rows))
			if err != nil {
				return nil, err
			}
			for _, row := range more {
				row.at.Recall = i
				rows = append(rows, row)
			}
			after = position{}
		}
		return rows, nil
	}}
}

// tracePart is one kind of item of one product.
type tracePart struct {
	area  *searchArea
	fetch func(*view, position, int) ([]listed[TraceItem], error)
}

// fetchTrace goes product by product, so that a cursor holds when the recall comes to another.
func fetchTrace(v *view, areas []*searchArea, after position, limit int) (rows []listed[TraceItem], _ error) {
	var parts []tracePart
	for _, t := range areas {
		for _, fetch := range []func(*view, position, int) ([]listed[TraceItem], error){
			t.sales, t.openOrders, t.putBacksByLabel, t.shortfalls, t.scannedLabels, t.possibleSales,
		} {
			parts = append(parts, tracePart{t, fetch})
		}
	}
	for part, of := range parts {
		if part < after.Part || len(rows) >= limit {
			continue
		}
		if part > after.Part {
			after = position{}
		}
		more, err := of.fetch(v, after, limit-len(rows))
		if err != nil {
			return nil, err
		}
		for i := range more {
			more[i].at.Part, more[i].item.SKU, more[i].item.Name = part, of.area.Product, of.area.label.name
		}
		rows = append(rows, more...)
	}
	return rows[:min(len(rows), limit)], nil
}

func (t *searchArea) scannedLabels(v *view, after position, limit int) ([]listed[TraceItem], error) {
	first := sort.Search(len(t.scans), func(i int) bool { return t.scans[i].at.Number > after.Number })
	rows := slices.Clone(t.scans[first:min(len(t.scans), first+limit)])
	return rows, v.addOrders(rows)
}

// openOrders numbers the items of one order in position.Version.
func (t *searchArea) openOrders(v *view, after position, limit int) (rows []listed[TraceItem], _ error) {
	var numbers []int64
	for _, place := range t.places {
		numbers = append(numbers, slices.DeleteFunc(slices.Clone(place.caught), func(number int64) bool {
			return !t.byID[number].IsBlockedBy(t.ID)
		})...)
	}
	// It begins with the last order of the page before, which may have items left.
	err := v.eachOpenOrderOn(numbers, max(after.Number, 1)-1, limit+1, func(order *allocation.Allocation) {
		for i, item := range t.itemsOf(order) {
			at := position{Number: order.ID.Number, Version: int64(i)}
			if len(rows) < limit && (at.Number > after.Number || at.Version > after.Version) {
				rows = append(rows, listed[TraceItem]{item, at})
			}
		}
	})
	return rows, err
}

func (t *searchArea) itemsOf(a *allocation.Allocation) (items []TraceItem) {
	add := func(batch allocation.ID, warehouse string, quantity allocation.Amount, stage Stage, match Match) {
		if b := t.byID[batch.Number]; b != nil && b.IsBlockedBy(t.ID) && t.placeOf(batch.Warehouse) != nil {
			items = append(items, TraceItem{
				AllocationID: a.ID, OrderRef: a.OrderRef, CustomerRef: a.CustomerRef, Warehouse: warehouse,
				BatchID: batch, Lot: b.Lot, Serials: a.SerialsOf(batch),
				Quantity: quantity, Status: a.Status, Stage: stage, Match: match, At: a.CreatedAt,
			})
		}
	}
	if a.Status == allocation.Held {
		for line, p := range a.Picks() {
			add(p.BatchID, p.Warehouse, p.Quantity, Held, scannedIf(line.Lot != "" || p.Scanned.IsPositive()))
		}
	}
	for _, p := range a.PutBacks {
		add(p.BatchID, p.Warehouse, p.Quantity, ToPutBack, Assigned)
	}
	return items
}

func scannedIf(scanned bool) Match {
	if scanned {
		return Scanned
	}
	return Assigned
}

// shortfalls are offline sales that no batch could cover, so the ledger lacks them.
func (t *searchArea) shortfalls(v *view, after position, limit int) (rows []listed[TraceItem], _ error) {
	w := new(where).and("d.sku = ? AND d.kind IN (?, ?)", t.Product, string(allocation.Shortfall),
		string(allocation.Unbooked)).
		within("d.warehouse_id", v.reach()).beyond("d.id", after.Number, false)
	found, err := v.discrepancies(w.String()+" ORDER BY d.id", w.args...)
	if err != nil {
		return nil, err
	}
	for _, row := range found {
		d := &row.item
		if match := t.matchOf(d); match != "" && len(rows) < limit {
			item := TraceItem{
				AllocationID: d.AllocationID, Warehouse: d.Warehouse, SKU: d.SKU, Lot: d.Lot, Quantity: d.Quantity,
				Stage: Unbooked, Match: match, At: d.SoldAt,
			}
			rows = append(rows, listed[TraceItem]{item, row.at})
		}
	}
	return rows, v.addOrders(rows)
}

// matchOf is empty for a shortfall that the recall does not concern.
func (t *searchArea) matchOf(d *allocation.Discrepancy) Match {
	place := t.placeOf(d.ID.Warehouse)
	switch {
	case t.concernsPack(allocation.Label{Lot: d.Lot, ExpiresOn: d.ExpiresOn}, d.Warehouse, d.SoldAt):
		return Scanned
	case d.Lot != "" && slices.ContainsFunc(t.caught, func(b *allocation.Batch) bool {
		hadLot := slices.Contains(lotKeysOf(b), allocation.LookalikeKey(d.Lot))
		return hadLot && t.accountsFor(b.ID.Number, math.MaxInt64, d.SoldAt) && (place != nil || t.Covers(d.Warehouse))
	}):
		return Scanned
	case d.Lot == "" && place != nil && place.exposed(d.SoldAt):
		return Possible
	}
	return ""
}
