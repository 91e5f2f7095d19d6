package inventory

import (
	"cmp"
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// CorrectionRequest settles a difference between a batch and its ledger.
type CorrectionRequest struct {
	Trust  string `json:"trust" enum:"ledger,batch" doc:"ledger resets the batch to the sum of its entries. batch books the difference as an entry."`
	Reason string `json:"reason"`
}

const ledgerSumsSQL = `SELECT coalesce(sum(quantity_change), 0), coalesce(sum(frozen_change), 0), coalesce(sum(missing_change), 0),
	coalesce(sum(damaged_change), 0), coalesce(sum(locked_change), 0), coalesce(sum(cost_change), 0), coalesce(max(version), 0)
	FROM (SELECT * FROM ledger WHERE batch_id = $1 AND warehouse_id = $2 ORDER BY version) entries`

// Reconcile makes a batch and its ledger agree again after something outside
// fefo changed one of them. The correction is an entry that anyone can see.
func (s *Store) Reconcile(ctx context.Context, call Call, id allocation.ID, request CorrectionRequest) (Result[allocation.Batch], error) {
	err := cmp.Or(call.admit(access.Administer), checkReason(request.Reason))
	if err == nil && request.Trust != "ledger" && request.Trust != "batch" {
		err = fault.Invalid("trust", "must be ledger or batch")
	}
	if err != nil {
		return Result[allocation.Batch]{}, err
	}
	return s.changeBatch(ctx, call, change{scope: id.Warehouse, action: "reconcile", id: id, request: request}, request.decide)
}

func (r CorrectionRequest) decide(t *txn.Txn, b *txn.Batch) ([]byte, error) {
	var sums allocation.Change
	var lastVersion int64
	t.Queue(ledgerSumsSQL, b.ID.Serial, b.ID.Warehouse).QueryRow(func(row pgx.Row) error {
		return row.Scan(&sums.Quantity, &sums.Frozen, &sums.Missing, &sums.Damaged, &sums.Locked, &sums.Cost, &lastVersion)
	})
	if err := t.Send(); err != nil {
		return nil, err
	}
	found := b.Batch
	t.Rebase(b, sums, lastVersion)
	holds, err := t.LockHoldsOn(b)
	if err != nil {
		return nil, err
	}
	booked, target := b.Batch, b.Batch
	if r.Trust == "batch" {
		// Holds need their units, so what is locked always follows them.
		target = found
		target.Locked = heldOn(t, b, holds)
		if found.TotalCost.Equal(booked.TotalCost) && !found.Quantity.Equal(booked.Quantity) {
			target.TotalCost = found.Quantity.Mul(found.UnitCost) // whoever changed the quantity forgot its cost
		}
	}
	settled := target.Since(&allocation.Batch{})
	if settled.Sellable().IsNegative() || settled.Cost.IsNegative() || settled.Frozen.Min(settled.Damaged).Min(settled.Locked).Min(settled.Missing).IsNegative() {
		return nil, fault.New(fault.InvalidState, "trusting the %s would leave a negative amount; trust the other, or release the batch's holds first", r.Trust)
	}
	t.Book(b, target.Since(&booked), txn.Cause{Kind: allocation.ReconcileEntry, Reason: fmt.Sprintf(
		"%s (trusting the %s: the batch had %s costing %s, the ledger %s costing %s)", r.Reason, r.Trust, found.Quantity, found.TotalCost, booked.Quantity, booked.TotalCost)})
	if b.Quantity.IsPositive() {
		b.UnitCost = allocation.UnitCostOf(b.TotalCost, b.Quantity)
	}
	lines, err := t.LineLabels(b.SKU)
	if err != nil {
		return nil, err
	}
	t.Amend(b, (*allocation.Batch).SetStatusByCatches)
	rejudge(t, b, lines)
	return announceBatch(t, BatchReconciled, b)
}

func heldOn(t *txn.Txn, b *txn.Batch, holds []allocation.ID) (held amount) {
	for _, id := range holds {
		for _, p := range t.Order(id).Picks() {
			if p.BatchID == b.ID {
				held = held.Add(p.Quantity)
			}
		}
	}
	return held
}
