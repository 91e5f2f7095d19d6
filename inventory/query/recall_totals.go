package query

import (
	"maps"
	"slices"
	"time"

	"github.com/fefo/fefo/allocation"
)

// RecallTotals accounts for every unit:
//
//	received + from_repacks + transferred_in − transferred_out =
//		on_hand + in_transit + sold − returned + repacked + disposed + returned_to_supplier + adjusted + unaccounted
//
// A batch that the recall has freed stays in them as it stood at that moment.
type RecallTotals struct {
	Received           allocation.Amount `json:"received" doc:"From suppliers."`
	FromRepacks        allocation.Amount `json:"from_repacks" doc:"Made by repacks."`
	TransferredIn      allocation.Amount `json:"transferred_in" doc:"From batches that the recall does not cover."`
	TransferredOut     allocation.Amount `json:"transferred_out" doc:"To batches that the recall does not cover."`
	OnHand             allocation.Amount `json:"on_hand"`
	Freed              allocation.Amount `json:"freed" doc:"The part of on_hand that was cleared, identified or lifted. Its later movements are not counted."`
	InTransit          allocation.Amount `json:"in_transit"`
	Sold               allocation.Amount `json:"sold"`
	Returned           allocation.Amount `json:"returned"`
	Repacked           allocation.Amount `json:"repacked" doc:"Used up by repacks. What they made is in the totals of its own SKU."`
	Disposed           allocation.Amount `json:"disposed"`
	ReturnedToSupplier allocation.Amount `json:"returned_to_supplier"`
	Adjusted           allocation.Amount `json:"adjusted" doc:"Positive for losses: deductions, counts, voided lines, corrections of the books and losses in transit."`
	Unaccounted        allocation.Amount `json:"unaccounted" doc:"0 when the batches bear out the ledger."`
}

// recallTotals takes each figure from its own record, so that a unit which one of them lacks is unaccounted.
func (v *view) recallTotals(s *recallStock, f family) (t RecallTotals, _ error) {
	for _, b := range s.caught {
		if _, freed := s.freed[b.ID.Number]; !freed {
			t.OnHand = t.OnHand.Add(b.Quantity)
		}
	}
	for _, r := range f {
		t.addSplit(s, r, f[r.origin])
	}
	if err := t.addEntries(v, s); err != nil {
		return t, err
	}
	if err := t.addRejoined(v, s, f); err != nil {
		return t, err
	}
	err := t.addTransit(v, s, f)
	t.OnHand = t.OnHand.Add(t.Freed)
	t.Unaccounted = t.Received.Add(t.FromRepacks).Add(t.TransferredIn).Sub(t.TransferredOut).
		Sub(t.OnHand).Sub(t.InTransit).Sub(t.Sold).Add(t.Returned).
		Sub(t.Repacked).Sub(t.Disposed).Sub(t.ReturnedToSupplier).Sub(t.Adjusted)
	return t, err
}

// addSplit counts the units with which a move or a transfer made a batch.
func (t *RecallTotals) addSplit(s *recallStock, r, origin relative) {
	if r.kind != allocation.MoveEntry && r.kind != allocation.TransferInEntry &&
		r.kind != allocation.TransferCancelEntry {
		return
	}
	t.addCrossing(s, origin, r.caught, r.BatchID.Number, r.Quantity)
}

// addCrossing counts units that left a batch, at about the time of a number, for one that is in the totals or not.
func (t *RecallTotals) addCrossing(s *recallStock, from relative, toCaught bool, at int64, units allocation.Amount) {
	fromCaught, freed := s.countsAt(from, at)
	switch {
	case toCaught && !fromCaught:
		t.TransferredIn = t.TransferredIn.Add(units)
	case !toCaught && fromCaught:
		t.TransferredOut = t.TransferredOut.Add(units)
	}
	if freed && fromCaught {
		t.Freed = t.Freed.Sub(units) // addEntries has counted all that left a freed batch as freed
	}
}

// countsAt reports whether the totals follow a batch at the time of a number, and whether it has been freed since.
func (s *recallStock) countsAt(r relative, number int64) (counts, freed bool) {
	end, freed := s.freed[r.BatchID.Number]
	return r.caught && (!freed || number < end.entry), freed
}

const movedUnitsSQL = `SELECT l.id, l.batch_id, l.version, l.quantity_change::text FROM ledger l
	WHERE l.batch_id = ANY($1) AND l.kind = 'move' AND l.quantity_change <> 0 ORDER BY l.warehouse_id, l.id`

// addRejoined counts the units that a move added to a batch which was there already. They left in the entry before.
func (t *RecallTotals) addRejoined(v *view, s *recallStock, f family) error {
	if len(f) < 2 {
		return nil
	}
	var entry, batch, version int64
	var change allocation.Amount
	var from relative
	return v.each([]any{&entry, &batch, &version, &change}, func() {
		if change.IsNegative() {
			from = f[batch]
		} else if version > 1 {
			toCaught, freed := s.countsAt(f[batch], entry)
			t.addCrossing(s, from, toCaught, entry, change)
			if toCaught && freed {
				t.Freed = t.Freed.Add(change)
			}
		}
	}, movedUnitsSQL, slices.Collect(maps.Keys(f)))
}

const recalledEntriesSQL = `SELECT k.until > 0, l.version = 1, l.kind, sum(l.quantity_change)::text
	FROM unnest($1::int[], $2::bigint[], $3::bigint[], $4::timestamptz[]) k(warehouse_id, id, until, at)
	JOIN ledger l ON l.warehouse_id = k.warehouse_id AND l.batch_id = k.id AND (k.until = 0 OR l.version <=
	k.until OR l.at < k.at AND l.kind LIKE 'transfer%')
	GROUP BY 1, 2, 3`

func (t *RecallTotals) addEntries(v *view, s *recallStock) error {
	ids := s.caughtIDs()
	var freed, first bool
	var kind allocation.EntryKind
	var change allocation.Amount
	return v.each([]any{&freed, &first, (*string)(&kind), &change}, func() {
		isMovement := !t.book(kind, change)
		if freed && (!isMovement || first) {
			t.Freed = t.Freed.Add(change)
		}
	}, recalledEntriesSQL, warehousesOf(ids), numbersOf(ids),
		mapped(ids, func(id allocation.ID) int64 { return s.freed[id.Number].version }),
		mapped(ids, func(id allocation.ID) time.Time { return s.freed[id.Number].at }))
}

// book passes over moves and transfers, which are counted where their units are now.
func (t *RecallTotals) book(kind allocation.EntryKind, change allocation.Amount) (booked bool) {
	switch kind {
	case allocation.MoveEntry, allocation.TransferOutEntry, allocation.TransferInEntry, allocation.TransferCancelEntry:
		return false
	case allocation.ReceiptEntry:
		t.Received = t.Received.Add(change)
	case allocation.SaleEntry, allocation.RebookEntry:
		t.Sold = t.Sold.Sub(change)
	case allocation.ReturnEntry:
		t.Returned = t.Returned.Add(change)
	case allocation.RepackEntry:
		if change.IsPositive() {
			t.FromRepacks = t.FromRepacks.Add(change)
		} else {
			t.Repacked = t.Repacked.Sub(change)
		}
	case allocation.ReturnToSupplier:
		t.ReturnedToSupplier = t.ReturnedToSupplier.Sub(change)
	case allocation.Dispose:
		t.Disposed = t.Disposed.Sub(change)
	default:
		t.Adjusted = t.Adjusted.Sub(change)
	}
	return true
}

// addTransit counts what left the blocked batches and has not arrived, and what the recall will catch on arrival.
func (t *RecallTotals) addTransit(v *view, s *recallStock, f family) error {
	return v.eachInTransit(transfersOf(s.Product), func(transfer *allocation.Transfer) {
		for _, item := range transfer.Items {
			source := s.byID[item.BatchID.Number]
			end, freed := s.freed[item.BatchID.Number]
			switch {
			case freed && transfer.SentAt().Before(end.at):
				t.InTransit, t.Freed = t.InTransit.Add(item.InTransit), t.Freed.Sub(item.InTransit)
			case source == nil || freed || s.Status != allocation.RecallActive:
			case f[item.BatchID.Number].caught:
				t.InTransit = t.InTransit.Add(item.InTransit)
			case v.actor.Reaches(transfer.To) && s.AwaitsAt(transfer.To, source.AsInTransit(&item), s.lines):
				t.InTransit, t.TransferredIn = t.InTransit.Add(item.InTransit), t.TransferredIn.Add(item.InTransit)
			}
		}
	})
}
