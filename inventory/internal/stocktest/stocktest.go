// Package stocktest stocks a database through real writes, for the tests of the packages that read it.
package stocktest

import (
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/internal/replica"
	"github.com/fefo/fefo/inventory"
	"github.com/fefo/fefo/test/pgtest"
)

// Start is when a Chain's clock begins.
var Start = time.Date(2027, time.March, 10, 12, 0, 0, 0, time.UTC)

// Admin makes a Chain's writes.
var Admin = access.Actor{Name: "ada", Roles: []access.Role{access.Admin}}

// Chain has the warehouses W1, W2 and W3, in UTC, and the products MILK and EGGS.
type Chain struct {
	*inventory.Store
	T      testing.TB
	URL    string
	Router *replica.Router

	primary       *database.Primary
	keys, elapsed atomic.Int64
}

// New returns a chain without stock, which lasts until the test ends.
func New(t testing.TB) *Chain {
	t.Helper()
	c := &Chain{T: t, URL: pgtest.URL(t)}
	c.primary = Must(database.Open(t.Context(), c.URL))
	t.Cleanup(c.primary.Close)
	c.Router = Must(replica.Open(t.Context(), replica.Config{PrimaryURL: c.URL}))
	t.Cleanup(c.Router.Close)
	c.Store = inventory.New(c.primary, inventory.Options{Now: c.Now})
	for _, code := range []string{"W1", "W2", "W3"} {
		c.Warehouse(code, "UTC")
	}
	c.Product("MILK", allocation.ProductRequest{Name: new("Whole milk")})
	c.Product("EGGS", allocation.ProductRequest{Name: new("Free-range eggs")})
	return c
}

// Must panics on an error, which in a test's set-up is a fault of the test.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Value returns the reply of a write that must succeed.
func Value[T any](result inventory.Result[T], err error) T { return Must(Must(result, err).Value()) }

// Amount is allocation.MustAmount for an optional field.
func Amount(text string) *allocation.Amount { return new(allocation.MustAmount(text)) }

// Items is one line of an order, a return or a transfer.
func Items(sku, quantity string) []allocation.Item {
	return []allocation.Item{{SKU: sku, Quantity: Amount(quantity)}}
}

// Now is the chain's clock. It stands still until Wait is called.
func (c *Chain) Now() time.Time { return Start.Add(time.Duration(c.elapsed.Load())) }

// Wait moves the clock on.
func (c *Chain) Wait(d time.Duration) { c.elapsed.Add(int64(d)) }

// Call has a new key each time.
func (c *Chain) Call() inventory.Call {
	return inventory.Call{Actor: Admin, Key: strconv.FormatInt(c.keys.Add(1), 10)}
}

// Exec changes the database behind the engine's back.
func (c *Chain) Exec(sql string, args ...any) { Must(c.primary.Exec(c.T.Context(), sql, args...)) }

// Warehouse adds or changes a warehouse.
func (c *Chain) Warehouse(code, zone string) {
	Must(c.PutWarehouse(c.T.Context(), c.Call(), code,
		allocation.WarehouseRequest{Name: "Shop " + code, TimeZone: zone}))
}

// Product adds or changes a product.
func (c *Chain) Product(sku string, request allocation.ProductRequest) {
	Must(c.PutProduct(c.T.Context(), c.Call(), sku, request))
}

// Stock receives units at a cost of 2 each, from the supplier "PO-" + lot. An empty expiry is undated.
func (c *Chain) Stock(warehouse, sku, lot, expiresOn, quantity string) allocation.ID {
	line := allocation.ReceiptLine{
		Item: allocation.Item{SKU: sku, Lot: lot, Quantity: Amount(quantity)}, UnitCost: Amount("2"),
		NoExpiry: expiresOn == "",
	}
	if expiresOn != "" {
		line.ExpiresOn = allocation.MustDate(expiresOn)
	}
	request := allocation.ReceiptRequest{
		Warehouse: warehouse, SupplierRef: "PO-" + lot, Lines: []allocation.ReceiptLine{line},
	}
	return Value(c.Receive(c.T.Context(), c.Call(), request)).Batches[0].ID
}

// Order places an order.
func (c *Chain) Order(request allocation.OrderRequest) allocation.Allocation {
	return Value(c.Allocate(c.T.Context(), c.Call(), request))
}

// Sell sells one SKU.
func (c *Chain) Sell(warehouse, sku, quantity string) allocation.ID {
	return c.Order(allocation.OrderRequest{Warehouse: warehouse, Lines: Items(sku, quantity)}).ID
}

// Hold holds one SKU without a deadline.
func (c *Chain) Hold(warehouse, sku, quantity string) allocation.ID {
	return c.Order(allocation.OrderRequest{
		Warehouse: warehouse, Lines: Items(sku, quantity), Mode: allocation.Hold, HoldSeconds: new(0),
	}).ID
}

// Change adjusts a batch by a quantity. It disposes of recalled units.
func (c *Chain) Change(batch allocation.ID, kind allocation.EntryKind, quantity string) {
	adjustment := allocation.Adjustment{Kind: kind, Reason: "because"}
	if quantity != "" {
		adjustment.Quantity = Amount(quantity)
	}
	if kind == allocation.Dispose {
		adjustment.From = allocation.RecalledBucket
	}
	Must(c.Adjust(c.T.Context(), c.Call(), batch, adjustment))
}

// Send dispatches a transfer.
func (c *Chain) Send(from, to, sku, quantity string) allocation.ID {
	lines := []allocation.TransferLine{{Item: Items(sku, quantity)[0]}}
	return Value(c.Dispatch(c.T.Context(), c.Call(), allocation.TransferRequest{From: from, To: to, Lines: lines})).ID
}

// Part names some units of a transfer.
func Part(sku, quantity string) allocation.SettleRequest {
	return allocation.SettleRequest{Reason: "because", Lines: []allocation.SettleLine{{Item: Items(sku, quantity)[0]}}}
}

// RecallLot recalls a lot of MILK in some warehouses, or with none given, in all.
func (c *Chain) RecallLot(lot string, warehouses ...string) allocation.ID {
	request := allocation.RecallRequest{
		SKU: "MILK", Reason: "listeria", Selection: allocation.Selection{Lots: []string{lot}}, Warehouses: warehouses,
	}
	return Value(c.Recall(c.T.Context(), c.Call(), request)).ID
}

// RepackInto makes a lot of another product of some units of a batch.
func (c *Chain) RepackInto(
	warehouse string, batch allocation.ID, used, sku, lot, made string,
) allocation.RepackOutcome {
	return Value(c.Repack(c.T.Context(), c.Call(), allocation.RepackRequest{
		Warehouse: warehouse, Inputs: []allocation.RepackInput{{BatchID: batch, Quantity: *Amount(used)}},
		Outputs: []allocation.RepackOutput{{Item: allocation.Item{SKU: sku, Lot: lot, Quantity: Amount(made)}}},
	}))
}
