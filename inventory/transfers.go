package inventory

import (
	"context"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
)

// Dispatch takes stock out of one warehouse and puts it in transit to another.
func (s *Store) Dispatch(
	ctx context.Context, call Call, r allocation.TransferRequest,
) (none Result[allocation.Transfer], err error) {
	if err := call.authorize(access.ManageStock, r.Check()); err != nil {
		return none, err
	}
	from, err := s.warehouse(ctx, call.Actor, "from", r.From)
	if err != nil {
		return none, err
	}
	to, err := s.anyWarehouse(ctx, "to", r.To)
	if err != nil {
		return none, err
	}
	if from.ID == to.ID {
		return none, fault.BadField("to", "transfer.same_warehouse")
	}
	items, err := s.identify(ctx, allocation.Map(r.Lines, func(l allocation.TransferLine) allocation.Item {
		return l.Item
	}))
	if err != nil {
		return none, err
	}
	transfer := &allocation.NewTransfer{TransferRequest: r, Source: from.ID, Destination: to.ID, Items: items}
	j := newJob(call, keyed{scope: from.ID, action: "dispatch", named: []*allocation.Warehouse{from, to}}, r)
	return runAlone(ctx, s, j, func(stock *allocation.Stock) (*allocation.Transfer, error) {
		return stock.Dispatch(transfer)
	})
}

// ReceiveTransfer books units in at the destination.
func (s *Store) ReceiveTransfer(
	ctx context.Context, call Call, id allocation.ID, r allocation.SettleRequest,
) (Result[allocation.Transfer], error) {
	return s.settle(ctx, call, id, &allocation.Settlement{SettleRequest: r, As: allocation.Received})
}

// CancelTransfer puts units back into the batches that they left.
func (s *Store) CancelTransfer(
	ctx context.Context, call Call, id allocation.ID, r allocation.SettleRequest,
) (Result[allocation.Transfer], error) {
	return s.settle(ctx, call, id, &allocation.Settlement{SettleRequest: r, As: allocation.Cancelled})
}

// LoseTransfer writes off units that will never arrive.
func (s *Store) LoseTransfer(
	ctx context.Context, call Call, id allocation.ID, r allocation.SettleRequest,
) (Result[allocation.Transfer], error) {
	return s.settle(ctx, call, id, &allocation.Settlement{SettleRequest: r, As: allocation.Lost})
}

// RequireToSettle is nil when the actor may take the transfer's units out of transit in that way.
func RequireToSettle(actor access.Actor, transfer *allocation.Transfer, as allocation.TransferStatus) error {
	return actor.Require(access.ManageStock, transfer.SettledIn(as))
}

func (s *Store) settle(
	ctx context.Context, call Call, id allocation.ID, m *allocation.Settlement,
) (none Result[allocation.Transfer], err error) {
	if err := call.authorize(access.ManageStock, m.Check(m.As)); err != nil {
		return none, err
	}
	m.Dispatched, err = s.db.FindTransfer(ctx, id)
	if err != nil {
		return none, err
	}
	to, err := s.db.WarehouseByCode(ctx, m.Dispatched.To)
	if err != nil {
		return none, err
	}
	m.Destination = to.ID
	if err := RequireToSettle(call.Actor, m.Dispatched, m.As); err != nil {
		return none, err
	}
	scope := m.Where()
	m.Items, err = s.identify(ctx, allocation.Map(m.Lines, func(l allocation.SettleLine) allocation.Item {
		return l.Item
	}))
	if err != nil {
		return none, err
	}
	j := newJob(call, keyed{scope: scope, action: string(m.Event()), id: id, named: []*allocation.Warehouse{to}},
		m.SettleRequest)
	if m.As == allocation.Cancelled && m.Dispatched.Status == allocation.HeldForPicking {
		j.OrderID, j.MayChange = m.Dispatched.AllocationID, inAllItsWarehouses(call, access.ManageStock)
		return runAlone(ctx, s, j, func(stock *allocation.Stock) (*allocation.Transfer, error) {
			return stock.CancelHeld(j.OrderID, m.SettleRequest)
		})
	}
	return runAlone(ctx, s, j, func(stock *allocation.Stock) (*allocation.Transfer, error) { return stock.Settle(m) })
}
