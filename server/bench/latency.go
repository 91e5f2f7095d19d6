package bench

import (
	"math"
	"sync/atomic"
	"time"
)

// Each bucket of a Histogram is 1% wider than the last, from a microsecond to over an hour.
const (
	bucketGrowth = 1.01
	bucketCount  = 2300
)

// Histogram takes any number of durations in fixed memory. It is safe for concurrent use.
type Histogram struct{ buckets [bucketCount]atomic.Int64 }

// Latency is in milliseconds, rounded up by at most 1%.
type Latency struct {
	P50 float64 `json:"p50_ms"`
	P95 float64 `json:"p95_ms"`
	P99 float64 `json:"p99_ms"`
}

// Add records a duration.
func (h *Histogram) Add(d time.Duration) {
	microseconds := max(1, float64(d)/float64(time.Microsecond))
	h.buckets[min(bucketCount-1, int(math.Ceil(math.Log(microseconds)/math.Log(bucketGrowth))))].Add(1)
}

// Count is how many durations were recorded.
func (h *Histogram) Count() (count int64) {
	for i := range h.buckets {
		count += h.buckets[i].Load()
	}
	return count
}

// Latency is zero when nothing was recorded.
func (h *Histogram) Latency() Latency {
	return Latency{h.percentile(50), h.percentile(95), h.percentile(99)}
}

func (h *Histogram) percentile(percent int64) float64 {
	rank := (h.Count()*percent + 99) / 100
	for i := 0; rank > 0; i++ {
		rank -= h.buckets[i].Load()
		if rank <= 0 {
			return math.Ceil(math.Pow(bucketGrowth, float64(i))) / 1000
		}
	}
	return 0
}
