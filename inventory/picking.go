package inventory

import (
	"context"
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/inventory/internal/runner"
	"github.com/fefo/fefo/inventory/internal/store"
)

// StartPicking says that a picker has the list, so that the hold no longer times out.
func (s *Store) StartPicking(
	ctx context.Context, call Call, id allocation.ID, r allocation.StartRequest,
) (Result[allocation.PickList], error) {
	action := orderAction[allocation.StartRequest]{
		permission: access.Pick, name: "start-picking", request: r, invalid: r.Check(),
	}
	action.mayChange = func(order *allocation.Allocation) error {
		if slices.ContainsFunc(order.Warehouses(), call.Actor.Reaches) {
			return nil
		}
		return call.Actor.Require(access.Pick, order.Warehouses()...)
	}
	return changeOrder(ctx, s, call, id, action, (*allocation.Stock).StartPicking)
}

// StartWave gives a picker several orders for one walk.
func (s *Store) StartWave(
	ctx context.Context, call Call, r allocation.WaveRequest,
) (none Result[allocation.Wave], err error) {
	if err := call.authorize(access.Pick, r.Check()); err != nil {
		return none, err
	}
	warehouse, err := s.warehouse(ctx, call.Actor, "warehouse", r.Warehouse)
	if err != nil {
		return none, err
	}
	j := newJob(call, in(warehouse, "wave", allocation.ID{}), r)
	j.Steps = func(t *store.Txn) (store.Reply, error) {
		candidates, err := t.LockForWave(warehouse.ID, r)
		if err != nil {
			return nil, err
		}
		return store.Decide(t, func(stock *allocation.Stock) (*allocation.Wave, error) {
			return stock.StartWave(warehouse.ID, r, candidates)
		})
	}
	s.runner.Alone(ctx, j, runner.Single)
	return resultOf[allocation.Wave](j)
}

// pickStep lets a picker work on the part of an order that is in that batch's warehouse.
func pickStep[Request any](call Call, name string, r Request, batch allocation.ID, invalid error) orderAction[Request] {
	action := orderAction[Request]{permission: access.Pick, name: name, request: r, invalid: invalid}
	action.mayChange = func(order *allocation.Allocation) error {
		if at := slices.Index(order.WarehouseIDs, batch.Warehouse); at >= 0 {
			return call.Actor.Require(access.Pick, order.Warehouses()[at])
		}
		return call.Actor.Require(access.Pick, order.Warehouses()...)
	}
	return action
}

// Pick confirms that units are on the trolley.
func (s *Store) Pick(
	ctx context.Context, call Call, id allocation.ID, r allocation.PickRequest,
) (Result[allocation.PickList], error) {
	pack := s.read(allocation.Item{Barcode: r.Barcode})
	action := pickStep(call, "pick", r, r.BatchID, r.Check())
	action.shelvesOf = r.ShelvesOf
	decide := func(stock *allocation.Stock, id allocation.ID, r allocation.PickRequest) (*allocation.PickList, error) {
		return stock.Pick(id, r, pack)
	}
	return changeOrder(ctx, s, call, id, action, decide)
}

// PutBack takes units off the trolley.
func (s *Store) PutBack(
	ctx context.Context, call Call, id allocation.ID, r allocation.PickRequest,
) (Result[allocation.PickList], error) {
	pack := s.read(allocation.Item{Barcode: r.Barcode})
	action := pickStep(call, "put-back", r, r.BatchID, r.Check())
	action.shelvesOf = r.ShelvesOf
	decide := func(stock *allocation.Stock, id allocation.ID, r allocation.PickRequest) (*allocation.PickList, error) {
		return stock.PutBack(id, r, pack)
	}
	return changeOrder(ctx, s, call, id, action, decide)
}

// ShortPick reports units that are not on the shelf.
func (s *Store) ShortPick(
	ctx context.Context, call Call, id allocation.ID, r allocation.ShortPickRequest,
) (Result[allocation.PickList], error) {
	action := pickStep(call, "short-pick", r, r.BatchID, r.Check())
	return changeOrder(ctx, s, call, id, action, (*allocation.Stock).ShortPick)
}

// SwapPick lets a picker take another lot than the listed one.
func (s *Store) SwapPick(
	ctx context.Context, call Call, id allocation.ID, r allocation.SwapRequest,
) (Result[allocation.PickList], error) {
	action := pickStep(call, "swap", r, r.BatchID, r.Check())
	return changeOrder(ctx, s, call, id, action, (*allocation.Stock).SwapPick)
}
