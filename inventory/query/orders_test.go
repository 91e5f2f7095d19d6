package query_test

import (
	"testing"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/inventory/internal/stocktest"
	"github.com/fefo/fefo/inventory/query"
)

func refOf(a allocation.Allocation) string { return a.OrderRef }

func TestOrdersAreListedNewestFirstAndQueuedOldestFirst(t *testing.T) {
	c, r, ctx := newChain(t)
	milk := c.Stock("W1", "MILK", "A", "2027-04-01", "10")
	eggs := c.Stock("W1", "EGGS", "E", "2027-04-01", "2")
	place := func(ref, sku string, mode allocation.Mode) allocation.ID {
		c.Wait(time.Minute)
		return c.Order(allocation.OrderRequest{
			Warehouse: "W1", OrderRef: ref, Mode: mode, Lines: stocktest.Items(sku, "2"),
		}).ID
	}
	picked := place("picked", "MILK", allocation.Hold)
	place("sold", "MILK", allocation.Sell)
	place("short", "EGGS", allocation.Hold)
	must(c.Pick(ctx, c.Call(), picked, allocation.PickRequest{BatchID: milk, Quantity: allocation.Int(2)}))
	c.Change(eggs, allocation.Damage, "1")

	for filter, expected := range map[query.AllocationFilter][]string{
		{}: {"short", "sold", "picked"}, {Status: "held"}: {"short", "picked"}, {OrderRef: "sold"}: {"sold"},
		{Warehouse: "W2"}: nil,
	} {
		wantRows(t, everyPage(t, func(p query.Paging) (query.Page[allocation.Allocation], error) {
			filter.Paging = p
			return r.Allocations(ctx, viewer, filter)
		}), refOf, expected...)
	}
	for filter, expected := range map[query.HoldFilter][]string{
		{}: {"picked", "short"}, {Short: true}: {"short"}, {OlderThanMinutes: 2}: {"picked"},
	} {
		wantRows(t, everyPage(t, func(p query.Paging) (query.Page[allocation.Allocation], error) {
			filter.Paging = p
			return r.Holds(ctx, viewer, filter)
		}), refOf, expected...)
	}
	wantRows(t, everyPage(t, func(p query.Paging) (query.Page[query.QueuedOrder], error) {
		return r.PickingQueue(ctx, viewer, query.QueueFilter{Paging: p})
	}), func(q query.QueuedOrder) string {
		return line(q.OrderRef, q.Items, q.ItemsDone, q.Picking, q.Short)
	}, "picked 1 1 true false", "short 1 0 false true")
	want(t, line(must(r.Overview(ctx, viewer, query.WarehouseFilter{})).Open), "{2 1 0 0 0 0}")
}

func TestDiscrepanciesAreOpenUntilResolved(t *testing.T) {
	c, r, ctx := newChain(t)
	sale := c.Order(allocation.OrderRequest{Warehouse: "W1", Mode: allocation.Offline, SoldAt: c.Now(),
		Lines: append(stocktest.Items("MILK", "1"), stocktest.Items("EGGS", "2")...)})
	must(c.ResolveDiscrepancy(ctx, c.Call(), sale.Discrepancies[0].ID, allocation.ReasonRequest{Reason: "counted"}))
	milk, eggs := line(sale.ID, "MILK 1 counted false"), line(sale.ID, "EGGS 2  true")
	for status, expected := range map[string][]string{"": {eggs, milk}, "open": {eggs}, "resolved": {milk}} {
		wantRows(t, everyPage(t, func(p query.Paging) (query.Page[allocation.Discrepancy], error) {
			return r.Discrepancies(ctx, inW1, query.DiscrepancyFilter{Status: status, Paging: p})
		}), func(d allocation.Discrepancy) string {
			return line(d.AllocationID, d.SKU, d.Quantity, d.Resolution, d.ResolvedAt.IsZero())
		}, expected...)
	}
	want(t, line(len(must(r.Discrepancies(ctx, inW2, query.DiscrepancyFilter{})).Items)), "0")
}

func TestOnlyALimitedActorIsSparedWhatAFirstFormatOrderCountedElsewhere(t *testing.T) {
	c, r, ctx := newChain(t)
	c.Change(c.Stock("W1", "MILK", "A", "2027-04-01", "3"), allocation.Freeze, "2")
	partial := allocation.OrderRequest{Warehouse: "W1", AllowPartial: true, Lines: stocktest.Items("MILK", "2")}
	id, limited := c.Order(partial).ID, viewer
	limited.Warehouses = []string{"W1"}
	frozen := func(actor access.Actor) allocation.Amount {
		return must(r.Allocation(ctx, actor, id)).Shortages[0].Blocked.Frozen
	}
	want(t, line(frozen(viewer), frozen(limited)), "2 2")
	c.Exec(`UPDATE eras SET first_id = $1`, id.Number+1)
	want(t, line(frozen(viewer), frozen(limited)), "2 0")
}
