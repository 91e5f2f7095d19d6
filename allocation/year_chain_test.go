package allocation_test

import (
	"errors"
	"fmt"
	"maps"
	"testing"
	"time"

	"github.com/fefo/fefo/allocation"
)

// simulatedChain runs one product's shops through the real rules. Each day is one Stock, with every shelf loaded.
type simulatedChain struct {
	shop
	total     *tally
	shelves   []*allocation.Shelf
	stock     *allocation.Stock
	onTheRoad []*allocation.Transfer
	pasts     map[allocation.ID]*batchPast
}

type batchPast struct {
	batch     *allocation.Batch
	movements []allocation.Movement
}

const simulatedSKU = "MILK"

func newSimulatedChain(t testing.TB, shops int, total *tally) *simulatedChain {
	c := &simulatedChain{
		shop: shop{books: newBooks(t)}.as("ada"), total: total, shelves: make([]*allocation.Shelf, shops),
		pasts: map[allocation.ID]*batchPast{},
	}
	c.putProduct(simulatedSKU, allocation.ProductRequest{Name: new("Milk")}).ok()
	for i := range shops {
		warehouse := &allocation.Warehouse{ID: int32(i + 1), Code: fmt.Sprint("W", i+1), Zone: time.UTC}
		c.warehouses[warehouse.Code] = warehouse
		c.books.shelves[allocation.ShelfKey{Warehouse: warehouse.ID, SKU: simulatedSKU}] = &shelfRow{}
	}
	return c
}

func play[T any](c *simulatedChain, rule func(*allocation.Stock) (*T, error)) *T {
	value, err := allocation.Decide(c.stock, rule)
	for ; errors.Is(err, allocation.ErrLacksRows); value, err = allocation.Decide(c.stock, rule) {
		c.load(c.stock)
	}
	c.must(err)
	return value
}

func (c *simulatedChain) today() allocation.Date { return allocation.DateOf(c.now) }

func someUnits(quantity allocation.Amount) []allocation.Item {
	return []allocation.Item{{SKU: simulatedSKU, Quantity: &quantity}}
}

// openDay receives what was sent yesterday, and throws away what has expired.
func (c *simulatedChain) openDay() {
	c.stock = allocation.NewStock(c.now)
	c.stock.Actor = c.actor
	c.stock.LoadIDs([]int64{c.nextID, c.nextID + allocation.IDBlock, c.nextID + 2*allocation.IDBlock})
	for i := range c.shelves {
		c.shelves[i] = c.shelf(allocation.ShelfKey{Warehouse: int32(i + 1), SKU: simulatedSKU})
		c.shelves[i].MarkWhole()
		c.stock.LoadShelf(c.shelves[i])
	}
	for _, row := range oldestFirst(c.batches) {
		b := c.stock.LoadBatch(asStored(row))
		if b.Quantity.IsPositive() && b.ExpiresOn.Before(c.today()) {
			c.total.wasted += b.Quantity.Float()
			disposal := allocation.Adjustment{
				Kind: allocation.Dispose, From: allocation.ExpiredBucket, Quantity: new(b.Quantity), Reason: "expired",
			}
			play(c, func(s *allocation.Stock) (*allocation.Adjusted, error) { return s.Adjust(b.ID, &disposal, true) })
		}
	}
	for _, sent := range c.onTheRoad {
		arrival := &allocation.Settlement{
			As: allocation.Received, Dispatched: sent, Destination: c.warehouses[sent.To].ID,
		}
		play(c, func(s *allocation.Stock) (*allocation.Transfer, error) { return s.Settle(arrival) })
	}
	c.onTheRoad = nil
}

func (c *simulatedChain) inStock(shop int) (units float64) {
	for _, b := range c.shelves[shop].Batches() {
		units += b.Sellable.Float()
	}
	return units
}

func (c *simulatedChain) deliver(shop, units, life int) {
	if units == 0 {
		return
	}
	warehouse, item := c.shelves[shop].Warehouse, someUnits(allocation.Int(int64(units)))[0]
	item.Lot = c.today().String()
	line := allocation.ReceiptLine{Item: item, UnitCost: new(allocation.Int(1))}
	line.ExpiresOn = c.today().AddDays(life)
	r := allocation.ReceiptRequest{Warehouse: warehouse.Code, Lines: []allocation.ReceiptLine{line}}
	play(c, func(s *allocation.Stock) (*allocation.Receipt, error) {
		return s.Receive(warehouse.ID, r, []allocation.IdentifiedItem{c.identify(item)})
	})
	c.total.received += float64(units)
}

func (c *simulatedChain) sell(shop, wanted int) {
	units := min(float64(wanted), c.inStock(shop))
	if units == 0 {
		return
	}
	warehouse := c.shelves[shop].Warehouse
	r := allocation.OrderRequest{Warehouse: warehouse.Code, Lines: someUnits(allocation.Int(int64(units)))}
	c.must(r.Normalize("key", c.now))
	order := &allocation.NewOrder{
		OrderRequest: &r, Items: allocation.Map(r.Lines, c.identify),
		Warehouses: []allocation.WarehouseID{warehouse.ID},
	}
	play(c, func(s *allocation.Stock) (*allocation.Allocation, error) { return s.Allocate(order) })
	c.total.sold += units
}

// rebalance makes the proposed transfers, and confirms their holds. They arrive the next morning.
func (c *simulatedChain) rebalance() {
	histories := make([]allocation.SalesHistory, len(c.shelves))
	prospects := make([]*allocation.Prospect, len(c.shelves))
	for i, shelf := range c.shelves {
		histories[i].Today = c.today()
		prospects[i] = &allocation.Prospect{
			Warehouse: shelf.Warehouse.Code, Terms: shelf.Terms(c.now), Batches: shelf.Batches(),
		}
	}
	for id, past := range c.pasts {
		histories[id.Warehouse-1].AddBatch(past.batch, 0, past.movements)
	}
	for i := range prospects {
		prospects[i].Pace = histories[i].Pace()
	}
	for _, r := range allocation.TransfersFor(allocation.Rebalance(prospects, 365, 1).Proposals) {
		c.send(r)
	}
}

func (c *simulatedChain) send(r allocation.TransferRequest) {
	c.must(r.Check())
	n := &allocation.NewTransfer{
		TransferRequest: r, Source: c.warehouses[r.From].ID, Destination: c.warehouses[r.To].ID,
	}
	for _, line := range r.Lines {
		n.Items = append(n.Items, c.identify(line.Item))
		c.total.moved += line.Quantity.Float()
		c.stock.Needs.UnlockedBatch.Set(line.BatchID, c.stock.Batch(line.BatchID))
	}
	held := play(c, func(s *allocation.Stock) (*allocation.Transfer, error) { return s.Dispatch(n) })
	c.stock.Needs.Transfers.Set(held.ID, held)
	play(c, bind((*allocation.Stock).Confirm, held.AllocationID, allocation.ConfirmRequest{}))
}

// closeDay commits the day, and forgets what no rule will ask for again.
func (c *simulatedChain) closeDay() {
	for _, e := range c.stock.Changes.Entries {
		if c.pasts[e.Batch.ID] == nil {
			c.pasts[e.Batch.ID] = &batchPast{}
		}
		past, units := c.pasts[e.Batch.ID], e.Quantity.Float()
		past.batch = asStored(e.Batch)
		past.movements = append(past.movements,
			allocation.Movement{Day: c.today(), Kind: e.Kind, Quantity: units, Sound: units})
	}
	c.commit(c.stock)
	maps.DeleteFunc(c.transfers, func(_ allocation.ID, t *allocation.Transfer) bool {
		return t.Status != allocation.InTransit
	})
	maps.DeleteFunc(c.batches, func(_ allocation.ID, b *allocation.Batch) bool {
		return b.Quantity.IsZero() && b.ExpiresOn.Before(c.today())
	})
	maps.DeleteFunc(c.pasts, func(_ allocation.ID, past *batchPast) bool {
		return past.batch.ExpiresOn.Before(c.today().AddDays(-allocation.PaceDays))
	})
	clear(c.orders)
	c.onTheRoad, c.ledger = oldestFirst(c.transfers), nil
	c.pass(day)
}
