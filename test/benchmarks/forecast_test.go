package benchmarks

import (
	"strings"
	"testing"
	"time"
)

// BenchmarkForecasts times the first forecast of all warehouses, which on the chain is kept, and then each report.
func BenchmarkForecasts(b *testing.B) {
	inBothSizes(b, func(b *testing.B, s *shop) {
		began := time.Now()
		s.Must(b, "GET /v1/reports/at-risk", "")
		b.Logf("the first forecast took %s", time.Since(began))
		for _, read := range []string{
			"at-risk at-risk", "at-risk-of-warehouse at-risk?warehouse=W2", "at-risk-of-sku at-risk?sku=P7",
			"rebalancing rebalancing", "rebalancing-of-sku rebalancing?sku=P7", "markdowns markdowns",
			"overview overview", "overview-of-warehouse overview?warehouse=W2",
		} {
			name, path, _ := strings.Cut(read, " ")
			s.timeRepeated(b, name, call{request: "GET /v1/reports/" + path})
		}
	})
}
