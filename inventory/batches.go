package inventory

import (
	"context"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
)

// Receive books a delivery. Stock that matches an active recall comes in blocked.
func (s *Store) Receive(ctx context.Context, call Call, r allocation.ReceiptRequest) (none Result[allocation.Receipt], err error) {
	call, err = call.authorizeUnless(r.DryRun, access.ManageStock, r.Check())
	if err != nil {
		return none, err
	}
	warehouse, err := s.warehouse(ctx, call.Actor, "warehouse", r.Warehouse)
	if err != nil {
		return none, err
	}
	items, err := s.identify(ctx, allocation.Map(r.Lines, func(l allocation.ReceiptLine) allocation.Item { return l.Item }))
	if err != nil {
		return none, err
	}
	j := newJob(call, in(warehouse, "receive", allocation.ID{}), r)
	j.DryRun = r.DryRun
	return runAlone(ctx, s, j, func(stock *allocation.Stock) (*allocation.Receipt, error) {
		return stock.Receive(warehouse.ID, r, items)
	})
}

// Move returns the batch at the new location.
func (s *Store) Move(ctx context.Context, call Call, id allocation.ID, r allocation.MoveRequest) (none Result[allocation.Batch], err error) {
	if err := call.authorize(access.ManageStock, r.Check()); err != nil {
		return none, err
	}
	warehouse, err := s.warehouseOf(ctx, call.Actor, id, allocation.NoBatch)
	if err != nil {
		return none, err
	}
	r.Location = strings.TrimSpace(r.Location)
	j := newJob(call, in(warehouse, "move", id), r)
	return runAlone(ctx, s, j, func(stock *allocation.Stock) (*allocation.Batch, error) { return stock.Move(id, r) })
}

// RepairBatch makes a batch and its ledger agree again after something outside fefo changed one of them.
func (s *Store) RepairBatch(ctx context.Context, call Call, id allocation.ID, r allocation.CorrectionRequest) (none Result[allocation.Batch], err error) {
	if err := call.authorize(access.Administer, r.Check()); err != nil {
		return none, err
	}
	warehouse, err := s.warehouseOf(ctx, call.Actor, id, allocation.NoBatch)
	if err != nil {
		return none, err
	}
	j := newJob(call, in(warehouse, "reconcile", id), r)
	return runAlone(ctx, s, j, func(stock *allocation.Stock) (*allocation.Batch, error) { return stock.RepairBatch(id, r) })
}

// ResolveDiscrepancy takes a discrepancy off the list, with what staff did about it.
func (s *Store) ResolveDiscrepancy(ctx context.Context, call Call, id allocation.ID, r allocation.ReasonRequest) (none Result[allocation.Discrepancy], err error) {
	if err := call.authorize(access.ManageStock, r.Check()); err != nil {
		return none, err
	}
	warehouse, err := s.warehouseOf(ctx, call.Actor, id, allocation.NoDiscrepancy)
	if err != nil {
		return none, err
	}
	j := newJob(call, in(warehouse, "resolve", id), r)
	return runAlone(ctx, s, j, func(stock *allocation.Stock) (*allocation.Discrepancy, error) { return stock.ResolveDiscrepancy(id, r) })
}
