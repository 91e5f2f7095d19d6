package inventory

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/runner"
	"github.com/fefo/fefo/inventory/internal/store"
)

// Allocate sells or holds stock, earliest expiry first, or books an offline sale.
func (s *Store) Allocate(
	ctx context.Context, call Call, request allocation.OrderRequest,
) (none Result[allocation.Allocation], err error) {
	if err := call.authorize(access.Sell, request.Normalize(call.Key, s.db.Now())); err != nil {
		return none, err
	}
	order, k := &allocation.NewOrder{OrderRequest: &request}, keyed{action: "allocate"}
	field := "warehouse"
	for _, code := range request.Candidates() {
		warehouse, err := s.warehouse(ctx, call.Actor, field, code)
		if err != nil {
			return none, err
		}
		order.Warehouses, k.named, field = append(order.Warehouses, warehouse.ID), append(k.named, warehouse),
			"fallback_warehouses"
	}
	k.scope = order.Warehouses[0]
	order.Items, err = s.identifyBy(ctx, request.Lines, s.db.RememberedSKUsOf)
	if err != nil {
		return none, err
	}
	result, err := s.allocate(ctx, call, k, order)
	failure := fault.As(err)
	isScanned := func(line allocation.Item) bool { return line.Barcode != "" }
	if failure == nil || failure.Code != fault.UnknownProduct || !slices.ContainsFunc(request.Lines, isScanned) {
		return result, err
	}
	// A barcode may have gone to another product since it was remembered.
	order.Items, err = s.identify(ctx, request.Lines)
	if err != nil {
		return none, err
	}
	return s.allocate(ctx, call, k, order)
}

func (s *Store) allocate(
	ctx context.Context, call Call, k keyed, order *allocation.NewOrder,
) (Result[allocation.Allocation], error) {
	request := *order.OrderRequest
	// A till may forget which hold it was confirming, and its sale is still the same one.
	hashed := request
	hashed.AllocationID = allocation.ID{}
	j := newJob(call, k, &hashed)
	j.Replaceable, j.Forecasts = true, order.Forecasts()
	j.Decide = func(stock *allocation.Stock) (store.Reply, error) { return stock.Allocate(order) }
	if request.Mode == allocation.Offline {
		j.Replaces, j.OrderID, j.MayChange = request.ReplacesKey, request.AllocationID,
			inAllItsWarehouses(call, access.Sell)
		j.Decide = func(stock *allocation.Stock) (store.Reply, error) {
			return sellOffline(stock, call.Actor, order, j.Replaced)
		}
	}
	s.runOrders(ctx, runner.Patience, j)
	return resultOf[allocation.Allocation](j)
}

// sellOffline answers with the very bytes of the sale that it repeats, where nothing differs.
func sellOffline(
	stock *allocation.Stock, actor access.Actor, order *allocation.NewOrder, replaced *store.Operation,
) (store.Reply, error) {
	var attempt *allocation.Attempt
	if replaced != nil && !replaced.Refused {
		attempt = &allocation.Attempt{}
		if json.Unmarshal(replaced.Reply, &attempt.Order) != nil || len(attempt.Order.Lines) == 0 {
			attempt.Order = nil
		}
	}
	first, err := stock.FirstSale(order, attempt)
	if err == nil && first != nil {
		err = actor.Require(access.Sell, first.Warehouses()...)
	}
	if err != nil {
		return nil, err
	}
	sale, err := stock.SellOffline(order, first)
	switch {
	case err != nil:
		return nil, err
	case attempt != nil && first == attempt.Order && actor.IsLimited() && replaced.MayTellOfUnknown():
		sale.ForgetBlocked()
	case sale == first:
		return store.Encoded(replaced.Reply), nil
	}
	return sale, nil
}

// CheckRoom refuses as Allocate would while the queue is full. It lets a flood be turned away unread.
func (s *Store) CheckRoom() error { return s.runner.CheckRoom() }
