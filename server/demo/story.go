package demo

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory"
)

const (
	tradingDays = 22
	day         = 24 * time.Hour
)

// story plays the shop's past on a clock of its own. It keeps the first error.
type story struct {
	ctx    context.Context
	store  *inventory.Store
	end    time.Time
	clock  atomic.Int64
	random *rand.Rand
	keys   int
	orders int
	latest map[string]allocation.Batch // each SKU's newest batch in its shop
	err    error
}

func tell(ctx context.Context, db *database.Primary, now time.Time) error {
	s := &story{ctx: ctx, end: now, random: rand.New(rand.NewPCG(1, 2)), latest: map[string]allocation.Batch{}}
	s.store = inventory.New(db, inventory.Options{Now: s.now})
	s.openDay(tradingDays)
	s.openShops()
	for ago := tradingDays; ago > 0 && s.err == nil; ago-- {
		s.openDay(ago)
		if week := (tradingDays - ago) / 7; (tradingDays-ago)%7 == 0 {
			s.deliver(Grocer, week)
			s.deliver(Pharmacy, week)
		}
		s.trade(Grocer, 12)
		s.trade(Pharmacy, 5)
	}
	s.leaveWork()
	return s.err
}

func (s *story) now() time.Time           { return time.Unix(0, s.clock.Load()).UTC() }
func (s *story) rewind(ago time.Duration) { s.clock.Store(s.end.Add(-ago).UnixNano()) }

// openDay goes to a past day's opening hour, so that the stock is the same at whatever hour the demo starts.
func (s *story) openDay(daysAgo int) {
	s.clock.Store(allocation.DateOf(s.end.UTC()).AddDays(-daysAgo).Start(time.UTC).Add(7 * time.Hour).UnixNano())
}

// by is a call under a new key. The ledger shows the name.
func (s *story) by(name string) inventory.Call {
	s.keys++
	return inventory.Call{
		Actor: access.Actor{Name: name, Roles: []access.Role{access.Admin}}, Key: fmt.Sprintf("fefo demo: %d", s.keys),
	}
}

// step is a change that was tried.
type step[T any] struct {
	result inventory.Result[T]
	err    error
}

func do[T any](result inventory.Result[T], err error) step[T] { return step[T]{result, err} }

// in notes the step's error in the story, and returns its reply.
func (p step[T]) in(s *story) (value T) {
	if p.err == nil {
		value, p.err = p.result.Value()
	}
	s.err = cmp.Or(s.err, p.err)
	return value
}

func item(sku string, quantity int) allocation.Item {
	return allocation.Item{SKU: sku, Quantity: new(allocation.Int(int64(quantity)))}
}

func (s *story) openShops() {
	for _, w := range [][2]string{
		{Depot, "Central depot"}, {Grocer, "Market Street grocer"}, {Pharmacy, "Station Road pharmacy"},
	} {
		do(s.store.PutWarehouse(s.ctx, s.by("head-office"), w[0],
			allocation.WarehouseRequest{Name: w[1], TimeZone: "UTC"})).in(s)
	}
	reserve := allocation.ReceiptRequest{Warehouse: Depot, SupplierRef: "DN-20418"}
	for i, w := range wares {
		product := allocation.ProductRequest{
			Name: new(w.name), Unit: new(w.unit), GTINs: []string{gtin(i)}, StopSaleDays: new(w.stopSaleDays),
		}
		do(s.store.PutProduct(s.ctx, s.by("head-office"), w.sku, product)).in(s)
		if w.life > 2*tradingDays {
			line := s.delivered(w, 0)
			line.Location = fmt.Sprintf("R%d-%d", i/8+1, i%8+1)
			reserve.Lines = append(reserve.Lines, line)
		}
	}
	first := s.by("goods-in")
	first.Key = markerKey
	do(s.store.Receive(s.ctx, first, reserve)).in(s)
}

// delivered is a week's supply of the ware, arriving now.
func (s *story) delivered(w ware, week int) allocation.ReceiptLine {
	line := allocation.ReceiptLine{
		Item: item(w.sku, w.delivery), Location: w.location, UnitCost: new(allocation.MustAmount(w.cost)),
	}
	line.Lot = fmt.Sprintf("%s-%d", w.sku[:3], 2000+100*w.delivery+17*week)
	if w.sku == RecallSKU {
		line.Lot = fmt.Sprintf("AMX-%d", 4471+38*week)
	}
	if line.Lot == RecallLot {
		line.Quantity = new(allocation.Int(96)) // enough to be still selling when the visitor arrives
	}
	if w.life > 0 {
		line.ExpiresOn = allocation.DateOf(s.now()).AddDays(w.life)
	}
	return line
}

func (s *story) deliver(shop string, week int) {
	request := allocation.ReceiptRequest{Warehouse: shop, SupplierRef: fmt.Sprintf("DN-%d", 20419+31*week+len(shop))}
	for _, w := range wares {
		if w.shop == shop {
			request.Lines = append(request.Lines, s.delivered(w, week))
		}
	}
	for _, b := range do(s.store.Receive(s.ctx, s.by("goods-in"), request)).in(s).Batches {
		s.latest[b.SKU] = b
	}
}

// trade sells about three quarters of a day's supply, so that some of it grows old.
func (s *story) trade(shop string, baskets int) {
	for range baskets {
		s.clock.Add(int64(time.Duration(5+s.random.IntN(40)) * time.Minute))
		s.orders++
		order := allocation.OrderRequest{
			Warehouse: shop, OrderRef: fmt.Sprintf("T%c-%d", shop[0], 1000+s.orders), AllowPartial: true,
		}
		for _, w := range wares {
			if w.shop == shop && s.random.IntN(14*baskets) < w.delivery {
				order.Lines = append(order.Lines, item(w.sku, 1+s.random.IntN(2)))
			}
		}
		if shop == Pharmacy {
			order.CustomerRef = fmt.Sprintf("RX-%d", 70000+s.random.IntN(9999))
		}
		if len(order.Lines) == 0 {
			continue
		}
		if _, err := s.store.Allocate(s.ctx, s.by("till-"+strings.ToLower(shop)),
			order); fault.CodeOf(err) != fault.InsufficientStock {
			s.err = cmp.Or(s.err, err)
		}
	}
}
