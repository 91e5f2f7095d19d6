package benchmarks

import (
	"flag"
	"fmt"
	mathrand "math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/fefo/fefo/allocation"
)

func wave(warehouse, orders int) call {
	return call{request: "POST /v1/waves", body: fmt.Sprintf(`{"warehouse": "W%d", "max_orders": %d}`, warehouse,
		orders)}
}

func holdForGood(warehouse int, lines string) call {
	return order(`{"hold_seconds": 0, ` + asHold(document(warehouse, lines))[1:])
}

// BenchmarkPicking works with 5,000 open orders, and waves of 50 orders of 40 lines.
func BenchmarkPicking(b *testing.B) {
	s := openShop(b, smallShop)
	anyLines := func(n int) string { return lines(n, func(int) string { return orderLine(anyProduct(), 1) }) }
	for range 5000 {
		holdForGood(2, anyLines(5)).send(b, s.Client)
	}
	s.timeRepeated(b, "queue", call{request: "GET /v1/picking-queue?warehouse=W2"})
	s.timeCalls(b, "sale", func(*testing.B) call { return order(s.anyBasket(1)) })
	for _, size := range []int{5, 40} {
		s.timeCalls(b, fmt.Sprint("brief-pick-of-", size), func(b *testing.B) call {
			held := holdForGood(2, anyLines(size)).send(b, s.Client)
			path := "POST /v1/allocations/" + held.Get("id")
			s.Must(b, path+"/start-picking", "{}")
			batch := held.Get("lines.0.picks.0.batch_id")
			return call{request: path + "/picks", body: `{"brief": true, "quantity": 1, "batch_id": "` + batch + `"}`}
		})
	}
	s.timeCalls(b, "amend", func(b *testing.B) call {
		id := holdForGood(2, anyLines(40)).send(b, s.Client).Get("id")
		return call{request: "POST /v1/allocations/" + id + "/amend",
			body: `{"lines": [` + orderLine(anyProduct(), 3) + `]}`}
	})
	fillWave := func(b *testing.B) call {
		for range allocation.MaxWaveOrders {
			holdForGood(1, anyLines(40)).send(b, s.Client)
		}
		return wave(1, allocation.MaxWaveOrders)
	}
	s.timeCalls(b, "wave", fillWave)
	s.timeRepeated(b, "read-wave", call{request: "GET /v1/waves/" + fillWave(b).send(b, s.Client).Get("id")})
}

var basketFile = flag.String("baskets", "", "a file of baskets for BenchmarkStops: one on each line, with commas")

// baskets are a file's, or else seeded ones in which a few products are far more common than the rest.
func baskets(b *testing.B) (all [][]string) {
	if *basketFile != "" {
		text, err := os.ReadFile(*basketFile)
		must(b, err)
		for line := range strings.Lines(string(text)) {
			all = append(all, strings.Split(strings.TrimSpace(line), ","))
		}
		return all
	}
	random := mathrand.New(mathrand.NewPCG(1, 1))
	products := mathrand.NewZipf(random, 1.1, 5, 200)
	for range 1000 {
		all = append(all, allocation.Map(make([]string, 1+random.IntN(8)), func(string) string {
			return fmt.Sprint(products.Uint64())
		}))
	}
	return all
}

// BenchmarkStops counts the locations that a picker visits, with each product in one of its own.
func BenchmarkStops(b *testing.B) {
	s, all, skus := openShop(b, smallShop), baskets(b), map[string]string{}
	for _, name := range slices.Concat(all...) {
		if skus[name] == "" {
			skus[name] = newProduct(b, s.Client)
			receipt(1, `{"location": "`+skus[name]+`", `+receiptLine(skus[name], "A", 1_000_000, 100)[1:]).send(b,
				s.Client)
		}
	}
	for _, totes := range []int{1, 10, 25, allocation.MaxWaveOrders} {
		b.Run(fmt.Sprint("totes-", totes), func(b *testing.B) {
			stops, orders := 0, len(all)/totes*totes
			for b.Loop() {
				stops = 0
				for some := range slices.Chunk(all[:orders], totes) {
					for _, basket := range some {
						holdForGood(1, lines(len(basket), func(i int) string {
							return orderLine(skus[basket[i]], 1)
						})).send(b, s.Client)
					}
					var walk allocation.Wave
					must(b, json.Unmarshal(wave(1, totes).send(b, s.Client).Body, &walk))
					stops += len(slices.CompactFunc(walk.Items, func(a, b allocation.WaveItem) bool {
						return a.Location == b.Location
					}))
				}
			}
			report(b, metrics{"stops/order": float64(stops) / float64(orders)})
		})
	}
}
