package inventory

import (
	"context"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
)

// Receive books a delivery. Stock that matches an active recall comes in blocked.
func (s *Store) Receive(
	ctx context.Context, call Call, r allocation.ReceiptRequest,
) (none Result[allocation.Receipt], err error) {
	call, err = call.authorizeUnless(r.DryRun, access.ManageStock, r.Check())
	if err != nil {
		return none, err
	}
	warehouse, err := s.warehouse(ctx, call.Actor, "warehouse", r.Warehouse)
	if err != nil {
		return none, err
	}
	items, err := s.identify(ctx, allocation.Map(r.Lines, func(l allocation.ReceiptLine) allocation.Item {
		return l.Item
	}))
	if err != nil {
		return none, err
	}
	j := newJob(call, in(warehouse, "receive", allocation.ID{}), r)
	j.DryRun = r.DryRun
	return runAlone(ctx, s, j, func(stock *allocation.Stock) (*allocation.Receipt, error) {
		return stock.Receive(warehouse.ID, r, items)
	})
}

// localAction is a keyed request about one thing in one warehouse.
type localAction[Request any] struct {
	permission access.Permission
	name       string
	missing    func(allocation.ID) error
	request    Request
	invalid    error // what checking the request found
}

func changeLocally[T, Request any](
	ctx context.Context, s *Store, call Call, id allocation.ID, a localAction[Request], decide ruleOnID[Request, T],
) (none Result[T], err error) {
	if err := call.authorize(a.permission, a.invalid); err != nil {
		return none, err
	}
	warehouse, err := s.warehouseOf(ctx, call.Actor, id, a.missing)
	if err != nil {
		return none, err
	}
	return runAlone(ctx, s, newJob(call, in(warehouse, a.name, id), a.request), decide.with(id, a.request))
}

// Move returns the batch at the new location.
func (s *Store) Move(
	ctx context.Context, call Call, id allocation.ID, r allocation.MoveRequest,
) (Result[allocation.Batch], error) {
	action := localAction[allocation.MoveRequest]{access.ManageStock, "move", allocation.NoBatch, r, r.Check()}
	action.request.Location = strings.TrimSpace(r.Location)
	return changeLocally(ctx, s, call, id, action, (*allocation.Stock).Move)
}

// RepairBatch makes a batch and its ledger agree again after something outside fefo changed one of them.
func (s *Store) RepairBatch(
	ctx context.Context, call Call, id allocation.ID, r allocation.CorrectionRequest,
) (Result[allocation.Batch], error) {
	action := localAction[allocation.CorrectionRequest]{
		access.Administer, "reconcile", allocation.NoBatch, r, r.Check(),
	}
	return changeLocally(ctx, s, call, id, action, (*allocation.Stock).RepairBatch)
}

// ResolveDiscrepancy takes a discrepancy off the list, with what staff did about it.
func (s *Store) ResolveDiscrepancy(
	ctx context.Context, call Call, id allocation.ID, r allocation.ReasonRequest,
) (Result[allocation.Discrepancy], error) {
	action := localAction[allocation.ReasonRequest]{
		access.ManageStock, "resolve", allocation.NoDiscrepancy, r, r.Check(),
	}
	return changeLocally(ctx, s, call, id, action, (*allocation.Stock).ResolveDiscrepancy)
}
