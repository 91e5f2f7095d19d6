package query

import (
	"github.com/fefo/fefo/allocation"
)

// RecallTotals accounts for every unit:
//
//	received + transferred_in − transferred_out = on_hand + in_transit + sold − returned + disposed + adjusted + unaccounted
type RecallTotals struct {
	Received       allocation.Amount `json:"received" doc:"From suppliers, less voided lines."`
	TransferredIn  allocation.Amount `json:"transferred_in" doc:"From batches that the recall does not cover."`
	TransferredOut allocation.Amount `json:"transferred_out" doc:"To batches that the recall does not cover."`
	OnHand         allocation.Amount `json:"on_hand"`
	InTransit      allocation.Amount `json:"in_transit"`
	Sold           allocation.Amount `json:"sold"`
	Returned       allocation.Amount `json:"returned"`
	Disposed       allocation.Amount `json:"disposed"`
	Adjusted       allocation.Amount `json:"adjusted" doc:"Positive for losses: deductions, counts, corrections of the books and losses in transit."`
	Unaccounted    allocation.Amount `json:"unaccounted" doc:"0 when the batches bear out the ledger."`
}

// addTotals takes each figure from its own record, so that a unit which one of them lacks is unaccounted.
func (r *RecallReport) addTotals(v *view, f family) error {
	t := &r.Totals
	for _, b := range r.Batches {
		t.OnHand = t.OnHand.Add(b.Quantity)
	}
	for _, b := range f {
		switch origin := f[b.origin]; {
		case b.caught && !b.origin.IsZero() && !origin.caught:
			t.TransferredIn = t.TransferredIn.Add(b.Quantity)
		case !b.caught && origin.caught:
			t.TransferredOut = t.TransferredOut.Add(b.Quantity)
		}
	}
	var kind allocation.EntryKind
	var transfer int64
	var change allocation.Amount
	var transfers []int64
	err := v.each([]any{(*string)(&kind), &transfer, &change}, func() {
		if t.book(kind, change); transfer != 0 {
			transfers = append(transfers, transfer)
		}
	}, `SELECT kind, CASE kind WHEN 'transfer_out' THEN reference_id ELSE 0 END, sum(quantity_change)::text
		FROM ledger WHERE batch_id = ANY($1) GROUP BY 1, 2`, r.serials())
	if err != nil {
		return err
	}
	err = r.addTransit(v, f, transfers)
	t.Unaccounted = t.Received.Add(t.TransferredIn).Sub(t.TransferredOut).
		Sub(t.OnHand).Sub(t.InTransit).Sub(t.Sold).Add(t.Returned).Sub(t.Disposed).Sub(t.Adjusted)
	return err
}

// book passes over moves and transfers, which are counted where their units are now.
func (t *RecallTotals) book(kind allocation.EntryKind, change allocation.Amount) {
	switch kind {
	case allocation.ReceiptEntry, allocation.Void:
		t.Received = t.Received.Add(change)
	case allocation.SaleEntry:
		t.Sold = t.Sold.Sub(change)
	case allocation.ReturnEntry:
		t.Returned = t.Returned.Add(change)
	case allocation.Dispose:
		t.Disposed = t.Disposed.Sub(change)
	case allocation.Deduct, allocation.Count, allocation.ReconcileEntry:
		t.Adjusted = t.Adjusted.Sub(change)
	}
}

// addTransit counts what left the recall's batches and has not arrived, and what it will catch on arrival.
func (r *RecallReport) addTransit(v *view, f family, outbound []int64) error {
	transfers, err := v.transfers(` WHERE t.id = ANY($1) OR t.status = 'in_transit' AND t.document->'items' @> jsonb_build_array(jsonb_build_object('sku', $2::text))`, outbound, r.SKU)
	t := &r.Totals
	for _, transfer := range transfers {
		to := transfer.item.To
		for _, item := range transfer.item.Items {
			switch {
			case f[item.BatchID].caught:
				t.InTransit, t.Adjusted = t.InTransit.Add(item.InTransit), t.Adjusted.Add(item.Lost)
			case r.Status == allocation.RecallActive && item.SKU == r.SKU && r.Covers(to) && v.actor.Reaches(to) && r.Matches(item.Lot, item.ExpiresOn):
				t.InTransit, t.TransferredIn = t.InTransit.Add(item.InTransit), t.TransferredIn.Add(item.InTransit)
			}
		}
	}
	return err
}
