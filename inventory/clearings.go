package inventory

import (
	"context"
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/runner"
	"github.com/fefo/fefo/inventory/internal/store"
)

// AdjustMany books a clearing: one kind of adjustment to all that a selection finds, in one transaction.
func (s *Store) AdjustMany(
	ctx context.Context, call Call, r allocation.ClearingRequest,
) (none Result[allocation.ClearingOutcome], err error) {
	call, err = call.authorizeUnless(r.DryRun, permissionFor(r.Kind, call.Actor), r.Check())
	if err != nil {
		return none, err
	}
	warehouse, err := s.warehouse(ctx, call.Actor, "warehouse", r.Warehouse)
	if err != nil {
		return none, err
	}
	if err := r.CheckBatchesAreIn(warehouse); err != nil {
		return none, err
	}
	if !r.RecallID.IsZero() {
		if _, err := s.db.FindRecall(ctx, r.RecallID); err != nil {
			return none, err
		}
	}
	j := newJob(call, in(warehouse, "adjust-many", allocation.ID{}), r)
	j.DryRun, j.Steps = r.DryRun, clearing{call.Actor, warehouse, &r}.steps
	s.runner.Alone(ctx, j, runner.Single)
	return resultOf[allocation.ClearingOutcome](j)
}

// clearing is one attempt at a ClearingRequest.
type clearing struct {
	actor     access.Actor
	warehouse *allocation.Warehouse
	request   *allocation.ClearingRequest
}

func (c clearing) steps(t *store.Txn) (store.Reply, error) {
	found, err := t.FindToClear(c.warehouse, c.request)
	if err != nil {
		return nil, err
	}
	return store.Decide(t, func(stock *allocation.Stock) (*allocation.ClearingOutcome, error) {
		outcome, err := stock.BookClearing(c.warehouse.Code, c.request, found)
		if err != nil {
			return nil, err
		}
		isSellable := func(item allocation.ClearingItem) bool { return item.State == allocation.SellableUnits }
		if outcome.Kind.Removes() && slices.ContainsFunc(outcome.Items, isSellable) {
			return outcome, requireToRemoveSellable(c.actor)
		}
		return outcome, nil
	})
}

// requireToRemoveSellable keeps those who may only dispose of bad stock from sending good stock away.
func requireToRemoveSellable(actor access.Actor) error {
	if actor.Can(access.ManageStock) {
		return nil
	}
	return fault.Forbidden.Because("clearing.sellable_forbidden", fault.Text("actor", actor.Name))
}
