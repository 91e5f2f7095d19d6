package benchmarks

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/server/bench"
	"github.com/fefo/fefo/test/fefotest"
	"github.com/fefo/fefo/test/pgtest"
	"github.com/fefo/fefo/test/servertest"
)

const (
	tills    = 64
	loadTime = 2 * time.Second
)

func loadOn(c servertest.Client) bench.Load {
	return bench.Load{
		Target: bench.Target{Addr: strings.TrimPrefix(c.URL, "http://"), Token: c.Token}, Tills: tills,
		Duration: loadTime,
	}
}

func selling(body func() string) bench.Order {
	return func(t *bench.Till) error {
		_, err := t.Send("POST /v1/allocations", body())
		return err
	}
}

func apply(b *testing.B, load bench.Load, body func() string) *bench.Outcome {
	outcome, err := load.Run(b.Context(), selling(body))
	must(b, err)
	return outcome
}

// throughput reports the orders a second of a load at full speed, once it has warmed up.
func throughput(b *testing.B, load bench.Load, body func() string) {
	warmUp := load
	warmUp.Duration /= 4
	apply(b, warmUp, body)
	var sum float64
	for b.Loop() {
		sum += apply(b, load, body).PerSecond()
	}
	report(b, metrics{"orders/s": sum / float64(b.N)})
}

// sellMany sends exactly so many orders.
func (s *shop) sellMany(b *testing.B, orders int64, body func() string) {
	ctx, done := context.WithCancel(b.Context())
	defer done()
	load, sell := loadOn(s.Client), selling(body)
	load.Duration = 5 * time.Minute
	var sent atomic.Int64
	_, err := load.Run(ctx, func(t *bench.Till) error {
		if sent.Add(1) > orders {
			done()
			return nil
		}
		return sell(t)
	})
	if ctx.Err() == nil {
		b.Fatalf("sent only %d orders: %v", sent.Load(), err)
	}
}

func BenchmarkThroughput(b *testing.B) {
	inBothSizes(b, func(b *testing.B, s *shop) {
		load := loadOn(s.Client)
		b.Run("one-warehouse", func(b *testing.B) {
			throughput(b, load, func() string { return document(1, orderLine(anyProduct(), 1)) })
		})
		b.Run("all-warehouses", func(b *testing.B) { throughput(b, load, func() string { return s.anyBasket(1) }) })
		b.Run("scanned", func(b *testing.B) {
			scanned := scannedLine(b, s.Client)
			throughput(b, load, func() string { return document(s.anyWarehouse(), scanned) })
		})
		b.Run("random-keys", func(b *testing.B) {
			load.Target.RandomKeys = true
			throughput(b, load, func() string { return s.anyBasket(1) })
		})
	})
}

// BenchmarkLockedSKU times sales of other SKUs while something outside fefo keeps one SKU's batches locked.
func BenchmarkLockedSKU(b *testing.B) {
	const locked = "P1999"
	s := openShop(b, smallShop)
	others := loadOn(s.Client)
	others.Duration, others.Rate = 5*time.Second, 1000
	// Buyers of the locked SKU keep arriving, since each may hold up the group that it joins.
	waiting := bench.Load{Target: others.Target, Tills: 500, Duration: others.Duration, Rate: 100}
	for name, otherLines := range map[string]int{"single-line": 0, "in-baskets": 5} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				conn := connect(b, s.databaseURL)
				_, err := conn.Exec(b.Context(), `BEGIN; SELECT FROM batches WHERE sku = '`+locked+`' FOR UPDATE`)
				must(b, err)
				var buyers errgroup.Group
				var waited *bench.Outcome
				buyers.Go(func() (err error) {
					waited, err = waiting.Run(b.Context(), selling(func() string {
						return document(1, lines(1+otherLines, func(i int) string {
							if i == 0 {
								return orderLine(locked, 1)
							}
							return orderLine(anyProduct(), 1)
						}))
					}))
					return err
				})
				sold := apply(b, others, func() string { return document(1, orderLine(anyProduct(), 1)) })
				must(b, conn.Close(b.Context()))
				must(b, buyers.Wait())
				report(b, metrics{
					"p50-ms": sold.Served.Latency().P50, "p99-ms": sold.Served.Latency().P99,
					"others-503":     float64(sold.TurnedAway.Count()),
					"waiting-served": float64(waited.Served.Count()), "waiting-503": float64(waited.TurnedAway.Count()),
				})
			}
		})
	}
}

// wiredDatabase is an empty database behind toxiproxy.
func wiredDatabase(b *testing.B) (*fefotest.Wire, string) {
	wire := fefotest.NewWire(b, pgtest.Cluster(b, "shared_buffers=256MB").Addr())
	b.Cleanup(wire.Close)
	return wire, pgtest.URLAt(wire.Addr())
}

// BenchmarkDistantDatabase is `fefo bench` on a hot SKU, with 1 ms added to each round trip.
func BenchmarkDistantDatabase(b *testing.B) {
	wire, url := wiredDatabase(b)
	wire.Delay(b, time.Millisecond)
	for b.Loop() {
		run, err := bench.Run(b.Context(), bench.Options{
			DatabaseURL: url, Workloads: []string{"hot"}, Tills: tills, Duration: loadTime, Baseline: true,
		})
		must(b, err)
		hot := run.Results[0]
		report(b, metrics{
			"orders/s": hot.Fefo.PerSecond, "baseline-orders/s": hot.Baseline.PerSecond,
			"times": hot.Fefo.PerSecond / hot.Baseline.PerSecond,
		})
	}
}

// BenchmarkOverload floods a server with orders that ignore Retry-After.
func BenchmarkOverload(b *testing.B) {
	// One machine cannot send ten times what it can serve, so a slow database lowers what it can serve.
	b.Run("ten-times", func(b *testing.B) {
		wire, url := wiredDatabase(b)
		process := fefotest.Serve(b, "--database-url", url)
		smallShop.withoutHistory().fill(b, url)
		wire.Delay(b, 100*time.Millisecond)
		flood(b, process, 3000, 10, func() string { return smallShop.anyBasket(1) })
	})
	for _, n := range []int{1, 50} {
		b.Run(fmt.Sprint("flat-out-baskets-of-", n), func(b *testing.B) {
			s := openShop(b, smallShop.withoutHistory())
			flood(b, s.process, 8000, 0, func() string { return s.anyBasket(n) })
		})
	}
}

// flood sends a multiple of what the server can serve, or with 0, all that it can.
func flood(b *testing.B, process *fefotest.Process, connections int, multiple float64, body func() string) {
	for b.Loop() {
		load, calm := loadOn(process.Admin()), loadOn(process.Admin())
		load.Tills, load.Duration, calm.Tills, calm.Duration = 512, 5*time.Second, 1, time.Second
		apply(b, calm, body)
		before := apply(b, calm, body)
		capacity := apply(b, load, body).PerSecond()
		load.Tills, load.Rate = connections, multiple*capacity
		flooded := apply(b, load, body)
		after := apply(b, calm, body)
		report(b, metrics{
			"capacity/s": capacity, "served/s": flooded.PerSecond(),
			"sent/s":        float64(flooded.Served.Count()+flooded.TurnedAway.Count()) / load.Duration.Seconds(),
			"served-p99-ms": flooded.Served.Latency().P99, "503-p50-ms": flooded.TurnedAway.Latency().P50,
			"503-p99-ms":    flooded.TurnedAway.Latency().P99,
			"before-p99-ms": before.Served.Latency().P99, "after-p99-ms": after.Served.Latency().P99,
			"after-503": float64(after.TurnedAway.Count()),
			"peak-MB":   peakMegabytes(b, process.PID()),
		})
	}
}

// peakMegabytes is the most memory that a process has held. Only Linux tells.
func peakMegabytes(b *testing.B, pid int) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	must(b, err)
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var kilobytes float64
	_, err = fmt.Sscan(peak, &kilobytes)
	must(b, err)
	return kilobytes / 1024
}

// BenchmarkHugeOrder times another shop's till while one line draws on up to 100,000 batches.
func BenchmarkHugeOrder(b *testing.B) {
	s := openShop(b, smallShop)
	for _, c := range []struct {
		name  string
		units int
	}{{"largest", allocation.MaxPicks}, {"refused", 100_000}} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				sku := newProduct(b, s.Client)
				for range 100 {
					receipt(1, lines(1000, func(int) string { return receiptLine(sku, "L", 1, 30) })).send(b, s.Client)
				}
				var hold, sold servertest.Reply
				took, slowest := timeBeside(time.Millisecond, func() {
					order(document(2, orderLine(anyProduct(), 1))).send(b, s.Client)
				}, func() {
					hold, _ = s.Try(b, "POST /v1/allocations",
						strings.NewReader(asHold(document(1, orderLine(sku, c.units)))))
					if hold.Get("id") != "" {
						sold, _ = s.Try(b, "POST /v1/allocations/"+hold.Get("id")+"/confirm", nil)
					}
				})
				if (sold.Status == http.StatusOK) != (c.units <= allocation.MaxPicks) {
					b.Fatalf("the hold got %d, and its confirm %d", hold.Status, sold.Status)
				}
				report(b, metrics{
					"ms": float64(took.Milliseconds()), "slowest-other-ms": float64(slowest.Milliseconds()),
				})
			}
		})
	}
}

// timeBeside returns how long some work took, and the slowest of the calls that were made meanwhile.
func timeBeside(pause time.Duration, call, work func()) (took, slowest time.Duration) {
	start, done := time.Now(), make(chan struct{})
	go func() {
		defer close(done)
		work()
		took = time.Since(start)
	}()
	for {
		select {
		case <-done:
			return took, slowest
		case <-time.After(pause):
			called := time.Now()
			call()
			slowest = max(slowest, time.Since(called))
		}
	}
}
