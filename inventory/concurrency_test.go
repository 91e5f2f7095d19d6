package inventory_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory"
)

// rush sends one order for each buyer at once, over two servers. One buyer in
// twenty sends it to both. It checks that those got one answer, and returns each buyer's.
func rush(s shop, buyers int, buy func(till shop, buyer int) orderReply) []orderReply {
	s.t.Helper()
	servers := []shop{s, s.otherServer()}
	replies := make([]orderReply, buyers+buyers/20)
	together(len(replies), func(i int) {
		buyer, server := i, i%2
		if i >= buyers {
			buyer, server = (i-buyers)*20, 1
		}
		replies[i] = buy(servers[server].keyed(fmt.Sprint("buyer-", buyer)), buyer)
	})
	for i, retry := range replies[buyers:] {
		wantSameAnswer(replies[i*20], retry)
	}
	for _, answer := range replies {
		if answer.err != nil {
			answer.refused(fault.InsufficientStock)
		}
	}
	s.want("deadlocks", servers[0].metric("fefo_deadlocks_total")+servers[1].metric("fefo_deadlocks_total"), "0")
	return replies[:buyers]
}

func TestTwoHundredBuyersGetExactlyTheHundredUnits(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 40 A 2027-04-01")
	s.receive("MILK 60 B 2027-05-01")
	buy := func(till shop, _ int) orderReply { return till.sell("MILK 1") }
	first := rush(s, 200, buy)

	s.receive("MILK 100 C 2027-06-01")
	for buyer, again := range rush(s, 200, buy) {
		wantSameAnswer(first[buyer], again)
	}
	s.wantRows("A 0, B 0, C 100", `SELECT lot, quantity FROM batches ORDER BY lot`)
	s.wantRows("100", `SELECT count(*) FROM allocations`)
	s.wantRows("100 100 -100", `SELECT count(*), count(DISTINCT reference_id), sum(quantity_change) FROM ledger WHERE kind = 'sale'`)
	s.wantRows("f 100, t 100", `SELECT refused, count(*) FROM operations WHERE key LIKE 'buyer-%' GROUP BY 1 ORDER BY 1`)
}

func TestSixHundredBuyersWithFallbacksGetExactlyThreeWarehousesStock(t *testing.T) {
	s := newShop(t)
	codes := []string{"W1", "W2", "W3"}
	for _, code := range codes {
		s.in(code).receive("MILK 100 A 2027-04-01")
	}
	rush(s, 600, func(till shop, buyer int) orderReply {
		return till.in(codes[buyer%3]).order(inventory.OrderRequest{FallbackWarehouses: []string{codes[(buyer+2)%3], codes[(buyer+1)%3]}}, "MILK 1")
	})
	s.wantRows("0, 0, 0", `SELECT quantity FROM batches`)
	s.wantRows("300", `SELECT count(*) FROM allocations`)
	s.wantRows("300 300", `SELECT count(*), count(DISTINCT reference_id) FROM ledger WHERE kind = 'sale'`)
}

func TestTwoTillsCannotBothTakeThreeOfFive(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 5 A 2027-04-01")
	rush(s, 2, func(till shop, _ int) orderReply { return till.sell("MILK 3") })
	s.wantBatch(a, "quantity=2 sellable=2")
}

func TestOppositeLineOrdersDoNotDeadlock(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 100 A 2027-04-01")
	s.receive("EGGS 100 E 2027-04-01")
	baskets := [][]string{{"MILK 1", "EGGS 1"}, {"EGGS 1", "MILK 1"}}
	rush(s, 40, func(till shop, buyer int) orderReply { return till.sell(baskets[buyer%2]...) })
	s.wantRows("60, 60", `SELECT quantity FROM batches`)
}

// Baskets allow partial, so where each batch ends does not depend on who came first.
func TestConcurrentBasketsEndWhereASequentialModelSays(t *testing.T) {
	const skus, lotsEach, tills, basketsEach = 12, 5, 32, 12
	s := newShop(t)
	random := rand.New(rand.NewPCG(1, 2))
	type lot struct {
		sku, name      string
		days, quantity int
	}
	var lots []lot
	var delivery []inventory.ReceiptLine
	for i := range skus * lotsEach {
		l := lot{fmt.Sprint("P", i%skus), fmt.Sprintf("L%02d", i), random.IntN(8) - 1, 10 + random.IntN(90)}
		if i < skus {
			s.putProduct(l.sku, inventory.ProductRequest{Name: l.sku}).ok()
		}
		expiry := opening.AddDate(0, 0, l.days).Format(time.DateOnly)
		lots, delivery = append(lots, l), append(delivery, receiptLine(fmt.Sprintf("%s %d %s %s total=100", l.sku, l.quantity, l.name, expiry)))
	}
	s.deliver(delivery...).ok()

	slices.SortStableFunc(lots, func(a, b lot) int { return cmp.Compare(a.days, b.days) })
	baskets := make([][]string, tills*basketsEach)
	for i := range baskets {
		for range 1 + random.IntN(5) {
			sku, wanted := fmt.Sprint("P", random.IntN(skus)), 1+random.IntN(3)
			baskets[i] = append(baskets[i], fmt.Sprint(sku, " ", wanted))
			for j := range lots {
				if l := &lots[j]; l.sku == sku && l.days >= 0 {
					taken := min(wanted, l.quantity)
					l.quantity, wanted = l.quantity-taken, wanted-taken
				}
			}
		}
	}
	servers := []shop{s, s.otherServer()}
	together(tills, func(till int) {
		for _, basket := range baskets[till*basketsEach:][:basketsEach] {
			if err := servers[till%2].order(inventory.OrderRequest{AllowPartial: true}, basket...).err; err != nil && fault.CodeOf(err) != fault.InsufficientStock {
				t.Error(err)
			}
		}
	})
	left := map[string]bool{}
	for _, l := range lots {
		left[fmt.Sprint(l.name, " ", l.quantity)] = true
	}
	s.wantRows(strings.Join(slices.Sorted(maps.Keys(left)), ", "), `SELECT lot, quantity FROM batches ORDER BY lot`)
}

func TestLockedSKUStallsNoOtherAndItsBuyersAreServedAfterwards(t *testing.T) {
	t.Parallel()
	for _, table := range []string{"batches", "shelves"} {
		t.Run(table, func(t *testing.T) {
			s := newShop(t)
			milk, eggs := s.receive("MILK 20 A 2027-04-01"), s.receive("EGGS 30 E 2027-04-01")
			s.receive("MILK 20 B 2027-05-01")
			unlock := s.lockFromOutside(`SELECT FROM ` + table + ` WHERE sku = 'MILK' ORDER BY ctid LIMIT 1 FOR UPDATE`)
			var buyers []<-chan orderReply
			for range 20 {
				buyers = append(buyers, later(func() orderReply { return s.sell("EGGS 1", "MILK 1") }))
			}
			s.await("the buyers to meet the lock", func() bool { return s.metric("fefo_lock_timeouts_total") > 0 || len(buyers[0]) > 0 })
			for range 10 {
				s.sell("EGGS 1").ok()
			}
			s.wantRows("10", `SELECT count(*) FROM allocations`)
			unlock()
			for _, buyer := range buyers {
				s.wantPicks((<-buyer).ok(), "1 E, 1 A")
			}
			s.wantBatch(milk, "quantity=0")
			s.wantBatch(eggs, "quantity=0")
		})
	}
}

func TestSaleDecidesUnderLocksOnItsShelfAndOnlyTheBatchesThatItNeeds(t *testing.T) {
	s := newShop(t)
	s.deliver(slices.Repeat([]inventory.ReceiptLine{receiptLine("MILK 5 A 2027-04-01")}, 200)...).ok()
	var shelves, batches, products int
	s.betweenTrips(func() {
		shelves, batches, products = max(shelves, s.lockedRows("shelves")), max(batches, s.lockedRows("batches")), max(products, s.lockedRows("products"))
	}, func() { s.sell("MILK 1").ok() })
	if shelves != 1 || batches < 1 || batches > 20 || products != 0 {
		t.Errorf("the sale locked %d shelves, %d batches and %d products", shelves, batches, products)
	}
}

func TestSaleThatWaitedSeesStockAndDateAsTheyAreAfterTheWait(t *testing.T) {
	s := newShop(t)
	s.receive("MILK 5 today 2027-03-10")
	a := s.receive("MILK 5 A 2027-04-01")
	s.receive("MILK 5 B 2027-05-01")
	s.adjust(a, allocation.Freeze, "5").ok()
	clerk := s.otherServer()
	var sale <-chan orderReply
	clerk.betweenTrips(func() {
		if sale == nil && s.lockedRows("shelves") > 0 {
			sale = later(func() orderReply { return s.sell("MILK 1") })
			s.await("the sale to wait", func() bool { return s.metric("fefo_lock_timeouts_total") > 0 || len(sale) > 0 })
			s.pass(day)
		}
	}, func() { clerk.adjust(a, allocation.Unfreeze, "5").ok() })
	if sale == nil {
		t.Fatal("stock became sellable without its shelf's lock")
	}
	s.wantPicks((<-sale).ok(), "1 A")
}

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
	s.wantRows("1", `SELECT count(DISTINCT xmin::text) FROM ledger WHERE kind IN ('sale', 'release')`)
}

func TestOrderThatTheDatabaseRejectsFailsAlone(t *testing.T) {
	s := newShop(t)
	a := s.receive("MILK 9 A 2027-04-01")
	s.exec(`ALTER TABLE allocations ADD CHECK (order_ref <> 'poison')`)
	good := func() orderReply { return s.sell("MILK 1") }
	replies := s.inOneGroup(good, func() orderReply { return s.order(inventory.OrderRequest{OrderRef: "poison"}, "MILK 5") }, good)
	replies[0].ok()
	replies[2].ok()
	if replies[1].err == nil {
		t.Error("an order that was not stored was acknowledged")
	}
	s.wantBatch(a, "quantity=7")
}

func TestSaleReadsAFewRowsHoweverLongTheHistoryAndUpdatesInPlace(t *testing.T) {
	s := newShop(t)
	s.exec(`CREATE TABLE work (rows_read numeric, updates numeric, heap_only numeric);
		CREATE FUNCTION note_work() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			INSERT INTO work SELECT sum(seq_tup_read + idx_tup_fetch), sum(n_tup_upd), sum(n_tup_hot_upd)
			FROM pg_stat_xact_user_tables WHERE relname IN ('batches', 'ledger', 'operations', 'allocations');
			RETURN NULL;
		END $$;
		CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT ON allocations INITIALLY DEFERRED
			FOR EACH ROW WHEN (new.order_ref = 'measured') EXECUTE FUNCTION note_work()`)
	till := s.otherServer()
	for range 6 {
		till.sell("MILK 1").refused(fault.InsufficientStock) // its plans are made on empty tables
	}
	s.receive("MILK 9 live 2027-05-01")
	s.deliver(slices.Repeat([]inventory.ReceiptLine{receiptLine("MILK 1 gone 2027-04-01")}, 300)...).ok()
	together(300, func(int) { s.sell("MILK 1") })
	s.wantPicks(till.order(inventory.OrderRequest{OrderRef: "measured"}, "MILK 1").ok(), "1 live")
	s.wantRows("t 1 1", `SELECT rows_read < 30, updates, heap_only FROM work`)
}
