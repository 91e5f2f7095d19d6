package allocation_test

import (
	"cmp"

	"github.com/fefo/fefo/allocation"
)

type (
	orderReply = reply[allocation.Allocation]
	listReply  = reply[allocation.PickList]
)

// order sends the lines on the given terms.
func (s shop) order(terms allocation.OrderRequest, lines ...string) orderReply {
	terms.Warehouse, terms.Lines = s.warehouse, append(terms.Lines, items(lines...)...)
	order := &allocation.NewOrder{OrderRequest: &terms, Items: allocation.Map(terms.Lines, s.identify)}
	for _, code := range terms.Candidates() {
		order.Warehouses = append(order.Warehouses, s.warehouses[code].ID)
	}
	r := request{invalid: terms.Normalize("key", s.now), forecasts: order.Forecasts(), order: terms.AllocationID}
	return decide(s, r, func(stock *allocation.Stock) (*allocation.Allocation, error) {
		if terms.Mode != allocation.Offline {
			return stock.Allocate(order)
		}
		first, err := stock.FirstSale(order, nil)
		if err != nil {
			return nil, err
		}
		return stock.SellOffline(order, first)
	})
}

func (s shop) sell(lines ...string) orderReply { return s.order(allocation.OrderRequest{}, lines...) }

func (s shop) hold(lines ...string) allocation.ID {
	s.t.Helper()
	return s.order(allocation.OrderRequest{Mode: allocation.Hold}, lines...).ok().ID
}

// soldOffline took place now, unless the terms say when.
func (s shop) soldOffline(terms allocation.OrderRequest, lines ...string) orderReply {
	terms.Mode, terms.SoldAt = allocation.Offline, cmp.Or(terms.SoldAt, s.now)
	return s.order(terms, lines...)
}

// upload books a sale that took place at opening time.
func (s shop) upload(lines ...string) orderReply {
	return s.soldOffline(allocation.OrderRequest{SoldAt: opening}, lines...)
}

func (s shop) resolve(id allocation.ID, r allocation.ReasonRequest) reply[allocation.Discrepancy] {
	return decide(s, request{invalid: r.Check()}, bind((*allocation.Stock).ResolveDiscrepancy, id, r))
}

// bind makes a rule of a method that is about one thing.
func bind[Name, Request, Reply any](
	method func(*allocation.Stock, Name, Request) (*Reply, error), name Name, r Request,
) func(*allocation.Stock) (*Reply, error) {
	return func(stock *allocation.Stock) (*Reply, error) { return method(stock, name, r) }
}

func (s shop) confirmBy(id allocation.ID, r allocation.ConfirmRequest) orderReply {
	return decide(s, request{order: id}, bind((*allocation.Stock).Confirm, id, r))
}

func (s shop) confirm(id allocation.ID) orderReply {
	return s.confirmBy(id, allocation.ConfirmRequest{})
}

func (s shop) confirmPartly(id allocation.ID) orderReply {
	return s.confirmBy(id, allocation.ConfirmRequest{AllowPartial: true})
}

func (s shop) confirmAt(id allocation.ID, version int64) orderReply {
	return s.confirmBy(id, allocation.ConfirmRequest{ExpectedVersion: &version})
}

func (s shop) release(id allocation.ID) orderReply {
	return decide(s, request{order: id}, bind((*allocation.Stock).Release, id, allocation.ReleaseRequest{}))
}

func (s shop) extendBy(id allocation.ID, r allocation.ExtendRequest) orderReply {
	return decide(s, request{invalid: r.Check(), order: id}, bind((*allocation.Stock).Extend, id, r))
}

func (s shop) extend(id allocation.ID, seconds int) orderReply {
	return s.extendBy(id, allocation.ExtendRequest{HoldSeconds: &seconds})
}

// sweep reviews the holds that are due or short.
func (s shop) sweep() {
	for _, order := range oldestFirst(s.orders) {
		isDue := !order.ReviewAt.IsZero() && !order.ReviewAt.After(s.now)
		if isDue || order.Status == allocation.Held && order.IsShort() {
			decide(s, request{order: order.ID}, reviewing(order.ID)).ok()
		}
	}
}

func (s shop) takeBackBy(id allocation.ID, r allocation.ReturnRequest) reply[allocation.Return] {
	goods := allocation.NewReturn{ReturnRequest: r, Items: allocation.Map(r.Lines, s.identify)}
	if r.Warehouse != "" {
		goods.To = s.warehouses[r.Warehouse].ID
	}
	return decide(s, request{invalid: r.Check(), order: id}, bind((*allocation.Stock).Return, id, goods))
}

func (s shop) takeBack(id allocation.ID, lines ...string) reply[allocation.Return] {
	return s.takeBackBy(id, allocation.ReturnRequest{Lines: items(lines...)})
}

func (s shop) restock(id allocation.ID, lines ...string) allocation.Return {
	return s.takeBackBy(id, allocation.ReturnRequest{Lines: items(lines...), Restock: true}).ok()
}

func (s shop) startPickingBy(id allocation.ID, r allocation.StartRequest) listReply {
	return decide(s, request{order: id}, bind((*allocation.Stock).StartPicking, id, r))
}

func (s shop) startPicking(id allocation.ID) listReply {
	return s.startPickingBy(id, allocation.StartRequest{})
}

// read is all that is done with a picker's scan.
func (s shop) read(barcode string) allocation.IdentifiedItem {
	pack := s.identify(allocation.Item{Barcode: barcode})
	pack.SKU, pack.Unknown = "", nil
	return pack
}

func (s shop) pickBy(id allocation.ID, r allocation.PickRequest) listReply {
	pack := s.read(r.Barcode)
	rule := func(stock *allocation.Stock) (*allocation.PickList, error) { return stock.Pick(id, r, pack) }
	return decide(s, request{invalid: r.Check(), order: id, shelvesOf: r.ShelvesOf}, rule)
}

func (s shop) pick(id, batch allocation.ID, quantity string) listReply {
	return s.pickBy(id, allocation.PickRequest{BatchID: batch, Quantity: amount(quantity)})
}

func (s shop) putBack(id, batch allocation.ID, quantity string) listReply {
	return s.putBackBy(id, allocation.PickRequest{BatchID: batch, Quantity: amount(quantity)})
}

func (s shop) putBackBy(id allocation.ID, r allocation.PickRequest) listReply {
	pack := s.read(r.Barcode)
	return decide(s, request{order: id}, func(stock *allocation.Stock) (*allocation.PickList, error) {
		return stock.PutBack(id, r, pack)
	})
}

func (s shop) shortPick(id, batch allocation.ID, missing string) listReply {
	r := allocation.ShortPickRequest{BatchID: batch, Quantity: amount(missing)}
	return decide(s, request{invalid: r.Check(), order: id}, bind((*allocation.Stock).ShortPick, id, r))
}

func (s shop) swap(id allocation.ID, r allocation.SwapRequest) listReply {
	return decide(s, request{invalid: r.Check(), order: id}, bind((*allocation.Stock).SwapPick, id, r))
}
