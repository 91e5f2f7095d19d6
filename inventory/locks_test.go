package inventory_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

func TestLockedSKUStallsNoOtherAndItsBuyersAreServedAfterwards(t *testing.T) {
	t.Parallel()
	for _, table := range []string{"batches", "shelves"} {
		t.Run(table, func(t *testing.T) {
			s := newShop(t)
			milk, eggs := s.receive("MILK 20 A 2027-04-01"), s.receive("EGGS 30 E 2027-04-01")
			s.receive("MILK 20 B 2027-05-01")
			unlock := s.lockFromOutside(`SELECT FROM ` + table +
				` WHERE warehouse_id = 1 AND sku = 'MILK' ORDER BY ctid LIMIT 1 FOR UPDATE`)
			var buyers []<-chan orderReply
			for range 20 {
				buyers = append(buyers, later(func() orderReply { return s.sell("EGGS 1", "MILK 1") }))
			}
			s.await("the buyers to meet the lock", func() bool {
				return s.metric("fefo_lock_timeouts_total") > 0 || len(buyers[0]) > 0
			})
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
	s.deliver(slices.Repeat([]allocation.ReceiptLine{receiptLine("MILK 5 A 2027-04-01")}, 200)...).ok()
	var shelves, batches, products int
	s.betweenTrips(func() {
		shelves, batches, products = max(shelves, s.lockedRows("shelves")), max(batches, s.lockedRows("batches")),
			max(products, s.lockedRows("products"))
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
			s.await("the sale to wait", func() bool {
				return s.metric("fefo_lock_timeouts_total") > 0 || len(sale) > 0
			})
			s.pass(day)
		}
	}, func() { clerk.adjust(a, allocation.Unfreeze, "5").ok() })
	if sale == nil {
		t.Fatal("stock became sellable without its shelf's lock")
	}
	s.wantPicks((<-sale).ok(), "1 A")
}

func TestSaleReadsAFewRowsHoweverLongTheHistoryAndUpdatesInPlace(t *testing.T) {
	s := newShop(t)
	// The figures come back as an error, since on Citus they are a worker's, and about its shards.
	s.trigger(`TRIGGER measure AFTER INSERT ON operations FOR EACH ROW WHEN (new.key = 'measured')`, `RAISE 'work: %', (
		SELECT concat_ws(' ', sum(seq_tup_read + idx_tup_fetch) < 30, sum(n_tup_upd), sum(n_tup_hot_upd))
		FROM pg_stat_xact_user_tables WHERE relname ~ '^(batches|ledger|operations|allocations)')`)
	till := s.otherServer()
	for range 6 {
		till.sell("MILK 1").refused(fault.InsufficientStock) // its plans are made on empty tables
	}
	s.deliver(slices.Repeat([]allocation.ReceiptLine{receiptLine("MILK 1 gone 2027-04-01")}, 300)...).ok()
	together(300, func(int) { s.sell("MILK 1") })
	s.receive("MILK 9 live 2027-05-01") // last, so that its page has room even if another test holds up pruning
	if err := till.keyed("measured").sell("MILK 1").err; err == nil || !strings.Contains(err.Error(), "work: t 1 1 ") {
		t.Errorf("want few rows read and one heap-only update, got %v", err)
	}
	s.wantPicks(till.sell("MILK 1").ok(), "1 live")
}

func TestBasketReadsAFewRowsThoughItWasPlannedOnASmallTable(t *testing.T) {
	s := newShop(t)
	s.trigger(`TRIGGER measure AFTER INSERT ON operations FOR EACH ROW WHEN (new.key = 'measured')`, `RAISE 'few: %', (
		SELECT sum(pg_stat_get_xact_tuples_returned(oid)) < 50 FROM pg_class WHERE relname ~ '^batches')`)
	s.receive("MILK 99 A 2027-04-01")
	s.receive("EGGS 98 E 2027-04-01")
	s.exec(`ANALYZE batches`)
	till := s.otherServer()
	for range 7 {
		till.sell("MILK 1", "EGGS 1").ok()
	}
	s.deliver(slices.Repeat([]allocation.ReceiptLine{receiptLine("HAM 1 H 2027-04-01")}, 1000)...).ok()
	if err := till.keyed("measured").sell("MILK 1", "EGGS 1").err; err == nil ||
		!strings.Contains(err.Error(), "few: t") {
		t.Errorf("want few rows read, got %v", err)
	}
}
