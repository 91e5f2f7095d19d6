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
	s.wantRows("100 100 -100",
		`SELECT count(*), count(DISTINCT reference_id), sum(quantity_change) FROM ledger WHERE kind = 'sale'`)
	s.wantRows("f 100, t 100",
		`SELECT refused, count(*) FROM operations WHERE key LIKE 'buyer-%' GROUP BY 1 ORDER BY 1`)
}

func TestSixHundredBuyersWithFallbacksGetExactlyThreeWarehousesStock(t *testing.T) {
	s := newShop(t)
	codes := []string{"W1", "W2", "W3"}
	for _, code := range codes {
		s.in(code).receive("MILK 100 A 2027-04-01")
	}
	rush(s, 600, func(till shop, buyer int) orderReply {
		return till.in(codes[buyer%3]).order(allocation.OrderRequest{FallbackWarehouses: []string{codes[(buyer+2)%3],
			codes[(buyer+1)%3]}}, "MILK 1")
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
	var delivery []allocation.ReceiptLine
	for i := range skus * lotsEach {
		l := lot{fmt.Sprint("P", i%skus), fmt.Sprintf("L%02d", i), random.IntN(8) - 1, 10 + random.IntN(90)}
		if i < skus {
			s.putProduct(l.sku, allocation.ProductRequest{Name: new(l.sku)}).ok()
		}
		expiry := opening.AddDate(0, 0, l.days).Format(time.DateOnly)
		lots, delivery = append(lots, l),
			append(delivery, receiptLine(fmt.Sprintf("%s %d %s %s total=100", l.sku, l.quantity, l.name, expiry)))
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
			if err := servers[till%2].order(allocation.OrderRequest{AllowPartial: true}, basket...).err; err != nil &&
				fault.CodeOf(err) != fault.InsufficientStock {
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
