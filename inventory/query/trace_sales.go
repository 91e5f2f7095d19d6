package query

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/orderrow"
)

// leastSalesRead keeps a search through sales that mostly do not count from going one row at a time.
const leastSalesRead = 500

func (t *searchArea) sales(v *view, after position, limit int) ([]listed[TraceItem], error) {
	return t.walkSales(v, after, limit, false)
}

func (t *searchArea) possibleSales(v *view, after position, limit int) ([]listed[TraceItem], error) {
	return t.walkSales(v, after, limit, true)
}

// walkSales goes through sale entries by warehouse, batch and version. It may return more than limit.
func (t *searchArea) walkSales(v *view, after position, limit int, possible bool) (rows []listed[TraceItem], _ error) {
	for _, p := range t.places {
		if p.warehouse < after.Warehouse {
			continue
		}
		if p.warehouse > after.Warehouse {
			after = position{Warehouse: p.warehouse}
		}
		for more := true; more; {
			if len(rows) >= limit {
				return rows, nil
			}
			wanted := max(limit-len(rows), leastSalesRead)
			found, err := t.salesIn(v, p, after, wanted, possible)
			if err != nil {
				return nil, err
			}
			more = len(found) == wanted
			if more {
				after = found[wanted-1].at
			}
			found = slices.DeleteFunc(found, func(s listed[TraceItem]) bool { return !t.counts(p, s) })
			if err := v.addOrders(found); err != nil {
				return nil, err
			}
			rows = append(rows, slices.DeleteFunc(found, func(s listed[TraceItem]) bool {
				onlyHeldThen := !p.exposed(s.item.At) && !s.item.wasPicked
				return possible && (onlyHeldThen || t.isTracedAsRebooked(&s.item))
			})...)
		}
	}
	return rows, nil
}

// counts reports whether a sale belongs in the trace as the match that it has.
func (t *searchArea) counts(p *place, s listed[TraceItem]) bool {
	_, caught := t.byID[s.at.Number].CatchOf(t.ID)
	ofCaughtBatch := caught && t.accountsFor(s.at.Number, s.at.Version, s.item.At)
	if s.item.Match != Possible {
		return ofCaughtBatch
	}
	return !ofCaughtBatch && !s.item.At.Before(p.from) && !t.scanned[sale{s.item.AllocationID.Number, s.at.Number}]
}

// isTracedAsRebooked reports whether a return has moved the sale to a caught batch, which now lists it.
func (t *searchArea) isTracedAsRebooked(item *TraceItem) bool {
	return slices.ContainsFunc(item.rebookedTo, func(number int64) bool {
		return slices.Contains(t.placeOf(item.BatchID.Warehouse).caught, number) &&
			t.accountsFor(number, math.MaxInt64, item.At)
	})
}

// salesIn reads the rest of one batch and then the later batches,
// because an index scan can start only at one of the two.
func (t *searchArea) salesIn(
	v *view, p *place, after position, limit int, possible bool,
) (rows []listed[TraceItem], _ error) {
	numbers := p.caught
	if possible {
		numbers = p.others
	}
	next, within := slices.BinarySearch(numbers, after.Number)
	var stretches []*where
	if within {
		next++
		stretches = append(stretches, new(where).and("batch_id = ? AND version > ?", after.Number, after.Version))
	}
	if next < len(numbers) {
		stretches = append(stretches, new(where).and("batch_id = ANY(?)", numbers[next:]))
	}
	sale := TraceItem{
		Warehouse: v.warehouses.Code(p.warehouse), BatchID: allocation.ID{Warehouse: p.warehouse}, Stage: Sold,
		Match: Possible,
	}
	var version int64
	var scanned bool
	fields := []any{
		&sale.BatchID.Number, &version, &sale.AllocationID.Number, &sale.AllocationID.Warehouse, &scanned,
		&sale.Quantity, &sale.At,
	}
	for _, w := range stretches {
		w.and("warehouse_id = ? AND kind = 'sale'", p.warehouse)
		if possible {
			p.keepPossible(w)
		} else if end := t.lastFreed(p); !end.IsZero() {
			w.and("least(sold_at, at) <= ?", end)
		}
		err := v.each(fields, func() {
			sale.Lot, sale.At = t.byID[sale.BatchID.Number].LabelAt(version).Lot, sale.At.UTC()
			if !possible {
				sale.Match = scannedIf(scanned)
			}
			rows = append(rows, listed[TraceItem]{
				sale, position{Warehouse: p.warehouse, Number: sale.BatchID.Number, Version: version},
			})
		}, `SELECT batch_id, version, reference_id, reference_warehouse_id, scanned, (-quantity_change)::text,
			least(sold_at, at) FROM ledger`+
			w.first(limit-len(rows), "batch_id, version"), w.args...)
		if err != nil {
			return nil, err
		}
	}
	return rows, nil
}

// keepPossible keeps the sales that no scan rules out, and that may have been made while the place was exposed.
func (p *place) keepPossible(w *where) {
	w.and("NOT scanned OR batch_id = ANY(?)", p.alike).and("at >= ?", p.from)
	if !p.until.IsZero() {
		// An order that was held by then may have been on a trolley.
		w.and(`least(sold_at, at) <= ? OR locked_change < 0 AND reference_id IN (SELECT reference_id FROM ledger
			WHERE warehouse_id = ? AND batch_id = ANY(?) AND kind = 'hold' AND at <= ?)`, p.until, p.warehouse,
			p.others, p.until)
	}
}

// describe fills in the item. Of several items from one batch, none is said to be back until that is certain.
func (item *TraceItem) describe(order *allocation.Allocation) {
	item.Status, item.OrderRef, item.CustomerRef = order.Status, order.OrderRef, order.CustomerRef
	item.wasPicked = order.Picking
	if item.Stage != Sold {
		item.Serials = serialsOfLot(order, item.SKU, item.Lot)
		return
	}
	item.Serials = order.SerialsOf(item.BatchID)
	var sold, kept allocation.Amount
	var batches []int64
	for _, p := range order.Picks() {
		batches = append(batches, p.BatchID.Number)
		if p.BatchID == item.BatchID {
			sold, kept = sold.Add(p.Quantity), kept.Add(p.Quantity).Sub(p.Returned)
			item.ScannedLot = cmp.Or(item.ScannedLot, p.ScannedLot)
		}
	}
	if sold.IsZero() {
		item.Stage, item.rebookedTo = Rebooked, batches
		return
	}
	item.Quantity = item.Quantity.Min(sold)
	item.Returned = item.Quantity.Sub(kept).Max(allocation.Amount{})
	if kept.IsZero() {
		item.Stage = Returned
	}
}

// serialsOfLot is for units that no batch could cover.
func serialsOfLot(order *allocation.Allocation, sku, lot string) (serials []string) {
	for _, line := range order.Lines {
		if line.Serial != "" && line.SKU == sku && allocation.SameLot(line.Lot, lot) {
			serials = append(serials, line.Serial)
		}
	}
	return serials
}

// addOrders fills in what only the items' orders know. It keeps one order at a time, since each may be large.
func (v *view) addOrders(rows []listed[TraceItem]) error {
	if len(rows) == 0 {
		return nil
	}
	items := make(map[int64][]*TraceItem, len(rows)) // by order
	for i := range rows {
		order := rows[i].item.AllocationID.Number
		items[order] = append(items[order], &rows[i].item)
	}
	const sql = `SELECT ` + orderrow.HeadSQL + `, ` + orderrow.FormSQL + ` FROM allocations a WHERE a.id = ANY($1)`
	found, err := v.tx.Query(v.ctx, sql, slices.Collect(maps.Keys(items)))
	if err != nil {
		return err
	}
	var head allocation.Allocation
	var form []byte
	_, err = pgx.ForEachRow(found, append(orderrow.HeadFields(&head), &form), func() error {
		order := head
		err := orderrow.Decode(form, &order)
		for _, item := range items[order.ID.Number] {
			item.describe(&order)
		}
		return err
	})
	return err
}
