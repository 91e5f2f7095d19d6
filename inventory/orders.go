package inventory

import (
	"cmp"
	"context"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/inventory/internal/runner"
)

// orderAction is a keyed request about an existing order.
type orderAction[Request any] struct {
	permission access.Permission
	name       string
	request    Request
	invalid    error // what checking the request found
	// mayChange defaults to needing every warehouse that fills the order.
	mayChange func(*allocation.Allocation) error
	shelvesOf func(*allocation.Allocation) []allocation.ShelfKey // see runner.Job
	// elsewhere is a warehouse that the request names. It is then the key's scope, and the job may take other locks.
	elsewhere *allocation.Warehouse
}

// changeOrder runs the action in a group, with the order and its shelves locked.
func changeOrder[T, Request any](
	ctx context.Context, s *Store, call Call, id allocation.ID, a orderAction[Request], decide ruleOnID[Request, T],
) (none Result[T], err error) {
	if err := call.authorize(a.permission, a.invalid); err != nil {
		return none, err
	}
	if id.IsZero() {
		return none, allocation.NoAllocation(id)
	}
	k := keyed{scope: id.Warehouse, action: a.name, id: id}
	if a.elsewhere != nil {
		k = in(a.elsewhere, a.name, id)
	}
	j := newJob(call, k, a.request)
	j.OrderID, j.MayChange, j.ShelvesOf = id, a.mayChange, a.shelvesOf
	j.Replaceable, j.Decide = a.permission == access.Confirm, decide.with(id, a.request).reply
	if j.MayChange == nil {
		j.MayChange = inAllItsWarehouses(call, a.permission)
	}
	if a.elsewhere == nil {
		s.runOrders(ctx, runner.Patience, j)
	} else {
		s.runner.Alone(ctx, j, runner.Single)
	}
	return resultOf[T](j)
}

func inAllItsWarehouses(call Call, permission access.Permission) func(*allocation.Allocation) error {
	return func(order *allocation.Allocation) error { return call.Actor.Require(permission, order.Warehouses()...) }
}

// byKind is inAllItsWarehouses with another permission for the order of a transfer, which is no business of a till's.
func byKind(call Call, sale, transfer access.Permission) func(*allocation.Allocation) error {
	return func(order *allocation.Allocation) error {
		if order.IsTransfer() {
			return inAllItsWarehouses(call, transfer)(order)
		}
		return inAllItsWarehouses(call, sale)(order)
	}
}

// ownWorkOnly keeps a picker off the orders of other pickers, and off those that are not ready. The shop is not kept.
func ownWorkOnly[Request, T any](call Call, decide ruleOnID[Request, T]) ruleOnID[Request, T] {
	if call.Actor.Can(access.Sell) {
		return decide
	}
	return func(stock *allocation.Stock, id allocation.ID, r Request) (*T, error) {
		if err := allocation.RequireWorkOf(call.Actor.Name, stock.Order(id)); err != nil {
			return nil, err
		}
		return decide(stock, id, r)
	}
}

// Confirm sells the held stock. Once a unit is picked, only picked units sell.
func (s *Store) Confirm(
	ctx context.Context, call Call, id allocation.ID, r allocation.ConfirmRequest,
) (Result[allocation.Allocation], error) {
	action := orderAction[allocation.ConfirmRequest]{permission: access.Confirm, name: "confirm", request: r}
	action.mayChange = byKind(call, access.Confirm, access.Pick)
	action.shelvesOf = (*allocation.Allocation).ShelvesToConfirm
	return changeOrder(ctx, s, call, id, action, ownWorkOnly(call, (*allocation.Stock).Confirm))
}

// Release frees the held stock.
func (s *Store) Release(
	ctx context.Context, call Call, id allocation.ID, r allocation.ReleaseRequest,
) (Result[allocation.Allocation], error) {
	action := orderAction[allocation.ReleaseRequest]{
		permission: access.Sell, name: "release", request: r, invalid: r.Check(),
		mayChange: byKind(call, access.Sell, access.ManageStock),
	}
	return changeOrder(ctx, s, call, id, action, (*allocation.Stock).Release)
}

// Extend sets when the hold lapses.
func (s *Store) Extend(
	ctx context.Context, call Call, id allocation.ID, r allocation.ExtendRequest,
) (Result[allocation.Allocation], error) {
	action := orderAction[allocation.ExtendRequest]{
		permission: access.Sell, name: "extend", request: r, invalid: r.Check(),
	}
	return changeOrder(ctx, s, call, id, action, (*allocation.Stock).Extend)
}

// Amend changes what a hold is for.
func (s *Store) Amend(
	ctx context.Context, call Call, id allocation.ID, r allocation.AmendRequest,
) (Result[allocation.Allocation], error) {
	action := orderAction[allocation.AmendRequest]{
		permission: access.Amend, name: "amend", request: r, invalid: r.Check(), shelvesOf: r.ShelvesOf,
	}
	if r.ChangesTerms() {
		action.permission = access.Sell
	}
	action.mayChange = byKind(call, action.permission, access.Pick)
	return changeOrder(ctx, s, call, id, action, ownWorkOnly(call, amendAs(call.Actor)))
}

// amendAs lets only those who may send stock add to a transfer.
func amendAs(actor access.Actor) ruleOnID[allocation.AmendRequest, allocation.Allocation] {
	if actor.Can(access.ManageStock) {
		return (*allocation.Stock).Amend
	}
	return func(stock *allocation.Stock, id allocation.ID, r allocation.AmendRequest) (*allocation.Allocation, error) {
		if err := stock.RequireOnlyLowering(stock.Order(id), r); err != nil {
			return nil, err
		}
		return stock.Amend(id, r)
	}
}

// Return puts goods back into the batches that they came from.
func (s *Store) Return(
	ctx context.Context, call Call, id allocation.ID, r allocation.ReturnRequest,
) (Result[allocation.Return], error) {
	action := orderAction[allocation.ReturnRequest]{
		permission: access.TakeReturns, name: "return", request: r, invalid: r.Check(),
	}
	goods := allocation.NewReturn{ReturnRequest: r}
	if action.invalid == nil {
		goods.Items, action.invalid = s.identify(ctx, r.Lines)
	}
	if action.invalid == nil && r.Warehouse != "" {
		action.elsewhere, action.invalid = s.warehouse(ctx, call.Actor, "warehouse", r.Warehouse)
		goods.To = cmp.Or(action.elsewhere, &allocation.Warehouse{}).ID
		action.mayChange = func(*allocation.Allocation) error { return nil } // a customer may have bought anywhere
	}
	decide := func(stock *allocation.Stock, id allocation.ID, _ allocation.ReturnRequest) (*allocation.Return, error) {
		return stock.Return(id, goods)
	}
	return changeOrder(ctx, s, call, id, action, decide)
}
