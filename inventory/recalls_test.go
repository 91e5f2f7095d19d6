package inventory_test

import (
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

var allLots = allocation.RecallRequest{Selection: allocation.Selection{AllLots: true}}

const statusesSQL = `SELECT status FROM batches ORDER BY id`

func (s shop) checkShelf(id allocation.ID) reply[allocation.Recall] {
	return sendTo(s, s.store.CheckShelf, id, allocation.ShelfCheckRequest{
		Warehouse: s.warehouse, Reason: "none found", SetAside: true,
	})
}

func TestRecallMovesHoldsOldestFirstAndListsThoseLeftShort(t *testing.T) {
	s := newShop(t)
	a, b := s.receive("MILK 9 A 2027-04-01"), s.receive("MILK 3 B 2027-05-01")
	s.receive("EGGS 1 E 2027-04-01")
	moved, short, named := s.hold("MILK 2", "EGGS 1"), s.hold("MILK 2"), s.hold("MILK 2 A")
	outcome := s.otherServer().recall("A")
	s.want("moved", outcome.MovedHolds, fmt.Sprintf("[{%s W1    0}]", moved))
	s.want("short", outcome.ShortHolds, fmt.Sprintf("[{%s W1    1} {%s W1    2}]", short, named))
	s.want("version", s.stored(moved).Version, "2")
	s.wantBatch(a, "locked=0 status=recalled")
	s.wantBatch(b, "locked=3")
	s.wantPicks(s.confirm(moved).ok(), "2 B, 1 E")
}

func TestDrillReportsEverythingAndChangesNothing(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 5 A 2027-04-01")
	s.hold("MILK 2")
	const everything = `SELECT (SELECT b::text FROM batches b), (SELECT count(*) FROM ledger), (SELECT count(*)
		FROM operations), (SELECT count(*) FROM recalls),
		(SELECT version FROM allocations), (SELECT unchecked_recalls FROM shelves)`
	before, request := s.query(everything), allLots
	request.Drill = true
	drill := s.recallBy(request).ok()
	s.want("status, batches, short holds", []any{drill.Status, len(drill.Batches), len(drill.ShortHolds)},
		"[drill 1 1]")
	s.wantRows(before, everything)
}

func TestRecallCatchesReturnsAndStockInTransit(t *testing.T) {
	s := newShop(t)
	sold, sent := s.receive("MILK 2 A 2027-04-01"), s.receive("MILK 2 A 2027-04-01")
	sale, transfer := s.sell("MILK 2").ok().ID, s.dispatch("MILK 2").ok().ID
	s.want("in transit", s.recall("A").InTransit, fmt.Sprintf("[{%s W1 W2  A 2}]", transfer))
	sendTo(s, s.store.Return, sale, allocation.ReturnRequest{Lines: items("MILK 2"), Restock: true}).ok()
	s.arrive(transfer, "MILK 1").ok()
	sendTo(s, s.store.CancelTransfer, transfer, settling()).ok()
	s.wantBatch(sold, "quantity=2 status=recalled")
	s.wantBatch(sent, "quantity=1 status=recalled")
	s.wantRows("A 1 0 0 recalled", arrivedSQL)
}

func TestBatchIsFreeWhenItsLastRecallIsLifted(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 5 A 2027-04-01")
	s.receive("MILK 5 B 2027-05-01")
	narrow, wide := s.recall("A").ID, s.recallBy(allLots).ok().ID
	s.as("warehouse").lift(wide).refused(fault.Forbidden)
	steps := s.as("quality").lift(wide).ok().Steps
	s.want("steps", []any{
		len(steps), steps[0].Kind, steps[0].Actor, steps[0].Reason, steps[1].Kind, steps[1].Actor, steps[1].Reason,
		steps[1].At,
	},
		fmt.Sprintf("[2 started ada listeria lifted quality cleared %v]", opening))
	s.lift(wide).refused(fault.InvalidState)
	s.wantRows("recalled, active", statusesSQL)
	s.lift(narrow).ok()
	s.wantBatch(s.receive("MILK 5 A 2027-06-01"), "status=active")
	sale := s.sell("MILK 1").ok()
	s.wantPicks(sale, "1 A")
	s.want("notices", sale.Notices, "[]")
}

func TestSalesCarryANoticeWhereTheLotEverWasUntilTheShelfIsChecked(t *testing.T) {
	s := newShop(t)
	for _, code := range []string{"W1", "W2"} {
		s.in(code).receive("MILK 1 A 2027-04-01")
		s.in(code).sell("MILK 1").ok()
	}
	for _, code := range []string{"W1", "W2", "W3"} {
		s.in(code).receive("MILK 9 B 2027-05-01")
	}
	order, recall := s.hold("MILK 1"), s.recall("A").ID
	noticesIn := func(code string) int { return len(s.in(code).sell("MILK 1").ok().Notices) }
	s.want("lots to check", s.confirm(order).ok().Notices[0].Lots, "[A]")
	s.want("notices", []int{noticesIn("W1"), noticesIn("W2"), noticesIn("W3")}, "[1 1 0]")
	s.want("steps", len(s.checkShelf(recall).ok().Steps), "2")
	s.checkShelf(recall).refused(fault.InvalidState)
	s.want("notices", []int{noticesIn("W1"), noticesIn("W2")}, "[0 1]")
}

func TestFirstReceiptAndRecallCannotMissEachOther(t *testing.T) {
	t.Parallel()
	receive := func(s shop) error { return s.deliver(receiptLine("MILK 5 A 2027-04-01")).err }
	recall := func(s shop) error { return s.recallBy(allLots).err }
	for name, calls := range map[string][2]func(shop) error{
		"receipt first": {receive, recall}, "recall first": {recall, receive},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			other := s.otherServer()
			var second <-chan error
			s.betweenTrips(func() {
				if second == nil && s.lockedRows("products") > 0 {
					second = later(func() error { return calls[1](other) })
					s.await("the second call to wait", func() bool { return len(second) > 0 || s.someoneWaits() })
					s.want("overtook the first", len(second) > 0, "false")
				}
			}, func() { s.must(calls[0](s)) })
			if second == nil {
				t.Fatal("the product was never locked")
			}
			s.must(<-second)
			s.wantRows("recalled", statusesSQL)
		})
	}
}

func TestNoSaleDrawsOnALotOnceItsRecallHasReplied(t *testing.T) {
	s := newShop(t)
	servers, codes := []shop{s, s.otherServer()}, []string{"W1", "W2"}
	for _, code := range codes {
		s.in(code).receive("MILK 1000000 A 2027-04-01")
		s.in(code).receive("MILK 1000000 B 2027-05-01")
	}
	var stop atomic.Bool
	var sales atomic.Int64
	load := later(func() bool {
		together(24, func(i int) {
			for till := servers[i%2].in(codes[i/2%2]); !stop.Load(); sales.Add(1) {
				answer := till.order(allocation.OrderRequest{Mode: []allocation.Mode{allocation.Sell, allocation.Sell,
					allocation.Hold}[i%3]}, "MILK 1")
				if order, _ := answer.Value(); order.Status == allocation.Held {
					answer = till.confirm(order.ID)
				}
				if answer.err != nil {
					t.Error(answer.err)
					return
				}
			}
		})
		return true
	})
	defer func() { stop.Store(true); <-load }()
	moreSales := func() {
		target := sales.Load() + 100
		s.await("more sales", func() bool { return sales.Load() >= target })
	}
	moreSales()
	caught := s.recall("A").Batches
	moreSales()
	s.want("batches", len(caught), "2")
	for _, b := range caught {
		s.wantBatch(b.ID, fmt.Sprintf("quantity=%s locked=0 status=recalled", b.Quantity))
		s.wantRows("0", `SELECT count(*) FROM ledger WHERE batch_id = $1 AND version > $2`, b.ID.Number, b.Version)
	}
}
