package benchmarks

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"
)

func recallOf(sku, lot string) call {
	return call{
		request: "POST /v1/recalls", body: fmt.Sprintf(`{"sku": %q, "lots": [%q], "reason": "Glass"}`, sku, lot),
	}
}

func holdFor(seconds, warehouse int, sku string) string {
	return fmt.Sprintf(`{"hold_seconds": %d, `, seconds) + asHold(document(warehouse, orderLine(sku, 1)))[1:]
}

// BenchmarkRecall recalls a lot that is in 100 warehouses, and in 1,000 open holds.
func BenchmarkRecall(b *testing.B) {
	const holds = 1000
	s := openShop(b, chain)
	for _, drill := range []bool{true, false} {
		s.timeCalls(b, fmt.Sprint("drill=", drill), func(b *testing.B) call {
			sku := newProduct(b, s.Client)
			for w := 1; w <= s.warehouses; w++ {
				receipt(w, receiptLine(sku, "BAD", 100, 30)+","+receiptLine(sku, "GOOD", 100, 60)).send(b, s.Client)
			}
			for i := range holds {
				order(holdFor(60, 1+i%s.warehouses, sku)).send(b, s.Client)
			}
			recall := recallOf(sku, "BAD")
			recall.body = fmt.Sprintf(`{"drill": %t, `, drill) + recall.body[1:]
			return recall
		})
	}
}

// BenchmarkHugeRecall recalls half the batches of one shelf, and moves every hold on it to the other half.
func BenchmarkHugeRecall(b *testing.B) {
	s := openShop(b, smallShop)
	for _, batches := range []int{10_000, 40_000} {
		s.timeCalls(b, fmt.Sprint("batches=", batches), func(b *testing.B) call {
			sku := newProduct(b, s.Client)
			for range batches / 1000 {
				receipt(1, lines(500, func(int) string {
					return receiptLine(sku, "BAD", 1, 30) + "," + receiptLine(sku, "GOOD", 1, 60)
				})).send(b, s.Client)
			}
			s.sellMany(b, int64(batches*2/5), func() string { return holdFor(3600, 1, sku) })
			return recallOf(sku, "BAD")
		})
	}
}

// BenchmarkRecallDuringImport recalls a lot every second, while a million rows are added and then counted.
// During the add each recall is of another product. A count starts over for each product, so there they are all of one.
func BenchmarkRecallDuringImport(b *testing.B) {
	const products, lots = 10_000, 100
	s := openShop(b, smallShop)
	for b.Loop() {
		prefix := newProduct(b, s.Client)
		skuOf := func(product int) string { return fmt.Sprintf("%s-%d", prefix, product) }
		file := func(lots, quantity int, lot string) string {
			var text strings.Builder
			text.WriteString("sku,lot,expires_on,quantity\n")
			for row := range products * lots {
				fmt.Fprintf(&text, "%s,%s%d,%s,%d\n", skuOf(row/lots), lot, row%lots, inDays(700), quantity)
			}
			return text.String()
		}
		s.Must(b, "POST /v1/imports?warehouse=W1", file(1, 5, "OLD"))
		recalls := 0
		for i, existing := range []string{"add", "count&counted_at=now"} {
			took, slowest := s.importWhile(b, existing, file(lots, 10+i, "NEW"), func() {
				if existing == "add" {
					recalls++
				}
				recallOf(skuOf(recalls*7919%products), "NEW7").send(b, s.Client)
			})
			name, _, _ := strings.Cut(existing, "&")
			report(b, metrics{
				name + "-s": took.Seconds(), name + "-slowest-recall-ms": float64(slowest.Milliseconds()),
			})
		}
	}
}

// importWhile returns how long the import took, and the slowest of the calls that were made meanwhile.
func (s *shop) importWhile(b *testing.B, existing, file string, meanwhile func()) (took, slowest time.Duration) {
	return timeBeside(time.Second, meanwhile, func() {
		reply, err := s.Try(b, "POST /v1/imports?warehouse=W1&existing="+existing, strings.NewReader(file))
		if err != nil || reply.Status != http.StatusCreated {
			b.Errorf("the import failed: %v %.300s", err, reply.Body)
		}
	})
}
