package query_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/stocktest"
	"github.com/fefo/fefo/inventory/query"
)

// largeItems documents, of a little over a quarter of a page each, make two pages.
const largeItems = 6

// bulky is long in bytes, which makes a document large without many lines.
var bulky = strings.Repeat("🥛", allocation.MaxLot)

// wantShortPages reads a list to its end. It must have the ids, on a page that ends early and a last one.
func wantShortPages[T any](t *testing.T, ids []allocation.ID, idOf func(T) allocation.ID,
	get func(query.Paging) (query.Page[T], error),
) {
	t.Helper()
	var sizes []int
	items := must(query.EveryItem(func(paging query.Paging) (query.Page[T], error) {
		page, err := get(paging)
		sizes = append(sizes, len(page.Items))
		return page, err
	}))
	if len(sizes) != 2 || slices.Contains(sizes, 0) {
		t.Errorf("the pages have %v items", sizes)
	}
	if !slices.EqualFunc(items, ids, func(item T, id allocation.ID) bool { return idOf(item) == id }) {
		t.Errorf("got %d items, which are not %v", len(items), ids)
	}
}

func newestFirst(ids []allocation.ID) []allocation.ID {
	ids = slices.Clone(ids)
	slices.Reverse(ids)
	return ids
}

func TestPagesOfLargeOrdersEndEarlyAndMissNothing(t *testing.T) {
	c, r, ctx := newChain(t)
	c.Stock("W1", "MILK", bulky, "2027-04-01", "10000")
	order := allocation.OrderRequest{
		Warehouse: "W1", Mode: allocation.Hold, HoldSeconds: new(0),
		Lines: slices.Repeat(stocktest.Items("MILK", "1"), allocation.MaxLines),
	}
	var ids []allocation.ID
	for range largeItems {
		ids = append(ids, c.Order(order).ID)
		c.Wait(time.Hour)
	}
	idOf := func(a allocation.Allocation) allocation.ID { return a.ID }
	wantShortPages(t, newestFirst(ids), idOf, func(p query.Paging) (query.Page[allocation.Allocation], error) {
		return r.Allocations(ctx, viewer, query.AllocationFilter{Paging: p})
	})
	wantShortPages(t, ids[:5], idOf, func(p query.Paging) (query.Page[allocation.Allocation], error) {
		return r.Holds(ctx, viewer, query.HoldFilter{OlderThanMinutes: 90, Paging: p})
	})
	if queued := must(r.PickingQueue(ctx, viewer, query.QueueFilter{})).Items; len(queued) != len(ids) {
		t.Errorf("the queue, whose items are small, has %d of %d orders", len(queued), len(ids))
	}
	oldest := must(r.Holds(ctx, viewer, query.HoldFilter{OlderThanMinutes: largeItems*60 - 30}))
	if len(oldest.Items) != 1 || oldest.NextCursor != "" {
		t.Errorf("%d holds are that old, and the cursor is %q", len(oldest.Items), oldest.NextCursor)
	}
}

func TestPagesOfLargeTransfersEndEarlyAndReportsStillCountThemAll(t *testing.T) {
	c, r, ctx := newChain(t)
	line := allocation.ReceiptLine{Item: stocktest.Items("MILK", "1")[0], UnitCost: stocktest.Amount("2")}
	line.Lot, line.NoExpiry = bulky, true
	var ids []allocation.ID
	for range largeItems {
		lines := slices.Repeat([]allocation.ReceiptLine{line}, allocation.MaxLines)
		must(c.Receive(ctx, c.Call(), allocation.ReceiptRequest{Warehouse: "W1", Lines: lines}))
		ids = append(ids, c.Send("W1", "W2", "MILK", fmt.Sprint(allocation.MaxLines)))
	}
	wantShortPages(t, newestFirst(ids), func(transfer allocation.Transfer) allocation.ID { return transfer.ID },
		func(p query.Paging) (query.Page[allocation.Transfer], error) {
			return r.Transfers(ctx, viewer, query.TransferFilter{Paging: p})
		})
	value := must(r.Valuation(ctx, viewer, query.WarehouseFilter{}))
	want(t, value.Total.InTransit.String(), fmt.Sprint(2*largeItems*allocation.MaxLines))
}

func TestPagesOfLargeRecallsEndEarlyAndMissNothing(t *testing.T) {
	c, r, ctx := newChain(t)
	var ids []allocation.ID
	for range largeItems {
		ids = append(ids, c.RecallLot("A"))
	}
	// Starting recalls of so many lots would take most of the test's time.
	c.Exec(`UPDATE recalls SET document = jsonb_set(document, '{lots}',
		(SELECT jsonb_agg(n || repeat('𠀀', 135)) FROM generate_series(1, 1000) n))`)
	wantShortPages(t, newestFirst(ids), func(recall query.Recall) allocation.ID { return recall.ID },
		func(p query.Paging) (query.Page[query.Recall], error) {
			return r.Recalls(ctx, viewer, query.RecallFilter{Paging: p})
		})
}
