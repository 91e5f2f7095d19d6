package inventory

import (
	"context"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/inventory/internal/runner"
	"github.com/fefo/fefo/inventory/internal/store"
)

// Recall blocks the matching batches and moves the holds on them, in one
// transaction. After it returns, nothing sells from them, on any server. With Drill it is only a preview, and leaves
// no record: see Drills.
func (s *Store) Recall(
	ctx context.Context, call Call, r allocation.RecallRequest,
) (none Result[allocation.RecallOutcome], err error) {
	call, err = call.authorizeUnless(r.Drill, access.StartRecall, r.Check())
	if err != nil {
		return none, err
	}
	for _, code := range r.Warehouses {
		if _, err := s.warehouse(ctx, call.Actor, "warehouses", code); err != nil {
			return none, err
		}
	}
	narrowed := len(r.Warehouses) == 0 && call.Actor.IsLimited()
	if narrowed {
		r.Warehouses = call.Actor.Warehouses
	}
	j := newJob(call, keyed{action: "recall", dryRun: r.Drill}, r)
	j.Decide = func(stock *allocation.Stock) (store.Reply, error) {
		outcome, err := stock.StartRecall(r, narrowed)
		if err == nil && call.Actor.IsLimited() {
			outcome = outcome.ForStarter(call.Actor.Reaches)
		}
		return outcome, err
	}
	s.runner.Alone(ctx, j, runner.Recall)
	return resultOf[allocation.RecallOutcome](j)
}

// LiftRecall ends a recall. A batch sells again when the last recall on it is lifted.
func (s *Store) LiftRecall(
	ctx context.Context, call Call, id allocation.ID, r allocation.ReasonRequest,
) (none Result[allocation.Recall], err error) {
	if err := call.authorize(access.LiftRecall, r.Check()); err != nil {
		return none, err
	}
	found, err := s.db.FindRecall(ctx, id)
	if err != nil {
		return none, err
	}
	if err := call.Actor.RequireToLift(found.Warehouses); err != nil {
		return none, err
	}
	j := newJob(call, keyed{action: "lift", id: id}, r)
	return runAlone(ctx, s, j, func(stock *allocation.Stock) (*allocation.Recall, error) {
		return stock.LiftRecall(id, found.SKU, r)
	})
}

// Clear frees a batch's receipt line from a recall.
func (s *Store) Clear(
	ctx context.Context, call Call, id allocation.ID, r allocation.ClearanceRequest,
) (none Result[allocation.Recall], err error) {
	if err := call.authorize(access.LiftRecall, r.Check()); err != nil {
		return none, err
	}
	warehouse, err := s.warehouseOf(ctx, call.Actor, r.BatchID, allocation.NoBatch)
	if err != nil {
		return none, err
	}
	found, err := s.db.FindRecall(ctx, id)
	if err != nil {
		return none, err
	}
	j := newJob(call, keyed{action: "clear", id: id, named: []*allocation.Warehouse{warehouse}}, r)
	return runAlone(ctx, s, j, func(stock *allocation.Stock) (*allocation.Recall, error) {
		return stock.Clear(id, found.SKU, r)
	})
}

// CheckShelf ends the recall's notice on that warehouse's sales.
func (s *Store) CheckShelf(
	ctx context.Context, call Call, id allocation.ID, r allocation.ShelfCheckRequest,
) (none Result[allocation.Recall], err error) {
	if err := call.authorize(access.StartRecall, r.Check()); err != nil {
		return none, err
	}
	warehouse, err := s.warehouse(ctx, call.Actor, "warehouse", r.Warehouse)
	if err != nil {
		return none, err
	}
	found, err := s.db.FindRecall(ctx, id)
	if err != nil {
		return none, err
	}
	shelf := allocation.ShelfKey{Warehouse: warehouse.ID, SKU: found.SKU}
	j := newJob(call, keyed{action: "check-shelf", id: id, named: []*allocation.Warehouse{warehouse}}, r)
	return runAlone(ctx, s, j, func(stock *allocation.Stock) (*allocation.Recall, error) {
		return stock.CheckShelf(id, shelf, &r)
	})
}
