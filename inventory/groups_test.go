package inventory_test

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/runner"
)

func TestGroupIsPlannedInArrivalOrderAndOutlivesItsBadOrders(t *testing.T) {
	s := newShop(t)
	a, b := s.receive("MILK 3 A 2027-04-01"), s.receive("MILK 4 B 2027-05-01")
	held := s.hold("MILK 2")
	replies := s.inOneGroup(
		func() orderReply { return s.sell("MILK 2") },
		func() orderReply { return s.sell("MILK 1", "TOFU 1") },
		func() orderReply { return s.sell("MILK 1", "EGGS 1") },
		func() orderReply { return s.sell("MILK 0.5") },
		func() orderReply { return s.release(held) },
		func() orderReply { return s.confirm(held) },
		func() orderReply { return s.sell("MILK 3") },
	)
	s.wantPicks(replies[0].ok(), "1 A, 1 B")
	replies[1].refused(fault.UnknownProduct)
	replies[2].refused(fault.InsufficientStock)
	replies[3].invalid("lines[0].quantity")
	replies[4].ok()
	replies[5].refused(fault.InvalidState)
	s.wantPicks(replies[6].ok(), "2 A, 1 B")
	s.wantBatch(a, "quantity=0 locked=0")
	s.wantBatch(b, "quantity=2")
	s.wantRows("1",
		`SELECT count(DISTINCT xmin::text) FROM ledger WHERE warehouse_id = 1 AND kind IN ('sale', 'release')`)
}

func TestOrderThatTheDatabaseRejectsFailsAlone(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 9 A 2027-04-01")
	s.exec(`ALTER TABLE allocations ADD CHECK (order_ref <> 'poison')`)
	good := func() orderReply { return s.sell("MILK 1") }
	replies := s.inOneGroup(good, func() orderReply {
		return s.order(allocation.OrderRequest{OrderRef: "poison"}, "MILK 5")
	}, good)
	replies[0].ok()
	replies[2].ok()
	if replies[1].err == nil {
		t.Error("an order that was not stored was acknowledged")
	}
	s.wantBatch(a, "quantity=7")
}

func TestDeadlockIsRetriedAndCounted(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 5 A 2027-04-01")
	s.exec(`CREATE SEQUENCE attempts`)
	if s.db.Sharded {
		s.exec(`SELECT run_command_on_workers('CREATE SEQUENCE attempts')`)
	}
	s.trigger(`TRIGGER deadlock AFTER INSERT ON allocations FOR EACH ROW`,
		`IF nextval('attempts') = 1 THEN RAISE deadlock_detected; END IF`)
	s.sell("MILK 1").ok()
	s.want("deadlocks", s.metric("fefo_deadlocks_total"), "1")
	s.wantBatch(a, "quantity=4")
}

func TestFullQueueRefusesAtOnceAndAbandonedOrdersAreNotSold(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 5 A 2027-04-01")
	resume := s.stall()
	ctx, hangUp := context.WithCancel(t.Context())
	var buyers sync.WaitGroup
	var refused atomic.Int32
	for range runner.MaxWaiting + 3 {
		buyers.Go(func() {
			if _, err := s.store.Allocate(ctx, s.call(), allocation.OrderRequest{Warehouse: "W1",
				Lines: items("MILK 1")}); fault.CodeOf(err) == fault.Overloaded {
				refused.Add(1)
			}
		})
	}
	s.await("the surplus to be refused", func() bool { return refused.Load() >= 3 })
	hangUp()
	resume()
	buyers.Wait()
	s.wantBatch(a, "quantity=5")
}

func TestOrderOverThousandsOfBatchesLeavesItsGroup(t *testing.T) {
	s := newShop(t)
	for range 3 {
		s.deliver(slices.Repeat([]allocation.ReceiptLine{receiptLine("MILK 1 A 2027-04-01")}, 1000)...).ok()
	}
	s.receive("EGGS 100 E 2027-04-01")
	eggs := func() orderReply { return s.sell("EGGS 1") }
	beside := func(large func() orderReply) orderReply {
		replies := s.inOneGroup(eggs, large, eggs)
		s.wantRows("1 2", `SELECT count(DISTINCT xmin::text) || ' ' || count(*) FROM ledger
			WHERE warehouse_id = 1 AND xmin::text = (SELECT xmin::text FROM ledger WHERE warehouse_id = 1
			AND reference_id = $1)`, replies[0].ok().ID.Number)
		return replies[1]
	}
	beside(func() orderReply { return s.sell("MILK 3001") }).refused(fault.InsufficientStock)
	hold := beside(func() orderReply {
		return s.order(allocation.OrderRequest{Mode: allocation.Hold}, "MILK 2900 A")
	}).ok()
	s.want("picks", len(beside(func() orderReply { return s.confirm(hold.ID) }).ok().Lines[0].Picks), "2900")
}

func TestOrderOverTooManyBatchesIsRefused(t *testing.T) {
	s := newShop(t)
	rows := make([]string, allocation.MaxPicks+1)
	for i := range rows {
		rows[i] = fmt.Sprintf("MILK,L%d,2027-04-01,1", i)
	}
	s.importRows("", rows...).ok()
	s.sell(fmt.Sprint("MILK ", len(rows))).invalid("lines")
}
