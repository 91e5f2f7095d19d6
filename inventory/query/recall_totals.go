package query

import (
	"time"

	"github.com/fefo/fefo/allocation"
)

// RecallTotals accounts for every unit:
//
//	received + transferred_in − transferred_out =
//		on_hand + in_transit + sold − returned + disposed + adjusted + unaccounted
//
// A batch that the recall has freed stays in them as it stood at that moment.
type RecallTotals struct {
	Received       allocation.Amount `json:"received" doc:"From suppliers."`
	TransferredIn  allocation.Amount `json:"transferred_in" doc:"From batches that the recall does not cover."`
	TransferredOut allocation.Amount `json:"transferred_out" doc:"To batches that the recall does not cover."`
	OnHand         allocation.Amount `json:"on_hand"`
	Freed          allocation.Amount `json:"freed" doc:"The part of on_hand that was cleared, identified or lifted. Its later movements are not counted."`
	InTransit      allocation.Amount `json:"in_transit"`
	Sold           allocation.Amount `json:"sold"`
	Returned       allocation.Amount `json:"returned"`
	Disposed       allocation.Amount `json:"disposed"`
	Adjusted       allocation.Amount `json:"adjusted" doc:"Positive for losses: deductions, counts, voided lines, corrections of the books and losses in transit."`
	Unaccounted    allocation.Amount `json:"unaccounted" doc:"0 when the batches bear out the ledger."`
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
	err := t.addTransit(v, s, f)
	t.OnHand = t.OnHand.Add(t.Freed)
	t.Unaccounted = t.Received.Add(t.TransferredIn).Sub(t.TransferredOut).
		Sub(t.OnHand).Sub(t.InTransit).Sub(t.Sold).Add(t.Returned).Sub(t.Disposed).Sub(t.Adjusted)
	return t, err
}

// addSplit counts the units with which a move or a transfer made a batch.
func (t *RecallTotals) addSplit(s *recallStock, r, origin relative) {
	if r.kind != allocation.MoveEntry && r.kind != allocation.TransferInEntry &&
		r.kind != allocation.TransferCancelEntry {
		return
	}
	end, freed := s.freed[r.origin]
	fromCaught := origin.caught && (!freed || r.BatchID.Number < end.entry)
	switch {
	case r.caught && !fromCaught:
		t.TransferredIn = t.TransferredIn.Add(r.Quantity)
	case !r.caught && fromCaught:
		t.TransferredOut = t.TransferredOut.Add(r.Quantity)
	}
	if freed && fromCaught {
		t.Freed = t.Freed.Sub(r.Quantity) // addEntries has counted all that left a freed batch as freed
	}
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
	case allocation.Dispose:
		t.Disposed = t.Disposed.Sub(change)
	default:
		t.Adjusted = t.Adjusted.Sub(change)
	}
	return true
}

// addTransit counts what left the blocked batches and has not arrived, and what the recall will catch on arrival.
func (t *RecallTotals) addTransit(v *view, s *recallStock, f family) error {
	return v.eachInTransit(transfersOf(s.SKU), func(transfer *allocation.Transfer) {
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
