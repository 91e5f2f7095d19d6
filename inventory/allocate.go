package inventory

import (
	"cmp"
	"context"
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/inventory/internal/runner"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// Allocate sells or holds stock, earliest expiry first, or books an offline sale.
func (s *Store) Allocate(ctx context.Context, call Call, request OrderRequest) (Result[allocation.Allocation], error) {
	j, err := s.orderJob(ctx, call, &request)
	if err != nil {
		return Result[allocation.Allocation]{}, err
	}
	s.runner.Grouped(ctx, runner.Patience, j)
	return resultOf[allocation.Allocation](j)
}

// CheckRoom refuses as Allocate would while the queue is full. It lets a flood be turned away unread.
func (s *Store) CheckRoom() error { return s.runner.CheckRoom() }

// newOrder is a checked OrderRequest.
type newOrder struct {
	*OrderRequest
	actor access.Actor
	goods []goods
	sites []allocation.WarehouseID // its own first
}

func (s *Store) orderJob(ctx context.Context, call Call, request *OrderRequest) (*runner.Job, error) {
	if err := call.admit(access.Sell); err != nil {
		return nil, err
	}
	if err := request.normalize(call.Key, s.source.Now()); err != nil {
		return nil, err
	}
	order := &newOrder{OrderRequest: request, actor: call.Actor}
	field := "warehouse"
	var home *txn.Site
	for _, code := range request.candidates() {
		site, err := s.site(ctx, call.Actor, field, code)
		if err != nil {
			return nil, err
		}
		order.sites, field, home = append(order.sites, site.ID), "fallback_warehouses", cmp.Or(home, site)
	}
	var err error
	if order.goods, err = s.identify(ctx, request.Lines); err != nil {
		return nil, err
	}
	// A till may forget which hold it was confirming, and its sale is still the same one.
	hashed := *request
	hashed.AllocationID = allocation.ID{}
	j, err := call.job(change{scope: home.ID, site: home, action: "allocate", request: &hashed})
	if err != nil {
		return nil, err
	}
	j.Replaces, j.Replaceable, j.OrderID = request.ReplacesKey, true, request.AllocationID
	j.Admit = func(hold *txn.Order) error { return call.Actor.Require(access.Sell, hold.Sites()...) }
	j.Decide, j.Forecasts = order.decide, forecasts(order.sites, order.goods, request.MinShelfLifeDays)
	return j, nil
}

func forecasts(sites []allocation.WarehouseID, all []goods, minShelfLifeDays int) []txn.Forecast {
	list := make([]txn.Forecast, 0, len(sites)*len(all))
	for _, site := range sites {
		for i := range all {
			list = append(list, txn.Forecast{ShelfKey: txn.ShelfKey{Warehouse: site, SKU: all[i].sku}, Lot: all[i].lot, MinShelfLifeDays: minShelfLifeDays})
		}
	}
	return list
}

// checkGoods holds the lines to the catalogue, once their shelves are locked.
func checkGoods(t *txn.Txn, site allocation.WarehouseID, all []goods) error {
	if err := firstUnknown(all); err != nil {
		return err
	}
	for i := range all {
		if err := all[i].measure(t.Shelf(site, all[i].sku)); err != nil {
			return inLine(i, err)
		}
	}
	return nil
}

func (n *newOrder) decide(t *txn.Txn) ([]byte, error) {
	if n.Mode == allocation.Offline {
		return n.bookOffline(t)
	}
	if err := checkGoods(t, n.sites[0], n.goods); err != nil {
		return nil, err
	}
	need := &need{goods: n.goods, minShelfLifeDays: n.MinShelfLifeDays}
	sourcing, err := need.source(t, n.sites, n.AllowSplit, n.AllowPartial)
	if err != nil {
		return nil, err
	}
	order, err := n.open(t, sourcing.sites)
	if err != nil {
		return nil, err
	}
	order.Shortages = sourcing.shortages
	take := sell
	if n.Mode == allocation.Hold {
		take = hold
		order.Status, order.ExpiresAt = allocation.Held, deadline(t, *n.HoldSeconds)
	}
	for i, fill := range sourcing.fills {
		for _, draw := range fill.Draws {
			take(t, order, &order.Lines[i], t.Batch(draw.Batch.ID), draw.Quantity)
		}
	}
	if order.Status == allocation.Confirmed {
		return saveSale(t, order)
	}
	order.Notices = noticesFor(t, order)
	return save(t, order, AllocationHeld)
}

// open returns the order, confirmed and with nothing allocated yet.
func (n *newOrder) open(t *txn.Txn, sites []allocation.WarehouseID) (*txn.Order, error) {
	id, err := t.NewID(n.sites[0])
	order := &txn.Order{SiteIDs: sites, Allocation: &allocation.Allocation{
		ID: id, Status: allocation.Confirmed, Mode: n.Mode, Warehouse: n.Warehouse, OrderRef: n.OrderRef, CustomerRef: n.CustomerRef,
		CreatedAt: t.Now, MinShelfLifeDays: n.MinShelfLifeDays, Lines: n.lines(),
	}}
	if !slices.Equal(sites, n.sites[:1]) {
		order.FilledBy = txn.Column(sites, func(id allocation.WarehouseID) string { return t.Site(id).Code })
	}
	return order, err
}

// lines returns the order's lines, with nothing allocated yet.
func (n *newOrder) lines() []allocation.Line {
	lines := make([]allocation.Line, len(n.goods))
	for i := range n.goods {
		g := &n.goods[i]
		lines[i] = allocation.Line{SKU: g.sku, Lot: g.lot, Barcode: g.barcode, Serial: g.scan.Serial, PackExpiresOn: g.scan.ExpiresOn, Requested: g.quantity}
	}
	return lines
}

// sell takes sellable units out of the warehouse for a line.
func sell(t *txn.Txn, order *txn.Order, line *allocation.Line, b *txn.Batch, quantity amount) {
	change := b.Outflow(allocation.SellableBucket, quantity)
	t.Book(b, change, txn.Cause{Kind: allocation.SaleEntry, Reference: order.ID, Scanned: line.Lot != ""})
	line.Add(&b.Batch, quantity, change.Cost.Neg())
}

// saveSale saves an order that has just been sold, with what a recall needs to know of it.
func saveSale(t *txn.Txn, order *txn.Order) ([]byte, error) {
	for line, p := range order.Picks() {
		for _, pack := range line.Packs(p) {
			if p.Quantity.IsZero() || !pack.Contradicts(allocation.Label{Lot: p.Lot, ExpiresOn: p.ExpiresOn}) {
				continue
			}
			if err := t.RecordScannedLabel(order, line.SKU, p, pack); err != nil {
				return nil, err
			}
		}
	}
	order.Notices = noticesFor(t, order)
	if err := noteTrolley(t, order); err != nil {
		return nil, err
	}
	return save(t, order, AllocationConfirmed)
}

// noteTrolley adds the notices that a shelf check has ended, where unscanned packs may have been picked before it.
func noteTrolley(t *txn.Txn, order *txn.Order) error {
	if !order.Picking {
		return nil
	}
	for line, p := range order.Picks() {
		for _, net := range t.Shelf(p.BatchID.Warehouse, line.SKU).Recalls {
			notice := allocation.Notice{RecallID: net.ID, Warehouse: p.Warehouse}
			if line.Assumed(p).IsZero() || slices.ContainsFunc(order.Notices, notice.Repeats) {
				continue
			}
			recall, err := readRecall(t, net.ID)
			if err != nil {
				return err
			}
			if !recall.LastCheckIn(p.Warehouse).Before(order.CreatedAt) {
				order.Notices = append(order.Notices, notice)
			}
		}
	}
	return nil
}

// noticesFor lists the recalls that await a shelf check where the order is filled. Package notices spells them out.
func noticesFor(t *txn.Txn, order *txn.Order) (list []allocation.Notice) {
	for _, site := range order.SiteIDs {
		for i := range order.Lines {
			shelf := t.Shelf(site, order.Lines[i].SKU)
			for _, recall := range shelf.Recalls {
				notice := allocation.Notice{RecallID: recall.ID, Warehouse: shelf.Site.Code}
				if shelf.AwaitsCheck(recall.ID) && !slices.ContainsFunc(list, notice.Repeats) {
					list = append(list, notice)
				}
			}
		}
	}
	return list
}
