package benchmarks

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/fefo/fefo/server"
	"github.com/fefo/fefo/server/bench"
	"github.com/fefo/fefo/test/fefotest"
	"github.com/fefo/fefo/test/pgtest"
	"github.com/fefo/fefo/test/servertest"
)

// BenchmarkHotSKULayouts sells one best-seller.
// Ten SKUs stand for its ten buckets: each has a row and a lock of its own.
func BenchmarkHotSKULayouts(b *testing.B) {
	url := privateDatabase(b, pgtest.DataDir(b))
	size{warehouses: 10, skus: 2000, days: 1}.fill(b, url)
	for _, layout := range []struct {
		name                string
		warehouses, buckets int
	}{{"one-row", 1, 1}, {"ten-buckets", 1, 10}, {"ten-warehouses", 10, 1}} {
		for _, grouped := range []bool{false, true} {
			b.Run(fmt.Sprint(layout.name, "/grouped=", grouped), func(b *testing.B) {
				s := servertest.Start(b, server.Config{DatabaseURL: url, Ungrouped: !grouped})
				throughput(b, loadOn(s.Admin), func() string {
					return document(1+rand.N(layout.warehouses), orderLine(fmt.Sprint("P", rand.N(layout.buckets)), 1))
				})
			})
		}
	}
}

// The race for the last units, on a table of one row and with no constraint to fall back on.
const (
	raceUnits       = 2000
	raceBuyers      = 2400
	raceConnections = 16

	readSQL   = `SELECT quantity, version FROM race`
	deductSQL = `UPDATE race SET quantity = quantity - 1, version = version + 1`
)

// A buyer tries to take one unit.
type buyer func(context.Context, *pgx.Conn) (sold bool, retries int, err error)

// checkThenWrite takes no lock. Its statement gets the quantity that it read.
func checkThenWrite(write func(quantity int) string) buyer {
	return func(ctx context.Context, conn *pgx.Conn) (bool, int, error) {
		var quantity int
		if err := conn.QueryRow(ctx, readSQL).Scan(&quantity, nil); err != nil || quantity < 1 {
			return false, 0, err
		}
		_, err := conn.Exec(ctx, write(quantity))
		return true, 0, err
	}
}

func lockThenWrite(ctx context.Context, conn *pgx.Conn) (sold bool, retries int, err error) {
	err = pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		var quantity int
		if err := tx.QueryRow(ctx, readSQL+` FOR UPDATE`).Scan(&quantity, nil); err != nil || quantity < 1 {
			return err
		}
		sold = true
		_, err := tx.Exec(ctx, deductSQL)
		return err
	})
	return sold, 0, err
}

// compareAndSwap retries as an adjustment does: with backoff, and the fifth time under a lock.
func compareAndSwap(ctx context.Context, conn *pgx.Conn) (sold bool, retries int, err error) {
	for ; retries < 4; retries++ {
		var quantity, version int
		if err := conn.QueryRow(ctx, readSQL).Scan(&quantity, &version); err != nil || quantity < 1 {
			return false, retries, err
		}
		if tag, err := conn.Exec(ctx, deductSQL+` WHERE version = $1 AND quantity >= 1`, version); err != nil ||
			tag.RowsAffected() == 1 {
			return true, retries, err
		}
		time.Sleep(20*time.Millisecond<<retries + rand.N(15*time.Millisecond))
	}
	sold, _, err = lockThenWrite(ctx, conn)
	return sold, retries, err
}

func BenchmarkWaysToDeduct(b *testing.B) {
	url := privateDatabase(b, pgtest.DataDir(b))
	for _, way := range []struct {
		name string
		buy  buyer
	}{
		{"compare-and-swap", compareAndSwap},
		{"for-update", lockThenWrite},
		{"unlocked-subtract", checkThenWrite(func(int) string { return deductSQL })},
		{"unlocked-overwrite", checkThenWrite(func(quantity int) string {
			return fmt.Sprint(`UPDATE race SET quantity = `, quantity-1)
		})},
	} {
		b.Run(way.name, func(b *testing.B) {
			for b.Loop() {
				race(b, url, way.buy)
			}
		})
	}
}

func race(b *testing.B, url string, buy buyer) {
	execute(b, url, fmt.Sprintf(`DROP TABLE IF EXISTS race; CREATE TABLE race AS SELECT %d AS quantity, 0 AS version`,
		raceUnits))
	var conns []*pgx.Conn
	for range raceConnections {
		conns = append(conns, connect(b, url))
	}
	var buyers errgroup.Group
	var arrived, sales, allRetries atomic.Int64
	var times bench.Histogram
	start := time.Now()
	for _, conn := range conns {
		buyers.Go(func() error {
			defer conn.Close(b.Context())
			for arrived.Add(1) <= raceBuyers {
				began := time.Now()
				sold, retries, err := buy(b.Context(), conn)
				if err != nil {
					return err
				}
				times.Add(time.Since(began))
				allRetries.Add(int64(retries))
				if sold {
					sales.Add(1)
				}
			}
			return nil
		})
	}
	must(b, buyers.Wait())
	report(b, metrics{
		"sales/s": float64(sales.Load()) / time.Since(start).Seconds(), "oversold": float64(sales.Load() - raceUnits),
		"retries":           float64(allRetries.Load()),
		"p99-ms":            times.Latency().P99,
		"left-on-the-books": fefotest.Value[float64](b, url, `SELECT quantity::float FROM race`),
	})
}
