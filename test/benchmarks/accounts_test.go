package benchmarks

import (
	"testing"
	"time"

	"github.com/fefo/fefo/test/fefotest"
)

// awaitClosedDays waits until the server has closed all that the fill booked.
func (s *shop) awaitClosedDays(b *testing.B) {
	began := time.Now()
	for !fefotest.Value[bool](b, s.databaseURL,
		`SELECT coalesce(max(until) > now() - interval '25 hours', false) FROM closings`) {
		time.Sleep(time.Second)
	}
	b.Logf("closed the past days in %s", time.Since(began).Round(time.Second))
	execute(b, s.databaseURL, `ANALYZE closings, product_sums, warehouse_sums`)
}

// BenchmarkAccounts values a past day, explains a week, and lists waste. The screens ask for pages of 50.
func BenchmarkAccounts(b *testing.B) {
	inBothSizes(b, func(b *testing.B, s *shop) {
		s.awaitClosedDays(b)
		day, week := "as_of="+inDays(-3), "from="+inDays(-7)+"&to="+inDays(0)
		for _, report := range []struct{ name, path string }{
			{"past-day", "valuation?" + day},
			{"past-day-by-product", "valuation?by=sku&" + day},
			{"past-instant", "valuation?" + day + "T23:00:00Z"},
			{"now-by-product", "valuation?by=sku"},
			{"movements", "movements?" + week},
			{"movements-by-product", "movements?by=sku&limit=50&" + week},
			{"movements-in-a-warehouse", "movements?by=sku&limit=50&warehouse=W1&" + week},
			{"waste", "waste"},
			{"past-day-as-a-file", "valuation?by=sku&format=csv&" + day},
		} {
			s.timeCalls(b, report.name,
				func(*testing.B) call { return call{request: "GET /v1/reports/" + report.path} })
		}
	})
}
