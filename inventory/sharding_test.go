package inventory_test

import (
	"fmt"
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/events"
)

// sharded is another server, which sends the statements for Citus whatever the database is.
func (s shop) sharded(connections int32) shop {
	s.t.Helper()
	pool, err := database.NewPool(s.t.Context(), s.url, database.PoolOptions{Connections: connections})
	s.must(err)
	s.t.Cleanup(pool.Close)
	return s.serverOn(&database.Primary{Pool: pool, Sharded: true})
}

var splitOverAll = allocation.OrderRequest{FallbackWarehouses: []string{"W3", "W2"}, AllowSplit: true}

func TestWorkThatIsSplitByWarehouseBooksTheSame(t *testing.T) {
	s := newShop(t).sharded(4)
	stockThreeWarehouses(s)
	s.deliver(receiptLine("EGGS 4 E 2027-04-01"), receiptLine("EGGS 4 F 2027-05-01"),
		receiptLine("HAM 1.5 H 2027-04-02")).ok()
	s.arrive(s.dispatch("EGGS 6", "HAM 1").ok().ID).ok()
	terms := splitOverAll
	terms.Mode = allocation.Hold
	order := s.order(terms, "MILK 8", "EGGS 7").ok()
	s.wantPicks(order, "2 one, 5 three, 1 two, 2 F, 4 E, 1 F")
	s.recall("one")
	everything := s.recallBy(allocation.RecallRequest{
		SKU: "MILK", Selection: allocation.Selection{AllLots: true}, Warehouses: []string{"W1"},
	}).ok()
	s.wantPicks(s.confirm(order.ID).ok(), "5 three, 3 two, 2 F, 4 E, 1 F")
	s.lift(everything.ID).ok()
	s.sell("MILK 1").refused(fault.InsufficientStock)
	s.wantRows("1 one 2 recalled, 2 two 2 active, 3 three 0 active",
		`SELECT warehouse_id, lot, quantity, status FROM batches WHERE sku = 'MILK' ORDER BY 1`)
}

func TestShardedGroupKeepsToOneWarehouseAndEachHoldToItsOwnBatches(t *testing.T) {
	s := newShop(t).sharded(2) // which makes one lane
	s.deliver(receiptLine("MILK 1 A 2027-04-01"), receiptLine("MILK 9 B 2027-05-01")).ok()
	s.in("W2").receive("MILK 9 C 2027-04-01")
	s.in("W2").sell("MILK 1").ok()
	hold := func(warehouse, line string) func() orderReply {
		return func() orderReply { return s.in(warehouse).order(allocation.OrderRequest{Mode: allocation.Hold}, line) }
	}
	before := s.metric("fefo_group_size_count")
	replies := s.inOneGroup(hold("W1", "MILK 2"), hold("W2", "MILK 1"), hold("W1", "MILK 1"), hold("W2", "MILK 2"),
		hold("W1", "MILK 3"))
	for i, want := range []string{"1 A, 1 B", "1 C", "1 B", "2 C", "3 B"} {
		s.wantPicks(replies[i].ok(), want)
	}
	const toStall = 2
	s.want("groups", s.metric("fefo_group_size_count")-before-toStall, "2")
	s.want("still queued", s.metric("fefo_queue_depth"), "0")
	s.wantRows("1 2, 1 1, 1 1, 2 1, 2 1",
		`SELECT warehouse_id, count(batch_id) FROM allocation_parts GROUP BY 1, allocation_id ORDER BY 1,
			allocation_id`)
}

func TestEachOutboxRowLiesOnTheShardOfItsEvents(t *testing.T) {
	s := newShop(t).sharded(4)
	s.receive("MILK 2 A 2027-04-01")
	s.hold("MILK 1")
	s.exec(`DELETE FROM outbox`)
	s.recall("A")
	s.wantRows("0 {0}, 1 {1}", `SELECT warehouse_id, event_warehouses FROM outbox ORDER BY 1`)
}

func TestFeedKeepsEveryEventOfWorkAcrossWarehousesInOrder(t *testing.T) {
	s := newShop(t).sharded(8)
	s.receive("EGGS 99 E 2027-04-01")
	s.in("W2").receive("MILK 99 A 2027-04-01")
	s.in("W2").hold("MILK 1")
	done := later(func() bool {
		together(3, func(i int) {
			for range 5 {
				if i == 0 {
					s.lift(s.recall("A").ID).ok()
					s.in("W2").hold("MILK 1")
				} else {
					s.arrive(s.dispatch("EGGS 1").ok().ID).ok()
				}
			}
		})
		return true
	})
	feed, versions, cursor, seen := events.New(s.db.Pool, nil), map[string]int64{}, "", 0
	for last := false; !last; {
		last = len(done) > 0
		page, err := feed.List(t.Context(), access.System, cursor, events.MaxLimit)
		s.must(err)
		for _, event := range page.Items {
			if event.Version <= versions[event.ObjectID] {
				t.Errorf("%s of %s has version %d, after %d", event.Type, event.ObjectID, event.Version,
					versions[event.ObjectID])
			}
			versions[event.ObjectID] = event.Version
		}
		cursor, seen = page.NextCursor, seen+len(page.Items)
	}
	s.wantRows(fmt.Sprint(seen), `SELECT count(event_type) FROM operations`)
}

func TestShardedRecallWaitsForAnIntakeOfItsSKUAndOfNoOther(t *testing.T) {
	s := newShop(t)
	clerk, office := s.sharded(4), s.sharded(4)
	var recall <-chan reply[allocation.RecallOutcome]
	clerk.betweenTrips(func() {
		if recall == nil && s.lockedRows("products") > 0 {
			office.recallBy(allocation.RecallRequest{SKU: "EGGS", Selection: allocation.Selection{AllLots: true}}).ok()
			recall = later(func() reply[allocation.RecallOutcome] {
				return office.recallBy(allocation.RecallRequest{
					SKU: "MILK", Selection: allocation.Selection{AllLots: true},
				})
			})
			s.await("the recall to wait", func() bool { return s.someoneWaits() || len(recall) > 0 })
		}
	}, func() { clerk.in("W2").receive("MILK 5 A 2027-04-01") })
	if recall == nil {
		t.Fatal("the receipt did not lock its product")
	}
	(<-recall).ok()
	s.wantRows("recalled", `SELECT status FROM batches`)
}
